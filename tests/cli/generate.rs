use serde_json::json;

use crate::support::*;

#[test]
fn a_pointer_pins_ignition_and_includes_cloud_init() {
    let config = ignition("3.4.0", json!([]));
    let digest: String = <sha2::Sha512 as sha2::Digest>::digest(&config)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    let point = |payload: &[u8]| {
        Folder::new().pipe("generate pointer --url https://example.com/u", payload)
    };
    let child =
        |run: Run| run.says(0, &["no fallback"]).json()["ignition"]["config"]["merge"][0].clone();
    assert_eq!(
        child(point(config.as_bytes())),
        json!({"source": "https://example.com/u", "verification": {"hash": format!("sha512-{digest}")}})
    );
    let packed = child(point(&gzip(&config)));
    assert_eq!(
        (&packed["compression"], &packed["verification"]["hash"]),
        (&json!("gzip"), &json!(format!("sha512-{digest}")))
    );
    assert_eq!(
        point(CONFIG.as_bytes()).ok().stdout,
        "#include\nhttps://example.com/u\n"
    );
    point(base64(CONFIG).as_bytes()).says(1, &["plain UTF-8 or gzip"]);
}

#[test]
fn a_profiles_legacy_keys_move_and_the_rest_stays() {
    let folder = Folder::with_samples();
    let before: serde_json::Value =
        serde_yaml::from_slice(&folder.read("samples/lxd/web.yaml")).unwrap();
    let run = folder
        .run("generate lxd-profile --from samples/lxd/web.yaml")
        .says(0, &["provision"]);
    let moved = before
        .to_string()
        .replace("user.user-data", "cloud-init.user-data")
        .replace("user.network", "cloud-init.network");
    assert_eq!(
        serde_yaml::from_slice::<serde_json::Value>(&run.bytes)
            .unwrap()
            .to_string(),
        moved
    );
    folder
        .pipe(
            "generate lxd-profile --from -",
            "ephemeral: false\nconfig: {limits.cpu: 2}\n",
        )
        .says(0, &["ephemeral: false", "limits.cpu: 2"]);
}

#[test]
fn a_profile_holds_payloads_as_text() {
    let folder = Folder::with_samples();
    folder
        .run("pack samples/cloud-init --gzip --base64 -o packed")
        .ok();
    let profile = folder
        .run("generate lxd-profile --user-data packed --keys both")
        .ok()
        .bytes;
    folder.pipe("validate --strict -", &profile).ok();
    assert_eq!(
        folder.pipe("unpack --part user.user-data", &profile).bytes,
        folder.run("unpack packed").bytes
    );
    folder
        .run("generate lxd-profile --user-data samples/mistakes/web.yaml")
        .says(1, &["runcmds"]);
}

#[test]
fn storage_fragments_are_clean_and_small() {
    for reader in ["ignition", "cloud-config"] {
        for disks in [
            "--provider aws",
            "--provider gcp",
            "--provider azure",
            "--model it's$(odd)",
            "--device /dev/disk/azure/resource /dev/disk/by-id/b",
        ] {
            let fragment = Folder::new()
                .run(&format!(
                    "generate instance-storage --for {reader} --mount /var/a%b'c {disks}"
                ))
                .ok()
                .bytes;
            Folder::new()
                .pipe("validate --strict -", &fragment)
                .says(0, &["no problems"]);
            assert!(
                gzip(&fragment).len() < 1600,
                "{reader} {disks}: {}",
                gzip(&fragment).len()
            );
        }
    }
}

#[test]
fn only_declared_devices_can_hold_var_and_never_the_boot_disk() {
    let run = |disks: &str| {
        Folder::new().run(&format!(
            "generate instance-storage --for ignition --mount /var/ {disks}"
        ))
    };
    run("--provider aws").says(2, &["cannot hold all of it", "--device"]);
    run("--device /dev/nvme0n1").says(1, &["boot disk"]);
    let config = run("--device /dev/disk/by-id/a /dev/disk/by-id/b")
        .ok()
        .json();
    assert_eq!(
        (
            &config["storage"]["raid"][0]["level"],
            &config["systemd"]["units"][0]["name"]
        ),
        (&json!("raid0"), &json!("var.mount"))
    );
}

#[test]
fn a_pointer_never_replaces_the_payload_that_it_points_to() {
    let folder = Folder::with(&[("a.yaml", CONFIG)]);
    folder
        .run("generate pointer --url https://example.com/u a.yaml -o ./a.yaml")
        .says(2, &["both an input and"]);
    assert_eq!(folder.text("a.yaml"), CONFIG);
}
