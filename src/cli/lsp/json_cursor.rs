//! Where a position stands in half-typed JSON, told from its brackets and strings.

/// Deeper than any field of a config.
const DEEPEST: usize = 32;

pub struct Spot<'a> {
    /// The keys that lead to it.
    pub path: Vec<&'a str>,
    /// A key stands here, and not a value.
    pub is_at_key: bool,
    /// The offset of the text of the string that it is in.
    pub string_start: Option<usize>,
}

enum Open<'a> {
    List,
    /// With the key whose value is being read.
    Object(Option<&'a str>),
}

pub fn is_ignition(file_name: &str, text: &str) -> bool {
    text.trim_start().starts_with('{')
        && (file_name.ends_with(".ign") || text.contains("\"ignition\""))
}

/// `before` is all the text up to the position.
pub fn spot(before: &str) -> Option<Spot<'_>> {
    let mut open = Vec::new();
    let (mut string_start, mut last_string) = (None, None);
    let mut bytes = before.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match (byte, string_start, open.last_mut()) {
            (b'\\', Some(_), _) => drop(bytes.next()),
            // A string that is being typed has no closing quote yet.
            (b'"' | b'\n', Some(start), _) => {
                (string_start, last_string) = (None, Some(&before[start..at]))
            }
            (_, Some(_), _) => {}
            (b'"', ..) => string_start = Some(at + 1),
            (b'{', ..) => open.push(Open::Object(None)),
            (b'[', ..) => open.push(Open::List),
            (b'}' | b']', ..) => drop(open.pop()),
            (b':', _, Some(Open::Object(key))) => *key = last_string,
            (b',', _, Some(Open::Object(key))) => *key = None,
            _ => {}
        }
        if open.len() > DEEPEST {
            return None;
        }
    }
    let keys = open.iter().filter_map(|open| match open {
        Open::Object(key) => *key,
        Open::List => None,
    });
    Some(Spot {
        path: keys.collect(),
        is_at_key: matches!(open.last()?, Open::Object(None)),
        string_start,
    })
}
