//! A team records its findings, and from then on fails only on new ones.

use crate::support::Folder;

const WEB: &str = "#cloud-config\nhostname: web\nruncmds:\n  - date\n";
const SCRIPT: &str = "#!/bin/bash\nset -e\napt-get update\napt-get install postgresql\n";
const SETTINGS: &str = "version: 1\nbaseline: base.json\n";

fn adopted(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(files);
    folder.write(".userdata.yaml", SETTINGS);
    folder.run("validate --write-baseline base.json .").ok();
    folder
}

fn old_repository() -> Folder {
    adopted(&[("hosts/web.yaml", WEB), ("hosts/user-data.sh", SCRIPT)])
}

#[test]
fn recorded_findings_are_counted_and_only_a_new_one_fails() {
    let folder = old_repository();
    folder
        .run("validate --strict .")
        .says(0, &["no new problems; 2 findings in the baseline"])
        .hides("runcmds");
    assert_eq!(
        folder.run("validate --format json .").json()["baselined"],
        2
    );
    folder.run("validate --no-baseline .").says(1, &["runcmds"]);

    folder.write("hosts/web.yaml", format!("{WEB}bootcmds: [date]\n"));
    assert_eq!(folder.brief("."), ["schema/unknown-key@5"]);
    folder.run("validate .").says(1, &["bootcmds"]);
}

/// What people have committed must go on matching, so this text never changes.
#[test]
fn a_baseline_of_version_1_is_read_and_written_as_it_was() {
    let stored = include_str!("stored/baseline-1.json");
    let folder = Folder::with(&[
        ("hosts/web.yaml", WEB),
        ("hosts/user-data.sh", SCRIPT),
        ("db/user-data.yaml", "runcmd: [date]\n"),
        ("login.yaml", "#cloud-config\npassword: hunter2\n"),
        ("plan.json", &plan(&["aws_instance.web"], "")),
        ("old.json", stored),
    ]);
    assert_eq!(folder.brief("--baseline old.json ."), [""; 0]);
    folder.run("validate --write-baseline new.json .").ok();
    assert_eq!(folder.text("new.json"), stored.replace('\r', ""));
}

fn plan(addresses: &[&str], more_lines: &str) -> String {
    let text = format!("#cloud-config\n{more_lines}runcmds: [date]\n");
    let resource = |address| serde_json::json!({"address": address, "type": "aws_instance", "values": {"user_data": text}});
    let resources = Vec::from_iter(addresses.iter().map(resource));
    serde_json::json!({
        "format_version": "1.2",
        "terraform_version": "1.9.0",
        "planned_values": {"root_module": {"resources": resources}},
    })
    .to_string()
}

