use serde_json::json;

use crate::support::*;

const METADATA: &str = r#"{"os-collect-config": {"heat": {"password": "agent-secret"}}}"#;

fn from_heat(user_part: (&str, &str)) -> String {
    mime(&[
        user_part,
        (
            "Content-Type: text/x-cfninitdata\nContent-Disposition: attachment; filename=\"cfn-init-data\"\n",
            METADATA,
        ),
    ])
}

#[test]
fn every_wrapper_is_peeled() {
    let value = base64(gzip(CONFIG));
    for wrapper in [
        json!({"UserData": {"Value": value}}).to_string(),
        format!("InstanceId: i-0\nUserData:\n  Value: {value}\n"),
        json!({"OS-EXT-SRV-ATTR:user_data": value}).to_string(),
        format!(
            "apiVersion: v1\nkind: Secret\ndata:\n  format: {}\n  value: {value}\n",
            base64("cloud-config")
        ),
    ] {
        assert_eq!(
            Folder::new().pipe("unpack", &wrapper).ok().stdout,
            CONFIG,
            "{wrapper}"
        );
    }
    Folder::new()
        .pipe("unpack", r#"{"InstanceId": "i-0", "UserData": {}}"#)
        .says(1, &["no user-data"]);
}

#[test]
fn of_several_payloads_one_is_selected_and_all_are_validated() {
    let version = |number, text| json!({"VersionNumber": number, "LaunchTemplateData": {"UserData": base64(text)}});
    let folder = Folder::with(&[(
        "t.json",
        json!({"LaunchTemplateVersions": [version(2, CONFIG), version(1, "#cloud-config\nx: 1\n")]}).to_string(),
    )]);
    assert_eq!(
        folder.run("unpack t.json").says(0, &["2 payloads"]).stdout,
        CONFIG
    );
    folder.run("unpack t.json --select 2").says(0, &["x: 1"]);
    folder.run("unpack t.json --select 3").says(1, &["only 2"]);
    assert_eq!(folder.brief("t.json"), ["schema/unknown-key@1"]);
}

#[test]
fn ignition_is_found_in_each_shape_that_heat_emits() {
    let config = ignition("3.0.0", json!([{"path": "/opt/a"}]));
    let (encoded, nested) = (
        base64(&config),
        mime(&[("", &config)])
            .replace("--B", "--C")
            .replace("=B", "=C"),
    );
    for part in [
        ("Content-Type: text/plain\n", &*config),
        ("Content-Type: text/node\n", &encoded),
        ("Content-Type: text/plain\n", &nested),
    ] {
        assert_eq!(
            Folder::new()
                .pipe("unpack --ignition", from_heat(part))
                .says(0, &["stay behind"])
                .stdout,
            config
        );
    }
    Folder::new()
        .pipe("unpack --ignition", from_heat(("", CONFIG)))
        .says(1, &["no Ignition config"]);
}

#[test]
fn heats_credentials_are_added_and_stripped() {
    let (folder, config) = (
        Folder::new(),
        ignition("3.0.0", json!([{"path": "/opt/a"}])),
    );
    let added = folder
        .pipe(
            "unpack --ignition --heat-metadata add",
            from_heat(("", &config)),
        )
        .ok()
        .hides("stay behind")
        .hides("filesystem");
    folder
        .pipe("validate --strict -", &added.bytes)
        .ok()
        .hides("agent-secret");
    folder.pipe("unpack -o out --files", &added.bytes).ok();
    for path in ["heat-cfntools", "cloud/data"] {
        assert_eq!(
            folder.text(&format!("out/files/var/lib/{path}/cfn-init-data")),
            METADATA
        );
    }
    assert_eq!(
        folder
            .pipe("unpack --ignition --heat-metadata add", &added.bytes)
            .ok()
            .json(),
        added.json()
    );
    assert_eq!(
        folder
            .pipe("unpack --ignition --heat-metadata strip", &added.bytes)
            .ok()
            .json()
            .to_string(),
        config
    );
}

#[test]
fn a_payload_of_ours_is_rebuilt_to_the_byte() {
    let folder = Folder::with_samples();
    folder.write("long.sh", long_script(5000));
    for (number, line) in [
        "samples/cloud-init",
        "samples/cloud-init --gzip --base64",
        "samples/cloud-init long.sh --gzip --provider scaleway",
        "long.sh --gzip --provider lxd",
        "long.sh --mime",
        "long.sh --gzip --provider hetzner",
        "samples/cloud-init --merge-type dict(recurse_list)+list(append)",
        "samples/cloud-init --merge --minify --gzip",
        "samples/ignition",
        "samples/butane --provider aws",
        "samples/ignition long.sh --mime",
    ]
    .iter()
    .enumerate()
    {
        let packed = folder.run(&format!("pack {line}")).ok().bytes;
        folder.pipe(&format!("unpack -o out{number}"), &packed).ok();
        assert_eq!(
            folder.run(&format!("pack out{number}")).ok().bytes,
            packed,
            "{line}"
        );
    }
    folder.run("unpack long.sh -o out0").says(2, &["not empty"]);
}

#[test]
fn a_foreign_payload_is_rebuilt_with_the_same_parts() {
    let payload = mime(&[
        (
            "Content-Type: text/plain\nX-Merge-Type: dict()\nLaunch-Index: 1\n",
            CONFIG,
        ),
        (
            "Content-Type: text/x-shellscript; name=z.sh\n",
            "#!/bin/sh\r\ndate\r\n",
        ),
        (
            "Content-Type: text/x-shellscript\nContent-Disposition: attachment; filename=\"../a.sh\"\n",
            "#!/bin/sh",
        ),
    ]);
    let folder = Folder::new();
    folder.pipe("unpack -o out", &payload).ok();
    let again = folder
        .run("pack out")
        .says(0, &["X-Merge-Type: dict()", "Launch-Index: 1"])
        .bytes;
    for field in ["sha256", "filename", "content_type"] {
        assert_eq!(
            folder.parts(&again, field),
            folder.parts(payload.as_bytes(), field)
        );
    }
}

/// What users stored must open in every later release.
#[test]
fn format_version_1_opens() {
    let manifest = "version: 1\nmime: true\ncompression: gzip\nbase64: true\nparts:\n- file: a\n  type: text/cloud-config\n  \
                    filename: x.yaml\n  headers: {Launch-Index: 0}\n  verbatim: true\n";
    let folder = Folder::with(&[("d/parts.yaml", manifest), ("d/a", "hostname: web\r\n")]);
    let packed = folder.run("pack d").says(0, &["H4sI"]).bytes;
    assert_eq!(
        folder.pipe("unpack --part x.yaml", packed).stdout,
        "hostname: web\r\n"
    );
    folder.write("d/parts.yaml", "version: 2\nlayout: new\n");
    folder.run("pack d").says(1, &["upgrade userdata"]);
}

#[test]
fn inspect_shows_what_it_could_read() {
    let payload = mime(&[
        ("Content-Type: text/x-shellscript; name=b.sh\n", "#!/bin/sh"),
        ("Content-Type: text/x-shellscript; name=a.sh\n", "#!/bin/sh"),
        ("Content-Type: text/plain; name=0.sh\n", "#!/bin/sh"),
        ("", "#cloud-config\n["),
    ]);
    Folder::new().pipe("inspect", gzip(&payload)).says(
        1,
        &[
            "gzip",
            "2. a.sh",
            "order: a.sh, b.sh, part-003",
            "syntax/yaml",
        ],
    );
    assert_eq!(
        Folder::new()
            .pipe("unpack --force", [gzip(CONFIG), b"\n".into()].concat())
            .says(0, &["a newline follows"])
            .stdout,
        CONFIG
    );
    Folder::new()
        .pipe("unpack", &gzip(&payload)[..40])
        .says(1, &["gzip layer", "truncated"]);
}
