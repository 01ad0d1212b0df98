//! MachineConfigs, other specs of Ignition, and pointers.

use serde_json::{Value, json};

use crate::support::*;

fn butane(minor: u8, rest: &str) -> String {
    format!(
        "variant: openshift\nversion: 4.{minor}.0\nmetadata:\n  name: site\n  labels: {{machineconfiguration.openshift.io/role: worker}}\n{rest}\n"
    )
}

fn manifest(folder: &Folder, arguments: &str) -> Value {
    serde_yaml::from_str(&folder.run(&format!("pack {arguments}")).ok().stdout).unwrap()
}

#[test]
fn each_version_has_its_spec_and_its_cipher() {
    let rest = "openshift: {fips: true, kernel_type: realtime}\nboot_device: {luks: {tpm2: true}}";
    for (minor, spec, has_cipher) in [
        (8, "3.2.0", true),
        (13, "3.2.0", true),
        (14, "3.4.0", true),
        (19, "3.5.0", true),
        (22, "3.5.0", false),
    ] {
        let written = manifest(&Folder::with(&[("f.bu", butane(minor, rest))]), "f.bu");
        let config = &written["spec"]["config"];
        assert_eq!(config["ignition"]["version"], spec);
        assert_eq!(
            (&written["spec"]["fips"], &written["spec"]["kernelType"]),
            (&json!(true), &json!("realtime"))
        );
        assert_eq!(
            config["storage"]["luks"][0]["options"][0] == "--cipher",
            has_cipher
        );
    }
}

#[test]
fn fragments_that_join_are_held_to_the_leaders_spec_and_limits() {
    let folder = Folder::with(&[
        ("site.bu", butane(13, "")),
        (
            "link.bu",
            "variant: fcos\nversion: 1.3.0\nstorage: {links: [{path: /etc/a, target: /b}]}\n"
                .into(),
        ),
        (
            "kargs.bu",
            "variant: fcos\nversion: 1.5.0\nkernel_arguments: {should_exist: [nosmt]}\n".into(),
        ),
        ("lab.yaml", CONFIG.into()),
    ]);
    folder.run("generate instance-storage --for ignition --provider aws --mount /var/lib/containers --mount /var/lib/etcd -o disks.ign").ok();
    let config = &manifest(&folder, "disks.ign site.bu")["spec"]["config"];
    assert_eq!(config["ignition"]["version"], "3.2.0");
    assert_eq!(
        config["storage"]["files"][0]["contents"]["source"]
            .as_str()
            .map(|source| source.starts_with("data:")),
        Some(true)
    );
    for (arguments, cause) in [
        ("site.bu link.bu", "storage.links"),
        ("site.bu kargs.bu", "kernelArguments"),
        ("site.bu lab.yaml", "only Ignition"),
        ("site.bu --base64", "--raw"),
        ("--machine-config link.bu", "name and role"),
    ] {
        folder.run(&format!("pack {arguments}")).says(1, &[cause]);
    }
}

#[test]
fn a_lower_spec_names_what_it_cannot_hold() {
    let hash = format!("sha256-{}", sha256(""));
    for (file, spec, cause) in [
        (json!({"path": "/etc/a", "mode": 0o4755}), "3.5", "setuid"),
        (
            json!({"path": "/etc/a", "contents": {"source": "gs://a/b"}}),
            "3.1",
            "gs",
        ),
        (
            json!({"path": "/etc/a", "contents": {"source": "data:,", "verification": {"hash": hash}}}),
            "3.0",
            "hash",
        ),
        (
            json!({"path": "/etc/a", "contents": {"source": "https://a.example", "httpHeaders": [{"name": "A", "value": "b"}]}}),
            "3.0",
            "storage.files.contents.httpHeaders",
        ),
    ] {
        let folder = Folder::with(&[("f.ign", ignition("3.6.0", json!([file])))]);
        folder
            .run(&format!("pack f.ign --ignition-version {spec}"))
            .says(1, &[cause]);
    }
}

