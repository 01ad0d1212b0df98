//! The lines of a sudoers file, as sudo 1.9 reads them.

use super::fault::{Fault, range_in};
use super::table;
use crate::diagnostic::wording::{self, quote};

const DEFAULTS: &str = include_str!("sudo_defaults.txt");

const ALIAS_KINDS: [&str; 5] = [
    "User_Alias",
    "Runas_Alias",
    "Host_Alias",
    "Cmnd_Alias",
    "Cmd_Alias",
];
const TAGS: [&str; 8] = [
    "PASSWD",
    "EXEC",
    "SETENV",
    "LOG_INPUT",
    "LOG_OUTPUT",
    "MAIL",
    "FOLLOW",
    "INTERCEPT",
];
const OPTIONS: [&str; 10] = [
    "ROLE",
    "TYPE",
    "CWD",
    "CHROOT",
    "TIMEOUT",
    "NOTBEFORE",
    "NOTAFTER",
    "APPARMOR_PROFILE",
    "PRIVS",
    "LIMITPRIVS",
];
const DIGESTS: [&str; 4] = ["sha224:", "sha256:", "sha384:", "sha512:"];
const SHAPE: &str = "write it like `deploy ALL=(ALL) NOPASSWD: /usr/bin/systemctl restart app`";

type Read<T = ()> = Result<T, Fault>;

