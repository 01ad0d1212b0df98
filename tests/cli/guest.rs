//! Our findings and our replay, against what a real guest did. `tests/boot/record` writes its answers.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::support::*;

/// After one of these, the module that makes accounts or writes files goes no further.
const STOPS: [&str; 7] = [
    "boot/account-value",
    "boot/name-taken",
    "boot/id-taken",
    "boot/group-missing",
    "boot/owner-missing",
    "boot/owner-name",
    "boot/path-conflict",
];

#[derive(Deserialize)]
struct Answer {
    name: String,
    payload: String,
    #[serde(default)]
    example: String,
    failures: Vec<String>,
    accounts: Vec<String>,
    /// The owner and mode of each file that is there at the end.
    files: BTreeMap<String, Option<String>>,
}

impl Answer {
    fn has_failed(&self) -> bool {
        !self.failures.is_empty() || self.files.values().any(Option::is_none)
    }
}

fn answers(text: &str) -> Vec<Answer> {
    // Python keeps a byte that is not UTF-8 as half a surrogate pair.
    text.lines()
        .map(|line| serde_json::from_str(&line.replace("\\udc", "\\u00")).unwrap())
        .collect()
}

/// Each seeded config, with our errors and warnings.
fn seeded(folder: &Folder) -> Vec<(Answer, Vec<Value>)> {
    let all = answers(include_str!("../boot/answers/seeded.jsonl"));
    for answer in &all {
        folder.write(&format!("all/{}", answer.name), &answer.payload);
    }
    let mut findings = folder.findings("all --image debian --allow secret");
    findings.retain(|found| found["severity"] != "note");
    let own = |answer: &Answer| {
        findings
            .iter()
            .filter(|found| found["file"] == format!("all/{}", answer.name))
            .cloned()
            .collect()
    };
    all.into_iter()
        .map(|answer| {
            let found = own(&answer);
            (answer, found)
        })
        .collect()
}

#[test]
fn no_error_is_false_and_nearly_every_failure_is_reported() {
    let all = seeded(&Folder::new());
    let (failed, sound): (Vec<_>, Vec<_>) = all.iter().partition(|(answer, _)| answer.has_failed());
    let alarms = |severity: &str| -> Vec<&str> {
        let is_alarmed =
            |findings: &[Value]| findings.iter().any(|found| found["severity"] == severity);
        sound
            .iter()
            .filter(|(_, findings)| is_alarmed(findings))
            .map(|(answer, _)| answer.name.as_str())
            .collect()
    };
    let missed: Vec<&str> = failed
        .iter()
        .filter(|(_, findings)| findings.is_empty())
        .map(|(answer, _)| answer.name.as_str())
        .collect();
    println!(
        "{} failed, missed {missed:?}; {} sound, warned of {:?}",
        failed.len(),
        sound.len(),
        alarms("warning")
    );
    assert!(all.len() >= 300 && failed.len() * 3 > all.len());
    assert_eq!(alarms("error"), [""; 0]);
    assert!(missed.len() * 20 <= failed.len() && alarms("warning").len() * 20 <= sound.len());
}

#[test]
fn the_accounts_and_files_of_the_replay_are_the_guests() {
    let (folder, mut differing) = (Folder::new(), Vec::new());
    let all = seeded(&folder);
    for (answer, findings) in &all {
        let replay = folder
            .run(&format!(
                "inspect all/{} --boot --image debian --format json",
                answer.name
            ))
            .json();
        let steps = replay["boot"].as_array().unwrap();
        // cloud-init goes on after a group that it cannot make.
        let may_stop = |step: &Value| {
            step["action"] == "account"
                || (step["action"] == "group" && answer.payload.starts_with('{'))
        };
        let stops = |step: &Value| {
            may_stop(step)
                && findings.iter().any(|found| {
                    found["line"] == step["line"]
                        && STOPS.contains(&found["rule"].as_str().unwrap())
                })
        };
        let reached = steps.iter().take_while(|step| !stops(step));
        let made = reached.filter(|step| {
            step["action"] == "account" && step["description"].as_str().unwrap().starts_with("make")
        });
        let expected = made.map(|step| {
            step["subject"]
                .as_str()
                .unwrap()
                .replace("default", "debian")
        });
        // The image has one of these, and a command makes the other whatever has failed before.
        let is_the_configs = |name: &String| !["www-data", "late"].contains(&name.as_str());
        if !expected.filter(is_the_configs).eq(answer
            .accounts
            .iter()
            .filter(|name| is_the_configs(name))
            .cloned())
        {
            differing.push(&answer.name);
        }
        for step in steps
            .iter()
            .filter(|step| step["action"] == "file" && findings.is_empty() && !answer.has_failed())
        {
            let (owner, mode) = answer.files[step["subject"].as_str().unwrap()]
                .as_ref()
                .unwrap()
                .split_once(' ')
                .unwrap();
            let said = step["description"].as_str().unwrap();
            assert!(
                owner
                    .split(':')
                    .all(|name| name == "root" || said.contains(name))
                    && (mode == "644" || said.contains(mode)),
                "{}: {said}",
                answer.name
            );
        }
    }
    println!("the accounts differ in {differing:?}");
    assert!(differing.len() * 20 <= all.len(), "{differing:?}");
}

#[test]
fn each_error_of_the_boot_is_shown_in_the_guest_or_says_what_it_rests_on() {
    let all = answers(include_str!("../boot/answers/examples.jsonl"));
    let list = Folder::new().run("explain").ok().stdout;
    let rows = list
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>());
    for rule in rows
        .filter(|row| row[0].starts_with("boot/") && row[1] == "error")
        .map(|row| row[0])
    {
        let explained = Folder::new()
            .run(&format!("explain {rule}"))
            .ok()
            .stdout
            .replace("\n    ", "\n");
        let has_failed = |side: &str| {
            let answer = all
                .iter()
                .find(|answer| answer.name == format!("{rule} {side}"))?;
            assert!(
                explained.contains(&answer.example),
                "{rule} has another example now; run tests/boot/record"
            );
            Some(answer.has_failed())
        };
        let is_shown = (has_failed("wrong"), has_failed("right")) == (Some(true), Some(false));
        assert!(
            is_shown || explained.replace('\n', " ").contains("This rests on "),
            "{rule}"
        );
    }
}
