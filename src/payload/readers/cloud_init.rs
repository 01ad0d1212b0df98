//! The documents that cloud-init reads.

use crate::agent::cloud_config::files;
use crate::agent::header;
use crate::diagnostic::{Severity, rules};
use crate::payload::layer::{Body, Carried, Embedded, Purpose, Remote};
use crate::payload::opening::{Opening, Templates};
use crate::source::Src;
use crate::source::limits::Limit;
use crate::syntax::codec::text;
use crate::syntax::doc::yaml::Dialect;
use crate::syntax::doc::{Node, json};
use crate::syntax::template::{self, Reading, Template};

pub fn cloud_config(opening: &mut Opening) -> Body {
    let reading = opening.read_yaml(Dialect::PyYaml);
    let mut first = None;
    // Every variant's content is decoded, for its faults. The first one's is kept.
    for document in &reading.documents {
        match carried(&document.root, opening) {
            Ok(carried) => _ = first.get_or_insert(carried),
            Err(limit) => {
                opening.over(limit);
                break;
            }
        }
    }
    Body::CloudConfig {
        reading,
        carried: first.unwrap_or_default(),
    }
}

fn carried(config: &Node, opening: &mut Opening) -> Result<Carried, Limit> {
    let mut carried = Carried::default();
    for file in config.items_at("write_files") {
        if let Some(url) = file.str_at("source.uri") {
            carried.remotes.push(Remote {
                url: url.into(),
                span: file.span_of("source.uri").clone(),
            });
        }
        match files::content(file, opening.budget) {
            Ok(content) => carried
                .files
                .extend(content.map(|content| embedded(file, content))),
            Err(files::Error::Over(limit)) => return Err(limit),
            Err(files::Error::Undecodable(..))
                if file.str_at("content").is_some_and(template::is_sed_marker) =>
            {
                let message = "this name is not encoded data, so unless something replaces it, this and later files are not written";
                opening
                    .problems
                    .add(
                        &rules::CONTENT_ENCODING,
                        file.span_of("content"),
                        message,
                        "validate the file once the name is replaced",
                    )
                    .severity(Severity::Warning);
            }
            Err(files::Error::Undecodable(cause, help)) => {
                let message = format!(
                    "the content does not match its `encoding`: {cause}; this and later files are not written"
                );
                opening
                    .problems
                    .add(
                        &rules::CONTENT_ENCODING,
                        file.span_of("content"),
                        message,
                        help,
                    )
                    .related(file.span_of("encoding"), "declared here")
                    .fix_if(
                        files::lacks_base64(file),
                        file.setting_fix("encoding", "gz+b64"),
                    );
            }
        }
    }
    Ok(carried)
}

fn embedded(file: &Node, content: Src) -> Embedded {
    let (name, purpose) = match file.str_at("path") {
        Some(path) if file.is_true("append") => (path, Purpose::Addition),
        Some(path) => (path, Purpose::File),
        None => ("(no path)", Purpose::Other),
    };
    Embedded {
        name: name.into(),
        purpose,
        content,
        holder: file.span_of("content").clone(),
    }
}

pub fn jsonp(opening: &mut Opening) -> Body {
    if opening.is_jinja() {
        return Body::Jsonp(Reading {
            documents: Vec::new(),
            template: script_template(opening),
        });
    }
    let source = opening.source;
    let start = match header::type_of(source.bytes()) {
        Some(_) => source.first_line().start() + "#cloud-config-jsonp".len(),
        None => 0,
    };
    let text = source.span(start..source.len()).to_source();
    match json::parse(&text) {
        Ok(patch) => Body::Jsonp(Reading::of(patch)),
        Err(fault) => {
            opening.report_fault(&rules::JSON, &text.span(fault.range.clone()), *fault);
            Body::Jsonp(Reading::default())
        }
    }
}

pub fn include(source: &Src) -> Body {
    let mut remotes = Vec::new();
    for (start, line) in text::lines(source.text().unwrap_or_default()) {
        let mut markers = ["#include-once", "#include"].into_iter();
        let marker =
            markers.find(|marker| text::starts_with_ignoring_case(line.as_bytes(), marker));
        let url = line[marker.map_or(0, str::len)..].trim();
        if !url.is_empty() && !url.starts_with('#') {
            remotes.push(Remote {
                url: url.into(),
                span: source.span(start..start + line.len()),
            });
        }
    }
    Body::Include(remotes)
}

pub fn script_template(opening: &Opening) -> Option<Template> {
    if opening.is_jinja() {
        Some(template::of_jinja_script(opening.source, opening.instance))
    } else if opening.templates == Templates::TakenAsText {
        None
    } else {
        template::of_script(opening.source, opening.templates)
    }
}
