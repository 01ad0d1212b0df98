//! A command's arguments, and its options and operands as `getopt` would split them.

use crate::boot::machine::Moment;
use crate::boot::model::{Fact, GuestPath};
use crate::source::{Quoting, Span, Src, TextBuilder};
use crate::syntax::codec::text::has_word;
use crate::syntax::shell::Dialect;

/// It stands for a stretch of a value that is not known. No value of a shell's can hold it.
pub const UNKNOWN: char = '\0';

#[derive(Debug, Clone)]
pub struct Argument {
    pub text: String,
    pub span: Span,
    /// What it is made of: text as it is written, or else what that stands for.
    pub pieces: Vec<(Span, Option<String>)>,
}

impl Argument {
    pub fn new(text: impl Into<String>, span: &Span) -> Self {
        Self {
            text: text.into(),
            span: span.clone(),
            pieces: Vec::new(),
        }
    }

    pub fn unknown(span: &Span) -> Self {
        Self::new(UNKNOWN, span)
    }

    pub fn as_str(&self) -> Option<&str> {
        Some(self.text.as_str()).filter(|text| !text.contains(UNKNOWN))
    }

    pub fn is(&self, text: &str) -> bool {
        self.text == text
    }

    pub fn fact(&self) -> Fact<String> {
        Fact::new(self.as_str().map(str::to_owned), &self.span)
    }

    /// Another value at the same place.
    pub fn with(&self, text: impl Into<String>) -> Self {
        Self::new(text, &self.span)
    }

    /// Its items, which commas part.
    pub fn list(&self) -> Vec<Fact<String>> {
        self.text
            .split(',')
            .filter(|name| !name.is_empty())
            .map(|name| self.with(name).fact())
            .collect()
    }

    /// What follows its last `/`.
    pub fn base_name(&self) -> &str {
        self.text
            .trim_end_matches('/')
            .rsplit('/')
            .next()
            .unwrap_or_default()
    }

    /// As text that leads back to the script, with a hole for each unknown stretch.
    pub fn source(&self) -> Src {
        let mut builder = TextBuilder::new(&self.span, Quoting::Bare);
        self.write_to(&mut builder);
        builder.finish()
    }

    pub fn write_to(&self, builder: &mut TextBuilder) {
        if self.pieces.is_empty() {
            return write(&self.text, &self.span, builder);
        }
        for (span, meaning) in &self.pieces {
            match meaning {
                Some(text) => write(text, span, builder),
                None => builder.copy(span),
            }
        }
    }
}

pub fn write(text: &str, span: &Span, builder: &mut TextBuilder) {
    for (index, known) in text.split(UNKNOWN).enumerate() {
        if index > 0 {
            builder.hole("value_", span);
        }
        builder.escape(known, span);
    }
}

/// The reverse, with `UNKNOWN` for each hole.
pub fn text_of(span: &Span) -> String {
    let (source, mut from, mut text) = (&span.source, span.start(), String::new());
    for hole in source.holes().words_in(span.range()) {
        text += &source.span(from..hole.start.max(from)).text();
        text.push(UNKNOWN);
        from = hole.end.min(span.end());
    }
    text + &source.span(from..span.end()).text()
}

/// A command with its arguments, ready to run.
#[derive(Clone, Copy)]
pub struct Invocation<'a> {
    pub words: &'a [Argument],
    pub span: &'a Span,
    pub input: Option<&'a Src>,
}

pub struct Call<'a> {
    /// The program's own name, without its folder.
    pub name: &'a str,
    pub arguments: &'a [Argument],
    options: Vec<(String, Option<Argument>)>,
    /// A word that is not known is taken for one of these.
    pub operands: Vec<&'a Argument>,
    pub span: &'a Span,
    pub around: Surroundings<'a>,
}

#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub directory: Option<&'a GuestPath>,
    pub dialect: Option<Dialect>,
    pub user: Option<&'a str>,
    /// What it is given to read.
    pub input: Option<&'a Src>,
    pub machine: Moment<'a>,
}

