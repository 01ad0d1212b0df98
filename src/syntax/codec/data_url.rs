//! `data:` URLs in the grammar that Ignition accepts.

use super::{base64, hex_byte, hex_digits, text};

const PLAIN: &str = "data:,";
const BASE64: &str = "data:;base64,";
const MEDIA_TYPES: [&str; 9] = [
    "text",
    "image",
    "audio",
    "video",
    "application",
    "message",
    "multipart",
    "x-",
    "X-",
];

static UNESCAPED: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = matches!(byte, b'!' | b'$' | b'&'..=b';' | b'=' | b'?'..=b'Z' | b'_' | b'a'..=b'z' | b'~');
        byte += 1;
    }
    table
};

pub fn is_data_url(url: &str) -> bool {
    text::starts_with_ignoring_case(url.as_bytes(), "data:")
}

/// The content, or why Ignition refuses the URL.
pub fn decode(url: &str) -> Result<Vec<u8>, String> {
    let rest = url
        .strip_prefix("data:")
        .ok_or("`data:` must be in lower case")?;
    let (is_base64, data) = split_header(rest)?;
    if is_base64 {
        return base64::decode_strict(data.as_bytes()).ok_or_else(|| {
            "its base64 must be padded, in the standard alphabet and on one line".into()
        });
    }
    let (bytes, mut content, mut at) = (data.as_bytes(), Vec::with_capacity(data.len()), 0);
    while let Some(&byte) = bytes.get(at) {
        if UNESCAPED[usize::from(byte)] {
            content.push(byte);
            at += 1;
        } else if byte == b'%' {
            content.push(
                hex_byte(bytes.get(at + 1..at + 3))
                    .ok_or("a `%` that starts no escape must be `%25`")?,
            );
            at += 3;
        } else {
            let character = data[at..].chars().next().unwrap_or_default();
            let escaped = percent(character.to_string().as_bytes(), Hex::Upper);
            return Err(format!(
                "{character:?} must be written `{}`",
                &escaped[PLAIN.len()..]
            ));
        }
    }
    Ok(content)
}

fn split_header(mut rest: &str) -> Result<(bool, &str), &'static str> {
    let token = |text: &str| {
        text.find(|c: char| !c.is_ascii_graphic() || "()<>@,;:\\\"/[]?=".contains(c))
            .unwrap_or(text.len())
    };
    if !rest.contains(',') {
        return Err("a comma must come before the data");
    }
    if !rest.starts_with([',', ';']) {
        let (main, after) = rest.split_at(token(rest));
        let known = MEDIA_TYPES.iter().any(|name| main.starts_with(name));
        if !known || !after.starts_with('/') {
            return Err("its media type is not a known `type/subtype`");
        }
        rest = &after[1..];
        rest = &rest[token(rest)..];
    }
    let bad_parameter = "only `;name=value` and a last `;base64` may come before the comma";
    loop {
        if let Some(data) = rest.strip_prefix(',') {
            return Ok((false, data));
        }
        if let Some(data) = rest.strip_prefix(";base64,") {
            return Ok((true, data));
        }
        rest = rest
            .strip_prefix(';')
            .filter(|name| token(name) > 0)
            .ok_or(bad_parameter)?;
        rest = rest[token(rest)..].strip_prefix('=').ok_or(bad_parameter)?;
        rest = match rest.strip_prefix('"') {
            Some(quoted) => after_closing_quote(quoted).ok_or(bad_parameter)?,
            None => &rest[token(rest)..],
        };
    }
}

fn after_closing_quote(text: &str) -> Option<&str> {
    let mut escaped = false;
    let end = text.find(|character| {
        let closes = character == '"' && !escaped;
        escaped = character == '\\' && !escaped;
        closes
    })?;
    Some(&text[end + 1..])
}

/// Either case of hex digits may compress better.
#[derive(Clone, Copy)]
pub enum Hex {
    Lower,
    Upper,
}

/// The plain form with the fewest escapes.
pub fn percent(bytes: &[u8], hex: Hex) -> String {
    let mut url = String::from(PLAIN);
    for &byte in bytes {
        if UNESCAPED[usize::from(byte)] {
            url.push(char::from(byte));
        } else {
            url.push('%');
            url.extend(hex_digits(byte).map(|d| match hex {
                Hex::Lower => char::from(d.to_ascii_lowercase()),
                Hex::Upper => char::from(d),
            }));
        }
    }
    url
}

pub fn base64(bytes: &[u8]) -> String {
    BASE64.to_owned() + &base64::encode(bytes)
}

pub fn shortest(bytes: &[u8]) -> String {
    let escapes = bytes
        .iter()
        .filter(|&&byte| !UNESCAPED[usize::from(byte)])
        .count();
    if BASE64.len() + base64::encoded_len(bytes.len()) < PLAIN.len() + bytes.len() + 2 * escapes {
        base64(bytes)
    } else {
        percent(bytes, Hex::Upper)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exactly_81_bytes_need_no_escape_and_all_read_back() {
        assert_eq!(UNESCAPED.iter().filter(|&&plain| plain).count(), 81);
        let all: Vec<u8> = (0..=255).collect();
        for url in [
            percent(&all, Hex::Lower),
            percent(&all, Hex::Upper),
            shortest(&all),
        ] {
            assert_eq!(decode(&url).as_ref(), Ok(&all));
        }
    }

    #[test]
    fn the_grammar_is_ignitions() {
        for (url, accepted) in [
            ("data:,a+b?c", true),
            ("data:text/plain;charset=\"a,b\";base64,aGk=", true),
            ("data:,a b", false),
            ("data:,5%", false),
            ("data:;base64,aGk", false),
            ("data:font/woff,a", false),
            ("DATA:,a", false),
        ] {
            assert_eq!(decode(url).is_ok(), accepted, "{url}");
        }
    }
}
