//! `convert --to butane`. `tests/boot/authoring` has the real agents compare what both sides leave.

use serde_json::{Value, json};

use crate::support::*;

const HASH: &str = "$6$salt$ceB7BiQfdW0iWvMtCOqEPd3Gn0sGUfhqbTzJmcTf1u9nXh2kqLr8yVx4oAsDwE5iZtYbNp6lKjHgFdSaQwErT1";

fn convert(flags: &str, payload: impl AsRef<[u8]>) -> Run {
    Folder::new().pipe(&format!("convert --to butane {flags}"), payload)
}

/// The Ignition config that a cloud-config comes to.
fn lowered(flags: &str, config: &str) -> Value {
    let butane = convert(flags, format!("#cloud-config\n{config}\n"))
        .ok()
        .bytes;
    Folder::new().pipe("pack -", butane).ok().json()
}

#[test]
fn each_sample_of_ignition_comes_back_the_same_from_any_wrapping() {
    let folder = Folder::with_samples();
    for sample in ["ignition", "butane", "heat/agent.bu"] {
        folder
            .run(&format!("pack samples/{sample} --allow template -o plain"))
            .ok();
        let butane = folder.run("convert --to butane plain").ok().stdout;
        assert!(!butane.contains("data:"), "{butane}");
        folder.pipe("pack - -o again", &butane).ok();
        folder.run("diff plain again").ok();
        let small = folder.run("compress plain --base64").ok().bytes;
        assert_eq!(convert("", small).ok().stdout, butane, "{sample}");
    }
}

#[test]
fn any_content_comes_back_byte_for_byte() {
    let contents: [&[u8]; 8] = [
        b"",
        b"\xff\0",
        b"\ta\n",
        b"a\r\n",
        b"${name}",
        b"%{ if a }\n%{ endif }\n",
        b"a\n\n\n",
        b"0644",
    ];
    let file = |(index, content)| json!({"path": format!("/etc/{index}"), "mode": 0, "contents": {"source": format!("data:;base64,{}", base64(content))}});
    for version in ["3.0.0", "3.2.0", "3.6.0"] {
        let config = ignition(version, contents.iter().enumerate().map(file).collect());
        let folder = Folder::with(&[("before", &config)]);
        folder
            .pipe("pack - -o after", convert("", &config).ok().bytes)
            .ok();
        folder.run("diff before after").ok();
    }
}

#[test]
fn flatcar_takes_the_nearest_spec_that_it_has() {
    let config = |version| ignition(version, json!([{"path": "/etc/a", "mode": 0o4755}]));
    convert("--image flatcar", config("3.0.0")).says(0, &["version: 1.0.0", "this is for 3.3.0"]);
    convert("--image flatcar", config("3.6.0")).says(1, &["setuid", "--image fcos"]);
    convert("", config("3.6.0")).says(0, &["version: 1.7.0", "mode: 04755"]);
}

#[test]
fn spec_2_keeps_its_meaning() {
    let file = |text: &str, appends| json!({"filesystem": "root", "path": "/etc/a", "append": appends, "contents": {"source": format!("data:,{text}")}});
    let old = json!({
        "ignition": {"version": "2.3.0"},
        "storage": {"files": [file("gone", true), file("one", false), file("two", true)]},
        "networkd": {"units": [{"name": "a.network", "contents": "[Match]\nName=eth0\n"}]},
    });
    let kept = [
        "inline: one",
        "- inline: two",
        "path: /etc/systemd/network/a.network",
    ];
    convert("--image flatcar", old.to_string())
        .says(0, &kept)
        .hides("gone");
    convert("", old.to_string()).says(1, &["`networkd`"]);
    convert("--force", old.to_string()).says(0, &["# Not converted:", "Name=eth0"]);
}

#[test]
fn accounts_are_what_cloud_init_would_make() {
    let config = format!(
        "groups: [docker, {{ops: [root]}}]\ndisable_root: false\nssh_authorized_keys: [k, k]\nusers:\n- default\n\
         - {{name: a, groups: 'docker, web', system: true, uid: 900, passwd: '{HASH}', lock_passwd: false}}\n\
         - {{name: b, passwd: '{HASH}', sudo: false}}"
    );
    let butane = convert("", format!("#cloud-config\n{config}\n"))
        .says(0, &["cloud-init locks this password"]);
    let passwd = Folder::new()
        .pipe("pack - --allow boot", butane.bytes)
        .ok()
        .json()["passwd"]
        .clone();
    let users = json!([
        {"name": "root", "sshAuthorizedKeys": ["k"], "groups": ["ops"]},
        {"name": "a", "passwordHash": HASH, "uid": 900, "noCreateHome": true, "groups": ["docker", "web"], "system": true},
        {"name": "b"},
        {"name": "core", "sshAuthorizedKeys": ["k"]},
    ]);
    assert_eq!(
        passwd,
        json!({"users": users, "groups": [{"name": "ops"}, {"name": "web"}]})
    );
}

