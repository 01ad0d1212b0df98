use serde_json::json;

use crate::support::*;

fn changes(old: impl AsRef<[u8]>, new: impl AsRef<[u8]>) -> Vec<String> {
    let folder = Folder::with(&[("old", old.as_ref()), ("new", new.as_ref())]);
    let run = folder.run("diff old new --format json");
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    let report = run.json();
    let changes = report["changes"].as_array().unwrap().iter().map(|c| {
        format!(
            "{} {} {}",
            text(&c["action"]),
            text(&c["part"]),
            text(&c["path"])
        )
    });
    let changes: Vec<_> = changes.map(|line| line.trim_end().to_owned()).collect();
    assert_eq!(run.code, i32::from(!changes.is_empty()));
    changes
}

fn named(parts: &[(&str, &str)]) -> String {
    let headers: Vec<_> = parts
        .iter()
        .map(|(name, _)| format!("Content-Disposition: attachment; filename={name}\n"))
        .collect();
    mime(
        &headers
            .iter()
            .zip(parts)
            .map(|(headers, (_, body))| (headers.as_str(), *body))
            .collect::<Vec<_>>(),
    )
}

#[test]
fn encodings_are_no_difference() {
    let plain = "#cloud-config\nwrite_files:\n- {path: /a, content: hi}\nfqdn: a\n";
    let encoded = "#cloud-config\nfqdn: 'a' # why\nwrite_files:\n- {path: /a, content: aGk=, encoding: b64}\n";
    assert_eq!(
        changes(
            plain,
            base64(gzip(mime(&[(
                "Content-Type: text/cloud-config\n",
                encoded
            )])))
        ),
        [""; 0]
    );
    let file = |contents| ignition("3.2.0", json!([{"path": "/a", "contents": contents}]));
    let packed =
        json!({"source": format!("data:;base64,{}", base64(gzip("a b"))), "compression": "gzip"});
    assert_eq!(
        changes(file(json!({"source": "data:,a%20b"})), file(packed)),
        [""; 0]
    );
}

#[test]
fn parts_are_added_removed_and_moved() {
    let [a, b, c, d] = [
        ("a.yaml", CONFIG),
        ("b.sh", "#!/bin/b"),
        ("c.sh", "#!/bin/c"),
        ("d.sh", "#!/bin/d"),
    ];
    assert_eq!(
        changes(named(&[a, b, c]), named(&[a, b, d])),
        ["removed c.sh", "added d.sh"]
    );
    assert_eq!(
        changes(named(&[a, b, c]), named(&[b, c, a])),
        ["moved a.yaml"]
    );
}

#[test]
fn configs_differ_by_key_and_files_by_line() {
    let config = |name: &str, middle: &str| {
        format!(
            "#cloud-config\nfqdn: {name}\nwrite_files:\n- {{path: /a, encoding: b64, content: {}}}\n",
            base64(format!("1\n{middle}\n3\n"))
        )
    };
    let folder = Folder::with(&[("old", config("a", "two")), ("new", config("b", "deux"))]);
    folder.run("diff old new").says(
        1,
        &[
            "~ fqdn: a → b",
            "write_files[/a].content",
            "-two",
            "+deux",
            "size: ",
        ],
    );
}

#[test]
fn a_changed_secret_is_reported_and_not_shown() {
    for text in [
        "#cloud-config\npassword: SECRET\n",
        "#!/bin/sh\nexport API_TOKEN=SECRET\n",
        "#cloud-config\nchpasswd: {list: ['a:SECRET']}\n",
    ] {
        let folder = Folder::with(&[
            ("old", text.replace("SECRET", "hunter2-old")),
            ("new", text.replace("SECRET", "hunter2-new")),
            ("none", String::new()),
        ]);
        for line in [
            "diff old new",
            "diff old new --format json",
            "diff none new",
        ] {
            folder.run(line).says(1, &["********"]).hides("hunter2");
        }
        folder
            .run("diff old new --show-secrets")
            .says(1, &["hunter2-old", "hunter2-new"]);
    }
}

#[test]
fn a_plan_shows_each_argument_under_its_address() {
    let (old, new) = (
        base64(gzip(CONFIG)),
        base64(gzip(CONFIG.replace("web", "db"))),
    );
    let resource = |address: &str, change| json!({"address": address, "type": address.rsplit('.').nth(1), "mode": "managed", "change": change});
    let plan = json!({"format_version": "1.2", "resource_changes": [
        resource("module.a.module.b.aws_launch_template.x", json!({"actions": ["update"], "before": {"user_data": old}, "after": {"user_data": new}})),
        resource("linode_instance.x", json!({"actions": ["delete", "create"], "replace_paths": [["metadata"]],
            "before": {"metadata": [{"user_data": old}]}, "after": {"metadata": [{"user_data": new}]}})),
        resource("google_compute_instance.x", json!({"actions": ["update"], "before": {"metadata": {"user-data": CONFIG}}, "after": {}, "after_unknown": {"metadata": {"user-data": true}}})),
        resource("digitalocean_droplet.x", json!({"actions": ["create", "delete"], "before": {"user_data": "a".repeat(40)}, "after": {"user_data": "b".repeat(40)}})),
        resource("aws_instance.same", json!({"actions": ["update"], "before": {"user_data": CONFIG}, "after": {"user_data": CONFIG}})),
    ]});
    let words = [
        "module.a.module.b.aws_launch_template.x user_data: updated in place",
        "hostname: web → db",
        "replaces the resource",
        "unknown until apply",
        "only as a hash",
    ];
    Folder::new()
        .pipe("diff --plan -", plan.to_string())
        .says(1, &words)
        .hides("aws_instance.same");
    Folder::new()
        .pipe(
            "diff --plan -",
            r#"{"format_version": "1.2", "planned_values": {}}"#,
        )
        .says(0, &["no user-data"]);
    Folder::new()
        .pipe("diff --plan -", "{}")
        .says(1, &["not a plan"]);
}
