//! The one scan for secrets. It has two thresholds, because a false finding is costly and a needless mask is not.

use std::ops::Range;

use super::names::{Kind, is_keyword, kind_of_name, may_name_a_secret};
use super::reach::{argument, count_back, is_word, lines_below, quoted, run, trimmed};
use super::{commands, forms};
use crate::syntax::codec::{base64, text};

const LEAST_BASE64: usize = 24;

/// The first bytes of all that `Scan::starting_at` looks for.
static MAY_START: [bool; 256] = {
    let (mut table, mut bytes) = ([false; 256], b":=%-|<_$Agxdt".as_slice());
    while let [byte, others @ ..] = bytes {
        table[*byte as usize] = true;
        bytes = others;
    }
    table
};

pub struct Found {
    pub range: Range<usize>,
    pub kind: Kind,
    pub match_kind: MatchKind,
}

/// What makes it a secret.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MatchKind {
    /// It looks like a key, a hash or a well-known token.
    Form,
    /// It stands where a password does, in a URL or before `chpasswd`.
    Position,
    /// It follows a telling name, in quotes.
    QuotedValue,
    /// The same without quotes, so in a program it is an expression.
    BareValue,
}

/// How far a value without quotes reaches.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Word,
    Line,
}

/// The values that are sure enough to report, with those of `Kind::Sensitive` that stand where one would.
pub fn find(text: &[u8]) -> Vec<Found> {
    Scan::of(text, Threshold::Likely).found
}

/// Whatever might be a secret.
pub fn suspects(text: &[u8]) -> Vec<Range<usize>> {
    let Scan {
        found,
        mut suspects,
        ..
    } = Scan::of(text, Threshold::Possible);
    suspects.extend(commands::arguments(text));
    suspects.extend(commands::for_secret_files(text));
    suspects.extend(in_base64(text));
    suspects.retain(|range| !range.is_empty() && !is_keyword(&text[range.clone()]));
    suspects.extend(found.into_iter().map(|found| found.range));
    suspects
}

#[derive(Clone, Copy, PartialEq)]
enum Threshold {
    Likely,
    Possible,
}

struct Scan<'a> {
    text: &'a [u8],
    found: Vec<Found>,
    /// What is only possibly a secret. A likely one may start inside it and reach further.
    suspects: Vec<Range<usize>>,
    /// No suspect is looked for before this, which keeps the cost linear.
    suspects_from: usize,
}

impl<'a> Scan<'a> {
    fn of(text: &'a [u8], threshold: Threshold) -> Self {
        let mut scan = Self {
            text,
            found: Vec::new(),
            suspects: Vec::new(),
            suspects_from: if threshold == Threshold::Possible {
                0
            } else {
                usize::MAX
            },
        };
        let mut at = 0;
        while let Some(skipped) = text[at.min(text.len())..]
            .iter()
            .position(|&byte| MAY_START[usize::from(byte)])
        {
            at += skipped;
            let found = scan.starting_at(at);
            at = found
                .as_ref()
                .map_or(0, |found| found.range.end)
                .max(at + 1);
            scan.found.extend(found);
        }
        scan
    }

