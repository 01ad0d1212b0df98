//! Packing never changes the boot, `diff` and `unpack --files` go by it, and no input is lost.

use serde_json::json;

use crate::support::*;

const BUTANE: &str =
    "variant: fcos\nversion: 1.5.0\nstorage:\n  files:\n  - path: /etc/a\n    contents:\n";

fn config(body: &str) -> String {
    format!("#cloud-config\n{body}\n")
}

#[test]
fn folding_keeps_single_values_whole_and_obeys_a_parts_own_order() {
    let folder = Folder::with(&[
        (
            "a",
            config("power_state: {mode: halt, condition: [test, a]}\nruncmd: [a]"),
        ),
        ("b", config("power_state: {condition: [test, b]}")),
        (
            "c",
            config("merge_how: list(prepend)+dict(recurse_list)\nruncmd: [c]"),
        ),
    ]);
    let merged = folder.merged(&folder.run("pack --merge a b c").ok().bytes);
    assert_eq!(
        (&merged["power_state"]["condition"], &merged["runcmd"]),
        (&json!(["test", "b"]), &json!(["c", "a"]))
    );
}

#[test]
fn a_failed_patch_leaves_nothing_behind() {
    let patch = json!([{"op": "add", "path": "/runcmd/-", "value": "b"}, {"op": "move", "from": "/hostname", "path": "/fqdn"}, {"op": "add", "path": "", "value": {}}, {"op": "remove", "path": "/none"}]);
    let payload = mime(&[("", CONFIG), ("", &format!("#cloud-config-jsonp\n{patch}"))]);
    assert_eq!(
        Folder::new()
            .pipe("inspect --merged --format json", payload)
            .json(),
        json!({"hostname": "web", "runcmd": ["date"]})
    );
}

#[test]
fn another_agents_format_is_never_wrapped() {
    for text in [
        "[settings.kubernetes]\n",
        "<powershell>\ndate\n</powershell>\n",
        "version: 1.0\ntasks:\n- task: startSsm\n",
    ] {
        let folder = Folder::with(&[("f", text), ("c", CONFIG)]);
        assert_eq!(folder.run("pack f --provider eks").ok().stdout, text);
        folder.run("pack f c").says(1, &["does not read MIME"]);
    }
    let node = mime(&[(
        "Content-Type: application/node.eks.aws\n",
        "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig",
    )]);
    Folder::new()
        .pipe("generate pointer --url https://example.com/a", node)
        .says(1, &["nodeadm"]);
}

#[test]
fn heat_gets_its_names_readable_and_no_old_credentials() {
    let folder = Folder::with(&[
        ("whole.bu", format!("{BUTANE}      inline: __NAME__\n")),
        (
            "inside.bu",
            format!("{BUTANE}      inline: \"# # # # # # # # # # # # __NAME__ $OTHER $HOME\"\n"),
        ),
    ]);
    folder
        .run("pack whole.bu --provider heat --strict")
        .says(0, &["data:,__NAME__"]);
    folder
        .run("pack whole.bu --provider aws")
        .says(1, &["template/unrendered"]);
    folder
        .run("pack whole.bu --force")
        .says(0, &["data:,__NAME__"]);
    folder
        .run("pack inside.bu --provider heat --strict")
        .says(0, &["__NAME__%20$OTHER"]);
    let old = ignition(
        "3.0.0",
        json!([{"path": "/var/lib/heat-cfntools/cfn-init-data", "contents": {"source": "data:,a"}}]),
    );
    for command in ["pack - --provider heat", "compress --provider heat"] {
        folder.pipe(command, &old).says(1, &["earlier server"]);
    }
}

#[test]
fn terraform_is_told_when_it_will_change_the_text() {
    let warnings = |text: &str| {
        Folder::new()
            .pipe(
                "terraform",
                json!({"command": "pack", "content": text}).to_string(),
            )
            .ok()
            .json()["warnings"]
            .to_string()
    };
    assert!(
        warnings("#!/bin/sh\necho e\u{301}\n").contains("NFC")
            && !warnings("#!/bin/sh\necho é\n").contains("NFC")
    );
}

