//! Where a scalar's text goes as it is scanned: into a string, or into pieces that keep their origin.

use std::borrow::Cow;
use std::ops::Range;

use crate::source::{Span, TextBuilder};

/// Ranges are of the text that is being scanned.
pub trait Sink {
    fn copy(&mut self, written: Range<usize>);
    fn escape(&mut self, meaning: &str, written: Range<usize>);
}

/// Borrows for as long as the scalar is one run of the document.
pub struct Text<'a> {
    document: &'a str,
    run: Range<usize>,
    before_run: String,
}

impl<'a> Text<'a> {
    pub fn new(document: &'a str) -> Self {
        Self {
            document,
            run: 0..0,
            before_run: String::new(),
        }
    }

    pub fn finish(self) -> Cow<'a, str> {
        let run = &self.document[self.run];
        if self.before_run.is_empty() {
            run.into()
        } else {
            (self.before_run + run).into()
        }
    }

    fn start_run(&mut self, run: Range<usize>) {
        self.before_run += &self.document[std::mem::replace(&mut self.run, run)];
    }
}

impl Sink for Text<'_> {
    fn copy(&mut self, written: Range<usize>) {
        if written.start == self.run.end {
            self.run.end = written.end;
        } else {
            self.start_run(written);
        }
    }

    fn escape(&mut self, meaning: &str, _: Range<usize>) {
        self.start_run(0..0);
        self.before_run += meaning;
    }
}

pub struct Pieces {
    /// The text that is being scanned.
    pub scanned: Span,
    pub builder: TextBuilder,
}

impl Sink for Pieces {
    fn copy(&mut self, written: Range<usize>) {
        self.builder.copy(&self.scanned.part(written));
    }

    fn escape(&mut self, meaning: &str, written: Range<usize>) {
        self.builder.escape(meaning, &self.scanned.part(written));
    }
}
