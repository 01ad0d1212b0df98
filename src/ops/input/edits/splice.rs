//! Puts a file's new content in place of the old one in a part's text. All else stays, comments included.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::agent::cloud_config::files::Encoding;
use crate::agent::ignition::resource::{self, Role};
use crate::boot::model::Content;
use crate::boot::{self, Arrival, Boot, GuestFile};
use crate::ops::input::listing::{self, Description, FragmentList};
use crate::ops::input::read::{ParseOptions, read};
use crate::payload::{self, Kind, Layer, Strategy};
use crate::source::limits::Budget;
use crate::source::{Quoting, Source, Span, Src, TextBuilder};
use crate::syntax::codec::{base64, data_url, gzip, text};
use crate::syntax::doc::yaml::{self, Layout};
use crate::syntax::doc::{Node, Style, Value, json};

pub struct Edit<'a> {
    pub path: &'a str,
    pub file: &'a GuestFile<'a>,
    pub content: &'a Src,
}

/// The parts of one folder, as they are written.
pub struct Parts<'a> {
    options: &'a ParseOptions<'a>,
    listed: Vec<(&'a Path, &'a Description)>,
    layers: Vec<Layer>,
}

#[derive(Clone, Copy, PartialEq)]
enum Spelling {
    AsBefore,
    /// On one line, and with nothing that a template would fill in.
    Safest,
}

/// A value of a part, and the pieces that take its place. A piece that is not a line of its file leads back to all of it.
struct Replacement {
    old: Span,
    new: Vec<(String, Span)>,
}

impl<'a> Parts<'a> {
    pub fn read(
        folder: &Path,
        list: &'a FragmentList,
        options: &'a ParseOptions<'a>,
    ) -> Result<Self> {
        let mut parts = Self {
            options,
            listed: Vec::new(),
            layers: Vec::new(),
        };
        for (content, description) in &list.entries {
            if let listing::Content::File(path) = content
                && path.starts_with(folder)
            {
                parts.listed.push((path, description));
                let layer = parts.parse(parts.layers.len(), &read(path, options.files)?);
                parts.layers.push(layer);
            }
        }
        Ok(parts)
    }

    fn parse(&self, index: usize, source: &Src) -> Layer {
        let (path, description) = self.listed[index];
        self.options
            .parse(source, Some(path), description.part(source))
    }

    /// Merges each Ignition config with the children that are encoded in it. Tells whether there were any.
    pub fn open_children(&mut self) -> bool {
        let mut has_any = false;
        for index in 0..self.layers.len() {
            let layer = &self.layers[index];
            let resolved = payload::resolve(layer).filter(|resolved| !resolved.is_sealed);
            let Some(resolved) =
                resolved.filter(|_| layer.kind() == Kind::Ignition && !layer.children().is_empty())
            else {
                continue;
            };
            let flat = Source::input(layer.raw().file(), resolved.config.to_json());
            (self.layers[index], has_any) = (self.parse(index, &flat), true);
        }
        has_any
    }

    pub fn boots(&self) -> Vec<Boot> {
        boots(&Vec::from_iter(&self.layers))
    }

