//! With no special flag, `pack` gives the guest what was asked for, or refuses.

use serde_json::json;

use crate::support::*;

const APPENDING: &str = "merge_how: list(append)+dict(no_replace,recurse_list)+str()\n";

fn script(word: &str) -> String {
    format!("#!/bin/sh\necho step-{word}\n")
}

fn commands(word: &str) -> String {
    format!("#cloud-config\nruncmd: [echo step-{word}]\n")
}

/// The words of the steps, in the order in which the guest would run them.
fn steps(folder: &Folder, arguments: &str) -> String {
    let payload = folder.run(&format!("pack {arguments}")).ok().bytes;
    let parts = folder.pipe("inspect --format json", &payload).json();
    let mut saved = vec![(
        "runcmd".to_owned(),
        folder.pipe("inspect --merged", &payload).stdout,
    )];
    for (number, part) in (1..).zip(parts["parts"].as_array().unwrap()) {
        if part["kind"] == "script" {
            let name = part["filename"]
                .as_str()
                .map_or(format!("part-{number:03}"), str::to_owned);
            saved.push((
                name,
                folder
                    .pipe(&format!("unpack --part {number}"), &payload)
                    .stdout,
            ));
        }
    }
    saved.sort();
    let words = saved
        .iter()
        .flat_map(|(_, text)| text.split("step-").skip(1));
    Vec::from_iter(words.filter_map(|rest| rest.split_whitespace().next())).join(" ")
}

#[test]
fn scripts_and_commands_run_in_the_order_given() {
    let mut random = fastrand::Rng::with_seed(23);
    let names = [
        "10-a.sh", "9-b.sh", "runcmd", "setup.sh", "Z.sh", "zz.sh", "web.yaml",
    ];
    let folder = Folder::new();
    for name in names {
        let text = if name == "web.yaml" {
            commands(name)
        } else {
            script(name)
        };
        folder.write(name, text);
    }
    for _ in 0..25 {
        let mut given = names.to_vec();
        random.shuffle(&mut given);
        given.truncate(random.usize(2..=names.len()));
        assert_eq!(steps(&folder, &given.join(" ")), given.join(" "));
    }
}

#[test]
fn an_order_that_no_names_can_give_is_refused() {
    let folder = Folder::with(&[
        ("a.yaml", commands("a")),
        ("b.sh", script("b")),
        ("c.yaml", commands("c") + APPENDING),
        ("d.yaml", commands("d")),
    ]);
    for line in ["a.yaml b.sh c.yaml", "a.yaml b.sh d.yaml --merge"] {
        folder
            .run(&format!("pack {line}"))
            .says(1, &["error[boot/script-order]"]);
    }
    assert_eq!(steps(&folder, "a.yaml c.yaml b.sh"), "a c b");
    assert_eq!(
        steps(&folder, "a.yaml b.sh d.yaml --allow merge/replaced"),
        "b d"
    );
}

#[test]
fn an_existing_payload_keeps_its_order_among_other_fragments() {
    let part = |name: &str| format!("Content-Disposition: attachment; filename={name}\n");
    let old = mime(&[
        (&part("web"), &commands("config")),
        (&part("start.sh"), &script("late")),
        (&part("00-a.sh"), &script("early")),
    ]);
    let folder = Folder::with(&[("old", old), ("x.sh", script("x")), ("a.sh", script("a"))]);
    folder.run("unpack old -o parts").ok();
    for payload in ["old", "parts"] {
        assert_eq!(steps(&folder, payload), "early config late");
        assert_eq!(
            steps(&folder, &format!("x.sh {payload} a.sh")),
            "x early config late a"
        );
    }
    folder.write("first.yaml", commands("first") + APPENDING);
    folder
        .run("pack first.yaml parts --merge")
        .says(1, &["error[boot/script-order]"]);

    folder.write(
        "own/parts.yaml",
        "version: 1\nparts: [{file: web.yaml}, {file: a.sh}]\n",
    );
    folder.write("own/web.yaml", commands("web"));
    folder.write("own/a.sh", script("a"));
    assert_eq!(steps(&folder, "own"), "web a");
}

