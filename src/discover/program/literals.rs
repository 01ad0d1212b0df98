//! The string literals of a program, with a hole for each value that the language fills in. Nothing else is parsed.

use crate::discover::text;
use crate::source::{Quoting, Span, Src, TextBuilder};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Go,
    Python,
    /// And JavaScript.
    TypeScript,
    Ruby,
    Bicep,
    /// The expressions in the JSON of Azure's templates.
    ResourceManager,
}

pub struct Literal {
    /// With its quotes.
    pub span: Span,
    pub text: Src,
}

#[derive(Clone, Copy)]
struct Form {
    quote: &'static str,
    has_escapes: bool,
    spans_lines: bool,
    /// Two quotes stand for one.
    doubles_quote: bool,
    /// What opens an expression, which `}` closes.
    opener: Option<&'static str>,
}

impl Language {
    fn starts_comment(self, rest: &[u8]) -> bool {
        match self {
            Self::Python | Self::Ruby => rest.starts_with(b"#"),
            Self::ResourceManager => false,
            _ => rest.starts_with(b"//"),
        }
    }

    /// The length of the comment or the regular expression that starts `rest`, whose quotes open nothing. Otherwise 1.
    fn skipped(self, before: &[u8], rest: &[u8]) -> usize {
        let up_to = |mark: &str| {
            memchr::memmem::find(rest, mark.as_bytes()).map_or(rest.len(), |end| end + 1)
        };
        let is_pattern = || {
            self == Self::TypeScript
                && matches!(before.trim_ascii_end().last(), Some(b'(' | b'=' | b','))
        };
        match rest {
            _ if self.starts_comment(rest) => up_to("\n"),
            [b'/', b'*', ..] if self.starts_comment(b"//") => up_to("*/"),
            [b'/', pattern @ ..] if is_pattern() => {
                memchr::memchr2(b'/', b'\n', pattern).map_or(1, |end| end + 2)
            }
            _ => 1,
        }
    }

    /// Of the literal that starts `rest`. `before` ends with its prefix, if it has one.
    fn form(self, before: &[u8], rest: &[u8]) -> Option<Form> {
        let quotes: &[&'static str] = match self {
            Self::Python => &["\"\"\"", "'''", "\"", "'"],
            Self::Go | Self::TypeScript => &["`", "\"", "'"],
            Self::Ruby => &["\"", "'"],
            Self::ResourceManager => &["'"],
            Self::Bicep => &["'''", "'"],
        };
        let quote = *quotes
            .iter()
            .find(|quote| rest.starts_with(quote.as_bytes()))?;
        let prefix = before
            .rsplit(|byte| !byte.is_ascii_alphabetic())
            .next()
            .unwrap_or_default();
        let has_prefix =
            |letter: u8| prefix.len() <= 2 && prefix.to_ascii_lowercase().contains(&letter);
        let (has_escapes, opener) = match (self, quote) {
            (Self::Python, _) => (!has_prefix(b'r'), has_prefix(b'f').then_some("{")),
            (Self::Go, "`")
            | (Self::Bicep, "'''")
            | (Self::Ruby, "'")
            | (Self::ResourceManager, _) => (false, None),
            (Self::TypeScript, "`") | (Self::Bicep, _) => (true, Some("${")),
            (Self::Ruby, _) => (true, Some("#{")),
            _ => (true, None),
        };
        Some(Form {
            quote,
            has_escapes,
            spans_lines: quote.len() == 3 || quote == "`" || self == Self::ResourceManager,
            doubles_quote: self == Self::ResourceManager,
            opener,
        })
    }
}

pub fn all(code: Span, language: Language) -> impl Iterator<Item = Literal> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let bytes = code.bytes();
        while at < bytes.len() {
            let rest = || code.part(at..bytes.len());
            let literal = match bytes[at] {
                b'"' | b'\'' | b'`' => language
                    .form(&bytes[at.saturating_sub(3)..at], &bytes[at..])
                    .map(|form| quoted(&rest(), form)),
                b'<' if language == Language::Ruby => heredoc(&rest()),
                _ => None,
            };
            if let Some(literal) = literal {
                at += literal.span.range().len();
                return Some(literal);
            }
            at += language.skipped(&bytes[..at], &bytes[at..]);
        }
        None
    })
}

fn quoted(rest: &Span, form: Form) -> Literal {
    // Bicep drops the line break behind three quotes.
    let opening = form.quote.len()
        + match rest.bytes() {
            _ if form.has_escapes => 0,
            [b'\'', b'\'', b'\'', b'\n', ..] => 1,
            [b'\'', b'\'', b'\'', b'\r', b'\n', ..] => 2,
            _ => 0,
        };
    let (text, end) = body(rest, opening, form);
    Literal {
        span: rest.part(0..(end + form.quote.len()).min(rest.range().len())),
        text,
    }
}

