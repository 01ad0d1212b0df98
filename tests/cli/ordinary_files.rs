//! Files as people really save them.

use serde_json::json;

use crate::support::*;

fn as_saved(text: &str) -> [Vec<u8>; 4] {
    let windows = text.replace('\n', "\r\n");
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    [
        format!("\u{feff}{text}").into_bytes(),
        utf16(&format!("\u{feff}{windows}"), u16::to_le_bytes),
        utf16(&format!("\u{feff}{text}"), u16::to_be_bytes),
        windows.into_bytes(),
    ]
}

#[test]
fn a_windows_checkout_packs_to_the_same_bytes() {
    let butane = "variant: fcos\nversion: 1.4.0\nstorage:\n  files:\n  - path: /opt/a\n    contents:\n      inline: |\n        é\n        b\n";
    for text in [
        "#cloud-config\nfinal_message: |\n  é\n",
        "#!/bin/sh\necho é\n",
        "{\n\"ignition\": {\"version\": \"3.0.0\"}}\n",
        butane,
    ] {
        let folder = Folder::with(&[("f", text), ("clean", text)]);
        let clean = ["pack f", "pack f --mime --gzip"].map(|line| folder.run(line).ok().bytes);
        for saved in as_saved(text) {
            folder.write("f", &saved);
            assert_eq!(
                ["pack f", "pack f --mime --gzip"].map(|line| folder.run(line).ok().bytes),
                clean,
                "{saved:?}"
            );
            // As it is saved, only Butane is read whatever its encoding.
            let is_read =
                saved.starts_with(&text.as_bytes()[..1]) && !saved.contains(&0) || text == butane;
            folder.run("diff clean f").says(i32::from(!is_read), &[]);
        }
    }
}

#[test]
fn wide_text_without_a_mark_is_refused_by_its_cause() {
    let units = || CONFIG.encode_utf16();
    let utf32 = CONFIG.chars().flat_map(|c| u32::from(c).to_le_bytes());
    for bytes in [
        Vec::from_iter(units().flat_map(u16::to_le_bytes)),
        Vec::from_iter(units().flat_map(u16::to_be_bytes)),
        Vec::from_iter([0xff, 0xfe, 0, 0].into_iter().chain(utf32)),
    ] {
        let folder = Folder::with(&[("f", &bytes), ("clean", &CONFIG.into())]);
        for (line, code) in [
            ("pack f", 1),
            ("validate --fix f", 1),
            ("pack clean --var-file f", 2),
        ] {
            folder.run(line).says(
                code,
                &["UTF-16 without a byte order mark", "save it as UTF-8"],
            );
        }
        assert_eq!(folder.read("f"), bytes);
    }
}

#[test]
fn validate_says_what_the_guest_would_refuse() {
    let [bom, utf16, .., crlf] = as_saved(CONFIG);
    Folder::new()
        .pipe("validate -", bom)
        .says(1, &["byte order mark", "1 error"]);
    Folder::new()
        .pipe("validate -", utf16)
        .says(1, &["UTF-16", "1 error"]);
    Folder::new()
        .pipe("validate -", b"#cloud-config\nfqdn: caf\xe9\n")
        .says(1, &["Latin-1", ":2:10"]);
    Folder::new()
        .pipe("validate -", format!("\n{}", mime(&[("", CONFIG)])))
        .says(1, &["white space comes before"]);
    for fine in [
        crlf,
        format!("\n\n{CONFIG}").into_bytes(),
        CONFIG.trim_end().into(),
    ] {
        Folder::new()
            .pipe("validate --strict -", fine)
            .says(0, &["no problems"]);
    }
}

#[test]
fn base64_opens_however_it_was_pasted() {
    let config = format!("{CONFIG}\n");
    let clean = base64(&config);
    let wrapped = format!("{}\r\n{}\r\n", &clean[..20], &clean[20..]);
    for pasted in [
        format!("{clean}\n"),
        format!("\"{clean}\"\n"),
        clean.trim_end_matches('=').to_owned(),
        wrapped,
    ] {
        assert_eq!(Folder::new().pipe("unpack", &pasted).ok().stdout, config);
        Folder::new()
            .pipe("validate -", &pasted)
            .says(0, &["boot/encoding-layers"]);
        Folder::new()
            .pipe("validate - --provider hetzner", &pasted)
            .says(1, &["undecoded"]);
    }
    let [_, from_powershell, ..] = as_saved(&json!({"UserData": {"Value": clean}}).to_string());
    assert_eq!(
        Folder::new().pipe("unpack", from_powershell).ok().stdout,
        config
    );
}

#[cfg(unix)]
#[test]
fn odd_paths_and_pipes_work() {
    let folder = Folder::with(&[("my café: v2.sh", "#!/bin/sh\n"), ("a.yaml", CONFIG)]);
    let packed = folder
        .call(
            &[
                "pack",
                "a.yaml",
                "my café: v2.sh",
                "my café: v2.sh:x-shellscript-per-boot",
            ],
            "",
        )
        .ok()
        .bytes;
    assert_eq!(
        folder.parts(&packed, "filename"),
        ["a.yaml", "z01-mycafv2.sh", "my café: v2.sh"]
    );
    assert_eq!(
        folder
            .shell("userdata pack --mime <(cat a.yaml) -o /dev/stdout")
            .ok()
            .bytes,
        folder.pipe("pack --mime -", CONFIG).bytes
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_failed_write_names_the_cause_and_leaves_nothing() {
    let folder = Folder::with(&[("a.sh", long_script(9000)), ("out", "old".into())]);
    folder
        .shell("userdata pack a.sh >/dev/full")
        .says(2, &["No space left"]);
    folder.run("pack a.sh -o .").says(2, &["it is a folder"]);

    folder
        .run("pack a.sh -o absent/out")
        .says(2, &["writing absent/out", "not found"]);
    folder
        .shell(
            "trap '' XFSZ; ulimit -f 1; userdata pack a.sh -o out || userdata unpack a.sh -o parts",
        )
        .says(2, &["writing out", "writing parts"]);
    assert_eq!(
        (
            folder.text("out").as_str(),
            files_below(&folder.path("")).len(),
            folder.path("parts").exists()
        ),
        ("old", 2, false)
    );
}
