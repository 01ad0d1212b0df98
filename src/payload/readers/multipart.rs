//! MIME messages and their parts.

use crate::agent::header;
use crate::diagnostic::{Fix, Proof, Report, Severity, rules};
use crate::payload::layer::Body;
use crate::source::limits::Budget;
use crate::syntax::codec::mime::{self, Entity, Multipart};
use crate::syntax::codec::{base64, quoted_printable, text};

use crate::diagnostic::wording::quote;
use crate::payload::opening::{Form, Nested, Opened, Opening};
use crate::payload::part::{Carrier, Header, PartHeaders};
use crate::source::{Source, Span, Src};

/// A whole message. The members of its own container are its children.
pub fn message(opening: &mut Opening) -> Opened {
    let whole = opening.source;
    let source = whole
        .span(whole.first_line().start()..whole.len())
        .to_source();
    let root = entity(&source, opening.budget);
    let Nested {
        raw,
        form: Form::Multipart { boundary },
        part: Some(part),
        problems,
        ..
    } = root
    else {
        return Opened {
            body: Body::Mime(Vec::new()),
            nested: vec![root],
        };
    };
    opening.problems.append(problems);
    let inside = &mut Opening {
        templates: opening.templates,
        instance: opening.instance,
        source: &raw,
        budget: opening.budget,
        problems: opening.problems,
    };
    members(
        inside,
        boundary.as_deref(),
        &part.span,
        mime::Level::Outermost,
    )
}

/// The body of a `message/rfc822` part.
pub fn enclosed_message(opening: &mut Opening) -> Opened {
    Opened {
        body: Body::Mime(Vec::new()),
        nested: vec![entity(opening.source, opening.budget)],
    }
}

/// The body of a multipart entity, whose type is at `declared`.
pub fn members(
    opening: &mut Opening,
    boundary: Option<&str>,
    declared: &Span,
    level: mime::Level,
) -> Opened {
    let mut opened = Opened::from(Body::Mime(Vec::new()));
    let Some(boundary) = boundary else {
        let help = "add `; boundary=\"…\"` to its type";
        opening.problems.add(
            &rules::MIME,
            declared,
            "this multipart message names no boundary",
            help,
        );
        return opened;
    };
    let body = opening.source;
    let split = match mime::split(body.bytes(), boundary, level, opening.budget) {
        Ok(split) => split,
        Err(limit) => {
            opening.over(limit);
            return opened;
        }
    };
    Framing {
        body,
        boundary,
        split: &split,
    }
    .check(declared, opening.problems);
    for range in split.parts {
        opened
            .nested
            .push(entity(&body.span(range).to_source(), opening.budget));
    }
    opened
}

fn header_span(source: &Src, entity: &Entity, name: &str) -> Span {
    source.span(
        entity
            .header(name)
            .map_or(0..0, |header| header.range.clone()),
    )
}

fn entity(source: &Src, budget: &mut Budget) -> Nested {
    let entity = Entity::parse(source.bytes());
    let mut problems = Report::default();
    let body = source.span(entity.body..source.len());
    if entity.runs_on {
        problems
            .add(
                &rules::MIME_STRICT,
                &body.to_source().first_line(),
                "no blank line ends the headers; stricter readers lose this text",
                "put an empty line before the body, even in a part without headers",
            )
            .fix(Fix::lines_before(&body, "").safe(Proof::SameBoot));
    }
    let encoding = transfer_encoding(source, &entity, &mut problems);
    let content = match encoding {
        Some(encoding) => decode(
            &body,
            encoding,
            &header_span(source, &entity, TRANSFER_ENCODING),
            budget,
            &mut problems,
        ),
        None => body.to_source(),
    };
    let extra = entity
        .headers
        .iter()
        .filter(|header| !mime::is_framing_header(&header.name));
    let headers = extra.map(|header| Header {
        name: header.name.clone(),
        value: header.value.clone(),
        span: source.span(header.range.clone()),
    });
    let part = PartHeaders {
        carrier: Carrier::Mime {
            is_encoded: encoding.is_some(),
            is_named_by_type: entity.header("Content-Disposition").is_none(),
        },
        declared: entity.content_type(),
        filename: entity.filename(),
        headers: headers.collect(),
        span: header_span(source, &entity, "Content-Type"),
    };
    let form = form_of(&entity, &part, &mut problems);
    Nested {
        problems,
        ..Nested::new(content, form).in_part(part)
    }
}

