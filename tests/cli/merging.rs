use serde_json::json;

use crate::support::*;

const FIRST: &str = "#cloud-config\nhostname: a\nruncmd: [a1, a2]\napt: {proxy: a, conf: a}\n";
const SECOND: &str = "#cloud-config\nhostname: b\nruncmd: [b1]\napt: {proxy: b}\n";

#[test]
fn the_merged_view_is_cloud_inits() {
    let both = json!({"proxy": "a", "conf": "a"});
    for (setting, hostname, runcmd, apt) in [
        ("", "b", json!(["b1"]), json!({"proxy": "b"})),
        (
            "list(append)+dict(no_replace,recurse_list)+str()",
            "a",
            json!(["a1", "a2", "b1"]),
            both.clone(),
        ),
        (
            "list()+dict(recurse_list)",
            "a",
            json!(["b1", "a2"]),
            both.clone(),
        ),
        (
            "LIST(Prepend) + dict(recurse-list,recurse_str)+str(append)",
            "ab",
            json!(["b1", "a1", "a2"]),
            json!({"proxy": "ab", "conf": "a"}),
        ),
        ("list(append)", "a", json!(["a1", "a2"]), both.clone()),
        ("list+dict", "a", json!(["a1", "a2"]), both.clone()),
    ] {
        let payload = mime(&[("", FIRST), (&format!("Merge-Type: {setting}\n"), SECOND)]);
        assert_eq!(
            Folder::new().merged(payload.as_bytes()),
            json!({"hostname": hostname, "runcmd": runcmd, "apt": apt}),
            "{setting}"
        );
    }
}

#[test]
fn the_merged_view_shows_what_bad_framing_does() {
    let message = |text: &str| {
        Folder::new()
            .merged(mime(&[("", &format!("#cloud-config\nfinal_message: {text}"))]).as_bytes())
    };
    assert_eq!(
        [message("é"), message("日")],
        [json!({}), json!({"final_message": "\\u65e5"})]
    );
    Folder::new()
        .pipe("inspect --merged", format!("---\n{FIRST}"))
        .says(0, &["{}", "syntax/header"]);
}

#[test]
fn a_required_key_may_come_from_another_part_but_must_come() {
    let folder = Folder::with(&[
        ("mode", "#cloud-config\npower_state: {mode: halt}\n"),
        ("delay", "#cloud-config\npower_state: {delay: 5}\n"),
    ]);
    folder.run("pack mode delay --merge --strict").ok();
    folder
        .run("pack delay delay --merge")
        .says(1, &["needs `mode`"]);
}

