//! Terraform's templates, as pieces of their source. hcl-edit's own literals have lost their places.

use crate::source::{Quoting, Span, Src, TextBuilder};

const DEEPEST: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// In quotes, with backslash escapes.
    Quoted,
    /// A file, or a `<<` heredoc.
    Lines,
    /// A `<<-` heredoc.
    Indented,
}

pub enum Element {
    Literal(Span),
    /// The expression, and the whole marker.
    Value(Span, Span),
    If {
        condition: Span,
        then: Vec<Element>,
        otherwise: Vec<Element>,
    },
    For {
        names: Vec<String>,
        collection: Span,
        body: Vec<Element>,
    },
}

enum Token {
    /// Outside quotes, never more than one line: that is as far as `~` trims.
    Literal(Span),
    Marker {
        inside: Span,
        whole: Span,
    },
}

/// The error is the marker that is not sound.
pub fn parse(text: &Span, form: Form) -> Result<Vec<Element>, Span> {
    let mut tokens = scan(text, form)?;
    if form == Form::Indented {
        dedent(&mut tokens);
    }
    match elements(&mut tokens.into_iter(), 0)? {
        (all, None) => Ok(all),
        (_, Some(stray)) => Err(stray),
    }
}

fn scan(text: &Span, form: Form) -> Result<Vec<Token>, Span> {
    let bytes = text.bytes();
    let (mut tokens, mut at, mut trims_next) = (Vec::new(), 0, false);
    while at < bytes.len() {
        if !matches!(bytes[at..], [b'$' | b'%', b'{', ..]) {
            let (literal, length) = literal(&text.part(at..bytes.len()), form);
            let skipped = if trims_next {
                literal
                    .text()
                    .map_or(0, |text| text.len() - text.trim_start().len())
            } else {
                0
            };
            tokens.push(Token::Literal(literal.span(skipped..literal.len())));
            (at, trims_next) = (at + length, false);
            continue;
        }
        let end = marker_end(bytes, at).ok_or_else(|| text.part(at..at + 2))?;
        let trims_last = bytes[at + 2] == b'~';
        trims_next = bytes[end - 1] == b'~' && end > at + 3;
        if trims_last && let Some(Token::Literal(last)) = tokens.last_mut() {
            *last = last.part(0..last.text().trim_end().len());
        }
        tokens.push(Token::Marker {
            inside: text.part(at + 2 + usize::from(trims_last)..end - usize::from(trims_next)),
            whole: text.part(at..end + 1),
        });
        at = end + 1;
    }
    Ok(tokens)
}

/// The text up to the next marker or line, and how much source that took.
fn literal(rest: &Span, form: Form) -> (Src, usize) {
    let bytes = rest.bytes();
    let mut builder = TextBuilder::new(
        &rest.part(0..0),
        if form == Form::Quoted {
            Quoting::Bare
        } else {
            Quoting::Block
        },
    );
    let (mut from, mut at) = (0, 0);
    while at < bytes.len() {
        let (meaning, length): (String, usize) = match &bytes[at..] {
            [b'$', b'$', b'{', ..] => ("${".into(), 3),
            [b'%', b'%', b'{', ..] => ("%{".into(), 3),
            [b'$' | b'%', b'{', ..] => break,
            [b'\n', ..] if form != Form::Quoted => {
                at += 1;
                break;
            }
            [b'\\', letter, digits @ ..] if form == Form::Quoted => unescape(*letter, digits),
            _ => {
                at += 1;
                continue;
            }
        };
        builder.copy(&rest.part(from..at));
        builder.escape(&meaning, &rest.part(at..at + length));
        at += length;
        from = at;
    }
    builder.copy(&rest.part(from..at));
    (builder.finish(), at)
}

fn unescape(letter: u8, rest: &[u8]) -> (String, usize) {
    let digits = match letter {
        b'u' => 4,
        b'U' => 8,
        _ => 0,
    }
    .min(rest.len());
    let code = str::from_utf8(&rest[..digits])
        .ok()
        .and_then(|digits| u32::from_str_radix(digits, 16).ok());
    let character = match letter {
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        _ => code.and_then(char::from_u32).unwrap_or(letter.into()),
    };
    (character.into(), 2 + digits)
}

