//! The placeholders that a build or a pipeline fills in. All of them may be ordinary text too.

use super::Engine;
use super::markers::{Marker, Role};
use crate::syntax::codec::text;

/// `%%NAME%%`, `@NAME@` and the like, which a build fills in with `sed`.
pub fn scan_for_sed(text: &str) -> Vec<Marker> {
    let (mut markers, mut at) = (Vec::new(), 0);
    while let Some(next) = memchr::memchr2(b'%', b'@', &text.as_bytes()[at..]) {
        let start = at + next;
        let rest = &text.as_bytes()[start..];
        let fence = &rest[..if rest.get(1) == rest.first() { 2 } else { 1 }];
        let name = rest[fence.len()..]
            .iter()
            .take_while(|&&byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
            .count();
        at = start + fence.len() + name;
        let is_escape = |at: usize| matches!(text.as_bytes()[at..], [b'%', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit());
        let is_in_url = is_escape(start) && is_escape(at);
        if name > 1 && text.as_bytes()[at..].starts_with(fence) && !is_in_url {
            at += fence.len();
            markers.push(Marker {
                range: start..at,
                role: Role::Value,
                engine: Engine::Substitution,
                is_conclusive: true,
            });
        }
    }
    markers
}

/// Those, with the `{name}` of Python's `format` and the verbs of `printf`. All are ordinary text too.
pub fn scan_for_builds(text: &str) -> Vec<Marker> {
    let bytes = text.as_bytes();
    let mut markers = scan_for_sed(text);
    for start in memchr::memchr2_iter(b'{', b'%', bytes) {
        let is_name = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
        let name = bytes[start + 1..]
            .iter()
            .take(64)
            .take_while(is_name)
            .count();
        let length = match (&bytes[start..], bytes.get(start + 1 + name)) {
            _ if start > 0 && b"$%{".contains(&bytes[start - 1]) => continue,
            ([b'{', ..], Some(b'}')) if name > 0 => name + 2,
            ([b'%', b's' | b'd' | b'v', ..], _) if name == 1 => 2,
            _ => continue,
        };
        markers.push(Marker {
            range: start..start + length,
            role: Role::Value,
            engine: Engine::Substitution,
            is_conclusive: false,
        });
    }
    markers
        .iter_mut()
        .for_each(|marker| marker.is_conclusive = false);
    markers.extend(text::lines(text).filter_map(whole_value));
    markers
}

/// The value of a line, if all of it is a name in the brackets of some pipeline, such as `$(name)` or `#{Name}#`.
fn whole_value((start, line): (usize, &str)) -> Option<Marker> {
    const BRACKETS: [(&str, &str); 5] = [
        ("#{", "}#"),
        ("$(", ")"),
        ("((", "))"),
        ("[[ .", "]]"),
        ("#@ ", ""),
    ];
    let (key, value) = line.split_once(": ")?;
    let (open, close) = BRACKETS.iter().find(|(open, _)| value.starts_with(open))?;
    let name = value
        .trim_end()
        .strip_prefix(open)?
        .strip_suffix(close)?
        .trim();
    let is_name = name
        .chars()
        .all(|c| c.is_alphanumeric() || "._-".contains(c));
    let at = start + key.len() + 2;
    (is_name && !name.is_empty()).then(|| Marker {
        range: at..at + value.trim_end().len(),
        role: Role::Value,
        engine: Engine::Substitution,
        // YAML takes these for a comment, so that no value shows them.
        is_conclusive: open.starts_with('#'),
    })
}
