//! Commands and scripts. Each stays a file, and gets a unit that runs it as often and in the same turn.

use serde_json::json;

use super::{Lowering, node};
use crate::agent::{header, heat};
use crate::boot::Script;
use crate::diagnostic::Severity;
use crate::diagnostic::wording::quote;
use crate::ops::convert::gaps::{self, Gap};
use crate::source::{Source, Src};
use crate::syntax::codec::text;
use crate::syntax::shell;

/// Under `/var/lib`, it holds a mark for each script that has run.
const STATE: &str = "user-data";
const LONGEST_NAME: usize = 100;

impl Lowering<'_> {
    /// Heat's own script runs those `of_heat`, after the others.
    pub(super) fn scripts(&mut self, of_heat: Vec<Src>) {
        let of_heat = Vec::from_iter(of_heat.into_iter().map(|text| Script {
            name: heat::USER_PART.into(),
            content_type: Some(header::SCRIPT),
            text,
            steps: 0..0,
        }));
        let mut previous = None;
        for script in self
            .boot
            .scripts
            .iter()
            .chain(&of_heat)
            .filter(|script| script.text.len() > 0)
        {
            let content = match self.executable(script) {
                Ok(content) => content,
                Err(gap) => {
                    let within = script
                        .text
                        .origin
                        .parent()
                        .filter(|_| !script.text.holes().is_empty());
                    self.gaps.add(
                        gap,
                        within.map_or(script.text.whole().text().into(), gaps::text_at),
                    );
                    continue;
                }
            };
            let stem = script.name.replace(['(', ')'], "_");
            let stem = format!("{STATE}-{}", &stem[..stem.len().min(LONGEST_NAME)]);
            let path = self.free_path(&format!("{}/{stem}", self.image.programs), "");
            let (span, name) = (
                &script.text.first_line(),
                &path[self.image.programs.len() + 1..],
            );
            self.write(&path, content, 0o700, span);
            let contents = self.unit(script, name, &path, previous.as_deref());
            let unit = format!("{name}.service");
            self.root.push(
                "systemd.units",
                node(
                    span,
                    json!({"name": unit, "enabled": true, "contents": contents}),
                ),
            );
            previous = Some(unit);
        }
    }

    /// The file as cloud-init saves it.
    fn executable(&mut self, script: &Script) -> Result<Src, Gap> {
        let source = &script.text;
        if !source.holes().is_empty() {
            let hole = source.holes().words_in(0..source.len()).first().cloned();
            let message = format!(
                "Ignition does not fill this in, so all of {} is left out",
                quote(&script.name)
            );
            return Err(Gap::new(
                &source.span(hole.unwrap_or(0..0)),
                message,
                "write the value itself, or have the script find it out",
            ));
        }
        if let Some(at) =
            memchr::memmem::find(source.bytes(), b"INSTANCE_ID").filter(|_| script.is_early())
        {
            let gap = Gap::new(
                &source.span(at..at + 11),
                "only cloud-init sets this variable",
                "ask the platform's metadata service",
            );
            self.gaps.tell(gap.graded(Severity::Warning));
        }
        let is_crlf = source
            .bytes()
            .split(|&byte| byte == b'\n')
            .next()
            .is_some_and(|line| line.ends_with(b"\r"));
        let bytes = if is_crlf && script.content_type.is_some() {
            text::crlf_to_lf(source.bytes())
        } else {
            source.bytes().to_vec()
        };
        let bytes = match script.content_type {
            None => [b"#!/bin/sh\n", &bytes[..]].concat(),
            Some(header::BOOTHOOK) => {
                let start = bytes.trim_ascii_start();
                start
                    .strip_prefix(b"#cloud-boothook")
                    .unwrap_or(start)
                    .trim_ascii_start()
                    .to_vec()
            }
            Some(_) => bytes,
        };
        let first = String::from_utf8_lossy(
            bytes
                .split(|&byte| byte == b'\n')
                .next()
                .unwrap_or_default(),
        );
        match shell::interpreter(&first) {
            Some("sh" | "bash") => {}
            Some(other) => {
                let message = format!("{} has no {} to run this", self.image.title, quote(other));
                return Err(Gap::new(
                    &source.first_line(),
                    message,
                    "write it for bash, or run it in a container",
                ));
            }
            None => {
                return Err(Gap::new(
                    &source.first_line(),
                    "systemd cannot run a file that lacks a `#!` line",
                    "start it with `#!/bin/bash`",
                ));
            }
        }
        Ok(Source::decoded(&source.first_line(), "conversion", bytes))
    }

    /// `After=` alone lets a script run though the one before it failed, as under cloud-init.
    fn unit(&self, script: &Script, name: &str, path: &str, previous: Option<&str>) -> String {
        let mut after = vec!["network-online.target"];
        // cloud-init's final stage starts there too, so a script can wait for any service that it starts.
        if !script.is_early() {
            after.push("multi-user.target");
            after.extend(self.mount_units.iter().map(String::as_str));
        }
        after.extend(previous);
        let mut unit = format!(
            "[Unit]\nDescription=Run {} of the user-data\nWants=network-online.target\nAfter={}\n",
            script.name,
            after.join(" ")
        );
        if script.is_early() {
            unit += "Before=sshd.service systemd-user-sessions.service\n";
        }
        let mut start = format!("ExecStart={path}\n");
        // The mark comes first, so a script that fails or reboots is not run again.
        if !script.runs_at_every_boot() {
            let mark = format!("/var/lib/{STATE}/{name}.done");
            unit += &format!("ConditionPathExists=!{mark}\n");
            start = format!("StateDirectory={STATE}\nExecStartPre=/usr/bin/touch {mark}\n{start}");
        }
        format!(
            "{unit}\n[Service]\nType=oneshot\nRemainAfterExit=yes\nKillMode=process\n{start}\n[Install]\nWantedBy=multi-user.target\n"
        )
    }
}
