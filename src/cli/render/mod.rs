//! Output. It owns the structs that scripts see, and knows no single rule.
//!
//! Human output carries colour codes, which the stream drops unless it is a terminal. Users' text goes through
//! `printable` first.

pub mod diagnosis;
pub mod diff;
pub mod explain;
mod github;
pub mod gitlab;
pub mod human;
pub mod inspect;
pub mod patch;
mod sarif;
pub mod size;
pub mod state;
pub mod test;
pub mod timeline;
pub mod validation;

use anstream::adapter::strip_str;
use anstyle::{AnsiColor, Style};
use serde::Serialize;

use crate::diagnostic::wording::printable;
use crate::ops::finding::Finding;

/// The `version` of every JSON report.
const JSON_VERSION: u32 = 1;
/// Human output lists no more than this of anything; JSON has it all.
const MOST_ROWS: usize = 200;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const RED: Style = AnsiColor::Red.on_default();
const GREEN: Style = AnsiColor::Green.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();

fn paint(style: Style, text: &str) -> String {
    format!("{style}{text}{style:#}")
}

pub fn without_colour(text: &str) -> String {
    strip_str(text).to_string()
}

/// A user's text as one printable line of bounded length.
fn shown(text: &str) -> String {
    let cut = text.floor_char_boundary(240);
    printable(&text[..cut]) + if cut < text.len() { "…" } else { "" }
}

/// A list of JSON in which each finding's entry is built only while it is written, since there may be very many.
struct Entries<'a, F>(&'a [Finding], F);

impl<F: Fn(&Finding) -> serde_json::Value> Serialize for Entries<'_, F> {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.0.iter().map(&self.1))
    }
}

/// `members` after the version, as indented JSON.
pub fn json_report(members: serde_json::Value) -> String {
    let mut report = serde_json::Map::from_iter([("version".to_owned(), JSON_VERSION.into())]);
    if let serde_json::Value::Object(members) = members {
        report.extend(members);
    }
    format!("{:#}\n", serde_json::Value::Object(report))
}
