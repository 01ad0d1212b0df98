//! Shell, units, written files and jinja: each kind of mistake beside a near miss.

use crate::support::*;

const CLOUD: &str = "#cloud-config\n";
const BASH: &str = "#!/bin/bash\n";
const JINJA: &str = "## template: jinja\n#cloud-config\n";

/// `mended`, for the text of a file at `path`.
#[track_caller]
fn in_file(rule: &str, path: &str, rows: &[(&str, &str, &str)]) {
    let indented = |text: &str| text.replace('\n', "\n    ");
    for (text, piece, cure) in rows {
        mended(
            rule,
            &format!("{CLOUD}write_files:\n- path: {path}\n  content: |\n    "),
            &[(&indented(text), &indented(piece), &indented(cure))],
        );
    }
}

#[test]
fn shell_is_read_wherever_it_stands() {
    mended(
        "shell/syntax",
        CLOUD,
        &[(
            "bootcmd: [[bash, -c, 'if true; then date']]",
            "date",
            "date; fi",
        )],
    );
    mended(
        "shell/syntax",
        BASH,
        &[
            (
                "cat >/opt/a <<'END'\n#!/bin/sh\nif true; then\nEND",
                "if true; then",
                "true",
            ),
            ("date\n(", "date", "exit"),
        ],
    );
    in_file(
        "shell/syntax",
        "/etc/systemd/system/a.service",
        &[(
            "[Service]\nExecStart=/bin/sh -c 'echo $$(date'",
            "date",
            "date)",
        )],
    );
    let main = "resource \"aws_instance\" \"a\" {\n  user_data = <<END\n#!/bin/sh\necho ${var.a}\necho it's\nEND\n}\n";
    assert_eq!(
        Folder::with(&[("main.tf", main)]).brief("main.tf"),
        ["shell/syntax@5"]
    );
}

#[test]
fn bashs_features_are_judged_by_the_image() {
    for line in [
        "source a",
        "a &>/dev/null",
        "mkdir /a/{b,c}",
        "echo ${a//b/c}",
        "a=(b)",
        "[ a == b ]",
    ] {
        let folder = Folder::with(&[("f", format!("#!/bin/sh\n{line}\n"))]);
        assert_eq!(
            folder.brief("f --image debian"),
            ["shell/bashism@2"],
            "{line}"
        );
        assert_eq!(folder.brief("f --image rhel"), [""; 0], "{line}");
        folder.run("validate f --strict").ok();
    }
}

#[test]
fn nobody_answers_at_boot() {
    mended(
        "shell/prompt",
        BASH,
        &[
            ("sudo dnf update", "update", "-y update"),
            ("apt-get install a", "apt-get", "yes | apt-get"),
            ("apt install a", " a", " $FLAGS"),
            ("read name", "name", "name </etc/hostname"),
            ("docker run -it a", "-it", "-d -it"),
        ],
    );
    mended(
        "shell/new-shell",
        BASH,
        &[
            ("sudo -i\ntouch /a", "-i", "-i date"),
            (
                "newgrp docker\ndocker ps",
                "docker\n",
                "docker <<END\nEND\n",
            ),
        ],
    );
    mended(
        "shell/ends-early",
        BASH,
        &[
            ("docker compose up\ntouch /a", "up", "up -d"),
            ("python3 -m http.server\ntouch /a", "server", "server &"),
            ("set -e -o pipefail\nyes | a", "| a", "| a || true"),
            ("reboot\ntouch /a", "touch /a", "exit 0"),
        ],
    );
    mended(
        "shell/ends-early",
        CLOUD,
        &[("runcmd: [exit 0, touch /a]", "exit 0", "(exit 0)")],
    );
    mended(
        "shell/empty-variable",
        BASH,
        &[
            ("git config --global a b", "git", "HOME=/root git"),
            ("usermod -aG docker $USER", "$USER", "app"),
            ("cat >/a <<END\n$host\nEND", "cat", "host=a; cat"),
        ],
    );
    mended(
        "shell/prompt",
        BASH,
        &[("yum install a", " a", " a # userdata: allow shell/prompt")],
    );
}

#[test]
fn a_unit_is_read_as_systemd_reads_it() {
    let service = "/etc/systemd/system/a.service";
    in_file(
        "unit/value",
        service,
        &[
            (
                "[Service]\nExecStart=/bin/a\nRemainAfterExit=yes # stays",
                " # stays",
                "",
            ),
            (
                "[Unit]\nAfter=network\n[Service]\nExecStart=/bin/a",
                "network",
                "network.target",
            ),
            (
                "[Service]\nExecStart=/bin/a\nEnvironment=A=b c",
                "A=b c",
                "\"A=b c\"",
            ),
        ],
    );
    in_file(
        "unit/directive",
        service,
        &[
            (
                "[Service]\nExecStart=/bin/a\n[install]\nWantedBy=a.target",
                "install",
                "Install",
            ),
            (
                "[Service]\nExecStart=/bin/a\nRestartSteeps=3",
                "Steeps",
                "Steps",
            ),
        ],
    );
    in_file(
        "unit/refused",
        service,
        &[
            (
                "[Service]\nType=oneshot\nRestart=always\nExecStart=/bin/a",
                "always",
                "on-failure",
            ),
            ("[Service]\nUser=a", "User=a", "ExecStart=a"),
        ],
    );
    in_file(
        "unit/command",
        service,
        &[("[Service]\nExecStart=./a", "./a", "-/a")],
    );
    in_file(
        "unit/specifier",
        service,
        &[("[Service]\nExecStart=/bin/date +%Y", "%Y", "%%Y")],
    );
    in_file(
        "unit/value",
        "/etc/systemd/system/a.timer",
        &[("[Timer]\nOnCalendar=*:*/5", "*/5", "0/5")],
    );
    in_file(
        "unit/refused",
        "/etc/systemd/system/docker.service.d/a.conf",
        &[(
            "[Service]\nExecStart=/bin/a",
            "ExecStart",
            "ExecStart=\nExecStart",
        )],
    );
    mended(
        "unit/directive",
        BASH,
        &[(
            "cat <<END | sudo tee /etc/systemd/system/a.service\n[Service]\nExecStart=$1\nUsr=a\nEND",
            "Usr",
            "User",
        )],
    );
    mended(
        "boot/not-executable",
        "variant: fcos\nversion: 1.5.0\n",
        &[(
            "storage: {files: [{path: /opt/a}]}\nsystemd: {units: [{name: a.service, contents: \"[Service]\\nExecStart=/opt/a\"}]}",
            "a}",
            "a, mode: 0755}",
        )],
    );
}

