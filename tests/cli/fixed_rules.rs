//! Each rule that announces a fix has one, and it works wherever the text stands.

use serde_json::Value;

use crate::examples::{explanations, lay_out};
use crate::fixes::hosts;
use crate::support::{Folder, mime};

const CLOUD: &str = "#cloud-config\n";
const BUTANE: &str = "variant: fcos\nversion: 1.5.0\n";
const NODE: &str = "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n  cluster: {name: a, apiServerEndpoint: 'https://a', certificateAuthority: YQ==, cidr: 10.0.0.0/16}\n";
const MESSAGE: &str = "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=BB\n\n--BB\nContent-Type: text/cloud-config\n";
const UNIT: &str = "#cloud-config\nwrite_files:\n- path: /etc/systemd/system/a.service\n  content: |\n    [Service]\n";

/// A rule, the start of a file, its wrong rest, and that rest as the fix leaves it.
#[rustfmt::skip]
const ROWS: &[(&str, &str, &str, &str)] = &[
    ("syntax/yaml", CLOUD, "locale: C\nhostname = web\nruncmd: [id]\n", "locale: C\nhostname: web\nruncmd: [id]\n"),
    ("schema/invalid-value", CLOUD, "power_state: {mode: rebot}\n", "power_state: {mode: reboot}\n"),
    ("schema/wrong-type", CLOUD, "runcmd:\n- echo 'a': up\n", "runcmd:\n- 'echo ''a'': up'\n"),
    ("schema/version", "variant: fcos\n", "version: 1.5\n", "version: 1.5.0\n"),
    ("boot/shebang", "", "\n\n  #!/bin/sh\nid\n", "#!/bin/sh\nid\n"),
    ("boot/shebang", "", "#!bin/sh\nid\n", "#!/bin/sh\nid\n"),
    ("boot/shebang", "", "#!/usr/bin/env bash -e\nid\n", "#!/usr/bin/env -S bash -e\nid\n"),
    ("boot/script-encoding", "#!/bin/sh\n", "id\r\ndate\r\n", "id\ndate\n"),
    ("boot/mime-lost-text", MESSAGE, "\nlocale: C\n--BB--\nContent-Type: text/x-shellscript\n\n#!/bin/sh\n--BB--\n", "\nlocale: C\n--BB\nContent-Type: text/x-shellscript\n\n#!/bin/sh\n--BB--\n"),
    ("boot/undeclared-encoding", MESSAGE, "Content-Transfer-Encoding: base64 \n\ne30=\n--BB--\n", "Content-Transfer-Encoding: base64\n\ne30=\n--BB--\n"),
    ("boot/joined-lines", CLOUD, "write_files:\n- path: /a\n  content:\n    #!/bin/sh\n    id\n", "write_files:\n- path: /a\n  content: |\n    #!/bin/sh\n    id\n"),
    ("boot/file-path", CLOUD, "write_files: [{path: ~/a}]\n", "write_files: [{path: /root/a}]\n"),
    ("boot/user-options", CLOUD, "users: [default, {name: a, sudo: true}]\n", "users: [default, {name: a, sudo: 'ALL=(ALL) NOPASSWD:ALL'}]\n"),
    ("boot/default-user", CLOUD, "ssh_import_id: [a]\nusers:\n  - name: a\n", "ssh_import_id: [a]\nusers:\n  - default\n  - name: a\n"),
    ("boot/operator-in-list", CLOUD, "runcmd:\n- [echo, it's 1, '>', /a]\n", "runcmd:\n- \"echo 'it'\\\\''s 1' > /a\"\n"),
    ("boot/jinja", "## template: jinja\n#cloud-config\n", "hostname: {{ v1.local-hostname }}\n", "hostname: {{ v1.local_hostname }}\n"),
    ("boot/jinja-not-rendered", "", "#cloud-config\n## template: jinja\nhostname: '{{ v1.region }}'\n", "## template: jinja\n#cloud-config\nhostname: '{{ v1.region }}'\n"),
    ("boot/sudo-rule", CLOUD, "users: [default, {name: a, sudo: a ALL=(ALL) ALL}]\n", "users: [default, {name: a, sudo: ALL=(ALL) ALL}]\n"),
    ("boot/owner-name", CLOUD, "write_files: [{path: /a, owner: root.root}]\n", "write_files: [{path: /a, owner: root:root}]\n"),
    ("boot/path-conflict", BUTANE, "storage: {directories: [{path: /home}]}\n", "storage: {directories: [{path: /var/home}]}\n"),
    ("boot/partitions", CLOUD, "disk_setup:\n  /dev/xvdb: {overwrite: false, layout: [20, 20, 20, 20, 20]}\n", "disk_setup:\n  /dev/xvdb: {overwrite: false, table_type: gpt, layout: [20, 20, 20, 20, 20]}\n"),
    ("boot/device-missing", BUTANE, "storage:\n  luks: [{name: data, device: /dev/xvdb}]\n  filesystems: [{device: /dev/mapper/date, format: xfs}]\n", "storage:\n  luks: [{name: data, device: /dev/xvdb}]\n  filesystems: [{device: /dev/mapper/data, format: xfs}]\n"),
    ("boot/deadlock", CLOUD, "runcmd:\n- systemctl start ecs\n", "runcmd:\n- systemctl --no-block start ecs\n"),
    ("boot/apt-source", CLOUD, "apt:\n  sources:\n    a:\n      source: deb https://a.example $(lsb_release -cs) main\n", "apt:\n  sources:\n    a:\n      source: deb https://a.example $RELEASE main\n"),
    ("boot/package-name", CLOUD, "packages:\n  - curl jq git\n", "packages:\n  - curl\n  - jq\n  - git\n"),
    ("boot/not-executable", CLOUD, "write_files:\n- path: /a\n  permissions: '0600'\nruncmd: [/a]\n", "write_files:\n- path: /a\n  permissions: '0700'\nruncmd: [/a]\n"),
    ("boot/existing-file", "{\"ignition\": {\"version\": \"3.4.0\"}, \"storage\": {\"files\": [", "{\"path\": \"/etc/hosts\", \"contents\": {\"source\": \"data:,\"}}]}}\n", "{\"path\": \"/etc/hosts\", \"overwrite\": true, \"contents\": {\"source\": \"data:,\"}}]}}\n"),
    ("shell/new-shell", "#!/bin/sh\n", "sudo -i\nmkdir /a\n", "mkdir /a\n"),
    ("shell/prompt", CLOUD, "runcmd: [dnf install jq]\n", "runcmd: [dnf install -y jq]\n"),
    ("unit/value", UNIT, "    ExecStart=/bin/true\n    Restart=allways\n", "    ExecStart=/bin/true\n    Restart=always\n"),
    ("file/cron", CLOUD, "write_files:\n- path: /etc/cron.d/a\n  content: |\n    0 1 * * * root date +%F-%T\n", "write_files:\n- path: /etc/cron.d/a\n  content: |\n    0 1 * * * root date +\\%F-\\%T\n"),
    ("file/sudoers", CLOUD, "write_files: [{path: /etc/sudoers.d/a.conf, content: a ALL=ALL}]\n", "write_files: [{path: /etc/sudoers.d/a-conf, content: a ALL=ALL}]\n"),
    ("merge/discarded", MESSAGE, "\nruncmd: [a]\n--BB\nContent-Type: text/cloud-config\n\nmerge_how: dict(no_replace)\nruncmd: [b]\n--BB--\n", "\nruncmd: [a]\n--BB\nContent-Type: text/cloud-config\n\nmerge_how: list(append)+dict(no_replace,recurse_list)+str()\nruncmd: [b]\n--BB--\n"),
    ("autoinstall/invalid", CLOUD, "autoinstall: {version: 1, shutdown: power-off}\n", "autoinstall: {version: 1, shutdown: poweroff}\n"),
    ("nodeconfig/unknown-key", NODE, "  kubelet: {flag: [--v=2]}\n", "  kubelet: {flags: [--v=2]}\n"),
    ("nodeconfig/invalid", NODE, "  instance: {localStorage: {mountPath: 1}}\n", "  instance: {localStorage: {mountPath: \"1\"}}\n"),
    ("windows/task", "version: 1.0\ntasks:\n- task: optimizeEna\n", "- task: startSSM\n", "- task: startSsm\n"),
    ("windows/invalid", "version: 1.0\ntasks:\n- task: executeScript\n", "  inputs: [{frequency: Once, type: batch, content: dir}]\n", "  inputs: [{frequency: once, type: batch, content: dir}]\n"),
];