    /// The new text of each part that changes, or an edit that cannot be carried and why.
    pub fn with<'e>(
        &self,
        edits: &'e [Edit],
    ) -> Result<HashMap<PathBuf, Src>, (&'e Edit<'e>, &'static str)> {
        let Some(first) = edits.first() else {
            return Ok(HashMap::new());
        };
        let mut failed = first;
        // `--var` would fill in a placeholder of the new text.
        let is_rendered = self
            .options
            .variables
            .is_some_and(|variables| !variables.is_empty());
        for spelling in [Spelling::AsBefore, Spelling::Safest]
            .into_iter()
            .skip(usize::from(is_rendered))
        {
            let mut replacements = Vec::new();
            for edit in edits {
                replacements.extend(replace(edit, spelling).map_err(|cause| (edit, cause))?);
            }
            replacements.sort_by_key(|one| one.old.start());
            let texts = Vec::from_iter(
                self.layers
                    .iter()
                    .map(|layer| spliced(&layer.source, &replacements)),
            );
            match self.first_astray(&texts, edits) {
                Some(edit) => failed = edit,
                None => {
                    let paths = self.listed.iter().map(|(path, _)| path.to_path_buf());
                    return Ok(paths
                        .zip(texts)
                        .filter_map(|(path, text)| Some((path, text?)))
                        .collect());
                }
            }
        }
        Err((
            failed,
            "its content there is shared through an alias, or stands inside a quoted or encoded document",
        ))
    }

    /// Reads the new texts back. They must give the edited files, and change nothing else.
    fn first_astray<'e>(&self, texts: &[Option<Src>], edits: &'e [Edit]) -> Option<&'e Edit<'e>> {
        let changed = texts
            .iter()
            .enumerate()
            .map(|(index, text)| Some(self.parse(index, text.as_ref()?)));
        let changed = Vec::from_iter(changed);
        let layers = Vec::from_iter(
            changed
                .iter()
                .zip(&self.layers)
                .map(|(new, old)| new.as_ref().unwrap_or(old)),
        );
        let (before, after) = (self.boots(), boots(&layers));
        let (old, new) = (boot::writes(&before), boot::writes(&after));
        let bytes = |file: Option<&GuestFile>| file?.bytes(&mut Budget::default());
        if let Some(edit) = edits
            .iter()
            .find(|edit| bytes(new.get(edit.path)).as_deref() != Some(edit.content.bytes()))
        {
            return Some(edit);
        }
        let edited: std::collections::HashSet<&str> = edits.iter().map(|edit| edit.path).collect();
        let mut others = old
            .iter()
            .filter(|(path, _)| !edited.contains(path.as_str()));
        let rest = |boot: &Boot| {
            let mut config = boot.config().clone();
            for key in ["write_files", "storage.files", "systemd.units"] {
                config.remove(key);
            }
            config
        };
        let is_same = others.all(|(path, file)| bytes(Some(file)) == bytes(new.get(path)))
            && before.iter().zip(&after).all(|(old, new)| {
                boot::outcome::first_difference(&rest(old), &rest(new)).is_none()
            })
            && layers
                .iter()
                .zip(&self.layers)
                .all(|(new, old)| new.template().is_some() == old.template().is_some());
        (!is_same).then_some(&edits[0])
    }
}

fn boots(layers: &[&Layer]) -> Vec<Boot> {
    Arrival::of_fragments(layers, &Strategy::CloudInit).boots(None)
}

/// `None` if none of the replacements, which are in order, is in this text.
fn spliced(source: &Src, replacements: &[Replacement]) -> Option<Src> {
    let mut own = replacements
        .iter()
        .filter(|one| one.old.source.id() == source.id())
        .peekable();
    own.peek()?;
    let (mut text, mut from) = (TextBuilder::new(&source.whole(), Quoting::Verbatim), 0);
    for Replacement { old, new } in own {
        text.copy(&source.span(from..old.start()));
        new.iter()
            .for_each(|(piece, origin)| text.escape(piece, origin));
        from = old.end();
    }
    text.copy(&source.span(from..source.len()));
    Some(text.finish())
}

fn replace(edit: &Edit, spelling: Spelling) -> Result<Vec<Replacement>, &'static str> {
    let (content, new) = changed_piece(edit)
        .ok_or("several entries make the file, and it changes more than the first or the last")?;
    match content {
        Content::CloudConfig(entry) => Ok(Vec::from_iter(in_write_files(entry, &new, spelling))),
        Content::Resource(node) => {
            in_resource(node, &new, spelling).ok_or("its entry has no `source`")
        }
        Content::Text(node) => {
            let text = new
                .source
                .text()
                .filter(|text| !text.is_empty())
                .ok_or("a unit must be UTF-8 text, and not empty")?;
            Ok(vec![scalar(node, text, &new, spelling)])
        }
        _ => Err("its entry has no content to replace"),
    }
}

/// The one piece of the file that the edit changes, and what that piece now is.
fn changed_piece<'a>(edit: &Edit<'a>) -> Option<(&'a Content, Span)> {
    let whole = edit.content.whole();
    let joined = |pieces: &[&'a Content]| {
        GuestFile {
            pieces: pieces.to_vec(),
            ..*edit.file
        }
        .bytes(&mut Budget::default())
    };
    let (&last, before) = edit.file.pieces.split_last()?;
    let start = joined(before)?;
    if whole.bytes().starts_with(&start) {
        return Some((last, whole.part(start.len()..whole.end())));
    }
    let (&first, after) = edit.file.pieces.split_first()?;
    let kept = whole.bytes().strip_suffix(&joined(after)?[..])?;
    Some((first, whole.part(0..kept.len())))
}

