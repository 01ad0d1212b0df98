use serde_json::json;

use crate::support::*;

fn gzipped_file(path: &str, content: &[u8]) -> serde_json::Value {
    json!({"path": path, "contents": {"compression": "gzip", "source": format!("data:;base64,{}", base64(gzip(content)))}})
}

fn many_files() -> String {
    ignition(
        "3.3.0",
        (0..30)
            .map(|number| {
                gzipped_file(
                    &format!("/opt/{number}"),
                    long_script(800 + 40 * number).as_bytes(),
                )
            })
            .collect(),
    )
}

#[test]
fn ignition_gets_a_merge_wrapper_and_is_never_wrapped_twice() {
    let folder = Folder::with(&[("a.ign", many_files())]);
    let once = folder
        .run("compress a.ign --provider aws")
        .says(0, &["under the aws limit"]);
    assert_eq!(
        (
            &once.json()["ignition"]["version"],
            &once.json()["ignition"]["config"]["merge"][0]["compression"]
        ),
        (&json!("3.1.0"), &json!("gzip"))
    );
    assert_eq!(folder.pipe("compress", &once.bytes).ok().bytes, once.bytes);
    folder.pipe("diff a.ign -", &once.bytes).ok();
    assert_eq!(
        folder.pipe("unpack --ignition", &once.bytes).ok().json()["storage"]["files"]
            .as_array()
            .unwrap()
            .len(),
        30
    );
}

#[test]
fn ignition_is_gzipped_only_where_it_can_read_that() {
    let folder = Folder::with(&[("a.ign", many_files())]);
    assert!(
        gunzip(
            &folder
                .run("compress a.ign --provider akamai")
                .ok()
                .hides("warning")
                .bytes
        )
        .starts_with(b"{")
    );
    folder
        .run("compress a.ign --provider vmware")
        .says(0, &["guestinfo.ignition.config.data.encoding"]);
    folder
        .run("compress a.ign --raw-gzip")
        .says(0, &["only on Akamai and VMware"]);
}

#[test]
fn a_small_config_never_grows() {
    let small = ignition(
        "3.4.0",
        json!([{"path": "/opt/a", "contents": {"source": "data:,a"}}]),
    );
    assert_eq!(Folder::new().pipe("compress", &small).ok().stdout, small);
}

#[test]
fn an_incompressible_file_stays_outside_the_wrapper() {
    let mut random = fastrand::Rng::with_seed(1);
    let blob: Vec<u8> = std::iter::repeat_with(|| random.u8(..))
        .take(40_000)
        .collect();
    let texts =
        (0..30).map(|number| gzipped_file(&format!("/opt/{number}"), long_script(900).as_bytes()));
    let folder = Folder::with(&[(
        "a.ign",
        ignition(
            "3.3.0",
            [gzipped_file("/opt/blob", &blob)]
                .into_iter()
                .chain(texts)
                .collect(),
        ),
    )]);
    let packed = folder.run("compress a.ign").ok();
    assert!(packed.stdout.contains(&base64(&blob)[..4000]) && packed.stdout.contains("H4sI"));
    folder.pipe("diff a.ign -", &packed.bytes).ok();
}

#[test]
fn what_a_later_merge_can_see_is_kept() {
    let child = format!(
        "{}  \n",
        ignition(
            "3.1.0",
            json!([{"path": "/opt/c", "contents": {"source": "data:,c", "compression": ""}}])
        )
    );
    let children = json!([
        {"source": format!("data:;base64,{}", base64(&child)), "verification": {"hash": format!("sha256-{}", sha256(&child))}},
        {"source": "https://example.com/later.ign"},
    ]);
    let files = json!([{"path": "/opt/a", "contents": {"source": format!("data:;base64,{}", base64(long_script(9000)))}}]);
    let config = json!({"ignition": {"version": "3.1.0", "config": {"merge": children}}, "storage": {"files": files}});
    let folder = Folder::new();
    let packed = folder.pipe("compress", config.to_string()).ok().bytes;
    folder.pipe("validate --strict -", &packed).ok();
    let opened = folder.pipe("unpack --ignition", &packed).ok().json();
    assert_eq!(
        opened["ignition"]["config"]["merge"][0]["verification"],
        children[0]["verification"]
    );
    assert_eq!(
        opened["storage"]["files"][0]["contents"].get("compression"),
        None,
        "the remote child would inherit it"
    );
}

#[test]
fn each_platform_gets_a_form_that_it_can_deliver() {
    let folder = Folder::with(&[("a.sh", long_script(20_000))]);
    for (provider, start) in [
        ("hetzner", "H4sI"),
        ("gcp", "H4sI"),
        ("digitalocean", "MIME"),
        ("lxd", "MIME"),
        ("heat", "#!"),
    ] {
        let packed = folder
            .run(&format!("compress a.sh --provider {provider}"))
            .ok();
        assert!(
            packed.stdout.starts_with(start) && (start == "#!" || packed.bytes.len() < 6000),
            "{provider}"
        );
        folder
            .pipe(
                &format!("validate --strict --provider {provider} -"),
                &packed.bytes,
            )
            .ok();
        folder.pipe("diff a.sh -", &packed.bytes).ok();
    }
    folder
        .run("compress a.sh --provider gcp")
        .says(0, &["user-data-encoding"]);
    assert_eq!(
        gunzip(
            &folder
                .pipe("compress", base64(gzip(gzip(folder.read("a.sh")))))
                .ok()
                .bytes
        ),
        folder.read("a.sh")
    );
}

#[test]
fn minify_decodes_files_and_leaves_scripts_and_templates_alone() {
    let file = format!("{}  # indented\n\n", long_script(4000));
    let config = format!(
        "#cloud-config\n# why\nwrite_files:\n  - path: /opt/a\n    encoding: b64\n    content: {}\n",
        base64(&file)
    );
    let others = [
        ("b.sh", "#!/bin/sh\n# why\n"),
        (
            "c.yaml",
            "## template: jinja\n#cloud-config\n# why\nfqdn:   {{ v1.region }}\n",
        ),
    ];
    let folder = Folder::with(&[("a.yaml", config.as_str()), others[0], others[1]]);
    folder
        .run("pack a.yaml b.sh c.yaml --minify --gzip -o out")
        .ok();
    assert_eq!(
        folder.merged(&folder.read("out"))["write_files"],
        json!([{"path": "/opt/a", "content": file}])
    );
    folder.run("unpack out --part a.yaml").ok().hides("why");
    others.iter().for_each(|(name, text)| {
        assert_eq!(
            folder.run(&format!("unpack out --part {name}")).stdout,
            *text
        )
    });
}

#[test]
fn damage_stops_it_unless_forced() {
    let folder = Folder::with(&[("a.yaml", "#cloud-config\na: [\n"), ("b.txt", "hello\n")]);
    folder
        .run("compress a.yaml")
        .says(1, &["syntax/yaml", "--force"]);
    folder
        .pipe(
            "compress",
            r#"{"ignition": {"version": "3.0.0"}, "storage": []}"#,
        )
        .says(1, &["must be a mapping"]);
    folder.run("compress b.txt").says(1, &["not recognised"]);
    assert_eq!(
        gunzip(&folder.run("compress a.yaml --force").ok().bytes),
        folder.read("a.yaml")
    );
}
