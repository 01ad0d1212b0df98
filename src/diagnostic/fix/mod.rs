//! The change that mends a finding. A constructor gives `None` where the text around has no room for it.

mod edit;

pub use edit::Edit;

use crate::diagnostic::wording;
use crate::source::Span;
use edit::Place;

/// A value's key is looked for no further back than this.
const LONGEST_KEY: usize = 200;

/// Why a fix may be applied unasked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Proof {
    /// The guest does the same before and after.
    SameBoot,
    /// It makes the text work as it is written, and all that then comes to life is known to do no harm.
    WakesNoHarm,
}

#[derive(Debug, Clone)]
pub struct Fix {
    pub edits: Vec<Edit>,
    /// Without one, the fix is unsafe.
    pub proof: Option<Proof>,
}

impl Fix {
    fn of(place: Place, span: &Span, text: impl Into<String>) -> Self {
        Self {
            edits: vec![Edit::new(place, span, text.into())],
            proof: None,
        }
    }

    pub fn safe(self, proof: Proof) -> Self {
        self.safe_if(true, proof)
    }

    pub fn safe_if(self, holds: bool, proof: Proof) -> Self {
        Self {
            proof: holds.then_some(proof),
            ..self
        }
    }

    pub fn replace(span: &Span, text: impl Into<String>) -> Self {
        Self::of(Place::Instead, span, text)
    }

    /// `span` holds the word `written`, perhaps in quotes, which stay.
    pub fn respell(span: &Span, written: &str, meant: &str) -> Self {
        Self::swap(span, written, meant).unwrap_or_else(|| Self::replace(span, meant))
    }

    /// Changes the first `old` in a span, if it has one.
    pub fn swap(span: &Span, old: &str, new: &str) -> Option<Self> {
        let at = memchr::memmem::find(span.bytes(), old.as_bytes())?;
        Some(Self::replace(&span.part(at..at + old.len()), new))
    }

    /// Puts lines above the one that `span` starts, in its column.
    pub fn lines_before(span: &Span, lines: impl Into<String>) -> Self {
        Self::of(Place::LinesBefore, &span.part(0..0), lines)
    }

    /// Puts lines below the one that `span` ends, in the column where `span` starts.
    pub fn lines_after(span: &Span, lines: impl Into<String>) -> Self {
        Self::of(Place::LinesAfter, span, lines)
    }

    /// Takes out the line on which `span` starts.
    pub fn remove_line(span: &Span) -> Self {
        Self::of(Place::WholeLine, &span.line(), "")
    }

    /// Renames the key of a value that starts on its key's line.
    pub fn rename_key(value: &Span, old: &str, new: &str) -> Option<Self> {
        let before = before_on_line(value);
        let at = memchr::memmem::rfind(before.bytes(), old.as_bytes())?;
        Some(Self::replace(&before.part(at..at + old.len()), new))
    }

    /// Takes out a scalar `value` with its key, where they have a line of a block mapping to themselves.
    pub fn remove_setting(value: &Span) -> Option<Self> {
        let starts_item = before_on_line(value)
            .bytes()
            .trim_ascii_start()
            .starts_with(b"-");
        let is_alone = !starts_item && !is_in_braces(value) && !value.bytes().contains(&b'\n');
        is_alone.then(|| Self::remove_line(value))
    }

    /// Adds a key to the YAML or JSON mapping in which `beside` is a scalar value. `key` is spelt as in JSON,
    /// and becomes Butane's in YAML.
    pub fn add_setting(beside: &Span, key: &str, value: &str) -> Option<Self> {
        let setting = spell_setting(beside, key, value);
        let before = before_on_line(beside);
        let margin = before
            .bytes()
            .iter()
            .take_while(|byte| b" \t-".contains(byte))
            .count();
        let own_key = before.part(margin..before.range().len());
        let starts_line = own_key.bytes().trim_ascii_end().ends_with(b":")
            && !own_key.bytes().iter().any(|byte| b"{[,".contains(byte));
        match (starts_line, is_in_braces(beside)) {
            (true, false) => Some(Self::lines_before(&own_key, setting)),
            (true, true) => Some(Self::lines_before(&own_key, setting + ",")),
            (false, true) => Some(Self::replace(&beside.after(), format!(", {setting}"))),
            (false, false) => None,
        }
    }

    /// Both changes as one.
    pub fn and(mut self, other: Self) -> Self {
        self.edits.extend(other.edits);
        self.proof = self.proof.and(other.proof);
        self
    }

    /// The same edits in the author's file and spelt for their places there, if each has such a place.
    pub fn edits_in_input(&self) -> Option<Vec<Edit>> {
        self.edits.iter().map(Edit::in_input).collect()
    }
}

fn before_on_line(span: &Span) -> Span {
    let start = span
        .line()
        .start()
        .max(span.start().saturating_sub(LONGEST_KEY));
    span.source.span(start..span.start())
}

fn is_in_braces(value: &Span) -> bool {
    matches!(
        value.source.bytes()[value.end()..].trim_ascii_start(),
        [b',' | b'}', ..]
    )
}

fn spell_setting(beside: &Span, key: &str, value: &str) -> String {
    if !beside.is_in_json() {
        return format!("{}: {value}", wording::snake_case(key));
    }
    let is_literal = value == "true" || value.parse::<u32>().is_ok();
    if is_literal {
        format!("\"{key}\": {value}")
    } else {
        format!("\"{key}\": {}", serde_json::Value::from(value))
    }
}
