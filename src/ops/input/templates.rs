//! Which fragments are templates. None is packed unrendered, and a plain script's own `${name}` is never filled.

use crate::agent::header;
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Report, rules};
use crate::discover::{self, Variables};
use crate::payload::{Kind, Layer};
use crate::source::{Span, Src};
use crate::syntax::codec::text::contains;
use crate::syntax::template::{self, Engine};

const TERRAFORM_ENDINGS: [&str; 4] = ["tftpl", "tpl", "tmpl", "template"];
const OTHER_ENDINGS: [&str; 7] = ["j2", "jinja", "jinja2", "gotmpl", "mustache", "hbs", "erb"];

/// What a fragment's name says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Named {
    Plain,
    Terraform,
    /// It is Terraform's if it has Terraform's placeholders.
    Template,
    OtherEngine,
}

impl Named {
    pub fn of(name: &str) -> Self {
        let name = name.to_lowercase();
        let has = |endings: &[&str]| name.split('.').skip(1).any(|one| endings.contains(&one));
        if has(&TERRAFORM_ENDINGS[..1]) {
            Self::Terraform
        } else if has(&TERRAFORM_ENDINGS) {
            Self::Template
        } else if has(&OTHER_ENDINGS) {
            Self::OtherEngine
        } else {
            Self::Plain
        }
    }

    pub fn says_terraform(self) -> bool {
        matches!(self, Self::Terraform | Self::Template)
    }
}

pub struct Filling<'a> {
    /// By the request.
    pub given: &'a Variables,
    pub is_only_fragment: bool,
    /// Otherwise what has no value stays a placeholder, and nothing is said of it.
    pub must_fill_all: bool,
}

impl Filling<'_> {
    /// The text to pack in place of a fragment's own, if there is one. The error says what is missing.
    pub fn fill(
        &self,
        fragment: &Layer,
        named: Named,
        variables: &Variables,
        problems: &mut Report,
    ) -> Result<Option<Src>, String> {
        let unsaid = &mut Report::default();
        let problems = if self.must_fill_all { problems } else { unsaid };
        if !self.must_fill_all && variables.is_empty() {
            return Ok(None);
        }
        let source = &fragment.source;
        if source.text().is_none() || fragment.kind().is_encoding() {
            return Ok(None);
        }
        let has_markers = contains(source.bytes(), "${") || contains(source.bytes(), "%{");
        if named == Named::OtherEngine || (named == Named::Template && !has_markers) {
            report_other_engine(fragment, problems);
        }
        if !has_markers || (variables.is_empty() && !named.says_terraform()) {
            return Ok(None);
        }
        if !named.says_terraform() && !self.is_only_fragment && holds_scripts(fragment) {
            report_if_unclear(source, variables, problems);
            return Ok(None);
        }
        let rendered = discover::render(source, variables);
        match rendered.shortfall {
            None => Ok(Some(rendered.text)),
            Some(_) if !self.must_fill_all => Ok(Some(rendered.text)),
            Some(cause) if !variables.is_empty() => Err(cause),
            // Its own text may show it too, and then the checks say so.
            Some(_) if fragment.template().is_some_and(is_filled_before_launch) => Ok(None),
            Some(cause) => {
                let message = format!("its name says that this is a template: {cause}");
                let help = "if it is none, rename it, or pass `--allow template/unrendered`";
                problems.add(&rules::UNRENDERED, &source.first_line(), message, help);
                Ok(None)
            }
        }
    }
}

/// A script that names a given variable, or has Terraform's escape, may be meant either way.
fn report_if_unclear(script: &Src, variables: &Variables, problems: &mut Report) {
    let text = script.text().unwrap_or_default();
    let names_variable = |&(at, _): &(usize, &str)| {
        let expression = text[at + 2..].trim_start_matches([' ', '~']);
        let mut words = expression.split(|c: char| !c.is_alphanumeric() && c != '_');
        words
            .next()
            .is_some_and(|name| variables.values.contains_key(name))
    };
    let start = text
        .match_indices("${")
        .find(names_variable)
        .map(|(at, _)| at);
    let Some(start) = start.or(text.find("$${")).or(text.find("%%{")) else {
        return;
    };
    let marker = up_to_brace(script, start);
    let message = format!(
        "it is unclear whether `--var` is to fill in this script: {} could be a template's or the shell's",
        quote(&marker.text())
    );
    let help = "if it is a template, end its name in `.tftpl`; if not, list it as `verbatim` in a `parts.yaml`, or pass `--allow template/unrendered`";
    problems.add(&rules::UNRENDERED, &marker, message, help);
}

fn is_filled_before_launch(template: &template::Template) -> bool {
    !matches!(template.engine, Engine::CloudInit | Engine::Substitution)
}

fn up_to_brace(source: &Src, start: usize) -> Span {
    let rest = source.span(start..source.line_at(start).end);
    let length = memchr::memchr(b'}', rest.bytes()).map_or(rest.range().len(), |at| at + 1);
    rest.part(0..length)
}

fn holds_scripts(fragment: &Layer) -> bool {
    fragment.all().iter().any(|layer| {
        matches!(
            layer.kind(),
            Kind::Script | Kind::Boothook | Kind::PartHandler | Kind::WINDOWS_SCRIPT
        )
    })
}

fn report_other_engine(fragment: &Layer, problems: &mut Report) {
    let source = &fragment.source;
    if fragment.template().is_some() || fragment.content_type() == Some(header::JINJA) {
        return;
    }
    let text = source.text().unwrap_or_default();
    let Some(start) = ["{{", "{% ", "<%"]
        .iter()
        .filter_map(|mark| text.find(mark))
        .min()
    else {
        return;
    };
    problems.add(
        &rules::UNRENDERED,
        &source.span(start..start + 2),
        "its name says that this is a template, and nothing at boot fills it in",
        "render it first; if the braces are the guest's, rename it, or pass `--allow template/unrendered`",
    );
}

/// Whether rendered text still has another engine's placeholders, which no variable's value put there.
pub fn is_still_template(rendered: &Layer) -> bool {
    rendered.template().is_some_and(|template| {
        matches!(template.engine, Engine::Go | Engine::Jinja)
            && template.evidence.edit_in_input("").is_some()
    })
}