fn has_fix_for(rule: &str, findings: &[Value]) -> bool {
    findings
        .iter()
        .any(|found| found["rule"] == rule && found["fix"].is_object())
}

/// Applies every fix. The finding must go, no other may come, and a second run must change nothing.
fn mend(rule: &str, folder: &Folder, arguments: &str) -> Result<(), String> {
    let before = folder.findings(arguments);
    if !has_fix_for(rule, &before) {
        return Err(format!("{rule} {arguments}: no fix in {before:?}"));
    }
    folder.run(&format!("validate {arguments} --fix --unsafe-fixes"));
    let is_old = |found: &Value| {
        found["rule"] != rule
            && (found["severity"] == "note"
                || before.iter().any(|old| old["rule"] == found["rule"]))
    };
    let after = folder.findings(arguments);
    let second_run = folder.run(&format!("validate {arguments} --diff --unsafe-fixes"));
    if !second_run.stdout.is_empty() || !after.iter().all(is_old) {
        return Err(format!("{rule} {arguments}: left {after:?}"));
    }
    Ok(())
}

/// The same change must come of a cloud-config's fix in every host.
fn mend_in_hosts(rule: &str, wrong: &str, right: &str) -> Vec<String> {
    if !wrong.starts_with(CLOUD) || !right.starts_with(CLOUD) || wrong.contains("${") {
        return Vec::new();
    }
    let in_one = |((name, wrong), (_, right)): ((&str, String), (&str, String))| {
        let folder = Folder::with(&[(name, wrong)]);
        let failure = mend(rule, &folder, name).err();
        failure.or_else(|| {
            (folder.text(name) != right).then(|| format!("{rule}: {}", folder.text(name)))
        })
    };
    hosts(wrong)
        .into_iter()
        .zip(hosts(right))
        .filter_map(in_one)
        .collect()
}

