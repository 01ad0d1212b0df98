use serde_json::json;

use crate::support::*;

#[test]
fn one_fragment_goes_bare_unless_it_needs_mime() {
    let folder = Folder::with(&[
        ("a.yaml", CONFIG),
        ("b.sh", "#!/bin/sh\n"),
        ("c.sh", "#!/bin/sh\necho 'MIME-Version: é'\n"),
    ]);
    assert_eq!(folder.run("pack a.yaml").ok().stdout, CONFIG);
    for line in [
        "a.yaml --mime",
        "a.yaml --provider eks",
        "b.sh:x-shellscript-per-boot",
        "c.sh",
    ] {
        assert!(
            folder
                .run(&format!("pack {line}"))
                .ok()
                .stdout
                .starts_with("MIME-Version: 1.0\r\n"),
            "{line}"
        );
    }
    folder
        .run("pack b.sh:x-shellscript-perboot")
        .says(2, &["`x-shellscript-per-boot`"]);
}

#[test]
fn script_names_change_only_where_order_or_distinctness_needs_it() {
    let names = ["a.sh", "b.sh", "x/a.sh", "runcmd", "日本"];
    let folder = Folder::with(&names.map(|name| (name, format!("#!/bin/sh\n# {}\n", name.len()))));
    for (line, expected) in [
        ("a.sh b.sh", json!(["a.sh", "b.sh"])),
        ("b.sh a.sh", json!(["01-b.sh", "02-a.sh"])),
        ("a.sh x/a.sh", json!(["01-a.sh", "02-a.sh"])),
        ("a.sh runcmd", json!(["01-a.sh", "02-runcmd"])),
        ("日本 a.sh", json!(["01-", "02-a.sh"])),
        ("b.sh a.sh:x-shellscript-per-boot", json!(["b.sh", "a.sh"])),
    ] {
        assert_eq!(
            json!(folder.parts(
                &folder.run(&format!("pack --strict {line}")).ok().bytes,
                "filename"
            )),
            expected,
            "{line}"
        );
    }
}

#[test]
fn non_ascii_is_encoded_for_cloud_init_and_left_alone_for_heat() {
    let folder = Folder::with(&[
        ("a.yaml", CONFIG),
        ("b.sh", "#!/bin/sh\necho 'the café is open'\n"),
    ]);
    folder
        .run("pack a.yaml b.sh")
        .says(0, &["quoted-printable", "caf=C3=A9"]);
    folder
        .run("pack a.yaml b.sh --provider heat")
        .says(0, &["8bit", "café", "SOFTWARE_CONFIG"]);
    folder
        .run("pack a.yaml b.sh --provider heat --merge-type dict()")
        .says(1, &["Heat drops"]);
}

#[test]
fn compression_comes_only_when_needed_to_fit() {
    let folder = Folder::with(&[("big.sh", long_script(30_000))]);
    assert!(
        folder
            .run("pack big.sh --provider nova")
            .ok()
            .stdout
            .starts_with("#!")
    );
    assert_eq!(
        gunzip(&folder.run("pack big.sh --provider aws").ok().bytes),
        folder.read("big.sh")
    );
    folder
        .run("pack big.sh")
        .says(0, &["warning[size/over-limit]", "aws"]);
    folder
        .run("pack big.sh --provider aws --no-gzip")
        .says(1, &["over the aws limit", "`--gzip` brings it to"]);
    assert_eq!(
        folder.run("pack big.sh --gzip --base64").ok().stdout,
        base64(folder.run("pack big.sh --gzip").bytes)
    );
}

#[test]
fn a_refusal_leaves_the_output_as_it_was() {
    let huge = format!("#!/bin/sh\necho {}\n", noise(40_000));
    let folder = Folder::with(&[
        ("typo.yaml", "#cloud-config\nruncmds: [a]\n"),
        ("huge.sh", &huge),
        ("out", "old"),
    ]);
    folder.run("pack typo.yaml -o out").says(1, &["runcmds"]);
    folder
        .run("pack huge.sh --provider aws -o out")
        .says(1, &["move out `huge.sh`", "generate pointer"]);
    folder
        .run("pack missing -o out")
        .says(2, &["reading missing"]);
    assert_eq!(folder.text("out"), "old");
    folder.run("pack typo.yaml --force -o out").ok();
    assert_eq!(folder.read("out"), folder.read("typo.yaml"));
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::PermissionsExt::mode(
            &folder.path("out").metadata().unwrap().permissions()
        ) & 0o777,
        0o600
    );
}

#[test]
fn a_payload_contributes_its_parts_and_a_folder_its_visible_files() {
    let folder = Folder::with(&[
        ("d/2.sh", "#!/bin/sh\n"),
        ("d/1.yaml", CONFIG),
        ("d/.hidden", "x"),
        ("z.sh", "#!/bin/bash\n"),
    ]);
    folder.run("pack d --gzip --base64 -o inner").ok();
    assert_eq!(
        folder.parts(&folder.run("pack inner z.sh").ok().bytes, "filename"),
        ["1.yaml", "z01-z01-2.sh", "z02-z.sh"]
    );
}

