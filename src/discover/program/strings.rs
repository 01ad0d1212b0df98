//! Strings of Go, Python, TypeScript and Ruby that start as user-data does, and the commands that CDK joins.

use super::PUT_TOGETHER;
use super::literals::{self, Language, Literal};
use crate::discover::context::Context;
use crate::discover::signs;
use crate::discover::site::{Host, Site, SitePart};
use crate::discover::text;
use crate::source::{Span, Src};
use crate::syntax::codec::text::contains;

const CDK_METHODS: [&str; 6] = [
    ".addCommands(",
    ".addUserData(",
    ".add_commands(",
    ".add_user_data(",
    ".AddCommands(",
    ".AddUserData(",
];
/// A name that says what a string is stands no further before it than this.
const LEAD_BYTES: usize = 120;

pub fn sites(source: &Src, language: Language, context: &mut Context) -> Vec<Site> {
    let literals = literals::all(&source.whole(), language);
    let mut calls = cdk_calls(source, &literals).into_iter().peekable();
    let (mut sites, mut rest) = (Vec::new(), &literals[..]);
    while let Some(first) = rest.first() {
        if let Some(call) = calls.next_if(|call| call.start() <= first.span.start()) {
            sites.push(commands(&call, &literals, language, context));
            rest = &rest[rest.partition_point(|literal| literal.span.start() < call.end())..];
            continue;
        }
        let (text, count) = joined(rest, language, context);
        sites.extend(site(first, &text));
        rest = &rest[count..];
    }
    sites.extend(calls.map(|call| commands(&call, &literals, language, context)));
    sites
}

fn site(first: &Literal, text: &Src) -> Option<Site> {
    let start = text.bytes().trim_ascii_start();
    let is_script = start.starts_with(b"#!/") || start.starts_with(b"<powershell>");
    let is_whole =
        signs::has_header_and_more(start) || (is_script && start.trim_ascii_end().contains(&b'\n'));
    if start.starts_with(b"#!/") && !signs::names_user_data(&lead(&first.span).text()) {
        return None;
    }
    if start.starts_with(b"<powershell>") && is_whole && !contains(start, "</powershell>") {
        return Some(Site::unread(Host::Program, &first.span, PUT_TOGETHER));
    }
    if !is_whole {
        return (start == b"#cloud-config\n" && !lead(&first.span).bytes().ends_with(b", "))
            .then(|| Site::unread(Host::Program, &first.span, PUT_TOGETHER));
    }
    // The program may trim it, and may add to it.
    let text = text::dedented(text).with_missing_lines();
    let may_grow =
        contains(first.span.source.bytes(), "+=") || text.bytes().trim_ascii_end().ends_with(b":");
    let text = if may_grow {
        text::open_ended(&text)
    } else {
        text
    };
    Some(Site::of_text(Host::Program, &first.span, text))
}

/// The code before a literal, from the start of the line above.
fn lead(literal: &Span) -> Span {
    let source = &literal.source;
    let start = literal.start().saturating_sub(LEAD_BYTES);
    let line_break = memchr::memrchr_iter(b'\n', &source.bytes()[start..literal.start()]).nth(1);
    source.span(start + line_break.unwrap_or_default()..literal.start())
}

fn after(literal: &Span) -> &[u8] {
    literal.source.bytes()[literal.end()..].trim_ascii_start()
}

/// The first literal with those that are added to it, and how many that makes.
fn joined(literals: &[Literal], language: Language, context: &mut Context) -> (Src, usize) {
    let first = &literals[0];
    let is_list_of_lines = lead(&first.span).bytes().trim_ascii_end().ends_with(b"[")
        && matches!(first.text.bytes(), [b'#' | b'<', ..])
        && contains(first.span.source.bytes(), "join(");
    let (mut pieces, mut count) = (vec![first.text.whole()], 1);
    for pair in literals.windows(2) {
        let gap = first
            .span
            .source
            .span(pair[0].span.end()..pair[1].span.start());
        // A prefix such as `f` belongs to the next literal.
        let code = gap.text();
        let code = code
            .trim_end_matches(['f', 'r'])
            .trim_matches([' ', '\t', '\r', '\n', '\\']);
        let is_operand = |inner: &str| {
            !inner.contains(['\n', ';', '='])
                && inner.matches('(').count() == inner.matches(')').count()
        };
        match code {
            "+" => {}
            "" if language == Language::Python => {}
            "," if is_list_of_lines => pieces.push(text::filled("\n", &gap).whole()),
            _ if code.starts_with('+')
                && code.ends_with('+')
                && is_operand(code.trim_matches('+').trim()) =>
            {
                pieces.push(text::unknown(&gap).whole())
            }
            _ => break,
        }
        pieces.push(pair[1].text.whole());
        count += 1;
    }
    let last = &literals[count - 1].span;
    let goes_on = after(last).starts_with(b"+")
        || (is_list_of_lines
            && !after(last)
                .strip_prefix(b",")
                .unwrap_or(after(last))
                .trim_ascii_start()
                .starts_with(b"]"));
    if goes_on {
        pieces.extend(is_list_of_lines.then(|| text::filled("\n", &last.after()).whole()));
        pieces.push(text::unknown(&last.after()).whole());
    }
    let text = match &pieces[..] {
        [_] => first.text.clone(),
        _ => text::joined(&first.span, pieces, &mut context.budget),
    };
    let follows = |code: &str| {
        after(last)
            .strip_prefix(b")")
            .unwrap_or(after(last))
            .trim_ascii_start()
            .starts_with(code.as_bytes())
    };
    let text = match language {
        Language::Python if follows(".format(") => text::with_format_fields(&text),
        Language::Python if follows("%") => text::with_printf_verbs(&text),
        Language::Go if contains(last.source.bytes(), "printf(") => text::with_printf_verbs(&text),
        _ => text,
    };
    (text, count)
}

