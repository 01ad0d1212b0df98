//! The kinds of mistake behind a `boot/` rule, each beside a near miss. `rules.rs` runs one pair for every rule.

use serde_json::json;

use crate::support::*;

#[track_caller]
fn only(rule: &str, wrong: &[String], right: &[String]) {
    for (text, expected) in wrong
        .iter()
        .map(|text| (text, vec![rule]))
        .chain(right.iter().map(|text| (text, vec![])))
    {
        let findings = Folder::with(&[("f", text)]).findings("f");
        let serious: Vec<_> = findings
            .iter()
            .filter(|found| found["severity"] != "note")
            .collect();
        assert_eq!(
            serious
                .iter()
                .map(|found| &found["rule"])
                .collect::<Vec<_>>(),
            expected,
            "{text}\n{serious:?}"
        );
    }
}

fn config(body: &str) -> String {
    format!("#cloud-config\n{body}\n")
}

#[test]
fn a_shebang_has_one_argument() {
    let script = |line: &str| format!("#!{line}\ndate\n");
    only(
        "boot/shebang",
        &[
            "/bin/bash -euo pipefail",
            "/bin/sh -e -x",
            "/usr/bin/env bash -e",
            "/bin/bash # for arrays",
        ]
        .map(script),
        &[
            "/bin/bash -ex  ",
            "/usr/bin/env bash",
            "/usr/bin/env -S bash -e",
            "/usr/bin/perl -w -T",
        ]
        .map(script),
    );
}

#[test]
fn a_config_under_a_shebang_is_a_script() {
    let script = |rest: &str| format!("#!/bin/sh\n{rest}\n");
    only(
        "boot/type-mismatch",
        &[
            "#cloud-config\nruncmd: [a]",
            "\n#cloud-config\n# why\npackages:\n- a",
        ]
        .map(script),
        &[
            "#cloud-config\ndate",
            "cat <<END\n#cloud-config\nruncmd: [a]\nEND",
        ]
        .map(script),
    );
}

#[test]
fn a_templates_output_needs_a_header() {
    let template = |rest: &str| format!("## template: jinja\n{rest}\n");
    only(
        "boot/jinja",
        &[
            "runcmd: [a]",
            "# why\n#cloud-config\nruncmd: [a]",
            "{% set a = 1 %}\nruncmd: [a]",
        ]
        .map(template),
        &[
            "\n#cloud-config\nruncmd: [a]",
            "{% set a = 1 %}\n#cloud-config\nruncmd: [a]",
        ]
        .map(template),
    );
}

