//! Every rule's wrong example trips it, and its right example does not.

use crate::examples::{explanations, lay_out};
use crate::support::{Folder, Run};

const RETIRED_IDS: [&str; 2] = ["schema/suspect", "boot/command"];

fn run(example: &str) -> Run {
    let (folder, command) = lay_out(example);
    folder.run(&command)
}

#[test]
fn each_rule_has_an_explanation_and_examples_that_hold() {
    let all = explanations();
    assert!(all.len() > 80);
    let mut broken = Vec::new();
    for (rule, text) in &all {
        let rule = rule.as_str();
        // `tests/interop/` has ShellCheck.
        if rule == "shell/shellcheck" {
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
fn a_misspelt_rule_names_the_nearest() {
    Folder::new()
        .run("explain merge/replace")
        .says(2, &["`merge/replaced`"]);
    Folder::new()
        .run("validate - --allow owner-missing")
        .says(2, &["`boot/owner-missing`"]);
}

#[test]
fn a_retired_id_keeps_its_meaning_only_in_stored_settings() {
    let butane = "variant: fcos\nversion: 1.5.0\nstorage:\npasswd: {users: [{<<: {name: a}}]}\n";
    let commands = "#cloud-config\nruncmd:\n- [a, '|', b]\n- [a b]\n";
    for (id, text) in RETIRED_IDS.into_iter().zip([butane, commands]) {
        let folder = Folder::with(&[("f", text)]);
        assert_eq!(folder.brief("f").len(), 2);
        for line in [format!("explain {id}"), format!("validate f --allow {id}")] {
            folder.run(&line).says(2, &["no rule or group is named"]);
        }
        for settings in [
            format!("version: 1\nallow: [{id}]"),
            format!("version: 1\noverrides: [{{files: [f], allow: [{id}]}}]"),
        ] {
            folder.write(".userdata.yaml", settings);
            assert_eq!(folder.brief("f"), [""; 0]);
        }
    }
}
