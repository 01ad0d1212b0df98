//! The `sed` scripts that user-data commonly has: `s`, `d`, `a`, `i` and `c`, on every line or on those that match.

use regex::bytes::{Captures, Regex, RegexBuilder};

use crate::source::{Quoting, Span, Src, TextBuilder};

/// A longer script is not followed, since each pattern is compiled.
const LONGEST_SCRIPT: usize = 2000;

#[derive(Debug)]
pub struct Script {
    commands: Vec<Command>,
    /// Where it is written. What it puts into a file leads back to there.
    span: Span,
}

#[derive(Debug)]
struct Command {
    /// In the syntax of the `regex` crate, as all patterns here.
    address: Option<String>,
    verb: Verb,
}

#[derive(Debug)]
enum Verb {
    Substitute {
        pattern: String,
        replacement: String,
        is_global: bool,
    },
    /// The line goes, unless it is kept, and text comes before or after it.
    Around {
        before: String,
        keeps: bool,
        after: String,
    },
}

impl Script {
    /// `None` for anything else that `sed` can do.
    pub fn parse(mut text: &str, is_extended: bool, span: &Span) -> Option<Self> {
        if text.len() > LONGEST_SCRIPT || !text.is_ascii() {
            return None;
        }
        let mut commands = Vec::new();
        loop {
            text = text.trim_start_matches([' ', ';', '\n']);
            if text.is_empty() {
                return Some(Self {
                    commands,
                    span: span.clone(),
                });
            }
            commands.push(command(&mut text, is_extended)?);
        }
    }

    /// A line with a hole in it stays one, and so does the whole where it would grow past `limit`.
    pub fn apply(&self, text: &Src, limit: usize) -> Option<Src> {
        let edit = |text, command: &Command| command.apply(&text, &self.span, limit);
        self.commands.iter().try_fold(text.clone(), edit)
    }

    pub fn len(&self) -> usize {
        self.commands.len()
    }
}

fn command(text: &mut &str, is_extended: bool) -> Option<Command> {
    let mut address = None;
    if let Some(rest) = text.strip_prefix('/') {
        *text = rest;
        address = Some(translate(&delimited(text, '/')?, is_extended)?);
    }
    let (letter, rest) = text.trim_start().split_at_checked(1)?;
    *text = rest;
    let around = |before: &str, keeps, after: &str| Verb::Around {
        before: before.into(),
        keeps,
        after: after.into(),
    };
    let verb = match letter {
        "s" => substitution(text, is_extended)?,
        "d" => around("", false, ""),
        "a" | "i" | "c" => {
            let line = std::mem::take(text).trim_start();
            let line = format!("{}\n", line.strip_prefix('\\').unwrap_or(line));
            if line.contains('\\') || line.lines().count() != 1 || line.len() == 1 {
                return None;
            }
            if letter == "a" {
                around("", true, &line)
            } else {
                around(&line, letter == "i", "")
            }
        }
        _ => return None,
    };
    // Later commands see a line that was split or added otherwise than a second run of `sed` would.
    let makes_lines =
        matches!(&verb, Verb::Substitute { replacement, .. } if replacement.contains("\\n"));
    let rest = text.trim_start_matches(' ');
    (rest.is_empty() || (rest.starts_with([';', '\n']) && !makes_lines))
        .then_some(Command { address, verb })
}

fn substitution(text: &mut &str, is_extended: bool) -> Option<Verb> {
    let delimiter = text.chars().next()?;
    *text = &text[1..];
    let pattern = translate(&delimited(text, delimiter)?, is_extended)?;
    let replacement = delimited(text, delimiter)?;
    let is_global = text.starts_with('g');
    *text = &text[usize::from(is_global)..];
    Some(Verb::Substitute {
        pattern,
        replacement,
        is_global,
    })
}

/// Takes the text up to the next `delimiter`.
fn delimited(text: &mut &str, delimiter: char) -> Option<String> {
    let (mut taken, mut letters) = (String::new(), text.chars());
    loop {
        match letters.next()? {
            letter if letter == delimiter => break,
            '\\' => match letters.next()? {
                '/' => taken.push('/'),
                letter if letter == delimiter => return None,
                letter => taken.extend(['\\', letter]),
            },
            '\n' => return None,
            letter => taken.push(letter),
        }
    }
    *text = letters.as_str();
    Some(taken)
}

/// POSIX takes the longest match and the crate the first, so alternatives and repeated groups are left out.
fn translate(pattern: &str, is_extended: bool) -> Option<String> {
    let (mut translated, mut rest) = (String::new(), pattern);
    while let Some(first) = rest.chars().next() {
        let is_escaped = first == '\\';
        let letter = if is_escaped {
            rest.chars().nth(1)?
        } else {
            first
        };
        rest = &rest[1 + usize::from(is_escaped)..];
        let is_operator = match letter {
            '(' | ')' | '+' | '?' | '{' | '}' | '|' => is_escaped != is_extended,
            '^' => !is_escaped && translated.trim_matches('(').is_empty(),
            '$' => !is_escaped && matches!(rest, "" | "\\)" | ")"),
            '*' | '.' | '[' => !is_escaped,
            's' | 'S' | 'w' | 'W' | 'b' | 't' => is_escaped,
            _ if is_escaped && (letter.is_ascii_alphanumeric() || "<>`'".contains(letter)) => {
                return None;
            }
            _ => false,
        };
        match letter {
            '^' | '$' if is_extended && !is_escaped && !is_operator => return None,
            _ if !is_operator => translated += &regex::escape(&letter.to_string()),
            '|' | '{' | '}' => return None,
            '*' | '+' | '?'
                if translated.is_empty()
                    || translated.ends_with([')', '*', '+', '?', '(', '^']) =>
            {
                return None;
            }
            '[' => translated += &class(&mut rest)?,
            _ if letter.is_ascii_alphabetic() => translated.extend(['\\', letter]),
            _ => translated.push(letter),
        }
    }
    (!translated.is_empty()).then_some(translated)
}

