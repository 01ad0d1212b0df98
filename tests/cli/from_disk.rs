//! `pack --file`, and `files` in `parts.yaml`. `tests/boot/authoring` has the real agents write such a tree.

use serde_json::json;

use crate::support::*;

const ACCOUNT: &str = "#cloud-config\nusers: [default, {name: app}]\n";
const BUTANE: &str = "variant: fcos\nversion: 1.4.0\npasswd: {users: [{name: app}]}\n";

fn awkward_files() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("t/all bytes", (0..=255).collect()),
        ("t/größe", "世界\u{85}\u{2028}\n".into()),
        ("t/latin1", b"caf\xe9\n".into()),
        ("t/bom.csv", b"\xef\xbb\xbfa;b\r\n".into()),
        ("t/empty", Vec::new()),
        ("t/.hidden/blank", b"\n\n  a\n\tb\n\n".into()),
        ("t/$id.tsx", b"%{ if a }${b}%{ endif }".into()),
        ("t/a.php", b"require __DIR__ . $NAME;\n".into()),
        ("t/whole", b"${name}\n".into()),
        ("t/libz.so.1", b"MIME-Version: 1.0\n--+_\n".into()),
        ("t/libz.so", long_script(9000).into()),
    ]
}

/// The entry of `write_files` for a path.
fn entry(folder: &Folder, arguments: &str, path: &str) -> serde_json::Value {
    let config = folder.merged(&folder.run(&format!("pack {arguments}")).ok().bytes);
    let mut entries = config["write_files"].as_array().unwrap().iter();
    entries.find(|entry| entry["path"] == path).unwrap().clone()
}

#[test]
fn a_tree_arrives_byte_for_byte_in_every_form_and_packs_again_to_the_same() {
    let files = awkward_files();
    for (arguments, again) in [
        ("", ""),
        ("a.yaml", ""),
        ("a.yaml --gzip", ""),
        ("a.yaml --merge", ""),
        ("a.yaml --minify --mime", ""),
        ("a.yaml --merge-type dict(replace)", ""),
        ("a.yaml --provider heat", "--provider heat"),
        ("--for ignition", ""),
        ("a.bu --gzip", ""),
    ] {
        let folder = Folder::with(&files);
        folder.write(
            "a.yaml",
            "#cloud-config\nwrite_files: [{path: /own, content: own}]\n",
        );
        folder.write("a.bu", BUTANE);
        folder
            .run(&format!("pack {arguments} --file t:/opt/t -o out"))
            .ok();
        folder.run("unpack out -o d --files").ok();
        for (name, bytes) in &files {
            assert_eq!(
                &folder.read(&format!("d/files/opt/{name}")),
                bytes,
                "{arguments}: {name}"
            );
        }
        assert_eq!(
            folder.path("d/files/own").exists(),
            arguments.contains("a.yaml")
        );
        assert_eq!(
            folder.run(&format!("pack d {again}")).ok().bytes,
            folder.read("out"),
            "{arguments}"
        );
    }
}

#[test]
fn the_encoding_suits_what_is_around_it() {
    let folder = Folder::with(&[("long", long_script(9000)), ("short", "a = 1\n".into())]);
    assert_eq!(entry(&folder, "--file long:/a", "/a")["encoding"], "gz+b64");
    assert_eq!(
        entry(&folder, "--file long:/a --gzip", "/a")["encoding"],
        json!(null)
    );
    assert_eq!(
        entry(&folder, "--file short:/a", "/a")["content"],
        "a = 1\n"
    );
    let config = folder
        .run("pack --for ignition --file long:/etc/a")
        .ok()
        .json();
    assert_eq!(
        config["storage"]["files"][0]["contents"]["compression"],
        "gzip"
    );
}

