//! Strings of Go, Python, TypeScript and Ruby that start as user-data does.

use super::PUT_TOGETHER;
use super::literals::{Language, Literal};
use crate::agent::header;
use crate::discover::context::Context;
use crate::discover::signs;
use crate::discover::site::{Host, Site};
use crate::discover::text;
use crate::source::{Span, Src};
use crate::syntax::codec::text::contains;

/// A name that says what a string is stands no further before it than this.
const LEAD_BYTES: usize = 120;
const MOST_USES: usize = 64;

/// `skipped` are ranges of code, in order, whose strings are read elsewhere.
pub fn sites(
    literals: &[Literal],
    skipped: &[Span],
    language: Language,
    context: &mut Context,
) -> Vec<Site> {
    let (mut sites, mut rest) = (Vec::new(), literals);
    while let Some(first) = rest.first() {
        let next = skipped.get(skipped.partition_point(|code| code.end() <= first.span.start()));
        let mut count = 1;
        if next.is_none_or(|code| code.start() > first.span.start()) {
            sites.extend(read_file(rest, context));
            if matches!(
                first.text.bytes().trim_ascii_start(),
                [b'#' | b'<' | b'M' | b'C', ..]
            ) {
                let text;
                (text, count) = joined(rest, language, context);
                sites.extend(site(first, &text, context));
            }
        }
        rest = &rest[count..];
    }
    sites
}

fn site(first: &Literal, text: &Src, context: &mut Context) -> Option<Site> {
    let start = text.bytes().trim_ascii_start();
    let is_script = start.starts_with(b"#!/") || start.starts_with(b"<powershell>");
    let is_whole =
        signs::has_header_and_more(start) || (is_script && start.trim_ascii_end().contains(&b'\n'));
    let lead = lead(&first.span);
    if !is_whole {
        let starts_list = matches!(lead.bytes().trim_ascii_end(), [.., b'[' | b'{']);
        let code = first
            .span
            .source
            .span(first.span.start().saturating_sub(2 * LEAD_BYTES)..first.span.start());
        let is_first_piece = match start.trim_ascii_end() {
            b"#cloud-config" => {
                starts_list || (start.ends_with(b"\n") && !lead.bytes().ends_with(b", "))
            }
            _ => is_script && starts_list && signs::names_user_data(&code.text()),
        };
        return is_first_piece.then(|| Site::unread(Host::Program, &first.span, PUT_TOGETHER));
    }
    let uses = uses_of(&lead, context);
    let is_named = signs::names_user_data(&lead.text())
        || uses.iter().any(|line| signs::names_user_data(&line.text()));
    if start.starts_with(b"#!/") && !is_named {
        return None;
    }
    // The program may trim it.
    let text = text::dedented(text).with_missing_lines();
    let is_piece = ["WriteString(", "Fprintf("]
        .iter()
        .any(|call| contains(lead.bytes(), call))
        || uses.iter().any(|line| contains(line.bytes(), "+="))
        || text.bytes().trim_ascii_end().ends_with(b":")
        || (start.starts_with(b"<") && !contains(start, "</powershell>"));
    let site = Site::of_text(Host::Program, &first.span, text.clone());
    Some(match is_piece {
        true => site.into_piece(),
        false if has_text_in_a_hole(&text) => Site {
            unread: Some("some of its text stands in an expression"),
            ..site
        },
        false => site,
    })
}

/// As `${debug ? "set -x" : ""}` has.
fn has_text_in_a_hole(text: &Src) -> bool {
    let code = text.whole().written();
    let expressions = code.text();
    let has_choice = |rest: &str| {
        rest.split('}')
            .next()
            .is_some_and(|inside| inside.contains(" ? ") && inside.contains(['"', '\'', '`']))
    };
    !text.holes().is_empty() && expressions.split("${").skip(1).any(has_choice)
}

/// The other lines that name the variable which the code before a literal assigns.
fn uses_of(lead: &Span, context: &mut Context) -> Vec<Span> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let (source, text) = (&lead.source, lead.text());
    let target = text
        .rsplit('\n')
        .next()
        .unwrap_or_default()
        .split_once('=')
        .map_or("", |(target, _)| target);
    let name = target
        .trim_end_matches([' ', ':'])
        .rsplit(|c| !is_word(c))
        .next()
        .unwrap_or_default();
    if name.is_empty() || context.budget.spend_bytes(source.len()).is_err() {
        return Vec::new();
    }
    let ends_word = |at: Option<usize>| {
        !at.and_then(|at| source.bytes().get(at))
            .is_some_and(|&byte| is_word(byte.into()))
    };
    let places = memchr::memmem::find_iter(source.bytes(), name).filter(|&at| {
        at > lead.end() && ends_word(at.checked_sub(1)) && ends_word(Some(at + name.len()))
    });
    places
        .take(MOST_USES)
        .map(|at| source.span(at..at).line())
        .collect()
}

/// `userData: readFileSync("boot.sh")`, where the path starts with the first of `literals`.
fn read_file(literals: &[Literal], context: &mut Context) -> Option<Site> {
    let first = &literals[0].span;
    let lead = lead(first);
    let before = lead.bytes().rsplit(|&byte| byte == b'\n').next()?;
    if !reads_a_file(before) || !signs::names_user_data(&String::from_utf8_lossy(before)) {
        return None;
    }
    let line = first.line();
    let on_its_line = literals
        .iter()
        .take_while(|literal| literal.span.end() <= line.end())
        .count();
    let file = file_at(&literals[..on_its_line], context)?;
    header::type_of(file.bytes()).map(|_| Site::of_text(Host::Program, first, file))
}

pub fn reads_a_file(code: &[u8]) -> bool {
    ["readFileSync(", "open(", "ReadFile(", "File.read("]
        .iter()
        .any(|call| contains(code, call))
}

/// The file whose path these are the steps of. It starts at the project, or at the program's own folder.
pub fn file_at(steps: &[Literal], context: &mut Context) -> Option<Src> {
    let steps = steps.iter().filter_map(|literal| literal.text.text());
    let path =
        Vec::from_iter(steps.filter(|step| !step.starts_with("utf") && *step != "r")).join("/");
    ["", "../", "../../"]
        .iter()
        .find_map(|up| context.read(&format!("{up}{path}")))
}

/// The code before a literal, from the start of the line above.
pub fn lead(literal: &Span) -> Span {
    let source = &literal.source;
    let start = literal.start().saturating_sub(LEAD_BYTES);
    let line_break = memchr::memrchr_iter(b'\n', &source.bytes()[start..literal.start()]).nth(1);
    source.span(start + line_break.unwrap_or_default()..literal.start())
}

fn after(literal: &Span) -> &[u8] {
    literal.source.bytes()[literal.end()..].trim_ascii_start()
}

/// The first literal with those that are added to it, and how many that makes.
pub fn joined(literals: &[Literal], language: Language, context: &mut Context) -> (Src, usize) {
    let first = &literals[0];
    let is_list_of_lines = lead(&first.span).bytes().trim_ascii_end().ends_with(b"[")
        && matches!(first.text.bytes(), [b'#' | b'<', ..])
        && context.budget.spend_bytes(first.span.source.len()).is_ok()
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
        // Another file may hand it to `Sprintf`.
        Language::Go => text::with_printf_verbs(&text),
        _ => text,
    };
    (text, count)
}
