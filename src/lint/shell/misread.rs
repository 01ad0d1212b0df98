//! Shell that parses, and means something else.

use std::collections::{HashMap, HashSet};

use super::Reading;
use super::typing::{Slip, misspelt, quoted_whole, typography};
use crate::boot::shell::{Role, is_known_program};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Report, rules};
use crate::source::Span;
use crate::syntax::codec::text::has_word;
use crate::syntax::shell::{Kind, Operator, Statement, Word, WordPart};
use crate::syntax::template;

pub fn check(reading: &Reading, report: &mut Report) {
    let commands = reading.script.commands();
    let functions: HashMap<&[u8], &Span> = commands
        .iter()
        .rev()
        .filter_map(|command| match &command.kind {
            Kind::Function { name, .. } => Some((name.bytes(), name)),
            _ => None,
        })
        .collect();
    let assignments = commands.iter().flat_map(|command| match &command.kind {
        Kind::Simple { assignments, words } if words.is_empty() => &assignments[..],
        _ => &[],
    });
    let assigned = HashSet::from_iter(
        assignments.filter_map(|word| word.span.bytes().split(|&byte| byte == b'=').next()),
    );
    for statement in &reading.statements {
        let line = statement.command.span.line();
        // Another program's directive is no command.
        if statement
            .words
            .first()
            .is_some_and(|word| word.span.touches_hole())
            || line.range().len() > 4096
            || is_directive(&line.text())
        {
            continue;
        }
        let slip = match functions.get(statement.name()) {
            Some(definition) => before_its_definition(statement, definition),
            None => [
                assignment,
                test,
                typography,
                quoted_whole,
                misspelt,
                address,
                stray_brace,
                lost_argument,
            ]
            .iter()
            .find_map(|find| find(statement))
            .or_else(|| local_outside_functions(statement, reading.role))
            .or_else(|| variable_as_command(statement, &assigned))
            .or_else(|| variable_as_text(statement, &assigned)),
        };
        if let Some((span, message, help)) = slip {
            report.add(&rules::MISREAD, &span, message, help);
        }
    }
}

/// A template's `$${`, in text that no template reads any more.
pub fn escapes_left_over(reading: &Reading, report: &mut Report) {
    let commands = reading.script.commands();
    let words = commands
        .iter()
        .flat_map(|command| command.words())
        .chain(&reading.script.here_documents);
    let left_over = words
        .flat_map(|word| &word.parts)
        .find_map(|part| match part {
            WordPart::Expansion { span, .. }
                if span.bytes() == b"$$" && span.source.bytes().get(span.end()) == Some(&b'{') =>
            {
                Some(span)
            }
            _ => None,
        });
    if let Some(span) = left_over {
        report.add(
            &rules::MISREAD,
            span,
            "no template undoes this `$${`, so the shell puts its process number here",
            "remove one `$`",
        );
    }
}

fn local_outside_functions(statement: &Statement, role: Role) -> Option<Slip> {
    let is_outside = statement.name() == b"local"
        && !statement.context.is_in_function
        && matches!(role, Role::List | Role::Script);
    is_outside.then(|| {
        (
            statement.words[0].span.clone(),
            "`local` works only in a function, so this fails and assigns nothing".into(),
            "remove `local`".into(),
        )
    })
}

fn variable_as_command(statement: &Statement, assigned: &HashSet<&[u8]>) -> Option<Slip> {
    let [word] = statement.words else {
        return None;
    };
    let name = word.span.text();
    (statement.context.is_tested
        && name.contains('_')
        && assigned.contains(word.span.bytes())
        && !is_known_program(&name))
    .then(|| {
        (
            word.span.clone(),
            format!(
                "{} is a variable, and without `$` it is looked for as a command",
                quote(&name)
            ),
            format!("write `[ \"${name}\" = true ]`"),
        )
    })
}