#[test]
fn a_file_waits_only_for_what_comes_later() {
    for (config, placement, path, is_deferred) in [
        (ACCOUNT, "/etc/a::app", "/etc/a", true),
        (ACCOUNT, "/etc/a:::app", "/etc/a", true),
        (ACCOUNT, "/home/app/a", "/home/app/a", true),
        (ACCOUNT, "/home/ubuntu/", "/home/ubuntu/f", true),
        (ACCOUNT, "/etc/a::root:adm", "/etc/a", false),
        (ACCOUNT, "/etc", "/etc/f", false),
        (
            "#cloud-config\nusers: [{name: a, homedir: /srv/a}]\n",
            "/srv/a/b",
            "/srv/a/b",
            true,
        ),
        (
            "#cloud-config\npackages: [postgresql]\n",
            "/etc/a::postgres",
            "/etc/a",
            true,
        ),
        (
            "#cloud-config\npackages: [nginx]\n",
            "/etc/a::www-data",
            "/etc/a",
            false,
        ),
        (
            "#cloud-config\nbootcmd: [useradd app]\n",
            "/etc/a::app",
            "/etc/a",
            false,
        ),
        (
            "#cloud-config\nmounts: [[LABEL=a, /data]]\n",
            "/data/a",
            "/data/a",
            true,
        ),
        ("#cloud-config\nwrite_files:\n", "/etc/a", "/etc/a", false),
    ] {
        let folder = Folder::with(&[("a.yaml", config), ("f", "text")]);
        let found = entry(
            &folder,
            &format!("a.yaml --allow schema --file f:{placement}"),
            path,
        );
        assert_eq!(found["defer"] == true, is_deferred, "{config} {placement}");
    }
}

#[test]
fn an_owner_that_a_command_makes_comes_last_unless_something_could_need_it_sooner() {
    let folder = Folder::with(&[("a.sh", "#!/bin/sh\nuseradd -m app\n"), ("f", "text")]);
    let command = "pack a.sh --file f:/home/app/it's:4750:app:app";
    let handed_over = "chown 'app:' '/home/app'\nchown 'app:app' '/home/app/it'\\''s'\nchmod 4750";
    folder.run(command).says(0, &[handed_over]).hides("owner:");
    folder.write("a.sh", "#!/bin/sh\nuseradd -m app\nsystemctl start app\n");
    folder
        .run(command)
        .says(1, &["boot/owner-missing", "chown"]);
}

#[test]
fn ignition_gets_the_folders_that_are_sure_to_be_new() {
    let folder = Folder::with(&[("a.bu", BUTANE), ("f", "text")]);
    let files =
        "--file f:/home/app/.config/a/f::app --file f:/etc/ssh/f::app --file f:/srv/b/f::1500";
    let config = folder
        .run(&format!("pack a.bu --strict {files}"))
        .ok()
        .json();
    let directories = config["storage"]["directories"].as_array().unwrap();
    let paths = Vec::from_iter(directories.iter().map(|one| &one["path"]));
    assert_eq!(
        paths,
        ["/home/app/.config", "/home/app/.config/a", "/srv/b"]
    );
    assert_eq!(directories[2]["user"], json!({"id": 1500}));
    assert_eq!(config["ignition"]["version"], "3.3.0");

    let command = "pack a.bu --file f:/opt/f:4755";
    folder
        .run(command)
        .says(1, &["setuid", "--ignition-version 3.6"]);
    folder
        .run(&format!("{command} --ignition-version 3.6"))
        .says(0, &["\"mode\":2541"]);
}

#[test]
fn findings_and_fixes_point_into_the_local_file() {
    let unit = "[Service]\nRestrat=always\nExecStart=/bin/true\n";
    let listing = "version: 1\nfiles: [{from: unit, to: /etc/systemd/system/a.service}]\n";
    for reader in ["cloud-config", "ignition"] {
        let folder = Folder::with(&[
            ("d/unit", unit),
            ("d/parts.yaml", &format!("{listing}for: {reader}\n")),
        ]);
        folder.run("pack d --strict").says(1, &["d/unit:2:1"]);
        folder.run("validate d --fix --unsafe-fixes");
        assert_eq!(folder.text("d/unit"), unit.replace("Restrat", "Restart"));
    }
    let folder = Folder::with(&[("f", "token=Zk3vq8RmX2pLw9Ty\n}{")]);
    folder
        .run("pack --file f:/etc/docker/daemon.json --strict")
        .says(1, &["f:1"])
        .hides("Zk3vq8");
}