    fn starting_at(&mut self, at: usize) -> Option<Found> {
        let text = self.text;
        let starts_word = || at == 0 || !text[at - 1].is_ascii_alphanumeric();
        let by_form = |range, kind| Found {
            range,
            kind,
            match_kind: MatchKind::Form,
        };
        match &text[at..] {
            [b':', b'/', b'/', ..] => self.in_url(at + 3),
            [b':' | b'=', ..] => self.after_name(at, at + 1),
            [b'%', b'3', b'A' | b'D' | b'a' | b'd', ..] => self.after_name(at, at + 3),
            rest @ [b'-', ..] if rest.starts_with(b"-----BEGIN ") => {
                Some(by_form(forms::private_key(text, at)?, Kind::PrivateKey))
            }
            [b'-', ..] if at == 0 || !is_word(text[at - 1]) => self.after_option(at),
            [b'|', ..] => self.piped_to_chpasswd(at),
            [b'<', b'<', ..] => {
                self.suspect(at, || commands::chpasswd_input(text, at));
                None
            }
            // `aws configure set aws_secret_access_key VALUE`.
            rest @ [b'_', ..]
                if rest.starts_with(b"_secret_access_key ")
                    && !matches!(rest.get(19), Some(b'=' | b':')) =>
            {
                self.value(at + 19, Kind::Credential, Reach::Word)
            }
            [b'$', ..] => Some(by_form(forms::crypt_hash(text, at)?, Kind::Sensitive)),
            [b'A' | b'g' | b'x' | b'd' | b't', ..] if starts_word() => {
                Some(by_form(forms::token(text, at)?, Kind::Credential))
            }
            _ => None,
        }
    }

    fn suspect<Ranges: IntoIterator<Item = Range<usize>>>(
        &mut self,
        at: usize,
        find: impl FnOnce() -> Ranges,
    ) {
        if at < self.suspects_from {
            return;
        }
        for range in find() {
            self.suspects_from = self.suspects_from.max(range.end);
            self.suspects.push(range);
        }
    }

    fn judged(&self, range: Range<usize>, kind: Kind, match_kind: MatchKind) -> Found {
        let is_secret = is_plausible(&self.text[range.clone()], kind);
        Found {
            range,
            kind: if is_secret { kind } else { Kind::Sensitive },
            match_kind,
        }
    }

    /// The value after `name:` or `name =`.
    fn after_name(&mut self, separator: usize, start: usize) -> Option<Found> {
        let text = self.text;
        let end = separator - count_back(&text[..separator], |byte| b" \t\"'\\]".contains(&byte));
        if start == separator + 1 {
            self.suspect(separator, || all_after_name(text, end, separator));
        }
        let name = text[..end].strip_suffix(b"%22").unwrap_or(&text[..end]);
        // A value in brackets is one of several of that name, or a lookup.
        if text[end..separator].contains(&b']') {
            return None;
        }
        let reach = if text[separator] == b':' {
            Reach::Line
        } else {
            Reach::Word
        };
        self.value(start, kind_of_name(name)?, reach)
    }

    fn after_option(&mut self, dash: usize) -> Option<Found> {
        let text = self.text;
        let option = run(text, dash, is_word);
        let is_switch = ["-no-", "-disabled-", "-stdin", "-ask-"]
            .iter()
            .any(|word| text::contains(&text[option.clone()], word));
        if is_switch || !may_name_a_secret(&text[option.clone()]) {
            return None;
        }
        self.suspect(dash, || next_argument(text, option.end));
        let name = text[option.clone()].strip_prefix(b"--")?;
        let is_long_option =
            name.first().is_some_and(u8::is_ascii_lowercase) && text.get(option.end) == Some(&b' ');
        // Alone, `--secret` takes the name of one.
        if !is_long_option || name == b"secret" {
            return None;
        }
        let found = self.value(option.end, kind_of_name(name)?, Reach::Word)?;
        (text[found.range.start] != b'-').then_some(found)
    }