fn form_of(entity: &Entity, part: &PartHeaders, problems: &mut Report) -> Form {
    let declared = part.declared.as_deref().unwrap_or_default();
    if !header::is_container(declared) {
        return Form::Content(None);
    }
    if let Some(header) = part.merge_type() {
        let message = "`Merge-Type` on a multipart container does nothing";
        problems
            .add(
                &rules::MERGE_SETTING,
                &header.span,
                message,
                "put it on each cloud-config part",
            )
            .severity(Severity::Warning);
    }
    if declared != header::MESSAGE {
        return Form::Multipart {
            boundary: entity.boundary(),
        };
    }
    let message = "cloud-init delivers a `message/rfc822` part twice";
    problems.add(
        &rules::MIME_STRICT,
        &part.span,
        message,
        "use the inner part alone",
    );
    Form::Message
}

const TRANSFER_ENCODING: &str = "Content-Transfer-Encoding";

#[derive(Clone, Copy)]
enum Encoding {
    QuotedPrintable,
    Base64,
}

fn transfer_encoding(source: &Src, entity: &Entity, problems: &mut Report) -> Option<Encoding> {
    let name = entity.header(TRANSFER_ENCODING)?.value.to_lowercase();
    let span = header_span(source, entity, TRANSFER_ENCODING);
    let encoding = match name.trim() {
        "" | "7bit" | "8bit" | "binary" => return None,
        "quoted-printable" => Encoding::QuotedPrintable,
        "base64" => Encoding::Base64,
        other => {
            let message = format!("unknown transfer encoding {}", quote(other));
            problems.add(
                &rules::MIME_STRICT,
                &span,
                message,
                "use `base64` or `quoted-printable`, or remove the header",
            );
            return None;
        }
    };
    if name.trim() != name {
        let message = "with a blank after its name, cloud-init does not undo this encoding";
        problems
            .add(
                &rules::UNDECLARED_ENCODING,
                &span,
                message,
                "remove the trailing blank",
            )
            .fix(Fix::replace(
                &span.part(span.bytes().trim_ascii_end().len()..span.line().range().len()),
                "",
            ));
    }
    Some(encoding)
}

fn decode(
    body: &Span,
    encoding: Encoding,
    header: &Span,
    budget: &mut Budget,
    problems: &mut Report,
) -> Src {
    let (via, bytes) = match encoding {
        Encoding::QuotedPrintable => (
            "quoted-printable",
            Some(quoted_printable::decode(body.bytes())),
        ),
        Encoding::Base64 if body.bytes().trim_ascii().is_empty() => ("base64", Some(Vec::new())),
        Encoding::Base64 => ("base64", base64::decode_pasted(body.bytes())),
    };
    let Some(bytes) = bytes else {
        let message = "this part is labelled base64, and its body is not";
        problems.add(
            &rules::DAMAGED_LAYER,
            header,
            message,
            "encode the body, or remove the header",
        );
        return body.to_source();
    };
    if let Err(limit) = budget.spend_bytes(bytes.len()) {
        problems.over(limit, header);
    }
    Source::decoded(body, via, bytes)
}

/// The boundaries of one multipart body.
struct Framing<'a> {
    body: &'a Src,
    boundary: &'a str,
    split: &'a Multipart,
}