#[cfg(unix)]
#[test]
fn bad_input_is_refused_by_name_and_writes_nothing() {
    for (prepare, arguments, code, words) in [
        ("true", "--file gone:/a", 2, "reading gone"),
        ("true", "--file t:a", 2, "is relative"),
        ("true", "--file t:/a/../b", 2, "`..`"),
        ("true", "--file t:/a:rw", 2, "not octal"),
        ("true", "--file t", 2, "LOCAL:/GUEST"),
        (
            "true",
            "--file t:/a --file t/f:/a//f",
            1,
            "`/a/f` is given twice",
        ),
        (
            "true",
            "--file t/f:/a --file t:/a",
            1,
            "is a file and no directory",
        ),
        ("true", "a.yaml --file t/f:/own", 1, "a.yaml:2"),
        (
            "true",
            "a.yaml --for ignition --file t:/a",
            1,
            "another agent",
        ),
        ("mkdir e", "--file e:/a", 1, "e has no files"),
        (
            "ln -s ../a.yaml t/l",
            "--file t:/a",
            1,
            "t/l is a link that leaves",
        ),
        ("ln -s l t/l", "--file t:/a", 1, "t/l is a link that loops"),
        (
            "mkdir t/d; ln -s .. t/d/l",
            "--file t:/a",
            1,
            "t/d/l is a link that loops",
        ),
        ("mkfifo t/p", "--file t:/a", 1, "t/p is a pipe"),
        ("true", "--file /dev/zero:/a", 1, "a device"),
        (
            "touch \"$(printf 't/\\377')\"",
            "--file t:/a",
            1,
            "is not UTF-8",
        ),
        (
            "truncate -s 20M t/a t/b",
            "--file t:/a",
            1,
            "over the limit of 32 MiB",
        ),
    ] {
        let config = "#cloud-config\nwrite_files: [{path: /own, append: true}]\n";
        let folder = Folder::with(&[("t/f", "text"), ("a.yaml", config)]);
        folder
            .shell(&format!("{prepare}; userdata pack {arguments} -o out"))
            .says(code, &[words]);
        assert!(!folder.path("out").exists(), "{arguments}");
    }
    let folder = Folder::with(&[("t/f", "text")]);
    folder
        .run("pack --file t:/a -o t/f")
        .says(2, &["both an input and the output"]);
}

#[cfg(unix)]
#[test]
fn only_the_executable_bit_and_the_content_of_a_tree_count() {
    let folder = Folder::with(&[
        ("t/b", "b"),
        ("t/a/c", "c"),
        ("t/b~", "old"),
        ("t/.git/HEAD", "ref"),
    ]);
    let first = folder.shell("chmod 700 t/b; ln -s a t/l; userdata pack --file t:/opt");
    let first = first
        .says(0, &["t/b~ is a backup", "/opt/l/c", "'0755'"])
        .hides("HEAD");
    let second = folder.shell("chmod 777 t/b; chmod 600 t/a/c; touch -d 2001-01-01 t/b; cd t/a; userdata pack --file ../:/opt/");
    assert_eq!(first.bytes, second.ok().bytes);
}

#[test]
fn a_file_that_would_not_work_as_it_is_gets_a_readable_warning() {
    for (content, words) in [
        ("#!/bin/sh\r\nid\r\n", "ends in CRLF"),
        (
            "-----BEGIN EC PRIVATE KEY-----\nMHcCAQEE\n",
            "with the mode 0600",
        ),
        (
            "[Service]\nExecStart=/bin/true\nRestrat=always\nEnvironment=DB_PASSWORD=hunter2hunter2\n",
            "directive `Restrat`",
        ),
    ] {
        let command = "pack --file f:/etc/systemd/system/a.service -o out";
        Folder::with(&[("f", content)])
            .run(command)
            .says(0, &[words])
            .hides("hunter2");
    }
}