#[test]
fn spec_2_is_converted_or_refused_by_name() {
    let convert = |mut config: Value| {
        config["ignition"]["version"] = json!("2.3.0");
        Folder::new().pipe("pack - --ignition-version 3.3", config.to_string())
    };
    let new = convert(json!({
        "storage": {
            "files": [{"filesystem": "root", "path": "/etc/a"}, {"filesystem": "root", "path": "/etc/b", "append": true, "contents": {"source": "data:,b"}}],
            "filesystems": [{"name": "data", "mount": {"device": "/dev/disk/by-id/a", "format": "xfs"}}],
        },
        "systemd": {"units": [{"name": "a.service", "enable": true}, {"name": "b.service", "enable": true, "enabled": false}]},
        "networkd": {},
    })).ok().json();
    assert_eq!(new["storage"]["files"][0]["overwrite"], true);
    assert_eq!(
        new["storage"]["files"][1],
        json!({"path": "/etc/b", "append": [{"source": "data:,b"}]})
    );
    assert_eq!(
        new["storage"]["filesystems"],
        json!([{"device": "/dev/disk/by-id/a", "format": "xfs"}])
    );
    assert_eq!(
        new["systemd"]["units"],
        json!([{"name": "a.service", "enabled": true}, {"name": "b.service", "enabled": false}])
    );
    convert(json!({"networkd": {"units": [{"name": "a.network"}]}})).says(1, &["networkd"]);
    convert(json!({"storage": {"files": [{"filesystem": "oem", "path": "/a"}]}}))
        .says(1, &["`oem`"]);
    convert(json!({"ignition": {"config": {"append": [{"source": "https://a.example"}]}}}))
        .says(1, &["spec 2 too"]);
}

#[test]
fn a_pointer_keeps_its_order_its_headers_and_its_authority() {
    let config = ignition("3.3.0", json!([]));
    let folder = Folder::with(&[
        ("a.ign", config.as_str()),
        ("lab.yaml", CONFIG),
        ("ca.pem", "-----BEGIN CERTIFICATE-----\n"),
    ]);
    let urls = "generate pointer --url https://a.example --url https://b.example";
    let pointer = &folder
        .run(&format!(
            "{urls} a.ign a.ign --header X-Node:a:b --ca ca.pem"
        ))
        .ok()
        .json()["ignition"];
    assert_eq!(pointer["version"], "3.1.0");
    assert_eq!(pointer["config"]["merge"][1]["source"], "https://b.example");
    assert_eq!(
        pointer["config"]["merge"][1]["httpHeaders"],
        json!([{"name": "X-Node", "value": "a:b"}])
    );
    assert!(pointer["security"]["tls"]["certificateAuthorities"][0]["source"].is_string());
    assert_eq!(
        folder.run(&format!("{urls} lab.yaml lab.yaml")).ok().stdout,
        "#include\nhttps://a.example\nhttps://b.example\n"
    );
    folder
        .run(&format!("{urls} a.ign"))
        .says(2, &["one payload for each"]);
    folder
        .run(&format!("{urls} a.ign lab.yaml"))
        .says(1, &["both"]);
    folder
        .run(&format!("{urls} lab.yaml lab.yaml --ca ca.pem"))
        .says(1, &["#include"]);
}

#[test]
fn declared_disks_take_several_paths_and_options() {
    let folder = Folder::new();
    let command = "generate instance-storage --for ignition --device /dev/disk/by-id/google-local-nvme-ssd-0 --mount /var/lib/containers";
    folder
        .run(&format!(
            "{command} --mount /var/lib/etcd --mount-options noatime --no-discard -o f.ign"
        ))
        .ok();
    assert_eq!(folder.brief("f.ign"), [""; 0]);
    let text = folder.text("f.ign");
    for expected in [
        "\"-K\"",
        "Options=nofail,noatime",
        "var-lib-etcd.mount",
        "Options=bind,nofail",
    ] {
        assert!(text.contains(expected), "{text}");
    }
    folder
        .run(&format!("{command} --mount /var/lib/containers/a"))
        .says(2, &["within"]);
    folder
        .run(&format!("{command} --mount-options a;b"))
        .says(2, &["commas"]);
}