impl<'a> Call<'a> {
    /// `words` start with the program. `with_value` lists the options that take a value, with blanks between them.
    pub fn new(
        words: &'a [Argument],
        with_value: &str,
        span: &'a Span,
        around: Surroundings<'a>,
    ) -> Self {
        let (name, arguments) = words
            .split_first()
            .map_or(("", words), |(name, rest)| (name.base_name(), rest));
        let mut call = Self {
            name,
            arguments,
            options: Vec::new(),
            operands: Vec::new(),
            span,
            around,
        };
        let mut rest = arguments.iter();
        while let Some(argument) = rest.next() {
            match argument.text.as_str() {
                "--" => call.operands.extend(rest.by_ref()),
                word if word.starts_with('-') && word != "-" => {
                    for (name, attached) in split_options(word, with_value) {
                        let value = match attached {
                            Some(value) => Some(argument.with(value)),
                            None if has_word(with_value, &name) => rest.next().cloned(),
                            None => None,
                        };
                        call.options.push((name, value));
                    }
                }
                _ => call.operands.push(argument),
            }
        }
        call
    }

    /// Whether it has any of these options, which have blanks between them.
    pub fn has(&self, names: &str) -> bool {
        self.options.iter().any(|(name, _)| has_word(names, name))
    }

    /// `None` if it has an option other than these, which may change what it does.
    pub fn only(&self, names: &str) -> Option<()> {
        self.options
            .iter()
            .all(|(name, _)| has_word(names, name))
            .then_some(())
    }

    pub fn values<'s>(&'s self, names: &'s str) -> impl Iterator<Item = &'s Argument> {
        self.options
            .iter()
            .filter(|(name, _)| has_word(names, name))
            .filter_map(|(_, value)| value.as_ref())
    }

    pub fn value<'s>(&'s self, names: &'s str) -> Option<&'s Argument> {
        self.values(names).last()
    }

    pub fn verb(&self) -> Option<&'a str> {
        self.operands.first()?.as_str()
    }

    pub fn path(&self, argument: &Argument) -> Fact<GuestPath> {
        resolve(argument, self.around.directory)
    }

    /// The folder that a path is known to lie in.
    pub fn folder_of(&self, argument: &Argument) -> GuestPath {
        folder_of(argument, self.around.directory)
    }

    pub fn unknown<T>(&self) -> Fact<T> {
        Fact::Unknown(self.span.clone())
    }

    pub fn known<T>(&self, value: T) -> Fact<T> {
        Fact::Known(value, self.span.clone())
    }
}

fn joined(path: &str, directory: Option<&GuestPath>) -> Option<GuestPath> {
    if path.starts_with('/') {
        GuestPath::new(path)
    } else {
        directory?.join(path)
    }
}

pub fn resolve(path: &Argument, directory: Option<&GuestPath>) -> Fact<GuestPath> {
    Fact::new(
        path.as_str().and_then(|path| joined(path, directory)),
        &path.span,
    )
}

/// A value that is not known is taken not to lead upwards. At the start of a path, it may lead anywhere.
pub fn folder_of(path: &Argument, directory: Option<&GuestPath>) -> GuestPath {
    let known = path.text.split(UNKNOWN).next().unwrap_or_default();
    let folder = match known.rfind('/') {
        Some(end) => joined(&known[..=end], directory),
        None => directory.filter(|_| !known.is_empty()).cloned(),
    };
    folder.unwrap_or_else(GuestPath::root)
}

/// `--name=value`, or each letter of `-abc` up to one that takes the rest as its value.
fn split_options<'a>(word: &'a str, with_value: &str) -> Vec<(String, Option<&'a str>)> {
    if word.starts_with("--") {
        let (name, value) = word
            .split_once('=')
            .map_or((word, None), |(name, value)| (name, Some(value)));
        return vec![(name.to_owned(), value)];
    }
    let mut options: Vec<(String, Option<&str>)> = Vec::new();
    for (at, letter) in word.char_indices().skip(1) {
        let name = format!("-{letter}");
        let rest = &word[at + letter.len_utf8()..];
        if has_word(with_value, &name) {
            options.push((name, (!rest.is_empty()).then_some(rest)));
            break;
        }
        if letter.is_ascii() && options.iter().all(|(known, _)| *known != name) {
            options.push((name, None));
        }
    }
    options
}
