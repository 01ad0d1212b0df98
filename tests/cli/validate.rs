use serde_json::json;

use crate::support::*;

const TYPO: &str = "#cloud-config\nruncmds: [a]\n";

#[test]
fn the_json_report_has_the_contracts_keys() {
    let report = Folder::with(&[("web.yaml", TYPO)])
        .run("validate web.yaml --format json")
        .says(1, &[])
        .json();
    let finding = json!({
        "rule": "schema/unknown-key", "severity": "error", "message": "unknown key `runcmds`", "help": "did you mean `runcmd`?",
        "file": "web.yaml", "line": 2, "column": 1, "end_line": 2, "end_column": 8,
        "path": "runcmds", "inside": [], "related": [], "fingerprint": report["diagnostics"][0]["fingerprint"].as_str().unwrap(),
        "fix": {"safe": false, "edits": [{"line": 2, "column": 1, "end_line": 2, "end_column": 8, "text": "runcmd"}]},
    });
    assert_eq!(
        report,
        json!({"version": 1, "files": [{"file": "web.yaml", "kind": "cloud-config"}], "skipped": 0, "baselined": 0,
            "sites": [{"file": "web.yaml", "line": 1, "host": "file", "kind": "cloud-config", "checked": true, "basis": "exact", "image": null}], "diagnostics": [finding]})
    );
}

#[test]
fn the_position_is_the_line_that_the_author_wrote() {
    for (text, line, column) in [
        (
            mime(&[("", "#!/bin/sh"), ("", TYPO)]).replace('\n', "\r\n"),
            10,
            1,
        ),
        (
            "#cloud-config\n{final_message: 日本é, x: 1}\n".into(),
            2,
            22,
        ),
        (
            "#cloud-config-archive\n- content: |\n\n    #cloud-config\n    x: 1\n".into(),
            5,
            5,
        ),
        (
            "config:\r\n  cloud-init.user-data: |\r\n    #cloud-config\r\n\r\n    x: 1\r\n".into(),
            5,
            5,
        ),
    ] {
        let folder = Folder::with(&[("f", &text)]);
        let found = &folder.findings("f")[0];
        assert_eq!(
            json!([found["line"], found["column"], found["inside"]]),
            json!([line, column, []]),
            "{text}"
        );
        folder
            .run("validate f")
            .says(1, &[&format!("f:{line}:{column}")]);
    }
}

#[test]
fn inside_encoded_data_each_hop_is_listed() {
    let folder = Folder::with(&[(
        "f",
        format!(
            "{{\n\"UserData\": {{\"Value\": \"{}\"}}}}",
            base64(gzip(TYPO))
        ),
    )]);
    let found = &folder.findings("f")[0];
    assert_eq!(found["line"], 2);
    assert_eq!(
        found["inside"],
        json!([{"via": "base64", "line": 1, "column": 1}, {"via": "gzip", "line": 2, "column": 1, "text": "runcmds: [a]"}])
    );
}

#[test]
fn each_message_carries_its_fix() {
    for (config, fix) in [
        ("defer: true", "belongs under `write_files`"),
        ("users: [{name: a, runcmd: [b]}]", "top-level key"),
        ("write_files: [{path: /a, mode: '0644'}]", "`permissions`"),
        ("write_files: [{path: /a, permissions: 640}]", "'0640'"),
        ("apt_upgrade: true", "`package_upgrade`"),
        ("hostname: no", "quote this: `'no'`"),
        ("runcmd: [[chmod, 0644, a]]", "error[schema/wrong-type]"),
        ("runcmd: [[sleep, 5]]", "warning[schema/tolerated]"),
        ("runcmd:\n- echo a: b", "quote this whole line"),
        ("power_state: {mode: rebot}", "`reboot`"),
        (
            "write_files: [{path: /a, encoding: b64, content: hello world this is text}]",
            "written as garbage",
        ),
        ("users: [{name: a}]", "add `- default`"),
    ] {
        let said = Folder::new()
            .pipe("validate -", format!("#cloud-config\n{config}\n"))
            .stdout;
        assert!(said.contains(fix), "{config}: {said}");
    }
}

#[test]
fn history_follows_the_images_release() {
    Folder::new()
        .pipe(
            "validate - --cloud-init-version 18.2",
            "#cloud-config\n{}\n",
        )
        .says(0, &["22.2, the oldest known"]);
    let folder = Folder::with(&[(
        "f",
        "#cloud-config\nubuntu_advantage: {enable: [a]}\nssh_genkeytypes: [dsa]\nrpi: {}\n",
    )]);
    assert_eq!(
        folder.brief("f"),
        ["schema/deprecated@2", "schema/tolerated@3"]
    );
    assert_eq!(
        folder.brief("f --cloud-init-version 23.4"),
        ["schema/too-new@4"]
    );
}

