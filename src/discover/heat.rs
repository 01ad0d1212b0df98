//! OpenStack Heat's templates.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::context::{AssembledPayload, Context};
use super::gathered::Gathered;
use super::site::{Host, Site, SitePart};
use super::spelling::{self, Syntax};
use super::{guests, text};
use crate::agent::header;
use crate::diagnostic::{Fix, rules};
use crate::payload::{self, Kind};
use crate::source::limits::LAYERS;
use crate::source::{Span, Src};
use crate::syntax::doc::{Entry, Node, Value};
use crate::syntax::template::Choices;

const SERVER: &str = "OS::Nova::Server";
const CLOUD_CONFIG: &str = "OS::Heat::CloudConfig";
const MULTIPART: &str = "OS::Heat::MultipartMime";
const FUNCTIONS: [&str; 22] = [
    "get_param",
    "get_attr",
    "get_resource",
    "get_file",
    "str_replace",
    "str_replace_strict",
    "str_replace_vstrict",
    "list_join",
    "list_concat",
    "list_concat_unique",
    "map_merge",
    "map_replace",
    "repeat",
    "if",
    "yaql",
    "str_split",
    "digest",
    "filter",
    "make_url",
    "resource_facade",
    "contains",
    "Ref",
];

pub fn is_template(root: &Node) -> bool {
    root.get("heat_template_version").is_some()
}

pub fn sites(root: &Node, context: &mut Context) -> Vec<Site> {
    for parameter in root.get("parameters").map_or(&[][..], Node::entries) {
        let flag = parameter
            .value
            .get("hidden")
            .map(|flag| flag.label().to_lowercase());
        if matches!(flag.as_deref(), Some("true" | "yes" | "on")) {
            context.hide_parameter(parameter.name(), parameter.value.get("default"));
        }
    }
    let resources = root.get("resources").map_or(&[][..], Node::entries);
    let mut evaluator = Evaluator {
        resources: resources
            .iter()
            .map(|entry| (entry.name(), &entry.value))
            .collect(),
        context,
        used: HashSet::new(),
        choices: Choices::default(),
    };
    let mut sites = Vec::new();
    for Entry {
        key,
        value: resource,
    } in resources
    {
        let members = ["properties.resource_def", "properties.resource"]
            .into_iter()
            .filter_map(|path| resource.at(path));
        for server in members
            .chain([resource])
            .filter(|node| node.str_at("type") == Some(SERVER))
        {
            sites.extend(
                evaluator.variants(|evaluator| Some(evaluator.server(server)?.of(&key.label()))),
            );
        }
    }
    // These are user-data even where only another template launches them.
    for kind in [MULTIPART, CLOUD_CONFIG] {
        for entry in resources
            .iter()
            .filter(|entry| entry.value.str_at("type") == Some(kind))
        {
            if !evaluator.used.contains(entry.name()) {
                sites.extend(evaluator.variants(|evaluator| {
                    Some(Site::new(
                        Host::Heat,
                        &entry.value.span,
                        evaluator.resource(entry.name(), 0),
                    ))
                }));
            }
        }
    }
    sites
}

fn call(node: &Node) -> Option<(&str, &Node)> {
    let [only] = node.entries() else { return None };
    (FUNCTIONS.contains(&only.name()) || only.name().starts_with("Fn::"))
        .then_some((only.name(), &only.value))
}

struct Evaluator<'a, 'b> {
    resources: HashMap<&'a str, &'a Node>,
    context: &'a mut Context<'b>,
    /// The configs that have been followed.
    used: HashSet<String>,
    choices: Choices,
}

impl Evaluator<'_, '_> {
    /// A site for each way through the conditions.
    fn variants(&mut self, find: impl Fn(&mut Self) -> Option<Site>) -> Vec<Site> {
        self.choices = Choices::default();
        let mut gathered = Gathered::default();
        loop {
            gathered.add(find(self), &self.choices);
            if !self.choices.advance() {
                return gathered.finish(&self.choices);
            }
        }
    }

