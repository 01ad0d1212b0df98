//! `validate --fix` and `--diff`.

use crate::support::*;

const HEAD: &str = "#cloud-config\n";

/// The same config in a file of each kind.
pub fn hosts(config: &str) -> [(&'static str, String); 6] {
    let indented = |depth: usize| -> String {
        config
            .lines()
            .map(|line| format!("{:1$}{line}\n", "", if line.is_empty() { 0 } else { depth }))
            .collect()
    };
    [
        ("user-data", config.into()),
        (
            "message",
            mime(&[("Content-Type: text/cloud-config\n", config)]),
        ),
        (
            "main.tf",
            format!(
                "resource \"aws_instance\" \"a\" {{\n  user_data = <<-EOT\n{}  EOT\n}}\n",
                indented(4)
            ),
        ),
        (
            "stack.yaml",
            format!(
                "Resources:\n  A:\n    Type: AWS::EC2::Instance\n    Properties:\n      UserData:\n        Fn::Base64: !Sub |\n{}",
                indented(10)
            ),
        ),
        (
            "heat.yaml",
            format!(
                "heat_template_version: 2018-08-31\nresources:\n  a:\n    type: OS::Nova::Server\n    properties:\n      user_data_format: RAW\n      user_data: |\n{}",
                indented(8)
            ),
        ),
        (
            "machine.yaml",
            format!(
                "apiVersion: kubevirt.io/v1\nkind: VirtualMachineInstance\nspec:\n  volumes:\n  - cloudInitNoCloud:\n      userData: |\n{}",
                indented(8)
            ),
        ),
    ]
}

#[test]
fn a_fix_lands_in_every_host_and_a_guess_needs_its_flag() {
    for (wrong, right, is_safe) in [
        ("runcmds: [date]\n", "runcmd: [date]\n", true),
        ("\"runcmds\": [date]\n", "\"runcmd\": [date]\n", true),
        (
            "write_file:\n- {path: /opt/a, permissions: 0644}\n",
            "write_files:\n- {path: /opt/a, permissions: '0644'}\n",
            true,
        ),
        (
            "write_files:\n- {path: /opt/a, encoding: base46, content: YQ==}\n",
            "write_files:\n- {path: /opt/a, encoding: base64, content: YQ==}\n",
            true,
        ),
        ("ssh_pwauht: true\n", "ssh_pwauth: true\n", false),
        (
            "users: [default, {name: app}]\nwrite_files:\n- owner: app\n  path: /opt/a\n",
            "users: [default, {name: app}]\nwrite_files:\n- defer: true\n  owner: app\n  path: /opt/a\n",
            false,
        ),
    ] {
        let [wrong, right] = [wrong, right].map(|text| hosts(&format!("{HEAD}{text}")));
        for ((name, wrong), (_, right)) in wrong.iter().zip(&right) {
            let folder = Folder::with(&[(name, wrong)]);
            folder.run(&format!("validate --fix {name}"));
            assert_eq!(&folder.text(name), if is_safe { right } else { wrong });
            folder
                .run(&format!("validate --fix --unsafe-fixes {name}"))
                .ok();
            assert_eq!(&folder.text(name), right);
            assert_eq!(
                folder
                    .run(&format!("validate --diff --unsafe-fixes {name}"))
                    .ok()
                    .stdout,
                ""
            );
        }
    }
}

#[test]
fn a_fix_that_adds_an_error_is_dropped() {
    for text in [
        "runcmd: [date]\nruncmds: [id]\n",
        "runcmds: ['if true; then date']\n",
    ] {
        let text = format!("{HEAD}{text}");
        let folder = Folder::with(&[
            ("bad", text.as_str()),
            ("good", "#cloud-config\nruncmds: [date]\n"),
        ]);
        folder
            .run("validate --fix --strict bad good")
            .says(1, &["runcmds", "fixed 1 file"]);
        assert_eq!(folder.text("bad"), text);
    }
}

#[test]
fn the_saved_form_stays() {
    let forms: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_be_bytes)
                .collect()
        },
    ];
    for save in forms {
        let folder = Folder::with(&[("f", save("#cloud-config\r\n# Café\r\nruncmds: [date]"))]);
        folder
            .run("validate --fix f --allow syntax/text-encoding")
            .ok();
        assert_eq!(
            folder.read("f"),
            save("#cloud-config\r\n# Café\r\nruncmd: [date]")
        );
    }
}

#[test]
fn a_template_that_two_hosts_share_is_fixed_once() {
    let module = "resource \"aws_instance\" \"a\" {\n  user_data = templatefile(\"${path.module}/../boot.tpl\", {name = \"a\"})\n}\n";
    let template = "#cloud-config\nhostname: ${name}\nruncmds: [date]\n";
    let folder = Folder::with(&[
        ("a/main.tf", module),
        ("b/main.tf", module),
        ("boot.tpl", template),
    ]);
    folder.run("validate --fix .").ok();
    assert_eq!(
        folder.text("boot.tpl"),
        template.replace("runcmds", "runcmd")
    );
}

