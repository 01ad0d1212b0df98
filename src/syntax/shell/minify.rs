//! A script without its comments and indentation.

use super::own_file::may_read_itself;
use super::{Dialect, Gap, Script, parse};
use crate::source::Source;
use crate::source::limits::Budget;
use crate::syntax::codec::text::contains;

/// Comments that other programs read.
const READ_BY_OTHERS: [&str; 7] = [
    "BEGIN INIT INFO",
    "# PROVIDE:",
    "chkconfig:",
    "#SBATCH",
    "#PBS",
    "#MISE",
    "BEGIN REDHAT INFO",
];
/// With these, a script may depend on its own lines.
const SELF_AWARE: [&str; 4] = ["LINENO", "caller", "alias ", "\r"];

/// A file that starts with a shell's `#!` line. `None` in any doubt.
pub fn script(text: &str) -> Option<String> {
    let (first, rest) = text.split_once('\n')?;
    let interpreter = super::interpreter(first)?;
    Dialect::of(interpreter, Dialect::Bash)?;
    Some(format!("{first}\n{}", minify(rest, interpreter == "bash")?))
}

/// Whole commands, which any shell may get.
pub fn commands(text: &str) -> Option<String> {
    minify(text, false)
}

fn minify(text: &str, is_for_bash: bool) -> Option<String> {
    if READ_BY_OTHERS
        .iter()
        .chain(&SELF_AWARE)
        .any(|mark| contains(text.as_bytes(), mark))
    {
        return None;
    }
    let before = read(text, Dialect::Bash).filter(|script| !may_read_itself(script))?;
    // Tcl continues such a comment, which is how a script hides its `exec tclsh` from it.
    let hides_line = |gap: &Gap| {
        text[gap.range.clone()].ends_with('\\')
            && text[gap.range.end..].trim_start().starts_with("exec ")
    };
    if before.gaps.iter().any(hides_line) {
        return None;
    }
    let small = without_gaps(text, &before.gaps);
    // The two shells must agree on where the comments are, if both can read it.
    if !is_for_bash
        && read(text, Dialect::Sh).is_some_and(|script| without_gaps(text, &script.gaps) != small)
    {
        return None;
    }
    (outline(&read(&small, Dialect::Bash)?) == outline(&before)).then_some(small)
}

fn read(text: &str, dialect: Dialect) -> Option<Script> {
    let script = parse(&Source::input("", text), dialect, &mut Budget::default());
    (script.stop.is_none() && script.unended.is_empty()).then_some(script)
}

fn without_gaps(text: &str, gaps: &[Gap]) -> String {
    let (mut kept, mut from) = (String::new(), 0);
    for Gap { range, starts_line } in gaps {
        kept += &text[from..range.start];
        let ends_line = matches!(text.as_bytes().get(range.end), None | Some(b'\n'));
        if !starts_line && !ends_line {
            kept.push(' ');
        }
        from = text
            .len()
            .min(range.end + usize::from(*starts_line && ends_line));
    }
    kept + &text[from..]
}

/// Every word and here-document, in order.
fn outline(script: &Script) -> Vec<Vec<Vec<u8>>> {
    let text = |word: &super::Word| word.text().bytes().to_vec();
    let commands = script
        .commands()
        .into_iter()
        .map(|command| command.words().map(text).collect());
    commands
        .chain([script
            .here_documents
            .iter()
            .map(|body| body.span.bytes().to_vec())
            .collect()])
        .collect()
}