/// The first fault of each line.
pub fn faults(text: &str) -> Vec<Fault> {
    let mut reader = Reader { text, at: 0 };
    let mut faults = Vec::new();
    while reader.at < text.len() {
        faults.extend(reader.line().err());
        reader.skip_line();
    }
    faults
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Reader<'a> {
    /// What follows the blanks, which may go on in the next line.
    fn rest(&mut self) -> &'a str {
        loop {
            let rest = self.text[self.at..].trim_start_matches([' ', '\t', '\r']);
            let continued = rest.strip_prefix('\\').and_then(|rest| {
                rest.trim_start_matches([' ', '\t', '\r'])
                    .strip_prefix('\n')
            });
            self.at = self.text.len() - continued.unwrap_or(rest).len();
            if continued.is_none() {
                return rest;
            }
        }
    }

    fn skip_line(&mut self) {
        for line in self.text[self.at..].split_inclusive('\n') {
            self.at += line.len();
            if !line.trim_end().ends_with('\\') || line.contains('#') {
                return;
            }
        }
    }

    /// `#` before a digit is an id, and no comment.
    fn is_at_end(&mut self) -> bool {
        !matches!(self.rest().as_bytes(), [b'#', b'0'..=b'9', ..])
            && matches!(self.rest().as_bytes(), [] | [b'\n' | b'#', ..])
    }

    fn take(&mut self, sign: &str) -> bool {
        let is_there = self.rest().starts_with(sign);
        if is_there {
            self.at += sign.len();
        }
        is_there
    }

    fn refuse<T>(&mut self, due: &str, help: &str) -> Read<T> {
        let found = self
            .rest()
            .split(['\n', ' ', '\t'])
            .next()
            .unwrap_or_default();
        let shown = if found.is_empty() {
            "the end of the line".into()
        } else {
            quote(found)
        };
        let start = if found.is_empty() {
            self.text.floor_char_boundary(self.at.saturating_sub(1))
        } else {
            self.at
        };
        Err(Fault::new(
            start..self.at + found.len(),
            format!("sudo expects {due}, and finds {shown}"),
            help,
        ))
    }

    fn expect(&mut self, sign: &str) -> Read {
        if self.take(sign) {
            Ok(())
        } else {
            self.refuse(&quote(sign), SHAPE)
        }
    }

    /// Up to the first of `ends` that no backslash stands before.
    fn until(&mut self, ends: &str) -> &'a str {
        let rest = self.rest();
        let mut characters = rest.char_indices();
        let mut length = rest.len();
        while let Some((at, character)) = characters.next() {
            let is_escape = character == '\\'
                && !rest[at + 1..]
                    .trim_start_matches([' ', '\t'])
                    .starts_with(['\n', '\r']);
            if is_escape {
                characters.next();
            } else if ends.contains(character) || "\n\\".contains(character) {
                length = at;
                break;
            }
        }
        self.at += length;
        &rest[..length]
    }

    fn word(&mut self, due: &str, ends: &str) -> Read<&'a str> {
        if self.take("\"") {
            let mut word = self.until("\"");
            while !self.take("\"") {
                word = self.until("\"");
                if word.is_empty() {
                    return self.refuse("a closing `\"`", "close the quotes");
                }
            }
            return Ok(word);
        }
        match if self.is_at_end() {
            ""
        } else {
            self.until(ends)
        } {
            "" => self.refuse(due, SHAPE),
            word => Ok(word),
        }
    }

    fn list(&mut self, item: impl Fn(&mut Self) -> Read) -> Read {
        item(self)?;
        while self.take(",") {
            item(self)?;
        }
        Ok(())
    }

    /// Of an account, a group or a host.
    fn name(&mut self) -> Read {
        while self.take("!") {}
        let _ = self.take("%:");
        let address = self
            .rest()
            .split([' ', '\t', '\n', ',', '=', '/'])
            .next()
            .unwrap_or_default();
        let ends = if address.parse::<std::net::Ipv6Addr>().is_ok() {
            " \t\r,="
        } else {
            " \t\r,=:()!>\""
        };
        if self.rest().starts_with('/') {
            return self.refuse("a name", SHAPE);
        }
        self.word("a name", ends).map(drop)
    }

    fn line(&mut self) -> Read {
        let rest = self.rest();
        if self.is_at_end() || rest.starts_with("@include ") || rest.starts_with("@includedir ") {
            return Ok(());
        }
        let first = rest
            .split([' ', '\t', '\n', ':', '@', '!', '>'])
            .next()
            .unwrap_or_default();
        if first == "Defaults" {
            self.defaults()?;
        } else if ALIAS_KINDS.contains(&first) {
            self.at += first.len();
            self.aliases(if first.starts_with('C') {
                Self::command
            } else {
                Self::name
            })?;
        } else {
            self.grant()?;
        }
        if self.is_at_end() {
            Ok(())
        } else {
            self.refuse(
                "a comma or the end of the line",
                "put a comma between commands, and `:` after a tag such as `NOPASSWD`",
            )
        }
    }

    fn aliases(&mut self, member: fn(&mut Self) -> Read) -> Read {
        loop {
            let start = self.at;
            let name = self.word("a name", " \t=")?;
            if !is_alias(name) || name == "ALL" {
                self.at = start;
                return self.refuse("the name of an alias", "use capitals, digits and `_`");
            }
            self.expect("=")?;
            self.list(member)?;
            if !self.take(":") {
                return Ok(());
            }
        }
    }

    fn defaults(&mut self) -> Read {
        self.at += "Defaults".len();
        match self.text.as_bytes().get(self.at) {
            Some(b'!') => {
                self.at += 1;
                self.list(|reader| reader.word("a command", " \t,").map(drop))?
            }
            Some(b':' | b'@' | b'>') => {
                self.at += 1;
                self.list(Self::name)?
            }
            _ => {}
        }
        self.list(Self::setting)
    }

    fn setting(&mut self) -> Read {
        let mut is_off = false;
        while self.take("!") {
            is_off = !is_off;
        }
        let name = self.word("a setting", " \t\r,=+-")?;
        let has_value = self.take("=") || self.take("+=") || self.take("-=");
        let value = if has_value {
            Some(self.word("a value", " \t\r,")?)
        } else {
            None
        };
        let fault = |fault: &str, help| {
            Fault::new(
                range_in(self.text, name),
                format!("{} {fault}", quote(name)),
                help,
            )
        };
        match (
            table::rows(DEFAULTS).find(|(known, _)| *known == name),
            value,
        ) {
            (None, _) => Err(fault("is no setting of sudo that we know of", "remove it")
                .likely()
                .meaning(wording::nearest(
                    name,
                    table::rows(DEFAULTS).map(|(known, _)| known),
                ))),
            (Some((_, "flag")), Some(_)) => Err(fault(
                "takes no value",
                "write the name alone, with `!` before it to turn it off",
            )),
            (Some((_, "number")), Some(value)) if value.parse::<f64>().is_err() => {
                Err(fault("takes a number", "write it in digits"))
            }
            (Some((_, "number" | "text")), None) if !is_off => {
                Err(fault("needs a value", "write `name=value`"))
            }
            _ => Ok(()),
        }
    }

    fn grant(&mut self) -> Read {
        self.list(Self::name)?;
        loop {
            self.list(Self::name)?;
            if !self.take("=") {
                return self.refuse(
                    "`=` after the hosts",
                    &format!("{SHAPE}, with `\\:` for a colon in a command"),
                );
            }
            self.list(Self::permission)?;
            if !self.take(":") {
                return Ok(());
            }
        }
    }

    fn permission(&mut self) -> Read {
        if self.take("(") {
            self.run_as()?;
        }
        while self.prefix(|word| OPTIONS.contains(&word), "=") {
            self.word("a value", " \t,")?;
        }
        while self.prefix(
            |word| TAGS.contains(&word.strip_prefix("NO").unwrap_or(word)),
            ":",
        ) {}
        self.command()
    }

    fn run_as(&mut self) -> Read {
        if !self.rest().starts_with([':', ')']) {
            self.list(Self::name)?;
        }
        if self.take(":") && !self.rest().starts_with(')') {
            self.list(Self::name)?;
        }
        self.expect(")")
    }

    /// Takes a word such as `NOPASSWD` together with the sign after it.
    fn prefix(&mut self, is_known: fn(&str) -> bool, sign: &str) -> bool {
        let start = self.at;
        let is_there = is_known(self.until(" \t:=,")) && self.take(sign);
        if !is_there {
            self.at = start;
        }
        is_there
    }

    fn command(&mut self) -> Read {
        while DIGESTS.iter().any(|digest| self.take(digest)) {
            self.word("a digest", " \t,")?;
            self.take(",");
        }
        while self.take("!") {}
        let start = self.at;
        let program = self.until(if self.text[start..].trim_start().starts_with('^') {
            " \t"
        } else {
            " \t\r,:=#()"
        });
        if is_alias(program) || program == "list" {
            return Ok(());
        }
        if !program.starts_with(['/', '^']) && program != "sudoedit" {
            self.at = start;
            return self.refuse(
                "`ALL` or the full path of a command",
                "write the whole path, such as `/usr/bin/systemctl`",
            );
        }
        // Only a regular expression may have commas and colons as they are.
        if self.rest().starts_with('^') {
            self.until("$");
        }
        while !self.rest().starts_with("= ") && !self.until(" \t\r,:#").is_empty() {}
        Ok(())
    }
}

fn is_alias(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_uppercase())
        && word
            .bytes()
            .all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
}
