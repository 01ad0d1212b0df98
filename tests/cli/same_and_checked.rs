//! `diff` compares all that reaches a machine, and a search passes over nothing in silence.

use serde_json::json;

use crate::support::*;

fn machine_config(name: &str, spec: &str) -> String {
    format!(
        "apiVersion: machineconfiguration.openshift.io/v1\nkind: MachineConfig\nmetadata: {{name: {name}, labels: {{machineconfiguration.openshift.io/role: worker}}}}\nspec: {{{spec}}}\n"
    )
}

#[test]
fn every_setting_of_every_machine_config_counts() {
    let config = |path: &str| format!("config: {}", ignition("3.4.0", json!([{"path": path}])));
    let both = |second: &str| {
        machine_config("a", &config("/etc/a")) + "---\n" + &machine_config("b", second)
    };
    for (old, new, word) in [
        (config("/etc/b"), config("/etc/c"), "/etc/c"),
        (config("/etc/b"), config("/etc/b") + ", fips: true", "fips"),
        (
            "kernelArguments: [nosmt]".into(),
            "kernelArguments: [quiet]".into(),
            "quiet",
        ),
    ] {
        let folder = Folder::with(&[
            ("old", both(&old)),
            ("new", both(&new)),
            ("one", machine_config("b", &old)),
        ]);
        folder.write("other", machine_config("b", &new));
        folder.run("diff old new").says(1, &[word]);
        folder.run("diff one other").says(1, &[word]);
        folder.run("diff old new --select 1").ok();
        folder.run("diff old old").ok();
    }
    let butane = "variant: openshift\nversion: 4.14.0\nmetadata: {name: a, labels: {machineconfiguration.openshift.io/role: worker}}\nopenshift: {kernel_arguments: [nosmt]}\n";
    let folder = Folder::with(&[
        ("a.bu", butane.into()),
        ("b.bu", butane.replace("nosmt", "quiet")),
    ]);
    folder.run("pack a.bu -o a.yaml").ok();
    folder.run("diff a.bu a.yaml").ok();
    folder.run("diff a.yaml b.bu").says(1, &["quiet"]);
}

#[test]
fn every_file_of_a_seed_counts() {
    let folder = Folder::with(&[
        ("user", CONFIG),
        ("m1", "instance-id: a\nlocal-hostname: one\n"),
        ("m2", "instance-id: a\nlocal-hostname: two\n"),
        ("net", "version: 2\nethernets: {eth0: {dhcp4: true}}\n"),
    ]);
    for (name, flags) in [
        ("plain", ""),
        ("a", "--meta-data m1"),
        ("b", "--meta-data m2"),
        ("c", "--meta-data m1 --network-config net"),
    ] {
        folder
            .run(&format!("generate seed --user-data user {flags} -o {name}"))
            .ok();
    }
    folder.run("diff a b").says(1, &["one → two"]);
    folder.run("diff a c").says(1, &["dhcp4"]);
    folder.run("diff plain user").ok();
}

#[test]
fn a_profile_is_the_payload_that_it_holds() {
    let folder = Folder::with(&[("a.yaml", CONFIG), ("b.sh", "#!/bin/sh\ndate\n")]);
    folder.run("pack a.yaml b.sh -o payload").ok();
    folder
        .run("generate lxd-profile --user-data payload --keys both -o profile")
        .ok();
    folder.run("diff payload profile").ok();
    folder
        .run("generate lxd-profile --user-data payload --vendor-data a.yaml -o more")
        .ok();
    folder.run("diff profile more").says(1, &["vendor-data"]);
}

#[test]
fn a_host_with_unknown_user_data_is_not_called_the_same() {
    let module = |name: &str| {
        format!(
            "resource \"aws_instance\" \"a\" {{\n  user_data = \"#!/bin/sh\\n\"\n}}\nresource \"aws_instance\" \"b\" {{\n  user_data = var.{name}\n}}\n"
        )
    };
    let folder = Folder::with(&[("a/main.tf", module("a")), ("b/main.tf", module("b"))]);
    folder
        .run("diff a/main.tf b/main.tf")
        .says(1, &["--select"]);
    folder.run("diff a/main.tf b/main.tf --select 1").ok();
}

#[test]
fn a_fetched_file_differs_from_one_that_holds_its_url() {
    let config = |source| {
        ignition(
            "3.4.0",
            json!([{"path": "/a", "contents": {"source": source}}]),
        )
    };
    let folder = Folder::with(&[
        ("old", config("https://a/b")),
        ("new", config("data:,https://a/b")),
    ]);
    folder.run("diff old new").says(1, &[]);
}