    /// The node, or the arm of its `if`.
    fn decided<'n>(&mut self, node: &'n Node) -> &'n Node {
        let Some(("if", arguments)) = call(node) else {
            return node;
        };
        let [condition, then, otherwise] = arguments.items() else {
            return node;
        };
        let arm = if self.choices.holds(&condition.span.text()) {
            then
        } else {
            otherwise
        };
        self.decided(arm)
    }

    fn server(&mut self, server: &Node) -> Option<Site> {
        let value = server.filled("properties.user_data")?;
        let image = server.str_at("properties.image").unwrap_or_default();
        let mut site = Site::new(Host::Heat, &value.span, self.parts(value, 0))
            .for_guests(guests::of_image(image));
        let is_config =
            |part: &SitePart| header::type_of(part.text.bytes()) == Some(header::CLOUD_CONFIG);
        let format = server.at("properties.user_data_format");
        if format.is_none_or(|format| format.as_str() != Some("RAW")) {
            site.settings.push(Entry {
                key: Node::string(&value.span, "user_data_format"),
                value: format
                    .cloned()
                    .unwrap_or_else(|| Node::string(&value.span, "HEAT_CFNTOOLS")),
            });
        }
        if format.is_none_or(|format| format.as_str() == Some("HEAT_CFNTOOLS"))
            && site.parts().any(is_config)
        {
            let message = "under the format `HEAT_CFNTOOLS`, which is the default, Heat executes this, so the cloud-config is never applied";
            self.context
                .problems
                .add(
                    &rules::HOST_NOT_READ,
                    &value.span,
                    message,
                    "set `user_data_format: RAW` on this server",
                )
                .fix(as_raw(server));
        }
        // Under `RAW` Heat adds nothing, and under a format that is not known the limit has to be a sure one.
        let is_wrapped = format.is_none_or(|format| {
            matches!(format.as_str(), Some("HEAT_CFNTOOLS" | "SOFTWARE_CONFIG"))
        });
        if site.parts().count() == 1 && !is_wrapped {
            return Some(site.on("nova"));
        }
        self.context.assembled.push(AssembledPayload {
            span: value.span.clone(),
            provider: Some(if is_wrapped { "heat" } else { "nova" }),
            least: site
                .parts()
                .flat_map(|part| part.text.bytes())
                .copied()
                .collect(),
            is_gzip: false,
        });
        Some(site.wrapped())
    }

    fn parts(&mut self, value: &Node, depth: usize) -> Vec<SitePart> {
        let value = self.decided(value);
        match call(value) {
            Some(("get_resource", name)) => self.resource(&name.label(), depth + 1),
            Some(("get_attr", path)) if matches!(path.items(), [_, attribute] if attribute.as_str() == Some("config")) => {
                self.resource(&path.items()[0].label(), depth + 1)
            }
            _ => vec![self.text(value).with_missing_lines().into()],
        }
    }

    fn resource(&mut self, name: &str, depth: usize) -> Vec<SitePart> {
        let Some(&resource) = self.resources.get(name) else {
            return Vec::new();
        };
        if depth > LAYERS || self.context.budget.spend_parts(1).is_err() {
            return Vec::new();
        }
        self.used.insert(name.into());
        match (
            resource.str_at("type"),
            resource.at("properties.cloud_config"),
            resource.at("properties.config"),
        ) {
            (Some(CLOUD_CONFIG), Some(config), _)
                if config.is_map() && call(config).is_none() && !config.is_hollow() =>
            {
                vec![
                    spelling::spell(
                        &with_lists_joined(config),
                        Host::Heat,
                        Syntax::CloudConfig,
                        &mut |node| call(node).map(|_| self.text(node)),
                    )
                    .into(),
                ]
            }
            (Some("OS::Heat::SoftwareConfig"), _, Some(config)) => self.parts(config, depth),
            (Some(MULTIPART), ..) => resource
                .items_at("properties.parts")
                .iter()
                .flat_map(|entry| self.entry(entry, depth))
                .collect(),
            _ => vec![SitePart::unknown(&resource.span)],
        }
    }

    fn entry(&mut self, entry: &Node, depth: usize) -> Vec<SitePart> {
        // Heat never looks at the content. Without a `subtype`, it takes the file's name for one.
        let by_name = || {
            entry
                .str_at("filename")
                .map(|name| name.rsplit_once('.').map_or(name, |(stem, _)| stem))
        };
        let declared = entry
            .str_at("subtype")
            .or_else(by_name)
            .map(|subtype| format!("text/{subtype}"));
        let parts = entry
            .get("config")
            .map(|config| self.parts(config, depth))
            .unwrap_or_default();
        if entry.str_at("type") == Some("multipart") {
            return self.parts_of_message(entry, parts);
        }
        parts
            .into_iter()
            .map(|part| SitePart {
                declared: declared.clone(),
                ..part
            })
            .collect()
    }

    /// Under `type: multipart`, Heat takes the parts of a message, and drops any other text.
    fn parts_of_message(&mut self, entry: &Node, parts: Vec<SitePart>) -> Vec<SitePart> {
        let is_written_out = entry
            .get("config")
            .is_some_and(|config| config.as_str().is_some());
        if let [only] = &parts[..]
            && is_written_out
            && payload::kind_of(&only.text) != Kind::Mime
        {
            let message =
                "under `type: multipart` Heat takes only a MIME message, so it drops this part";
            self.context.problems.add(
                &rules::HOST_NOT_READ,
                &only.span,
                message,
                "remove `type: multipart`",
            );
        }
        parts
    }

    fn text(&mut self, node: &Node) -> Src {
        let node = self.decided(node);
        let known = match call(node) {
            Some(("get_param", name)) => name
                .as_str()
                .and_then(|name| self.context.variables.text(name))
                .map(|value| text::filled(&value, &node.span)),
            Some(("get_file", path)) => path.as_str().and_then(|path| self.context.read(path)),
            Some(("list_join", arguments)) => self.join(arguments),
            Some((name, arguments)) if name.starts_with("str_replace") => self.replace(arguments),
            Some(_) => None,
            None => node.content(),
        };
        known.unwrap_or_else(|| text::unknown(&node.span))
    }

    fn join(&mut self, arguments: &Node) -> Option<Src> {
        let (separator, lists) = arguments.items().split_first()?;
        let each = lists.iter().flat_map(|list| {
            if list.is_list() {
                list.items()
            } else {
                std::slice::from_ref(list)
            }
        });
        let items: Vec<Src> = each.map(|item| self.text(item)).collect();
        Some(text::with_separator(
            &arguments.span,
            &separator.content()?,
            &items,
            &mut self.context.budget,
        ))
    }

    /// The longest key goes first, and nothing is replaced inside what was put in.
    fn replace(&mut self, arguments: &Node) -> Option<Src> {
        let template = self.text(arguments.get("template")?);
        let params = arguments
            .get("params")
            .filter(|params| params.is_map() && call(params).is_none())?;
        let mut params: Vec<_> = params
            .entries()
            .iter()
            .filter(|entry| !entry.name().is_empty())
            .collect();
        params.sort_by_key(|entry| Reverse(entry.name().len()));
        let mut pieces = vec![Piece::Written(template.whole())];
        for param in params {
            self.context.budget.spend_values(pieces.len()).ok()?;
            let value = self.text(&param.value);
            pieces = pieces
                .into_iter()
                .flat_map(|piece| piece.split(param.name(), &value))
                .collect();
        }
        let spans = pieces
            .into_iter()
            .map(|(Piece::Written(span) | Piece::PutIn(span))| span);
        Some(text::joined(
            &template.whole(),
            spans,
            &mut self.context.budget,
        ))
    }
}

