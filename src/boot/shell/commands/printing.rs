//! Commands whose output the script spells out.

use super::effects::{Effects, contents};
use crate::boot::shell::arguments::{self, Argument, Call, UNKNOWN};
use crate::boot::shell::status::Status;
use crate::source::{Quoting, Span, TextBuilder};
use crate::syntax::shell::Dialect;

pub fn nothing(call: &Call, effects: &mut Effects) -> Option<()> {
    effects.is_silent = true;
    effects.status = Status::of(Some(call.name != "false"));
    Some(())
}

/// Copies text, with what its backslashes mean. `None` for an escape that is not followed.
fn unescape(text: &Span, builder: &mut TextBuilder) -> Option<()> {
    let (bytes, mut from) = (text.bytes(), 0);
    while let Some(at) = memchr::memchr(b'\\', &bytes[from..]).map(|at| from + at) {
        builder.copy(&text.part(from..at));
        let meaning = match bytes.get(at + 1)? {
            b'n' => "\n",
            b't' => "\t",
            b'r' => "\r",
            b'\\' => "\\",
            _ => return None,
        };
        builder.escape(meaning, &text.part(at..at + 2));
        from = at + 2;
    }
    builder.copy(&text.part(from..bytes.len()));
    Some(())
}

/// dash reads backslashes always, and prints `-e`. bash reads them only after that option.
pub fn echo(call: &Call, effects: &mut Effects) -> Option<()> {
    if effects.is_heard {
        effects.output = echoed(call);
    }
    Some(())
}

fn echoed(call: &Call) -> Option<crate::source::Src> {
    let dialect = call.around.dialect;
    let is_option = |word: &&Argument| {
        word.text.len() > 1
            && word
                .text
                .strip_prefix('-')
                .is_some_and(|letters| letters.chars().all(|c| "neE".contains(c)))
    };
    let count = match dialect {
        Some(Dialect::Bash) => call.arguments.iter().take_while(is_option).count(),
        _ if call.arguments.first().is_some_and(|word| word.is("-n")) => 1,
        None if call.arguments.first().is_some_and(|word| is_option(&word)) => return None,
        _ => 0,
    };
    let (options, words) = call.arguments.split_at(count);
    let has = |letter| options.iter().any(|option| option.text.contains(letter));
    let mut builder = TextBuilder::new(call.span, Quoting::Bare);
    for (index, word) in words.iter().enumerate() {
        builder.escape(if index > 0 { " " } else { "" }, &word.span.part(0..0));
        let text = word.source();
        match text.bytes().contains(&b'\\') && (has('e') || dialect? == Dialect::Sh) {
            true => unescape(&text.whole(), &mut builder)?,
            false => word.write_to(&mut builder),
        }
    }
    builder.escape(
        if has('n') { "" } else { "\n" },
        &words.last().map_or(call.span, |word| &word.span).after(),
    );
    Some(builder.finish())
}

pub fn printf(call: &Call, effects: &mut Effects) -> Option<()> {
    let words = &call.arguments[usize::from(call.arguments.first()?.is("--"))..];
    // `-v` sets a variable.
    if words.first()?.text.starts_with('-') {
        return None;
    }
    if effects.is_heard {
        effects.output = formatted(words, call.span);
    }
    Some(())
}

fn formatted(words: &[Argument], span: &Span) -> Option<crate::source::Src> {
    const LONGEST: usize = 1 << 20;
    let (format, mut values) = (words.first()?.source(), words[1..].iter());
    let mut builder = TextBuilder::new(span, Quoting::Bare);
    if format.len() * words.len() > LONGEST {
        return None;
    }
    loop {
        let (mut from, left) = (0, values.len());
        while let Some(at) = memchr::memchr(b'%', &format.bytes()[from..]).map(|at| from + at) {
            unescape(&format.span(from..at), &mut builder)?;
            match format.bytes().get(at + 1)? {
                b'%' => builder.escape("%", &format.span(at..at + 2)),
                b's' => values
                    .next()
                    .into_iter()
                    .for_each(|value| value.write_to(&mut builder)),
                b'd' => values
                    .next()
                    .filter(|value| {
                        value.as_str().is_none_or(|text| {
                            text.parse::<u32>()
                                .is_ok_and(|number| number.to_string() == text)
                        })
                    })?
                    .write_to(&mut builder),
                _ => return None,
            }
            from = at + 2;
        }
        unescape(&format.span(from..format.len()), &mut builder)?;
        if values.len() == 0 || values.len() == left {
            return Some(builder.finish());
        }
    }
}

pub fn cat(call: &Call, effects: &mut Effects) -> Option<()> {
    call.operands
        .iter()
        .for_each(|file| effects.needs_file(call, file));
    if !effects.is_heard || call.only("").is_none() {
        return Some(());
    }
    if call.operands.iter().all(|file| file.is("-")) {
        effects.output = call.around.input.cloned();
        return Some(());
    }
    let mut builder = TextBuilder::new(call.span, Quoting::Bare);
    for file in call.operands.iter().filter(|file| !file.is("/dev/null")) {
        builder.copy(&contents(&call.path(file), call.around.machine, &mut effects.budget).whole());
    }
    effects.output = Some(builder.finish());
    Some(())
}

/// Those that print one name or path.
pub fn name(call: &Call, effects: &mut Effects) -> Option<()> {
    let only = match call.operands[..] {
        [only] => only
            .as_str()
            .map(|path| path.trim_end_matches('/'))
            .filter(|path| !path.is_empty()),
        _ => None,
    };
    let text = match call.name {
        "pwd" => call.around.directory.map(|path| path.as_str().to_owned()),
        "whoami" => call.around.user.map(str::to_owned),
        "basename" => only
            .and_then(|path| path.rsplit('/').next())
            .map(str::to_owned),
        "dirname" => only.map(|path| {
            path.rfind('/')
                .map_or(".", |at| &path[..at.max(1)])
                .to_owned()
        }),
        _ => (call.operands.is_empty() && !call.has("-p --tmpdir"))
            .then(|| format!("/tmp/tmp.{UNKNOWN}")),
    };
    let mut builder = TextBuilder::new(call.span, Quoting::Bare);
    arguments::write(
        &(text.unwrap_or_else(|| UNKNOWN.into()) + "\n"),
        call.span,
        &mut builder,
    );
    effects.output = Some(builder.finish());
    Some(())
}