    /// The password reaches to the last `@` before the host.
    fn in_url(&self, start: usize) -> Option<Found> {
        let text = self.text;
        let authority = run(text, start, |byte| byte > b' ' && !b"/\"'".contains(&byte));
        // A password may hold a slash, where a port has only digits.
        let has_no_port = text[authority.clone()]
            .split(|&byte| byte == b':')
            .nth(1)
            .is_some_and(|after| after.first().is_some_and(u8::is_ascii_alphabetic));
        let word = || run(text, start, |byte| byte > b' ' && !b"\"'".contains(&byte));
        let at_sign = memchr::memrchr(b'@', &text[authority]);
        let end = start
            + at_sign.or_else(|| has_no_port.then(|| memchr::memchr(b'@', &text[word()]))?)?;
        let Some(colon) = memchr::memchr(b':', &text[start..end]).map(|colon| start + colon) else {
            // A token may stand in the place of the user.
            let token = forms::token(text, start)
                .map(|range| self.judged(range, Kind::Credential, MatchKind::Form));
            let suspect = || self.judged(start..end, Kind::Sensitive, MatchKind::Position);
            return token
                .or_else(|| is_plausible(&text[start..end], Kind::Credential).then(suspect));
        };
        let (user, password) = (&text[start..colon], colon + 1..end);
        let is_plain_user = user
            .iter()
            .all(|&byte| is_word(byte) || b".%".contains(&byte));
        // `user:password@host` shows the form of a URL.
        let is_pattern =
            user.starts_with(b"user") && b"password".starts_with(&text[password.clone()]);
        let kind = if is_plain_user && at_sign.is_some() && !is_pattern {
            Kind::Password
        } else {
            Kind::Sensitive
        };
        (!password.is_empty()).then(|| self.judged(password, kind, MatchKind::Position))
    }

    fn value(&self, start: usize, kind: Kind, reach: Reach) -> Option<Found> {
        let text = self.text;
        let start = run(text, start, |byte| byte == b' ' || byte == b'\\').end;
        let (range, match_kind) = match *text.get(start)? {
            b'"' | b'\'' => (quoted(text, start), MatchKind::QuotedValue),
            b'{' | b'[' | b'|' | b'>' | b'#' | b'=' => return None,
            _ if reach == Reach::Line => (
                run(text, start, |byte| !b"\r\n\"'".contains(&byte)),
                MatchKind::BareValue,
            ),
            _ => (
                run(text, start, |byte| {
                    byte > b' ' && !b"\"'\\&;".contains(&byte)
                }),
                MatchKind::BareValue,
            ),
        };
        let written = text[range.clone()].trim_ascii_end();
        let first_word = written
            .split(|&byte| b" ,}".contains(&byte))
            .next()
            .unwrap_or_default();
        if written.is_empty() || is_keyword(first_word) {
            return None;
        }
        let is_prose = written.contains(&b' ')
            && !written.starts_with(b"Bearer ")
            && !written.starts_with(b"Basic ");
        let is_worked_out = text[start] != b'\'' && written.iter().any(|byte| b"$(".contains(byte));
        let kind = if is_prose || is_worked_out {
            Kind::Sensitive
        } else {
            kind
        };
        Some(self.judged(range.start..range.start + written.len(), kind, match_kind))
    }

    /// `echo user:password | chpasswd`.
    fn piped_to_chpasswd(&self, pipe: usize) -> Option<Found> {
        let text = self.text;
        let command = &text[run(text, pipe + 1, |byte| {
            byte.is_ascii_lowercase() || byte == b' '
        })];
        command
            .split(|&byte| byte == b' ')
            .find(|word| *word == b"chpasswd")?;
        let before = &text[..pipe];
        let end = pipe
            - before
                .iter()
                .rev()
                .take(8)
                .take_while(|byte| b" \"'\\".contains(byte))
                .count();
        let length = text[..end]
            .iter()
            .rev()
            .take(200)
            .take_while(|byte| !b":\n".contains(byte))
            .count();
        let kind = if text[end - length..end].contains(&b'$') {
            Kind::Sensitive
        } else {
            Kind::Password
        };
        (length > 0 && text[..end - length].ends_with(b":"))
            .then(|| self.judged(end - length..end, kind, MatchKind::Position))
    }
}