#[test]
fn a_written_file_is_judged_as_far_as_it_is_known() {
    in_file(
        "file/sshd",
        "/etc/ssh/sshd_config",
        &[
            ("Match User a\nUsePAM yes", "User a", "all"),
            ("Port ssh2", "ssh2", "{{ port }}"),
        ],
    );
    in_file(
        "file/cron",
        "/etc/crontab",
        &[
            ("0 24 * * * root a", "24", "0"),
            ("@daily root date +%F", "%", "\\%"),
        ],
    );
    in_file("file/syntax", "/etc/a.yaml", &[("a: b\n c: d", " c", "c")]);
    in_file(
        "boot/network",
        "/etc/netplan/60-a.yaml",
        &[(
            "network: {version: 2, vlans: {a: {link: eth0}}}",
            "link",
            "id: 1, link",
        )],
    );
    mended(
        "file/syntax",
        CLOUD,
        &[
            (
                "write_files: [{path: /a.json, content: '{\"a\": PORT}'}]\nruncmd: [date]",
                "date",
                "sed -i s/PORT/1/ /a.json",
            ),
            (
                "write_files: [{path: /a.json, content: '{'}]",
                "content",
                "append: true, content",
            ),
        ],
    );
    mended(
        "file/sudoers",
        CLOUD,
        &[(
            "write_files: [{path: /etc/sudoers.d/a.conf, content: 'a ALL=ALL'}]",
            "a.conf",
            "a",
        )],
    );
}

#[test]
fn jinja_is_rendered_once_for_each_arm() {
    mended(
        "boot/jinja",
        JINJA,
        &[
            (
                "hostname: {{ system_info.distro }}",
                "system_info",
                "sys_info",
            ),
            ("hostname: {{ region | b64encode }}", "b64encode", "center"),
            ("{% include 'a' %}\nfqdn: a", "{% include 'a' %}", ""),
        ],
    );
    mended(
        "schema/unknown-key",
        JINJA,
        &[(
            "{% if distro == 'a' %}\nfqdn: a\n{% elif distro in ['b'] %}\nfqdns: a\n{% endif %}\nlocale: C",
            "fqdns",
            "fqdn",
        )],
    );
    // The two conditions exclude each other, so no instance gets both lines.
    mended(
        "syntax/yaml",
        JINJA,
        &[(
            "{% if distro == 'a' %}\nfqdn: a\n{% endif %}\n{% if distro == 'a' %}\n- b\n{% endif %}\nlocale: C",
            "{% if distro == 'a' %}\n- b",
            "{% if distro == 'b' %}\nruncmd:\n- b",
        )],
    );
}

#[test]
fn a_template_that_would_never_end_is_left_unrendered() {
    for text in [
        "{% for a in range(9999) %}{% for b in range(9999) %}#{% endfor %}{% endfor %}".into(),
        format!(
            "{{% set a = 'ab' %}}{}{{{{ a }}}}",
            "{% set a = a ~ a %}".repeat(60)
        ),
        format!(
            "{{% set a = 'a' * 1000 %}}{{{{ a{} }}}}",
            "|replace('a', a)".repeat(6)
        ),
    ] {
        Folder::with(&[("f", format!("{JINJA}{text}\n"))])
            .run("validate f")
            .says(0, &["template/undecided"]);
    }
}

#[test]
fn minified_scripts_keep_whatever_is_in_doubt() {
    let packed = |text: &str| {
        Folder::with(&[("f", text)])
            .run("pack f --minify-scripts")
            .ok()
            .stdout
    };
    assert_eq!(
        packed("#!/bin/sh\n# why\n\nif a; then  # b\n  echo \"c\n  # d\" e\\\n  f\nfi\n"),
        "#!/bin/sh\nif a; then\necho \"c\n  # d\" e\\\n f\nfi\n"
    );
    for text in [
        "#!/bin/sh\n# usage\nsed -n 2p \"$0\"\n",
        "#!/bin/sh\n# a\necho $LINENO\n",
        "#!/usr/bin/python3\n# a\nif a:\n    b\n",
        "#cloud-config\nruncmd:\n- cat <<END\n- '  # kept'\n- END\n",
    ] {
        assert_eq!(packed(text), text);
    }
    let config = packed(
        "#cloud-config\nwrite_files:\n- path: /a\n  content: |\n    #!/bin/sh\n    # gone\n    date\n- path: /b\n  content: '# stays'\n",
    );
    assert!(
        config.contains("# stays") && !config.contains("# gone"),
        "{config}"
    );
    let commented = format!("#!/bin/sh\n# {}\ndate\n", noise(40_000));
    Folder::with(&[("f", commented)])
        .run("pack f --provider aws")
        .says(1, &["`--minify-scripts`", "which fits"]);
}