#[test]
fn payloads_that_boot_differently_differ() {
    let named = |name: &str| {
        mime(&[
            ("", CONFIG),
            (
                &format!("Content-Disposition: attachment; filename={name}\n"),
                "#!/bin/sh",
            ),
        ])
        .into_bytes()
    };
    let users = |names: [&str; 2]| {
        json!({"ignition": {"version": "3.3.0"}, "passwd": {"users": names.map(|name| json!({"name": name}))}}).to_string().into_bytes()
    };
    for (old, new, words) in [
        (
            mime(&[("", CONFIG), ("", "#!/bin/sh")]).into_bytes(),
            named("z.sh"),
            "after `runcmd`",
        ),
        (gzip(CONFIG), gzip(gzip(CONFIG)), "never reads"),
        (
            "#!/bin/sh\n日".into(),
            mime(&[("", "#!/bin/sh\n日")]).into_bytes(),
            "escapes",
        ),
        (users(["a", "b"]), users(["b", "a"]), "another order"),
        (
            config("runcmd:\n- a --token hunter2 b: c").into_bytes(),
            config("runcmd:\n- a --token hunter3 b: c").into_bytes(),
            "********",
        ),
    ] {
        Folder::with(&[("old", old), ("new", new)])
            .run("diff old new")
            .says(1, &[words])
            .hides("hunter");
    }
}

#[test]
fn a_plan_is_searched_at_any_depth() {
    let side = |word: &str| json!({"tags": {"user_data": word}, "details": [{}, {"metadata": {"user_data": config(&format!("hostname: {word}"))}}]});
    let plan = json!({"format_version": "1.2", "resource_changes": [{"address": "a.b", "type": "a", "change": {"actions": ["update"], "before": side("one"), "after": side("two")}}]});
    Folder::new()
        .pipe("diff --plan -", plan.to_string())
        .says(1, &["details.1.metadata.user_data", "one → two"])
        .hides("tags");
}

#[test]
fn unpacked_files_are_those_that_the_guest_ends_up_with() {
    let kept = config(
        "write_files:\n- {path: /a, content: late, append: true, defer: true}\n- {path: /a, content: early}\n- {path: /empty}\n- {path: '/b:c'}",
    );
    let folder = Folder::with(&[(
        "f",
        mime(&[
            ("", &config("write_files: [{path: /replaced, content: a}]")),
            ("", &kept),
        ]),
    )]);
    folder
        .run("unpack f -o out --files")
        .says(0, &["`/b:c` is written as"]);
    assert_eq!(
        [folder.text("out/files/a"), folder.text("out/files/empty")],
        ["earlylate", ""]
    );
    assert!(!folder.path("out/files/replaced").exists());
}

#[test]
fn the_output_replaces_only_an_input_that_it_stands_in_for() {
    let butane = format!("{BUTANE}      local: motd\n");
    let folder = Folder::with(&[
        ("d/a.bu", butane.as_str()),
        ("d/motd", "hello"),
        ("c", CONFIG),
        (".userdata.yaml", "version: 1\n"),
    ]);
    for command in [
        "pack d/a.bu -o d/a.bu",
        "pack d/a.bu -o d/motd",
        "pack d -o d/a.bu",
        "compress d/a.bu -o d/a.bu",
        "unpack --ignition d/a.bu -o d/a.bu",
        "pack c -o .userdata.yaml",
        "generate lxd-profile --user-data c -o c",
    ] {
        folder
            .run(command)
            .says(2, &["both an input and the output"]);
    }
    assert_eq!(
        [folder.text("d/a.bu"), folder.text("d/motd")],
        [&butane, "hello"]
    );
    for command in ["pack c -o c", "compress c -o c"] {
        folder.run(command).ok();
    }
    assert_eq!(gunzip(&folder.read("c")), CONFIG.as_bytes());
}

#[cfg(target_os = "linux")]
#[test]
fn an_open_file_is_written_through() {
    let folder = Folder::with(&[("c", CONFIG)]);
    folder.shell("ln -s /proc/self/fd/1 out && { echo before; userdata pack c -o out; echo after; } >log").ok();
    assert_eq!(folder.text("log"), format!("before\n{CONFIG}after\n"));
}

#[test]
fn millions_of_tiny_values_are_refused() {
    let ones = "1,".repeat(1_000_001);
    for text in [
        format!("#cloud-config\na: [{ones}1]"),
        format!("{{\"ignition\": {{}}, \"a\": [{ones}1]}}"),
    ] {
        Folder::new()
            .pipe("validate", text)
            .says(1, &["1,000,000 keys and values"]);
    }
}

#[test]
fn a_flood_of_findings_ends_at_a_stated_limit() {
    let text = format!("#cloud-config\nruncmd: [{}]\n", "1,".repeat(100_010));
    Folder::new()
        .pipe("validate --format github", text)
        .says(1, &["100,000 findings"]);
}
