//! A command's options and operands, as `getopt` would split them.

use crate::boot::model::fact::Fact;
use crate::boot::model::file::GuestPath;
use crate::source::Span;

pub type Argument = Fact<String>;

pub struct Call<'a> {
    options: Vec<(String, Option<Argument>)>,
    /// A word that is not known is taken for one of these.
    pub operands: Vec<&'a Argument>,
    /// The working directory.
    pub directory: Option<&'a GuestPath>,
    pub span: &'a Span,
}

impl<'a> Call<'a> {
    /// `with_value` lists the options that take a value, with blanks between them.
    pub fn new(
        arguments: &'a [Argument],
        with_value: &str,
        directory: Option<&'a GuestPath>,
        span: &'a Span,
    ) -> Self {
        let mut call = Self {
            options: Vec::new(),
            operands: Vec::new(),
            directory,
            span,
        };
        let mut rest = arguments.iter();
        while let Some(argument) = rest.next() {
            match argument.as_str() {
                Some("--") => call.operands.extend(rest.by_ref()),
                Some(word) if word.starts_with('-') && word != "-" => {
                    for (name, attached) in split_options(word, with_value) {
                        let value = match attached {
                            Some(value) => Some(argument.map(|_| value.to_owned())),
                            None if is_listed(with_value, &name) => rest.next().cloned(),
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
        self.options.iter().any(|(name, _)| is_listed(names, name))
    }

    pub fn value(&self, names: &str) -> Option<&Argument> {
        self.options
            .iter()
            .rfind(|(name, _)| is_listed(names, name))?
            .1
            .as_ref()
    }

    pub fn path(&self, argument: &Argument) -> Fact<GuestPath> {
        resolve(argument, self.directory)
    }

    pub fn unknown<T>(&self) -> Fact<T> {
        Fact::Unknown(self.span.clone())
    }
}

pub fn resolve(path: &Argument, directory: Option<&GuestPath>) -> Fact<GuestPath> {
    path.and_then(|path| match path.starts_with('/') {
        true => GuestPath::new(path),
        false => GuestPath::new(&format!("{}/{path}", directory?.as_str())),
    })
}

pub fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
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
        if is_listed(with_value, &name) {
            options.push((name, (!rest.is_empty()).then_some(rest)));
            break;
        }
        if letter.is_ascii_alphanumeric() && options.iter().all(|(known, _)| *known != name) {
            options.push((name, None));
        }
    }
    options
}
