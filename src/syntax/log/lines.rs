//! From a log as a terminal showed it to what each program said.

use std::borrow::Cow;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

/// A prefix ends within this many bytes.
const LONGEST_PREFIX: usize = 160;
/// The widths at which a terminal may have wrapped a log.
const WIDTHS: std::ops::RangeInclusive<usize> = 40..=240;
/// Fewer lines than this may have the longest one's width by chance.
const FEWEST_WRAPPED: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Speaker {
    /// The line has no prefix.
    Unnamed,
    /// Or a script of which it passes the output on.
    CloudInit,
    Ignition,
    Systemd,
    Kernel,
    Program,
}

/// Calls `take` with the number, the speaker and the text of each line that has any.
pub fn each(text: &str, mut take: impl FnMut(usize, Speaker, &str)) {
    let mut whole = |number, line: &str| {
        let plain = without_colour(line);
        let (speaker, said) = split(plain.trim_end());
        // A progress bar writes over its own line.
        let said = said.rsplit('\r').next().unwrap_or_default();
        if !said.is_empty() {
            take(number, speaker, said);
        }
    };
    let Some(wrapping) = Wrapping::of(text) else {
        return text
            .lines()
            .zip(1..)
            .for_each(|(line, number)| whole(number, line));
    };
    let mut lines = text.lines().zip(1..).peekable();
    while let Some((mut last, number)) = lines.next() {
        let mut joined = last.to_owned();
        while let Some((next, _)) = lines.next_if(|(next, _)| wrapping.continues(last, next)) {
            joined += next;
            last = next;
        }
        whole(number, &joined);
    }
}

fn without_colour(line: &str) -> Cow<'_, str> {
    if !line.contains('\x1b') {
        return line.into();
    }
    anstream::adapter::strip_str(line).to_string().into()
}

struct Wrapping {
    width: usize,
    /// As a program that knows nothing of terminals does.
    counts_colour: bool,
}

impl Wrapping {
    fn of(text: &str) -> Option<Self> {
        [true, false].into_iter().find_map(|counts_colour| {
            let mut wrapping = Self {
                width: 0,
                counts_colour,
            };
            for line in text.lines() {
                wrapping.width = wrapping.width.max(wrapping.columns(line));
                if wrapping.width > *WIDTHS.end() {
                    return None;
                }
            }
            let wrapped = text
                .lines()
                .zip(text.lines().skip(1))
                .filter(|(line, next)| wrapping.continues(line, next));
            (WIDTHS.contains(&wrapping.width)
                && wrapped.take(FEWEST_WRAPPED).count() == FEWEST_WRAPPED)
                .then_some(wrapping)
        })
    }

    fn columns(&self, line: &str) -> usize {
        if self.counts_colour {
            line.chars().count()
        } else {
            without_colour(line).chars().count()
        }
    }

    fn continues(&self, line: &str, next: &str) -> bool {
        let columns = self.columns(line);
        let next_word = next.split_inclusive(' ').next().map_or(0, str::len);
        let is_full = columns == self.width
            || (self.counts_colour && line.len() == self.width)
            || (line.ends_with(' ') && line.len() + next_word > self.width);
        is_full
            && !next.starts_with("ci-info:")
            && !next.starts_with("Cloud-init v. ")
            && !starts_with_time(next)
    }
}

/// As a kernel, a journal, syslog and cloud-init write it.
fn starts_with_time(line: &str) -> bool {
    match line.as_bytes() {
        [b'[', ..] => uptime_ends(line).is_some(),
        [b'<', b'0'..=b'9', ..] | [b'1' | b'2', _, _, _, b'-', _, _, b'-', ..] => true,
        [b'A'..=b'Z', b'a'..=b'z', b'a'..=b'z', b' ', rest @ ..] => matches!(
            rest,
            [_, b'0'..=b'9', b' ', _, _, b':', ..] | [b'1' | b'2', _, _, _, b'-', ..]
        ),
        _ => false,
    }
}

fn uptime_ends(line: &str) -> Option<usize> {
    let end = line
        .bytes()
        .take(LONGEST_PREFIX)
        .position(|byte| byte == b']')?;
    let inside = line[..end].strip_prefix('[')?.trim_start();
    (inside.contains('.')
        && inside
            .bytes()
            .all(|byte| byte.is_ascii_digit() || byte == b'.'))
    .then_some(end + 1)
}