#[test]
fn a_patch_applies_whole_or_not_at_all() {
    let runcmd = |more: &str| {
        let patch = format!(
            "#cloud-config-jsonp\n[{{\"op\": \"add\", \"path\": \"/runcmd/-\", \"value\": \"p\"}}{more}]"
        );
        Folder::new().merged(mime(&[("", FIRST), ("", &patch)]).as_bytes())["runcmd"].clone()
    };
    assert_eq!(runcmd(""), json!(["a1", "a2", "p"]));
    assert_eq!(
        runcmd(r#", {"op": "remove", "path": "/absent"}"#),
        json!(["a1", "a2"])
    );
}

#[test]
fn the_merged_view_names_the_part_of_each_key_and_item() {
    let folder = Folder::with(&[("a.yaml", FIRST), ("b.yaml", SECOND)]);
    let packed = folder
        .run("pack a.yaml b.yaml --merge-type list(append)+dict(recurse_list)")
        .ok()
        .bytes;
    folder.pipe("inspect --merged", packed).says(
        0,
        &["hostname: a  # a.yaml", "- a2  # a.yaml", "- b1  # b.yaml"],
    );
}

#[test]
fn a_replaced_list_is_counted_and_both_places_are_named() {
    let early = format!("{FIRST}merge_how: list(append)+dict(recurse_list)\n");
    let folder = Folder::with(&[
        ("a.yaml", FIRST),
        ("b.yaml", SECOND),
        ("early.yaml", &early),
    ]);
    folder
        .run("validate --together a.yaml b.yaml")
        .says(0, &["loses 2 items", "b.yaml:3:1", "a.yaml:3:1"]);
    folder
        .run("validate --together early.yaml b.yaml")
        .says(0, &["does not carry over"]);
    assert_eq!(folder.brief("a.yaml b.yaml"), [""; 0]);
    assert_eq!(folder.brief("--together a.yaml a.yaml"), [""; 0]);
}

#[test]
fn pack_merge_appends_lists_and_lets_the_last_scalar_win() {
    let awkward =
        "#cloud-config\nruncmd: ['yes', '0644', '12:30', '52:54:00:12:34:56', '2031-01-02', '=']\n";
    let template = "## template: jinja\n#cloud-config\nfqdn: {{ v1.region }}\n";
    let folder = Folder::with(&[("a", FIRST), ("b", SECOND), ("c", awkward), ("t", template)]);
    let packed = folder
        .run("pack a b c --merge --strict")
        .says(0, &["note[merge/override]"])
        .hides("MIME");
    let runcmd = json!([
        "a1",
        "a2",
        "b1",
        "yes",
        "0644",
        "12:30",
        "52:54:00:12:34:56",
        "2031-01-02",
        "="
    ]);
    assert_eq!(
        folder.merged(&packed.bytes),
        json!({"hostname": "b", "runcmd": runcmd, "apt": {"proxy": "b", "conf": "a"}})
    );
    let around = folder.run("pack a t b --merge").ok().bytes;
    assert_eq!(folder.pipe("unpack --part t", &around).stdout, template);
    assert_eq!(folder.merged(&around)["runcmd"], json!(["a1", "a2", "b1"]));
}

#[test]
fn profiles_hide_each_other_and_user_data_lies_over_vendor_data() {
    let profile = |key: &str, text: &str| format!("  cloud-init.{key}-data: {}\n", json!(text));
    let both = format!(
        "config:\n{}{}",
        profile("user", SECOND),
        profile("vendor", FIRST)
    );
    let folder = Folder::with(&[
        ("a", format!("config:\n{}", profile("user", FIRST))),
        ("b", both.clone()),
    ]);
    assert_eq!(
        folder.merged(both.as_bytes()),
        json!({"hostname": "b", "runcmd": ["b1"], "apt": {"proxy": "b", "conf": "a"}})
    );
    assert_eq!(
        folder.brief("--together a b"),
        ["lxd/hidden@2", "lxd/vendor-data-replaced@3"]
    );
    assert_eq!(
        folder.parts(both.as_bytes(), "filename"),
        ["cloud-init.user-data", "cloud-init.vendor-data"]
    );
}

#[test]
fn every_lxd_shape_is_recognised() {
    let config = json!({"user.user-data": "#cloud-config\nx: 1\n"});
    for shape in [
        json!([{"name": "a", "config": {}}, {"name": "b", "config": config}]),
        json!({"architecture": "x86_64", "profiles": ["default"], "config": config}),
        json!({"name": "a", "config": {}, "expanded_config": config}),
        json!({"config": {"user.user-data": "the server's"}, "profiles": [{"name": "a", "config": config}]}),
    ] {
        for text in [shape.to_string(), serde_yaml::to_string(&shape).unwrap()] {
            Folder::new()
                .pipe("validate -", text)
                .says(1, &["unknown key `x`", "1 error"]);
        }
    }
}

#[test]
fn only_parts_for_the_same_instance_can_clash() {
    let rules = |first: &str, second: &str| {
        let parts = [(first, "a"), (second, "b")]
            .map(|(key, item)| format!("#cloud-config\n{key}\nruncmd: [{item}]\n"));
        Folder::with(&[("a", &parts[0]), ("b", &parts[1])]).brief("--together a b")
    };
    assert_eq!(rules("launch-index: 0", "launch-index: 1"), [""; 0]);
    assert_eq!(
        rules("launch-index: 1", "launch-index: 1"),
        ["merge/replaced@3"]
    );
    assert_eq!(rules("", "launch-index: 1"), ["merge/replaced@3"]);
}