#[test]
fn no_file_passes_in_silence_for_its_size_or_its_encoding() {
    let module = "resource \"aws_instance\" \"a\" {\n  user_data = \"#cloud-config\\nruncmds: [date]\\n\"\n}\n";
    let manifest = "apiVersion: v1\nkind: ConfigMap\ndata:\n  user-data: |\n    #cloud-config\n    runcmds: [date]\n";
    let filler = |megabytes: usize| format!("# {}\n", "a".repeat(1021)).repeat(megabytes << 10);
    let wide = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    for (name, bytes, word) in [
        ("main.tf", (filler(2) + module).into_bytes(), "runcmds"),
        ("all.yaml", (filler(2) + manifest).into_bytes(), "runcmds"),
        ("main.tf", (filler(33) + module).into_bytes(), "32 MiB"),
        (
            "main.tf",
            [module.as_bytes(), b"# Caf\xe9\n"].concat(),
            "not UTF-8",
        ),
        (
            "all.yaml",
            [b"# Caf\xe9\n", manifest.as_bytes()].concat(),
            "not UTF-8",
        ),
        ("all.yaml", wide(manifest), "UTF-16"),
        ("web.yaml", wide(CONFIG), "UTF-16"),
    ] {
        let folder = Folder::with(&[(name, bytes), ("notes.yaml", b"a: Caf\xe9\n".to_vec())]);
        let report = folder.run("validate . --format json").json();
        assert!(
            report["diagnostics"][0]["message"]
                .as_str()
                .is_some_and(|text| text.contains(word)),
            "{name}: {report}"
        );
        assert_eq!(report["sites"].as_array().unwrap().len(), 1);
        assert_eq!(report["sites"][0]["checked"], word == "runcmds");
    }
}

#[test]
fn odd_characters_are_named_where_they_are_the_cause() {
    let validate = |text: &str| Folder::new().pipe("validate -", text);
    validate("{\n\u{a0}\"ignition\": {}}").says(1, &["no-break space"]);
    validate(
        "variant: fcos\nversion: 1.5.0\nkernel_arguments: {should_exist: [\"\\ud83d\\ude80\"]}\n",
    )
    .says(1, &["surrogate"]);
    validate("Set-Service -Name sshd\n").says(1, &["<powershell>"]);
    validate("#cloud-config\nwrite_files: [{path: /a, owner: 1000}]\n")
        .says(1, &["looked up by name"])
        .hides("--fix");
    Folder::new()
        .pipe("validate - --format sarif", "#cloud-config\n'a{0}': 1\n")
        .says(1, &["a{{0}}"]);
}

#[test]
fn a_limit_holds_for_every_payload_of_a_file() {
    let version = |number, text: &str| json!({"VersionNumber": number, "LaunchTemplateData": {"UserData": base64(text)}});
    let both =
        json!({"LaunchTemplateVersions": [version(1, CONFIG), version(2, &long_script(20_000))]})
            .to_string();
    Folder::new()
        .pipe("size-check --provider aws", &both)
        .says(1, &["over"]);
    Folder::new()
        .pipe("size-check --provider aws --select 1", &both)
        .ok();
}

#[test]
fn payloads_are_compared_by_their_owners_and_with_their_settings() {
    let instance = |name: &str, word: &str| {
        format!(
            "resource \"aws_instance\" \"{name}\" {{\n  user_data = \"#cloud-config\\nhostname: {word}\"\n}}\n"
        )
    };
    let secret = |name: &str, word: &str| {
        format!(
            "---\napiVersion: v1\nkind: Secret\nmetadata: {{name: {name}}}\nstringData: {{userdata: \"#cloud-config\\nhostname: {word}\"}}\n"
        )
    };
    for (name, object) in [
        ("main.tf", &instance as &dyn Fn(&str, &str) -> String),
        ("a.yaml", &secret),
    ] {
        let folder = Folder::new();
        folder.write(
            &format!("old/{name}"),
            object("web", "x") + &object("db", "y"),
        );
        folder.write(
            &format!("moved/{name}"),
            object("db", "y") + &object("web", "x"),
        );
        folder.write(
            &format!("swapped/{name}"),
            object("db", "x") + &object("web", "y"),
        );
        folder.run(&format!("diff old/{name} moved/{name}")).ok();
        folder
            .run(&format!("diff old/{name} swapped/{name}"))
            .says(1, &["hostname"]);
    }
    for (name, text, [old, new]) in [
        (
            "main.tf",
            "resource \"libvirt_cloudinit_disk\" \"a\" {\n  user_data = \"#cloud-config\\na: 1\"\n  meta_data = \"local-hostname: @\"\n}\n",
            ["web", "db"],
        ),
        (
            "heat.yaml",
            "heat_template_version: 2018-08-31\nresources:\n  a:\n    type: OS::Nova::Server\n    properties: {user_data_format: @, user_data: \"#cloud-config\\na: 1\"}\n",
            ["RAW", "HEAT_CFNTOOLS"],
        ),
        (
            "play.yml",
            "- user_data: \"#cloud-config\\na: 1\"\n- user_data: \"#!/bin/sh\\necho @\"\n",
            ["web", "db"],
        ),
    ] {
        let folder = Folder::new();
        folder.write(&format!("old/{name}"), text.replace('@', old));
        folder.write(&format!("new/{name}"), text.replace('@', new));
        folder
            .run(&format!("diff old/{name} new/{name}"))
            .says(1, &[new]);
        folder.run(&format!("diff new/{name} new/{name}")).ok();
    }
}

#[test]
fn only_a_template_loses_its_byte_order_mark_in_terraform() {
    for (call, rules) in [
        ("file(\"c\")", 1),
        ("filebase64(\"c\")", 1),
        ("templatefile(\"c\", {})", 0),
    ] {
        let module = format!("resource \"aws_instance\" \"a\" {{\n  user_data = {call}\n}}\n");
        let folder = Folder::with(&[
            ("main.tf", &module[..]),
            ("c", "\u{feff}#cloud-config\nhostname: a\n"),
        ]);
        let found = folder.findings("main.tf");
        let about_it = found
            .iter()
            .filter(|one| one["rule"] == "syntax/text-encoding");
        assert_eq!(about_it.count(), rules, "{call}: {found:?}");
    }
}
