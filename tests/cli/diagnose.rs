//! `diagnose`, against the logs that a real guest left. `tests/boot/record failures` makes them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::*;

const OUTPUT: &str = "cloud-init-output.log";

#[derive(Deserialize)]
struct Boot {
    name: String,
    payload: String,
    /// The first and the last line at fault. A clean boot has none.
    lines: Option<[u64; 2]>,
    logs: BTreeMap<String, String>,
}

static BOOTS: LazyLock<Vec<Boot>> =
    LazyLock::new(|| json_lines(include_bytes!("../boot/answers/failures.jsonl.gz")));

impl Boot {
    fn named(name: &str) -> &'static Self {
        BOOTS.iter().find(|boot| boot.name == name).unwrap()
    }

    fn is_at_fault(&self, found: &Value) -> bool {
        let line = found["line"].as_u64().unwrap();
        found["file"] == "user-data"
            && self
                .lines
                .is_some_and(|[first, last]| (first..=last).contains(&line))
    }
}

/// The errors and warnings.
fn diagnose<'a, T: AsRef<[u8]>>(
    payload: &str,
    logs: impl IntoIterator<Item = (&'a str, T)>,
) -> Vec<Value> {
    let folder = Folder::with(&[("user-data", payload)]);
    let mut line = "diagnose --format json user-data".to_owned();
    for (name, log) in logs {
        folder.write(name, log);
        line += &format!(" --log {name}");
    }
    let run = folder.run(&line);
    let mut findings = run.json()["diagnostics"].as_array().unwrap().clone();
    findings.retain(|found| found["severity"] != "note");
    assert_eq!(run.code, i32::from(!findings.is_empty()));
    findings
}

fn is_certain(found: &Value) -> bool {
    found["file"] == "user-data" && !found["message"].as_str().unwrap().contains("probably here")
}

#[test]
fn the_first_finding_is_at_the_line_that_failed_and_a_clean_boot_has_none() {
    assert!(BOOTS.len() > 140);
    for boot in BOOTS.iter() {
        let findings = diagnose(
            &boot.payload,
            boot.logs.iter().map(|(name, log)| (name.as_str(), log)),
        );
        let first = findings.first().map(|found| boot.is_at_fault(found));
        assert_eq!(
            first,
            boot.lines.map(|_| true),
            "{}: {findings:#?}",
            boot.name
        );
    }
}

#[test]
fn one_log_alone_never_gives_a_wrong_line_with_certainty() {
    for boot in BOOTS.iter() {
        for (name, log) in &boot.logs {
            let mut findings = diagnose(&boot.payload, [(name.as_str(), log)]);
            findings.retain(|found| {
                boot.lines.is_none() || (is_certain(found) && !boot.is_at_fault(found))
            });
            assert!(findings.is_empty(), "{}, {name}: {findings:#?}", boot.name);
        }
    }
}

fn archive(name: &str, content: &str) -> Vec<u8> {
    let (mut builder, mut header) = (tar::Builder::new(Vec::new()), tar::Header::new_gnu());
    header.set_size(content.len() as u64);
    builder
        .append_data(&mut header, name, content.as_bytes())
        .unwrap();
    gzip(builder.into_inner().unwrap())
}