#[test]
fn ignition_is_read_as_go_reads_it_and_children_are_checked() {
    let child = ignition("3.0.0", json!([{"path": "relative"}]));
    let parent = json!({"ignition": {"version": "3.1.0", "config": {"merge": [{"source": format!("data:;base64,{}", base64(child))}]}}});
    for (text, words) in [
        (
            parent.to_string(),
            &["error[boot/child-config]", "inside data URL"][..],
        ),
        (
            r#"{"ignition": {"version": "3.0.0"}, "Storage": {"files": [{"path": "a"}]}}"#.into(),
            &["differs in case", "must be absolute"],
        ),
        (
            r#"{"ignition": {"version": "3.0.0"}, "kernelArguments": {}, "passwd": []}"#.into(),
            &["needs spec 3.3.0", "must be a mapping"],
        ),
        (
            r#"{"ignition": {"version": "3.0.0"}, "storage": {"instance-disks": 1, "files": 1}}"#
                .into(),
            &["generate instance-storage"],
        ),
    ] {
        Folder::new().pipe("validate -", text).says(1, words);
    }
}

#[test]
fn a_route_with_a_type_passes_the_schema_as_it_does_upstream() {
    let config = |route: &str| {
        format!(
            "version: 1\nconfig:\n- {{type: physical, name: a, subnets: [{{routes: [{route}]}}]}}\n"
        )
    };
    let folder = Folder::with(&[
        ("typed", config("{type: route, gateway: 192.0.2.1}")),
        ("plain", config("{gateway: 192.0.2.1}")),
    ]);
    assert_eq!(
        folder.brief("typed plain"),
        ["boot/network@3", "schema/missing-key@3"]
    );
}

