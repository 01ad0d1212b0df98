//! Commands that a script asks about the machine.

use super::effects::{Effects, contents};
use crate::boot::machine::{FileKind, Known};
use crate::boot::shell::arguments::{Argument, Call};
use crate::boot::shell::status::Status;
use crate::syntax::codec::text::{contains, has_word};
use crate::syntax::shell::Dialect;

pub fn brackets(call: &Call, effects: &mut Effects) -> Option<()> {
    effects.is_silent = true;
    effects.status = match call.arguments.split_last() {
        _ if call.name == "test" => test(call.arguments, call),
        Some((last, words)) if last.is("]") => test(words, call),
        _ => Status::Unknown,
    };
    Some(())
}

pub fn test(words: &[Argument], call: &Call) -> Status {
    match words {
        [not, rest @ ..] if not.is("!") && !rest.is_empty() && rest.len() <= 3 => {
            test(rest, call).negated()
        }
        [text] => Status::of(is_empty(text).map(|is_empty| !is_empty)),
        [option, text] if option.is("-z") || option.is("-n") => {
            Status::of(is_empty(text).map(|is_empty| is_empty == option.is("-z")))
        }
        [option, path] => of_file(&option.text, path, call),
        [left, operator, right] => Status::of(compared(left, &operator.text, right, call)),
        _ => Status::Unknown,
    }
}

fn is_empty(text: &Argument) -> Option<bool> {
    text.as_str()
        .map(str::is_empty)
        .or(text.text.contains(|c| c != '\0').then_some(false))
}

fn compared(left: &Argument, operator: &str, right: &Argument, call: &Call) -> Option<bool> {
    let (left, right) = (left.as_str()?, right.as_str()?);
    let order = || Some(left.parse::<i64>().ok()?.cmp(&right.parse().ok()?));
    Some(match operator {
        "=" => left == right,
        "==" if call.around.dialect == Some(Dialect::Bash) => left == right,
        "!=" => left != right,
        "-eq" => order()?.is_eq(),
        "-ne" => order()?.is_ne(),
        "-lt" => order()?.is_lt(),
        "-le" => order()?.is_le(),
        "-gt" => order()?.is_gt(),
        "-ge" => order()?.is_ge(),
        _ => return None,
    })
}

fn of_file(option: &str, operand: &Argument, call: &Call) -> Status {
    let path = call.path(operand);
    let Some(path) = path.known().filter(|_| {
        call.around.user == Some("root") && has_word("-e -f -d -x -s -r -w -L -h", option)
    }) else {
        return Status::Unknown;
    };
    let node = if matches!(option, "-L" | "-h") {
        call.around.machine.entry(path)
    } else {
        call.around.machine.file(path)
    };
    if node.exists.sure() != Some(&true) {
        return Status::of_presence(&node.exists, &operand.span);
    }
    let is = |kind| node.kind.sure().map(|own| *own == kind);
    Status::of(match option {
        "-e" | "-r" => Some(true),
        "-f" => is(FileKind::File),
        "-d" => is(FileKind::Directory),
        "-L" | "-h" => is(FileKind::Symlink),
        "-x" => node.mode.sure().and_then(|mode| mode.is_executable()),
        _ => None,
    })
}

/// `id` and `getent`.
pub fn account(call: &Call, effects: &mut Effects) -> Option<()> {
    let machine = call.around.machine;
    let asked: Option<(Known<bool>, &Argument)> = match (call.name, &call.operands[..]) {
        ("id", []) => {
            let is_root =
                call.around.user == Some("root") && call.has("-u") && call.only("-u").is_some();
            effects.output = is_root.then(|| Argument::new("0\n", call.span).source());
            return Some(());
        }
        ("id", [name]) => name
            .as_str()
            .map(|text| (machine.account(text).exists, *name)),
        (_, [table, name]) if table.is("passwd") => name
            .as_str()
            .map(|text| (machine.account(text).exists, *name)),
        (_, [table, name]) if table.is("group") => name
            .as_str()
            .map(|text| (machine.group(text).exists, *name)),
        _ => None,
    };
    let by_name = asked.filter(|(_, name)| name.text.parse::<u32>().is_err());
    effects.status = by_name.map_or(Status::Unknown, |(exists, name)| {
        Status::of_presence(&exists, &name.span)
    });
    Some(())
}

/// Only a search for plain text in one file that is known is followed.
pub fn grep(call: &Call, effects: &mut Effects) -> Option<()> {
    effects.is_silent = call.has("-q");
    effects.status = Status::Unknown;
    let ([pattern, file], Some(())) = (&call.operands[..], call.only("-q -F -x -s")) else {
        return Some(());
    };
    let is_plain = |text: &&str| {
        !text.contains('\n')
            && !text.is_empty()
            && (call.has("-F")
                || !text.contains(['.', '*', '[', '^', '$', '\\', '|', '+', '?', '(', '{']))
    };
    let text = contents(&call.path(file), call.around.machine, &mut effects.budget);
    if let Some(wanted) = pattern
        .as_str()
        .filter(is_plain)
        .filter(|_| text.holes().is_empty())
    {
        let is_line = || {
            text.bytes()
                .split(|&byte| byte == b'\n')
                .any(|line| line == wanted.as_bytes())
        };
        effects.status = Status::of(Some(if call.has("-x") {
            is_line()
        } else {
            contains(text.bytes(), wanted)
        }));
    }
    Some(())
}
