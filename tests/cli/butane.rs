use serde_json::json;

use crate::support::*;

const HEAD: &str = "variant: fcos\nversion: 1.5.0\n";

#[test]
fn snippets_of_any_version_mix_with_ignition() {
    let folder = Folder::with(&[
        ("a.bu", "variant: flatcar\nversion: 1.0.0\nstorage:\n  files:\n  - {path: /opt/a, mode: 0o600, contents: {inline: 007}}\n".to_owned()),
        ("b.ign", ignition("3.5.0", json!([{"path": "/opt/a", "overwrite": true, "contents": {"source": "data:,b"}}]))),
    ]);
    let file = json!({"path": "/opt/a", "mode": 384, "contents": {"source": "data:,007", "compression": ""}});
    assert_eq!(
        folder.run("pack a.bu").ok().json(),
        json!({"ignition": {"version": "3.3.0"}, "storage": {"files": [file]}})
    );
    let both = folder.run("pack a.bu b.ign").ok().json();
    assert_eq!(
        (
            &both["ignition"]["version"],
            &both["storage"]["files"][0]["mode"]
        ),
        (&json!("3.5.0"), &json!(384))
    );
}

#[test]
fn findings_have_butanes_lines_and_key_names() {
    let text = format!(
        "{HEAD}storage:\n  files:\n  - path: /opt/a\n    contents:\n      inline: a\n      http_headers: [{{name: a, value: b}}]\n"
    );
    let found = &Folder::with(&[("a.bu", text)]).findings("a.bu")[0];
    assert_eq!(
        (&found["line"], &found["path"]),
        (&json!(8), &json!("storage.files.0.contents.http_headers"))
    );
    assert!(
        found["message"]
            .as_str()
            .unwrap()
            .starts_with("`http_headers`")
    );
}

#[test]
fn an_inline_secret_is_masked_and_the_lines_around_it_still_diff() {
    let config = |port: u16| {
        format!(
            "{HEAD}storage:\n  files:\n  - path: /opt/a\n    contents:\n      inline: |\n        PASSWORD=hunter2\n        PORT={port}\n"
        )
    };
    let folder = Folder::with(&[("a.bu", config(1)), ("b.bu", config(2))]);
    folder
        .run("inspect --merged a.bu")
        .says(0, &["- path: /opt/a  # a.bu", "source: '********'"]);
    folder.run("pack b.bu --gzip -o b.ign").ok();
    folder
        .run("diff a.bu b.ign")
        .says(1, &["-PORT=1", "+PORT=2"])
        .hides("hunter2");
}

#[test]
fn sugar_becomes_units_disks_and_files() {
    let sugar = "boot_device: {layout: x86_64, mirror: {devices: [/dev/sda, /dev/sdb]}, luks: {tpm2: true}}\n\
                 grub: {users: [{name: root, password_hash: grub.pbkdf2.x}]}\n\
                 storage: {filesystems: [{device: /dev/md/x, format: xfs, path: /var/my-data, with_mount_unit: true}]}\n";
    let config = Folder::new()
        .pipe("pack - --allow storage", format!("{HEAD}{sugar}"))
        .ok()
        .json();
    assert_eq!(
        config["systemd"]["units"][0]["name"],
        "var-my\\x2ddata.mount"
    );
    assert_eq!(config["storage"]["luks"][0]["device"], "/dev/md/md-root");
    assert_eq!(
        config["storage"]["disks"][1]["partitions"][3]["label"],
        "root-2"
    );
    assert_eq!(
        config["storage"]["files"][0]["path"],
        "/boot/grub2/user.cfg"
    );
}

#[cfg(unix)]
#[test]
fn trees_keep_execute_bits_and_links_and_local_stays_inside() {
    let tree = format!("{HEAD}storage:\n  trees: [{{local: tree, path: /opt}}]\n");
    let escape =
        format!("{HEAD}storage:\n  files: [{{path: /opt/a, contents: {{local: tree/out}}}}]\n");
    let folder = Folder::with(&[
        ("d/a.bu", &*tree),
        ("d/b.bu", &escape),
        ("d/tree/a/z", "1"),
        ("d/tree/a.sh", "2"),
        ("outside", "private"),
    ]);
    folder
        .shell("chmod +x d/tree/a.sh; ln -s ../../outside d/tree/out")
        .ok();
    let storage = &folder.run("pack d/a.bu").ok().json()["storage"];
    let files: Vec<_> = storage["files"]
        .as_array()
        .unwrap()
        .iter()
        .map(|file| json!([file["path"], file["mode"]]))
        .collect();
    assert_eq!(
        json!(files),
        json!([["/opt/a/z", 0o644], ["/opt/a.sh", 0o755]])
    );
    assert_eq!(
        storage["links"],
        json!([{"path": "/opt/out", "target": "../../outside"}])
    );
    folder
        .run("pack d/b.bu --force")
        .says(1, &["b.bu:4", "outside"])
        .hides("private");
}

#[test]
fn a_partial_translation_is_never_emitted() {
    let missing =
        format!("{HEAD}storage:\n  files: [{{path: /opt/a, contents: {{local: absent}}}}]\n");
    let folder = Folder::with(&[
        ("missing.bu", &*missing),
        ("other.bu", "variant: r4e\nversion: 1.1.0\n"),
        ("next.bu", "variant: fcos\nversion: 1.8.0-experimental\n"),
    ]);
    for command in ["pack", "compress"] {
        for (file, words) in [
            ("missing.bu", "absent"),
            ("other.bu", "butane --strict other.bu"),
            ("next.bu", "butane --strict"),
        ] {
            assert_eq!(
                folder
                    .run(&format!("{command} {file} --force"))
                    .says(1, &[words])
                    .stdout,
                ""
            );
        }
    }
    folder
        .run("validate --strict other.bu")
        .says(0, &["not checked"]);
}
