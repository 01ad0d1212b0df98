//! The language server, through its frames. `tests/interop/` has a real editor.

use serde_json::{Value, json};

use crate::support::*;

fn frame(body: &str) -> String {
    format!("Content-Length: {}\r\n\r\n{body}", body.len())
}

fn replies(folder: &Folder, frames: &str) -> Vec<Value> {
    let ending = [
        json!({"id": 99, "method": "shutdown"}),
        json!({"method": "exit"}),
    ]
    .map(|message| frame(&message.to_string()))
    .concat();
    let output = folder.pipe("lsp", format!("{frames}{ending}")).ok().stdout;
    let bodies = output
        .split("Content-Length: ")
        .filter_map(|frame| frame.split_once("\r\n\r\n"));
    bodies
        .map(|(_, body)| serde_json::from_str(body).unwrap())
        .collect()
}

/// The diagnostics of an opened text, and the answer to a request at its end.
fn ask(folder: &Folder, name: &str, text: &str, method: &str) -> (Value, Value) {
    let uri = format!("file://{}", folder.path(name).display()).replace(' ', "%20");
    let last = text.split('\n').next_back().unwrap();
    let position = json!({"line": text.matches('\n').count(), "character": last.find(':').filter(|_| method == "hover").map(|colon| colon - 1).unwrap_or(last.len())});
    let range = json!({"start": {"line": 0, "character": 0}, "end": position});
    let messages = [
        json!({"method": "textDocument/didOpen", "params": {"textDocument": {"uri": uri, "languageId": "yaml", "version": 1, "text": text}}}),
        json!({"id": 1, "method": format!("textDocument/{method}"), "params": {"textDocument": {"uri": uri}, "position": position, "range": range, "context": {"diagnostics": []}}}),
    ];
    let replies = replies(
        folder,
        &messages.map(|message| frame(&message.to_string())).concat(),
    );
    (
        replies[0]["params"]["diagnostics"].clone(),
        replies[1]["result"].clone(),
    )
}

#[test]
fn completion_follows_the_indentation_in_every_language() {
    for (name, text, offered) in [
        ("a.yaml", "#cloud-config\nrunc", Some("runcmd")),
        (
            "a.yaml",
            "#cloud-config\nusers:\n- name: a\n  lock_passwd: ",
            Some("false"),
        ),
        (
            "a.yaml",
            "#cloud-config\nautoinstall:\n  user-data:\n    write_files:\n      - p",
            Some("path"),
        ),
        (
            "a.yaml",
            "#cloud-config\nautoinstall:\n  shutdown: ",
            Some("poweroff"),
        ),
        (
            "network-config",
            "version: 2\nethernets:\n  eth0:\n    d",
            Some("dhcp4"),
        ),
        (
            "a.bu",
            "variant: fcos\npasswd:\n  users:\n    - s",
            Some("ssh_authorized_keys"),
        ),
        (
            "main.tf",
            "locals {\n  a = <<-EOT\n    #cloud-config\n    ntp:\n      s",
            Some("servers"),
        ),
        (
            "a.yaml",
            "#cloud-config\nwrite_files:\n- content: |\n    p",
            None,
        ),
        ("compose.yaml", "services:\n  w", None),
    ] {
        let (_, items) = ask(&Folder::new(), name, text, "completion");
        let labels: Vec<_> = items
            .as_array()
            .unwrap()
            .iter()
            .map(|item| item["label"].as_str().unwrap())
            .collect();
        assert!(
            offered.map_or(labels.is_empty(), |label| labels.contains(&label)),
            "{text}: {labels:?}"
        );
    }
}

#[test]
fn hover_gives_the_meaning_and_the_stage() {
    let (_, hover) = ask(
        &Folder::new(),
        "a.yaml",
        "#cloud-config\nruncmd: [date]",
        "hover",
    );
    assert!(
        hover["contents"]["value"]
            .as_str()
            .unwrap()
            .ends_with("in the final stage."),
        "{hover}"
    );
}