/// As in `[ -n "NAME" ]` or `> NAME`.
fn variable_as_text(statement: &Statement, assigned: &HashSet<&[u8]>) -> Option<Slip> {
    let is_in_capitals =
        |text: &str| is_name(text) && text.len() > 3 && !text.contains(char::is_lowercase);
    let tested = match statement.words {
        [_, option, word, _]
            if statement.name() == b"[" && matches!(option.span.bytes(), b"-n" | b"-z") =>
        {
            Some(word)
        }
        _ => None,
    };
    let targets = statement
        .command
        .redirections
        .iter()
        .filter(|own| matches!(own.operator, Operator::Write | Operator::Append))
        .map(|own| &own.target);
    let is_assigned =
        |word: &&Word| assigned.contains(word.span.text().trim_matches('"').as_bytes());
    let is_meant = |word: &&Word| word.literal().is_some_and(|text| is_in_capitals(&text));
    let word = tested
        .filter(is_assigned)
        .into_iter()
        .chain(targets.filter(is_assigned))
        .find(is_meant)?;
    Some((
        word.span.clone(),
        format!(
            "without `$`, {} is text and not the variable",
            quote(&word.literal()?)
        ),
        "put `$` before it".into(),
    ))
}

fn lost_argument(statement: &Statement) -> Option<Slip> {
    match (statement.name(), statement.words) {
        (b"cloud-init-per", [_, _, name, option, ..]) if option.literal()?.starts_with('-') => {
            Some((
                name.span.clone(),
                "`cloud-init-per` takes this for the name of the step, and runs the next word"
                    .into(),
                "put a name of your own before the command".into(),
            ))
        }
        (b"find", [.., last])
            if last.span.bytes() == b"\\\\"
                && last.span.after().line().bytes().ends_with(b"\\\\;") =>
        {
            Some((
                last.span.clone(),
                "two backslashes stand for one, so `find` never gets the `;` that ends `-exec`"
                    .into(),
                "write `\\;`".into(),
            ))
        }
        _ => None,
    }
}

fn address(statement: &Statement) -> Option<Slip> {
    let first = &statement.words.first()?.span;
    let is_an_address = ["http://", "https://"]
        .iter()
        .any(|scheme| first.bytes().starts_with(scheme.as_bytes()));
    is_an_address.then(|| {
        (
            first.clone(),
            "this address is run as a command".into(),
            "join it to the command that it belongs to, or make it a comment".into(),
        )
    })
}

/// As in `$name}`.
fn stray_brace(statement: &Statement) -> Option<Slip> {
    let whole = &statement.command.span;
    if !whole.bytes().contains(&b'}') || whole.written().bytes().contains(&b'{') {
        return None;
    }
    statement
        .command
        .words()
        .flat_map(|word| &word.parts)
        .find_map(|part| match part {
            WordPart::Expansion { span, .. }
                if is_name(span.text().get(1..)?)
                    && span.source.bytes().get(span.end()) == Some(&b'}') =>
            {
                Some((
                    span.clone(),
                    "the `}` after this variable closes nothing, so it stays in the text".into(),
                    "write both braces, or neither".into(),
                ))
            }
            _ => None,
        })
}

