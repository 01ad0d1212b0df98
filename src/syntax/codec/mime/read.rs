//! Splits by line, as Python's `feedparser` does; mail-parser would also split in the middle of one.

use std::ops::Range;

use mail_parser::parsers::MessageStream;

use crate::source::limits::{Budget, Limit};

#[derive(Debug, Clone)]
pub struct Header {
    pub name: String,
    /// As written: folds and trailing blanks stay, because they change what cloud-init does.
    pub value: String,
    pub range: Range<usize>,
}

/// The headers of a message or part, and where its body starts.
#[derive(Debug)]
pub struct Entity {
    pub headers: Vec<Header>,
    pub body: usize,
    /// No blank line separates the headers from the body.
    pub runs_on: bool,
}

#[derive(Debug, Default)]
pub struct Multipart {
    pub parts: Vec<Range<usize>>,
    pub closed: bool,
    pub epilogue: Range<usize>,
}

/// The ranges of each line's text and the offset after its break, which is CRLF, LF or a lone CR.
fn lines(bytes: &[u8]) -> impl Iterator<Item = (Range<usize>, usize)> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let start = next;
        let end =
            memchr::memchr2(b'\n', b'\r', bytes.get(start..)?).map_or(bytes.len(), |n| start + n);
        next = bytes
            .len()
            .min(end + 1 + usize::from(bytes[end..].starts_with(b"\r\n")));
        (start < bytes.len()).then_some((start..end, next))
    })
}

impl Entity {
    pub fn parse(bytes: &[u8]) -> Self {
        let mut ranges: Vec<(Range<usize>, usize)> = Vec::new();
        let (mut body, mut runs_on, mut can_continue) = (bytes.len(), false, false);
        for (range, next) in lines(bytes) {
            let line = &bytes[range.clone()];
            let name_end = line
                .iter()
                .position(|&byte| byte == b':' || !byte.is_ascii_graphic());
            match (line, name_end.filter(|&at| line[at] == b':')) {
                ([b' ' | b'\t', ..], _) => {
                    if can_continue && let Some((header, _)) = ranges.last_mut() {
                        header.end = range.end;
                    }
                }
                (_, Some(0)) => can_continue = false,
                (_, Some(colon)) => {
                    ranges.push((range, colon));
                    can_continue = true;
                }
                _ if line.starts_with(b"From ") => can_continue = false,
                _ => {
                    runs_on = !line.is_empty();
                    body = if runs_on { range.start } else { next };
                    break;
                }
            }
        }
        let header = |(range, colon): (Range<usize>, usize)| {
            let (name, value) = bytes[range.clone()].split_at(colon);
            let value = String::from_utf8_lossy(&value[1..])
                .trim_start_matches([' ', '\t'])
                .to_owned();
            Header {
                name: String::from_utf8_lossy(name).into_owned(),
                value,
                range,
            }
        };
        Self {
            headers: ranges.into_iter().map(header).collect(),
            body,
            runs_on,
        }
    }

    pub fn header(&self, name: &str) -> Option<&Header> {
        self.headers
            .iter()
            .find(|header| header.name.eq_ignore_ascii_case(name))
    }

    /// In lower case and without parameters. Python reads a malformed type as `text/plain`.
    pub fn content_type(&self) -> Option<String> {
        let declared = self
            .header("Content-Type")?
            .value
            .split(';')
            .next()?
            .trim()
            .to_lowercase();
        Some(if declared.matches('/').count() == 1 {
            declared
        } else {
            "text/plain".into()
        })
    }

    pub fn boundary(&self) -> Option<String> {
        self.parameter("Content-Type", "boundary")
            .map(|boundary| boundary.trim_end().to_owned())
    }

    pub fn filename(&self) -> Option<String> {
        let name = self
            .parameter("Content-Disposition", "filename")
            .or_else(|| self.parameter("Content-Type", "name"));
        name.map(|name| name.trim().to_owned())
            .filter(|name| !name.is_empty())
    }