#[test]
fn a_recorded_finding_survives_every_edit_around_it() {
    let heredoc = |indent: &str, more: &str| {
        format!(
            "resource \"aws_instance\" \"a\" {{\n  user_data = <<-E\n{indent}#cloud-config\n{more}{indent}runcmds: [date]\n  E\n}}\n"
        )
    };
    let ignition = |more: &str| {
        format!(
            r#"{{"ignition":{{"version":"3.4.0"}},"storage":{{"files":[{more}{{"path":"etc/a"}}]}}}}"#
        )
    };
    let many_files = String::from_iter((0..40).map(|n| format!(r#"{{"path":"/etc/{n}"}},"#)));
    for (name, before, after) in [
        (
            "a.yaml",
            WEB.into(),
            WEB.replace("web\n", "web\n# Why.\n\ntimezone: UTC\n"),
        ),
        ("a.yaml", WEB.into(), WEB.replace('\n', "\r\n")),
        (
            "user-data.yaml",
            "runcmd: [date]\n".into(),
            "hostname: a\nruncmd: [date]\n".into(),
        ),
        (
            "main.tf",
            heredoc("  ", ""),
            heredoc("      ", "      hostname: a\n"),
        ),
        (
            "plan.json",
            plan(&["a.b"], ""),
            plan(&["a.b"], "hostname: a\n"),
        ),
        (
            "a.ign",
            ignition(&many_files),
            ignition(&format!(r#"{{"path":"/x"}},{many_files}"#)),
        ),
        ("a.ign", ignition(""), ignition(&many_files)),
    ] {
        let folder = adopted(&[(name, &before)]);
        let recorded = folder.text("base.json");
        assert!(recorded.contains(name), "{name}: nothing to record");
        folder.write(name, &after);
        assert_eq!(folder.brief("."), [""; 0], "{after}");
        folder.run("validate --write-baseline base.json .").ok();
        assert_eq!(folder.text("base.json"), recorded);
    }
}

#[test]
fn one_more_of_the_same_and_another_in_its_place_are_new() {
    let folder = old_repository();
    let twice = format!("{SCRIPT}apt-get install postgresql\n");
    folder.write("hosts/user-data.sh", twice);
    assert_eq!(folder.brief(".").len(), 1);
    folder
        .run("validate .")
        .says(0, &["may instead be at line 4"]);

    folder.write("hosts/user-data.sh", SCRIPT.replace("postgresql", "nginx"));
    assert_eq!(folder.brief(".").len(), 1);
    folder.write("hosts/user-data.sh", SCRIPT);
    folder.write("hosts/copy.yaml", WEB);
    assert_eq!(folder.brief("."), ["schema/unknown-key@3"]);
}

#[test]
fn a_new_finding_behind_many_recorded_ones_has_its_place() {
    let keys = String::from_iter((0..250).map(|n| format!("key_{n}: 1\n")));
    let folder = Folder::with(&[("a.yaml", format!("#cloud-config\n{keys}"))]);
    folder
        .run("validate --write-baseline base.json a.yaml")
        .ok();
    folder.write("a.yaml", format!("#cloud-config\n{keys}runcmds: []\n"));
    folder
        .run("validate --baseline base.json a.yaml")
        .says(1, &["a.yaml:252:1"]);
}

#[cfg(unix)]
#[test]
fn it_holds_from_any_working_folder_and_in_any_checkout() {
    let folder = old_repository();
    for line in [
        "cd hosts && userdata validate --strict .",
        "cd hosts && userdata validate --strict ../hosts/web.yaml",
        "here=$PWD; cd / && userdata validate --strict $here",
        "mkdir .ci && userdata validate --write-baseline .ci/b.json . && cd hosts && userdata validate --baseline ../.ci/b.json .",
        "mkdir -p one/.git two/.git && cp -r hosts one && cp -r hosts two && userdata validate --write-baseline out.json one &&
         cd two && userdata validate --strict --baseline ../out.json .",
    ] {
        folder.shell(line).says(0, &["in the baseline"]);
    }
    folder
        .shell("umask 022; userdata validate --write-baseline new.json hosts && ls -l new.json")
        .says(0, &["-rw-r--r--"]);
}

#[test]
fn no_hash_depends_on_a_secret() {
    let outputs = [
        ("hunter2", ""),
        ("other-one", ""),
        ("hunter2", "--show-secrets"),
    ]
    .map(|(password, flag)| {
        let folder = Folder::with(&[("a.yaml", format!("#cloud-config\npassword: {password}\n"))]);
        let baseline = folder.run(&format!("validate {flag} --write-baseline - a.yaml"));
        let found = folder.findings(&format!("{flag} a.yaml"));
        (
            baseline
                .says(0, &["secret/password"])
                .hides(password)
                .stdout,
            found[0]["fingerprint"].clone(),
        )
    });
    assert!(outputs.iter().all(|output| *output == outputs[0]));
}

#[test]
fn a_baseline_that_cannot_be_read_stops_the_run() {
    let folder = old_repository();
    let whole = folder.text("base.json");
    for (text, cause) in [
        (&whole[..40], "not a whole baseline"),
        ("", "not a whole baseline"),
        ("{\"version\": 1}", "findings"),
        ("{\"version\": 2, \"other\": []}", "upgrade"),
    ] {
        folder.write("base.json", text);
        folder.run("validate .").says(2, &["base.json", cause]);
        folder.run("pack hosts/user-data.sh --force").ok();
    }
    folder
        .run("validate --baseline gone.json .")
        .says(2, &["gone.json"]);
    folder.write(
        "base.json",
        format!("\u{feff}{}", whole.replace('\n', "\r\n")),
    );
    folder.run("validate .").ok();
}

#[test]
fn only_a_baseline_is_replaced_and_only_after_a_whole_run() {
    let folder = old_repository();
    let whole = folder.text("base.json");
    for (name, text) in [
        ("hosts/web.yaml", WEB),
        ("notes.md", "Hello"),
        ("later.json", "{\"version\": 10}"),
    ] {
        folder.write(name, text);
        folder
            .run(&format!("validate --write-baseline {name} ."))
            .says(2, &[name]);
        assert_eq!(folder.text(name), text);
    }
    folder
        .run("validate --write-baseline base.json hosts/web.yaml gone.yaml")
        .says(2, &["no baseline was written", "gone.yaml"]);
    assert_eq!(folder.text("base.json"), whole);

    folder.write("base.json", whole.replace("    {", "<<<<<<< ours\n    {"));
    folder.run("validate --write-baseline base.json .").ok();
    assert_eq!(folder.text("base.json"), whole);
}

#[test]
fn what_is_mended_is_dropped_and_what_was_not_looked_at_is_kept() {
    let folder = old_repository();
    folder
        .run("validate hosts/web.yaml")
        .ok()
        .hides("did not find");
    folder.write("hosts/web.yaml", WEB.replace("runcmds", "runcmd"));
    folder
        .run("validate .")
        .says(0, &["records 1 finding that this run did not find"]);
    folder
        .run("validate --write-baseline base.json hosts/web.yaml")
        .says(0, &["kept 1 finding"]);
    folder
        .run("validate --strict .")
        .says(0, &["1 finding in the baseline"])
        .hides("did not find");

    std::fs::remove_file(folder.path("hosts/user-data.sh")).unwrap();
    folder.run("validate --write-baseline base.json .").ok();
    assert!(!folder.text("base.json").contains("user-data.sh"));
}

#[test]
fn a_finding_that_needs_its_host_outlives_a_run_without_that_host() {
    let host = "resource \"azurerm_linux_virtual_machine\" \"web\" {\n  custom_data = filebase64(\"web.sh\")\n  source_image_reference {\n    publisher = \"Canonical\"\n    offer = \"ubuntu-24_04-lts\"\n  }\n}\n";
    let folder = adopted(&[
        ("main.tf", host),
        ("web.sh", "#!/bin/bash\napt-get install -y nginx\n"),
    ]);
    let recorded = folder.text("base.json");
    assert!(recorded.contains(r#""through":"main.tf""#), "{recorded}");
    assert_eq!(folder.brief("--no-baseline web.sh"), [""; 0]);
    folder.run("validate web.sh").ok().hides("did not find");
    folder
        .run("validate --write-baseline base.json web.sh")
        .ok();
    assert_eq!(folder.text("base.json"), recorded);

    folder.write("web.sh", "#!/bin/bash\ndate\n");
    folder
        .run("validate .")
        .says(0, &["`--write-baseline base.json`"]);
}

#[test]
fn an_entry_stays_while_its_file_cannot_be_reached_or_its_host_cannot_be_parsed() {
    let host = "resource \"aws_instance\" \"web\" {\n  user_data = file(\"../boot/web.yaml\")\n}\n";
    let folder = adopted(&[("infra/main.tf", host), ("boot/web.yaml", WEB)]);
    let recorded = folder.text("base.json");
    folder
        .run("validate --write-baseline base.json infra")
        .ok()
        .hides("did not find");
    assert_eq!(folder.text("base.json"), recorded);
    folder
        .run("validate --list infra boot")
        .says(0, &["terraform"])
        .hides("not checked");

    folder.write(
        "infra/main.tf",
        "resource \"aws_instance\" \"web\" {\n  user_data = \"#cloud-config\\nruncmds: []\"\n}\n",
    );
    folder.run("validate --write-baseline base.json .").ok();
    folder.write(
        "infra/main.tf",
        folder.text("infra/main.tf") + "resource \"a\" \"b\" {\n",
    );
    folder.run("validate .").ok().hides("did not find");
}

#[test]
fn a_file_that_two_paths_lead_to_is_reported_once() {
    let folder = old_repository();
    folder
        .run("validate --strict . hosts ./hosts/web.yaml")
        .says(0, &["2 sites checked", "2 findings in the baseline"]);
}

#[test]
fn every_report_says_that_a_repeat_may_be_at_the_other_line() {
    let folder = old_repository();
    folder.write(
        "hosts/user-data.sh",
        format!("{SCRIPT}apt-get install postgresql\n"),
    );
    for format in ["github", "gitlab", "sarif"] {
        folder
            .run(&format!("validate --strict --format {format} ."))
            .says(1, &["may instead be at line 4"]);
    }
}

#[test]
fn fixing_leaves_recorded_findings_alone() {
    let folder = old_repository();
    assert_eq!(folder.run("validate --diff .").ok().stdout, "");
    folder.write("hosts/web.yaml", format!("{WEB}package: [git]\n"));
    folder.run("validate --fix .").ok();
    assert_eq!(
        folder.text("hosts/web.yaml"),
        format!("{WEB}packages: [git]\n")
    );
    folder.run("validate --fix --no-baseline .").ok();
    assert!(folder.text("hosts/web.yaml").contains("runcmd:"));
}

#[test]
fn a_finding_in_a_plan_names_its_resource() {
    let addresses = [
        "module.a.aws_instance.web[0]",
        "aws_instance.b",
        "aws_instance.c",
        "aws_instance.d[\"x\"]",
    ];
    let folder = Folder::with(&[("plan.json", plan(&addresses, ""))]);
    let named = folder
        .findings("plan.json")
        .into_iter()
        .map(|found| found["resource"].clone());
    assert_eq!(Vec::from_iter(named), addresses);
    folder
        .run("validate plan.json")
        .says(1, &addresses)
        .says(1, &["4 sites checked"]);
    folder.run("validate --list plan.json").says(0, &addresses);
    for format in ["github", "gitlab", "sarif"] {
        folder
            .run(&format!("validate --format {format} plan.json"))
            .says(1, &addresses[..3]);
    }

    folder
        .run("validate --write-baseline base.json plan.json")
        .ok();
    folder.write(
        "plan.json",
        plan(&["aws_instance.new", "aws_instance.b"], ""),
    );
    let new = folder.findings("--baseline base.json plan.json");
    assert_eq!(
        (new.len(), &new[0]["resource"]),
        (1, &"aws_instance.new".into())
    );
}

#[cfg(unix)]
#[test]
fn fingerprints_are_distinct_and_stay_in_every_format_and_folder() {
    let twice = format!("{SCRIPT}apt-get install postgresql\n");
    let folder = Folder::with(&[
        ("hosts/a.yaml", WEB),
        ("hosts/b.yaml", WEB),
        ("hosts/user-data.sh", &twice),
        (".git/HEAD", ""),
    ]);
    let prints = Vec::from_iter(
        folder
            .findings(".")
            .into_iter()
            .map(|found| found["fingerprint"].clone()),
    );
    assert_eq!(std::collections::HashSet::<_>::from_iter(&prints).len(), 4);

    folder.write(
        "hosts/user-data.sh",
        twice.replace("set -e", "set -e\ndate"),
    );
    let gitlab = folder
        .shell("cd hosts && userdata validate --format gitlab $PWD")
        .json();
    let sarif = folder.run("validate --format sarif hosts").json();
    for (index, print) in prints.iter().enumerate() {
        assert_eq!(&gitlab[index]["fingerprint"], print);
        assert_eq!(
            &sarif["runs"][0]["results"][index]["partialFingerprints"]["userdata/v1"],
            print
        );
    }
    assert_eq!(
        gitlab[0]["location"],
        serde_json::json!({"path": "hosts/a.yaml", "lines": {"begin": 3}})
    );
    assert_eq!(
        [&gitlab[0]["severity"], &gitlab[2]["severity"]],
        ["major", "minor"]
    );
}

#[test]
fn errors_of_one_cause_are_shown_once_with_every_place() {
    let folder = Folder::new();
    (0..300).for_each(|n| folder.write(&format!("node-{n}.yaml"), WEB));
    let run = folder
        .run("validate .")
        .says(1, &["node-99.yaml:3", "300 errors"]);
    assert_eq!(run.stdout.matches("did you mean").count(), 1);
}