/// All that may be the value of the name that ends at `end`, on the same line or below it.
fn all_after_name(text: &[u8], end: usize, separator: usize) -> Vec<Range<usize>> {
    let start = end - count_back(&text[..end], is_word);
    let name = &text[start..end];
    if name == b"list" || name == b"chpasswd" {
        let rest = run(text, separator + 1, |byte| byte != b'\n');
        let lines = [rest].into_iter().chain(lines_below(text, start));
        return lines
            .filter_map(|line| commands::after_user(text, line))
            .collect();
    }
    let is_path = text[..start].ends_with(b"/");
    if is_path || !may_name_a_secret(name) {
        return Vec::new();
    }
    let first = run(text, separator + 1, |byte| b" \t\r=>".contains(&byte)).end;
    let rest = run(text, first, |byte| !b"\r\n".contains(&byte));
    let is_block = matches!(&text[rest.clone()], b"|" | b"|-" | b"|+" | b"-" | b"+")
        || text[..first].trim_ascii_end().ends_with(b">") && rest.is_empty();
    let is_nested_key = |line: &Range<usize>| {
        text[line.clone()].ends_with(b":") || text::contains(&text[line.clone()], ": ")
    };
    match text.get(first) {
        _ if is_block => lines_below(text, start).collect(),
        None | Some(b'\n') => lines_below(text, start)
            .take_while(|line| !is_nested_key(line))
            .collect(),
        Some(b'{') if text[separator] == b':' && matches!(name, b"passwd" | b"secret") => {
            Vec::new()
        }
        Some(b'"' | b'\'' | b'\\') => Vec::from_iter(argument(text, first)),
        // In a setting the value is the rest of the line, and in a command it is one word.
        _ if text[separator] == b':' || first > separator + 1 => vec![trimmed(text, rest)],
        _ => Vec::from_iter(argument(text, first)),
    }
}

/// Also as the next item of a list, or after a line break.
fn next_argument(text: &[u8], option_end: usize) -> Option<Range<usize>> {
    let closed = option_end + usize::from(matches!(text.get(option_end), Some(b'"' | b'\'')));
    let gap = run(text, closed, |byte| b" \t\r\n,\\".contains(&byte));
    let is_next_item = text[gap.clone()].contains(&b'\n') && text[gap.end..].starts_with(b"- ");
    let ends_command = text[gap.clone()].contains(&b'\n')
        && !text[gap.clone()].iter().any(|byte| b"\\,".contains(byte))
        && !is_next_item;
    let start = gap.end + if is_next_item { 2 } else { 0 };
    if gap.is_empty() || ends_command || text.get(start) == Some(&b'-') {
        return None;
    }
    argument(text, start)
}

/// Runs of base64 that hold a secret.
fn in_base64(text: &[u8]) -> Vec<Range<usize>> {
    let (mut found, mut start) = (Vec::new(), 0);
    for run in text.split(|&byte| !base64::is_digit(byte)) {
        if run.len() >= LEAST_BASE64 && !find(&base64::decode_start(run)).is_empty() {
            found.push(start..start + run.len());
        }
        start += run.len() + 1;
    }
    found
}

/// Whether a value could be the secret itself, and is not its name, its path, a hash or a pattern.
pub fn is_plausible(value: &[u8], kind: Kind) -> bool {
    let value = ["Bearer ", "Basic ", "token "]
        .iter()
        .find_map(|scheme| value.strip_prefix(scheme.as_bytes()))
        .unwrap_or(value);
    let is_reference = value
        .first()
        .is_none_or(|first| b"$/`<{[*!~.%@\\".contains(first))
        || ["$(", "${", "://", ".*", "arn:"]
            .iter()
            .any(|mark| text::contains(value, mark));

    if is_reference || is_keyword(value) {
        return false;
    }
    if kind == Kind::Password {
        return value.len() >= 3;
    }
    let is_path = value.contains(&b'/') && !value.iter().any(u8::is_ascii_uppercase);
    // A token has a long or mixed run. A name is short words, joined.
    let is_random = |run: &[u8]| {
        run.len() >= 11
            || (run.len() >= 6
                && run.iter().any(u8::is_ascii_digit)
                && run.iter().any(u8::is_ascii_alphabetic))
    };
    !is_path
        && value.len() >= 8
        && value
            .split(|byte| !byte.is_ascii_alphanumeric())
            .any(is_random)
}
