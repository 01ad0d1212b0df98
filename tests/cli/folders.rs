//! A folder as a payload: its `parts.yaml`, the commands that take it, and edits under an unpacked `files/`.

use serde_json::json;

use crate::support::*;

#[test]
fn each_command_takes_a_folder_for_what_pack_makes_of_it() {
    let folder = Folder::with_samples();
    let web = "samples/web --var domain=a.example.com";
    folder.run(&format!("pack {web} -o live")).ok();
    for command in [
        "unpack",
        "compress --base64",
        "inspect --merged --format json",
        "generate seed --user-data",
        "generate lxd-profile --user-data",
    ] {
        let [of_folder, of_file] =
            [web, "live"].map(|input| folder.run(&format!("{command} {input}")).ok().bytes);
        assert!(of_folder == of_file, "{command}");
    }
    folder.run(&format!("diff live {web}")).ok();
    folder
        .run("diff live samples/web")
        .says(1, &["a.example.com → www.example.com"]);
    folder
        .run("inspect --boot samples/web")
        .says(0, &["samples/web/start.sh:3"]);
    let size = folder
        .run(&format!("size-check --provider aws --format json {web}"))
        .json();
    assert_eq!(size["results"][0]["bytes"], folder.read("live").len());
}

#[test]
fn beside_a_folder_a_payload_is_not_rendered_and_a_secret_value_stays_masked() {
    let template = "#!/bin/sh\nlogin ${password} $${HOME}\n";
    let folder = Folder::with(&[("d/a.sh.tftpl", template)]);
    folder.run("pack d --var password=Zk3vq8RmX2 -o live").ok();
    folder.run("diff d live --var password=Zk3vq8RmX2").ok();
    folder
        .run("diff d live --var password=Lw9TyPq4Nd")
        .says(1, &["login"])
        .hides("Lw9TyPq4Nd")
        .hides("Zk3vq8RmX2");
}

#[test]
fn a_folder_that_pack_refuses_stands_for_nothing() {
    let config = |name| format!("#cloud-config\npackages: [{name}]\n");
    let folder = Folder::with(&[("d/a.yaml", config("a")), ("d/b.yaml", config("b"))]);
    folder
        .run("inspect d")
        .says(1, &["d/b.yaml:2", "`merge: true`"]);
    folder
        .run("validate --strict --together d")
        .says(1, &["merge/replaced"]);
    folder.run("validate --strict --together --merge d").ok();
    folder.write(
        "d/parts.yaml",
        "version: 1\nmerge: true\nparts: [{file: a.yaml}, {file: b.yaml}]\n",
    );
    folder.run("inspect --merged d").says(0, &["- a", "- b"]);
    folder.run("validate --strict d").ok();
}

#[test]
fn a_part_has_its_own_variables() {
    let listing = "version: 1\nparts:\n- {file: a.sh, vars: {v: 1.10, list: [x]}}\n- {file: b.sh, vars: {v: 2}}\n- {file: c.yaml}\n- {file: d.sh}\n";
    let folder = Folder::with(&[
        ("d/parts.yaml", listing),
        ("d/a.sh", "#!/bin/sh\necho a${v}${list[0]}\n"),
        ("d/b.sh", "#!/bin/sh\necho b${v}\n"),
        ("d/c.yaml", "#cloud-config\nbootcmd:\n- echo ${HOME}\n"),
        ("d/d.sh", "#!/bin/sh\nv=3\necho d${v}\n"),
    ]);
    folder
        .run("pack d --strict")
        .says(0, &["a1.10x", "b2", "${HOME}", "d${v}"]);
    folder
        .run("pack d --strict --var v=9")
        .says(0, &["a9x", "b9", "${HOME}", "d${v}"]);
}

