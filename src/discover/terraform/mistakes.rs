//! What goes wrong between a template file and the call that renders it.

use std::collections::HashSet;

use hcl_edit::Span as _;
use hcl_edit::expr::{Expression, ForIntro};
use hcl_edit::template::ForTemplateExpr;
use hcl_edit::visit::{self, Visit};

use super::value::Members;
use crate::diagnostic::wording::{nearest, quote};
use crate::diagnostic::{Fix, Report, rules};
use crate::source::{Span, Src};

const ESCAPES: &str =
    "if the guest is to get it as it is, write `$${` for `${`, and `%%{` for `%{`";

/// `marker` is one that our own reader could not take. It counts only if hcl-edit refuses the template too.
pub fn unreadable(template: &Src, marker: &Span, report: &mut Report) {
    if template
        .text()
        .is_some_and(|text| hcl_edit::parser::parse_template(text).is_err())
    {
        report
            .add(
                &rules::HOST_TEMPLATE,
                marker,
                format!(
                    "Terraform takes {} for its own, and refuses the template",
                    quote(&marker.text())
                ),
                ESCAPES,
            )
            .fix(Fix::swap(marker, "${", "$${"));
    }
}

#[derive(Default)]
struct Names {
    used: Vec<(String, std::ops::Range<usize>)>,
    bound: HashSet<String>,
}

impl Visit for Names {
    fn visit_expr(&mut self, node: &Expression) {
        if let (Expression::Variable(name), Some(range)) = (node, node.span()) {
            self.used.push((name.as_str().into(), range));
        }
        visit::visit_expr(self, node);
    }

    fn visit_for_intro(&mut self, node: &ForIntro) {
        self.bound.extend(
            node.key_var
                .iter()
                .chain([&node.value_var])
                .map(|name| name.as_str().into()),
        );
        visit::visit_for_intro(self, node);
    }

    fn visit_for_template_expr(&mut self, node: &ForTemplateExpr) {
        self.bound.extend(
            node.key_var
                .iter()
                .chain([&node.value_var])
                .map(|name| name.as_str().into()),
        );
        // hcl-edit's own walk leaves the collection out.
        self.visit_expr(&node.collection_expr);
        visit::visit_for_template_expr(self, node);
    }
}

/// The variables that a template uses.
pub fn names_in(template: &Src) -> HashSet<String> {
    let mut names = Names::default();
    if let Some(Ok(parsed)) = template.text().map(hcl_edit::parser::parse_template) {
        names.visit_template(&parsed);
    }
    names.used.into_iter().map(|(name, _)| name).collect()
}

pub fn variables(template: &Src, passed: &Members, report: &mut Report) {
    let Some(text) = template.text() else { return };
    let Ok(parsed) = hcl_edit::parser::parse_template(text) else {
        return;
    };
    let mut names = Names::default();
    names.visit_template(&parsed);
    let used: HashSet<&str> = names.used.iter().map(|(name, _)| name.as_str()).collect();
    for (name, range) in names
        .used
        .iter()
        .filter(|(name, _)| !passed.contains_key(name) && !names.bound.contains(name))
    {
        let message = format!(
            "{} is not passed to this template, so Terraform refuses it",
            quote(name)
        );
        // A shell's own variable is often spelt like one that is passed, so only one that is never used counts.
        let is_unused = |other: &&str| !used.contains(other);
        let meant = nearest(name, passed.keys().map(String::as_str).filter(is_unused));
        let help = match meant {
            Some(meant) => format!("did you mean {}?", quote(meant)),
            None => format!("add it to the call's map; or {ESCAPES}"),
        };
        let is_in_marker = meant.is_none() && text[..range.start].ends_with("${");
        let escape = is_in_marker
            .then(|| Fix::replace(&template.span(range.start - 2..range.start - 2), "$"));
        report
            .add(
                &rules::HOST_VARIABLE,
                &template.span(range.clone()),
                message,
                help,
            )
            .fix(escape);
    }
    for name in passed
        .keys()
        .filter(|name| names.used.iter().all(|(used, _)| used != *name))
    {
        without_braces(template, text, name, report);
    }
    doubled_dollar(template, text, report);
    if text.starts_with("#cloud-config") || text.starts_with("variant:") {
        for (name, range) in names
            .used
            .iter()
            .filter(|(name, _)| !names.bound.contains(name))
        {
            let marker =
                template.span(range.start.saturating_sub(2)..text.len().min(range.end + 1));
            if let Some((_, value)) = passed
                .get(name)
                .filter(|(_, value)| value.is_unknown() && marker.text() == format!("${{{name}}}"))
            {
                of_the_wrong_shape(&marker, &value.span.text(), report);
            }
        }
    }
}