#[test]
fn each_fix_gives_the_right_text_in_every_host() {
    let mut broken = Vec::new();
    for (rule, head, wrong, right) in ROWS {
        let [wrong, right] = [wrong, right].map(|rest| format!("{head}{rest}"));
        let folder = Folder::with(&[("user-data", &wrong)]);
        broken.extend(mend(rule, &folder, "user-data").err());
        if folder.text("user-data") != right {
            broken.push(format!("{rule}: {}", folder.text("user-data")));
        }
        broken.extend(mend_in_hosts(rule, &wrong, &right));
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn a_template_gets_the_braces_that_it_lacks() {
    let module = "resource \"aws_instance\" \"a\" {\n  user_data = templatefile(\"boot.tpl\", {name = \"a\"})\n}\n";
    let folder = Folder::with(&[
        ("main.tf", module),
        ("boot.tpl", "#!/bin/sh\necho $name\ntouch $name\n"),
    ]);
    mend("host/unfilled", &folder, ".").unwrap();
    assert_eq!(
        folder.text("boot.tpl"),
        "#!/bin/sh\necho ${name}\ntouch ${name}\n"
    );
}

#[test]
fn an_indented_shebang_is_mended_in_a_heredoc_and_in_a_part() {
    let heredoc = |script| {
        format!("resource \"aws_instance\" \"a\" {{\n  user_data = <<EOT\n{script}EOT\n}}\n")
    };
    let part = |script| mime(&[("Content-Type: text/x-shellscript\n", script)]);
    let [wrong, right] = ["\n    #!/bin/sh\n    id\n", "#!/bin/sh\n    id\n"];
    let folder = Folder::with(&[("main.tf", heredoc(wrong)), ("message", part(wrong))]);
    folder
        .run("validate --fix --unsafe-fixes main.tf message")
        .ok();
    assert_eq!(
        [folder.text("main.tf"), folder.text("message")],
        [heredoc(right), part(right)]
    );
}

#[test]
fn a_rule_announces_a_fix_if_and_only_if_it_has_one() {
    let all = explanations();
    let (mut announced, mut broken) = (0, Vec::new());
    for (rule, text) in &all {
        let Some((prose, examples)) = text.split_once("\nWrong:\n") else {
            continue;
        };
        let (folder, command) = lay_out(examples.split_once("\nRight:\n").unwrap().0);
        let mendable = command
            .strip_prefix("validate ")
            .filter(|arguments| has_fix_for(rule, &folder.findings(arguments)));
        let has_test = rule == "host/unfilled" || ROWS.iter().any(|(name, ..)| name == rule);
        if prose.contains("--fix") != (mendable.is_some() || has_test) {
            broken.push(format!("{rule}: its mark is wrong"));
        }
        announced += usize::from(prose.contains("--fix"));
        let Some(arguments) = mendable else { continue };
        let wrong = folder.read("user-data");
        broken.extend(mend(rule, &folder, arguments).err());
        if arguments == "user-data" && rule != "syntax/header" {
            broken.extend(mend_in_hosts(
                rule,
                &String::from_utf8_lossy(&wrong),
                &folder.text("user-data"),
            ));
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
    assert!(2 * announced > all.len(), "{announced}");
}
