//! Every rule's wrong example trips it, and its right example does not.

use crate::examples::{explanations, lay_out};
use crate::support::{Folder, Run};

const FORMER_IDS: [&str; 2] = ["schema/suspect", "boot/command"];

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
