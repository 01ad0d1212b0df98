//! `userdata terraform`: the program of a `data "external"` block.
//!
//! A query becomes a command line, so both reach the same operations with the same checks on their options.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use clap::{ArgAction, Parser};
use serde::Deserialize;
use serde_json::json;

use super::fragments::{self, Fragments, Label};
use super::options::Defaults;
use super::{
    Cli, Command, Outcome, Refusal, compress, inputs, io, pack, refusal, size_check, unpack,
};
use crate::codec::{base64, digest, text};
use crate::diagnostic::Severity;
use crate::doc::Node;
use crate::format::header;
use crate::pack::Packed;
use crate::payload::Kind;
use crate::payload::{Carrier, Layer};
use crate::render;
use crate::render::size::Verdict;
use crate::render::{Finding, human};
use crate::size::{Measure, Status};
use crate::source::Source;
use crate::wording::{self, count, quote};

const COMMANDS: [&str; 5] = ["pack", "compress", "validate", "size-check", "unpack"];
const INPUTS: [&str; 4] = ["files", "parts", "content", "content_base64"];
/// Options about where and how output goes, which the result decides here.
const NOT_IN_A_QUERY: [&str; 6] = ["output", "format", "files", "list", "breakdown", "help"];
const MOST_LINES: usize = 50;

/// As a `part` block of `cloudinit_config`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct QueryPart {
    content: String,
    content_type: Option<String>,
    filename: Option<String>,
    merge_type: Option<String>,
}

#[derive(Default)]
struct Answer {
    bytes: Vec<u8>,
    /// The resource must get the base64 as its text.
    is_base64: bool,
    measure: Option<Measure>,
    warnings: Vec<String>,
}

impl Answer {
    fn of(packed: Packed, findings: &[Finding]) -> Self {
        Self {
            bytes: packed.form.bytes,
            is_base64: packed.is_base64,
            measure: packed.measure,
            warnings: warnings(findings),
        }
    }
}

/// Terraform shows nothing of a successful run, so a note that asks for action travels with the warnings.
fn warnings(findings: &[Finding]) -> Vec<String> {
    let matters =
        |finding: &&Finding| finding.severity > Severity::Note || finding.place.file.is_empty();
    findings
        .iter()
        .filter(matters)
        .take(MOST_LINES)
        .map(human::line)
        .collect()
}

pub fn run() -> Result<Outcome> {
    io::set_colour(clap::ColorChoice::Never);
    let query = inputs::json_document(&io::read_text(Path::new("-"))?)
        .map_err(|cause| anyhow!(cause))
        .context("reading the query")?;
    let answer = answer(&query).map_err(|error| match error.downcast::<Refusal>() {
        // Snippets would be wrapped beyond reading in Terraform's box.
        Ok(Refusal { findings, message }) => {
            let mut serious: Vec<_> = findings
                .iter()
                .filter(|finding| finding.severity > Severity::Note)
                .collect();
            serious.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
            serious
                .iter()
                .take(MOST_LINES)
                .for_each(|finding| io::tell(&(human::line(finding) + "\n")));
            refusal(if findings.is_empty() {
                message
            } else {
                "the user-data has the problems above".into()
            })
        }
        Err(other) => other,
    })?;
    let encoded = base64::encode(&answer.bytes);
    let as_text = str::from_utf8(&answer.bytes)
        .ok()
        .filter(|text| text::is_text(text.as_bytes()))
        .unwrap_or_default();
    let number = |value: Option<i64>| value.map(|value| value.to_string()).unwrap_or_default();
    let result = json!({
        "base64": encoded, "text": if answer.is_base64 { &encoded } else { as_text }, "sha256": digest::sha256(&answer.bytes),
        "bytes": answer.bytes.len().to_string(), "limit": number(answer.measure.and_then(|measure| Some(measure.provider.limit? as i64))),
        "headroom": number(answer.measure.and_then(|measure| measure.headroom)), "warnings": answer.warnings.join("\n"),
    });
    io::print(&format!("{result}\n"))?;
    Ok(Outcome::Fine)
}