#[test]
fn ignition_fragments_merge_at_the_highest_spec() {
    let folder = Folder::with(&[
        ("a.ign", ignition("3.0.0", json!([{"path": "/opt/a", "mode": 420}, {"path": "/opt/b"}]))),
        ("b.ign", json!({"ignition": {"version": "3.2.0"}, "storage": {"files": [{"path": "/opt/a", "overwrite": false}], "directories": [{"path": "/opt/b"}]}}).to_string()),
    ]);
    let storage = json!({"files": [{"path": "/opt/a", "mode": 420, "overwrite": false}], "directories": [{"path": "/opt/b"}]});
    assert_eq!(
        folder.run("pack a.ign b.ign").ok().json(),
        json!({"ignition": {"version": "3.2.0"}, "storage": storage})
    );
    folder.write("c.yaml", CONFIG);
    folder
        .run("pack a.ign c.yaml b.ign")
        .says(1, &["error[boot/ignition-in-mime]", "--mime"]);
    folder.run("pack a.ign c.yaml b.ign --mime").says(
        0,
        &[
            "application/vnd.coreos.ignition+json",
            "cannot boot from MIME",
        ],
    );
}

#[test]
fn a_fragment_with_a_remote_child_keeps_its_place() {
    let remote = |how: &str, child| {
        json!({"ignition": {"version": "3.1.0", "config": {how: child}}}).to_string()
    };
    let source = json!({"source": "https://example.com/x.ign"});
    let folder = Folder::with(&[
        ("a.ign", ignition("3.0.0", json!([{"path": "/opt/a"}]))),
        ("merge.ign", remote("merge", json!([source]))),
        ("replace.ign", remote("replace", source.clone())),
    ]);
    let first = folder.run("pack merge.ign a.ign a.ign").ok().json();
    assert_eq!(first["ignition"]["config"]["merge"][0], source);
    assert_eq!(
        (
            first["ignition"]["config"]["merge"]
                .as_array()
                .unwrap()
                .len(),
            first.get("storage")
        ),
        (3, None)
    );
    let later = folder.run("pack a.ign replace.ign").ok().json();
    assert_eq!(
        (
            later["ignition"]["config"].get("replace"),
            &later["storage"]["files"][0]["path"]
        ),
        (None, &json!("/opt/a"))
    );
}

#[test]
fn other_agents_formats_are_carried_and_never_gzipped() {
    let script = "<powershell>\r\nGet-Date\r\n</powershell>\r\n";
    let node = "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n";
    let folder = Folder::with(&[("a.ps1", script), ("node.yaml", node)]);
    assert_eq!(folder.run("pack a.ps1 --gzip").ok().stdout, script);
    assert_eq!(
        folder.parts(
            &folder.run("pack node.yaml --provider eks").ok().bytes,
            "content_type"
        ),
        ["application/node.eks.aws"]
    );
}

#[test]
fn the_output_is_never_packed_into_itself() {
    let folder = Folder::with(&[("d/a.yaml", CONFIG), ("d/b.sh", "#!/bin/sh\n")]);
    let expected = folder.run("pack d").ok().bytes;
    folder.run("pack d -o d/out").ok();
    folder.run("pack d -o ./d/../d/out").says(
        0,
        &["is the output, so it is not packed", "packed 2 fragments"],
    );
    assert_eq!(folder.read("d/out"), expected);
    folder
        .run("pack d/a.yaml d/b.sh -o d/a.yaml")
        .says(2, &["both an input and the output"]);
    assert_eq!(folder.read("d/a.yaml"), CONFIG.as_bytes());

    folder.write("parts/parts.yaml", "version: 1\nparts: [{file: only.sh}]\n");
    folder.write("parts/only.sh", "#!/bin/sh\n");
    folder
        .run("pack parts -o parts/only.sh")
        .says(2, &["both an input and the output"]);
}

#[test]
fn compression_that_makes_a_payload_larger_is_not_used_to_fit() {
    let folder = Folder::with(&[("a.sh", "#!/bin/sh\n")]);
    folder
        .run("pack a.sh --limit 8")
        .says(1, &["the payload is 10 bytes, 2 over"]);
}

#[test]
fn pack_says_so_whenever_validate_would_refuse_its_output() {
    let config = ignition(
        "3.4.0",
        json!([{"path": "/etc/a", "contents": {"source": format!("data:,{}", "a".repeat(900))}}]),
    );
    let folder = Folder::with(&[
        ("a.sh", long_script(900)),
        ("b.sh", "#!/bin/sh\necho é\n".into()),
        ("c.ign", config),
    ]);
    let limits = folder.run("size-check --list").ok().stdout;
    let providers: Vec<_> = limits
        .lines()
        .filter_map(|line| line.split(' ').next())
        .collect();
    assert!(providers.len() >= 20);
    for provider in providers {
        for arguments in [
            "a.sh b.sh",
            "a.sh --gzip",
            "a.sh b.sh --gzip --base64",
            "c.ign --gzip",
            "c.ign --base64",
        ] {
            let packed = folder.run(&format!("pack {arguments} --provider {provider} --strict"));
            if packed.code == 0 {
                folder
                    .pipe(
                        &format!("validate - --provider {provider} --strict"),
                        &packed.bytes,
                    )
                    .ok();
            } else {
                packed.says(1, &["boot/provider"]);
            }
        }
    }
    folder
        .run("pack a.sh --base64 --provider digitalocean")
        .says(0, &["warning[boot/provider]"]);
    folder
        .run("pack a.sh --base64 --provider gcp")
        .says(0, &["user-data-encoding"]);
}
