//! `inspect --boot` and `--image`.

use crate::support::*;

/// Each step as `stage action subject@line`.
fn steps(payload: &str) -> Vec<String> {
    let report = Folder::new()
        .pipe("inspect --boot --format json", payload)
        .ok()
        .json();
    let brief = |step: &serde_json::Value| {
        let [stage, action, subject] =
            ["stage", "action", "subject"].map(|key| step[key].as_str().unwrap());
        format!("{stage} {action} {subject}@{}", step["line"])
    };
    report["boot"]
        .as_array()
        .unwrap()
        .iter()
        .map(brief)
        .collect()
}

#[test]
fn steps_come_in_the_order_of_the_boot_and_not_of_the_file() {
    let config = "#cloud-config\nruncmd: [date]\npackages: [nginx]\nusers: [{name: app}]\nwrite_files:\n- {path: /late, defer: true}\n- {path: /early}\nbootcmd: [uptime]\n";
    assert_eq!(
        steps(config),
        [
            "network command uptime@8",
            "network file /early@7",
            "network account app@4",
            "final package nginx@3",
            "final file /late@6",
            "final command date@2"
        ]
    );
}

#[test]
fn a_command_counts_and_a_mention_of_it_does_not() {
    let has_account = |script: &str| {
        steps(&format!("#!/bin/sh\n{script}\n")).contains(&"final account app@2".to_owned())
    };
    assert!(has_account("sudo useradd -m -s /bin/sh app"));
    for mention in [
        "echo useradd app",
        "# useradd app",
        "never() { useradd app; }",
        "cat <<E\nuseradd app\nE",
    ] {
        assert!(!has_account(mention), "{mention}");
    }
}

#[test]
fn ignition_makes_accounts_before_files_and_units() {
    let config = "variant: fcos\nversion: 1.5.0\nsystemd:\n  units: [{name: a.service, enabled: true}]\nstorage:\n  files: [{path: /etc/a}]\npasswd:\n  users: [{name: app}]\n";
    assert_eq!(
        steps(config),
        [
            "files account app@8",
            "files file /etc/a@6",
            "files unit a.service@4"
        ]
    );
}

#[test]
fn the_timeline_says_what_it_does_not_know_and_shows_no_secret() {
    let script =
        "#!/bin/sh\n./install --password hunter2hunter2\nif test -f /a; then useradd app; fi\n";
    Folder::new()
        .pipe("inspect --boot", script)
        .says(0, &["Final stage", "what it does is not known", "perhaps"])
        .hides("hunter2");
}

#[test]
fn a_step_in_encoded_text_has_its_decoded_line() {
    Folder::new()
        .pipe("inspect --boot", gzip("#!/bin/sh\n\ndate\n"))
        .says(0, &["decoded:3  run date"]);
}

#[test]
fn a_script_past_the_limits_is_said_to_be_unchecked() {
    let script = format!(
        "#!/bin/sh\necho {}true{}\n",
        "$(".repeat(1000),
        ")".repeat(1000)
    );
    Folder::with(&[("a.sh", script)])
        .run("validate a.sh")
        .says(0, &["syntax/not-checked", "64 levels"]);
}

#[test]
fn the_image_decides_which_accounts_exist() {
    let config = "#cloud-config\nwrite_files: [{path: /a, owner: backup}]\nusers: [default, {name: backup}]\n";
    let folder = Folder::with(&[("a.yaml", config)]);
    assert_eq!(folder.brief("a.yaml --image debian"), [""; 0]);
    assert_eq!(
        folder.brief("a.yaml --image rhel"),
        ["boot/owner-missing@2"]
    );
    folder.write(".userdata.yaml", "version: 1\nimage: rhel\n");
    assert_eq!(folder.brief("a.yaml"), ["boot/owner-missing@2"]);
    folder
        .run("validate a.yaml --image ubunto")
        .says(2, &["ubuntu"]);
}

#[test]
fn a_finding_must_hold_in_every_branch_that_has_its_line() {
    let config = |early: &str| {
        format!(
            "#cloud-config\n%{{ if a }}\nbootcmd: [date]\n%{{ else }}\nbootcmd: [{early}]\n%{{ endif }}\nwrite_files: [{{path: /a, owner: app}}]\nusers: [default, {{name: app}}]\n"
        )
    };
    let folder = Folder::with(&[("some", config("useradd app")), ("none", config("uptime"))]);
    assert_eq!(folder.brief("some --allow template"), [""; 0]);
    assert_eq!(
        folder.brief("none --allow template"),
        ["boot/owner-missing@7"]
    );
}
