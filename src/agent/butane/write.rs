//! The way back: an Ignition config as the Butane that a person would write.

use super::{FLATCAR_LEVELS, SPECS};
use crate::agent::ignition::fields::{Field, ROOT, Type};
use crate::agent::ignition::{Config, Spec, resource};
use crate::diagnostic::wording::snake_case;
use crate::source::limits::Budget;
use crate::syntax::codec::text;
use crate::syntax::doc::yaml::{self, Flow, Layout};
use crate::syntax::doc::{Entry, Node, Style, Value};
use crate::syntax::template;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Variant {
    Fcos,
    Flatcar,
}

impl Variant {
    pub fn name(self) -> &'static str {
        match self {
            Self::Fcos => "fcos",
            Self::Flatcar => "flatcar",
        }
    }

    /// The spec of each of its minor versions.
    fn specs(self) -> Vec<Spec> {
        match self {
            Self::Fcos => SPECS.map(Spec).into(),
            Self::Flatcar => FLATCAR_LEVELS
                .map(|level| Spec(SPECS[usize::from(level)]))
                .into(),
        }
    }

    pub fn nearest_spec(self, spec: Spec) -> Spec {
        let specs = self.specs();
        spec.clamp(specs[0], specs[specs.len() - 1])
    }
}

/// The config must have one of the variant's specs.
pub fn write(config: &Config, variant: Variant) -> String {
    let mut root = config.tree();
    let mut budget = Budget::default();
    resource::edit_all(&mut root, |role, node| {
        // Butane warns of an inline child unless it has the parent's spec.
        let has_inline = role.is_file() || (!role.is_config() && config.spec >= Spec(1));
        if has_inline && node.filled("source").is_some() {
            inline(node, &mut budget);
        }
    });
    root.remove("ignition.version");
    if root.get("ignition").is_some_and(Node::is_hollow) {
        root.remove("ignition");
    }
    let mut document = object(ROOT, &root);
    // People put the accounts first.
    let sections = document.entries_mut().into_iter();
    sections.for_each(|all| all.sort_by_key(|one| !matches!(one.name(), "ignition" | "passwd")));
    let minor = variant.specs().iter().position(|spec| *spec == config.spec);
    let head = format!(
        "variant: {}\nversion: 1.{}.0\n",
        variant.name(),
        minor.unwrap_or(0)
    );
    if document.is_hollow() {
        return head;
    }
    let layout = Layout {
        flow: Flow::Never,
        keeps_plain: true,
        ..Layout::READABLE
    };
    head + &yaml::write(&document, &layout)
}

/// Binary content stays a data URL.
fn inline(resource: &mut Node, budget: &mut Budget) {
    let Some(Ok(content)) = resource::content(resource, budget) else {
        return;
    };
    let Some(text) = content.text().filter(|text| text::is_text(text.as_bytes())) else {
        return;
    };
    resource.remove("source");
    resource.remove("compression");
    resource.set("inline", Node::string(&content.whole(), text));
    if let Some(inline) = resource
        .get_mut("inline")
        .filter(|_| template::makes_a_template(text))
    {
        inline.style = Style::Escaped;
    }
}

/// In the order of the table, which has an entry's name first and its content last.
fn object(fields: &[Field], node: &Node) -> Node {
    let entry = |field: &Field| {
        let given = node.get(field.name)?;
        let value = match (field.name, given.as_int()) {
            ("mode", Some(mode)) => Node {
                style: Style::Plain,
                ..Node::string(&given.span, &format!("0{mode:03o}"))
            },
            _ => value(&field.kind, given),
        };
        let key = Node::string(&given.span, &snake_case(field.name));
        Some(Entry { key, value })
    };
    Node::map(&node.span, fields.iter().filter_map(entry).collect())
}

fn value(kind: &Type, node: &Node) -> Node {
    match (kind, &node.value) {
        (Type::Object(fields), _) => object(fields, node),
        (Type::List(item, _), Value::List(items)) => Node::list(
            &node.span,
            items.iter().map(|one| value(item, one)).collect(),
        ),
        _ if node.style == Style::Escaped => node.clone(),
        _ => Node::new(&node.span, node.value.clone()),
    }
}
