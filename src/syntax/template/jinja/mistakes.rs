//! What goes wrong in a template that compiles here.

use minijinja::machinery::Token;

use super::instance::{Instance, OTHERS, STANDARD};
use super::plan::{self, Plan, SHARED_FILTERS};
use super::tags::{self, Lexeme, Path, Tag};
use crate::diagnostic::wording::{self, quote};
use crate::diagnostic::{Fix, Report, Severity, rules};
use crate::source::Span;

const OTHER_FILTERS: &str = "center e escape filesizeformat forceescape pprint random striptags truncate urlize wordcount wordwrap xmlattr";
const JINJAS_GLOBALS: [&str; 3] = ["lipsum", "cycler", "joiner"];

pub fn check(
    tags: &[Tag],
    plan: &Plan,
    body: &Span,
    instance: Option<&Instance>,
    report: &mut Report,
) {
    let mut conditions = 0;
    for tag in tags {
        let (_, expression) = tag.sides();
        conditions += i32::from(tag.keyword == "if") - i32::from(tag.keyword == "endif");
        filters(expression, conditions > 0, body, report);
        joined_line(tag, body, report);
        joined_to_header(tag, body, report);
        if matches!(tag.keyword, "include" | "import" | "from" | "extends") {
            report
                .add(
                    &rules::JINJA,
                    &body.part(tag.range.clone()),
                    "cloud-init gives jinja no files, so this drops the part",
                    "paste the text in",
                )
                .severity(if conditions > 0 {
                    Severity::Warning
                } else {
                    Severity::Error
                });
        }
        let paths = tags::paths(expression);
        if paths
            .iter()
            .any(|path| subtraction(path, expression, plan, body, report))
            || plan::is_guarded(expression)
            || tag.keyword.ends_with("if")
        {
            continue;
        }
        for path in paths.iter().filter(|path| {
            plan.is_the_instances(path.name)
                && !body.part(path.range.clone()).touches_hole()
                && instance.is_none()
        }) {
            undefined(path, body, report);
        }
    }
}

/// Jinja refuses an unknown filter when it compiles, but inside an `if` only when it gets there.
fn filters(expression: &[Lexeme], is_conditional: bool, body: &Span, report: &mut Report) {
    let known = || SHARED_FILTERS.split(' ').chain(OTHER_FILTERS.split(' '));
    let is_conditional =
        is_conditional || expression.iter().any(|lexeme| lexeme.word() == Some("if"));
    for (name, range) in
        tags::filters(expression).filter(|(name, _)| known().all(|filter| filter != *name))
    {
        let help = wording::nearest(name, known()).map_or(
            "use Jinja's own filters; cloud-init has none of Ansible's".into(),
            |near| format!("did you mean `{near}`?"),
        );
        let found = report.add(
            &rules::JINJA,
            &body.part(range.clone()),
            format!(
                "Jinja has no filter {}, so cloud-init drops this part",
                quote(name)
            ),
            help,
        );
        found.severity(if is_conditional {
            Severity::Warning
        } else {
            Severity::Error
        });
    }
}

/// `a.local-ipv4`.
fn subtraction(
    path: &Path,
    expression: &[Lexeme],
    plan: &Plan,
    body: &Span,
    report: &mut Report,
) -> bool {
    let [
        minus @ Lexeme {
            token: Token::Minus,
            ..
        },
        next,
        ..,
    ] = &expression[path.tokens.end..]
    else {
        return false;
    };
    let is_one_word = minus.range.start == path.range.end
        && next.range.start == minus.range.end
        && next.word().is_some_and(|word| plan.is_the_instances(word));
    if is_one_word {
        let span = body.part(minus.range.clone());
        report
            .add(
                &rules::JINJA,
                &span,
                "jinja reads this `-` as a subtraction, which fails and drops the part",
                "write `_`, which cloud-init takes for `-` in any key",
            )
            .fix(Fix::replace(&span, "_"));
    }
    is_one_word
}