#[test]
fn what_cannot_be_replaced_whole_is_left_alone() {
    let text = "#cloud-config\nruncmds: [date]\n";
    let folder = Folder::with(&[("f", text)]);
    std::fs::hard_link(folder.path("f"), folder.path("g")).unwrap();
    folder
        .run("validate --fix f")
        .says(2, &["hard links", "runcmds"]);
    assert_eq!(folder.text("f"), text);
    folder.pipe("validate --fix -", text).says(2, &["stdin"]);
}

#[test]
fn sarif_carries_the_fix() {
    let log = Folder::new()
        .pipe(
            "validate - --format sarif",
            "#cloud-config\nruncmds: [date]\n",
        )
        .json();
    let change = &log["runs"][0]["results"][0]["fixes"][0]["artifactChanges"][0]["replacements"][0];
    assert_eq!(change["insertedContent"]["text"], "runcmd");
    assert_eq!(change["deletedRegion"]["endColumn"], 8);
}

#[cfg(unix)]
#[test]
fn the_patch_gives_what_the_fix_writes() {
    let filler = |lines: usize| "# filler\n".repeat(lines);
    for gap in [0, 5, 6, 7, 20] {
        for ending in ["", "\n", "\nhostname: a", "\n#\n#\n#\n#\n"] {
            let text = format!(
                "#cloud-config\nruncmds: [date]\n{}package: [git]{ending}",
                filler(gap)
            );
            let folder = Folder::with(&[("patched", &text), ("fixed", &text)]);
            folder
                .shell("userdata validate --diff patched | patch -p0 --fuzz=0")
                .ok()
                .hides("offset");
            folder.run("validate --fix fixed").ok();
            assert_ne!(folder.text("fixed"), text);
            assert_eq!(folder.text("patched"), folder.text("fixed"));
        }
    }
}

/// The text after `--fix`.
fn fixed(text: &str, flags: &str) -> String {
    let folder = Folder::with(&[("f", text)]);
    folder.run(&format!("validate --fix f {flags}"));
    folder.text("f")
}

#[test]
fn a_fix_without_proof_waits_for_its_flag() {
    for body in [
        "bootcmds: [mkfs.ext4 -F /dev/vdb]",
        "runcmds: ['echo root:a | chpasswd']",
        "runcmds: [/opt/setup]",
        "runcmds: [systemctl enable --now ufw]",
        "write_file: [{path: /etc/resolv.conf}]",
        "write_files: [{path: /opt/a, permission: '0777'}]",
        "runcmd: [apt-get install python3-]",
        "write_file: [{path: /root/.ssh/authorized_keys}]",
        "write_files: [{path: /etc/cron.d/a, contnet: \"* * * * * root date\\n\"}]",
        "_bootcmd: [date]",
        "runcmd2: [date]",
        "ubuntu_advantage: {enable: [esm-infra]}",
        "timezone: GMT+2",
        "runcmd: [apt-get install git && rm -r /srv]",
    ] {
        let text = format!("{HEAD}{body}\n");
        assert_eq!(fixed(&text, ""), text);
        assert_ne!(fixed(&text, "--unsafe-fixes --allow secret"), text);
    }
    assert!(fixed("#cloud-config\ntimezone: GMT+2\n", "--unsafe-fixes").contains("Etc/GMT-2"));
    let named = fixed(
        "#cloud-config\nubuntu_advantage: {enable: [esm-infra]}\n",
        "--cloud-init-version 25.1",
    );
    assert!(named.contains("ubuntu_pro"));
}

#[test]
fn some_edits_are_never_made() {
    let variable = "variable \"site\" {\n  default = \"europe/oslo\"\n}\nresource \"aws_instance\" \"a\" {\n  user_data = \"#cloud-config\\ntimezone: ${var.site}\\n\"\n}\n";
    let plan = r##"{"format_version": "1.2", "terraform_version": "1.9.0", "planned_values": {"root_module": {"resources": [{"type": "aws_instance", "values": {"user_data": "#cloud-config\nruncmds: [date]\n"}}]}}}"##;
    for (name, text) in [
        (
            "f",
            "#cloud-config\ntimezone: &site europe/oslo\nfinal_message: *site\n",
        ),
        ("f", "#cloud-config\nruncmd: [[apt-get, install, git]]\n"),
        (
            "f",
            "#cloud-config\n# Generated by make; do not edit.\nruncmds: [date]\n",
        ),
        (
            "f",
            "#!/bin/sh\n[ -e /a ] ||\n  sudo su\nmkdir /a\ndate >/a/b\n",
        ),
        ("f", "#!/bin/sh\nnice \\\nsudo su\nmkdir /a\n"),
        ("main.tf", variable),
        ("plan.json", plan),
        ("f", "#cloud-config\n# @generated\nruncmds: [date]\n"),
        (
            "outputs.json",
            r##"{"a": {"value": "#cloud-config\nruncmds: [date]\n"}}"##,
        ),
        (
            "cdk.tf.json",
            r##"{"resource": {"aws_instance": {"a": {"user_data": "#cloud-config\nruncmds: [date]\n"}}}}"##,
        ),
    ] {
        let folder = Folder::with(&[(name, text)]);
        folder.run(&format!("validate --fix --unsafe-fixes {name}"));
        assert_eq!(folder.text(name), text);
    }
}

