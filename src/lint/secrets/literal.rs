//! Tells a secret that is written out from a name, a lookup or the result of a command.

use std::collections::HashSet;
use std::ops::Range;

use crate::source::limits::Budget;
use crate::source::{Span, Src};
use crate::syntax::codec::text;
use crate::syntax::secret::{self, Found, Kind, MatchKind};
use crate::syntax::shell::{self, Command, Dialect, Operator, Script, Word, WordPart};
use crate::syntax::template;

/// Their arguments are patterns, prompts or names.
const SEARCHERS: [&str; 12] = [
    "grep", "egrep", "fgrep", "awk", "jq", "yq", "cut", "read", "test", "[", "case", "logger",
];
/// An option that takes the name of a secret that is stored elsewhere.
const LOOKUPS: [&str; 6] = [
    "--secret-id",
    "--secret",
    "--secret-name",
    "--name",
    "--names",
    "--id",
];
const PROGRAMS: [&str; 8] = [
    "python",
    "perl",
    "ruby",
    "node",
    "php",
    "pwsh",
    "powershell",
    "lua",
];
const PROGRAM_ENDINGS: [&str; 10] = [
    ".ts", ".py", ".pl", ".rb", ".js", ".php", ".ps1", ".lua", ".groovy", ".tf",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Shell,
    /// Python, PowerShell and the like, where only text in quotes is a value.
    Program,
    Settings,
}

impl Language {
    pub fn of(path: &str, content: &Src) -> Self {
        let start = &content.bytes()[..content.len().min(200)];
        let mut header = start.split(|&byte| byte == b'\n').take(3);
        let shebang = header.find(|line| line.starts_with(b"#!"));
        let is_marked = ["<powershell>", "<persist>", "#ps1", "#part-handler"]
            .iter()
            .any(|mark| text::starts_with_ignoring_case(start.trim_ascii_start(), mark));
        match shebang {
            Some(line) if PROGRAMS.iter().any(|name| text::contains(line, name)) => Self::Program,
            Some(_) => Self::Shell,
            None if is_marked || PROGRAM_ENDINGS.iter().any(|ending| path.ends_with(ending)) => {
                Self::Program
            }
            None if path.ends_with(".sh") => Self::Shell,
            None => Self::Settings,
        }
    }
}

pub struct Literal {
    pub span: Span,
    pub kind: Kind,
}

pub fn find(source: &Src, language: Language) -> Vec<Literal> {
    let mut found = secret::find(source.bytes());
    found.retain(|found| is_value(source, found, language));
    if language == Language::Shell && !found.is_empty() {
        let script = shell::parse(source, Dialect::Bash, &mut Budget::default());
        let values = Values::of(&script, source);
        found.retain(|found| match found.match_kind {
            MatchKind::Form => true,
            MatchKind::BareValue if is_in_a_program(&script, found.range.start) => false,
            _ => values.hold(&found.range),
        });
    }
    found
        .into_iter()
        .map(|found| Literal {
            span: source.span(found.range),
            kind: found.kind,
        })
        .collect()
}

/// Whether it stands in a here-document that is written to a program's file. The line above that names the file.
fn is_in_a_program(script: &Script, offset: usize) -> bool {
    let documents = &script.here_documents;
    let last = documents[..documents.partition_point(|body| body.span.start() <= offset)].last();
    last.filter(|body| offset < body.span.end())
        .is_some_and(|body| {
            let start = body.span.start().saturating_sub(1);
            let command = body.span.source.span(start..start).line();
            let is_program =
                |word: &str| PROGRAM_ENDINGS.iter().any(|ending| word.ends_with(ending));
            command.text().split([' ', '"', '\'', '<']).any(is_program)
        })
}

fn is_value(source: &Src, found: &Found, language: Language) -> bool {
    let span = source.span(found.range.clone());
    if found.kind == Kind::Sensitive
        || span.touches_hole()
        || template::is_placeholder(&span.text())
    {
        return false;
    }
    if found.match_kind == MatchKind::Form {
        return true;
    }
    let line = source.bytes()[source.line(span.position().0)].trim_ascii_start();
    let is_comment = ["#", "//", ";"]
        .iter()
        .any(|mark| line.starts_with(mark.as_bytes()));
    !is_comment && (language != Language::Program || found.match_kind != MatchKind::BareValue)
}

/// The stretches of a script whose text is used as it stands, in order.
struct Values(Vec<Range<usize>>);

impl Values {
    fn of(script: &Script, source: &Src) -> Self {
        let commands = script.commands();
        let looked_up = looked_up(&commands);
        let mut ranges = Vec::new();
        for command in commands {
            let program = program(command).unwrap_or_default();
            let is_name = |word: &&Word| {
                word.span
                    .text()
                    .split_once('=')
                    .is_some_and(|(name, _)| looked_up.contains(name))
            };
            if !SEARCHERS.contains(&program.as_str())
                && matches!(command.kind, shell::Kind::Simple { .. })
            {
                ranges.extend(
                    command
                        .words()
                        .filter(|word| !is_name(word))
                        .flat_map(literal_parts),
                );
            }
            for redirection in &command.redirections {
                if let Operator::HereDocument(index) = redirection.operator
                    && !PROGRAMS.iter().any(|name| program.starts_with(name))
                {
                    ranges.extend(
                        script
                            .here_documents
                            .get(index)
                            .into_iter()
                            .flat_map(literal_parts),
                    );
                }
            }
        }
        // A template's directives can stop the reader. Past that point the text alone decides.
        ranges.extend(script.stop.as_ref().map(|_| {
            script
                .body
                .iter()
                .flat_map(|chain| &chain.pipelines)
                .flatten()
                .last()
                .map_or(0, |last| last.span.end())..source.len()
        }));
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|next, kept| next.end <= kept.end);
        Self(ranges)
    }

    fn hold(&self, value: &Range<usize>) -> bool {
        let before = self.0.partition_point(|range| range.start <= value.start);
        self.0[..before]
            .last()
            .is_some_and(|range| value.start < range.end)
    }
}

fn program(command: &Command) -> Option<String> {
    let shell::Kind::Simple { words, .. } = &command.kind else {
        return None;
    };
    let mut names = words.iter().filter_map(Word::literal);
    Some(
        names
            .find(|name| name != "sudo")?
            .rsplit('/')
            .next()?
            .to_owned(),
    )
}

fn literal_parts(word: &Word) -> impl Iterator<Item = Range<usize>> {
    word.parts.iter().filter_map(|part| match part {
        WordPart::Bare(span) | WordPart::Quoted(span) => Some(span.range()),
        _ => None,
    })
}

/// The variables that are given to a store as the name of a secret.
fn looked_up(commands: &[&Command]) -> HashSet<String> {
    let mut names = HashSet::new();
    for command in commands {
        for (option, value) in command.words().zip(command.words().skip(1)) {
            if option
                .literal()
                .is_some_and(|option| LOOKUPS.contains(&&*option))
            {
                names.insert(
                    value
                        .span
                        .text()
                        .trim_matches(['"', '$', '{', '}'])
                        .to_owned(),
                );
            }
        }
    }
    names
}