#[test]
fn a_folder_is_walked_in_order_and_other_files_are_skipped() {
    let folder = Folder::with(&[
        (".gitignore", "ignored/\n"),
        ("ignored/a.yaml", TYPO),
        ("main.c", "#include <stdio.h>\n"),
        ("lib.rs", "#![no_std]\n"),
        ("compose.yaml", "version: '3'\nservices: {}\n"),
        ("play.yaml", "- hosts: all\n  user: root\n"),
        ("package.json", "{}"),
    ]);
    folder.run("validate .").says(1, &["nothing was checked"]);
    let names: Vec<_> = (0..60)
        .map(|number| format!("d{}{number:02}.yaml", std::path::MAIN_SEPARATOR))
        .collect();
    names.iter().for_each(|name| folder.write(name, TYPO));
    let report = folder.run("validate . --format json").json();
    let files: Vec<_> = report["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .map(|found| found["file"].as_str().unwrap())
        .collect();
    assert_eq!(
        (json!(files), &report["skipped"]),
        (json!(names), &json!(5))
    );
    folder
        .run("validate missing d/00.yaml")
        .says(2, &["reading missing", "runcmds"]);
}

#[test]
fn findings_are_silenced_by_flag_settings_or_comment() {
    let folder = Folder::with(&[(
        "sub/f",
        "#cloud-config\napt_update: true\n# userdata: allow schema/deprecated\napt_upgrade: true\nx: 1 # userdata: allow schema\n",
    )]);
    assert_eq!(folder.brief("sub/f"), ["schema/deprecated@2"]);
    folder.run("validate sub/f").ok();
    folder.run("validate sub/f --strict --allow schema").ok();
    folder.write(
        ".userdata.yaml",
        "version: 1\nstrict: true\ncloud-init-version: 22.1\n",
    );
    folder.run("validate sub/f").ok();
    folder
        .run("validate sub/f --cloud-init-version 24.1")
        .says(1, &["deprecated"]);
    folder.write("sub/.userdata.yaml", "strct: true\n");
    folder
        .run("validate sub/f")
        .says(2, &[".userdata.yaml", "strct"]);
}

#[test]
fn ci_formats_point_at_the_line() {
    let folder = Folder::with(&[("a b.yaml", TYPO)]);
    let github = folder.run("validate . --format github").stdout;
    assert_eq!(
        github,
        "::error file=a b.yaml,line=2,col=1,title=schema/unknown-key::unknown key `runcmds`; did you mean `runcmd`?\n"
    );
    let run = &folder.run("validate . --format sarif").json()["runs"][0];
    let place = json!({"artifactLocation": {"uri": "a%20b.yaml"}, "region": {"startLine": 2, "startColumn": 1, "endLine": 2, "endColumn": 8}});
    assert_eq!(
        (
            &run["results"][0]["locations"][0]["physicalLocation"],
            &run["tool"]["driver"]["rules"][0]["id"]
        ),
        (&place, &json!("schema/unknown-key"))
    );
}

#[test]
fn a_users_schema_never_fetches_and_never_dumps_a_value() {
    let folder = Folder::with(&[
        ("f", "#cloud-config\nfinal_message: private words\n"),
        (
            "one.json",
            r#"{"properties": {"final_message": {"oneOf": [{"const": "a"}, {"const": "b"}], "maxLength": 2}}}"#,
        ),
        (
            "remote.json",
            r#"{"$ref": "https://example.com/schema.json"}"#,
        ),
    ]);
    folder
        .run("validate f --schema one.json --format json")
        .says(1, &["none of the accepted forms"])
        .hides("private words");
    folder
        .run("validate f --schema remote.json")
        .says(2, &["remote.json"]);
}

#[test]
fn secrets_are_masked_in_every_format() {
    let hidden = base64("-----BEGIN PRIVATE KEY-----\nhunter2hunter2\n-----END PRIVATE KEY-----\n");
    for config in [
        "password: hunter2".to_owned(),
        "users: [{name: a, plain_text_passwd: hunter2, x: 1}]".into(),
        "chpasswd:\n  list: |\n    root:hunter2\n".into(),
        "chpasswd: {list: ['root:hunter2'], x: 1}".into(),
        "runcmd:\n- echo DB_PASSWORD=hunter2: x".into(),
        "password: hunter2: [".into(),
        format!("write_files: [{{path: /k, encoding: b64, content: {hidden}, x: 1}}]"),
    ] {
        let text = format!("#cloud-config\n{config}\n");
        for input in [text.clone().into_bytes(), gzip(&text)] {
            for line in [
                "validate -",
                "validate - --format json",
                "validate - --format sarif",
                "validate - --format github",
                "inspect --merged",
                "pack - --strict",
            ] {
                Folder::new()
                    .pipe(line, &input)
                    .hides("hunter2")
                    .hides(&hidden[36..60]);
            }
        }
    }
    Folder::new()
        .pipe(
            "validate - --show-secrets",
            "#cloud-config\npassword: hunter2\n",
        )
        .says(0, &["secret/password", "hunter2"]);
}

#[test]
fn the_samples_are_clean() {
    let folder = Folder::with_samples();
    for name in ["cloud-init", "ignition", "butane"] {
        assert_eq!(
            folder.brief(&format!("--together samples/{name}")),
            [""; 0],
            "{name}"
        );
    }
    folder
        .run("validate --strict samples/heat samples/lxd")
        .ok();
}

#[test]
fn colour_comes_only_when_asked_for() {
    Folder::new().pipe("validate -", TYPO).hides("\x1b");
    Folder::new()
        .pipe("validate - --color always", TYPO)
        .says(1, &["\x1b["]);
}

#[test]
fn a_finding_and_its_fix_lead_through_escapes_and_templates() {
    for (text, start, end) in [
        (
            "config:\n  user.user-data: \"#cloud-config\\nruncmds: [a]\"\n",
            (2, 35),
            (2, 42),
        ),
        (
            "#cloud-config-archive\n- '#cloud-config\n\n  runcmds: [a]'\n",
            (4, 3),
            (4, 10),
        ),
        (
            "#cloud-config\n%{ if a ~}\n{fqdn: ${name}, runcmds: [a]}\n%{ endif ~}\n",
            (3, 17),
            (3, 24),
        ),
    ] {
        let findings = Folder::with(&[("f", text)]).findings("f");
        let found = findings
            .iter()
            .find(|found| found["severity"] == "error")
            .unwrap();
        for place in [found, &found["fix"]["edits"][0]] {
            let ends = json!([
                [place["line"], place["column"]],
                [place["end_line"], place["end_column"]]
            ]);
            assert_eq!(ends, json!([start, end]), "{text}");
        }
    }
    let encoded = Folder::with(&[("f", base64(TYPO))]).findings("f");
    assert_eq!(
        (&encoded[0]["end_column"], encoded[0].get("fix")),
        (&json!(37), None)
    );
}

#[test]
fn every_document_of_a_kubernetes_manifest_is_read() {
    let secret = |text: &str| {
        format!(
            "apiVersion: v1\nkind: Secret\ndata:\n  userdata: {}\n",
            base64(text)
        )
    };
    let folder = Folder::with(&[("f", format!("{}---\n{}", secret(CONFIG), secret(TYPO)))]);
    assert_eq!(folder.brief("f"), ["schema/unknown-key@9"]);
}

#[test]
fn the_last_line_counts_sites_findings_and_fixes() {
    let main = "resource \"aws_instance\" \"a\" {\n  user_data = var.given\n}\n";
    let config = "#cloud-config\nruncmds: [date]\nusers: [default, {name: app}]\nwrite_files:\n  - path: /a\n    owner: app\n";
    let folder = Folder::with(&[
        ("main.tf", main),
        ("a.yaml", config),
        ("notes.txt", "hello"),
    ]);
    let last_line = |run: Run| run.stdout.lines().last().unwrap().to_owned();
    assert_eq!(
        last_line(folder.run("validate .")),
        "1 site checked, 1 not checked: 1 error, 1 warning; `--fix` would mend 1, and 1 more with `--unsafe-fixes`; \
         skipped 1 file that is not user-data"
    );
    assert_eq!(
        last_line(folder.run("validate --allow schema a.yaml")),
        "1 site checked, 0 not checked: 1 warning; `--fix --unsafe-fixes` would mend 1"
    );
    assert_eq!(
        last_line(folder.run("validate --allow schema --allow boot --limit 9 a.yaml")),
        "1 site checked, 0 not checked: 1 error"
    );
    assert_eq!(
        last_line(folder.pipe("validate", config)),
        "1 site checked, 0 not checked: 1 error, 1 warning"
    );
    assert_eq!(
        last_line(folder.run("validate --fix a.yaml")),
        "1 site checked, 0 not checked: 1 warning"
    );
}
