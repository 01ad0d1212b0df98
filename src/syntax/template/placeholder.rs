//! Values that stand for something else, in a file that need not be a template. No rule judges these.

use std::collections::HashSet;

use super::build_markers;
use super::{Engine, markers};

/// No key, certificate or hash is this short.
const LONGEST_WORD_FOR_DATA: usize = 30;

/// Whether something that a program fills in, such as `${name}` or `__NAME__`, stands anywhere in the text.
pub fn holds_marker(text: &str) -> bool {
    !markers::scan(text).is_empty()
}

/// Whether a document is taken for a template if it has this as a file's content.
pub fn makes_a_template(content: &str) -> bool {
    let is_telling = |marker: &markers::Marker| {
        marker.is_conclusive || content.trim().len() <= marker.range.len()
    };
    markers::scan(content).iter().any(is_telling)
}

/// Such as `<your token>`, which a shell takes for two redirections.
pub fn holds_name_in_brackets(text: &str) -> bool {
    let is_name = |name: &str| {
        name.starts_with(char::is_alphabetic)
            && name
                .chars()
                .all(|c| c.is_alphanumeric() || " _-.".contains(c))
            && !name.ends_with(' ')
    };
    let mut inside = text
        .split('<')
        .skip(1)
        .filter_map(|rest| rest.split_once('>'));
    inside.any(|(name, _)| is_name(name))
}

pub fn starts_with_marker(text: &str) -> bool {
    text.starts_with("{#")
        || markers::scan(text)
            .first()
            .is_some_and(|first| first.range.start == 0)
}

pub fn holds_sed_marker(text: &str) -> bool {
    !build_markers::scan_for_sed(text).is_empty()
}

/// Whether the whole text is one name such as `%NAME%`.
pub fn is_sed_marker(text: &str) -> bool {
    let text = text.trim();
    matches!(&build_markers::scan_for_sed(text)[..], [only] if only.range.len() == text.len())
}

/// Whether its author knows that this is not the real value: it has a marker, is cut short with
/// dots, stands in angle brackets, or is a name in capitals such as `CHANGE_ME`.
pub fn is_placeholder(text: &str) -> bool {
    let text = text.trim();
    let is_cut_short = text.contains("...") || text.contains('…');
    let is_in_brackets = text.starts_with('<') && text.ends_with('>');
    let lower_case = text.to_lowercase();
    let asks_to_be_replaced = ["your_", "your-", "replace_", "replace-", "xxxx", "****"]
        .iter()
        .any(|start| lower_case.starts_with(start))
        || lower_case.ends_with("xxxx")
        || says_change_me(text)
        || ["-here", "_here", " here"]
            .iter()
            .any(|end| lower_case.trim_end_matches('.').ends_with(end))
        || (text.starts_with("AKIA") && text.ends_with("EXAMPLE"))
        || text.ends_with("EXAMPLEKEY");
    asks_to_be_replaced
        || holds_marker(text)
        || is_cut_short
        || is_in_brackets
        || is_name_to_replace(text)
}

pub fn says_change_me(text: &str) -> bool {
    let letters = text.to_lowercase().replace(['-', '_', ' '], "");
    letters.contains("changeme") || letters.ends_with("replaceme")
}

/// The same where a key or a certificate is due, for which a few words are a placeholder too.
pub fn is_placeholder_for_data(text: &str) -> bool {
    let is_words = text.trim().len() <= LONGEST_WORD_FOR_DATA && !text.contains(['/', '.', ':']);
    is_words || is_placeholder(text)
}

/// The same where base64 or the like is due. Plain text there may well hold a marker for a program on the guest.
pub fn stands_for_encoded_data(text: &str) -> bool {
    let is_one_word = !text.trim().contains(char::is_whitespace);
    let is_one_line = !text.trim().contains('\n');
    text.contains("...")
        || ((is_one_word || (is_one_line && text.starts_with(['<', '{', '$'])))
            && is_placeholder(text))
}

/// The `__NAME__`s of a text, and the `$NAME`s that neither it nor the guest's environment sets.
pub fn names_to_fill(text: &str) -> Vec<&str> {
    const FROM_THE_GUEST: [&str; 22] = [
        "HOME",
        "PATH",
        "USER",
        "PWD",
        "SHELL",
        "HOSTNAME",
        "RANDOM",
        "UID",
        "EUID",
        "IFS",
        "LINENO",
        "SECONDS",
        "TERM",
        "LANG",
        "TMPDIR",
        "MAINPID",
        "OPTARG",
        "OPTIND",
        "PPID",
        "REPLY",
        "BASH_SOURCE",
        "OLDPWD",
    ];
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let markers = markers::scan(text)
        .into_iter()
        .filter(|marker| marker.engine == Engine::Substitution);
    let mut names: Vec<&str> = markers
        .map(|marker| &text[marker.range])
        .filter(|name| name.len() > 2 && !name.contains(char::is_lowercase))
        .collect();
    if names.is_empty() {
        return names;
    }
    // A script that sets a variable has its name somewhere without a `$`.
    let bare: HashSet<&str> = text
        .split(|c: char| !is_word(c) && !"${".contains(c))
        .collect();
    names.retain(|name| {
        name.strip_prefix('$')
            .is_none_or(|name| !bare.contains(name) && !FROM_THE_GUEST.contains(&name))
    });
    names.sort_unstable();
    names.dedup();
    names
}

fn is_name_to_replace(text: &str) -> bool {
    let name = text.trim_matches(['@', '%', '_']);
    let is_capitals = name.bytes().all(|byte| {
        byte.is_ascii_uppercase()
            || b"_-".contains(&byte)
            || (byte.is_ascii_digit() && name.contains('_'))
    });
    is_capitals
        && (name.contains(['_', '-'])
            || name.len() < text.len()
            || ["HASH", "PASSWORD", "KEY", "TOKEN", "CERT"]
                .iter()
                .any(|what| name.len() > what.len() && name.ends_with(what))
            || matches!(
                name,
                "TODO" | "CHANGEME" | "REPLACEME" | "PLACEHOLDER" | "REDACTED"
            ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_placeholder_is_told_from_a_value() {
        for text in [
            "${hash}",
            "$HASH",
            "a-{{ b }}",
            "__KEY__",
            "<your key>",
            "AAAA...",
            "PASSWORD_HASH",
            "@HASH@",
            "TODO",
        ] {
            assert!(is_placeholder(text), "{text}");
        }
        for text in ["hunter2", "RANDOM", "HUNTER2", "/etc/a_b", "a < b", ""] {
            assert!(!is_placeholder(text), "{text}");
        }
        assert!(is_placeholder_for_data("my key") && !is_placeholder_for_data("id_rsa.pub"));
    }
}
