//! The machine after its boot: `inspect --state`, `test` and `--policy`.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::*;

fn state(payload: &str) -> Value {
    Folder::new()
        .pipe("inspect --state --format json", payload)
        .ok()
        .json()["state"]
        .take()
}

fn script(commands: &str) -> String {
    format!("#!/bin/bash\n{commands}\n")
}

#[test]
fn each_agent_leaves_the_same_state() {
    for payload in [
        "#cloud-config\nwrite_files: [{path: /etc/app.conf, permissions: '0640'}]\n",
        "#!/bin/sh\ninstall -m 640 /dev/null /etc/app.conf\n",
        "variant: fcos\nstorage: {files: [{path: /etc/app.conf, mode: 0640}]}\nversion: 1.5.0\n",
    ] {
        let file = &state(payload)["file"]["/etc/app.conf"];
        assert_eq!(
            json!([file["exists"], file["mode"], file["owner"], file["line"]]),
            json!([true, "0640", "root", 2]),
            "{payload}"
        );
    }
}

#[test]
fn scripts_functions_folders_and_units_are_followed() {
    for commands in [
        "cd /opt; name=done; touch $name",
        "mark() { touch \"/opt/$1\"; }; mark done",
        "echo 'touch /opt/$1' >/opt/inner.sh; sh /opt/inner.sh done",
        "echo 'name=done' >/opt/settings; . /opt/settings; touch /opt/$name",
        "for name in begun done; do touch /opt/$name; done",
        "touch /tmp/done; mv /tmp/done /opt",
        "printf '[Service]\\nType=oneshot\\nExecStart=/bin/touch /opt/done\\n' >/etc/systemd/system/mark.service; systemctl start mark",
    ] {
        let file = &state(&script(commands))["file"]["/opt/done"];
        assert_eq!(
            json!([file["exists"], file["certain"]]),
            json!([true, true]),
            "{commands}"
        );
    }
}

#[test]
fn a_condition_or_an_unknown_program_leaves_an_entry_in_doubt() {
    for commands in [
        "if ping -c1 db; then touch /opt/done; fi",
        "touch /opt/done; /usr/bin/vendor-tool",
        "set -e; curl -f http://db; touch /opt/done",
    ] {
        assert_eq!(
            state(&script(commands))["file"]["/opt/done"]["certain"],
            false,
            "{commands}"
        );
    }
}

#[test]
fn what_a_real_image_may_answer_otherwise_is_undecided() {
    for (image, payload, spec) in [
        (
            "ubuntu",
            script("useradd -u 1000 app"),
            "user: {app: {exists: true}}",
        ),
        (
            "ubuntu",
            script("cd /etc/app; mkdir -p cache"),
            "file: {/etc/app/cache: {exists: true}}",
        ),
        (
            "ubuntu",
            script("cd /opt; cd /etc/app; touch a"),
            "file: {/opt/a: {exists: false}}",
        ),
        (
            "ubuntu",
            script("{ echo a >&2; } >/opt/log 2>&1"),
            "file: {/opt/log: {exists: true, size: 2}}",
        ),
        (
            "ubuntu",
            script("apt-get install -y nginx"),
            "package: {nginx: {installed: true}}",
        ),
        (
            "ubuntu",
            script("useradd -D -s /bin/bash; useradd app"),
            "user: {app: {exists: true, shell: /bin/bash}}",
        ),
        (
            "ubuntu",
            script("touch /opt/a; chattr +i /opt/a; rm -f /opt/a"),
            "file: {/opt/a: {exists: true}}",
        ),
        (
            "ubuntu",
            "#cloud-config\nruncmd: [touch /run/a]\npower_state: {mode: reboot}\n".into(),
            "file: {/run/a: {exists: true}}",
        ),
        (
            "ubuntu",
            "#cloud-config\nwrite_files: [{path: /opt/a, owner: '7'}, {path: /opt/b}]\n".into(),
            "file: {/opt/b: {exists: true}}",
        ),
        (
            "rhel",
            script("dnf install -y vim"),
            "package: {vim: {installed: true}}",
        ),
        (
            "rhel",
            "#cloud-config\npackages: [nginx, ngnix-extras]\n".into(),
            "package: {nginx: {installed: true}}",
        ),
    ] {
        Folder::with(&[("f", payload.as_str()), ("spec", spec)])
            .run(&format!("test --spec spec --image {image} f"))
            .says(1, &["0 failed, 1 undecided"]);
    }
}

#[test]
fn a_release_that_is_named_has_its_own_rules() {
    let folder = Folder::with(&[("f", script("amazon-linux-extras install -y nginx1"))]);
    assert_eq!(folder.brief("f --image amazon-linux-2"), [""; 0]);
    assert_eq!(
        folder.brief("f --image amazon-linux-2023"),
        ["boot/wrong-image@2"]
    );
    folder.write("f", script("useradd -u 1000 app"));
    assert_eq!(folder.brief("f --image ubuntu"), ["boot/id-taken@2"]);
}