fn is_directive(line: &str) -> bool {
    ["{%", "<%", "%{", "{{"]
        .iter()
        .any(|mark| line.contains(mark))
        || template::holds_name_in_brackets(line)
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn before_its_definition(statement: &Statement, definition: &Span) -> Option<Slip> {
    let call = &statement.words.first()?.span;
    let is_early = !statement.context.is_in_function
        && call.source.id() == definition.source.id()
        && call.start() < definition.start();
    let message = format!(
        "the function {} is defined only further down, so it is not found here",
        quote(&call.text())
    );
    (is_early && !is_known_program(&call.text())).then(|| {
        (
            call.clone(),
            message,
            "move its definition above this line".into(),
        )
    })
}

fn assignment(statement: &Statement) -> Option<Slip> {
    let Kind::Simple { assignments, words } = &statement.command.kind else {
        return None;
    };
    let is_declared = matches!(statement.name(), b"export" | b"local" | b"readonly");
    let own = &words[usize::from(is_declared)..];
    let first = own.first()?.span.text();
    let help = |name: &str| format!("write `{name}=VALUE`, with no blank and no `$`");
    if let [name, sign, ..] = own
        && is_name(&first)
        && (is_declared || !is_known_program(&first))
        && sign.span.bytes().starts_with(b"=")
        && !sign.span.bytes().starts_with(b"==")
    {
        let outcome = if is_declared {
            "nothing"
        } else {
            "nothing, and is run as a command"
        };
        return Some((
            name.span.clone(),
            format!(
                "with a blank before `=`, {} is assigned {outcome}",
                quote(&first)
            ),
            help(&first),
        ));
    }
    if let Some((name, _)) = first
        .strip_prefix('$')
        .and_then(|rest| rest.split_once('='))
        .filter(|(name, _)| is_name(name) && !is_declared)
    {
        return Some((
            own[0].span.clone(),
            format!(
                "with `$` before it, {} is not assigned, and this is run as a command",
                quote(name)
            ),
            help(name),
        ));
    }
    let empty = assignments.last().filter(|word| {
        word.span.bytes().ends_with(b"=") && word.parts.len() == 1 && own.len() == 1
    })?;
    let is_a_value = first.starts_with(['"', '\'', '`'])
        || first.starts_with("$(")
        || first.starts_with(|c: char| c.is_ascii_digit());
    let name = empty.span.text().trim_end_matches('=').to_owned();
    is_a_value.then(|| {
        (
            empty.span.clone(),
            format!(
                "with a blank after `=`, {} is assigned nothing, and its value is run as a command",
                quote(&name)
            ),
            help(&name),
        )
    })
}

fn test(statement: &Statement) -> Option<Slip> {
    let (first, rest) = statement.words.split_first()?;
    let (name, last) = (
        first.span.text(),
        rest.last().map(|word| word.span.text()).unwrap_or_default(),
    );
    let apart = "put a blank on each side of `[`, `]` and the operator".to_owned();
    if name != "[" {
        let is_glued = name
            .trim_start_matches('[')
            .starts_with(['$', '-', '"', '!'])
            && name.starts_with('[')
            && last.ends_with(']');
        return is_glued.then(|| {
            (
                first.span.clone(),
                format!("{} is looked for as a command", quote(&name)),
                apart,
            )
        });
    }
    if last != "]" {
        let may_become_bracket = rest.last().is_some_and(is_bracket_after_expansions);
        // `[ -z $x]` is `[ -z ]` for an empty value, which holds, and it fails for any other.
        let works_anyway =
            may_become_bracket && matches!(rest, [flag, _] if flag.span.text() == "-z");
        let is_sure = !statement.command.span.touches_hole()
            && !rest.last().is_some_and(is_an_expansion)
            && !works_anyway;
        let result = match may_become_bracket {
            true => "fails unless its last value is empty",
            false => "always fails",
        };
        return is_sure.then(|| {
            (
                statement.command.span.clone(),
                format!("this test does not end in a `]` of its own, so it {result}"),
                format!("{apart}, and join two tests as `[ a ] && [ b ]`"),
            )
        });
    }
    let has_bare_sign = |word: &Word| {
        word.parts.len() > 1
            && word
                .parts
                .iter()
                .any(|part| matches!(part, WordPart::Bare(span) if span.bytes().contains(&b'=')))
    };
    match rest {
        [only, _] if has_bare_sign(only) => Some((
            only.span.clone(),
            "without blanks this is one word, so the test always passes".into(),
            apart,
        )),
        [only, _] if only.literal().as_deref() == Some("false") => Some((
            only.span.clone(),
            "a test of one word asks only whether it is empty, so `false` passes".into(),
            "compare it, as in `[ \"$name\" = true ]`".into(),
        )),
        [left, operator, right, _]
            if has_word("-eq -ne -lt -le -gt -ge", &operator.span.text()) =>
        {
            let is_text = |word: &&Word| {
                word.literal().is_some_and(|text| {
                    text.starts_with(char::is_alphabetic) && !template::holds_marker(&text)
                })
            };
            let text = [left, right].into_iter().find(is_text)?;
            Some((
                text.span.clone(),
                format!(
                    "{} compares numbers, so with this text the test always fails",
                    quote(&operator.span.text())
                ),
                "compare text with `=` or `!=`".into(),
            ))
        }
        _ => None,
    }
}

fn is_bracket_after_expansions(word: &Word) -> bool {
    let [before @ .., WordPart::Bare(last)] = &word.parts[..] else {
        return false;
    };
    let may_be_empty = |part: &WordPart| match part {
        WordPart::Quoted(text) => text.range().is_empty(),
        other => matches!(other, WordPart::Expansion { .. }),
    };
    last.bytes() == b"]" && before.iter().all(may_be_empty)
}

fn is_an_expansion(word: &Word) -> bool {
    matches!(word.parts[..], [WordPart::Expansion { .. }])
}
