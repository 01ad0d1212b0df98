//! `write_files`: paths, modes and contents.

use std::collections::HashMap;

use crate::codec::{base64, gzip};
use crate::diagnostic::{Report, Severity, rules};
use crate::doc::Node;
use crate::format::cloud_config::files;
use crate::format::{mode, unix_path};
use crate::payload::{Layer, Purpose};
use crate::wording::quote;

pub fn check(root: &Node, report: &mut Report) {
    for file in root.items_at("write_files") {
        if let Some(text) = file.str_at("permissions") {
            let span = file.span_of("permissions");
            match files::mode(file) {
                None => {
                    report.add(
                        &rules::MODE,
                        span,
                        "`permissions` is not an octal mode, so the file does not get it",
                        "write it like `'0644'`",
                    );
                }
                Some(octal)
                    if !mode::is_usual(octal, mode::Subject::File)
                        && matches!(text, "420" | "384" | "416" | "256") =>
                {
                    let meant = text.parse::<i64>().unwrap_or(octal);
                    report.add(
                        &rules::MODE,
                        span,
                        "`permissions` is read as octal, and this looks like a decimal mode",
                        format!("write `'0{meant:o}'`"),
                    );
                }
                Some(_) => {}
            }
        }
        if file.str_at("content").is_some_and(|text| {
            files::Encoding::of(file) == files::Encoding::Base64 && decodes_to_garbage(text)
        }) {
            let message = "the content is not base64, so the file is written as garbage";
            report.add(
                &rules::CONTENT_ENCODING,
                file.span_of("content"),
                message,
                "encode the content, or remove `encoding`",
            );
        }
    }
}

/// With `all_apply` false, the entries may be from separate branches of a template.
pub fn paths(root: &Node, all_apply: bool, report: &mut Report) {
    let mut seen: HashMap<String, &Node> = HashMap::new();
    for file in root.items_at("write_files") {
        let Some(path) = file.str_at("path") else {
            continue;
        };
        let span = file.span_of("path");
        if path.starts_with("~/") || path.starts_with("$HOME/") {
            let message = format!(
                "no shell expands {}, so this makes a folder of that name",
                quote(path)
            );
            report.add(
                &rules::FILE_PATH,
                span,
                message,
                "write the whole path, such as `/root/…` or `/home/NAME/…`",
            );
        }
        let is_plain = file.is_off("append") && file.is_off("defer");
        if all_apply
            && is_plain
            && !file.is_open()
            && let Some(earlier) = seen.insert(unix_path::clean(path), file)
            && !earlier.same(file)
        {
            let message = format!(
                "{} is written twice, and only this content stays",
                quote(path)
            );
            report
                .add(
                    &rules::FILE_PATH,
                    span,
                    message,
                    "correct one path, or add `append: true` here",
                )
                .related(earlier.span_of("path"), "first written here");
        }
    }
}

/// Python skips what is not base64, so ordinary text often decodes without an error.
fn decodes_to_garbage(text: &str) -> bool {
    let is_foreign =
        |byte: u8| !base64::is_digit(byte) && byte != b'=' && !byte.is_ascii_whitespace();
    let has_words = text
        .split_whitespace()
        .rev()
        .skip(1)
        .any(|word| word.len() < 16 && word.len() % 4 != 0);
    // An example that was cut short says so with dots.
    (has_words || text.bytes().any(is_foreign))
        && !text.contains("...")
        && base64::decode_like_python(text.as_bytes()).is_some()
}

/// Content that is still compressed when it reaches the disk.
pub fn contents(layer: &Layer, report: &mut Report) {
    for file in layer.files().iter().filter(|file| {
        !file.name.contains("gz") && matches!(file.purpose, Purpose::File | Purpose::Addition)
    }) {
        let bytes = file.content.bytes();
        let is_text_file = file.name.rsplit_once('.').is_some_and(|(_, extension)| {
            matches!(
                extension,
                "conf"
                    | "cfg"
                    | "sh"
                    | "yaml"
                    | "yml"
                    | "json"
                    | "service"
                    | "txt"
                    | "toml"
                    | "ini"
                    | "env"
                    | "pem"
                    | "crt"
                    | "py"
            )
        });
        if is_text_file && (gzip::has_magic(bytes) || bytes.starts_with(b"H4sI")) {
            let help = if layer.kind().is_ignition() {
                "set `compression` to `gzip`"
            } else {
                "set `encoding: gz+b64`"
            };
            let message = format!("{} is written still compressed", quote(&file.name));
            report
                .add(&rules::CONTENT_ENCODING, &file.holder, message, help)
                .severity(Severity::Warning);
        }
    }
}
