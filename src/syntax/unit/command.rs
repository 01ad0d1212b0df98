//! The command lines of `ExecStart=` and its kin. No shell reads them.

use super::syntax::Assignment;
use crate::diagnostic::wording::quote;
use crate::syntax::fault::{Fault, Suggestion};

const PREFIXES: [char; 6] = ['@', '-', ':', '+', '!', '|'];
const OPERATORS: [&str; 9] = ["|", "||", "&&", "&", ">", ">>", "<", "2>&1", "&>"];
/// Programs that hand their arguments on to a shell, or take such signs themselves.
const TAKE_OPERATORS: [&str; 7] = ["ssh", "eval", "expr", "tr", "watch", "test", "echo"];

/// Its words, with their quotes. The error is a quote that is never closed.
pub fn words(text: &str) -> Result<Vec<&str>, &str> {
    let (mut words, mut start, mut open) = (Vec::new(), None, None::<(usize, char)>);
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        if character.is_ascii_whitespace() && open.is_none() {
            words.extend(start.take().map(|start| &text[start..at]));
            continue;
        }
        start.get_or_insert(at);
        match (character, open) {
            ('\\', _) => drop(characters.next()),
            ('"' | '\'', None) => open = Some((at, character)),
            (_, Some((_, closer))) if closer == character => open = None,
            _ => {}
        }
    }
    words.extend(start.map(|start| &text[start..]));
    match open {
        Some((at, _)) => Err(&text[at..=at]),
        None => Ok(words),
    }
}

pub(super) fn fault(line: &Assignment) -> Option<Fault> {
    let words = match words(&line.value) {
        Ok(words) => words,
        Err(opening) => {
            return Some(Fault::new(
                line.range_of(opening),
                "this quote is never closed, so systemd refuses the command",
                "close it, and end each line before the last with `\\`",
            ));
        }
    };
    let written = words.first()?;
    let program = written
        .trim_matches(['"', '\''])
        .trim_start_matches(PREFIXES);
    if written.starts_with('|') {
        return None;
    }
    if program.is_empty()
        || program.ends_with('/')
        || program.starts_with('$')
        || (program.contains('/') && !program.starts_with(['/', '%']))
    {
        let message = format!(
            "{} is neither an absolute path nor a plain name, so systemd cannot run it",
            quote(written)
        );
        return Some(Fault::new(
            line.range_of(written),
            message,
            "start the command with the program's whole path",
        ));
    }
    if words
        .iter()
        .any(|word| TAKE_OPERATORS.contains(&name_of(word)))
        && name_of(program) != "echo"
        && !(name_of(program) == "test" && words.iter().any(|word| matches!(*word, "&&" | "||")))
    {
        return None;
    }
    let is_operator = |word: &&&str| {
        OPERATORS.contains(word)
            || word.starts_with(">/")
            || word.starts_with("2>/")
            || word.starts_with("$(")
            || word.starts_with('`')
    };
    let operator = words.iter().find(is_operator)?;
    let message = format!(
        "no shell reads this line, so {} reaches the program as an argument",
        quote(operator)
    );
    Some(
        Fault::new(
            line.range_of(operator),
            message,
            "put the command in `/bin/sh -c '…'`",
        )
        .suggesting(in_a_shell(line))
        .likely(),
    )
}

/// None where systemd and the shell would read the quoted text differently.
fn in_a_shell(line: &Assignment) -> Option<Suggestion> {
    let command = line.value.trim_start_matches('-');
    let is_simple = !command.starts_with(PREFIXES)
        && !command.contains(['\'', '\\', '$'])
        && !command.contains("  ");
    is_simple
        .then(|| Suggestion::Replace(line.range_of(command), format!("/bin/sh -c '{command}'")))
}

fn name_of(program: &str) -> &str {
    program
        .rsplit('/')
        .next()
        .unwrap_or(program)
        .trim_start_matches(PREFIXES)
}

/// The shell and the quoted script of `sh -c '…'`, unless systemd has escapes to undo in it.
pub fn shell_script<'a>(line: &'a Assignment) -> Option<(&'a str, &'a str)> {
    if !line.name.starts_with("Exec") {
        return None;
    }
    let words = words(&line.value).ok()?;
    let [shell, option, script, ..] = words[..] else {
        return None;
    };
    let quote = script
        .chars()
        .next()
        .filter(|first| "\"'".contains(*first))?;
    let inside = script[1..]
        .strip_suffix(quote)
        .filter(|inside| !inside.contains(['\\', quote]))?;
    (option.starts_with('-') && option.ends_with('c')).then_some((name_of(shell), inside))
}