#[test]
fn a_log_is_read_however_it_was_saved() {
    let boot = Boot::named("script-sed-delimiter");
    let (log, clean) = (
        &boot.logs[OUTPUT],
        &Boot::named("clean-probes").logs[OUTPUT],
    );
    let each_line = |change: &dyn Fn(&str) -> String| String::from_iter(log.lines().map(change));
    let console = each_line(&|line| format!("[   12.345678] cloud-init[346]: {line}\r\n"));
    let wrapped = |line: &str| {
        String::from_iter(
            Vec::from_iter(line.chars())
                .chunks(50)
                .flat_map(|piece| piece.iter().chain(['\n'].iter())),
        )
    };
    let utf_16 = "\u{feff}"
        .encode_utf16()
        .chain(log.encode_utf16())
        .flat_map(u16::to_le_bytes);
    let noise = "Unpacking one more package\n".repeat(100_000);
    for (form, saved) in [
        (
            "coloured",
            each_line(&|line| format!("\x1b[0;32m{line}\x1b[0m\n")).into_bytes(),
        ),
        ("wrapped", each_line(&wrapped).into()),
        ("UTF-16", utf_16.collect()),
        ("gzip", gzip(log)),
        (
            "archive",
            archive(&format!("cloud-init-logs-2026-12-31/{OUTPUT}"), log),
        ),
        ("console", console.clone().into()),
        (
            "AWS's JSON",
            json!({"InstanceId": "i-1", "Output": console})
                .to_string()
                .into(),
        ),
        (
            "the same in base64",
            json!({"Output": base64(&console)}).to_string().into(),
        ),
        ("after the image's own boot", format!("{clean}{log}").into()),
        (
            "with much other output",
            log.replacen("sed: ", &format!("{noise}sed: "), 1).into(),
        ),
    ] {
        let findings = diagnose(&boot.payload, [("log", saved)]);
        assert!(
            matches!(&findings[..], [only] if boot.is_at_fault(only)),
            "{form}: {findings:#?}"
        );
    }
}

#[test]
fn a_log_that_is_cut_short_or_shows_no_boot_is_not_clean() {
    let boot = Boot::named("clean-probes");
    let log = &boot.logs[OUTPUT];
    for text in [&log[..log.rfind("Cloud-init v.").unwrap()], "", "hello\n"] {
        let findings = diagnose(&boot.payload, [("log", text)]);
        assert_eq!(
            Vec::from_iter(findings.iter().map(|found| &found["rule"])),
            ["log/incomplete"]
        );
    }
}

#[test]
fn a_damaged_archive_is_refused_by_name() {
    let whole = archive(OUTPUT, &noise(5000));
    Folder::with(&[
        ("user-data", CONFIG.as_bytes()),
        ("logs.tar.gz", &whole[..whole.len() / 2]),
    ])
    .run("diagnose --log logs.tar.gz user-data")
    .says(2, &["logs.tar.gz", "again"]);
}

#[test]
fn what_is_quoted_is_masked_and_cannot_drive_the_terminal() {
    let script = "#!/bin/sh\nset -e\nDB_PASSWORD=Tr0ub4dor3x\nmount-db $DB_PASSWORD\ndate\n";
    let folder = Folder::with_samples();
    let log = folder
        .text("samples/machine/cloud-init-output.log")
        .replace(
            "6: unzip: not found",
            "4: mount-db: refused Tr0ub4dor3x \x1b]0;title\x07\x08",
        );
    folder.write("log", log);
    folder.write("user-data", script);
    let run = folder
        .run("diagnose --log log user-data")
        .says(1, &["user-data:4", "refused ********", "(1 command)"]);
    run.hides("Tr0ub4dor3x")
        .hides("\x1b")
        .hides("\x07")
        .hides("\x08");
    folder
        .run("diagnose --show-secrets --log log user-data")
        .says(1, &["refused Tr0ub4dor3x"]);
}

/// The log of a script that printed this, and failed.
fn failed_after(printed: &str) -> String {
    include_str!("../../samples/machine/cloud-init-output.log").replace(
        "/var/lib/cloud/instance/scripts/part-001: 6: unzip: not found",
        printed,
    )
}