/// The brace that closes the `${` or `%{` at `start`.
pub fn marker_end(bytes: &[u8], start: usize) -> Option<usize> {
    closing_brace(bytes, start + 2, 0)
}

fn closing_brace(bytes: &[u8], mut at: usize, depth: usize) -> Option<usize> {
    let mut is_quoted = false;
    if depth >= DEEPEST {
        return None;
    }
    while at < bytes.len() {
        match (&bytes[at..], is_quoted) {
            ([b'}', ..], false) => return Some(at),
            ([b'{', ..], false) => at = closing_brace(bytes, at + 1, depth + 1)?,
            ([b'#', ..], false) => at += memchr::memchr(b'\n', &bytes[at..])?,
            ([b'"', ..], _) => is_quoted = !is_quoted,
            ([b'\\', ..], true) => at += 1,
            ([b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..], true) => at += 2,
            ([b'$' | b'%', b'{', ..], true) => at = closing_brace(bytes, at + 2, depth + 1)?,
            _ => {}
        }
        at += 1;
    }
    None
}

/// This comes after `~` has trimmed, so a line whose break was trimmed away does not start a line.
fn dedent(tokens: &mut [Token]) {
    let (mut least, mut starts_line, mut starters) = (usize::MAX, true, Vec::new());
    for token in tokens {
        let Token::Literal(literal) = token else {
            if std::mem::take(&mut starts_line) {
                least = 0;
            }
            continue;
        };
        let (rest, ends_line) = (
            literal.bytes().trim_ascii_start().len(),
            literal.bytes().ends_with(b"\n"),
        );
        if std::mem::replace(&mut starts_line, ends_line) && !(rest == 0 && ends_line) {
            least = least.min(literal.range().len() - rest);
            starters.push(literal);
        }
    }
    for literal in starters {
        *literal = literal.part(least..literal.range().len());
    }
}

/// Up to the end, or to the `else` or `end…` that is also given.
fn elements(
    tokens: &mut impl Iterator<Item = Token>,
    depth: usize,
) -> Result<(Vec<Element>, Option<Span>), Span> {
    let mut all = Vec::new();
    while let Some(token) = tokens.next() {
        let (inside, whole) = match token {
            Token::Literal(text) => {
                all.push(Element::Literal(text));
                continue;
            }
            Token::Marker { inside, whole } if whole.bytes()[0] == b'$' => {
                all.push(Element::Value(inside, whole));
                continue;
            }
            Token::Marker { inside, whole } => (inside, whole),
        };
        let words = inside.text();
        let after = |word: &str| Some(inside.part(words.find(word)? + word.len()..words.len()));
        let is = |end: &Option<Span>, word: &str| {
            end.as_ref()
                .is_some_and(|end| keyword(&end.text()[2..]) == word)
        };
        match keyword(&words) {
            "else" | "endif" | "endfor" => return Ok((all, Some(whole))),
            "if" if depth < DEEPEST => {
                let (then, end) = elements(tokens, depth + 1)?;
                let (otherwise, end) = if is(&end, "else") {
                    elements(tokens, depth + 1)?
                } else {
                    (Vec::new(), end)
                };
                let (true, Some(condition)) = (is(&end, "endif"), after("if")) else {
                    return Err(whole);
                };
                all.push(Element::If {
                    condition,
                    then,
                    otherwise,
                });
            }
            "for" if depth < DEEPEST => {
                let (body, end) = elements(tokens, depth + 1)?;
                let (true, Some(collection), Some((names, _))) = (
                    is(&end, "endfor"),
                    after(" in "),
                    words.trim_start()[3..].split_once(" in "),
                ) else {
                    return Err(whole);
                };
                all.push(Element::For {
                    names: names
                        .split(',')
                        .map(|name| name.trim().to_owned())
                        .collect(),
                    collection,
                    body,
                });
            }
            _ => return Err(whole),
        }
    }
    Ok((all, None))
}

fn keyword(text: &str) -> &str {
    text.trim_start_matches(['~', ' ', '\t', '\n'])
        .split(|c: char| !c.is_ascii_alphabetic())
        .next()
        .unwrap_or_default()
}
