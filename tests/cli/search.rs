//! Which files of a folder are taken for user-data.

use crate::support::*;

fn checked(folder: &Folder, arguments: &str) -> Vec<String> {
    let report = folder
        .run(&format!("validate --format json {arguments}"))
        .json();
    let sites = report["sites"].as_array().unwrap().iter();
    sites
        .filter(|site| site["checked"] == true)
        .map(|site| site["file"].as_str().unwrap().replace('\\', "/"))
        .collect()
}

#[test]
fn a_weak_sign_needs_a_name_to_match() {
    let (script, butane, network) = (
        "#!/bin/sh\ndate\n",
        "variant: fcos\nversion: 1.5.0\n",
        "version: 2\nethernets: {a: {dhcp4: true}}\n",
    );
    for (name, text, counts) in [
        ("a.yaml", CONFIG, true),
        ("user-data.pkrtpl.hcl", CONFIG, true),
        ("a.md", CONFIG, false),
        ("curtin_a", CONFIG, false),
        ("cloud.cfg.d/a.cfg", CONFIG, false),
        (
            "a.yaml",
            "#cloud-config\nlate_commands: {a: [date]}\n",
            false,
        ),
        ("a.yml.tpl", "# cloud-config\nruncmd: [a]\n", true),
        ("notes", "# cloud-config\nruncmd: [a]\n", false),
        ("test_user_data.py", "'''\nruncmd: [a]\n'''\n", false),
        ("a.sh", script, false),
        ("web_userdata.sh.tftpl", script, true),
        ("cloud-init/scripts/a.sh", script, true),
        ("build-user-data.sh", script, false),
        ("a.yaml", butane, true),
        (
            "a.rb",
            &format!("A = <<E\n{butane}passwd: {{}}\nE\n"),
            false,
        ),
        ("values.yaml", "variant: slim\nstorage: {}\n", false),
        ("a.bu", "variant: fcos\nstorage: {}\n", true),
        ("seed/network-config", network, true),
        ("netplan/a.yaml", network, false),
        (
            "car.json",
            "{\"ignition\": {\"on\": true}, \"doors\": 2}",
            false,
        ),
        ("mise.toml", "[settings]\na = 1\n", false),
        ("a.yaml", "version: 1.0\ntasks:\n- task: startSsm\n", true),
    ] {
        let folder = Folder::with(&[(name, text)]);
        assert_eq!(
            checked(&folder, ".").len(),
            usize::from(counts),
            "{name}: {text}"
        );
        assert_eq!(checked(&folder, name), [name]);
    }
}

#[test]
fn a_manifest_gives_its_files_their_types() {
    let folder = Folder::with(&[
        (
            "p/parts.yaml",
            "version: 1\nparts:\n- file: a\n  type: text/cloud-config\n- file: b.sh\n",
        ),
        ("p/a", "runcmd: [date]\n"),
        ("p/b.sh", "#!/bin/sh\n"),
    ]);
    assert_eq!(checked(&folder, "."), ["p/a", "p/b.sh"]);
    assert_eq!(folder.brief("."), [""; 0]);
}

#[test]
fn globs_narrow_a_search_and_overrides_hold_for_their_files() {
    let faulty = "#cloud-config\napt_update: true\n";
    let folder = Folder::with(&[
        ("a/x.yaml", faulty),
        ("a/old/y.yaml", faulty),
        ("b/z.yaml", faulty),
    ]);
    assert_eq!(
        checked(&folder, ". --include a --exclude old/"),
        ["a/x.yaml"]
    );
    assert_eq!(checked(&folder, "a --exclude old/*.yaml"), ["a/x.yaml"]);
    assert_eq!(checked(&folder, "b/z.yaml --exclude b"), ["b/z.yaml"]);
    folder
        .run("validate . --include [")
        .says(2, &["`--include`", "not a glob"]);
    folder.write(".userdata.yaml", "version: 1\nstrict: true\nexclude: [b]\noverrides:\n- files: [a/old/**]\n  allow: [schema]\n- files: [x.yaml]\n  strict: false\n");
    assert_eq!(folder.brief("."), ["schema/deprecated@2"]);
    folder.run("validate .").ok();
    folder.run("validate b/z.yaml").says(1, &["deprecated"]);
    folder.write(".userdata.yaml", "overrides: [{strict: true}]\n");
    folder
        .run("validate .")
        .says(2, &["override 1 needs `files`"]);
}