/// Takes the rest of a class in brackets.
fn class(rest: &mut &str) -> Option<String> {
    let end = if rest.starts_with("[:") || rest.starts_with("^[:") {
        rest.find(":]]")? + 2
    } else {
        rest.find(']')?
    };
    let inside = &rest[..end];
    *rest = &rest[end + 1..];
    let is_plain = !inside.trim_start_matches('^').is_empty()
        && !inside.contains(['\\', '&', '~'])
        && !inside.contains("--");
    is_plain.then(|| format!("[{inside}]"))
}

fn compiled(pattern: &str) -> Option<Regex> {
    RegexBuilder::new(pattern).unicode(false).build().ok()
}

impl Command {
    fn apply(&self, text: &Src, origin: &Span, limit: usize) -> Option<Src> {
        // What `.` matches outside ASCII depends on the locale.
        if !text.bytes().is_ascii() {
            return None;
        }
        let address = match &self.address {
            Some(address) => Some(compiled(address)?),
            None => None,
        };
        let pattern = match &self.verb {
            Verb::Substitute { pattern, .. } => Some(compiled(pattern)?),
            Verb::Around { .. } => None,
        };
        let mut builder = TextBuilder::new(&text.whole(), Quoting::Bare);
        let (mut start, mut added) = (0, 0);
        for bytes in text.bytes().split_inclusive(|&byte| byte == b'\n') {
            let line = text.span(start..start + bytes.len());
            start = line.end();
            let bare = bytes.strip_suffix(b"\n").unwrap_or(bytes);
            if line.touches_hole() {
                builder.hole("value_", &line.part(0..bare.len()));
                builder.copy(&line.part(bare.len()..bytes.len()));
                continue;
            }
            match (&self.verb, &pattern) {
                _ if address
                    .as_ref()
                    .is_some_and(|address| !address.is_match(bare)) =>
                {
                    builder.copy(&line)
                }
                (
                    Verb::Substitute {
                        replacement,
                        is_global,
                        ..
                    },
                    Some(pattern),
                ) => {
                    let mut from = 0;
                    for found in
                        pattern
                            .captures_iter(bare)
                            .take(if *is_global { usize::MAX } else { 1 })
                    {
                        let (whole, new) = (found.get_match(), filled(replacement, &found)?);
                        added += new.len();
                        if added > limit {
                            return None;
                        }
                        builder.copy(&line.part(from..whole.start()));
                        builder.escape(&new, &line.part(whole.range()));
                        from = whole.end();
                    }
                    builder.copy(&line.part(from..bytes.len()));
                }
                (
                    Verb::Around {
                        before,
                        keeps,
                        after,
                    },
                    _,
                ) => {
                    added += before.len() + after.len();
                    if added > limit {
                        return None;
                    }
                    builder.escape(before, origin);
                    if *keeps {
                        builder.copy(&line);
                    }
                    if bare.len() == bytes.len() && !after.is_empty() {
                        builder.escape("\n", origin);
                    }
                    builder.escape(after, origin);
                }
                _ => return None,
            }
        }
        Some(builder.finish())
    }
}

fn filled(replacement: &str, found: &Captures) -> Option<String> {
    let (mut text, mut letters) = (String::new(), replacement.chars());
    let group = |number: usize| str::from_utf8(found.get(number)?.as_bytes()).ok();
    while let Some(letter) = letters.next() {
        match letter {
            '&' => text += group(0)?,
            '\\' => match letters.next()? {
                'n' => text.push('\n'),
                't' => text.push('\t'),
                digit @ '0'..='9' => text += group(digit as usize - '0' as usize)?,
                letter if letter.is_ascii_alphabetic() => return None,
                letter => text.push(letter),
            },
            letter => text.push(letter),
        }
    }
    Some(text)
}

#[cfg(test)]
mod tests {
    use super::Script;
    use crate::source::Source;

    #[test]
    fn a_script_edits_as_gnu_sed_does_or_is_not_followed() {
        let text = Source::input("f", "#Port 22\na=1+1\nb=1\n");
        for (script, expected) in [
            (r"s/^#\?Port .*/Port 2222/", Some("Port 2222\na=1+1\nb=1\n")),
            ("s|1+|&&|; /^b/d", Some("#Port 22\na=1+1+1\n")),
            (r"s/\([ab]\)=1/\1=2/g", Some("#Port 22\na=2+1\nb=2\n")),
            ("/^a=/a c=3", Some("#Port 22\na=1+1\nc=3\nb=1\n")),
            (r"s/a\|b/c/", None),
            ("2,3d", None),
        ] {
            let edited = Script::parse(script, false, &text.whole())
                .and_then(|script| script.apply(&text, 100));
            assert_eq!(
                edited.as_ref().and_then(|text| text.text()),
                expected,
                "{script}"
            );
        }
    }
}
