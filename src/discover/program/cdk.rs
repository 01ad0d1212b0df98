//! The commands that the AWS CDK joins into a script.

use indexmap::IndexMap;

use super::literals::{self, Language, Literal};
use super::strings;
use crate::discover::context::Context;
use crate::discover::site::{Host, Site, SitePart};
use crate::discover::text;
use crate::source::{Span, Src};
use crate::syntax::codec::text::contains;

const METHODS: [&str; 6] = [
    ".addCommands(",
    ".addUserData(",
    ".add_commands(",
    ".add_user_data(",
    ".AddCommands(",
    ".AddUserData(",
];

pub struct Call {
    /// What it is called on.
    receiver: String,
    /// Between its brackets.
    pub inside: Span,
}

/// In order.
pub fn calls(source: &Src, literals: &[Literal]) -> Vec<Call> {
    let places = METHODS.iter().flat_map(|method| {
        memchr::memmem::find_iter(source.bytes(), method).map(|at| (at, at + method.len()))
    });
    let mut places = Vec::from_iter(places);
    places.sort_unstable();
    let mut calls: Vec<Call> = Vec::new();
    for (dot, start) in places {
        let lead = strings::lead(&source.span(dot..dot));
        let lead = lead.text();
        let before = lead.rsplit('\n').next().unwrap_or_default().trim_start();
        let is_comment = ["//", "#", "*"].iter().any(|mark| before.starts_with(mark));
        if is_comment || calls.last().is_some_and(|last| last.inside.end() > start) {
            continue;
        }
        let end = arguments(&source.span(start..source.len()), literals)
            .last()
            .map_or(start, Span::end);
        let receiver = before
            .rsplit([' ', '(', '{'])
            .next()
            .unwrap_or_default()
            .into();
        calls.push(Call {
            receiver,
            inside: source.span(start..end),
        });
    }
    calls
}

/// The calls on one receiver add to one script, so that a block may open in one and close in another.
pub fn sites(
    calls: &[Call],
    literals: &[Literal],
    language: Language,
    context: &mut Context,
) -> Vec<Site> {
    let mut scripts: IndexMap<&str, Vec<&Span>> = IndexMap::new();
    for call in calls {
        scripts
            .entry(&call.receiver)
            .or_default()
            .push(&call.inside);
    }
    let has_other_shell = calls
        .first()
        .is_some_and(|call| names_another_shell(call.inside.source.bytes()));
    let sites = scripts.values().flat_map(|calls| match has_other_shell {
        true => vec![Site::unread(
            Host::Program,
            calls[0],
            "it may be for another shell than bash",
        )],
        false => script(calls, literals, language, context),
    });
    sites.collect()
}

fn names_another_shell(code: &[u8]) -> bool {
    let shebang =
        memchr::memmem::find(code, b"shebang").map(|at| &code[at..code.len().min(at + 40)]);
    contains(code, "Windows")
        || contains(code, "for_windows")
        || shebang.is_some_and(|option| !contains(&option[7..], "sh"))
}

/// Each argument is a line. A file that is read is a site of its own, and so is a value that is not known.
fn script(
    calls: &[&Span],
    literals: &[Literal],
    language: Language,
    context: &mut Context,
) -> Vec<Site> {
    let (mut sites, mut lines) = (Vec::new(), Vec::new());
    for (number, call) in calls.iter().enumerate() {
        let gap = calls[..number]
            .last()
            .map(|earlier| call.source.span(earlier.end()..call.start()));
        // The code between two calls may decide which of them run.
        lines.extend(
            gap.filter(|gap| gap.bytes().iter().any(|byte| b"{}:".contains(byte)))
                .map(|gap| text::unknown(&gap)),
        );
        for argument in arguments(call, literals) {
            let value = only_value(&argument, literals, context).unwrap_or(argument.clone());
            match line(&value, within(&value, literals), language, context) {
                Some(text) if text.file() == call.source.file() => {
                    lines.push(text);
                    continue;
                }
                Some(file) => sites.push(Site::new(
                    Host::Program,
                    &argument,
                    vec![SitePart::commands(&file)],
                )),
                None => sites.push(Site::new(Host::Program, &argument, Vec::new())),
            }
            lines.push(text::unknown(&argument));
        }
    }
    let line_break = text::filled("\n", &calls[0].after());
    let script = text::with_separator(calls[0], &line_break, &lines, &mut context.budget)
        .with_missing_lines();
    if SitePart::from(script.clone()).has_literal_text() {
        sites.insert(
            0,
            Site::new(Host::Program, calls[0], vec![SitePart::commands(&script)]),
        );
    }
    sites
}

fn arguments(code: &Span, literals: &[Literal]) -> Vec<Span> {
    literals::arguments(
        code,
        within(code, literals)
            .iter()
            .map(|literal| literal.span.clone()),
    )
}

fn within<'a>(code: &Span, literals: &'a [Literal]) -> &'a [Literal] {
    let index_of = |at: usize| literals.partition_point(|literal| literal.span.start() < at);
    &literals[index_of(code.start())..index_of(code.end())]
}

/// What a variable holds, if the program gives it a value once, and on one line or in one string.
fn only_value(name: &Span, literals: &[Literal], context: &mut Context) -> Option<Span> {
    let (source, name) = (&name.source, name.bytes().trim_ascii());
    if !name
        .iter()
        .all(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
    {
        return None;
    }
    context.budget.spend_bytes(source.len()).ok()?;
    let value_at = |at: usize| {
        let rest = source.bytes()[at + name.len()..].trim_ascii_start();
        let starts_word = at == 0 || source.bytes()[at - 1].is_ascii_whitespace();
        let is_changed = [&b"= "[..], b"+=", b":="]
            .iter()
            .any(|operator| rest.starts_with(operator));
        (starts_word && is_changed).then(|| source.len() - rest.len() + 2)
    };
    let [start] =
        Vec::from_iter(memchr::memmem::find_iter(source.bytes(), name).filter_map(value_at))[..]
    else {
        return None;
    };
    let first = literals.get(literals.partition_point(|literal| literal.span.start() < start))?;
    let is_on_its_line = first.span.start() < source.span(start..start).line().end();
    let last_line = first.span.after().line();
    let end = last_line.start() + last_line.text().trim_end().trim_end_matches(';').len();
    is_on_its_line.then(|| source.span(start..end))
}

fn line(
    argument: &Span,
    literals: &[Literal],
    language: Language,
    context: &mut Context,
) -> Option<Src> {
    let first = literals.first()?;
    let before = argument.source.span(argument.start()..first.span.start());
    if strings::reads_a_file(before.bytes()) {
        let is_all = argument.bytes().trim_ascii_end().ends_with(b")")
            && !contains(argument.bytes(), "replace(");
        return is_all.then(|| strings::file_at(literals, context))?;
    }
    let last_line = before
        .bytes()
        .rsplit(|&byte| byte == b'\n')
        .next()
        .unwrap_or_default();
    let starts_it = matches!(last_line.trim_ascii(), b"" | b"f" | b"r" | b"jsii.String(")
        && !contains(before.bytes(), "[");
    let (text, count) = strings::joined(literals, language, context);
    (starts_it && count == literals.len()).then_some(text)
}