fn command_line(query: &Node) -> Result<Vec<String>> {
    let name = query
        .filled("command")
        .and_then(Node::as_str)
        .unwrap_or("pack")
        .replace('_', "-");
    let definition = super::command();
    let Some(command) = definition
        .find_subcommand(&name)
        .filter(|_| COMMANDS.contains(&name.as_str()))
    else {
        bail!(
            "unknown command {}; use {}",
            quote(&name),
            wording::either(COMMANDS)
        );
    };
    let options = command
        .get_arguments()
        .filter_map(|option| Some((option.get_long()?.replace('-', "_"), option)));
    let options: Vec<_> = options
        .filter(|(key, _)| !NOT_IN_A_QUERY.contains(&key.as_str()))
        .collect();
    let mut line = vec!["userdata".to_owned(), name.clone(), "-".into()];
    for entry in query
        .entries()
        .iter()
        .filter(|entry| entry.name() != "command" && !INPUTS.contains(&entry.name()))
    {
        let (key, value) = (entry.name(), entry.value.label());
        let Some((_, option)) = options.iter().find(|(known, _)| known == key) else {
            let known = options
                .iter()
                .map(|(key, _)| key.as_str())
                .chain(INPUTS)
                .chain(["command"]);
            let hint = wording::nearest(key, known.clone()).map_or_else(
                || format!("use {}", wording::either(known)),
                |near| format!("did you mean `{near}`?"),
            );
            bail!("unknown query key {} for `{name}`; {hint}", quote(key));
        };
        let flag = format!("--{}", key.replace('_', "-"));
        match (option.get_action(), value.as_str()) {
            _ if entry.value.is_null() => {}
            (ArgAction::SetTrue, "false") if key == "gzip" => line.push("--no-gzip".into()),
            (_, "") | (ArgAction::SetTrue, "false") => {}
            (ArgAction::SetTrue, "true") => line.push(flag),
            (ArgAction::SetTrue, _) => bail!("`{key}` must be true or false"),
            (ArgAction::Append, list) if list.starts_with('[') => {
                let items: Vec<String> = serde_json::from_str(list)
                    .with_context(|| format!("`{key}` is not a JSON list of strings"))?;
                line.extend(items.iter().map(|item| format!("{flag}={item}")));
            }
            _ => line.push(format!("{flag}={value}")),
        }
    }
    line.dedup();
    Ok(line)
}

/// The inputs in the order `content`, `files`, `parts`, which is `ct_config`'s content and then its snippets.
fn read_inputs(query: &Node, files_dir: Option<&Path>, kind: Option<Kind>) -> Result<Fragments> {
    let given = |key: &str| query.filled(key).map(Node::label);
    let untyped = |filename| Label {
        filename,
        declared: None,
        headers: Vec::new(),
        carrier: Carrier::Argument,
    };
    let mut fragments = Fragments::new(files_dir, kind);
    if let Some(content) = given("content") {
        fragments.add(&Source::input("content", content), None, untyped(None))?;
    }
    if let Some(encoded) = given("content_base64") {
        let bytes = base64::decode_pasted(encoded.as_bytes())
            .context("`content_base64` is not base64; use `filebase64()` or `base64encode()`")?;
        fragments.add(&Source::input("content_base64", bytes), None, untyped(None))?;
    }
    let files: Option<Vec<PathBuf>> = given("files")
        .map(|list| serde_json::from_str(&list))
        .transpose()
        .context("`files` must be `jsonencode` of a list of paths")?;
    fragments.add_arguments(&files.unwrap_or_default())?;
    let parts: Option<Vec<QueryPart>> = given("parts")
        .map(|list| serde_json::from_str(&list))
        .transpose()
        .context("`parts` must be `jsonencode` of a list of objects")?;
    // An empty part is how a module leaves one out on a condition.
    for (number, part) in (1..)
        .zip(parts.unwrap_or_default())
        .filter(|(_, part)| !part.content.trim().is_empty())
    {
        let [declared, filename, merge_type] = [part.content_type, part.filename, part.merge_type]
            .map(|text| text.filter(|text| !text.is_empty()));
        let name = filename.clone().unwrap_or_else(|| format!("part {number}"));
        let declared = declared
            .map(|text| fragments::content_type(text.split(';').next().unwrap_or_default().trim()))
            .transpose()
            .context(name.clone())?;
        let merge_type = merge_type
            .map(|text| pack::merge_type(&text))
            .transpose()
            .map_err(|cause| anyhow!("{name}: `merge_type`: {cause}"))?;
        let headers = merge_type
            .map(|value| ("Merge-Type".to_owned(), value))
            .into_iter()
            .collect();
        fragments.add(
            &Source::input(name, part.content),
            None,
            Label {
                declared: declared.filter(|name| name != header::PLAIN),
                headers,
                ..untyped(filename)
            },
        )?;
    }
    if fragments.layers.is_empty() {
        bail!(
            "the query has no input; set {}",
            wording::either_quoted(INPUTS)
        );
    }
    Ok(fragments)
}

