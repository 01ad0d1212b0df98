//! Modes and contents that are spelt so that they come out wrong.

use crate::agent::cloud_config::files::{self, Encoding};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Fix, Report, rules};
use crate::payload::{Embedded, Layer, Purpose};
use crate::syntax::codec::{base64, gzip};
use crate::syntax::doc::Node;
use crate::syntax::template;

/// 0644, 0600, 0640 and 0400, as Ignition's JSON has them.
const DECIMAL_MODES: [u32; 4] = [420, 384, 416, 256];
const TEXT_EXTENSIONS: [&str; 14] = [
    "conf", "cfg", "sh", "yaml", "yml", "json", "service", "txt", "toml", "ini", "env", "pem",
    "crt", "py",
];

pub fn write_files(config: &Node, report: &mut Report) {
    for file in config.items_at("write_files") {
        permissions(file, report);
        plain_text_as_base64(file, report);
    }
}

fn permissions(file: &Node, report: &mut Report) {
    let Some(given) = file.get("permissions") else {
        return;
    };
    let Some(text) = given.as_str() else { return };
    if let Some(meant) = DECIMAL_MODES.iter().find(|mode| mode.to_string() == text) {
        let message = "`permissions` is read as octal, and this looks like a decimal mode";
        report
            .add(
                &rules::MODE,
                &given.span,
                message,
                format!("write `'0{meant:o}'`"),
            )
            .fix(Fix::replace(&given.span, format!("'0{meant:o}'")));
    } else if files::mode(given).is_none() && !template::is_placeholder(text) {
        let message = "`permissions` is not an octal mode, so the file does not get it";
        report.add(&rules::MODE, &given.span, message, "write it like `'0644'`");
    }
}

fn plain_text_as_base64(file: &Node, report: &mut Report) {
    let Some(text) = file.str_at("content") else {
        return;
    };
    if Encoding::of(file) == Encoding::Base64
        && decodes_to_garbage(text)
        && !template::stands_for_encoded_data(text)
    {
        let message = "the content is not base64, so the file is written as garbage";
        report.add(
            &rules::CONTENT_ENCODING,
            file.span_of("content"),
            message,
            "encode the content, or remove `encoding`",
        );
    }
}

/// Python skips what is not base64, so ordinary text often decodes without an error.
fn decodes_to_garbage(text: &str) -> bool {
    let is_foreign =
        |byte: u8| !base64::is_digit(byte) && byte != b'=' && !byte.is_ascii_whitespace();
    let mut before_the_last = text.split_whitespace().rev().skip(1);
    let has_words = before_the_last.any(|word| word.len() < 16 && word.len() % 4 != 0);
    (has_words || text.bytes().any(is_foreign))
        && base64::decode_like_python(text.as_bytes()).is_some()
}

pub fn still_compressed(layer: &Layer, report: &mut Report) {
    for file in layer.files() {
        let bytes = file.content.bytes();
        if !(gzip::has_magic(bytes) || bytes.starts_with(b"H4sI")) || !is_named_as_text(file) {
            continue;
        }
        let help = if layer.kind().is_ignition() {
            "set `compression` to `gzip`"
        } else {
            "set `encoding: gz+b64`"
        };
        let message = format!("{} is written still compressed", quote(&file.name));
        report
            .add(&rules::CONTENT_ENCODING, &file.holder, message, help)
            .likely();
    }
}

fn is_named_as_text(file: &Embedded) -> bool {
    let is_file = matches!(file.purpose, Purpose::File | Purpose::Addition);
    let extension = file.name.rsplit_once('.').map(|(_, extension)| extension);
    is_file
        && !file.name.contains("gz")
        && extension.is_some_and(|name| TEXT_EXTENSIONS.contains(&name))
}