impl Framing<'_> {
    fn delimiter(&self) -> String {
        quote(&format!("--{}", self.boundary))
    }

    fn check(&self, declared: &Span, problems: &mut Report) {
        let Some(first) = self.split.parts.first() else {
            let message = "the boundary never occurs, so the message has no parts and nothing runs";
            let help = format!(
                "put the line {} before each part: two dashes, then the boundary, not indented",
                self.delimiter()
            );
            problems.add(&rules::MIME, declared, message, help);
            return;
        };
        self.check_end(problems);
        self.check_preamble(&self.body.span(0..first.start).to_source(), problems);
        self.check_indentation(problems);
    }

    fn check_end(&self, problems: &mut Report) {
        let closing = quote(&format!("--{}--", self.boundary));
        let epilogue = self.body.span(self.split.epilogue.clone()).to_source();
        let end = self.body.bytes().trim_ascii_end().len();
        let may_be_closed_later = self.body.holes().any_in(end..self.body.len());
        if !self.split.closed && !may_be_closed_later {
            let message = "the closing boundary is missing: cloud-init copes, stricter readers such as EKS do not";
            problems
                .add(
                    &rules::MIME_STRICT,
                    &self.body.span(end..end),
                    message,
                    format!("end with the line {closing}"),
                )
                .fix(
                    Fix::lines_after(
                        &self.body.span(end..end).line(),
                        format!("--{}--", self.boundary),
                    )
                    .safe(Proof::SameBoot),
                );
        } else if !epilogue.bytes().trim_ascii().is_empty() {
            let help = format!(
                "use {} between parts, and {closing} only at the end",
                self.delimiter()
            );
            problems
                .add(
                    &rules::MIME_LOST_TEXT,
                    &epilogue.first_line(),
                    "text after the closing boundary is ignored",
                    help,
                )
                .fix(self.reopened());
        }
    }

    /// The fix of a closing boundary that more parts follow.
    fn reopened(&self) -> Option<Fix> {
        let (delimiter, closing) = (
            format!("--{}", self.boundary),
            format!("--{}--", self.boundary),
        );
        let rest = self.body.span(self.split.epilogue.clone());
        let has_part = rest
            .text()
            .trim_start()
            .to_lowercase()
            .starts_with("content-");
        if !has_part {
            return None;
        }
        let after_parts = self.body.span(self.split.parts.last()?.end..rest.start());
        Fix::swap(&after_parts, &closing, &delimiter)
    }

    fn check_preamble(&self, preamble: &Src, problems: &mut Report) {
        if preamble
            .whole()
            .text()
            .lines()
            .any(|line| header::type_of(line.as_bytes()).is_some())
        {
            let help = format!("put the line {} before it", self.delimiter());
            problems.add(
                &rules::MIME_LOST_TEXT,
                &preamble.first_line(),
                "text before the first boundary is ignored",
                help,
            );
        }
    }

    fn check_indentation(&self, problems: &mut Report) {
        // Two dashes and one letter are an option of many a command.
        if self.boundary.len() <= 1 {
            return;
        }
        let is_indented_boundary = |line: &str| {
            line.starts_with([' ', '\t']) && line.trim().strip_prefix("--") == Some(self.boundary)
        };
        let mut lines = text::lines(self.body.text().unwrap_or_default());
        if let Some((start, line)) = lines.find(|(_, line)| is_indented_boundary(line)) {
            let message =
                "an indented boundary starts no part, so what follows joins the part above";
            problems
                .add(
                    &rules::MIME_LOST_TEXT,
                    &self.body.span(start..start + line.len()),
                    message,
                    "remove the indentation",
                )
                .fix(Fix::replace(
                    &self
                        .body
                        .span(start..start + line.len() - line.trim_start().len()),
                    "",
                ));
        }
    }
}

/// What makes cloud-init overlook, or die on, a message that is the whole payload.
pub fn check_payload(source: &Src, problems: &mut Report) {
    let first_line = source.first_line();
    if first_line.start() > 0 {
        let message =
            "white space comes before the MIME headers, so cloud-init ignores the whole payload";
        problems.add(
            &rules::HEADER,
            &first_line,
            message,
            "start the first header at the first byte",
        );
    } else if mime::version_marker(source.bytes()).is_none() {
        let message = "without `MIME-Version` cloud-init ignores the whole payload";
        problems
            .add(
                &rules::HEADER,
                &first_line,
                message,
                "add the header `MIME-Version: 1.0`",
            )
            .fix(Fix::lines_before(&first_line, "MIME-Version: 1.0"));
    } else if Entity::parse(source.bytes())
        .header("MIME-Version")
        .is_none()
    {
        let message = "only a part has `MIME-Version`, not the message";
        problems
            .add(
                &rules::MIME_STRICT,
                &first_line,
                message,
                "add `MIME-Version: 1.0` here",
            )
            .fix(Fix::lines_before(&first_line, "MIME-Version: 1.0").safe(Proof::SameBoot));
    }
    if let Err(error) = str::from_utf8(source.bytes()) {
        let span = source.span(error.valid_up_to()..error.valid_up_to() + 1);
        let message =
            "this MIME message is not UTF-8, which stops cloud-init before any part applies";
        problems.add(
            &rules::NON_ASCII,
            &span,
            message,
            "save the text as UTF-8, and put binary parts in base64",
        );
    }
}
