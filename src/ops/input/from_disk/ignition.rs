//! Files from disk as an Ignition config. Ignition makes accounts and mounts before any file, so none has to wait.

use std::collections::HashSet;

use serde_json::{Value as Json, json};

use super::local::LocalFile;
use crate::agent::ignition::Spec;
use crate::boot::{Boot, new_folders};
use crate::diagnostic::{Report, rules};
use crate::payload::Layer;
use crate::source::{Quoting, TextBuilder};
use crate::syntax::codec::data_url;

/// `boot` is that of the other fragments, and `spec` the one that is asked for.
pub fn fragment(
    local: &[LocalFile],
    boot: Option<&Boot>,
    spec: Option<Spec>,
    problems: &mut Report,
) -> Layer {
    let spec = spec.or(boot.and_then(|boot| boot.spec)).unwrap_or(Spec(0));
    if let Some(file) = local
        .iter()
        .find(|file| file.mode > 0o777 && spec < Spec(6))
    {
        let message = format!("spec {spec} drops the setuid, setgid and sticky bits of this mode");
        let help = "remove them, or pass `--ignition-version 3.6`";
        problems.add(&rules::CANNOT_CONVERT, &file.wanted.span, message, help);
    }
    let start = &local[0].wanted.span;
    let mut text = TextBuilder::new(start, Quoting::Bare);
    text.escape(
        &format!(r#"{{"ignition":{{"version":"{spec}"}},"storage":{{"files":["#),
        start,
    );
    // A config that we cannot see may have said `gzip` of the same path.
    let has_unknown_parent = boot.is_some_and(|boot| !boot.is_complete());
    let compression = if has_unknown_parent {
        r#""compression":"","#
    } else {
        ""
    };
    for (index, file) in local.iter().enumerate() {
        let mut entry = node(file.path.as_str(), file);
        entry["overwrite"] = json!(true);
        // Without a mode, Ignition's validator warns.
        entry["mode"] = json!(file.mode);
        let (comma, entry) = (if index > 0 { "," } else { "" }, entry.to_string());
        let open = entry.strip_suffix('}').unwrap_or_default();
        text.escape(
            &format!(r#"{comma}{open},"contents":{{{compression}"source":"#),
            &file.wanted.span,
        );
        text.escape(
            &format!("\"{}\"", data_url::base64(file.content.bytes())),
            &file.content.whole(),
        );
        text.escape("}}", &file.wanted.span);
    }
    text.escape(
        &format!(r#"],"directories":{}}}}}"#, directories(local, boot)),
        start,
    );
    super::parse(&text.finish())
}

fn node(path: &str, file: &LocalFile) -> Json {
    let mut node = json!({"path": path});
    for (key, name) in ["user", "group"].into_iter().zip(file.owner()) {
        let Some(name) = name else { continue };
        node[key] = name
            .parse::<u32>()
            .map_or(json!({"name": name}), |id| json!({"id": id}));
    }
    node
}

fn directories(local: &[LocalFile], boot: Option<&Boot>) -> Json {
    let declared = boot.into_iter().flat_map(Boot::files);
    let mounted = boot.into_iter().flat_map(Boot::mounts);
    let mut listed: HashSet<&str> = declared
        .filter_map(|(_, file)| file.path.known())
        .chain(mounted.filter_map(|(_, mount)| mount.point.as_ref()?.known()))
        .map(|path| path.as_str())
        .collect();
    let mut directories = Vec::new();
    for file in local.iter().filter(|file| file.owner() != [None, None]) {
        let user = file.owner()[0].unwrap_or("root");
        let folders = new_folders(&file.path, user, boot.and_then(|boot| boot.home_of(user)));
        for folder in folders.into_iter().filter(|folder| listed.insert(folder)) {
            let mut entry = node(folder, file);
            entry["mode"] = json!(0o755);
            directories.push(entry);
        }
    }
    Json::Array(directories)
}