#[test]
fn hover_tells_butanes_keys_apart_by_their_parent() {
    for (text, words) in [
        ("filesystems:\n    - path: /var/a", "mounted"),
        ("files:\n    - path: /a", "absolute"),
    ] {
        let (_, hover) = ask(
            &Folder::new(),
            "a.bu",
            &format!("variant: fcos\nstorage:\n  {text}"),
            "hover",
        );
        assert!(
            hover["contents"]["value"].as_str().unwrap().contains(words),
            "{hover}"
        );
    }
}

#[test]
fn ignitions_json_is_completed_while_it_is_half_typed() {
    let start = "{\"ignition\": {\"version\": \"3.4.0\"},\n\"storage\": {\"filesystems\": [{\"label\": \"a\\\"]}\"}, {";
    let offers = |rest: &str| {
        let (_, items) = ask(
            &Folder::new(),
            "a.json",
            &format!("{start}{rest}"),
            "completion",
        );
        let text = |item: &Value| {
            item.get("insertText")
                .unwrap_or(&item["label"])
                .as_str()
                .unwrap()
                .to_owned()
        };
        items
            .as_array()
            .unwrap()
            .iter()
            .map(text)
            .collect::<Vec<_>>()
    };
    assert!(offers("").contains(&"\"wipeFilesystem\": ".into()));
    assert!(offers("\"path\": \"/a\", \"wi").contains(&"wipeFilesystem".into()));
    assert!(!offers("\"").contains(&"withMountUnit".into()));
    assert_eq!(offers("\"wipeFilesystem\": "), ["true", "false"]);
}

#[test]
fn hover_explains_autoinstall_and_ignition() {
    for (name, text, words) in [
        (
            "a.yaml",
            "#cloud-config\nautoinstall:\n  late-commands: []",
            "/target",
        ),
        (
            "a.ign",
            "{\"storage\": {\"filesystems\": [{\n\"path\": \"/var/a\"",
            "mounted",
        ),
    ] {
        let (_, hover) = ask(&Folder::new(), name, text, "hover");
        assert!(
            hover["contents"]["value"].as_str().unwrap().contains(words),
            "{hover}"
        );
    }
}

#[test]
fn a_template_is_checked_through_the_file_that_uses_it() {
    let folder = Folder::with(&[
        (
            "my app/main.tf",
            "resource \"aws_instance\" \"a\" {\n  user_data = templatefile(\"${path.module}/boot.tpl\", {})\n}\n",
        ),
        ("my app/boot.tpl", "#!/bin/sh\n"),
    ]);
    let (found, _) = ask(
        &folder,
        "my app/boot.tpl",
        "#!/bin/sh\necho ${name}\n",
        "hover",
    );
    assert_eq!(found[0]["code"], "host/undefined-variable", "{found}");
}

#[test]
fn fix_all_applies_the_safe_fixes_under_the_repositorys_settings() {
    let folder = Folder::with(&[(
        ".userdata.yaml",
        "allow: [schema/wrong-type, schema/tolerated]\n",
    )]);
    let text = "#cloud-config\nruncmds: [date]\nbootcmds: [date]\nhostname: 1\n";
    let (found, actions) = ask(&folder, "a.yaml", text, "codeAction");
    assert_eq!(found.as_array().unwrap().len(), 2, "{found}");
    let changes = actions[2]["edit"]["changes"].as_object().unwrap();
    assert_eq!(
        changes.values().next().unwrap()[0]["newText"],
        "runcmd: [date]\nbootcmd: [date]\n"
    );
}

#[test]
fn a_malformed_message_gets_an_error_and_the_server_goes_on() {
    let frames = [
        frame("{"),
        "Content-Type: text/plain\r\n\r\n".into(),
        frame("[]"),
        frame(r#"{"id": 1, "method": "textDocument/hover", "params": {"position": -1}}"#),
        frame(&" ".repeat((64 << 20) + 1)),
    ];
    let replies = replies(&Folder::new(), &frames.concat());
    let codes: Vec<_> = replies
        .iter()
        .map(|reply| reply["error"]["code"].as_i64())
        .collect();
    assert_eq!(
        codes,
        [
            Some(-32700),
            Some(-32700),
            Some(-32600),
            Some(-32602),
            Some(-32700),
            None
        ]
    );
}
