//! The change that mends a finding.

use crate::source::Span;

/// A key with one of these words in it, or below one, can open a login or delete data when it comes to life.
const RISKY_WORDS: [&str; 24] = [
    "user",
    "group",
    "ssh",
    "pass",
    "pw",
    "sudo",
    "doas",
    "root",
    "identity",
    "auth",
    "disk",
    "fs_setup",
    "filesystem",
    "mount",
    "swap",
    "raid",
    "luks",
    "storage",
    "wipe",
    "overwrite",
    "remove",
    "should",
    "power",
    "superpowered",
];
/// A word that is further than this from the one that was written is a guess.
const MOST_SLIPS: usize = 2;

#[derive(Debug, Clone)]
pub struct Fix {
    pub edits: Vec<Edit>,
    pub applicability: Applicability,
}

#[derive(Debug, Clone)]
pub struct Edit {
    pub span: Span,
    pub text: String,
    /// The text is a line of its own, which goes before the span and is indented like it.
    is_line: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Applicability {
    /// It keeps what the author meant.
    Safe,
    /// It guesses, opens a login or deletes data.
    Unsafe,
}

impl Applicability {
    /// Of a change that makes a setting work as it is written. `path` has the keys that lead to it.
    pub fn of_setting(path: &[&str]) -> Self {
        let is_risky = |key: &&str| {
            RISKY_WORDS
                .iter()
                .any(|word| key.to_lowercase().contains(word))
        };
        if path.iter().any(is_risky) {
            Self::Unsafe
        } else {
            Self::Safe
        }
    }
}

impl Fix {
    /// `span` holds the word `written`, perhaps in quotes, which stay.
    pub fn respell(span: &Span, written: &str, meant: &str, path: &[&str]) -> Self {
        let word = span
            .text()
            .find(written)
            .map_or_else(|| span.clone(), |at| span.part(at..at + written.len()));
        let is_slip = written.len() > 2 * MOST_SLIPS
            && strsim::damerau_levenshtein(
                &written.to_lowercase().replace('-', "_"),
                &meant.to_lowercase().replace('-', "_"),
            ) <= MOST_SLIPS;
        let applicability = if is_slip {
            Applicability::of_setting(&[path, &[meant]].concat())
        } else {
            Applicability::Unsafe
        };
        Self::replace(&word, meant, applicability)
    }

    /// Changes the first `old` in a span, if it has one.
    pub fn swap(span: &Span, old: &str, new: &str, applicability: Applicability) -> Option<Self> {
        let at = memchr::memmem::find(span.bytes(), old.as_bytes())?;
        Some(Self::replace(
            &span.part(at..at + old.len()),
            new,
            applicability,
        ))
    }

    /// Adds a line before the one on which `beside` starts, in the same mapping. One in braces has no such place.
    pub fn add_line(beside: &Span, line: &str, applicability: Applicability) -> Option<Self> {
        let source = &beside.source;
        let range = source.line(beside.position().0);
        let start = range.start
            + source.bytes()[range]
                .iter()
                .take_while(|byte| b" -".contains(byte))
                .count();
        let is_in_braces =
            source.bytes()[start.min(beside.start())..beside.start()].contains(&b'{');
        let edit = Edit {
            span: source.span(start..start),
            text: line.into(),
            is_line: true,
        };
        (!is_in_braces).then(|| Self {
            edits: vec![edit],
            applicability,
        })
    }

    pub fn replace(span: &Span, text: impl Into<String>, applicability: Applicability) -> Self {
        Self {
            edits: vec![Edit {
                span: span.clone(),
                text: text.into(),
                is_line: false,
            }],
            applicability,
        }
    }

    /// The same edits in the author's file and spelt for their places there, if each has such a place.
    pub fn edits_in_input(&self) -> Option<Vec<Edit>> {
        let climb = |edit: &Edit| {
            let (span, text) = edit.span.edit_in_input(&edit.text)?;
            let text = if edit.is_line {
                text + &line_break_before(&span)?
            } else {
                text
            };
            Some(Edit {
                span,
                text,
                is_line: false,
            })
        };
        self.edits.iter().map(climb).collect()
    }
}

/// What puts a span back in its column on a new line. `None` if more than indentation stands before it.
fn line_break_before(span: &Span) -> Option<String> {
    let bytes = span.source.bytes();
    let line = span.source.line(span.position().0);
    let margin = &bytes[line.start..span.start()];
    let is_flow = bytes.get(span.start()) == Some(&b'{');
    if is_flow || !margin.iter().all(|byte| b" \t-".contains(byte)) {
        return None;
    }
    let end = if bytes.get(line.end) == Some(&b'\r') {
        "\r\n"
    } else {
        "\n"
    };
    Some(end.to_owned() + &String::from_utf8_lossy(margin).replace('-', " "))
}
