//! User-data in the strings of a program. Nothing is run, and only literals are read, so the text is always a guess.
//!
//! `literals` finds the strings, and `strings`, `cdk`, `shell` and `azure` say which of them are user-data.

pub mod azure;
mod cdk;
mod literals;
mod shell;
mod strings;

use super::context::Context;
use super::site::{Host, Site};
use crate::agent::header;
use crate::discover::signs;
use crate::source::Src;
use crate::syntax::codec::text::{contains, lines};
use literals::Language;

const HEADER: &str = "#cloud-config";
const PUT_TOGETHER: &str = "its program puts it together";

/// A program that has none of these is not read.
const MARKS: [&str; 10] = [
    HEADER,
    "\"ignition\"",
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
    /// A language whose strings we cannot tell from its code.
    Unknown,
    /// It has no extension, so its `#!` line says.
    Unnamed,
}

fn kind_of(path: &str) -> Option<Kind> {
    let mut steps = path.rsplit(['/', '\\']);
    let name = steps.next()?;
    // A test's strings are often wrong on purpose, and never boot.
    if steps
        .take(2)
        .any(|folder| matches!(folder, "test" | "tests" | "__tests__"))
        || name.starts_with("test_")
        || ["_test.", ".test.", ".spec.", "_spec."]
            .iter()
            .any(|mark| name.contains(mark))
    {
        return None;
    }
    Some(match name.rsplit('.').next()? {
        "go" => Kind::Strings(Language::Go),
        "py" => Kind::Strings(Language::Python),
        "ts" | "tsx" | "js" | "jsx" | "mjs" | "mts" => Kind::Strings(Language::TypeScript),
        "rb" | "Vagrantfile" => Kind::Strings(Language::Ruby),
        "bicep" => Kind::Strings(Language::Bicep),
        "sh" | "bash" => Kind::Shell,
        "java" | "kt" | "scala" | "groovy" | "cs" | "fs" | "rs" | "swift" | "php" | "pl"
        | "ps1" | "psm1" | "nix" | "ex" | "clj" | "jsonnet" | "libsonnet" | "cue" | "hcl"
        | "mk" | "Makefile" => Kind::Unknown,
        ending if ending == name && !signs::names_user_data(name) => Kind::Unnamed,
        _ => return None,
    })
}

pub fn may_be_program(path: &str) -> bool {
    kind_of(path).is_some()
}

pub fn is_named_as_one(path: &str) -> bool {
    kind_of(path).is_some_and(|kind| !matches!(kind, Kind::Unnamed))
}

pub fn sites(source: &Src, context: &mut Context) -> Vec<Site> {
    if !may_be_program(source.file()) || !MARKS.iter().any(|mark| contains(source.bytes(), mark)) {
        return Vec::new();
    }
    let sites = match kind_of(source.file()) {
        Some(Kind::Strings(Language::Bicep)) => azure::in_bicep(source, context),
        Some(Kind::Strings(language)) => in_strings(source, language, context),
        Some(Kind::Shell) => shell::sites(source, context),
        Some(Kind::Unnamed) => return in_script(source, context),
        Some(Kind::Unknown) if !source.bytes().starts_with(HEADER.as_bytes()) => {
            return finish(source, bare_headers(source));
        }
        Some(Kind::Unknown) | None => return Vec::new(),
    };
    finish(source, sites)
}

fn in_strings(source: &Src, language: Language, context: &mut Context) -> Vec<Site> {
    let literals = Vec::from_iter(literals::all(source.whole(), language));
    let calls = cdk::calls(source, &literals);
    let arguments = Vec::from_iter(calls.iter().map(|call| call.inside.clone()));
    let mut sites = strings::sites(&literals, &arguments, language, context);
    sites.extend(cdk::sites(&calls, &literals, language, context));
    sites
}

/// A script that stands in another host, such as a task of a playbook.
pub fn in_shell(script: &Src, context: &mut Context) -> Vec<Site> {
    finish(script, shell::sites(script, context))
}

/// The file that a setting or an option names, if it starts as user-data does.
pub fn named_file(path: &str, context: &mut Context) -> Option<Src> {
    let path = path
        .trim_start_matches("file://")
        .trim_start_matches("fileb://")
        .trim_start_matches('@');
    if !path.contains('.') || path.contains(char::is_whitespace) {
        return None;
    }
    let (_, file) = context.open(path)?;
    header::type_of(file.bytes()).and_then(|_| context.read(path))
}

fn in_script(source: &Src, context: &mut Context) -> Vec<Site> {
    let interpreter = source.first_line();
    let sites = match interpreter.bytes() {
        [b'#', b'!', rest @ ..] if contains(rest, "python") => {
            in_strings(source, Language::Python, context)
        }
        [b'#', b'!', rest @ ..] if contains(rest, "sh") => shell::sites(source, context),
        _ => return Vec::new(),
    };
    finish(source, sites)
}

/// A program in which none was found may still write a cloud-config, in a way that we cannot follow.
fn finish(source: &Src, sites: Vec<Site>) -> Vec<Site> {
    let sites = if sites.is_empty() {
        unread_headers(source, starts_string)
    } else {
        sites
    };
    sites.into_iter().map(Site::of_program).collect()
}

/// Those alone on their line, as in a string of many lines.
fn bare_headers(source: &Src) -> Vec<Site> {
    unread_headers(source, |before, after| {
        before.is_empty() && after.is_empty()
    })
}

/// A string that goes on behind the header is no mere mention of it.
fn starts_string(before: &[u8], after: &[u8]) -> bool {
    let is_quoted = matches!(before, [first, .., b'"' | b'\'' | b'`' | b'{' | b'('] if !b"#*/".contains(first))
        || matches!(before, [b'"' | b'\'' | b'`']);
    is_quoted && (after.is_empty() || after.starts_with(b"\\n") || before.starts_with(b"echo"))
}

/// `is_written` gets the text before and after a header, on its line.
fn unread_headers(source: &Src, is_written: fn(&[u8], &[u8]) -> bool) -> Vec<Site> {
    const SHEBANGS: [&str; 2] = ["#!/bin/bash", "#! /bin/bash"];
    const STARTS: [&str; 3] = [HEADER, "<powershell>", "/bin/bash"];
    let site = |(start, line): (usize, &str)| {
        if !STARTS.iter().any(|header| line.contains(header)) {
            return None;
        }
        let (before, after) = line
            .split_once(HEADER)
            .or(line.split_once("<powershell>"))
            .or(SHEBANGS
                .iter()
                .find_map(|shebang| line.split_once(shebang))
                .filter(|(before, _)| signs::names_user_data(before)))?;
        let header = source.span(start + before.len()..start + line.len() - after.len());
        (is_written(before.trim().as_bytes(), after.trim().as_bytes())
            && !after.contains("/etc/cloud/"))
        .then(|| Site::unread(Host::Program, &header, PUT_TOGETHER))
    };
    lines(source.text().unwrap_or_default())
        .filter_map(site)
        .collect()
}
