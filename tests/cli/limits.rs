//! Each limit is refused by every command. How fast is for the benchmark to show.

use crate::support::*;

const COMMANDS: [&str; 9] = [
    "validate f --allow size",
    "pack f --force",
    "compress f --force",
    "size-check f",
    "unpack f --force",
    "inspect f",
    "diff f f",
    "generate pointer --url https://example.com f",
    "generate lxd-profile --user-data f --force",
];

#[test]
fn every_command_names_the_limit() {
    let aliases: String = (1..40)
        .map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1))
        .collect();
    let nested = (0..40).fold("#!/bin/sh".to_owned(), |inner, n| {
        format!("MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B{n}\n\n--B{n}\n{inner}\n--B{n}--")
    });
    for (input, limit) in [
        (vec![b'#'; (32 << 20) + 1], "32 MiB"),
        (gzip(vec![b'#'; 1 << 20]).repeat(65), "64 MiB"),
        (gzip("").repeat(100_000), "64 MiB"),
        (
            (0..17).fold(CONFIG.as_bytes().to_vec(), |inner, _| gzip(inner)),
            "16 layers",
        ),
        (
            (0..17)
                .fold(CONFIG.to_owned(), |inner, _| base64(inner))
                .into_bytes(),
            "16 layers",
        ),
        (nested.into_bytes(), "16 layers"),
        (
            format!("#cloud-config\na: {}", "[".repeat(5000)).into_bytes(),
            "128 levels",
        ),
        (
            format!("{{\"ignition\": {{}}, \"a\": {}", "[".repeat(5000)).into_bytes(),
            "128 levels",
        ),
        (
            mime(&vec![("", "#!/bin/sh"); 10_001]).into_bytes(),
            "10,000 parts",
        ),
        (
            format!("#cloud-config\na0: &a0 x\n{aliases}").into_bytes(),
            "1,000,000 nodes",
        ),
    ] {
        let folder = Folder::with(&[("f", input)]);
        for command in COMMANDS {
            folder.run(command).says(1, &[limit]);
        }
        folder
            .pipe("terraform", r#"{"files": "[\"f\"]"}"#)
            .says(1, &[limit]);
    }
}

#[test]
fn a_patch_cannot_double_the_config_without_end() {
    let copies = r#", {"op": "copy", "from": "/a", "path": "/a/-"}"#.repeat(100);
    let patch = format!(
        "#cloud-config-jsonp\n[{{\"op\": \"add\", \"path\": \"/a\", \"value\": [1]}}{copies}]"
    );
    Folder::new()
        .pipe("validate -", patch)
        .says(1, &["too large"]);
}

#[test]
fn sixteen_layers_are_read() {
    let layered = (0..16).fold(CONFIG.as_bytes().to_vec(), |inner, _| gzip(inner));
    assert_eq!(Folder::new().pipe("unpack", layered).ok().stdout, CONFIG);
}

#[test]
fn human_output_stays_bounded_and_keeps_the_errors() {
    let users: String = (0..3000)
        .map(|number| format!("{{name: u{number}, lock-passwd: true}}, "))
        .collect();
    let folder = Folder::with(&[(
        "f",
        format!("#cloud-config\n{{users: [{users}default], runcmds: [a]}}\n"),
    )]);
    let run = folder
        .run("validate f")
        .says(1, &["runcmds", "more", "3,000 warnings"]);
    assert!(run.stdout.len() < 200_000, "{}", run.stdout.len());
    assert_eq!(folder.findings("f").len(), 3001);
}

#[cfg(unix)]
#[test]
fn endless_input_and_a_closed_pipe_end_quietly() {
    let folder = Folder::with(&[
        ("f", long_script(900_000)),
        (
            "bad",
            format!(
                "#cloud-config\n{}",
                (0..3000).map(|n| format!("k{n}: 1\n")).collect::<String>()
            ),
        ),
    ]);
    folder.shell("yes | userdata inspect").says(1, &["32 MiB"]);
    assert_eq!(
        folder
            .shell("userdata unpack f | head -c1 >/dev/null; exit ${PIPESTATUS[0]}")
            .ok()
            .stderr,
        ""
    );
    assert_eq!(
        folder
            .shell("userdata validate bad --format json | true; exit ${PIPESTATUS[0]}")
            .says(1, &[])
            .stderr,
        ""
    );
}

#[test]
fn the_boot_of_a_config_with_endless_lists_is_not_replayed_and_a_note_says_so() {
    let config = |items| {
        format!(
            "#cloud-config\nruncmd: [if then]\nssh_import_id: [{}]\n",
            "a, ".repeat(items)
        )
    };
    let folder = Folder::with(&[("under", config(199_999)), ("over", config(200_000))]);
    folder.run("validate under").says(1, &["shell/syntax"]);
    folder
        .run("validate over")
        .says(0, &["the limit of 200,000 items"]);
}