#[test]
fn joined_lines_matter_only_in_scripts_and_pem() {
    let file = |content: &str| {
        config(&format!(
            "write_files:\n- path: /a\n  content: {}",
            content.replace('\n', "\n    ")
        ))
    };
    let pem = "-----BEGIN CERTIFICATE-----\nMIIB\n-----END CERTIFICATE-----";
    let butane = |style: &str| {
        format!(
            "variant: fcos\nversion: 1.5.0\nstorage:\n files:\n - path: /etc/a\n   contents:\n    inline: {style}\n     #!/bin/sh\n     date\n"
        )
    };
    only(
        "boot/joined-lines",
        &[
            file(">\n#!/bin/sh\ndate"),
            file("\n#!/bin/sh\ndate\nuptime"),
            file("'#!/bin/sh\ndate'"),
            file(&format!(">-\n{pem}")),
            file(&format!("\n{pem}")),
            butane(">"),
        ],
        &[
            file("|\n#!/bin/sh\ndate"),
            file(">\none long\nsentence"),
            file(r##""#!/bin/sh -e\ndate""##),
            file("\"#!/bin/sh\\ndate\n-u\""),
            file(&format!(">\n{}", pem.replace('\n', "\n\n"))),
            file("\"#!/usr/bin/env\nbash\\ndate\""),
            file("\"-----BEGIN\nCERTIFICATE-----\\nMIIB\""),
            butane("|"),
        ],
    );
}

#[test]
fn a_path_is_taken_as_written_and_once() {
    let files = |entries: &str| config(&format!("write_files: [{entries}]"));
    only(
        "boot/file-path",
        &[
            "{path: ~/.vimrc}",
            "{path: $HOME/a}",
            "{path: /a, content: x}, {path: //a, content: y}",
        ]
        .map(files),
        &[
            "{path: /a~}",
            "{path: /a}, {path: /a}",
            "{path: /a, content: x}, {path: /a, defer: true}",
        ]
        .map(files),
    );
}

#[test]
fn a_written_program_must_be_there_and_executable() {
    let with = |(more, commands): (&str, &str)| {
        config(&format!("write_files: [{{path: /a{more}}}]\n{commands}"))
    };
    let executable = ", permissions: '0700'";
    only(
        "boot/command-too-early",
        &[with((executable, "bootcmd: [/a]"))],
        &[],
    );
    only(
        "boot/not-executable",
        &[
            ("", "runcmd: [/a now]"),
            (", permissions: '0600'", "runcmd: [[/a]]"),
        ]
        .map(with),
        &[
            ("", "runcmd: [sh /a]"),
            ("", "runcmd: [chmod +x /a, /a]"),
            (executable, "runcmd: [/a]"),
            (executable, "bootcmd: ['test ! -x /a || /a']"),
        ]
        .map(with),
    );
}

#[test]
fn a_pasted_key_must_be_whole() {
    let field = |bytes: &[u8]| [&(bytes.len() as u32).to_be_bytes(), bytes].concat();
    let key = base64(
        [
            field(b"ssh-rsa"),
            field(&[1, 0, 1]),
            field(noise(257).as_bytes()),
        ]
        .concat(),
    );
    let line = |key: &str| config(&format!("ssh_authorized_keys:\n- ssh-rsa {key} ops"));
    only(
        "boot/ssh-key",
        &[
            line(&key[..200]),
            line(&format!("{}\n  {}", &key[..70], &key[70..])),
        ],
        &[
            line(&key),
            line(&key[..40]),
            line(&format!("{}...", &key[..200])),
        ],
    );
}

#[test]
fn an_authority_is_pem() {
    let trusted = |text: &str| config(&format!("ca_certs: {{trusted: [{}]}}", json!(text)));
    only(
        "boot/certificate",
        &[trusted("/etc/ssl/ca.crt"), trusted(&noise(200))],
        &[
            trusted("-----BEGIN CERTIFICATE-----\nMIIB\n-----END CERTIFICATE-----\n"),
            trusted("TODO"),
        ],
    );
}

#[test]
fn a_remote_hash_must_be_able_to_match() {
    let resource = |digit: &str| json!({"source": "https://example.com/a", "verification": {"hash": format!("sha256-{}", digit.repeat(64))}});
    let file = |digit| {
        ignition(
            "3.4.0",
            json!([{"path": "/a", "contents": resource(digit)}]),
        )
    };
    let child = |digit| {
        json!({"ignition": {"version": "3.4.0", "config": {"merge": [resource(digit)]}}})
            .to_string()
    };
    only(
        "boot/hash",
        &[file("x"), child("A")],
        &[file("A"), child("a")],
    );
}

#[test]
fn a_mount_unit_is_named_after_its_place() {
    let unit = |(name, place): (&str, &str)| {
        let start = match name.rsplit('.').next() {
            Some("mount") => "[Mount]\nWhat=a",
            Some("automount") => "[Automount]",
            _ => "[Service]\nExecStart=/bin/a\n[X-Own]",
        };
        let unit = json!({"name": name, "contents": format!("{start}\nWhere={place}\n")});
        json!({"ignition": {"version": "3.4.0"}, "systemd": {"units": [unit]}}).to_string()
    };
    only(
        "boot/mount-name",
        &[
            ("data.mount", "/var/data"),
            ("var-a-b.automount", "/var/a-b"),
        ]
        .map(unit),
        &[
            ("var-a\\x2db.mount", "/var/a-b/"),
            ("var-a.mount", "/var/${name}"),
            ("a.service", "/b"),
        ]
        .map(unit),
    );
}

#[test]
fn an_owner_may_be_made_early() {
    let with = |more: &str| {
        config(&format!(
            "users: [default, app]\nwrite_files: [{{path: /a, owner: app}}]\n{more}"
        ))
    };
    only(
        "boot/owner-missing",
        &[
            "bootcmd: [useradd other]",
            "runcmd: [useradd app]",
            "cloud_init_modules: [write_files, users_groups]",
        ]
        .map(with),
        &[
            "bootcmd: [id app || useradd -m app]",
            "bootcmd: [[/usr/sbin/adduser, app]]",
            "cloud_init_modules: [users-groups, write-files]",
        ]
        .map(with),
    );
}

#[test]
fn a_home_is_where_the_account_says_and_may_be_handed_over_later() {
    let with = |(path, more): (&str, &str)| {
        config(&format!(
            "users: [default, a, {{name: b, homedir: /opt/b}}, {{name: c, system: true}}]\nwrite_files: [{{path: {path}}}]\n{more}"
        ))
    };
    only(
        "boot/home-directory",
        &[
            ("/opt/b/x", ""),
            ("/home/a/x/y", "runcmd: [chown a /home/a/x]"),
        ]
        .map(with),
        &[
            ("/opt/bin/x", ""),
            ("/home/b/x", ""),
            ("/home/c/x", ""),
            ("/home/a/x", "runcmd: ['chown -R a:a /home/a/']"),
        ]
        .map(with),
    );
}

#[test]
fn a_bar_may_be_a_delimiter() {
    let command = |words: &str| config(&format!("runcmd: [[{words}]]"));
    only(
        "boot/operator-in-list",
        &["ls, -t, '|', head", "cut, -f1, a, '|', uniq"].map(command),
        &[command("cut, -d, '|', a")],
    );
}