enum Piece {
    Written(Span),
    PutIn(Span),
}

impl Piece {
    fn split(self, key: &str, value: &Src) -> Vec<Self> {
        let Self::Written(span) = self else {
            return vec![self];
        };
        let is_unknown =
            matches!(value.holes().words_in(0..value.len()), [only] if only.len() == value.len());
        let (mut pieces, mut from) = (Vec::new(), 0);
        for start in memchr::memmem::find_iter(span.bytes(), key) {
            pieces.push(Self::Written(span.part(from..start)));
            from = start + key.len();
            // A hole stands where its key is written, so that findings around it stay in this text.
            pieces.push(Self::PutIn(if is_unknown {
                text::unknown(&span.part(start..from)).whole()
            } else {
                value.whole()
            }));
        }
        pieces.push(Self::Written(span.part(from..span.range().len())));
        pieces
    }
}

fn as_raw(server: &Node) -> Option<Fix> {
    let properties = server.get("properties")?;
    if properties.get("user_data_format").is_some() || properties.span.bytes().starts_with(b"{") {
        return properties.setting_fix("user_data_format", "RAW");
    }
    Some(Fix::lines_before(
        &properties.entry("user_data")?.key.span,
        "user_data_format: RAW",
    ))
}

/// With the items of each `list_concat` in its place. A list that is not written out stands for one unknown item.
fn with_lists_joined(node: &Node) -> Node {
    if let Some(("list_concat" | "list_concat_unique", lists)) = call(node)
        && lists.is_list()
    {
        let items = |list: &Node| match list.is_list() {
            true => list.items().to_vec(),
            false => vec![Node::new(&list.span, Value::Unknown)],
        };
        return Node::list(&node.span, lists.items().iter().flat_map(items).collect());
    }
    let mut joined = node.clone();
    for child in joined.entries_mut().into_iter().flatten() {
        if child.value.is_map()
            && call(&child.value).is_some_and(|(name, _)| name.starts_with("list_concat"))
        {
            child.value = with_lists_joined(&child.value);
        }
    }
    joined
}