    fn parameter(&self, header: &str, name: &str) -> Option<String> {
        let value = &self.header(header)?.value;
        plain_parameter(value, name).or_else(|| {
            let line = format!("{value}\n");
            let parsed = MessageStream::new(line.as_bytes()).parse_content_type();
            parsed.as_content_type()?.attribute(name).map(str::to_owned)
        })
    }
}

/// Python takes a plain value literally, where mail-parser would decode `=?…?=` and drop `(comments)`.
/// Continued and percent-encoded values (RFC 2231) are left to the crate.
fn plain_parameter(header: &str, name: &str) -> Option<String> {
    let (mut quoted, mut previous) = (false, ' ');
    let mut parameters = header.split(|character| {
        quoted ^= character == '"' && previous != '\\';
        previous = character;
        character == ';' && !quoted
    });
    let value = parameters.find_map(|parameter| {
        let (key, value) = parameter.split_once('=').unwrap_or((parameter, ""));
        key.trim()
            .eq_ignore_ascii_case(name)
            .then_some(value.trim())
    })?;
    Some(
        match value
            .strip_prefix('"')
            .and_then(|inner| inner.strip_suffix('"'))
        {
            Some(inner) => inner.replace("\\\\", "\\").replace("\\\"", "\""),
            None => value.to_owned(),
        },
    )
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Outermost,
    /// Inside another multipart, whose delimiter has already taken the last line break.
    Nested,
}

/// Finds the parts of a multipart body. The line break before a delimiter belongs to the delimiter.
pub fn split(
    body: &[u8],
    boundary: &str,
    level: Level,
    budget: &mut Budget,
) -> Result<Multipart, Limit> {
    let mut found = Multipart::default();
    let mut open: Option<usize> = None;
    let without_break = |range: Range<usize>| {
        let text = &body[range.clone()];
        let cut = if text.ends_with(b"\r\n") {
            2
        } else {
            usize::from(text.ends_with(b"\n") || text.ends_with(b"\r"))
        };
        range.start..range.end - cut
    };
    for (line, next) in lines(body) {
        let Some(after) = body[line.clone()]
            .strip_prefix(b"--")
            .and_then(|rest| rest.strip_prefix(boundary.as_bytes()))
        else {
            continue;
        };
        let closes = after.starts_with(b"--");
        if !after[if closes { 2 } else { 0 }..]
            .iter()
            .all(|byte| b" \t".contains(byte))
        {
            continue;
        }
        match open {
            // Python skips any delimiter that directly follows another.
            Some(start) if start == line.start => {
                open = Some(next);
                continue;
            }
            Some(start) => {
                budget.spend_parts(1)?;
                found.parts.push(without_break(start..line.start));
            }
            None => {}
        }
        if closes {
            return Ok(Multipart {
                closed: true,
                epilogue: next..body.len(),
                ..found
            });
        }
        open = Some(next);
    }
    if let Some(start) = open {
        budget.spend_parts(1)?;
        found.parts.push(if level == Level::Nested {
            start..body.len()
        } else {
            without_break(start..body.len())
        });
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_line_is_a_delimiter() {
        let body = b"skip\n--B \r\n\necho --B\n--Bx\n\r\n--B\n\nlast\n--B--\nafter";
        let found = split(body, "B", Level::Outermost, &mut Budget::default()).unwrap();
        let parts: Vec<_> = found
            .parts
            .iter()
            .map(|range| &body[range.clone()])
            .collect();
        assert_eq!(parts, [&b"\necho --B\n--Bx\n"[..], b"\nlast"]);
        assert_eq!(&body[found.epilogue], b"after");
    }

    #[test]
    fn file_names_are_read_as_python_reads_them() {
        for (parameters, expected) in [
            ("filename=\"a;b \\\"c\\\".sh\"", Some("a;b \"c\".sh")),
            ("filename*=utf-8''caf%C3%A9.sh", Some("café.sh")),
            ("filename=\"=?utf-8?q?a?=\"", Some("=?utf-8?q?a?=")),
            ("filename", None),
        ] {
            let entity = Entity::parse(
                format!("Content-Disposition: attachment; {parameters}\n\n").as_bytes(),
            );
            assert_eq!(entity.filename().as_deref(), expected, "{parameters}");
        }
    }
}