#[test]
fn a_merge_that_drops_something_is_refused_unless_the_payload_exists() {
    let config = |text: &str| format!("#cloud-config\n{text}\n");
    for (later, flags) in [
        ("packages: [b]", ""),
        ("ntp: {enabled: true}", ""),
        ("packages: [b]\nmerge_how: dict(no_replace)", ""),
        ("ntp:", "--merge"),
    ] {
        let earlier = config("packages: [a]\nntp: {servers: [a]}");
        let folder = Folder::with(&[("a", earlier), ("b", config(later))]);
        folder
            .run(&format!("pack a b {flags} -o out"))
            .says(1, &["error[merge/"]);
        folder.run("pack a b --allow merge -o out").ok();
        folder.run("unpack out -o parts").ok();
        for existing in ["out", "parts"] {
            folder
                .run(&format!("pack {existing}"))
                .says(0, &["warning[merge/"]);
        }
    }
}

#[test]
fn backups_and_earlier_output_stay_out_of_the_payload() {
    for flags in [
        "",
        "--gzip",
        "--gzip --base64",
        "--merge",
        "--gzip --provider digitalocean",
    ] {
        let folder = Folder::with(&[
            ("d/1.yaml", commands("1")),
            ("d/2.sh", script("old") + &long_script(900)),
            ("d/2.sh.orig", script("backup")),
        ]);
        folder
            .run(&format!("pack d {flags} -o d/made"))
            .says(0, &["2.sh.orig is a backup"]);
        folder.write("d/2.sh", script("new"));
        assert_eq!(steps(&folder, "d"), "1 new", "{flags}");
        folder.run("pack d -o d/made").ok();
    }
}

#[test]
fn a_file_that_may_be_earlier_output_is_refused_by_name() {
    let butane = |path: &str| {
        format!(
            "variant: fcos\nversion: 1.5.0\nstorage: {{files: [{{path: /etc/a}}, {{path: /etc/b}}, {{path: {path}}}]}}\n"
        )
    };
    let folder = Folder::with(&[
        ("d/node.bu", butane("/etc/old")),
        ("e/a.sh", long_script(400)),
    ]);
    folder.run("pack d -o d/node.ign").ok();
    folder.write("d/node.bu", butane("/etc/new"));
    folder
        .run("pack d")
        .says(0, &["/etc/new"])
        .hides("/etc/old");
    folder.run("pack d -o d/config.ign").ok();
    folder
        .run("pack d")
        .says(1, &["d/config.ign may be the output"]);
    folder.run("pack d -o d/config.ign").ok();

    folder.run("pack e -o e/user-data").ok();
    folder.write("e/a.sh", long_script(500));
    folder
        .run("pack e")
        .says(1, &["e/user-data may be the output"]);
    folder.run("pack e -o e/user-data").ok();
    assert_eq!(folder.read("e/user-data"), folder.read("e/a.sh"));
}

#[test]
fn a_payload_from_another_folder_is_a_fragment_and_a_source_is_never_the_output() {
    let folder = Folder::with(&[
        ("base/a.sh", script("a")),
        ("base/b.sh", script("b")),
        ("d/2.sh", script("2")),
        ("d/3.sh", script("3")),
    ]);
    folder.run("pack base --gzip -o d/1.gz").ok();
    assert_eq!(steps(&folder, "d"), "a b 2 3");
    folder
        .run("pack d -o d/3.sh")
        .says(2, &["both an input and the output"]);
    assert_eq!(folder.text("d/3.sh"), script("3"));
    folder.write("d/later/4.sh", script("4"));
    folder
        .run("pack d")
        .says(0, &["warning[merge/left-out]", "later/4.sh"]);
    assert_eq!(steps(&folder, "--strict d d/later"), "a b 2 3 4");
}