fn only(fragments: Fragments) -> Result<Layer> {
    let total = fragments.layers.len();
    let layer = fragments.layers.into_iter().next().filter(|_| total == 1);
    layer
        .map(|layer| Layer {
            name: None,
            ..layer
        })
        .with_context(|| {
            format!(
                "this command takes one payload, and the query has {}; use `pack`",
                count(total, "input")
            )
        })
}

fn answer(query: &Node) -> Result<Answer> {
    if !query.is_map() {
        bail!("the query must be a JSON object");
    }
    let parsed = Cli::try_parse_from(command_line(query)?).map_err(|error| {
        let text = render::without_colour(&error.render().to_string());
        let lines = text
            .lines()
            .map(str::trim)
            .take_while(|line| !line.starts_with("Usage") && !line.starts_with("For more"));
        anyhow!(
            "{}",
            lines
                .filter(|line| !line.is_empty())
                .collect::<Vec<_>>()
                .join("; ")
                .trim_start_matches("error: ")
        )
    })?;
    match parsed.command {
        Command::Pack(args) => {
            let checking = Defaults::new(&args.check).for_file(None)?;
            let (packed, findings) = pack::build(
                &args,
                &checking,
                &read_inputs(query, checking.files_dir.as_deref(), None)?,
            )?;
            Ok(Answer::of(packed, &findings))
        }
        Command::Compress(args) => {
            let (packed, findings, _) = compress::build(
                &args,
                &only(read_inputs(
                    query,
                    args.selection.files_dir.as_deref(),
                    None,
                )?)?,
            )?;
            Ok(Answer::of(packed, &findings))
        }
        Command::Unpack(args) => {
            let (bytes, warning) = unpack::extract(
                &args,
                &only(read_inputs(
                    query,
                    args.selection.files_dir.as_deref(),
                    None,
                )?)?,
            )?;
            Ok(Answer {
                bytes,
                warnings: warning.map(str::to_owned).into_iter().collect(),
                ..Answer::default()
            })
        }
        Command::SizeCheck(args) => size(
            &args,
            &only(read_inputs(
                query,
                args.selection.files_dir.as_deref(),
                None,
            )?)?,
        ),
        Command::Validate(args) => {
            let checking = Defaults::new(&args.check).for_file(None)?;
            let fragments = read_inputs(query, checking.files_dir.as_deref(), args.kind())?;
            let layers: Vec<&Layer> = fragments.layers.iter().collect();
            let checked: Vec<_> = layers
                .chunks(if args.together { layers.len() } else { 1 })
                .map(|group| args.check(group, &checking, false))
                .collect();
            let findings: Vec<Finding> = checked
                .iter()
                .flat_map(|each| each.findings.clone())
                .collect();
            if checked.iter().any(|each| each.fails) {
                return Err(Refusal {
                    findings,
                    message: String::new(),
                }
                .into());
            }
            let bytes = if let [only] = layers[..] {
                only.shipped().raw.bytes().to_vec()
            } else {
                Vec::new()
            };
            Ok(Answer {
                bytes,
                warnings: warnings(&findings),
                ..Answer::default()
            })
        }
        _ => bail!("use {}", wording::either(COMMANDS)),
    }
}

fn size(args: &size_check::Args, root: &Layer) -> Result<Answer> {
    let sized = size_check::measure(args, root)?;
    let verdicts = || sized.verdicts.iter().filter(|_| args.names_a_limit());
    let sentence = |verdict: &Verdict| {
        let help = verdict
            .help
            .as_ref()
            .map(|help| format!("; {help}"))
            .unwrap_or_default();
        format!(
            "{}: {} is {} {}{help}",
            sized.file,
            count(verdict.measure.bytes, "byte"),
            verdict.status.name(),
            verdict.measure.limit_in_words()
        )
    };
    if let Some(over) = verdicts().find(|verdict| args.fails(verdict)) {
        return Err(refusal(sentence(over)));
    }
    Ok(Answer {
        bytes: if sized.was_base64 {
            args.selection.choose(root)?.shipped()
        } else {
            root
        }
        .raw
        .bytes()
        .to_vec(),
        measure: verdicts()
            .map(|verdict| verdict.measure)
            .min_by_key(|measure| measure.headroom.unwrap_or(i64::MAX)),
        warnings: verdicts()
            .filter(|verdict| verdict.status != Status::Ok)
            .map(sentence)
            .collect(),
        is_base64: false,
    })
}