#[test]
fn a_faulty_recipe_names_its_line() {
    for (rest, code, words) in [
        (
            "files:\n- {from: f, to: etc}",
            1,
            "line 3: the guest path `etc` is relative",
        ),
        (
            "files:\n- {from: f, to: /a, mode: 0999}",
            1,
            "line 3: the mode",
        ),
        (
            "files:\n- {from: f, to: /a, owner: a}",
            1,
            "unknown field `owner`",
        ),
        (
            "files:\n- {from: ../outside, to: /a}",
            2,
            "parts.yaml:3: cannot read `../outside`",
        ),
        (
            "parts:\n- {file: f, verbatim: true, vars: {}}",
            1,
            "line 3: a `verbatim` part",
        ),
        ("merge: true", 1, "lists no parts"),
    ] {
        let listing = format!("version: 1\n{rest}\n");
        let folder = Folder::with(&[
            ("d/parts.yaml", listing.as_str()),
            ("d/f", "a"),
            ("outside", "a"),
        ]);
        folder.run("pack d").says(code, &[words]);
    }
    let folder = Folder::with(&[
        (
            "d/parts.yaml",
            "version: 1\nfiles: [{from: f, to: /a, mode: 0640}]\n",
        ),
        ("d/f", "a"),
    ]);
    folder.run("pack d").says(0, &["'0640'"]);
}

/// Unpacks a payload, gives `/etc/a` new content, and packs it again.
fn edited(payload: impl AsRef<[u8]>, content: &[u8]) -> (Folder, Run) {
    let folder = Folder::with(&[("payload", payload)]);
    folder.run("unpack payload -o d --files").ok();
    folder.write("d/files/etc/a", content);
    let run = folder.run("pack d -o out");
    (folder, run)
}

#[test]
fn an_edit_reaches_the_payload_however_the_file_was_written() {
    let config = |rest: &str| {
        format!(
            "#cloud-config\n# Kept.\nwrite_files:\n  - path: /etc/a\n    permissions: '0640'\n{rest}\nfqdn: kept\n"
        )
    };
    let hash = format!("sha256-{}", sha256("old"));
    let file = |contents| {
        ignition(
            "3.3.0",
            json!([{"path": "/etc/a", "mode": 0o640, "contents": contents}]),
        )
    };
    let child = file(json!({"source": "data:,old"}));
    let payloads = [
        config("    content: |\n      old\n    owner: root:adm"),
        config("    content: |+\n      old\n\n"),
        config("    content: old # A comment."),
        config("    content: b2xk\n    encoding: b64"),
        config("    content: !!binary |\n      b2xk"),
        config(&format!("    content: {}\n    encoding: gz+b64", base64(gzip("old")))),
        config("    content: |\n      old\n").replace('\n', "\r\n"),
        format!("## template: jinja\n{}hostname: {{{{ v1.region }}}}\n", config("    content: |\n      old")),
        file(json!({"source": "data:,old", "verification": {"hash": hash}})),
        file(json!({"source": format!("data:;base64,{}", base64(gzip("old"))), "compression": "gzip"})),
        json!({"ignition": {"version": "3.3.0", "config": {"merge": [{"source": format!("data:;base64,{}", base64(child))}]}}}).to_string(),
    ];
    let contents: [&[u8]; 5] = [
        b"new\n\n  lines\n",
        b"",
        b"\xff\x00",
        b" {{ a }} %{ if b }\r\n",
        b"\ta\n\n\n",
    ];
    for (payload, content) in payloads
        .iter()
        .flat_map(|payload| contents.map(|content| (payload, content)))
    {
        let (folder, run) = edited(payload, content);
        assert_eq!(run.code, 0, "{payload}\n{}", run.stderr);
        folder.run("unpack out -o again --files").ok();
        assert_eq!(folder.read("again/files/etc/a"), content, "{payload}");
        let changes = folder.run("diff payload out --format json").json()["changes"].clone();
        let is_content =
            |change: &serde_json::Value| !change["path"].as_str().unwrap().ends_with("mode");
        assert!(
            changes.as_array().unwrap().iter().all(is_content),
            "{changes}"
        );
        assert_eq!(
            folder.text("out").contains("# Kept.\n") || payload.contains('\r'),
            payload.contains("Kept")
        );
    }
}

#[test]
fn a_unit_can_be_edited_and_its_findings_point_at_the_edit() {
    let units = json!([{"name": "a.service", "contents": "[Service]\nExecStart=/bin/true\n"}]);
    let payload =
        json!({"ignition": {"version": "3.3.0"}, "systemd": {"units": units}}).to_string();
    let folder = Folder::with(&[("payload", payload)]);
    folder.run("unpack payload -o d --files").ok();
    folder.write(
        "d/files/etc/systemd/system/a.service",
        "[Service]\nExecStart=/bin/false\n",
    );
    folder.write("d/files/etc/new", "new");
    folder
        .run("pack d")
        .says(0, &["/bin/false", "data:,new", "d/files/etc/new is new"]);

    let config =
        "#cloud-config\nwrite_files:\n- path: /etc/docker/daemon.json\n  content: |\n    {}\n";
    let folder = Folder::with(&[("payload", config)]);
    folder.run("unpack payload -o d --files").ok();
    folder.write("d/files/etc/docker/daemon.json", "{\n\"a\": 1\n\"b\": 2}\n");
    folder
        .run("pack d --strict")
        .says(1, &["d/files/etc/docker/daemon.json:3"]);
}

