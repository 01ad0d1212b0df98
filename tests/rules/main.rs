//! Each rule's cases, which are files in the folder of its id, with a snapshot of all that is said of them.
//!
//! A case with `wrong` in its name must trip that rule and no other. One with `right` must have no error or warning. A case
//! that needs several files is a folder, of which the file named `main.*` is checked. `RULE=boot/shebang` runs only the
//! rules whose id starts so.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use userdata::{Finding, Input, Severity, ValidateRequest};

/// Cases are short, so they have plain passwords and plain device names.
const ALLOWED_GROUPS: [&str; 2] = ["secret", "storage"];

#[test]
fn each_rule_says_what_its_snapshot_has() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/rules");
    let wanted = std::env::var("RULE").unwrap_or_default();
    let mut rules_run = 0;
    for group in entries(&root).iter().filter(|group| group.is_dir()) {
        for folder in entries(group) {
            let rule = format!("{}/{}", name_of(group), name_of(&folder));
            if !rule.starts_with(&wanted) {
                continue;
            }
            rules_run += 1;
            let cases = entries(&folder)
                .into_iter()
                .filter(|case| !name_of(case).starts_with("findings.snap"));
            let said: String = cases.map(|case| report(&rule, &case)).collect();
            insta::with_settings!({snapshot_path => &folder, prepend_module_to_snapshot => false, omit_expression => true}, {
                insta::assert_snapshot!("findings", said);
            });
        }
    }
    assert!(
        rules_run > 0,
        "no folder under tests/rules starts with `{wanted}`"
    );
}

fn report(rule: &str, case: &Path) -> String {
    let name = name_of(case);
    let findings = check(rule, case);
    let mut said = format!("== {name}\n");
    for found in &findings {
        let Finding {
            file,
            line,
            column,
            message,
            help,
            ..
        } = found;
        writeln!(
            said,
            "{file}:{line}:{column}: {:?} {}: {message}\n    {help}",
            found.severity, found.rule
        )
        .unwrap();
    }
    let mut serious = findings
        .iter()
        .filter(|found| found.severity != Severity::Note);
    match (name.contains("wrong"), name.contains("right")) {
        (true, false) => assert!(
            findings.iter().any(|found| found.rule == rule)
                && serious.all(|found| found.rule == rule),
            "this case must trip {rule} and no other rule, and its findings are these {}:\n{said}",
            findings.len()
        ),
        (false, true) => assert!(
            serious.count() == 0,
            "this case of {rule} must have no error or warning:\n{said}"
        ),
        _ => panic!("{rule}/{name} must have either `wrong` or `right` in its name"),
    }
    said
}

fn check(rule: &str, case: &Path) -> Vec<Finding> {
    let read = |path: &PathBuf| Input::new(name_of(path), fs::read(path).unwrap());
    let mut request = ValidateRequest::default();
    if case.is_dir() {
        let files = entries(case).iter().map(read).collect::<Vec<_>>();
        (request.inputs, request.files) = files
            .into_iter()
            .partition(|file| file.name.starts_with("main."));
    } else {
        request.inputs.push(read(&case.to_owned()));
    }
    request.allow = ALLOWED_GROUPS
        .into_iter()
        .filter(|group| !rule.starts_with(group))
        .map(Into::into)
        .collect();
    userdata::validate(&request).unwrap().findings
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.sort();
    paths
}

fn name_of(path: &Path) -> &str {
    path.file_name().unwrap().to_str().unwrap()
}
