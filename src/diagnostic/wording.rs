//! Small pieces of messages.

/// A user's word in backticks, cut short so that a message is never a dump of the value.
pub fn quote(text: &str) -> String {
    match text.char_indices().nth(72) {
        Some((cut, _)) => format!("`{}…`", &text[..cut]),
        None => format!("`{text}`"),
    }
}

/// `a`, `a or b`, `a, b or c`.
pub fn either<T: AsRef<str>>(choices: impl IntoIterator<Item = T>) -> String {
    let choices: Vec<String> = choices
        .into_iter()
        .map(|choice| choice.as_ref().to_owned())
        .collect();
    match choices.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => choices.concat(),
    }
}

pub fn either_quoted<T: AsRef<str>>(choices: impl IntoIterator<Item = T>) -> String {
    either(choices.into_iter().map(|choice| quote(choice.as_ref())))
}

/// `16,384`.
pub fn grouped(number: usize) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy)
        .collect();
    groups.join(",")
}

/// `1 byte`, `2,048 bytes`.
pub fn count(number: usize, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        grouped(number),
        if number == 1 { "" } else { "s" }
    )
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let fold = |text: &str| text.to_lowercase().replace(['-', '_', ' '], "");
    let word = fold(word);
    let allowed = (word.len() / 3).clamp(1, 3);
    // Each letter that only one of two words has takes an edit, which rules most candidates out cheaply.
    let letters = |text: &str| {
        let alphabetic = text.bytes().filter(u8::is_ascii_alphabetic);
        alphabetic.fold(0u32, |set, letter| set | 1 << (letter % 32))
    };
    let own = letters(&word);
    let may_be_near = |other: u32| {
        (own & !other).count_ones().max((other & !own).count_ones()) as usize <= allowed
    };
    candidates
        .into_iter()
        .filter(|candidate| may_be_near(letters(candidate)))
        .map(|candidate| (fold(candidate), candidate))
        .filter(|(folded, _)| folded.len().abs_diff(word.len()) <= allowed)
        .map(|(folded, candidate)| (strsim::osa_distance(&word, &folded), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// Butane's spelling of an Ignition key.
pub fn snake_case(name: &str) -> String {
    let words = name.replace("MiB", "Mib");
    words
        .chars()
        .flat_map(|c| {
            c.is_ascii_uppercase()
                .then_some('_')
                .into_iter()
                .chain([c.to_ascii_lowercase()])
        })
        .collect()
}

/// What to do about a name that is not known.
pub enum Advice<'a> {
    DidYouMean(&'a str),
    Other(String),
}

impl<'a> Advice<'a> {
    pub fn suggestion(&self) -> Option<&'a str> {
        match self {
            Self::DidYouMean(name) => Some(name),
            Self::Other(_) => None,
        }
    }

    pub fn help(self) -> String {
        match self {
            Self::DidYouMean(name) => format!("did you mean `{name}`?"),
            Self::Other(help) => help,
        }
    }
}

/// How to mend a name that is not among `names`.
pub fn suggestion<'a>(name: &str, names: impl Iterator<Item = &'a str> + Clone) -> String {
    match nearest(name, names.clone()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("use {}", either(names)),
    }
}

/// Text that a terminal or a CI log shows as it is: control and direction characters become escapes.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\u{2028}'..='\u{202e}'
            | '\u{2066}'..='\u{2069}'
            | '\u{200b}'..='\u{200c}'
            | '\u{feff}' => shown.extend(character.escape_unicode()),
            _ if character.is_control() && character != '\t' => {
                shown.extend(character.escape_default())
            }
            _ => shown.push(character),
        }
    }
    shown
}

/// A character that looks like a blank, or like nothing.
pub struct Invisible {
    pub at: usize,
    pub character: char,
}

pub fn invisible(text: &str) -> Option<Invisible> {
    let is_invisible = |character: char| {
        !character.is_ascii()
            && (character.is_whitespace()
                || matches!(
                    character,
                    '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}'
                ))
    };
    text.char_indices()
        .find(|&(_, character)| is_invisible(character))
        .map(|(at, character)| Invisible { at, character })
}

impl Invisible {
    pub fn remedy(&self) -> &'static str {
        if self.character.is_whitespace() {
            "replace each one with an ordinary space"
        } else {
            "delete it, or type the line again"
        }
    }
}

impl std::fmt::Display for Invisible {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let name = match self.character {
            '\u{a0}' | '\u{202f}' => "a no-break space",
            other if other.is_whitespace() => "an unusual space",
            _ => "an invisible character",
        };
        write!(out, "{name} (U+{:04X})", u32::from(self.character))
    }
}

/// The advice for a word that is wrong because of such a character.
pub fn about_invisible(word: &str) -> Option<String> {
    invisible(word).map(|found| format!("it holds {found}; {}", found.remedy()))
}

/// Whether `written` is `meant` with a slip of the keyboard. A mark around a word, as in `_runcmd`, `x-packages` or
/// `runcmd2`, is none: that is how people switch a key off.
pub fn is_slip(written: &str, meant: &str) -> bool {
    const MOST_SLIPS: usize = 2;
    let fold = |word: &str| word.to_lowercase().replace('-', "_");
    let (written, meant) = (fold(written), fold(meant));
    let is_marked = match written.split_once(&meant) {
        Some(("", "" | "s")) => false,
        Some(("", extra)) => !meant.ends_with(extra),
        Some((extra, "")) => !meant.starts_with(extra),
        Some(_) => true,
        None => {
            let ends = |word: &str| [word.chars().next(), word.chars().next_back()];
            let mut pairs = ends(&written).into_iter().zip(ends(&meant));
            pairs.any(|(own, right)| {
                !own.is_some_and(char::is_alphabetic) && right.is_some_and(char::is_alphabetic)
            }) || written.starts_with("x_")
        }
    };
    !is_marked
        && written.len() > 2 * MOST_SLIPS
        && strsim::damerau_levenshtein(&written, &meant) <= MOST_SLIPS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_close_word_is_suggested() {
        let keys = ["runcmd", "write_files", "ssh_authorized_keys"];
        for (word, expected) in [
            ("runcmds", Some("runcmd")),
            ("writeFiles", Some("write_files")),
            ("zone", None),
        ] {
            assert_eq!(nearest(word, keys), expected, "{word}");
        }
    }

    #[test]
    fn escapes_and_line_breaks_stay_text() {
        assert_eq!(printable("a\x1b[2J\n\u{202e}é"), "a\\u{1b}[2J\\n\\u{202e}é");
    }
}