#[test]
fn of_two_like_commands_the_one_that_could_say_it_is_named() {
    for (commands, printed) in [
        (
            "apt-get update\napt-get install -y jq",
            "E: Could not get lock /var/lib/dpkg/lock-frontend",
        ),
        (
            "systemctl enable web\nsystemctl restart web",
            "Job for web.service failed because the control process exited",
        ),
        (
            "mkdir /opt/a\ncurl -fsS https://example.com | bash",
            "bash: line 3: unzip: command not found",
        ),
        (
            "date\ncurl -fsS https://example.com |\n gpg --dearmor",
            "curl: (22) error: 404\ngpg: no valid OpenPGP data: not found",
        ),
    ] {
        let findings = diagnose(
            &format!("#!/bin/bash\nset -e\n{commands}\ndate\n"),
            [("log", failed_after(printed))],
        );
        assert_eq!(findings[0]["line"], 4, "{findings:#?}");
    }
}

#[test]
fn of_two_scripts_the_one_that_would_stop_or_that_the_log_names_is_blamed() {
    let payload = mime(&[
        (
            "Content-Type: text/cloud-config\n",
            "#cloud-config\nruncmd:\n  - systemctl start web\n  - mkdir -p /srv/a\n",
        ),
        (
            "Content-Type: text/x-shellscript\n",
            "#!/bin/bash\nset -e\nsystemctl restart web\ndate\n",
        ),
    ]);
    let line = payload
        .lines()
        .position(|line| line.contains("restart"))
        .unwrap()
        + 1;
    let findings = diagnose(
        &payload,
        [("log", failed_after("Job for web.service failed"))],
    );
    assert_eq!(findings[0]["line"], line, "{findings:#?}");

    let moved = "/var/lib/cloud/instance/scripts/part-002: line 9: /srv/b: Read-only file system";
    let payload = payload.replace("set -e", "true");
    let findings = diagnose(&payload, [("log", failed_after(moved))]);
    assert!(
        findings[0]["message"]
            .as_str()
            .unwrap()
            .starts_with("`part-002`"),
        "{findings:#?}"
    );
}

#[test]
fn a_failure_in_a_script_of_another_payload_is_no_clean_boot() {
    let log = failed_after("/var/lib/cloud/instance/scripts/runcmd: 4: git: not found");
    let log: String = log
        .split_inclusive('\n')
        .filter(|line| !line.contains("WARNING"))
        .collect();
    let findings = diagnose("#cloud-config\nhostname: web\n", [("log", log)]);
    assert_eq!(findings[0]["rule"], "log/unexplained", "{findings:#?}");
}

#[test]
fn a_scripts_own_log_is_read_beside_cloud_inits() {
    let script = "#!/bin/bash\nset -e\nexec >/var/log/own.log 2>&1\nmkdir /srv/a/b\ndate\n";
    let alone = diagnose(script, [("log", failed_after(""))]);
    assert!(
        alone[0]["help"]
            .as_str()
            .unwrap()
            .contains("a file of its own")
    );
    let own = "mkdir: cannot create directory '/srv/a/b': No such file or directory".to_owned();
    let both = diagnose(script, [("own.log", own), ("log", failed_after(""))]);
    assert!(both[0]["line"] == 4 && is_certain(&both[0]), "{both:#?}");
}

#[test]
fn a_secret_that_only_a_trace_shows_is_masked() {
    let log = failed_after("+ DB_PASSWORD=Tr0ub4dor3x\n+ set-up db Tr0ub4dor3x");
    Folder::with(&[
        (
            "f",
            "#!/bin/bash -ex\nDB_PASSWORD=$(cat /run/a)\nset-up db \"$DB_PASSWORD\"\n",
        ),
        ("log", &log),
    ])
    .run("diagnose --log log f")
    .says(1, &["set-up db ********"])
    .hides("Tr0ub4dor3x");
}

#[test]
fn a_boot_without_the_config_is_not_clean() {
    let console = "Ignition: ran on 2026/12/31 10:00:00 UTC (this boot)\nIgnition: no config provided by user\n";
    let findings = diagnose("variant: fcos\nversion: 1.5.0\n", [("log", console)]);
    assert!(
        findings[0]["message"]
            .as_str()
            .unwrap()
            .contains("never arrived")
    );
}
