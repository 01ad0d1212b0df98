//! The here-documents of a shell script that makes user-data, and the files that it gives to a cloud's command line.

use crate::discover::context::Context;
use crate::discover::signs;
use crate::discover::site::{Host, Site};
use crate::discover::text;
use crate::payload::{self, Kind};
use crate::source::{Span, Src};
use crate::syntax::codec::text::contains;
use crate::syntax::shell::{self, Dialect, Operator, Script};

/// Each is looked for in every here-document.
const MOST_REPLACED: usize = 32;

pub fn sites(source: &Src, context: &mut Context) -> Vec<Site> {
    let script = shell::parse(source, Dialect::Bash, &mut context.budget);
    let (mut sites, replaced) = (named_files(&script, context), replaced_words(source));
    for redirection in script
        .commands()
        .iter()
        .flat_map(|command| &command.redirections)
    {
        let Operator::HereDocument(number) = redirection.operator else {
            continue;
        };
        let (line, body) = (redirection.span.line(), &script.here_documents[number]);
        let text = body.text();
        let is_script = text.bytes().starts_with(b"#!/") && signs::names_user_data(&line.text());
        let is_for_ignition = (text.bytes().starts_with(b"variant:")
            && payload::kind_of(&text) == Kind::Butane)
            || (text.bytes().starts_with(b"{")
                && contains(line.bytes(), ".ign")
                && contains(text.bytes(), "\"ignition\""));
        // There it is the image's own configuration.
        if contains(line.bytes(), "/etc/cloud/")
            || !(is_script || is_for_ignition || signs::has_header_and_more(text.bytes()))
        {
            continue;
        }
        let site = Site::of_text(
            Host::Program,
            &body.span,
            replaced
                .iter()
                .fold(text, |text, word| text::with_holes_for(&text, word))
                .with_missing_lines(),
        );
        sites.push(if is_appended_to(&line, context) {
            site.into_piece()
        } else {
            site
        });
    }
    sites
}

/// The names in capitals that the script replaces, as in `sed s/NAME/web/`.
fn replaced_words(source: &Src) -> Vec<&str> {
    let is_name = |word: &&str| {
        word.len() > 2
            && word
                .chars()
                .all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
    };
    let commands = source
        .text()
        .unwrap_or_default()
        .lines()
        .filter(|line| line.contains("sed "));
    commands
        .flat_map(|line| line.split(['/', '|']))
        .filter(is_name)
        .take(MOST_REPLACED)
        .collect()
}

/// Whether later lines add to the file that this one writes.
fn is_appended_to(line: &Span, context: &mut Context) -> bool {
    let (text, later) = (line.text(), line.source.span(line.end()..line.source.len()));
    let target = text
        .split_once('>')
        .and_then(|(_, rest)| rest.trim_start_matches('>').split_whitespace().next());
    let Some(target) = target.filter(|_| context.budget.spend_bytes(later.range().len()).is_ok())
    else {
        return false;
    };
    later
        .text()
        .split(">>")
        .skip(1)
        .any(|rest| rest.trim_start().starts_with(target))
}

/// As in `--user-data file://boot.sh`, `--user-data=boot.sh` and `--metadata-from-file startup-script=boot.sh`.
fn named_files(script: &Script, context: &mut Context) -> Vec<Site> {
    let mut sites = Vec::new();
    for statement in script.statements() {
        for (index, word) in statement.words.iter().enumerate() {
            let Some(option) = word.literal().filter(|text| text.starts_with("--")) else {
                continue;
            };
            let next = statement.words.get(index + 1);
            let (name, value, span) = match (option.split_once('='), next) {
                (Some((name, value)), _) => (name, value.into(), &word.span),
                (None, Some(next)) => (&*option, next.literal().unwrap_or_default(), &next.span),
                (None, None) => continue,
            };
            for path in paths_of_user_data(name, &value) {
                let file = super::named_file(path, context);
                sites.extend(file.map(|file| Site::of_text(Host::Program, span, file)));
            }
        }
    }
    sites
}

fn paths_of_user_data<'a>(option: &str, value: &'a str) -> Vec<&'a str> {
    if option != "--metadata-from-file" {
        return Vec::from_iter(signs::names_user_data(option).then_some(value));
    }
    let entries = value.split(',').filter_map(|entry| entry.split_once('='));
    entries
        .filter_map(|(key, path)| signs::names_user_data(key).then_some(path))
        .collect()
}
