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
            "write_file:\n- {path: /a, permissions: 0644}\n",
            "write_files:\n- {path: /a, permissions: '0644'}\n",
            true,
        ),
        (
            "write_files:\n- {path: /a, encoding: base46, content: YQ==}\n",
            "write_files:\n- {path: /a, encoding: base64, content: YQ==}\n",
            true,
        ),
        ("ssh_pwauht: true\n", "ssh_pwauth: true\n", false),
        (
            "users: [default, {name: app}]\nwrite_files:\n- owner: app\n  path: /a\n",
            "users: [default, {name: app}]\nwrite_files:\n- defer: true\n  owner: app\n  path: /a\n",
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
