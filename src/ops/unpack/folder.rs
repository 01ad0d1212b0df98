//! A payload as files. Every path made here is relative, and none collides with another, even ignoring case.

use std::collections::{HashMap, HashSet};

use crate::agent::header;
use crate::boot::{self, Boot};
use crate::diagnostic::wording::quote;
use crate::ops::manifest::{self, Compression, Entry, FILES, Manifest};
use crate::payload::compress::OutputPart;
use crate::payload::{self, Delivered, Kind, Layer};
use crate::source::limits::Budget;
use crate::syntax::codec::mime;

const MOST_NOTES: usize = 20;
const LONGEST_NAME: usize = 120;

/// Slash-separated paths and their content, with the manifest last.
pub type Folder = Vec<(String, Vec<u8>)>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Contents {
    Parts,
    /// Also the files that the payload would write.
    PartsAndFiles,
}

fn has_gzip_parts(payload: &Layer) -> bool {
    payload.parts().iter().any(|part| part.is_gzip_part())
}

/// The parts, with what is inside a gzip part in its place.
pub fn opened_parts(payload: &Layer) -> Vec<Delivered<'_>> {
    if has_gzip_parts(payload) {
        return payload::delivered(&[payload]);
    }
    payload.parts().into_iter().map(Delivered::bare).collect()
}

/// `stale` are the files that `files/` holds already. With a record, `pack` will not take them for new ones.
pub fn folder(
    payload: &Layer,
    contents: Contents,
    stale: &Folder,
    notes: &mut Vec<String>,
) -> Folder {
    let has_gzip_parts = has_gzip_parts(payload);
    let opened = opened_parts(payload);
    let mut taken = Names::default();
    taken
        .files
        .extend([manifest::FILE_NAME, FILES].map(str::to_owned));
    let (mut folder, mut entries) = (Folder::new(), Vec::new());
    for (number, part) in (1..).zip(&opened) {
        let file = taken.claim(&file_name(part, number, opened.len()));
        folder.push((file.clone(), part.layer.raw().bytes().to_vec()));
        entries.push(entry(part, file));
    }
    let mut manifest = Manifest::new(entries);
    stale
        .iter()
        .for_each(|(name, bytes)| manifest.record(name, bytes));
    if contents == Contents::PartsAndFiles {
        for (name, bytes) in placed_files(payload, notes) {
            manifest.record(&name[FILES.len()..], &bytes);
            folder.push((name, bytes));
        }
    }
    manifest.mime = payload.opened().kind() == Kind::Mime && !(has_gzip_parts && opened.len() == 1);
    // Gzip around Ignition is a choice that `pack` does not make by itself.
    let is_gzip = payload.shipped().kind() == Kind::Gzip && !payload.opened().kind().is_ignition();
    manifest.compression = is_gzip
        .then_some(Compression::Gzip)
        .or(has_gzip_parts.then_some(Compression::GzipParts));
    manifest.base64 = payload.kind() == Kind::Base64 && payload.name().is_none();
    folder.push((manifest::FILE_NAME.into(), manifest.to_yaml().into_bytes()));
    folder
}

fn entry(part: &Delivered, file: String) -> Entry {
    let layer = part.layer;
    let headers = OutputPart::of(part)
        .headers
        .into_iter()
        .map(|(name, value)| (name.into(), value.into()));
    let declared = layer
        .declared()
        .filter(|declared| mime::is_content_type(declared));
    Entry {
        file,
        content_type: declared
            .or(layer
                .content_type()
                .filter(|name| mime::is_content_type(name)))
            .map(str::to_owned),
        filename: part.filename().map(str::to_owned),
        headers: headers.collect(),
        verbatim: layer.kind() == Kind::Ignition
            || layer.label.saved_as.is_some()
            || layer.repairable_crlf().is_some(),
        vars: None,
    }
}

