//! Where a line stands in its document, told from indentation alone, so that half-typed text and host files work.

use crate::agent::vocabulary::Language;

pub struct Line<'a> {
    /// Where its content starts, past the dashes of a list.
    indent: usize,
    pub key: Option<&'a str>,
    value: &'a str,
}

impl<'a> Line<'a> {
    pub fn of(text: &'a str) -> Self {
        let content = text.trim_start_matches([' ', '-']);
        let entry = content
            .split_once(": ")
            .or_else(|| Some((content.strip_suffix(':')?, "")));
        let (key, value) = if content.starts_with('#') {
            (None, None)
        } else {
            entry.unzip()
        };
        Self {
            indent: text.len() - content.len(),
            key,
            value: value.unwrap_or(content).trim(),
        }
    }

    pub fn has_key_at(&self, offset: usize) -> bool {
        self.key
            .is_some_and(|key| (self.indent..=self.indent + key.len()).contains(&offset))
    }

    fn is_blank(&self) -> bool {
        self.key.is_none() && (self.value.is_empty() || self.value.starts_with('#'))
    }

    /// The language of the document that it starts.
    fn header(&self) -> Option<Language> {
        match (self.key, self.value) {
            (None, "#cloud-config") => Some(Language::CloudConfig),
            (Some("variant"), "fcos" | "flatcar" | "openshift") => Some(Language::Butane),
            _ => None,
        }
    }
}

/// The language and the keys above `line`. `above` are the lines before it.
pub fn place<'a>(
    file_name: &str,
    above: &[&'a str],
    line: &Line,
) -> Option<(Language, Vec<&'a str>)> {
    let mut path = Vec::new();
    let mut indent = line.indent;
    for earlier in above.iter().rev().map(|text| Line::of(text)) {
        if earlier.indent == indent
            && let Some(language) = earlier.header()
        {
            path.reverse();
            return Some((language, path));
        }
        if earlier.is_blank() || earlier.indent >= indent {
            continue;
        }
        // Below a value, such as the `|` of a block, the text is not keys.
        if !earlier.value.is_empty() && !earlier.value.starts_with(['#', '&']) {
            return None;
        }
        path.push(earlier.key?);
        indent = earlier.indent;
    }
    path.reverse();
    Some((language_of_name(file_name)?, path))
}

fn language_of_name(name: &str) -> Option<Language> {
    match name.split_once('.').map_or(name, |(stem, _)| stem) {
        "autoinstall" => Some(Language::Autoinstall),
        "network-config" | "network_config" => Some(Language::NetworkConfig),
        _ => name.ends_with(".bu").then_some(Language::Butane),
    }
}