fn undefined(path: &Path, body: &Span, report: &mut Report) {
    let name = match (path.name, path.keys.first()) {
        ("v1", Some(key)) => key.replace('-', "_"),
        (name, _) => name.into(),
    };
    if STANDARD.contains(&name.as_str())
        || OTHERS.contains(&name.as_str())
        || JINJAS_GLOBALS.contains(&name.as_str())
    {
        return;
    }
    // A short name is near to too much.
    let near = if name.len() > 5 {
        wording::nearest(&name, STANDARD)
    } else {
        None
    };
    let (help, severity) = match near {
        _ if name == "system_info" => (
            "did you mean `sys_info`, or `merged_cfg.system_info`?".into(),
            Severity::Warning,
        ),
        Some(near) => (format!("did you mean `v1.{near}`?"), Severity::Warning),
        // Another program may fill it in before launch.
        None => (
            "use a key of `v1` or `ds`, or set it in the template".into(),
            Severity::Note,
        ),
    };
    let message = "cloud-init's instance data has no such variable, so this renders as `CI_MISSING_JINJA_VAR` or drops the part";
    report
        .add(&rules::JINJA, &body.part(path.range.clone()), message, help)
        .severity(severity);
}

pub fn lacking(expression: &Span, report: &mut Report) {
    let message = format!(
        "this instance has no {}, so it renders as `CI_MISSING_JINJA_VAR` or drops the part",
        quote(&expression.text())
    );
    report.add(
        &rules::JINJA,
        expression,
        message,
        "correct the name, or add `| default(…)`",
    );
}

/// `trim_blocks` deletes the line break after a tag.
fn joined_line(tag: &Tag, body: &Span, report: &mut Report) {
    let (before, after) = (
        &body.bytes()[..tag.range.start],
        &body.bytes()[tag.range.end..],
    );
    let is_plain_end = matches!(tag.keyword, "endif" | "endfor")
        && !matches!(body.bytes()[..tag.range.end], [.., b'-' | b'+', _, _]);
    if !is_plain_end {
        return;
    }
    let Some(next) = after.strip_prefix(b"\n") else {
        return;
    };
    let line = before
        .rsplit(|&byte| byte == b'\n')
        .next()
        .unwrap_or_default()
        .trim_ascii();
    // An `if` that began above may end on the line of its last words, or take a whole line away on purpose.
    let is_only_tags = line.starts_with(b"{%") && line.ends_with(b"%}");
    let has_own_text = !line.is_empty() && !line.ends_with(b"\\") && !is_only_tags;
    if has_own_text && !matches!(next, [] | [b'\n', ..] | [b'{', b'%', ..]) {
        let message =
            "the line break after this tag is deleted, so the next line is joined to this one";
        report
            .add(
                &rules::JINJA,
                &body.part(tag.range.clone()),
                message,
                "put an empty line after this one",
            )
            .severity(Severity::Warning);
    }
}

/// `{%-` takes the line break before it, and `trim_blocks` the one after.
fn joined_to_header(tag: &Tag, body: &Span, report: &mut Report) {
    let (before, after) = (
        &body.bytes()[..tag.range.start],
        &body.bytes()[tag.range.end..],
    );
    let is_the_header = before.trim_ascii() == b"#cloud-config"
        && body.bytes()[tag.range.start..].starts_with(b"{%-");
    let keeps_its_break = body.bytes()[..tag.range.end].ends_with(b"+%}");
    let is_text_next = matches!(after, [b'\n', next, ..] if next.is_ascii_alphabetic())
        && matches!(tag.keyword, "set" | "if" | "for");
    if is_the_header && !keeps_its_break && is_text_next {
        let message = "the line breaks around this tag are deleted, so the next line is joined to the header and becomes a comment";
        report.add(
            &rules::JINJA,
            &body.part(tag.range.clone()),
            message,
            "write `{%` without the `-`",
        );
    }
}