#[test]
fn an_edit_beside_a_manifest_is_never_dropped() {
    let config =
        |text: &str| format!("#cloud-config\nwrite_files: [{{path: /etc/a, content: {text}}}]\n");
    let unpacked = || {
        let folder = Folder::with(&[("web.yaml", config("one")), ("a.sh", script("a"))]);
        folder.run("pack web.yaml a.sh -o payload").ok();
        folder.run("unpack payload -o d --files").ok();
        folder
    };
    let folder = unpacked();
    folder.write("d/b.sh", script("edited"));
    folder
        .run("pack d")
        .says(1, &["error[merge/left-out]", "d/b.sh"]);
    let folder = unpacked();
    folder.write("d/README.md", "Notes\n");
    folder.run("pack d --strict -o d/again").ok();
    assert_eq!(
        folder.run("pack d --strict").ok().bytes,
        folder.read("payload")
    );
    folder.write("d/web.yaml", config("two"));
    folder.run("pack d --strict").says(0, &["content: two"]);
    std::fs::remove_file(folder.path("d/files/etc/a")).unwrap();
    folder.run("pack d").says(1, &["was removed"]);

    // An earlier release kept no record of what it extracted.
    let folder = unpacked();
    let manifest = folder.text("d/parts.yaml");
    folder.write("d/parts.yaml", manifest.split_once("extracted:").unwrap().0);
    assert_eq!(
        folder.run("pack d --strict").ok().bytes,
        folder.read("payload")
    );
    folder.write("d/files/etc/a", "two");
    folder.run("pack d").says(1, &["d/files/etc/a"]);
}

#[test]
fn a_template_is_rendered_or_refused_and_a_plain_script_is_left_alone() {
    let folder = Folder::with(&[
        ("web.yaml", "#cloud-config\nhostname: ${name}\n"),
        (
            "go.yaml",
            "#cloud-config\nhostname: ${name}\nfqdn: '{{ .Name }}'\n",
        ),
        ("sed.yaml", "#cloud-config\nhostname: __NAME__\n"),
        ("a.sh.tftpl", "#!/bin/sh\necho ${name} $${PWD}\n"),
        ("b.sh.tpl", "#!/bin/sh\necho $${PWD}\n"),
        ("c.sh.j2", "#!/bin/sh\necho {{ name }}\n"),
        ("plain.sh", "#!/bin/sh\ncurl -w '%{http_code}' ${PWD}\n"),
        ("unclear.sh", "#!/bin/sh\necho ${name}\n"),
    ]);
    for file in [
        "a.sh.tftpl",
        "c.sh.j2",
        "sed.yaml",
        "go.yaml --var name=n",
        "web.yaml unclear.sh --var name=n",
    ] {
        folder
            .run(&format!("pack {file}"))
            .says(1, &["error[template/unrendered]"]);
        folder
            .run(&format!("pack {file} --allow template/unrendered"))
            .ok();
    }
    folder.run("pack b.sh.tpl").says(0, &["echo ${PWD}"]);
    folder
        .run("pack unclear.sh --var name=n")
        .says(0, &["echo n\n"]);
    folder
        .run("pack web.yaml a.sh.tftpl plain.sh --var name=n -o out")
        .ok();
    folder.run("unpack out").says(
        0,
        &["hostname: n\n", "echo n ${PWD}", &folder.text("plain.sh")],
    );
    folder.run("unpack out -o parts").ok();
    assert_eq!(folder.run("pack parts").ok().bytes, folder.read("out"));

    let wide = "\u{feff}#!/bin/sh\necho ${name}\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes);
    folder.write("wide.sh.tftpl", Vec::from_iter(wide));
    folder
        .run("pack wide.sh.tftpl --var name=n")
        .says(0, &["echo n\n"]);
}