#[test]
fn recursion_and_repeats_end() {
    let doubling = String::from_iter(
        (0..40).map(|level| format!("f{level}() {{ f{0}; f{0}; }}\n", level + 1)),
    );
    for commands in [
        "again() { again; }; again".to_owned(),
        "echo 'sh /opt/self.sh' >/opt/self.sh; sh /opt/self.sh".into(),
        "echo '. /opt/b' >/opt/a; echo '. /opt/a' >/opt/b; . /opt/a".into(),
        format!("{doubling}f40() {{ date; }}\nf0"),
    ] {
        assert_eq!(
            state(&script(&format!("{commands}\ntouch /opt/done")))["file"]["/opt/done"]["exists"],
            true
        );
    }
}

#[test]
fn each_status_of_a_test_has_its_exit_code() {
    let folder = Folder::with(&[("user-data", script("install -m 600 /dev/null /opt/key"))]);
    for (spec, flags, code, summary) in [
        (
            "file: {/opt/key: {exists: true, mode: '0600'}}",
            "",
            0,
            "2 passed",
        ),
        (
            "file: {/opt/key: {exists: TRUE, mode: '0644'}}",
            "",
            1,
            "1 passed, 1 failed",
        ),
        (
            "{file: {/opt/key: {exists: true}}, package: {vim: {installed: true}}}",
            "",
            1,
            "1 undecided",
        ),
        (
            "{file: {/opt/key: {exists: true}}, package: {vim: {installed: true}}}",
            "--allow test/undecided",
            0,
            "1 undecided",
        ),
        (
            "{file: {/opt/key: {exists: true}}, port: {'tcp:22': {listening: true}}}",
            "",
            0,
            "1 skipped",
        ),
        (
            "port: {'tcp:22': {listening: true}}",
            "",
            1,
            "nothing was decided",
        ),
        (
            "file: {/opt/key: {exists: true, mdoe: '0600'}}",
            "",
            2,
            "did you mean `mode`?",
        ),
        (
            "file: {/opt/key: {exists: true, mode: '0644'}}",
            "--format junit",
            1,
            "file=\"user-data\" line=\"2\"><failure",
        ),
    ] {
        folder.write("goss.yaml", spec);
        folder
            .run(&format!("test --spec goss.yaml {flags} user-data"))
            .says(code, &[summary]);
    }
}

#[derive(Deserialize)]
struct Answer {
    name: String,
    payload: String,
    spec: String,
    results: Vec<Value>,
}

#[test]
fn no_pass_or_fail_differs_from_the_real_goss() {
    let answers: Vec<Answer> = json_lines(include_bytes!("../boot/answers/goss.jsonl.gz"));
    assert!(answers.len() >= 200);
    let (mut asked, mut decided) = (0, 0);
    for answer in answers {
        let folder = Folder::with(&[("user-data", &answer.payload), ("goss.yaml", &answer.spec)]);
        let report = folder
            .run("test --spec goss.yaml --image debian --format json user-data")
            .json();
        for theirs in &answer.results {
            let is_it = |ours: &&Value| {
                ["type", "name", "attribute"]
                    .iter()
                    .all(|key| ours[key] == theirs[key])
            };
            let status = &report["results"]
                .as_array()
                .unwrap()
                .iter()
                .find(is_it)
                .unwrap()["status"];
            asked += usize::from(theirs["status"] != "skipped" && status != "skipped");
            if status == "pass" || status == "fail" {
                decided += 1;
                assert_eq!(*status, theirs["status"], "{}: {theirs}", answer.name);
            }
        }
    }
    assert!(decided * 100 >= asked * 70, "{decided} of {asked}");
}

#[test]
fn the_sample_policy_forbids_open_files_and_unknown_accounts() {
    let folder = Folder::with_samples();
    for (payload, findings) in [
        (
            "#!/bin/sh\ntouch /opt/a\nchmod 666 /opt/a\n",
            &["policy/violated@3"][..],
        ),
        ("#!/bin/sh\nchmod o+w /etc/passwd\n", &["policy/violated@2"]),
        (
            "#!/bin/sh\ninstall -m 1666 /dev/null /opt/a\n",
            &["policy/violated@2"],
        ),
        (
            "#!/bin/sh\ninstall -d -m 1777 /opt/a\nuseradd deploy\n",
            &[],
        ),
        (
            "#cloud-config\nusers:\n- default\n- mallory\n",
            &["policy/violated@4"],
        ),
        (
            "variant: fcos\nversion: 1.5.0\npasswd:\n  users: [{name: mallory}]\n",
            &["policy/violated@4"],
        ),
    ] {
        folder.write("f", payload);
        assert_eq!(
            folder.brief("f --policy samples/machine/policy.yaml"),
            findings,
            "{payload}"
        );
        assert_eq!(
            folder
                .run("pack f --policy samples/machine/policy.yaml")
                .code,
            findings.len() as i32
        );
    }
}

#[test]
fn a_policy_about_something_else_is_refused() {
    Folder::with(&[("f", CONFIG), ("policy.yaml", "properties: {files: false}")])
        .run("validate f --policy policy.yaml")
        .says(2, &["policy.yaml", "the state has no `files`"]);
}
