//! A name or a value never becomes a header, a command, an escape or a path.

use serde_json::json;

use crate::support::*;

#[test]
fn a_file_name_adds_no_header() {
    let name = "a\"\r\nMerge-Type: x\r\n\r\n--+_\r\n.yaml";
    let folder = Folder::new();
    let query = json!({"parts": json!([{"content": CONFIG, "filename": name}]).to_string(), "mime": "true"});
    let text = folder.pipe("terraform", query.to_string()).ok().json()["text"]
        .as_str()
        .unwrap()
        .to_owned();
    assert!(!text.contains("\nMerge-Type"));
    assert_eq!(folder.parts(text.as_bytes(), "filename"), [name]);
    folder.write("d/a", CONFIG);
    for entry in [
        "headers: {A: \"b\\nC: d\"}",
        "headers: {Content-Type: a/b}",
        "type: \"a/b\\nC: d\"",
    ] {
        folder.write(
            "d/parts.yaml",
            format!("version: 1\nparts:\n- file: a\n  {entry}\n"),
        );
        folder.run("pack d --force").says(1, &["parts.yaml"]);
    }
    folder
        .call(&["pack", "d/a", "--merge-type", "dict()\nC: d"], "")
        .says(2, &["one line"]);
}

#[test]
fn no_report_carries_an_escape_or_a_workflow_command() {
    let config = "#cloud-config\n\"\\e[2J\\n::add-mask::x\": 1\nwrite_files: [{path: \"/\\e[2J\", content: \"\\e[2J\\n\"}]\n";
    let payload = mime(&[
        (
            "Content-Disposition: attachment; filename*=utf-8''%1B%5B2J\n",
            config,
        ),
        ("", "#!\x1b[2J"),
    ]);
    let folder = Folder::with(&[("f", payload.as_str()), ("empty", "")]);
    for line in [
        "validate f",
        "validate f --format github",
        "inspect f",
        "inspect f --merged",
        "diff empty f",
        "size-check f --breakdown",
        "pack f",
    ] {
        folder
            .run(&format!("{line} --color always"))
            .hides("\x1b[2J")
            .hides("\n::add-mask");
    }
}

#[test]
fn json_escapes_every_control_character() {
    let run = Folder::new()
        .pipe(
            "inspect --merged --format json",
            "#cloud-config\nfqdn: \"\\x9b\"\n",
        )
        .hides("\u{9b}");
    assert_eq!(run.json()["fqdn"], "\u{9b}");
}

#[test]
fn unpack_stays_inside_and_no_part_overwrites_another() {
    let names = [
        "../../up",
        "/etc/passwd",
        "..",
        "parts.yaml",
        "files",
        "same",
        "SAME",
        "same",
        "a\\\\..\\\\b",
        "nul",
    ];
    let headers =
        names.map(|name| format!("Content-Disposition: attachment; filename=\"{name}\"\n"));
    let files = "#cloud-config\nwrite_files: [{path: ../../up, content: a}, {path: /up/below, content: b}, {path: /, content: c}]";
    let parts: Vec<_> = headers
        .iter()
        .map(|headers| (headers.as_str(), "#!/bin/sh"))
        .chain([("", files)])
        .collect();
    let folder = Folder::new();
    folder.pipe("unpack -o a/b/out --files", mime(&parts)).ok();
    let written = files_below(&folder.path(""));
    assert!(
        written
            .iter()
            .all(|path| path.starts_with(folder.path("a/b/out")))
    );
    assert_eq!(written.len(), parts.len() + 1 + 3);
}

#[cfg(unix)]
#[test]
fn no_link_is_followed_out_of_a_folder() {
    let config = "#cloud-config\nwrite_files: [{path: /etc/a, content: new}]\n";
    let folder = Folder::with(&[
        ("f", config),
        ("outside/kept", "old"),
        ("d/parts.yaml", "version: 1\nparts: [{file: ../f}]\n"),
    ]);
    folder
        .shell("mkdir out; ln -s ../outside/kept out/user-data.yaml; ln -s ../outside out/files")
        .ok();
    folder
        .run("unpack f -o out --force --files")
        .says(2, &["is a link"]);
    folder.run("unpack f -o out --force").ok();
    assert_eq!(
        (
            folder.text("outside/kept").as_str(),
            files_below(&folder.path("outside")).len()
        ),
        ("old", 1)
    );
    folder.run("pack d").says(2, &["leads outside"]);
}
