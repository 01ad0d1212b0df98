//! Azure's `customData` and `userData`, in Bicep and in the JSON of a Resource Manager template. Both have the same functions.

use super::literals::{self, Language};
use crate::discover::context::Context;
use crate::discover::site::{Host, Site};
use crate::discover::text;
use crate::source::{Span, Src};
use crate::syntax::codec::text::lines;
use crate::syntax::doc::Node;

const KEYS: [&str; 2] = ["customData", "userData"];
/// Calls and variables are followed this far.
const DEEPEST: usize = 12;

#[derive(Clone, Copy)]
enum Template<'a> {
    Bicep(&'a Src),
    Json(&'a Node),
}

pub fn is_template(root: &Node) -> bool {
    root.str_at("$schema")
        .is_some_and(|schema| schema.to_lowercase().contains("deploymenttemplate"))
}

pub fn in_json(root: &Node, context: &mut Context) -> Vec<Site> {
    let (mut sites, mut waiting) = (Vec::new(), Vec::from_iter(root.get("resources")));
    while let Some(node) = waiting.pop() {
        for value in KEYS
            .iter()
            .filter_map(|key| node.filled(key))
            .filter(|value| value.as_str().is_some())
        {
            let text = Template::Json(root).string(value, DEEPEST, context);
            sites.push(site(Host::Other, &value.span, text));
        }
        // A nested deployment may have variables of its own.
        waiting.extend(node.children().filter(|child| !is_template(child)));
        sites.extend(
            Vec::from_iter(node.children().filter(|child| is_template(child)))
                .into_iter()
                .flat_map(|inner| in_json(inner, context)),
        );
    }
    sites.sort_by_key(|site| site.span.start());
    sites
}

pub fn in_bicep(source: &Src, context: &mut Context) -> Vec<Site> {
    let mut sites = Vec::new();
    for (start, line) in lines(source.text().unwrap_or_default()) {
        let key_end = |key: &&str| {
            let (before, _) = line.split_once(&format!("{key}:"))?;
            matches!(before.trim().as_bytes(), [] | [.., b'{' | b','])
                .then_some(before.len() + key.len())
        };
        if !line.trim_start().starts_with("//")
            && let Some(end) = KEYS.iter().find_map(key_end)
        {
            let value = source.span(start + end + 1..source.len());
            let text = Template::Bicep(source).expression(&value, DEEPEST, context);
            sites.push(site(Host::Program, &value.part(0..0), text));
        }
    }
    sites
}

fn site(host: Host, span: &Span, text: Option<Src>) -> Site {
    let parts = Vec::from_iter(text.map(|text| text.with_missing_lines().into()));
    Site::new(host, span, parts).on("azure")
}

impl Template<'_> {
    /// In JSON, a string in brackets is an expression.
    fn string(self, node: &Node, depth: usize, context: &mut Context) -> Option<Src> {
        let text = node.content()?;
        match text.bytes() {
            [b'[', .., b']'] => self.expression(&text.span(1..text.len() - 1), depth, context),
            _ => Some(text),
        }
    }

    /// The one that `code` starts with, less any base64.
    fn expression(self, code: &Span, depth: usize, context: &mut Context) -> Option<Src> {
        let depth = depth.checked_sub(1)?;
        context.budget.spend_values(1).ok()?;
        let code = &code
            .part(code.range().len() - code.bytes().trim_ascii_start().len()..code.range().len());
        let length = code
            .bytes()
            .iter()
            .take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_')
            .count();
        let (name, rest) = (code.part(0..length), code.part(length..code.range().len()));
        match (name.bytes(), rest.bytes(), self) {
            ([], [b'\'', ..], _) => Some(self.literals(code).next()?.text),
            ([_, ..], [b'(', ..], _) => {
                let inside = rest.part(1..rest.range().len());
                let arguments = literals::arguments(
                    &inside,
                    self.literals(&inside).map(|literal| literal.span),
                );
                self.call(&name.text(), &arguments, depth, context)
            }
            ([_, ..], [] | [b'\r' | b'\n', ..] | [b' ', b'}', ..], Self::Bicep(source)) => {
                let declaration = format!("var {} =", name.text());
                let mut places = memchr::memmem::find_iter(source.bytes(), &declaration);
                let found = places.find(|&at| at == 0 || source.bytes()[at - 1] == b'\n');
                context
                    .budget
                    .spend_bytes(found.unwrap_or(source.len()))
                    .ok()?;
                let line_start = found?;
                let start = line_start + declaration.len();
                self.expression(&source.span(start..source.len()), depth, context)
            }
            _ => None,
        }
    }

    fn call(
        self,
        name: &str,
        arguments: &[Span],
        depth: usize,
        context: &mut Context,
    ) -> Option<Src> {
        let mut value = |argument: &Span| self.expression(argument, depth, context);
        let first = value(arguments.first()?);
        match (name, self) {
            ("base64" | "string", _) => first,
            ("format", _) => Some(text::with_format_fields(&first?)),
            ("replace", _) => Some(text::with_holes_for(
                &first?,
                value(arguments.get(1)?)?.text()?,
            )),
            ("loadTextContent" | "loadFileAsBase64", _) => context.read(first?.text()?),
            ("variables", Self::Json(root)) => {
                self.string(root.get("variables")?.get(first?.text()?)?, depth, context)
            }
            ("concat", _) => {
                let values = std::iter::once(first).chain(arguments[1..].iter().map(value));
                let pieces = Vec::from_iter(
                    values
                        .zip(arguments)
                        .map(|(text, code)| text.unwrap_or_else(|| text::unknown(code)).whole()),
                );
                Some(text::joined(&arguments[0], pieces, &mut context.budget))
            }
            _ => None,
        }
    }

    fn literals(self, code: &Span) -> impl Iterator<Item = literals::Literal> + use<> {
        let language = match self {
            Self::Bicep(_) => Language::Bicep,
            Self::Json(_) => Language::ResourceManager,
        };
        literals::all(code.clone(), language)
    }
}
