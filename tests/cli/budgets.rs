//! A team's own size budget, beside the platform's limit.

use crate::support::{Folder, long_script, noise};

fn script(lines: usize) -> String {
    let commands = (0..lines).map(|n| format!("touch /srv/marker-{n:03}\n"));
    format!("#!/bin/sh\n{}", String::from_iter(commands))
}

#[test]
fn a_budget_holds_to_the_byte_and_does_not_lift_the_platforms_limit() {
    let folder = Folder::with(&[("user-data.sh", script(100)), ("large", script(900))]);
    assert_eq!(folder.brief("--limit 2210 ."), [""; 0]);
    folder
        .run("validate --limit 2209 .")
        .says(1, &["1 over the budget of 2,209 bytes"]);
    assert_eq!(
        folder.brief("--limit 50000 --provider aws large"),
        ["size/over-limit@1"]
    );

    folder.write(
        ".userdata.yaml",
        "version: 1\nlimit: 100\noverrides: [{files: [large], limit: 50000}]\n",
    );
    assert_eq!(folder.brief("user-data.sh large"), ["size/over-budget@1"]);
    assert_eq!(folder.brief("--limit 3000 ."), [""; 0]);
}

#[test]
fn a_host_is_measured_as_it_sends_the_payload() {
    let part = r#"data "cloudinit_config" "a" {
  gzip = GZIP
  part { content = file("boot.sh") }
}
"#;
    for (more, kind, argument, is_over) in [
        ("", "aws_instance", r#"user_data = file("boot.sh")"#, true),
        (
            "",
            "aws_instance",
            r#"user_data_base64 = base64gzip(file("boot.sh"))"#,
            false,
        ),
        ("", "other_machine", r#"user_data = file("boot.sh")"#, true),
        (
            &part.replace("GZIP", "true"),
            "aws_instance",
            "user_data_base64 = data.cloudinit_config.a.rendered",
            false,
        ),
        (
            &part.replace("GZIP", "false"),
            "aws_instance",
            "user_data_base64 = data.cloudinit_config.a.rendered",
            true,
        ),
    ] {
        let main = format!("{more}resource \"{kind}\" \"a\" {{\n  {argument}\n}}\n");
        let folder = Folder::with(&[("main.tf", &main), ("boot.sh", &script(900))]);
        let found = folder.brief("--limit 8000 --allow size/over-limit .");
        assert_eq!(found.len(), usize::from(is_over), "{main}: {found:?}");
        if !is_over {
            assert_eq!(folder.brief("--provider aws ."), [""; 0], "{main}");
            assert_eq!(folder.brief("--limit 100 .").len(), 1, "{main}");
        }
    }
}

#[test]
fn fragments_are_measured_as_one_payload_and_the_advice_works() {
    let parts = "version: 1\nparts: [{file: a.sh}, {file: b.sh}]\n";
    let folder = Folder::with(&[
        ("web/a.sh", &script(30)[..]),
        ("web/b.sh", &script(30)),
        ("web/parts.yaml", parts),
    ]);
    folder.write(".userdata.yaml", "version: 1\nlimit: 1000\n");
    folder.run("validate web/a.sh web/b.sh").ok();
    folder
        .run("validate --together web/a.sh web/b.sh")
        .says(1, &["budget"]);
    folder
        .run("validate .")
        .says(1, &["web/parts.yaml", "compression: gzip"]);
    folder.run("pack web").says(1, &["`--limit 1000`"]);
    folder.run("pack web --limit 1000 -o out").ok();
    folder.run("inspect web").ok();
    folder
        .run("size-check --breakdown web")
        .says(0, &["web/a.sh"]);

    folder.write("web/parts.yaml", format!("{parts}compression: gzip\n"));
    folder.run("validate .").ok();
    folder.run("pack web -o out").ok();
}

#[test]
fn a_folder_that_fits_only_when_minified_can_say_so() {
    let parts = "version: 1\ncompression: gzip\nparts: [{file: a.yaml}, {file: b.sh}]\n";
    let comment = format!("# {}\n", noise(2000).replace('\n', " "));
    let folder = Folder::with(&[
        (
            "web/a.yaml",
            &format!("#cloud-config\n{comment}hostname: web\n")[..],
        ),
        ("web/b.sh", &format!("#!/bin/sh\n{comment}date\n")),
        ("web/parts.yaml", parts),
    ]);
    folder
        .run("validate --limit 1000 .")
        .says(1, &["`minify: true` and `minify-scripts: true`"]);
    let with_flags = folder.run("pack web --minify --minify-scripts").ok().stdout;

    folder.write(
        "web/parts.yaml",
        format!("{parts}minify: true\nminify-scripts: true\n"),
    );
    folder.run("validate --limit 1000 .").ok();
    assert_eq!(folder.run("pack web").ok().stdout, with_flags);
}

#[test]
fn a_folder_is_over_its_platforms_limit_only_if_no_flag_makes_it_fit() {
    let parts = "version: 1\nparts: [{file: a.sh}]\nfiles: [{from: data, to: /opt/data}]\n";
    let folder = Folder::with(&[
        (
            "web/a.sh",
            &format!("#!/bin/sh\n# {}\ndate\n", noise(40_000).replace('\n', " "))[..],
        ),
        ("web/data", "small"),
        ("web/parts.yaml", parts),
    ]);
    folder.run("validate --provider aws .").ok();
    folder
        .run("pack web --provider aws")
        .says(1, &["--minify-scripts"]);
    folder.write("web/a.sh", long_script(60_000));
    folder.write("web/data", noise(40_000));
    folder
        .run("validate --provider aws .")
        .says(1, &["size/over-limit", "web/parts.yaml"]);
    folder
        .run("validate --provider aws --together web")
        .says(1, &["size/over-limit"]);
    folder
        .run("pack web --provider aws --minify --minify-scripts")
        .says(1, &["help: move out"]);
}

#[test]
fn a_limit_in_the_settings_is_a_plain_number() {
    let folder = Folder::with(&[(".userdata.yaml", "version: 1\nlimit: 16k\n")]);
    folder.run("validate .").says(2, &["whole number of bytes"]);
}

#[test]
fn a_payload_that_is_left_whole_says_so_and_its_folder_gets_the_advice_that_works() {
    let text = "Ask the metadata service for the user-data.\n".repeat(100);
    let folder = Folder::with(&[
        ("web/notes", &text[..]),
        (
            "web/parts.yaml",
            "version: 1\nparts: [{file: a.sh}]\nfiles: [{from: notes, to: /srv/notes}]\n",
        ),
        ("web/a.sh", &script(60)),
    ]);
    folder
        .run("pack web --minify-scripts -o out")
        .says(0, &["is not minified"]);
    folder
        .run("size-check web --limit 1000")
        .says(1, &["`userdata pack --limit 1000` brings it to"]);
    folder
        .run("pack web --limit 1000 -o out")
        .ok()
        .hides("minified");
}