/// What stands between the brackets of each call, in order.
fn cdk_calls(source: &Src, literals: &[Literal]) -> Vec<Span> {
    let starts = CDK_METHODS.iter().flat_map(|method| {
        memchr::memmem::find_iter(source.bytes(), method).map(|at| at + method.len())
    });
    let mut starts = Vec::from_iter(starts);
    starts.sort_unstable();
    let mut calls: Vec<Span> = Vec::new();
    for start in starts {
        let line = source.span(start..start).line();
        let is_comment = ["//", "#", "*"]
            .iter()
            .any(|mark| line.bytes().trim_ascii_start().starts_with(mark.as_bytes()));
        if !is_comment && calls.last().is_none_or(|last| last.end() <= start) {
            let end = arguments(&source.span(start..source.len()), literals)
                .last()
                .map_or(start, Span::end);
            calls.push(source.span(start..end));
        }
    }
    calls
}

/// Up to the bracket that closes the call, or the end of `code`.
pub fn arguments(code: &Span, literals: &[Literal]) -> Vec<Span> {
    let (source, mut found) = (&code.source, Vec::new());
    let mut strings = literals
        [literals.partition_point(|literal| literal.span.start() < code.start())..]
        .iter()
        .peekable();
    let (mut from, mut at, mut depth) = (code.start(), code.start(), 0);
    while at < code.end() {
        if let Some(literal) = strings.next_if(|literal| literal.span.start() <= at) {
            at = at.max(literal.span.end());
            continue;
        }
        match source.bytes()[at] {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' if depth == 0 => break,
            b')' | b']' | b'}' => depth -= 1,
            b',' if depth == 0 => {
                found.push(source.span(from..at));
                from = at + 1;
            }
            _ => {}
        }
        at += 1;
    }
    found.push(source.span(from..at));
    found.retain(|argument| !argument.bytes().trim_ascii().is_empty());
    found
}

/// CDK gives each argument a line, under a `#!` line of its own and after the commands of earlier calls.
fn commands(call: &Span, literals: &[Literal], language: Language, context: &mut Context) -> Site {
    let code = call.source.bytes();
    if ["forWindows", "for_windows", "ForWindows", "Windows"]
        .iter()
        .any(|word| contains(code, word))
    {
        return Site::unread(Host::Program, call, "it may be PowerShell");
    }
    let mut lines = Vec::new();
    for argument in arguments(call, literals) {
        let argument = only_value(&argument, literals, context).unwrap_or(argument);
        let inside = &literals
            [literals.partition_point(|literal| literal.span.start() < argument.start())..];
        let inside =
            &inside[..inside.partition_point(|literal| literal.span.start() < argument.end())];
        lines.push(
            line(&argument, inside, language, context).unwrap_or_else(|| text::unknown(&argument)),
        );
    }
    let script = match &lines[..] {
        [only] => only.clone(),
        _ => text::with_separator(
            call,
            &text::filled("\n", &call.after()),
            &lines,
            &mut context.budget,
        ),
    };
    let script = SitePart::from(script.with_missing_lines());
    if !script.has_literal_text() {
        return Site::new(Host::Program, call, Vec::new());
    }
    Site::new(Host::Program, call, vec![SitePart::commands(&script.text)])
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
    if contains(before.bytes(), "readFileSync(") || contains(before.bytes(), "open(") {
        // The path starts at the project, or at the program's own folder.
        let path = literals
            .iter()
            .filter_map(|literal| literal.text.text())
            .filter(|step| !step.starts_with("utf") && *step != "r");
        let path = Vec::from_iter(path).join("/");
        let is_all = argument.bytes().trim_ascii_end().ends_with(b")")
            && !contains(argument.bytes(), "replace(");
        return ["", "../", "../../"]
            .iter()
            .find_map(|up| is_all.then(|| context.read(&format!("{up}{path}")))?);
    }
    let last_line = before
        .bytes()
        .rsplit(|&byte| byte == b'\n')
        .next()
        .unwrap_or_default();
    let starts_it = matches!(last_line.trim_ascii(), b"" | b"f" | b"r" | b"jsii.String(")
        && !contains(before.bytes(), "[");
    let (text, count) = joined(literals, language, context);
    (starts_it && count == literals.len()).then_some(text)
}