#[test]
fn only_files_of_the_search_are_written() {
    let text = "#cloud-config\nruncmds: [date]\n";
    let module = |path: &str| {
        format!(
            "resource \"aws_instance\" \"a\" {{\n  user_data = file(\"${{path.module}}/{path}\")\n}}\n"
        )
    };
    let folder = Folder::with(&[("above", text), ("repo/vendor/a", text), ("repo/own", text)]);
    for (number, path) in ["../above", "vendor/a", "own"].iter().enumerate() {
        folder.write(&format!("repo/{number}.tf"), module(path));
    }
    folder.write("repo/.userdata.yaml", "exclude: [vendor/]");
    #[cfg(unix)]
    std::os::unix::fs::symlink("../above", folder.path("repo/link.yaml")).unwrap();
    for paths in ["repo", "repo/0.tf repo/1.tf repo/2.tf"] {
        folder.write("repo/own", text);
        folder
            .run(&format!("validate --fix {paths}"))
            .says(1, &["fixed 1 file", "no part of the search"]);
        assert_eq!(
            [folder.text("above"), folder.text("repo/vendor/a")],
            [text; 2]
        );
    }
}

/// Each row is a setting with a fault, and what `--fix` must make of it whatever stands around it.
#[test]
fn safe_fixes_mend_their_own_faults_and_change_nothing_else() {
    let rows = [
        ("timezone: europe/oslo\n", "timezone: Europe/Oslo\n"),
        ("hostnme: web\n", "hostname: web\n"),
        ("packages:\n  - curl jq\n", "packages:\n  - curl\n  - jq\n"),
        (
            "write_file:\n  - path: /opt/a\n    permissions: 0644\n",
            "write_files:\n  - path: /opt/a\n    permissions: '0644'\n",
        ),
        (
            "runcmds:\n  - apt-get install git\n  - date\n",
            "runcmd:\n  - apt-get install -y git\n  - date\n",
        ),
        ("package_upgrade: 'true'\n", "package_upgrade: true\n"),
    ];
    let untouched = [
        "bootcmds:\n  - wipefs -a /dev/vdb\n",
        "package_update: true\napt_update: false\n",
        "x-ntp: {enabled: true}\n",
        "locael: C\nlocale: C\n",
        "ssh_pwauht: true\n",
        // Its fix uncovers a fault that has none.
        "keybord: {model: pc105}\n",
        "final_message: runcmds # europe/oslo\n",
    ];
    let mut random = fastrand::Rng::with_seed(23);
    for _ in 0..60 {
        let mut chosen: Vec<_> = rows
            .into_iter()
            .chain(untouched.map(|text| (text, text)))
            .collect();
        random.shuffle(&mut chosen);
        chosen.truncate(random.usize(1..=chosen.len()));
        let (wrong, right): (String, String) = chosen.into_iter().unzip();
        let host = random.usize(..6);
        let [(name, wrong), (_, right)] =
            [wrong, right].map(|text| hosts(&format!("{HEAD}{text}"))[host].clone());
        let folder = Folder::with(&[(name, wrong)]);
        folder.run(&format!("validate --fix {name}"));
        assert_eq!(folder.text(name), right);
        assert_eq!(
            folder.run(&format!("validate --diff {name}")).ok().stdout,
            ""
        );
    }
}

#[test]
fn text_that_terraform_replaces_elsewhere_is_not_fixed() {
    let text = "#cloud-config\nruncmds: [date]\n";
    let plain = r#"resource "aws_instance" "a" { user_data = file("c.yaml") }"#;
    let replaced = r#"resource "aws_instance" "b" { user_data = replace(file("c.yaml"), "runcmds:", "bootcmd:") }"#;
    let folder = Folder::with(&[("a.tf", plain), ("b.tf", replaced), ("c.yaml", text)]);
    folder.run("validate --fix .").says(1, &["runcmds"]);
    assert_eq!(folder.text("c.yaml"), text);
}