/// Ruby's `<<~WORD`.
fn heredoc(rest: &Span) -> Option<Literal> {
    let bytes = rest.bytes();
    let opening = bytes
        .strip_prefix(b"<<~")
        .or(bytes.strip_prefix(b"<<-"))
        .or(bytes.strip_prefix(b"<<"))?;
    let name = opening
        .strip_prefix(b"'")
        .or(opening.strip_prefix(b"\""))
        .unwrap_or(opening);
    let word = &name[..name
        .iter()
        .take_while(|byte| byte.is_ascii_uppercase() || **byte == b'_')
        .count()];
    if word.is_empty() {
        return None;
    }
    let start = memchr::memchr(b'\n', bytes)? + 1;
    let lines = bytes[start..].split_inclusive(|&byte| byte == b'\n');
    let end = start
        + lines
            .take_while(|line| line.trim_ascii() != word)
            .map(<[u8]>::len)
            .sum::<usize>();
    let expands = !opening.starts_with(b"'");
    let form = Form {
        quote: "\0",
        has_escapes: expands,
        spans_lines: true,
        doubles_quote: false,
        opener: expands.then_some("#{"),
    };
    let span = rest.part(0..end);
    let (text, _) = body(&span, start, form);
    Some(Literal { span, text })
}

/// The text from `start` up to the closing quote, and where that stands.
fn body(rest: &Span, start: usize, form: Form) -> (Src, usize) {
    let bytes = rest.bytes();
    let mut builder = TextBuilder::new(&rest.part(0..0), Quoting::Bare);
    let (mut from, mut at) = (start, start);
    let is_doubled = |at: usize| form.doubles_quote && bytes[at..].starts_with(b"''");
    while at < bytes.len()
        && (is_doubled(at) || !bytes[at..].starts_with(form.quote.as_bytes()))
        && (form.spans_lines || bytes[at] != b'\n')
    {
        let opens = form
            .opener
            .is_some_and(|opener| bytes[at..].starts_with(opener.as_bytes()));
        let (meaning, length) = match bytes[at..] {
            // However the file is saved, these languages read a line break as LF.
            [b'\r', b'\n', ..] => (Some(""), 1),
            [b'\\', b'\r', b'\n', ..] if form.has_escapes => (Some(""), 3),
            [b'\\', letter, ..] if form.has_escapes => match unescaped(letter) {
                Some(meaning) => (Some(meaning), 2),
                None => {
                    at += 1;
                    continue;
                }
            },
            _ if is_doubled(at) => (Some("'"), 2),
            [b'{', b'{', ..] if form.opener == Some("{") => (Some("{"), 2),
            [b'}', b'}', ..] if form.opener == Some("{") => (Some("}"), 2),
            _ if opens => (None, up_to_closing_brace(&bytes[at..])),
            _ => {
                at += 1;
                continue;
            }
        };
        builder.copy(&rest.part(from..at));
        let written = rest.part(at..at + length);
        match meaning {
            Some(meaning) => builder.escape(meaning, &written),
            None => builder.copy(&text::unknown(&written).whole()),
        }
        at += length;
        from = at;
    }
    builder.copy(&rest.part(from..at));
    (builder.finish(), at)
}

/// `None` for an escape that is left as it is written.
fn unescaped(letter: u8) -> Option<&'static str> {
    Some(match letter {
        b'n' => "\n",
        b't' => "\t",
        b'r' => "\r",
        b'\n' => "",
        b'\\' => "\\",
        b'"' => "\"",
        b'\'' => "'",
        b'`' => "`",
        b'$' => "$",
        _ => return None,
    })
}

fn up_to_closing_brace(bytes: &[u8]) -> usize {
    let mut depth = 0;
    let end = bytes.iter().position(|&byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth == 0 && byte == b'}'
    });
    end.map_or(bytes.len(), |end| end + 1)
}

/// Up to the bracket that closes the call, or the end of `code`. `literals` are those from its start on.
pub fn arguments(code: &Span, literals: impl Iterator<Item = Span>) -> Vec<Span> {
    let (source, mut found) = (&code.source, Vec::new());
    let mut strings = literals.peekable();
    let (mut from, mut at, mut depth) = (code.start(), code.start(), 0);
    while at < code.end() {
        if let Some(literal) = strings.next_if(|literal| literal.start() <= at) {
            at = at.max(literal.end());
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
