//! From the name and the line number that a program gives to the text that its author wrote.

use crate::agent::script::RUNCMD;
use crate::boot::model::{Change, Weight};
use crate::boot::{Boot, Script, Step};
use crate::source::limits::Budget;
use crate::source::{Span, Src};
use crate::syntax::shell;

/// A file as the guest has it.
pub struct GuestText {
    pub text: Src,
    /// What to add to a line's number on the guest, for its number in `text`.
    shift: isize,
}

impl GuestText {
    pub fn of_script(script: &Script) -> Self {
        let text = &script.text;
        let shift = match shell::interpreter_line(text.text().unwrap_or_default()) {
            _ if script.content_type.is_none() => -1,
            // cloud-init takes its own headers off.
            Some((start, _)) => text.position(start).0 as isize - 1,
            None => isize::from(text.bytes().starts_with(b"#cloud-boothook")),
        };
        Self {
            text: text.clone(),
            shift,
        }
    }

    /// Without its indentation. A shell names the line after the last for what is left open.
    pub fn line(&self, number: usize) -> Option<Span> {
        let number = number
            .checked_add_signed(self.shift)
            .filter(|&number| number > 0)?;
        let last = self
            .text
            .position(self.text.bytes().trim_ascii_end().len())
            .0;
        if number > self.text.position(self.text.len()).0 + 1 {
            return None;
        }
        let line = self.text.span(self.text.line(number.min(last)));
        let length = line.range().len();
        Some(line.part(length - line.bytes().trim_ascii_start().len()..length))
    }

    /// Whether a template has left open how many lines come before this one.
    pub fn is_counted_up_to(&self, line: &Span) -> bool {
        !self.text.holes().any_in(0..line.start())
    }
}

/// The place among the boot's scripts of the one that cloud-init runs under this path.
pub fn script_at(boot: &Boot, path: &str) -> Option<usize> {
    let (folder, name) = path.rsplit_once('/')?;
    let is_it = |script: &Script| match script.content_type {
        None if script.name != RUNCMD => {
            name.starts_with("tmp")
                && name.ends_with(".sh")
                && (folder.contains("cloud-init") || folder == "/tmp")
        }
        _ => {
            script.name == name
                && folder.starts_with("/var/lib/cloud/")
                && script.is_early() == folder.ends_with("/boothooks")
        }
    };
    boot.scripts.iter().position(is_it)
}

/// The last step that writes this path. A relative one is matched by its end.
pub fn writer<'a>(boot: &'a Boot, path: &str) -> Option<&'a Step> {
    let end = format!("/{}", path.trim_start_matches("./"));
    let writes_it = |step: &&Step| {
        step.file().is_some_and(|(_, file)| {
            matches!(file.change, Change::Write { .. } | Change::Copy { .. })
                && file
                    .path
                    .known()
                    .is_some_and(|own| own.as_str() == path || own.as_str().ends_with(&end))
        })
    };
    boot.steps.iter().rfind(writes_it)
}

pub fn text_at(boot: &Boot, path: &str) -> Option<GuestText> {
    if let Some(script) = script_at(boot, path) {
        return Some(GuestText::of_script(&boot.scripts[script]));
    }
    let (step, file) = writer(boot, path)?.file()?;
    let (machine, budget) = (boot.after(step).machine, &mut Budget::default());
    let text = machine
        .text_of(&machine.file(file.path.known()?), Weight::Open, budget)
        .or_else(|| match &file.change {
            Change::Write { content, .. } if !file.is_addition() => content.text(budget),
            _ => None,
        })?;
    Some(GuestText { text, shift: 0 })
}

/// A message that names a line of a file.
#[derive(Debug, PartialEq, Eq)]
pub struct Pointer<'a> {
    pub path: &'a str,
    pub line: usize,
    /// What follows, where a shell wrote it.
    pub complaint: Option<&'a str>,
}

impl<'a> Pointer<'a> {
    pub fn in_message(text: &'a str) -> Option<Self> {
        Self::of_shell(text).or_else(|| {
            // Python, Perl, and the many programs that write `FILE:LINE` or `FILE line LINE`.
            let words = Vec::from_iter(
                text.split([' ', '"', '\'', ',', ':', '(', ')', '[', ']'])
                    .filter(|word| !word.is_empty()),
            );
            (0..words.len())
                .filter(|&at| {
                    words[at].contains('/') || matches!(words[at], "<stdin>" | "<string>")
                })
                .find_map(|at| {
                    let number = match words[at + 1..] {
                        ["line", number, ..] | ["at" | "near", "line", number, ..] => number,
                        [number, ..]
                            if text.contains(&format!("{}:{number}", words[at]))
                                && !words[at].starts_with("//") =>
                        {
                            number
                        }
                        _ => return None,
                    };
                    Some(Self {
                        path: words[at],
                        line: number.trim_end_matches('.').parse().ok()?,
                        complaint: None,
                    })
                })
        })
    }

    /// `PATH: line 3: …` from bash, and `PATH: 3: …` from dash.
    fn of_shell(text: &'a str) -> Option<Self> {
        let (path, rest) = text
            .split_once(": ")
            .filter(|(path, _)| !path.contains(' '))?;
        let rest = ["-c: ", "eval: ", "command substitution: "]
            .iter()
            .find_map(|inner| rest.strip_prefix(inner))
            .unwrap_or(rest);
        let (number, complaint) = rest
            .strip_prefix("line ")
            .unwrap_or(rest)
            .split_once(": ")?;
        let complaint = complaint
            .strip_prefix(path)
            .and_then(|rest| rest.strip_prefix(": "))
            .unwrap_or(complaint);
        Some(Self {
            path,
            line: number.parse().ok()?,
            complaint: Some(complaint),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_to_name_a_line_is_read() {
        for text in [
            "/opt/a: line 7: x: command not found",
            "/opt/a: 7: /opt/a: x: not found",
            "  File \"/opt/a\", line 7, in <module>",
            "Died at /opt/a line 7.",
            "nginx: [emerg] unknown directive \"x\" in /opt/a:7",
        ] {
            assert_eq!(
                Pointer::in_message(text).map(|pointer| (pointer.path, pointer.line)),
                Some(("/opt/a", 7)),
                "{text}"
            );
        }
        assert_eq!(
            Pointer::in_message("Get:2 http://files.example:8080 trixie"),
            None
        );
    }
}