fn in_write_files(entry: &Node, new: &Span, spelling: Spelling) -> Option<Replacement> {
    let (old, encoding) = (entry.get("content")?, Encoding::of(entry));
    let mut bytes = new.bytes().to_vec();
    if encoding.has_gzip() {
        bytes = gzip::compress(&bytes);
    }
    if encoding.has_base64() {
        bytes = base64::encode(&bytes).into_bytes();
    }
    let is_tagged = matches!(old.value, Value::Bytes(_));
    if is_tagged || !text::is_text(&bytes) {
        let tag = if is_tagged { "" } else { "!!binary " };
        return Some(on_one_line(
            old,
            format!("{tag}\"{}\"", base64::encode(&bytes)),
            new,
        ));
    }
    let text = String::from_utf8_lossy(&bytes);
    Some(match encoding {
        Encoding::Plain => scalar(old, &text, new, spelling),
        _ => on_one_line(old, format!("\"{text}\""), new),
    })
}

fn in_resource(node: &Node, new: &Span, spelling: Spelling) -> Option<Vec<Replacement>> {
    let old = node.get("source")?;
    let stored = match resource::is_gzipped(node) {
        true => gzip::compress(new.bytes()),
        false => new.bytes().to_vec(),
    };
    let source = match (&old.value, str::from_utf8(&stored)) {
        // Butane's `inline`.
        (Value::Bytes(_), Ok(text)) => scalar(old, text, new, spelling),
        _ => on_one_line(old, format!("\"{}\"", data_url::shortest(&stored)), new),
    };
    let hash =
        resource::true_hash(node, Role::Contents, new.bytes()).zip(node.at("verification.hash"));
    let hash = hash.map(|(hash, old)| on_one_line(old, format!("\"{hash}\""), new));
    Some([source].into_iter().chain(hash).collect())
}

fn on_one_line(old: &Node, text: String, origin: &Span) -> Replacement {
    Replacement {
        old: old.span.written(),
        new: vec![(text, origin.clone())],
    }
}

/// `spell` puts a string in double quotes. Each line is a piece, so that a finding keeps its line.
fn quoted(old: &Node, text: &str, origin: &Span, spell: impl Fn(&Node) -> String) -> Replacement {
    let (mut new, mut start) = (vec![("\"".to_owned(), origin.part(0..0))], 0);
    for line in text.split_inclusive('\n') {
        let spelt = spell(&Node::string(origin, line));
        let spelt = spelt.trim();
        new.push((
            spelt[1..spelt.len() - 1].into(),
            origin.part(start..start + line.len()),
        ));
        start += line.len();
    }
    new.push(("\"".into(), origin.after()));
    Replacement {
        old: old.span.written(),
        new,
    }
}

/// A block stays a block, so that it can be read when it is unpacked again.
fn scalar(old: &Node, text: &str, origin: &Span, spelling: Spelling) -> Replacement {
    let (place, node) = (old.span.written(), Node::string(origin, text));
    if place.is_in_json() {
        return quoted(old, text, origin, json::compact);
    }
    let line = place.line();
    let indent = line
        .bytes()
        .iter()
        .take_while(|byte| b" -".contains(byte))
        .count();
    let written = yaml::write_value(&node, indent, &Layout::READABLE);
    let was_block = place.bytes().starts_with(b"|");
    let Some((header, _)) = written
        .split_once('\n')
        .filter(|_| was_block && written.starts_with(" |") && spelling == Spelling::AsBefore)
    else {
        let spell = |line: &Node| {
            yaml::write_value(
                &Node {
                    style: Style::Escaped,
                    ..line.clone()
                },
                0,
                &Layout::READABLE,
            )
        };
        return quoted(old, text, origin, spell);
    };
    let mut new = vec![(header.trim().to_owned(), origin.part(0..0))];
    for (start, line) in text::lines(text) {
        let margin = if line.is_empty() { 0 } else { indent + 2 };
        new.push((format!("\n{:margin$}", ""), origin.part(start..start)));
        new.push((line.into(), origin.part(start..start + line.len())));
    }
    Replacement { old: place, new }
}
