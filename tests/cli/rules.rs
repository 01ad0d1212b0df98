//! Every rule's wrong example trips it, and its right example does not.

use crate::support::{Folder, Run, noise};

const FORMER_IDS: [&str; 2] = ["schema/suspect", "boot/command"];

fn expand(text: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (index, piece) in text.split('<').enumerate() {
        let (inside, rest) = piece.split_once('>').unwrap_or_default();
        match (
            inside.strip_suffix(" bytes").map(str::parse),
            u8::from_str_radix(inside, 16),
        ) {
            _ if index == 0 => bytes.extend(piece.bytes()),
            (Some(Ok(length)), _) => bytes.extend(noise(length).bytes().chain(rest.bytes())),
            (_, Ok(byte)) => bytes.extend([byte].into_iter().chain(rest.bytes())),
            _ => bytes.extend("<".bytes().chain(piece.bytes())),
        }
    }
    bytes
}

fn run(example: &str) -> Run {
    let (folder, command) = lay_out(example);
    folder.run(&command)
}

fn lay_out(example: &str) -> (Folder, String) {
    let example: String = example
        .lines()
        .filter_map(|line| line.strip_prefix("    "))
        .map(|line| format!("{line}\n"))
        .collect();
    let given = example
        .strip_prefix("$ userdata ")
        .and_then(|rest| rest.split_once('\n'));
    let (command, files) = given.unwrap_or(("validate user-data", &example));
    let folder = Folder::new();
    for file in format!("\n--- user-data\n{}", files.trim_end_matches('\n'))
        .split("\n--- ")
        .skip(1)
    {
        let (name, content) = file.split_once('\n').unwrap_or((file, ""));
        folder.write(name, expand(&format!("{content}\n")));
    }
    (folder, command.into())
}

#[test]
fn each_rule_has_an_explanation_and_examples_that_hold() {
    let list = Folder::new().run("explain").ok().stdout;
    assert!(list.lines().count() > 80);
    let mut broken = Vec::new();
    for rule in list.lines().filter_map(|line| line.split(' ').next()) {
        let text = Folder::new().run(&format!("explain {rule}")).ok().stdout;
        // `tests/interop/` has ShellCheck.
        if FORMER_IDS.contains(&rule) || rule == "shell/shellcheck" {
            continue;
        }
        let (prose, examples) = text.split_once("\nWrong:\n").unwrap();
        let (wrong, right) = examples.split_once("\nRight:\n").unwrap();
        let [wrong, right] = [wrong, right].map(run);
        let trips =
            |run: &Run| format!("{}{}", run.stdout, run.stderr).contains(&format!("[{rule}]"));
        if prose.len() < rule.len() + 40 || !trips(&wrong) || trips(&right) || right.code != 0 {
            broken.push(format!(
                "{rule}:\n{}{}{}{}",
                wrong.stdout, wrong.stderr, right.stdout, right.stderr
            ));
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}

#[test]
fn a_wrong_examples_fix_is_announced_removes_its_finding_and_brings_no_other() {
    let list = Folder::new().run("explain").ok().stdout;
    let (mut mended, mut broken) = (0, Vec::new());
    for rule in list.lines().filter_map(|line| line.split(' ').next()) {
        let text = Folder::new().run(&format!("explain {rule}")).ok().stdout;
        let Some((prose, examples)) = text.split_once("\nWrong:\n") else {
            continue;
        };
        let (folder, command) = lay_out(examples.split_once("\nRight:\n").unwrap().0);
        let Some(arguments) = command.strip_prefix("validate ") else {
            continue;
        };
        let before = folder.findings(arguments);
        if !before
            .iter()
            .any(|found| found["rule"] == rule && found["fix"].is_object())
        {
            continue;
        }
        folder.run(&format!("{command} --fix --unsafe-fixes"));
        let is_old = |found: &serde_json::Value| {
            found["rule"] != rule && before.iter().any(|old| old["rule"] == found["rule"])
        };
        let after = folder.findings(arguments);
        let is_settled = folder.run(&format!("{command} --diff --unsafe-fixes")).code == 0;
        if !prose.contains("--fix") || !is_settled || !after.iter().all(is_old) {
            broken.push(format!("{rule}: {after:?}"));
        }
        mended += 1;
    }
    assert!(broken.is_empty() && mended >= 20, "{mended} {broken:#?}");
    println!("{mended} wrong examples are mended");
}

#[test]
fn a_misspelt_rule_names_the_nearest() {
    Folder::new()
        .run("explain merge/replace")
        .says(2, &["`merge/replaced`"]);
    Folder::new()
        .run("validate - --allow owner-missing")
        .says(2, &["`boot/owner-missing`"]);
}

#[test]
fn an_id_that_was_split_still_names_all_that_it_did() {
    let butane = "variant: fcos\nversion: 1.5.0\nstorage:\npasswd: {users: [{<<: {name: a}}]}\n";
    let commands = "#cloud-config\nruncmd:\n- [a, '|', b]\n- [a b]\n";
    for (id, text) in FORMER_IDS.into_iter().zip([butane, commands]) {
        let folder = Folder::with(&[("f", text)]);
        let found = folder.brief("f");
        let explained = folder.run(&format!("explain {id}")).ok().stdout;
        assert_eq!(found.len(), 2, "{found:?}");
        for finding in found {
            assert!(
                explained.contains(finding.split('@').next().unwrap()),
                "{explained}"
            );
        }
        assert!(folder.run("explain").stdout.contains(&format!("\n{id} ")));
        assert_eq!(folder.brief(&format!("f --allow {id}")), [""; 0]);
        folder.write(".userdata.yaml", format!("allow: [{id}]"));
        assert_eq!(folder.brief("f"), [""; 0]);
    }
}
