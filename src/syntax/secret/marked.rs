//! The values that are secret because of where they came from, wherever they or their pieces turn up again.

use std::collections::BTreeSet;
use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};

/// A shorter piece is as likely any other word.
const SHORTEST_PIECE: usize = 4;
/// Of a longer line, the words are enough.
const LONGEST_LINE: usize = 400;

pub struct Marked {
    finder: AhoCorasick,
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric())
}

/// The words of `a7K-9xQ` or `Xk9&mP2`, which a shell may split or JSON escape. They count where they stand alone.
fn short_words(token: &str) -> impl Iterator<Item = &str> {
    words(token).filter(move |word| {
        token.len() >= SHORTEST_PIECE && (2..SHORTEST_PIECE).contains(&word.len())
    })
}

/// An escape such as `\u0026` or `%26` ends a word as the character that it stands for does.
fn ends_in_word(text: &[u8]) -> bool {
    let is_escape = matches!(
        text,
        [.., b'\\', b'u', _, _, _, _] | [.., b'%', _, _] | [.., b'\\', _]
    );
    !is_escape && text.last().is_some_and(u8::is_ascii_alphanumeric)
}

impl Marked {
    /// A reader may have split a value, taken its quotes or changed its case, so each word counts by itself too.
    pub fn new<'a>(values: impl IntoIterator<Item = &'a str>) -> Option<Self> {
        let mut patterns = BTreeSet::new();
        for value in values {
            let lines = value
                .lines()
                .map(str::trim)
                .filter(|line| line.len() <= LONGEST_LINE);
            let pieces = lines
                .chain(value.split_whitespace())
                .chain(words(value))
                .filter(|piece| piece.len() >= SHORTEST_PIECE);
            patterns.extend(pieces.map(|piece| &piece[..piece.floor_char_boundary(LONGEST_LINE)]));
            patterns.extend(value.split_whitespace().flat_map(short_words));
            patterns.extend(
                Some(value.trim()).filter(|whole| (1..SHORTEST_PIECE).contains(&whole.len())),
            );
        }
        let mut builder = AhoCorasick::builder();
        builder
            .ascii_case_insensitive(true)
            .match_kind(MatchKind::LeftmostLongest);
        let finder = (!patterns.is_empty()).then(|| {
            builder
                .build(patterns)
                .expect("the input limit keeps them few enough")
        })?;
        Some(Self { finder })
    }

    /// Each takes in the rest of its word.
    pub fn find(&self, text: &[u8]) -> Vec<Range<usize>> {
        let mut ranges: Vec<Range<usize>> = Vec::new();
        for found in self.finder.find_iter(text) {
            let done = ranges.last().map_or(0, |last| last.end);
            if found.end() <= done {
                continue;
            }
            let is_alone = !ends_in_word(&text[..found.start()])
                && !text.get(found.end()).is_some_and(u8::is_ascii_alphanumeric);
            if found.len() >= SHORTEST_PIECE || is_alone {
                let rest = text[found.end()..]
                    .iter()
                    .take_while(|byte| byte.is_ascii_alphanumeric());
                ranges.push(found.start()..found.end() + rest.count());
            }
        }
        ranges
    }
}

/// Whether a word of `piece` is in `secret`, perhaps cut short.
pub fn shares_word(piece: &str, secret: &str) -> bool {
    const SHORTEST: usize = 3;
    let is_shared = |word: &str| {
        words(secret).any(|own| own == word || (word.len() > SHORTEST && own.starts_with(word)))
    };
    words(piece).any(|word| word.len() >= SHORTEST && is_shared(word))
}
