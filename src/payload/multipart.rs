//! MIME messages and their parts.

use super::layer::{Carrier, Kind, Layer, Part};
use super::parse::{Parser, blank};
use crate::codec::mime::{self, Entity};
use crate::codec::{base64, quoted_printable, text};
use crate::diagnostic::{Report, Severity, rules};
use crate::format::header;
use crate::limits::{self, Limit};
use crate::source::{Source, Span, Src};
use crate::wording::quote;

fn header_span(source: &Src, entity: &Entity, name: &str) -> Span {
    source.span(
        entity
            .header(name)
            .map_or(0..0, |header| header.range.clone()),
    )
}

impl Parser<'_> {
    pub(super) fn mime(&mut self, layer: &mut Layer) {
        let whole = layer.source.clone();
        let start = whole.len() - whole.bytes().trim_ascii_start().len();
        let source = whole.span(start..whole.len()).to_source();
        let entity = Entity::parse(source.bytes());
        if layer.part.is_none() {
            check_message(&whole, start, &entity, &mut layer.problems);
        }
        match self.entity(&source, entity, 0) {
            child if child.is_multipart() => {
                layer.children = child.children;
                layer.problems.append(child.problems);
            }
            child => layer.children.push(child),
        }
    }

    fn entity(&mut self, source: &Src, entity: Entity, depth: usize) -> Layer {
        let mut problems = Report::default();
        let body = source.span(entity.body..source.len());
        if entity.runs_on {
            let help = "put an empty line before the body, even in a part without headers";
            problems.add(
                &rules::MIME_STRICT,
                &body.to_source().first_line(),
                "no blank line ends the headers; stricter readers lose this text",
                help,
            );
        }
        let extra = entity
            .headers
            .iter()
            .filter(|header| !mime::is_framing_header(&header.name));
        let (content, is_encoded) = self.body(source, &entity, &body, &mut problems);
        let part = Part {
            carrier: Carrier::Mime {
                is_encoded,
                is_named_by_type: entity.header("Content-Disposition").is_none(),
            },
            declared: entity.content_type(),
            filename: entity.filename(),
            headers: extra
                .map(|header| {
                    (
                        header.name.clone(),
                        header.value.clone(),
                        source.span(header.range.clone()),
                    )
                })
                .collect(),
            span: header_span(source, &entity, "Content-Type"),
        };
        let declared = part.declared.clone().unwrap_or_default();
        let mut layer = if declared.starts_with("multipart/") || declared == "message/rfc822" {
            let mut layer = Layer {
                kind: Kind::Mime,
                ..blank(&content)
            };
            if let Some((_, span)) = part.merge_type() {
                let found = problems.add(
                    &rules::MERGE_SETTING,
                    span,
                    "`Merge-Type` on a multipart container does nothing",
                    "put it on each cloud-config part",
                );
                found.severity(Severity::Warning);
            }
            if depth >= limits::LAYERS {
                self.over(&mut layer, Limit::Layers);
            } else if declared == "message/rfc822" {
                problems.add(
                    &rules::MIME_STRICT,
                    &part.span,
                    "cloud-init delivers a `message/rfc822` part twice",
                    "use the inner part alone",
                );
                layer.children.push(self.entity(
                    &content,
                    Entity::parse(content.bytes()),
                    depth + 1,
                ));
            } else {
                self.split(&mut layer, entity.boundary(), &part.span, depth);
            }
            Layer {
                part: Some(part),
                ..layer
            }
        } else {
            self.layer(&content, Some(part), None)
        };
        layer.name = layer.filename().map(str::to_owned);
        layer.problems.append(problems);
        layer
    }

    /// The body without its transfer encoding, and whether it had one.
    fn body(
        &mut self,
        source: &Src,
        entity: &Entity,
        body: &Span,
        problems: &mut Report,
    ) -> (Src, bool) {
        let span = header_span(source, entity, "Content-Transfer-Encoding");
        let label = entity
            .header("Content-Transfer-Encoding")
            .map(|header| header.value.to_lowercase())
            .unwrap_or_default();
        let (via, bytes) = match label.trim() {
            "" | "7bit" | "8bit" | "binary" => return (body.to_source(), false),
            "quoted-printable" => (
                "quoted-printable",
                Some(quoted_printable::decode(body.bytes())),
            ),
            "base64" if body.bytes().trim_ascii().is_empty() => ("base64", Some(Vec::new())),
            "base64" => ("base64", base64::decode_pasted(body.bytes())),
            other => {
                problems.add(
                    &rules::MIME_STRICT,
                    &span,
                    format!("unknown transfer encoding {}", quote(other)),
                    "use `base64` or `quoted-printable`, or remove the header",
                );
                return (body.to_source(), false);
            }
        };
        if label.trim() != label {
            problems.add(
                &rules::UNDECLARED_ENCODING,
                &span,
                "with a blank after its name, cloud-init does not undo this encoding",
                "remove the trailing blank",
            );
        }
        let Some(bytes) = bytes else {
            problems.add(
                &rules::DAMAGED_LAYER,
                &span,
                "this part is labelled base64, and its body is not",
                "encode the body, or remove the header",
            );
            return (body.to_source(), true);
        };
        if let Err(limit) = self.budget.spend_bytes(bytes.len()) {
            problems.over(limit, &span);
        }
        (Source::decoded(body, via, bytes), true)
    }

    fn split(
        &mut self,
        layer: &mut Layer,
        boundary: Option<String>,
        declared: &Span,
        depth: usize,
    ) {
        let body = layer.source.clone();
        let Some(boundary) = boundary else {
            layer.problems.add(
                &rules::MIME,
                declared,
                "this multipart message names no boundary",
                "add `; boundary=\"…\"` to its type",
            );
            return;
        };
        let found = match mime::split(body.bytes(), &boundary, depth > 0, &mut self.budget) {
            Ok(found) => found,
            Err(limit) => return self.over(layer, limit),
        };
        let (delimiter, closing) = (
            quote(&format!("--{boundary}")),
            quote(&format!("--{boundary}--")),
        );
        let epilogue = body.span(found.epilogue.clone()).to_source();
        if found.parts.is_empty() {
            let help = format!(
                "put the line {delimiter} before each part: two dashes, then the boundary, not indented"
            );
            layer.problems.add(
                &rules::MIME,
                declared,
                "the boundary never occurs, so the message has no parts and nothing runs",
                help,
            );
        } else if !found.closed {
            let end = body.bytes().trim_ascii_end().len();
            let message = "the closing boundary is missing: cloud-init copes, stricter readers such as EKS do not";
            layer.problems.add(
                &rules::MIME_STRICT,
                &body.span(end..end),
                message,
                format!("end with the line {closing}"),
            );
        } else if !epilogue.bytes().trim_ascii().is_empty() {
            let help = format!("use {delimiter} between parts, and {closing} only at the end");
            layer.problems.add(
                &rules::MIME_LOST_TEXT,
                &epilogue.first_line(),
                "text after the closing boundary is ignored",
                help,
            );
        }
        let preamble = body
            .span(0..found.parts.first().map_or(0, |first| first.start))
            .to_source();
        if preamble
            .whole()
            .text()
            .lines()
            .any(|line| header::type_of(line.as_bytes()).is_some())
        {
            let help = format!("put the line {delimiter} before it");
            layer.problems.add(
                &rules::MIME_LOST_TEXT,
                &preamble.first_line(),
                "text before the first boundary is ignored",
                help,
            );
        }
        let is_indented = |(_, line): &(usize, &str)| {
            line.starts_with([' ', '\t']) && line.trim().strip_prefix("--") == Some(&boundary)
        };
        if let Some((start, line)) = text::lines(body.text().unwrap_or_default())
            .find(is_indented)
            .filter(|_| !found.parts.is_empty() && boundary.len() > 1)
        {
            let message =
                "an indented boundary starts no part, so what follows joins the part above";
            layer.problems.add(
                &rules::MIME_LOST_TEXT,
                &body.span(start..start + line.len()),
                message,
                "remove the indentation",
            );
        }
        for range in found.parts {
            let source = body.span(range).to_source();
            layer
                .children
                .push(self.entity(&source, Entity::parse(source.bytes()), depth + 1));
        }
    }
}

/// What makes cloud-init overlook, or die on, a whole message.
fn check_message(source: &Src, start: usize, entity: &Entity, problems: &mut Report) {
    if start > 0 {
        let message =
            "white space comes before the MIME headers, so cloud-init ignores the whole payload";
        problems.add(
            &rules::HEADER,
            &source.first_line(),
            message,
            "start the first header at the first byte",
        );
    } else if mime::version_marker(source.bytes()).is_none() {
        let message = "without `MIME-Version` cloud-init ignores the whole payload";
        problems.add(
            &rules::HEADER,
            &source.first_line(),
            message,
            "add the header `MIME-Version: 1.0`",
        );
    } else if entity.header("MIME-Version").is_none() {
        problems.add(
            &rules::MIME_STRICT,
            &source.first_line(),
            "only a part has `MIME-Version`, not the message",
            "add `MIME-Version: 1.0` here",
        );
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
