//! Redirections and here-documents.

use super::words::Quotes;
use super::{Parsed, Parser, name_length};
use crate::source::Span;
use crate::syntax::shell::tree::{Operator, Redirection, Word, WordPart};
use crate::syntax::shell::{Cause, Dialect};

/// Longest first. A here-document gets its number when it is met.
const OPERATORS: [(&str, Operator, Dialect); 12] = [
    ("<<<", Operator::HereString, Dialect::Bash),
    ("<<-", Operator::HereDocument(0), Dialect::Sh),
    ("&>>", Operator::Append, Dialect::Bash),
    ("<<", Operator::HereDocument(0), Dialect::Sh),
    ("&>", Operator::Write, Dialect::Bash),
    (">>", Operator::Append, Dialect::Sh),
    ("<>", Operator::Append, Dialect::Sh),
    (">|", Operator::Write, Dialect::Sh),
    (">&", Operator::Duplicate, Dialect::Sh),
    ("<&", Operator::Duplicate, Dialect::Sh),
    (">", Operator::Write, Dialect::Sh),
    ("<", Operator::Read, Dialect::Sh),
];

/// A here-document whose body has not been reached.
pub struct Pending {
    number: usize,
    end_word: Vec<u8>,
    written: Span,
    /// Its end word has no quotes, so variables and commands in the body count.
    expands: bool,
    /// It was opened with `<<-`.
    strips_tabs: bool,
}

impl Parser<'_> {
    pub(super) fn redirection(&mut self) -> Parsed<Option<Redirection>> {
        self.skip_blanks();
        let start = self.at;
        let descriptor = self.descriptor_length();
        let rest = &self.rest()[descriptor..];
        let is_substitution = self.is_bash() && matches!(rest, [b'<' | b'>', b'(', ..]);
        if is_substitution || !matches!(rest, [b'<' | b'>' | b'&', ..]) {
            return Ok(None);
        }
        let mut known = OPERATORS
            .into_iter()
            .filter(|(.., dialect)| self.is_bash() || *dialect == Dialect::Sh);
        let Some((sign, operator, _)) = known.find(|(sign, ..)| rest.starts_with(sign.as_bytes()))
        else {
            return Ok(None);
        };
        self.advance(descriptor + sign.len());
        let target = self.required_word("a file's name")?;
        let operator = match operator {
            Operator::HereDocument(_) => self.announce_here_document(&target, sign),
            other => other,
        };
        Ok(Some(Redirection {
            span: self.span(start..self.token_end),
            operator,
            target,
        }))
    }

    /// The length of the `2` or `{name}` before a `<` or `>`, or 0.
    fn descriptor_length(&self) -> usize {
        let rest = self.rest();
        let length = match rest {
            [b'{', name @ ..] if self.is_bash() && name.get(name_length(name)) == Some(&b'}') => {
                name_length(name) + 2
            }
            _ => rest.iter().take_while(|byte| byte.is_ascii_digit()).count(),
        };
        if matches!(rest.get(length), Some(b'<' | b'>')) {
            length
        } else {
            0
        }
    }

    fn announce_here_document(&mut self, end: &Word, sign: &str) -> Operator {
        let mut end_word = Vec::new();
        for part in &end.parts {
            let (WordPart::Bare(span)
            | WordPart::Quoted(span)
            | WordPart::Expansion { span, .. }
            | WordPart::Unread(span)) = part;
            end_word.extend(span.bytes());
        }
        let number = self.shared.here_documents.len();
        self.shared.here_documents.push(Word {
            span: end.span.part(0..0),
            parts: Vec::new(),
        });
        self.pending.push(Pending {
            number,
            end_word,
            written: end.span.clone(),
            expands: !end.span.bytes().iter().any(|byte| b"'\"\\".contains(byte)),
            strips_tabs: sign == "<<-",
        });
        Operator::HereDocument(number)
    }

    /// Reads the bodies that start here, just behind a line break.
    pub(super) fn here_document_bodies(&mut self) -> Parsed<()> {
        let token_end = self.token_end;
        for pending in std::mem::take(&mut self.pending) {
            let start = self.at;
            let (end, resume) = self.find_end(&pending);
            if end == self.text.len() {
                self.shared.unended.push(pending.written.clone());
            }
            let whole_text = self.text;
            self.text = &whole_text[..end];
            let parts = self.body_parts(&pending);
            self.text = whole_text;
            self.at = resume;
            let span = self.span(start..end);
            let parts = match parts {
                // bash reads the commands in a body only when it runs them.
                Err(stop) if self.is_bash() && matches!(stop.cause, Cause::Syntax(..)) => {
                    vec![WordPart::Unread(span.clone())]
                }
                parts => parts?,
            };
            self.shared.here_documents[pending.number] = Word { span, parts };
        }
        self.token_end = token_end;
        Ok(())
    }

    /// For a text that ends on the very line that opens them.
    pub(super) fn leave_pending_unended(&mut self) {
        self.shared
            .unended
            .extend(self.pending.drain(..).map(|pending| pending.written));
    }

    /// Where the body ends, and where the script goes on. Without its end word, it takes the rest of the script.
    fn find_end(&self, pending: &Pending) -> (usize, usize) {
        let mut start = self.at;
        let mut is_continued = false;
        for line in self.rest().split_inclusive(|&byte| byte == b'\n') {
            let tabs = if pending.strips_tabs {
                line.iter().take_while(|&&byte| byte == b'\t').count()
            } else {
                0
            };
            match line[tabs..].strip_prefix(pending.end_word.as_slice()) {
                _ if is_continued => {}
                Some([] | [b'\n']) => return (start, start + line.len()),
                Some(rest @ [b')', ..]) if self.is_bash() && self.shared.substitutions > 0 => {
                    return (start, start + line.len() - rest.len());
                }
                _ => {}
            }
            let backslashes = line
                .iter()
                .rev()
                .skip(1)
                .take_while(|&&byte| byte == b'\\')
                .count();
            is_continued = pending.expands && backslashes % 2 == 1;
            start += line.len();
        }
        (start, start)
    }

    fn body_parts(&mut self, pending: &Pending) -> Parsed<Vec<WordPart>> {
        let mut parts = Vec::new();
        while self.peek().is_some() {
            while pending.strips_tabs && self.peek() == Some(b'\t') {
                self.at += 1;
            }
            if pending.expands {
                self.expanded_text(Quotes::HereDocumentLine, &mut parts)?;
            } else {
                let line =
                    memchr::memchr(b'\n', self.rest()).map_or(self.rest().len(), |end| end + 1);
                self.take_quoted(line, &mut parts)?;
            }
        }
        Ok(parts)
    }
}
