//! The shell's patterns and braces.

/// Longer ones are not matched, since the work is the product of the two lengths.
const LONGEST_PATTERN: usize = 200;
const MOST_WORDS: usize = 200;

/// `None` for a pattern with more than `*` and `?`.
pub fn matches(pattern: &str, text: &str) -> Option<bool> {
    if pattern.contains(['[', '(', '\\']) || pattern.len() > LONGEST_PATTERN {
        return None;
    }
    let (pattern, text) = (
        Vec::from_iter(pattern.chars()),
        Vec::from_iter(text.chars()),
    );
    let (mut at, mut read, mut last_star) = (0, 0, None);
    while read < text.len() {
        match (pattern.get(at), last_star) {
            (Some('*'), _) => (last_star, at) = (Some((at + 1, read)), at + 1),
            (Some(&letter), _) if letter == '?' || letter == text[read] => {
                (at, read) = (at + 1, read + 1)
            }
            (_, Some((after, from))) => {
                (last_star, at, read) = (Some((after, from + 1)), after, from + 1)
            }
            (_, None) => return Some(false),
        }
    }
    Some(pattern[at..].iter().all(|&letter| letter == '*'))
}

/// `${name#pattern}` and its kin. `operator` is one or two of `#` or `%`.
pub fn trimmed<'a>(text: &'a str, operator: &str, pattern: &str) -> Option<&'a str> {
    if text.len() > LONGEST_PATTERN {
        return None;
    }
    let mut cuts = Vec::from_iter((0..=text.len()).filter(|&at| text.is_char_boundary(at)));
    if matches!(operator, "##" | "%") {
        cuts.reverse();
    }
    for (start, end) in cuts.into_iter().map(|at| text.split_at(at)) {
        let (cut, kept) = if operator.starts_with('#') {
            (start, end)
        } else {
            (end, start)
        };
        if matches(pattern, cut)? {
            return Some(kept);
        }
    }
    Some(text)
}

/// The words that bash makes of `a{b,c}`. `None` for a range, or for braces inside braces.
pub fn without_braces(text: &str) -> Option<Vec<String>> {
    let Some((before, (inside, after))) = text
        .split_once('{')
        .and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
    else {
        return Some(vec![text.into()]);
    };
    if inside.contains('{') || !inside.contains(',') || text.len() > 10 * LONGEST_PATTERN {
        return None;
    }
    let ends = without_braces(after)?;
    let words = inside
        .split(',')
        .flat_map(|one| ends.iter().map(move |end| format!("{before}{one}{end}")));
    Some(Vec::from_iter(words.take(MOST_WORDS + 1))).filter(|words| words.len() <= MOST_WORDS)
}
