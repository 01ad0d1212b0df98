//! Each folder of `tests/repositories` is searched as a whole, with a snapshot of its sites and findings beside it.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

#[test]
fn each_repository_gives_the_sites_and_findings_of_its_snapshot() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/repositories");
    let entries = fs::read_dir(&root)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    for folder in entries.filter(|path| path.is_dir()) {
        let name = folder.file_name().unwrap().to_str().unwrap();
        insta::with_settings!({snapshot_path => &root, prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(name, said_of(&folder));
        });
    }
}

fn said_of(folder: &Path) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_userdata"));
    let output = command
        .args(["validate", ".", "--format", "json"])
        .current_dir(folder)
        .output()
        .unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let lines = |list: &str, keys: &[&str]| {
        let line = |item: &Value| {
            let words = Vec::from_iter(keys.iter().filter_map(|key| item[key].as_str()));
            format!(
                "{}:{}: {}\n",
                item["file"].as_str().unwrap().replace('\\', "/"),
                item["line"],
                words.join(", ")
            )
        };
        String::from_iter(report[list].as_array().unwrap().iter().map(line))
    };
    format!(
        "== sites\n{}== findings\n{}",
        lines("sites", &["host", "kind", "basis", "image", "reason"]),
        lines("diagnostics", &["severity", "rule", "message"])
    )
}