#[cfg(unix)]
#[test]
fn a_pipe_is_never_opened_by_a_search() {
    let folder = Folder::with(&[("d/a.yaml", CONFIG)]);
    folder.shell("mkfifo .gitignore d/.gitignore d/user-data && timeout 20 userdata validate d && timeout 20 userdata pack d").says(0, &["1 site checked", "hostname"]);
}

#[test]
fn a_large_file_is_read_only_if_it_starts_like_user_data() {
    let filler = "# filler\n".repeat(200_000);
    let folder = Folder::with(&[
        ("a.yaml", format!("{CONFIG}{filler}")),
        ("b.yaml", format!("{filler}runcmd: [date]\n")),
    ]);
    assert_eq!(checked(&folder, "."), ["a.yaml"]);
}

#[test]
fn a_search_finds_the_folder_of_butanes_local_files() {
    let config = "variant: fcos\nversion: 1.5.0\nstorage:\n  files: [{path: /etc/a, contents: {local: motd}}]\n";
    let folder = Folder::with(&[("nodes/a.bu", config)]);
    assert_eq!(folder.brief("."), ["schema/local-file@4"]);
    folder.write("shared/motd", "hello");
    assert_eq!(folder.brief("."), [""; 0]);
}

#[test]
fn a_local_file_that_git_leaves_out_is_missed_only_where_it_is_needed() {
    let config = "variant: fcos\nversion: 1.5.0\nstorage:\n  files:\n    - {path: /etc/a, contents: {local: secrets/db.env}}\n    - {path: /etc/b, contents: {local: motd}}\n";
    let folder = Folder::with(&[("nodes/a.bu", config), (".gitignore", "secrets/\n")]);
    assert_eq!(folder.brief("."), ["schema/local-file@6"]);
    folder.write("nodes/motd", "hello");
    assert_eq!(folder.brief("."), [""; 0]);
    folder.run("pack nodes/a.bu").says(1, &["secrets/db.env"]);
}

#[test]
fn a_written_file_is_not_judged_where_sed_fills_it_in() {
    let config = |value| {
        format!(
            "#cloud-config\nwrite_files:\n  - path: /etc/a.yaml\n    content: |\n      name: {value}\n"
        )
    };
    assert_eq!(
        Folder::with(&[("a.yaml", config("%%NAME%%"))]).brief("."),
        [""; 0]
    );
    assert_eq!(
        Folder::with(&[("a.yaml", config("%NAME"))]).brief("."),
        ["file/syntax@5"]
    );
}

#[test]
fn a_missing_local_file_is_an_error_only_where_its_folder_is_known() {
    let config = "variant: fcos\nversion: 1.5.0\npasswd:\n  users: [{name: core, ssh_authorized_keys_local: [id.pub]}]\n";
    let folder = Folder::with(&[("a.bu", config)]);
    folder
        .run("validate .")
        .says(0, &["note[schema/local-file]"]);
    for line in ["validate . --files-dir .", "validate a.bu"] {
        folder.run(line).says(1, &["error[schema/local-file]"]);
    }
}

#[test]
fn a_name_that_sed_may_replace_is_no_error_where_base64_is_due() {
    let config = |content| {
        format!(
            "#cloud-config\nwrite_files:\n  - {{path: /a, encoding: b64, content: \"{content}\"}}\n"
        )
    };
    for (content, code, title) in [
        ("%CLOUDS_YAML%", 0, "note[template/detected]"),
        ("100% text", 1, "error[boot/content-encoding]"),
    ] {
        Folder::with(&[("a.yaml", config(content))])
            .run("validate .")
            .says(code, &[title]);
    }
}