#[test]
fn files_are_as_the_last_write_leaves_them() {
    let config = "write_files:\n- {path: /etc/a, content: late, append: true, defer: true, owner: daemon}\n\
                  - {path: /etc/a, content: lost}\n- {path: /etc/a, content: first, owner: 'root:adm', permissions: '0600'}\n\
                  - {path: /home/ubuntu/.config/b, owner: ubuntu, defer: true}";
    let storage = lowered("", config)["storage"].clone();
    let file = &storage["files"][0];
    assert_eq!(
        [&file["contents"]["source"], &file["append"][0]["source"]],
        ["data:,first", "data:,late"]
    );
    assert_eq!(
        [&file["user"]["name"], &file["group"]["name"]],
        ["daemon", "adm"]
    );
    assert_eq!(file["mode"], 0o644);
    assert_eq!(storage["files"][1]["path"], "/home/core/.config/b");
    assert_eq!(storage["directories"][0]["user"]["name"], "core");
}

#[test]
fn scripts_keep_their_turn_and_their_frequency() {
    let script = |name| format!("#!/bin/bash\necho {name}\n");
    let folder = Folder::with(&[
        ("hook", format!("#cloud-boothook\n{}", script("hook"))),
        ("early.sh", script("early")),
        ("every.sh", script("every")),
        (
            "a.yaml",
            "#cloud-config\nruncmd: [a]\nbootcmd: [b]\nmounts: [[sdb, /mnt/a]]\n".into(),
        ),
    ]);
    folder
        .run("pack early.sh a.yaml hook every.sh:x-shellscript-per-boot -o payload")
        .ok();
    let butane = folder
        .run("convert --to butane payload")
        .says(0, &["/dev/sdb /mnt/a auto defaults,nofail 0 2"]);
    let config = folder
        .pipe("pack - --strict", butane.hides("#cloud-boothook").bytes)
        .ok()
        .json();
    let units = config["systemd"]["units"].as_array().unwrap();
    let mut earlier = "network-online.target".to_owned();
    let expected = [
        ("hook", false),
        ("bootcmd", false),
        ("every.sh", false),
        ("early.sh", true),
        ("runcmd", true),
    ];
    assert_eq!(units.len(), expected.len());
    for (unit, (name, is_once)) in units.iter().zip(expected) {
        let text = unit["contents"].as_str().unwrap();
        assert!(
            text.lines()
                .any(|line| line.starts_with("After=") && line.ends_with(&earlier)),
            "{text}"
        );
        assert_eq!(text.contains("ConditionPathExists=!"), is_once, "{text}");
        assert!(!is_once || text.contains("var-mnt-a.mount"));
        earlier = format!("user-data-{name}.service");
        assert_eq!(unit["name"], earlier);
    }
}

#[test]
fn what_has_no_equal_is_an_error_at_its_line_and_under_force_a_comment() {
    for (line, word) in [
        ("packages: [nginx]", "nginx"),
        ("package_update: true", "package_update"),
        ("runcmds: [mark]", "mark"),
        ("runcmd: [apt-get install -y mark]", "mark"),
        ("users: [{name: a, expiredate: '2030-01-01'}]", "2030"),
        ("users: [{name: a, plain_text_passwd: mark}]", "mark"),
        ("users: [{name: a, groups: [video]}]", "video"),
        ("users: [{name: default, shell: /bin/mark}]", "mark"),
        ("ssh_import_id: ['gh:mark']", "mark"),
        ("password: mark", "mark"),
        ("write_files: [{path: /tmp/a, content: mark}]", "mark"),
        ("write_files: [{path: /usr/bin/a, content: mark}]", "mark"),
        ("write_files: [{path: /etc/a, owner: www-data}]", "www-data"),
        ("write_files: [{path: /etc/a, permissions: '4755'}]", "4755"),
        ("mounts: [[ephemeral0, /mnt/mark]]", "mark"),
        ("mounts: [[/dev/sdb, /mark]]", "mark"),
        ("final_message: \"mark\\n\\x1b\\u2028variant: a\"", "mark"),
    ] {
        let config = format!("#cloud-config\ntimezone: UTC\n{line}\n");
        assert_eq!(convert("", &config).says(1, &["<stdin>:3:"]).stdout, "");
        let butane = convert("--force", &config).ok().stdout;
        assert!(
            butane
                .lines()
                .any(|line| line.starts_with('#') && line.contains(word)),
            "{butane}"
        );
        Folder::new()
            .pipe("pack -", butane)
            .says(0, &["zoneinfo/UTC"]);
    }
    for (part, words) in [
        ("#include\nhttps://example.com/a\n", "generate pointer"),
        ("#!/usr/bin/python3\nprint()\n", "python3"),
        (
            "## template: jinja\n#cloud-config\nhostname: {{ v1.region }}\n",
            "not known",
        ),
        (
            "## template: jinja\n#!/bin/sh\necho {{ v1.region }}\n",
            "does not fill this in",
        ),
        ("#cloud-config\nhostname: ${name}\n", "`--var`"),
    ] {
        convert("", part).says(1, &[words]);
    }
    convert(
        "--var name=a",
        "#cloud-config\nhostname: ${name}\npackage_update: false\npackages: []\n",
    )
    .says(0, &["/etc/hostname"]);
}