#[test]
fn an_edit_that_cannot_be_carried_is_refused_by_name() {
    let joined = "#cloud-config\nwrite_files:\n- {path: /etc/a, content: one}\n- {path: /etc/a, content: two, append: true}\n";
    for (content, kept) in [("one2", "content: one"), ("1two", "content: two")] {
        let (folder, run) = edited(joined, content.as_bytes());
        run.ok();
        assert!(folder.text("out").contains(kept));
    }
    for (payload, words) in [
        (joined, "several entries"),
        (
            "#cloud-config\nwrite_files: [{path: /etc/a}]\n",
            "no content",
        ),
        (
            "#cloud-config\nwrite_files: [{path: /etc/a, content: &x a}, {path: /b, content: *x}]\n",
            "shared",
        ),
        (
            "#cloud-config\nwrite_files: [{path: /etc/a, content: &x a}]\nruncmd: [*x]\n",
            "shared",
        ),
    ] {
        let (folder, run) = edited(payload, b"12");
        run.says(1, &["merge/left-out", "d/files/etc/a", words]);
        assert!(!folder.path("out").exists());
    }
    let (folder, _) = edited(
        "#cloud-config\nwrite_files: [{path: /etc/a, content: a}]\n",
        b"b",
    );
    folder.write(
        "d/user-data.yaml",
        "#cloud-config\nwrite_files: [{path: /etc/a, content: c}]\n",
    );
    folder.run("pack d").says(1, &["both here and in its part"]);
    folder
        .run("validate d")
        .says(1, &["both here and in its part"]);
}

#[cfg(unix)]
#[test]
fn a_renamed_copy_is_carried_and_a_local_mode_or_link_is_not() {
    let config = "#cloud-config\nwrite_files: [{path: '/etc/a:b', content: a}, {path: /etc/c.bak, content: c}]\n";
    let folder = Folder::with(&[("payload", config), ("private", "a")]);
    folder.run("unpack payload -o d --files").ok();
    let edit =
        "cd d/files/etc; printf one >a_b; printf two >c.bak; chmod +x c.bak; userdata pack ../..";
    folder.shell(edit).says(
        0,
        &["'/etc/a:b', content: \"one\"", "\"two\"}]", "modes stay"],
    );
    folder
        .shell("ln -s ../../private d/files/l; userdata pack d")
        .says(1, &["leaves the tree"]);
}

#[test]
fn new_line_ends_are_an_edit_unless_the_whole_folder_has_them() {
    let (folder, run) = edited(
        "#cloud-config\nwrite_files: [{path: /etc/a, content: \"a\\n\"}]\n",
        b"a\r\n",
    );
    run.ok();
    assert!(folder.text("out").contains(r"a\r\n"));
    folder.write(
        "d/parts.yaml",
        folder.text("d/parts.yaml").replace('\n', "\r\n"),
    );
    assert_eq!(folder.run("pack d").ok().bytes, folder.read("payload"));
}

#[test]
fn a_file_may_be_renamed_on_both_sides_and_an_earlier_payloads_stays_behind() {
    let config = |path| format!("#cloud-config\nwrite_files: [{{path: {path}, content: a}}]\n");
    let (folder, _) = edited(config("/etc/a"), b"a");
    folder.write("d/user-data.yaml", config("/etc/z"));
    std::fs::rename(folder.path("d/files/etc/a"), folder.path("d/files/etc/z")).unwrap();
    folder.run("pack d").says(0, &["/etc/z"]).hides("/etc/a");
    folder.write("d/files/etc/z", "b");
    folder
        .run("pack d")
        .says(1, &["d/files/etc/z", "writes something else"]);

    folder
        .pipe("unpack -o d --files --force", config("/etc/other"))
        .ok();
    assert_eq!(folder.run("pack d").ok().stdout, config("/etc/other"));
}
