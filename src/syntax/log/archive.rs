//! What logs come in: gzip, the archive of `cloud-init collect-logs`, and the JSON of a console or a journal.

use std::io::Read;
use std::rc::Rc;

use serde::Deserialize;

use crate::source::limits::{Budget, LOG_BYTES, Limit};
use crate::syntax::codec::{base64, gzip};

/// The rest of the archive is configuration, and the user-data itself.
const MEMBERS: [&str; 4] = [
    "cloud-init.log",
    "cloud-init-output.log",
    "status.json",
    "journal.txt",
];
const TAR_MAGIC_AT: usize = 257;

#[derive(Deserialize)]
struct Console {
    #[serde(rename = "Output", alias = "output", alias = "contents")]
    output: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
struct JournalEntry {
    message: serde_json::Value,
    #[serde(default)]
    syslog_identifier: String,
}

pub fn each_log(
    name: &str,
    bytes: &[u8],
    take: &mut dyn FnMut(Rc<str>, &str),
) -> Result<(), String> {
    let over = || format!("{}; {}", Limit::Log.message(), Limit::Log.help());
    if bytes.len() > LOG_BYTES {
        return Err(over());
    }
    let plain;
    let bytes = if gzip::has_magic(bytes) {
        plain = gzip::decompress(
            bytes,
            gzip::Reader::Python,
            &mut Budget::of_bytes(LOG_BYTES),
        )
        .map_err(|error| match error {
            gzip::Error::Over(_) => over(),
            gzip::Error::Damaged(cause) => format!("{cause}; copy the file from the machine again"),
        })?;
        &plain
    } else {
        bytes
    };
    if bytes
        .get(TAR_MAGIC_AT..)
        .is_some_and(|rest| rest.starts_with(b"ustar"))
    {
        return members(name, bytes, take).map_err(|error| {
            format!(
                "the archive is damaged ({}); copy it from the machine again",
                error.kind()
            )
        });
    }
    text(name.into(), bytes, take);
    Ok(())
}

fn members(name: &str, bytes: &[u8], take: &mut dyn FnMut(Rc<str>, &str)) -> std::io::Result<()> {
    for entry in tar::Archive::new(bytes).entries()? {
        let mut entry = entry?;
        let path = entry.path()?;
        let Some(member) = MEMBERS.into_iter().find(|member| path.ends_with(member)) else {
            continue;
        };
        let mut content = Vec::new();
        // A sparse member may claim any size.
        (&mut entry)
            .take(bytes.len() as u64)
            .read_to_end(&mut content)?;
        text(format!("{name}/{member}").into(), &content, take);
    }
    Ok(())
}

fn text(name: Rc<str>, bytes: &[u8], take: &mut dyn FnMut(Rc<str>, &str)) {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    // The API gives base64, which the command decodes. Azure's command prints one JSON string.
    match serde_json::from_str(&text)
        .map(|console: Console| console.output)
        .or_else(|_| serde_json::from_str(&text))
    {
        Ok::<String, _>(output) => take(
            name,
            &base64::decode_pasted(output.as_bytes())
                .map_or(output, |plain| String::from_utf8_lossy(&plain).into()),
        ),
        Err(_) => take(name, journal(&text).as_deref().unwrap_or(&text)),
    }
}

/// `journalctl -o json`, as the lines that it would print otherwise.
fn journal(text: &str) -> Option<String> {
    let line = |line: &str| {
        let entry: JournalEntry = serde_json::from_str(line).ok()?;
        let message = entry
            .message
            .as_str()
            .unwrap_or_default()
            .replace('\n', " ");
        Some(format!("[0.0] {}[0]: {message}", entry.syslog_identifier))
    };
    line(text.lines().next()?)?;
    Some(
        text.lines()
            .map(|own| line(own).unwrap_or_default() + "\n")
            .collect(),
    )
}
