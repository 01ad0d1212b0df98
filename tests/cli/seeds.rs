//! Seed images, written and read.

use crate::support::*;

fn with_seed(options: &str) -> Folder {
    let folder = Folder::with(&[
        ("lab.yaml", CONFIG),
        ("vendor.yaml", "#cloud-config\ntimezone: Etc/UTC\n"),
        ("net.yaml", "version: 2\nethernets: {eth0: {dhcp4: true}}\n"),
    ]);
    folder
        .run(&format!(
            "generate seed --user-data lab.yaml --vendor-data vendor.yaml -o seed.iso {options}"
        ))
        .ok();
    folder
}

#[test]
fn each_layout_gives_its_files_back_and_keeps_its_bytes() {
    for (options, hash) in [
        ("--network-config net.yaml", "5b4f0cab42ace582"),
        ("--format config-drive", "a2e8d9ad40dddeb6"),
    ] {
        let folder = with_seed(options);
        assert_eq!(folder.run("unpack seed.iso").ok().stdout, CONFIG);
        folder
            .run("diff seed.iso lab.yaml")
            .says(0, &["vendor-data of seed.iso is not compared"]);
        assert!(
            folder
                .run("unpack seed.iso --select 2")
                .ok()
                .stdout
                .contains("Etc/UTC")
        );
        assert_eq!(folder.brief("seed.iso"), [""; 0]);
        assert_eq!(&sha256(folder.read("seed.iso"))[..16], hash);
    }
}

#[test]
fn what_the_guest_could_not_use_is_refused() {
    let folder = with_seed("");
    folder.write("typo.yaml", "#cloud-config\nruncmds: [date]\n");
    folder.write("node.bu", "variant: fcos\nversion: 1.5.0\n");
    folder.write("encoded", base64(CONFIG));
    folder.write("meta.json", "{}");
    for (options, cause) in [
        ("--user-data typo.yaml", "runcmds"),
        ("--user-data node.bu", "userdata pack"),
        ("--user-data encoded", "base64"),
        (
            "--user-data lab.yaml --format config-drive --network-config net.yaml",
            "network-config",
        ),
        (
            "--user-data lab.yaml --format config-drive --meta-data meta.json",
            "`uuid`",
        ),
    ] {
        folder
            .run(&format!("generate seed {options} -o new.iso"))
            .says(1, &[cause]);
        assert!(!folder.path("new.iso").exists());
    }
    assert_ne!(
        folder
            .run("generate seed --user-data lab.yaml -o lab.yaml")
            .code,
        0
    );
    assert_eq!(folder.text("lab.yaml"), CONFIG);
    folder
        .run("generate seed --user-data typo.yaml -o new.iso --force")
        .ok();
    folder.run("validate new.iso").says(1, &["runcmds"]);
}

#[test]
fn a_damaged_image_is_an_error_and_never_a_panic() {
    const SECTOR: usize = 2048;
    let folder = with_seed("--format config-drive");
    let image = folder.read("seed.iso");
    folder
        .pipe("validate -", &image[..19 * SECTOR])
        .says(1, &["ISO image is damaged"]);
    let written: Vec<usize> = (16 * SECTOR..image.len())
        .filter(|&at| image[at] != 0 && image[at] != b' ')
        .collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let mut damaged = image.clone();
        for _ in 0..4 {
            damaged[written[random.usize(..written.len())]] = random.u8(..);
        }
        assert!(matches!(folder.pipe("validate -", damaged).code, 0 | 1));
    }
}
