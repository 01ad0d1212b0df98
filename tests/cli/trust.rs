//! An error means that the boot fails, and the advice names the true cause.

use serde_json::json;

use crate::support::*;

fn cloud_config(body: &str) -> Folder {
    Folder::with(&[("f", format!("#cloud-config\n{body}\n"))])
}

fn rules(folder: &Folder, arguments: &str) -> Vec<String> {
    let serious = folder
        .findings(arguments)
        .into_iter()
        .filter(|found| found["severity"] != "note");
    serious
        .map(|found| found["rule"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn what_boots_as_meant_is_tolerated_and_its_broken_twin_is_not() {
    for (works, fails) in [
        ("swap: {size: 2GiB}", "swap: {size: 2g}"),
        ("packages: nginx", "packages: nginx git"),
        ("manage_etc_hosts: 'true'", "manage_etc_hosts: maybe"),
        (
            "package_update: 'false'",
            "users: [{name: a, lock_passwd: 'false'}]",
        ),
        ("syslog_fix_perms: root:adm", "syslog_fix_perm: root:adm"),
        ("user: {shell: /bin/sh}", "users: [{shell: /bin/sh}]"),
        ("debug: true", "debugs: true"),
        (
            "users: [{name: a, ssh_import_id: 'gh:a'}]",
            "ssh_authorized_keys: a",
        ),
        ("ntp: {servers: [a, a]}", "ntp: {servers: 1}"),
        (
            "fs_setup: [{device: ephemeral0, filesystem: ext4, partition: '1'}]",
            "fs_setup: [{device: ephemeral0, filesystem: ext4, partition: first}]",
        ),
    ] {
        assert_eq!(
            rules(&cloud_config(works), "f"),
            ["schema/tolerated"],
            "{works}"
        );
        cloud_config(fails)
            .run("validate f")
            .says(1, &["error[schema/"]);
    }
}

#[test]
fn a_vendors_key_depends_on_the_image() {
    let folder = cloud_config("repo_upgrade: all");
    assert_eq!(rules(&folder, "f"), ["schema/tolerated"]);
    assert_eq!(rules(&folder, "f --image amazon-linux-2023"), [""; 0]);
    assert_eq!(rules(&folder, "f --image debian"), ["schema/unknown-key"]);
}

#[test]
fn the_true_cause_is_named() {
    for (body, words) in [
        ("hostname = a\nlocale: C", "not `=`"),
        ("hostname=a", "not `=`"),
        (
            "write_files:\n- path: /a\n  content: |\n  text\n",
            "too far left",
        ),
        (
            "write_files:\n- path: /a\n  content: |\n  port: 1",
            "too far left",
        ),
        ("users: [{name: a, password: b}]", "plain_text_passwd"),
        ("packages:\n\u{a0}- a\nlocale: C", "no-break space"),
        ("packages:\n  -\u{a0}a", "no-break space"),
        ("\u{2060}locale: C", "U+2060"),
        ("users: [{name: a, sudo: true}]", "ALL=(ALL)"),
        (
            "mounts: [[a, /b, auto, defaults,nofail, '0', '2']]",
            "quote the options",
        ),
        ("users:\n- name: a\nshell: /bin/sh", "belongs under"),
    ] {
        cloud_config(body).run("validate f").says(1, &[words]);
    }
    let network = Folder::with(&[(
        "f",
        "version: 2\nethernets:\n  a: {}\n  nameservers:\n    addresses: [192.0.2.1]\n",
    )]);
    network
        .run("validate f")
        .says(1, &["indent it"])
        .hides("prefix");
    let spec_2 = Folder::with(&[(
        "f",
        "variant: fcos\nversion: 1.5.0\nsystemd: {units: [{name: a.service, enable: true}]}\n",
    )]);
    spec_2
        .run("validate f")
        .says(0, &["rename it to `enabled`"]);
}

#[test]
fn a_fix_that_is_applied_leaves_nothing_to_say() {
    for body in [
        "manage_etc_hosts: \"true\"",
        "package_update: 0",
        "runcmds: [date]",
    ] {
        let folder = cloud_config(body);
        let edit = &folder.findings("f")[0]["fix"]["edits"][0];
        let [start, end] =
            ["column", "end_column"].map(|key| edit[key].as_u64().unwrap() as usize - 1);
        let fixed = format!(
            "{}{}{}",
            &body[..start],
            edit["text"].as_str().unwrap(),
            &body[end..]
        );
        assert_eq!(rules(&cloud_config(&fixed), "f"), [""; 0], "{fixed}");
    }
}

#[test]
fn these_are_sound() {
    let butane = |rest: &str| format!("variant: fcos\nversion: 1.5.0\n{rest}\n");
    for text in [
        butane(
            "systemd:\n  units:\n  - {name: a.service, enabled: true, contents: \"[Service]\\nExecStart=/a\", dropins: [{name: a.conf, contents: \"[Install]\\nWantedBy=b.target\"}]}",
        ),
        butane(
            "passwd:\n  users:\n  - name: a\n    password_hash: BUILDERHASH\n    ssh_authorized_keys:\n    - %%KEY%%",
        ),
        ignition(
            "3.3.0",
            json!([{"path": "/a", "contents": {"source": "data:;base64,$content"}}]),
        ),
        ignition(
            "3.3.0",
            json!([{"path": "/a", "contents": {"source": "https://a%40b:c@[fe80::1%25en0]:80/"}}]),
        ),
    ] {
        assert_eq!(
            rules(&Folder::with(&[("f", &text)]), "f --allow secret"),
            [""; 0],
            "{text}"
        );
    }
    for text in [
        "#cloud-config-archive\n- {Launch-Index: 1, content: \"#!/bin/sh\"}\n",
        "version: 2\nethernets:\n  a:\n    addresses:\n    - 192.0.2.1/24: {lifetime: 0}\n",
    ] {
        Folder::new().pipe("validate", text).says(0, &["1 warning"]);
    }
}

#[test]
fn go_refuses_these_urls() {
    for url in [
        "https://a\\b@example.com/",
        "https://exa%6Dple.com/",
        "https://[::1]x:80/",
    ] {
        Folder::new()
            .pipe(
                "validate",
                ignition(
                    "3.3.0",
                    json!([{"path": "/a", "contents": {"source": url}}]),
                ),
            )
            .says(1, &["URL"]);
    }
}

#[test]
fn a_bundle_is_a_run_of_whole_certificates() {
    let example = Folder::new().run("explain boot/certificate").stdout;
    let lines = example
        .split("\nRight:\n")
        .nth(1)
        .unwrap()
        .lines()
        .map(str::trim)
        .skip_while(|line| !line.starts_with("-----"))
        .take_while(|line| !line.is_empty());
    let pem: String = lines.map(|line| format!("{line}\n")).collect();
    let second_line = pem.lines().nth(2).unwrap();
    for (bundle, code) in [
        (format!("# one\n{pem}\n# two\n{pem}"), 0),
        (pem.replace('\n', "\r\n"), 0),
        (pem.trim_end().into(), 0),
        (String::new(), 0),
        (format!("{pem}\n"), 1),
        (pem.replace('\n', " "), 1),
        (pem.replace(second_line, ""), 1),
        (format!("\u{feff}{pem}"), 1),
        (format!("{}{pem}", pem.trim_end()), 1),
    ] {
        let authority = json!({"source": format!("data:;base64,{}", base64(&bundle))});
        let config = json!({"ignition": {"version": "3.3.0", "security": {"tls": {"certificateAuthorities": [authority]}}}});
        assert_eq!(
            Folder::new().pipe("validate", config.to_string()).code,
            code,
            "{bundle}"
        );
    }
}

#[test]
fn a_secret_is_reported_only_where_it_is_written_out() {
    let script = |body: &str| format!("#!/bin/bash\n{body}\n");
    let python = |body: &str| format!("#!/usr/bin/python3\n{body}\n");
    for (text, count) in [
        (script("DB_PASSWORD=hunter2"), 1),
        (script("PASSWORD='pa$$word'"), 1),
        (script("join --token abcdef.0123456789abcdef"), 1),
        (script("cat >a <<E\npassword = hunter2\nE"), 1),
        (python("password = 'hunter2'"), 1),
        (
            "#cloud-config\nruncmd:\n- echo root:hunter2 | chpasswd\n".into(),
            1,
        ),
        (script("PASSWORD=$(cat /a)"), 0),
        (script("date # password=hunter2"), 0),
        (script("grep password=hunter2 /a"), 0),
        (
            script("SECRET=prod1234db\naws get --secret-id \"$SECRET\""),
            0,
        ),
        (script("TOKEN=my-cluster-name"), 0),
        (script("SECRET=app/production1"), 0),
        (
            script("cat >a <<E\npasswd: files\nproxy_pass=backend\nE"),
            0,
        ),
        (script("echo db://user:password@host"), 0),
        (script("PASSWORD=your_password"), 0),
        (script("python3 - <<E\nlogin(password=given)\nE"), 0),
        (python("login(password=options.password)"), 0),
        (
            "<powershell>\n$password = Get-Secret\n</powershell>\n".into(),
            0,
        ),
    ] {
        assert_eq!(
            rules(&Folder::with(&[("f", &text)]), "f").len(),
            count,
            "{text}"
        );
    }
}

#[test]
fn a_password_that_is_the_mistake_is_masked_too() {
    for body in [
        "password: *hunter2",
        "password: !hunter2",
        "password: [hunter2]",
        "chpasswd:\n  list:\n  - root: hunter2",
        "runcmd:\n- [a, --token, hunter2, 1.10]",
    ] {
        for command in [
            "validate f",
            "validate f --format sarif",
            "inspect --merged f",
            "inspect --boot f",
        ] {
            cloud_config(body).run(command).hides("hunter2");
        }
    }
}

#[test]
fn a_sarif_log_of_a_failed_run_says_so() {
    let log = Folder::new().run("validate --format sarif missing").json();
    assert_eq!(
        log["runs"][0]["invocations"][0]["executionSuccessful"],
        false
    );
}

#[test]
fn a_storage_fragment_that_would_do_harm_needs_force() {
    for (flags, words) in [
        (
            "--for ignition --device /dev/disk/by-id/a --mount /srv/a",
            "/var/srv/a",
        ),
        (
            "--for cloud-config --provider aws --mount /var/lib",
            "hides files",
        ),
        (
            "--for cloud-config --model nvme_card-pd --mount /a",
            "boot disks",
        ),
    ] {
        Folder::new()
            .run(&format!("generate instance-storage {flags}"))
            .says(1, &[words]);
        Folder::new()
            .run(&format!("generate instance-storage {flags} --force"))
            .ok();
    }
}
