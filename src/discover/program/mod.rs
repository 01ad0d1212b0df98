//! User-data in the strings of a program. Nothing is run, and only literals are read, so the text is always a guess.
//!
//! `literals` finds the strings, and `strings`, `here_documents` and `azure` say which of them are user-data.

pub mod azure;
mod here_documents;
mod literals;
mod strings;

use super::context::Context;
use super::site::Site;
use crate::source::Src;
use crate::syntax::codec::text::contains;
use literals::Language;

/// A program that has none of these is not read.
const MARKS: [&str; 9] = [
    "#cloud-config",
    "serData",
    "ser_data",
    "ser-data",
    "serdata",
    "SER_DATA",
    "ustomData",
    "tartup",
    "variant: f",
];

#[derive(Clone, Copy)]
enum Kind {
    Strings(Language),
    Shell,
}

fn kind_of(path: &str) -> Option<Kind> {
    let name = path.rsplit(['/', '\\']).next()?;
    // A test's strings are often wrong on purpose, and never boot.
    if name.starts_with("test_")
        || ["_test.", ".test.", ".spec.", "_spec."]
            .iter()
            .any(|mark| name.contains(mark))
    {
        return None;
    }
    Some(match name.rsplit('.').next()? {
        "go" => Kind::Strings(Language::Go),
        "py" => Kind::Strings(Language::Python),
        "ts" | "js" | "mjs" | "mts" => Kind::Strings(Language::TypeScript),
        "rb" | "Vagrantfile" => Kind::Strings(Language::Ruby),
        "bicep" => Kind::Strings(Language::Bicep),
        "sh" | "bash" => Kind::Shell,
        _ => return None,
    })
}

pub fn is_program(path: &str) -> bool {
    kind_of(path).is_some()
}

pub fn sites(source: &Src, context: &mut Context) -> Vec<Site> {
    if !MARKS.iter().any(|mark| contains(source.bytes(), mark)) {
        return Vec::new();
    }
    let sites = match kind_of(source.file()) {
        Some(Kind::Strings(Language::Bicep)) => azure::in_bicep(source, context),
        Some(Kind::Strings(language)) => strings::sites(source, language, context),
        Some(Kind::Shell) => here_documents::sites(source, context),
        None => Vec::new(),
    };
    sites.into_iter().map(Site::drafted).collect()
}