#[test]
fn a_file_is_replaced_only_by_a_payload_that_holds_all_of_it() {
    let commented = format!("{CONFIG}# why\n");
    let misspelt = json!({"ignition": {"version": "3.3.0"}, "storage": {"file": []}}).to_string();
    let profile = "# why\nconfig:\n  user.user-data: '#cloud-config'\n";
    for (line, text) in [
        ("compress f --minify", &commented[..]),
        ("pack f --merge", &commented),
        ("pack f --minify-scripts", "#!/bin/sh\n# why\ndate\n"),
        ("compress f", &format!("{misspelt}{}", " ".repeat(99))),
        ("generate lxd-profile --from f", profile),
    ] {
        let folder = Folder::with(&[("f", text)]);
        folder
            .run(&format!("{line} -o f"))
            .says(2, &["both an input and the output"]);
        assert_eq!(folder.text("f"), text);
    }
    let folder = Folder::with(&[("f", &commented)]);
    folder.run("pack f --mime --gzip -o f").ok();
    folder.run("unpack f --part 1").says(0, &[&commented]);
}

#[test]
fn minifying_leaves_what_the_payload_itself_reads_or_patches() {
    let config = |command: &str| {
        let file =
            |name| json!({"path": name, "content": format!("#!/bin/sh\n# in {name}\ndate\n")});
        let root = json!({"write_files": [file("/opt/a"), file("/opt/b")], "runcmd": [command]});
        format!("#cloud-config\n# role: web\n{root}\n")
    };
    let folder = Folder::with(&[
        ("patch", config("sed -i 2d /opt/a")),
        (
            "tag",
            config(
                "grep role: /var/lib/cloud/instance/user-data.txt"
                    .replace(": ", " ")
                    .as_str(),
            ),
        ),
    ]);
    folder
        .run("pack patch --minify-scripts")
        .says(0, &["in /opt/a"])
        .hides("in /opt/b");
    assert_eq!(
        folder.run("pack tag --minify --minify-scripts").ok().bytes,
        folder.read("tag")
    );

    let patch = r#"[{"op": "test", "path": "/write_files/0/encoding", "value": "b64"}, {"op": "add", "path": "/hostname", "value": "a"}]"#;
    let file = format!(
        "#cloud-config\nwrite_files: [{{path: /a, encoding: b64, content: {}}}]\n",
        base64(CONFIG)
    );
    folder.write(
        "both",
        mime(&[("", &file), ("", &format!("#cloud-config-jsonp\n{patch}"))]),
    );
    assert_eq!(
        folder.merged(&folder.run("compress both --minify").ok().bytes)["hostname"],
        "a"
    );
}

#[test]
fn a_name_for_heat_stays_readable() {
    let butane = |rest: &str| {
        let text = json!(format!(
            "name = \"__NAME__\"\n{}{rest}",
            "{ } [ ] ".repeat(9)
        ));
        format!(
            "variant: fcos\nversion: 1.5.0\nstorage: {{files: [{{path: /etc/a, contents: {{inline: {text}}}}}]}}\n"
        )
    };
    let folder = Folder::with(&[
        ("small.bu", butane("")),
        ("large.bu", butane(&long_script(90_000))),
    ]);
    folder
        .run("pack small.bu --provider heat --strict")
        .says(0, &["__NAME__"]);
    folder
        .run("pack large.bu --provider heat")
        .says(1, &["error[template/unrendered]: `__NAME__`"]);
}

#[test]
fn the_configured_provider_is_checked_and_shapes_no_byte() {
    let folder = Folder::with(&[("a.sh", long_script(30_000)), ("b.sh", long_script(400))]);
    folder.write(".userdata.yaml", "version: 1\nprovider: aws\n");
    folder
        .run("pack a.sh")
        .says(1, &["over the aws limit", "`--provider aws` brings it"]);
    folder.run("pack a.sh --provider aws").ok();
    assert_eq!(
        folder.run("pack b.sh --strict").ok().bytes,
        folder.read("b.sh")
    );
    folder.write(".userdata.yaml", "version: 1\nprovider: eks\n");
    folder
        .run("pack b.sh")
        .says(1, &["only MIME", "add `--provider eks`"]);
}

