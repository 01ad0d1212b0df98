//! Unit files, as Ignition's parser reads them, and systemd's escaping of paths.

use std::ops::Range;

const LONGEST_LINE: usize = 2047;

/// Whether an `[Install]` section has an option, or the line that is not unit syntax and why.
pub fn has_install_option(text: &str) -> Result<bool, (Range<usize>, &'static str)> {
    let (mut section, mut installs, mut continues, mut next) = (None, false, false, 0);
    for raw in text.split('\n') {
        let range = next..next + raw.len();
        next = range.end + 1;
        if raw.len() > LONGEST_LINE {
            return Err((range, "a line is 2,048 bytes or longer"));
        }
        let line = raw.trim();
        let is_continuation = std::mem::replace(&mut continues, raw.ends_with('\\'));
        // Before the first section, everything up to a bracket or a comment is skipped.
        let line = if section.is_none() {
            line.find(['[', '#', ';']).map_or("", |at| &line[at..])
        } else {
            line
        };
        if is_continuation || line.is_empty() || line.starts_with(['#', ';']) {
            continue;
        }
        match line.strip_prefix('[').map(|rest| rest.split_once(']')) {
            Some(Some((name, ""))) => section = Some(name),
            Some(Some(_)) => return Err((range, "text follows a section header")),
            Some(None) => return Err((range, "a section header has no `]`")),
            None if line.contains('=') => installs |= section == Some("Install"),
            None => {
                return Err((
                    range,
                    "a line is neither a section, a comment nor `Name=value`",
                ));
            }
        }
    }
    Ok(installs)
}

pub fn values<'a>(text: &'a str, option: &'a str) -> impl Iterator<Item = &'a str> {
    let options = text.lines().filter_map(|line| line.split_once('='));
    options
        .filter(move |(name, _)| name.trim() == option)
        .map(|(_, value)| value.trim())
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Piece {
    Own,
    DropIn,
}

/// The system unit that a file at this path is, or adds to.
pub fn unit_at(path: &str) -> Option<(&str, Piece)> {
    let (root, name) = path.split_once("/systemd/system/")?;
    if !["/etc", "/run", "/lib", "/usr/lib", "/usr/local/lib"].contains(&root) {
        return None;
    }
    match name.split_once('/') {
        Some((folder, _)) => Some((folder.strip_suffix(".d")?, Piece::DropIn)),
        None => Some((name, Piece::Own)),
    }
}

/// As `systemd-escape --path`.
pub fn escape_path(path: &str) -> String {
    let joined = path
        .split('/')
        .filter(|segment| !segment.is_empty())
        .collect::<Vec<_>>()
        .join("/");
    let escape = |(index, byte): (usize, u8)| match byte {
        b'/' => "-".into(),
        _ if byte.is_ascii_alphanumeric()
            || b":_".contains(&byte)
            || (byte == b'.' && index > 0) =>
        {
            char::from(byte).to_string()
        }
        _ => format!("\\x{byte:02x}"),
    };
    if joined.is_empty() {
        "-".into()
    } else {
        joined.bytes().enumerate().map(escape).collect()
    }
}

/// Whether enabling the unit does anything.
pub fn installs(text: &str) -> bool {
    let has = |option| values(text, option).any(|value| !value.is_empty());
    ["WantedBy", "RequiredBy", "UpheldBy", "Alias", "Also"]
        .into_iter()
        .any(has)
}