#[test]
fn a_file_that_git_tracks_is_read_though_gitignore_matches_it() {
    let config = "#cloud-config\ntimezone: Etc/UTC\n";
    let folder = Folder::with(&[
        (".gitignore", "seeds/\n"),
        ("seeds/kept.yaml", config),
        ("seeds/made.yaml", config),
    ]);
    let git = |arguments: &[&str]| {
        let status = std::process::Command::new("git")
            .args(arguments)
            .current_dir(folder.path(""))
            .status();
        assert!(status.unwrap().success());
    };
    git(&["init", "--quiet"]);
    git(&["add", "--force", "seeds/kept.yaml"]);
    for form in ["--index-version=2", "--index-version=4", "--split-index"] {
        git(&["update-index", form]);
        assert_eq!(checked(&folder, "."), ["seeds/kept.yaml"]);
    }
}

#[test]
fn a_warning_that_repeats_is_shown_once_with_its_places() {
    let config = "#cloud-config\napt_update: true\n";
    let folder = Folder::with(&["a.yaml", "b.yaml", "c.yaml", "d.yaml"].map(|name| (name, config)));
    folder
        .run("validate .")
        .says(0, &["the same in 3 more places", "d.yaml:2", "4 warnings"]);
    assert_eq!(folder.brief(".").len(), 4);
}

#[test]
fn a_parts_yaml_is_checked_when_it_is_named_and_refused_when_it_is_damaged() {
    let parts = "version: 1\nparts:\n  - file: start.sh\n";
    let folder = Folder::with(&[
        ("parts.yaml", parts),
        ("start.sh", "#!/bin/sh\nif then\n"),
        (
            "model/parts.yaml",
            "version: 1\nparts:\n  - {file: lid.stl, colour: red}\n",
        ),
        ("model/lid.stl", "solid lid\n"),
    ]);
    assert_eq!(folder.brief("parts.yaml"), ["shell/syntax@2"]);
    folder.write("start.sh", "#!/bin/sh\ndate\n");
    folder.run("validate .").ok();
    for damage in ["merg: true\n", "files: [\n"] {
        folder.write("parts.yaml", format!("{parts}{damage}"));
        folder
            .run("validate .")
            .says(1, &["parts.yaml"])
            .hides("model");
    }
    folder.write("parts.yaml", parts.replace("version", "verison"));
    folder.run("validate .").says(1, &["verison"]);
}

#[test]
fn a_call_is_followed_from_a_file_that_does_not_mention_user_data() {
    let machine = "variable \"installs\" { default = false }\nresource \"aws_instance\" \"web\" {\n  user_data = var.installs ? file(\"${path.root}/app.sh\") : null\n}\n";
    let folder = Folder::with(&[
        ("main.tf", "module \"site\" {\n  source = \"./site\"\n}\n"),
        (
            "site/main.tf",
            "module \"web\" {\n  source = \"../machine\"\n  installs = true\n}\n",
        ),
        ("machine/main.tf", machine),
        ("app.sh", "#!/bin/sh\nif then\n"),
    ]);
    assert_eq!(folder.brief("."), ["shell/syntax@2"]);
    folder.run("validate --list .").ok().hides("turn it off");
    folder
        .run("validate --list machine")
        .says(0, &["turn it off"]);
    std::fs::remove_file(folder.path("app.sh")).unwrap();
    folder
        .run("validate --list .")
        .says(0, &["`path.root` that is missing"]);
}

#[test]
fn a_file_that_is_missing_is_listed_though_the_same_value_reads_another() {
    let machines = "resource \"aws_instance\" \"web\" {\n  for_each = toset([\"a.sh\", \"b.sh\"])\n  user_data = file(each.key)\n}\n";
    let folder = Folder::with(&[("main.tf", machines), ("a.sh", "#!/bin/sh\ndate\n")]);
    folder
        .run("validate .")
        .says(0, &["1 site checked, 1 not checked"]);
}

#[test]
fn a_misspelt_variable_of_a_template_is_not_taken_for_the_shells() {
    let host = "resource \"aws_instance\" \"web\" {\n  user_data = templatefile(\"boot.sh\", { user_name = \"app\" })\n}\n";
    let folder = Folder::with(&[
        ("main.tf", host),
        ("boot.sh", "#!/bin/sh\nuseradd ${usr_name}\n"),
    ]);
    folder
        .run("validate .")
        .says(1, &["did you mean `user_name`?"])
        .hides("--fix");
}