#[test]
fn nothing_is_shipped_unasked_in_a_form_that_would_not_arrive() {
    let folder = Folder::with(&[("a.sh", long_script(2000))]);
    let pack = |flags: &str| folder.run(&format!("pack a.sh --provider gcp --limit 1000 {flags}"));
    pack("").says(1, &["user-data-encoding", "`--gzip`"]);
    pack("--gzip").ok();
}

#[test]
fn a_later_branch_or_a_patch_may_not_drop_commands_either() {
    let patch = |op: &str, path: &str, value| {
        format!(
            "#cloud-config-jsonp\n{}",
            json!([{"op": op, "path": path, "value": value}])
        )
    };
    let folder = Folder::with(&[
        ("base", commands("a")),
        ("else", "## template: jinja\n#cloud-config\n{% if v1.region == 'a' %}\nhostname: a\n{% else %}\nruncmd: [date]\n{% endif %}\n".into()),
        ("add", patch("add", "/runcmd", json!(["echo step-p"]))),
        ("append", patch("add", "/runcmd/-", json!("echo step-p"))),
        ("replace", patch("replace", "/runcmd", json!(["echo step-p"]))),
        ("a.sh", script("s")),
    ]);
    folder.run("pack base else").says(1, &["merge/replaced"]);
    folder
        .run("pack base add")
        .says(1, &["merge/replaced", "`/-`"]);
    assert_eq!(steps(&folder, "base append"), "a p");
    assert_eq!(steps(&folder, "base replace"), "p");
    assert_eq!(steps(&folder, "add a.sh"), "p s");
}

#[test]
fn a_script_that_is_called_by_its_name_is_not_renamed() {
    let call = |name: &str| format!("#!/bin/sh\nsh /var/lib/cloud/instance/scripts/{name}\n");
    let folder = Folder::with(&[
        ("c", commands("c")),
        ("a.sh", script("a")),
        ("call.sh", call("a.sh")),
        ("z1.sh", script("a")),
        ("z2.sh", call("z1.sh")),
    ]);
    folder
        .run("pack c a.sh call.sh")
        .says(1, &["boot/script-order"]);
    folder.run("pack c z1.sh z2.sh --strict").ok();
}

#[test]
fn a_source_is_not_overwritten_through_standard_input() {
    let text = "#cloud-config\n# The only copy of this comment.\nfinal_message: $uptime\n";
    let folder = Folder::with(&[("a.yaml", text)]);
    for command in ["pack", "compress"] {
        folder
            .pipe(&format!("{command} - --minify -o a.yaml"), text)
            .says(2, &["both an input and the output"]);
        assert_eq!(folder.text("a.yaml"), text);
        folder
            .pipe(&format!("{command} - --minify -o other"), text)
            .ok();
    }
}

#[test]
fn a_config_without_its_header_beside_a_manifest_is_not_passed_over() {
    let folder = Folder::with(&[("a", commands("a"))]);
    folder.run("unpack a -o u").ok();
    folder.write("u/values.yaml", "region: north\n");
    folder.run("pack u").ok();
    folder.write("u/extra.yaml", "runcmd: [date]\n");
    folder
        .run("pack u")
        .says(1, &["merge/left-out", "extra.yaml"]);
}

#[test]
fn comments_that_another_reader_needs_are_kept() {
    for text in [
        "#!/bin/sh\n# Tcl skips the next line \\\nexec tclsh \"$0\"\n",
        "#!/bin/sh\n# PROVIDE: web\ndate\n",
        "#!/bin/sh\n#ROLE=web\nec2-metadata -d | grep ROLE\n",
    ] {
        let folder = Folder::with(&[("a.sh", text)]);
        assert_eq!(folder.run("pack a.sh --minify-scripts").ok().stdout, text);
    }
}
