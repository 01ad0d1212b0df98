//! The texts of a payload that its own commands read or patch. Those may go by a comment, an indentation or a line's
//! number, so minifying leaves them whole.
//!
//! Commands stand in scripts, units, cron jobs and other languages, so this goes by words and errs towards "perhaps".

use std::collections::HashSet;

use crate::agent::cloud_config::files;
use crate::agent::ignition::{Config, resource};
use crate::source::limits::Budget;
use crate::syntax::doc::Node;

const TEXT_TOOLS: [&str; 24] = [
    "sed",
    "awk",
    "gawk",
    "grep",
    "egrep",
    "fgrep",
    "head",
    "tail",
    "cut",
    "wc",
    "patch",
    "ed",
    "ex",
    "vi",
    "vim",
    "perl",
    "diff",
    "cmp",
    "cksum",
    "md5sum",
    "sha1sum",
    "sha256sum",
    "sha512sum",
    "open",
];
/// After these, a text tool may reach the file under another name.
const FORWARDERS: [&str; 9] = [
    "cp", "mv", "ln", "install", "rsync", "cat", "for", "find", "read",
];
/// More patterns than this are taken to match anything, which keeps the cost linear.
const MOST_PATTERNS: usize = 200;

#[derive(Default)]
pub struct Dependents {
    /// A command reads the payload itself, where cloud-init keeps it or from the metadata service.
    pub read_user_data: bool,
    has_text_tool: bool,
    names: HashSet<String>,
    folders: HashSet<String>,
    /// What stands before the first `*`, and after the last.
    patterns: HashSet<(String, String)>,
}

impl Dependents {
    /// Each part is its body, and its cloud-config if it is one.
    pub fn of_parts<'a>(parts: impl Iterator<Item = (&'a [u8], Option<&'a Node>)>) -> Self {
        let (mut dependents, mut budget) = (Self::default(), Budget::default());
        for (body, config) in parts {
            let Some(config) = config else {
                dependents.add(&String::from_utf8_lossy(body));
                continue;
            };
            for file in config.items_at("write_files") {
                if let Ok(Some(content)) = files::content(file, &mut budget) {
                    dependents.add(content.text().unwrap_or_default());
                }
            }
            let commands = ["bootcmd", "runcmd"].map(|key| config.items_at(key));
            let lines: Vec<String> = commands.concat().iter().map(command_line).collect();
            dependents.add(&lines.join("\n"));
        }
        dependents
    }

    pub fn of_ignition(config: &Config) -> Self {
        let (mut dependents, mut budget) = (Self::default(), Budget::default());
        for found in resource::all(&config.root) {
            if let Some(Ok(content)) = resource::content(found.node, &mut budget) {
                dependents.add(content.text().unwrap_or_default());
            }
        }
        for unit in config.root.items_at("systemd.units") {
            for entry in [unit].into_iter().chain(unit.items_at("dropins")) {
                dependents.add(entry.str_at("contents").unwrap_or_default());
            }
        }
        dependents
    }

    pub fn may_read(&self, path: &str) -> bool {
        let name = base_name(path);
        let mut folders = path.match_indices('/').map(|(at, _)| &path[..at]);
        let matches = |(start, end): &(String, String)| {
            let whole = if start.starts_with('/') { path } else { name };
            whole.starts_with(start) && whole.ends_with(end)
        };
        self.has_text_tool
            && (self.names.contains(name)
                || folders.any(|folder| self.folders.contains(folder))
                || self.patterns.len() > MOST_PATTERNS
                || self.patterns.iter().any(matches))
    }

    fn add(&mut self, text: &str) {
        // Whatever applies a patch, the patch itself names its files.
        for header in text.lines().filter_map(|line| line.strip_prefix("+++ ")) {
            self.has_text_tool = true;
            self.names.extend(
                header
                    .split_whitespace()
                    .next()
                    .map(|path| base_name(path).into()),
            );
        }
        let text = text.replace("\\\n", " ");
        let lines = || {
            text.lines()
                .map(str::trim)
                .filter(|line| !line.starts_with('#'))
        };
        let functions: HashSet<&str> = lines()
            .filter_map(|line| {
                Some(
                    line.split_once("()")?
                        .0
                        .trim_start_matches("function ")
                        .trim(),
                )
            })
            .collect();
        // A pipeline stays whole, and so does sed's own `;`.
        let commands = lines()
            .flat_map(|line| line.split("&&"))
            .flat_map(|line| line.split("||"));
        for command in commands {
            self.add_command(command, &functions);
        }
    }

    fn add_command(&mut self, command: &str, functions: &HashSet<&str>) {
        let words: Vec<&str> = command
            .split(|c: char| c.is_whitespace() || "'\"`=,;|<>()[]".contains(c))
            .filter(|word| !word.is_empty())
            .collect();
        let has = |programs: &[&str]| words.iter().any(|word| programs.contains(&base_name(word)));
        let (is_tool, is_search) = (has(&TEXT_TOOLS), has(&["find", "for"]));
        self.has_text_tool |= is_tool;
        self.read_user_data |= reads_user_data(command, is_tool) && !has(&["rm", "shred", "chmod"]);
        let forwards = has(&FORWARDERS)
            || is_assignment(command)
            || words.first().is_some_and(|first| functions.contains(first));
        if !is_tool && !forwards {
            return;
        }
        for word in words {
            self.names.insert(base_name(word).into());
            if !is_tool && !is_search {
                continue;
            }
            if word.len() > 1 && word.starts_with('/') {
                self.folders.insert(word.trim_end_matches('/').into());
            }
            // Without its folder, a pattern tells a file only by its extension.
            let pattern = if word.starts_with('/') {
                word
            } else {
                base_name(word)
            };
            if let (Some((start, _)), Some((_, end))) =
                (pattern.split_once('*'), pattern.rsplit_once('*'))
                && (start.starts_with('/') || end.starts_with('.'))
            {
                self.patterns.insert((start.into(), end.into()));
            }
        }
    }
}

fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn command_line(item: &Node) -> String {
    match item.as_str() {
        Some(line) => line.into(),
        None => Vec::from_iter(item.items().iter().map(Node::label)).join(" "),
    }
}

/// `NAME=…` or `name=…`, but not a unit's `ExecStart=…`.
fn is_assignment(command: &str) -> bool {
    let name = command
        .split_once('=')
        .and_then(|(start, _)| start.split(' ').next_back());
    name.is_some_and(|name| {
        let is_directive =
            name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
        name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && (!is_directive || name == "Environment")
    })
}

fn reads_user_data(command: &str, is_text_tool: bool) -> bool {
    let has = |marks: &[&str]| marks.iter().any(|mark| command.contains(mark));
    let asks_ec2 = has(&["ec2-metadata"]) && has(&[" -d", " --all"]);
    let names_it = asks_ec2 || has(&["user-data", "user_data", "userdata", "userData"]);
    (names_it
        && has(&[
            "/var/lib/cloud/",
            "/latest/",
            "cloud-init query",
            "metadata",
        ]))
        || (is_text_tool && has(&["/var/lib/cloud/"]) && has(&["/scripts", "/boothooks"]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn may_read(commands: &str) -> bool {
        let mut dependents = Dependents::default();
        dependents.add(commands);
        dependents.may_read("/opt/app/run.sh")
    }

    #[test]
    fn a_file_is_read_however_the_command_names_it() {
        for commands in [
            "sed -i 's/^# PORT/PORT/; 3d' /opt/app/run.sh",
            "cd /opt/app && /bin/sed -i 5d run.sh",
            "f=/opt/app/run.sh\nsed -i 5d \"$f\"",
            "sed -i 5d \\\n  /opt/app/*",
            "for f in *.sh; do\n sed -i 5d $f\ndone",
            "find /opt -type f | xargs sed -i 5d",
            "cp /opt/app/run.sh /bin/run\npatch /bin/run </tmp/p",
            "edit() {\n sed -i 5d $1\n}\nedit /opt/app/run.sh",
            "--- a/run.sh\n+++ b/run.sh\n@@ -1 +1 @@",
            "ExecStartPre=/usr/bin/sed -i 5d /opt/app/run.sh",
        ] {
            assert!(may_read(commands), "{commands}");
        }
    }

    #[test]
    fn running_a_file_is_not_reading_it() {
        for commands in [
            "chmod +x /opt/app/run.sh\n/opt/app/run.sh\nsed -i 's/a.*/b/' /etc/hosts",
            "ExecStart=/opt/app/run.sh\nExecStop=/bin/grep a /etc/hosts",
            "cp /opt/app/run.sh /bin/run",
            "# sed -i 5d /opt/app/run.sh",
        ] {
            assert!(!may_read(commands), "{commands}");
        }
    }
}