fn file_name(part: &Delivered, number: usize, total: usize) -> String {
    let given = part
        .filename()
        .or(part.layer.name())
        .and_then(|name| name.rsplit(['/', '\\']).next());
    let extension = match part.layer.kind() {
        Kind::CloudConfig | Kind::Archive | Kind::NetworkConfig | Kind::NODE_CONFIG => ".yaml",
        Kind::Script | Kind::Boothook => ".sh",
        Kind::Ignition | Kind::IGNITION_2 => ".ign",
        Kind::Butane => ".bu",
        _ if part.content_type() == header::PART_HANDLER => ".py",
        _ => ".txt",
    };
    match given
        .map(|name| safe_name(name.trim_start_matches(['.', '-'])))
        .filter(|name| name != "_")
    {
        Some(name) => name,
        None if total == 1 => format!("user-data{extension}"),
        None => format!("part-{number:03}{extension}"),
    }
}

/// One path segment that every file system takes as an ordinary file.
fn safe_name(name: &str) -> String {
    let is_safe = |character: char| !character.is_control() && !"/\\:*?\"<>|".contains(character);
    let safe: String = name
        .chars()
        .map(|character| if is_safe(character) { character } else { '_' })
        .collect();
    let safe = safe[..safe.floor_char_boundary(LONGEST_NAME)].trim_end_matches(['.', ' ']);
    let stem = safe.split('.').next().unwrap_or_default().to_lowercase();
    let is_device = matches!(stem.as_str(), "con" | "prn" | "aux" | "nul")
        || (stem.len() == 4
            && (stem.starts_with("com") || stem.starts_with("lpt"))
            && stem.ends_with(|c: char| c.is_ascii_digit()));
    if safe.is_empty() || is_device {
        format!("_{safe}")
    } else {
        safe.to_owned()
    }
}

#[derive(Default)]
struct Names {
    files: HashSet<String>,
    directories: HashSet<String>,
    /// The last suffix tried for a name, so that many equal names stay cheap.
    suffixes: HashMap<String, usize>,
}

impl Names {
    /// `path`, changed where it would meet an earlier file or directory.
    fn claim(&mut self, path: &str) -> String {
        let mut claimed = String::new();
        let mut segments = path.split('/').peekable();
        while let Some(segment) = segments.next() {
            let is_last = segments.peek().is_none();
            let wanted = format!("{claimed}{segment}");
            claimed = wanted.clone();
            let mut suffix = if is_last {
                self.suffixes.get(&wanted).copied().unwrap_or(1)
            } else {
                1
            };
            while self.files.contains(&claimed.to_lowercase())
                || (is_last && self.directories.contains(&claimed.to_lowercase()))
            {
                suffix += 1;
                claimed = format!("{wanted}~{suffix}");
            }
            if is_last {
                self.suffixes.insert(wanted, suffix);
                self.files.insert(claimed.to_lowercase());
            } else {
                self.directories.insert(claimed.to_lowercase());
                claimed.push('/');
            }
        }
        claimed
    }
}

/// Each guest file under a name that is safe here. `notes` gets those that had to change.
fn placed_files(payload: &Layer, notes: &mut Vec<String>) -> Folder {
    // systemd writes a dash in a mount unit's name as `\x2d`.
    let safe_segment = |segment: &str| {
        if cfg!(windows) {
            return safe_name(segment);
        }
        let safe = safe_name(&segment.replace('\\', "_"));
        if safe == segment.replace('\\', "_") {
            segment.to_owned()
        } else {
            safe
        }
    };
    let (mut files, mut taken) = (Folder::new(), Names::default());
    if payload
        .all()
        .iter()
        .any(|layer| layer.kind() == Kind::IGNITION_2)
    {
        notes.push(
            "the files of Ignition's spec 2 are not extracted; `convert --to butane` shows them"
                .into(),
        );
    }
    let (boots, mut budget) = (Boot::of_payload(payload, None), Budget::default());
    for (path, file) in boot::writes(&boots) {
        let Some(bytes) = file.bytes(&mut budget) else {
            let note = format!(
                "{} is fetched or filled in at boot, so it is not extracted",
                quote(&path)
            );
            notes.extend((notes.len() < MOST_NOTES).then_some(note));
            continue;
        };
        let segments: Vec<String> = path[1..].split('/').take(30).map(safe_segment).collect();
        let name = taken.claim(&format!("{FILES}/{}", segments.join("/")));
        if name[FILES.len()..] != path && notes.len() < MOST_NOTES {
            notes.push(format!("{} is written as {}", quote(&path), quote(&name)));
        }
        files.push((name, bytes));
    }
    files
}