/// The attribute that a value comes from may tell its shape, although the value is not known.
fn of_the_wrong_shape(marker: &Span, expression: &str, report: &mut Report) {
    let line = marker.line();
    let before = line
        .part(0..marker.start() - line.start())
        .text()
        .into_owned();
    let is_an_attribute = expression.matches('.').count() >= 2 && !expression.contains(['(', ' ']);
    let has_several_lines = [
        ".private_key_pem",
        ".private_key_openssh",
        ".cert_pem",
        ".certificate_pem",
    ]
    .iter()
    .any(|ending| expression.ends_with(ending));
    if is_an_attribute && has_several_lines && !before.is_empty() && before.trim().is_empty() {
        let message =
            "this value has several lines, and only its first is indented, so the YAML breaks";
        let help = format!("write `${{indent({}, …)}}`", before.len());
        report.add(&rules::YAML, marker, message, help).likely();
    }
    let takes_a_hash = matches!(
        before.trim_matches([' ', '"', '\'', '-']),
        "passwd:" | "hashed_passwd:" | "password_hash:"
    );
    if takes_a_hash && expression.starts_with("random_password.") && expression.ends_with(".result")
    {
        let message =
            "this takes a hash, and is given the password itself, so no password will match";
        report
            .add(
                &rules::PASSWORD,
                marker,
                message,
                "pass the resource's `bcrypt_hash`",
            )
            .likely();
    }
}

fn without_braces(template: &Src, text: &str, name: &str, report: &mut Report) {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let is_alone = |&(at, _): &(usize, &str)| {
        !text[..at].ends_with(is_word) && !text[at + name.len()..].starts_with(is_word)
    };
    let uses: Vec<usize> = text
        .match_indices(name)
        .filter(is_alone)
        .map(|(at, _)| at)
        .collect();
    // The script may set a variable of that name itself.
    let is_only_read = |&at: &usize| {
        text[..at].ends_with('$') && !text[at + name.len()..].trim_start().starts_with('=')
    };
    if let Some(&first) = uses.first()
        && uses.iter().all(is_only_read)
    {
        let message = format!(
            "{} is passed to the template, but without braces Terraform does not fill it in",
            quote(name)
        );
        report
            .add(
                &rules::HOST_UNFILLED,
                &template.span(first - 1..first + name.len()),
                message,
                format!("write {}", quote(&format!("${{{name}}}"))),
            )
            .fix(
                uses.iter()
                    .map(|&at| {
                        Fix::replace(&template.span(at..at + name.len()), format!("{{{name}}}"))
                    })
                    .reduce(Fix::and),
            );
    }
}

/// systemd and Compose have a `$$` of their own.
fn doubled_dollar(template: &Src, text: &str, report: &mut Report) {
    if !text.starts_with("#!") || text.contains("ExecStart") || text.contains("compose") {
        return;
    }
    for (at, _) in text.match_indices("$$").filter(|(at, _)| {
        text[at + 2..].starts_with(|c: char| c.is_ascii_alphabetic() || c == '(')
            && !text[..*at].ends_with('\\')
    }) {
        let message =
            "Terraform undoes `$$` only before `{`, so the shell puts its process number here";
        report
            .add(
                &rules::HOST_UNFILLED,
                &template.span(at..at + 2),
                message,
                "write one `$`, or `\\$` to keep it from the shell too",
            )
            .fix(Fix::replace(&template.span(at..at + 2), "$"));
    }
}