#[test]
fn a_folder_is_converted_as_merged_and_its_errors_name_the_fragment() {
    let folder = Folder::with_samples();
    folder
        .run("convert --to butane samples/web")
        .says(1, &["samples/web/base.yaml:3"]);
    let kept = [
        "www.example.com",
        "/srv/site/index.html",
        "#   packages: [chrony, nginx]",
    ];
    folder
        .run("convert --to butane --force samples/web")
        .says(0, &kept);
    folder
        .run("convert --to butane samples/ignition/base.ign -o samples/ignition/base.ign")
        .says(2, &["both an input"]);
}

#[test]
fn what_is_generated_makes_way_for_the_payloads_own_files() {
    let config = "users: [{name: a, sudo: 'ALL=(ALL) ALL'}]\nruncmd: [id]\nmounts: [[sdb, /mnt/a]]\nwrite_files:\n\
                  - {path: /etc/sudoers.d/90-users, content: 'root ALL=(ALL) ALL'}\n\
                  - {path: /usr/local/bin/user-data-runcmd, content: own}\n\
                  - {path: /etc/fstab, append: true, content: 'tmpfs /var/a tmpfs defaults'}";
    let files = lowered("", config)["storage"]["files"].clone();
    let paths = Vec::from_iter(files.as_array().unwrap().iter().map(|file| &file["path"]));
    assert_eq!(
        paths[3..],
        [
            "/etc/sudoers.d/90-users-2",
            "/usr/local/bin/user-data-runcmd-2"
        ]
    );
    assert!(
        files[2]["append"][1]["source"]
            .as_str()
            .unwrap()
            .starts_with("data:,%0A/dev/sdb")
    );
}

#[test]
fn what_would_go_wrong_on_the_new_image_is_told() {
    for (config, code, words) in [
        ("users: [{name: a, uid: 1000}]", 1, "in use by `core`"),
        ("runcmd: ['chown ubuntu /srv']", 1, "write `core` here"),
        ("runcmd: [pip3 install a]", 1, "`pip3` would fail"),
        ("timezone: Europe/Berlim", 0, "Europe/Berlin"),
        ("mounts: [[sdb, '/mnt/a b']]", 1, "has a blank"),
        (
            "write_files: [{path: /home/admin/a}, {path: /home/ubuntu/a}]",
            1,
            "would both go",
        ),
        ("runcmd: [mkdir /data]", 0, "read-only place"),
        (
            "users: [default, {name: ubuntu}]",
            0,
            "only `core` has them",
        ),
        (
            "write_files: [{path: /opt/a, content: \"#!/bin/sh\\napt-get update\\n\"}]",
            0,
            "`apt-get` would fail",
        ),
    ] {
        convert("", format!("#cloud-config\n{config}\n")).says(code, &["<stdin>:2:", words]);
    }
    let template = "## template: jinja\n#cloud-config\nruncmd:\n- echo first\n- echo {{ v1.region }}\nwrite_files:\n- path: /etc/a\n  content: |\n    r={{ v1.region }}\n";
    let butane = convert("--force", template).ok().stdout;
    for line in [
        "- echo first\n",
        "- echo {{ v1.region }}\n",
        "r={{ v1.region }}\n",
    ] {
        assert!(butane.contains(line), "{butane}");
    }
}

#[test]
fn a_file_of_spec_2_stays_on_its_filesystem() {
    let file = |filesystem| json!({"filesystem": filesystem, "path": "/grub.cfg", "contents": {"source": "data:,a"}});
    let filesystems =
        json!([{"name": "oem", "mount": {"device": "/dev/disk/by-label/OEM", "format": "btrfs"}}]);
    let old = |filesystem| {
        json!({"ignition": {"version": "2.3.0"}, "storage": {"filesystems": filesystems, "files": [file(filesystem)]}}).to_string()
    };
    convert("--image flatcar", old("oem"))
        .says(0, &["path: /var/mnt/oem\n", "path: /var/mnt/oem/grub.cfg"]);
    convert("--force", old("other"))
        .says(0, &["# Not converted", "/grub.cfg"])
        .hides("path: /grub.cfg");
}

#[test]
fn a_part_that_cloud_init_could_not_read_stays_as_a_comment() {
    for part in ["#cloud-config\nmark:\n\t- a\n", "#cloud-config\nmark: é\n"] {
        let message = mime(&[
            ("Content-Type: text/cloud-config", part),
            ("", "#!/bin/sh\nid\n"),
        ]);
        assert_eq!(convert("", &message).code, 1);
        convert("--force", &message).says(0, &["#   mark:", "user-data-part-002"]);
    }
}