fn speaker_of(name: &str) -> Speaker {
    match name.rsplit(['/', '>']).next().unwrap_or(name) {
        // AWS's manual has scripts log under this tag.
        "cloud-init" | "user-data" => Speaker::CloudInit,
        "ignition" => Speaker::Ignition,
        // A unit's process has its name in brackets until it has started its program.
        name if name == "systemd" || name.starts_with('(') => Speaker::Systemd,
        "kernel" => Speaker::Kernel,
        _ => Speaker::Program,
    }
}

fn split(line: &str) -> (Speaker, &str) {
    let head = &line[..line.floor_char_boundary(LONGEST_PREFIX)];
    let has_time = starts_with_time(line);
    let tag = head
        .find(": ")
        .or(line.strip_suffix(':').map(str::len))
        .map(|end| (&line[..end], line.get(end + 2..).unwrap_or_default()));
    // A login prompt may stand before a console's line.
    let prompted = || {
        head.find("login: ")
            .map(|at| &line[at + "login: ".len()..])
            .filter(|rest| uptime_ends(rest).is_some() && !rest.contains("login: "))
    };
    if let Some(rest) = prompted() {
        return split(rest);
    }
    if let Some((before, said)) = tag {
        let word = before.rsplit(' ').next().unwrap_or(before);
        match word
            .strip_suffix(']')
            .and_then(|rest| rest.rsplit_once('['))
        {
            Some((name, process))
                if process.bytes().all(|byte| byte.is_ascii_digit())
                    && (has_time || speaker_of(name) != Speaker::Program) =>
            {
                return (speaker_of(name), said);
            }
            // cloud-init's own records have their level there.
            Some(_) => return (Speaker::Unnamed, line),
            None if has_time && !line.starts_with('[') && is_in_place_of_a_tag(before) => {
                return (speaker_of(word), said);
            }
            None => {}
        }
    }
    match uptime_ends(line) {
        Some(end) => (Speaker::Kernel, &line[end..]),
        None => (Speaker::Unnamed, line),
    }
}

/// At most a zone and a host stand between the time and the last word.
fn is_in_place_of_a_tag(before: &str) -> bool {
    before
        .rsplit(' ')
        .skip(1)
        .take(3)
        .any(|word| word.matches(':').count() >= 2 && !word.contains(','))
}

/// Whether a program that says this has most likely failed.
pub fn tells_of_an_error(text: &str) -> bool {
    const WORDS: &str = "not found|no such|denied|not permitted|cannot |can't |could not|couldn't|unable to|invalid|illegal|unknown|\
        unrecognized|does not|doesn't|did not|not a |is a directory|not in |exists|already|fail|error|fatal|bad |missing|unexpected|\
        unbound|not set|refused|timed out|no space|read-only|not unique|not available|not empty|busy|wrong|ambiguous|too many|\
        unterminated|expected|abort|not loaded|nonexistent|must |required|requires|not specified|omitting|unmatched|extra |\
        no match|no package|no installation|killed|segmentation|exception|same file|not recogni";
    static FINDER: LazyLock<AhoCorasick> = LazyLock::new(|| {
        AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .build(WORDS.split('|'))
            .expect("the words are few")
    });
    let is_mild = ["warning", "Warning", "W: ", "NOTICE", "notice", "debconf: "]
        .iter()
        .any(|word| text.contains(word))
        // `sha256sum` calls its failure a warning.
        && !text.ends_with("did NOT match");
    (FINDER.is_match(text) || text.starts_with("E: ") || text.starts_with("curl: (")) && !is_mild
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_prefix_names_its_speaker() {
        use Speaker::*;
        for (line, speaker) in [
            ("[   80.087758] cloud-init[346]: a: b", CloudInit),
            (
                "ip-10-0-0-1 login: [   80.087758] cloud-init[346]: a: b",
                CloudInit,
            ),
            ("Dec 31 15:08:09 guest ignition[384]: a: b", Ignition),
            ("Dec  1 15:08:09.123456 guest systemd[1]: a: b", Systemd),
            (
                "2026-12-31T15:08:09+00:00 guest (sleep)[459]: a: b",
                Systemd,
            ),
            (
                "Thu 2026-12-31 15:08:09 UTC guest prepare[451]: a: b",
                Program,
            ),
            ("<13>Dec 31 04:45:24 user-data: a: b", CloudInit),
            ("Dec 31 04:45:24 guest cloud-init: a: b", CloudInit),
            ("a: b", Unnamed),
        ] {
            assert_eq!(split(line), (speaker, "a: b"), "{line}");
        }
        for line in [
            "make[1]: *** Error 2",
            "2026-12-31 04:39:55,059 - util.py[WARNING]: Failed",
        ] {
            assert_eq!(split(line), (Unnamed, line));
        }
    }
}
