use serde_json::json;

use crate::support::*;

#[test]
fn each_limit_is_exact_to_the_byte() {
    for (provider, largest, limit, fails) in [
        ("aws", 16_384, 16_384, true),
        ("aws-launch-configuration", 16_383, 21_847, true),
        ("openstack", 49_149, 65_535, true),
        ("azure", 65_535, 87_380, true),
        ("gcp", 262_144, 262_144, true),
        ("hetzner", 32_768, 32_768, true),
        ("oracle", 24_000, 32_000, true),
        ("kubevirt", 2_048, 2_048, true),
        ("digitalocean", 65_536, 65_536, false),
        ("exoscale", 24_573, 32_767, false),
    ] {
        let measure = |length| {
            Folder::new().pipe(
                &format!("size-check --provider {provider} --format json"),
                "-".repeat(length),
            )
        };
        let (at, over) = (measure(largest).ok().json(), measure(largest + 1));
        let result = &at["results"][0];
        assert_eq!(
            [&result["headroom"], &result["limit"], &result["status"]],
            [&json!(0), &json!(limit), &json!("near")],
            "{provider}"
        );
        assert_eq!(
            (over.code, &over.json()["results"][0]["headroom"]),
            (i32::from(fails), &json!(-1)),
            "{provider}"
        );
    }
}

#[test]
fn base64_is_the_apis_own_only_when_it_holds_user_data() {
    let bytes = |flags: &str, text: &str| {
        Folder::new()
            .pipe(
                &format!("size-check --limit 999 --format json {flags}"),
                text,
            )
            .ok()
            .json()["results"][0]["bytes"]
            .clone()
    };
    assert_eq!(bytes("", &base64(CONFIG)), CONFIG.len());
    assert_eq!(bytes("--raw", &base64(CONFIG)), base64(CONFIG).len());
    assert_eq!(bytes("", &base64("just some words")), 20);
    assert_eq!(bytes("", "{\"ignition\": broken"), 19);
    let sent = Folder::new()
        .pipe(
            "size-check --provider hetzner --format json",
            base64(gzip(CONFIG)),
        )
        .ok()
        .json();
    assert_eq!(sent["results"][0]["counted"], base64(gzip(CONFIG)).len());
}

#[test]
fn heats_additions_count() {
    let folder = Folder::with(&[("a.sh", format!("#!/bin/sh\n# {}\n", noise(45_000)))]);
    folder
        .run("size-check a.sh --provider nova")
        .says(0, &["near"]);
    folder
        .run("size-check a.sh --provider heat")
        .says(1, &["6,486 that Heat adds"]);
    folder
        .run("size-check a.sh --provider nova --warn-at 95")
        .ok()
        .hides("near");
    folder.run("size-check a.sh").says(0, &["over", "kubevirt"]);
}

#[test]
fn the_advice_names_a_size_that_is_really_reached() {
    let folder = Folder::with(&[("a.sh", long_script(30_000))]);
    let reached = folder.run("compress a.sh").ok().bytes.len();
    let advice = folder
        .run("size-check a.sh --provider aws")
        .says(1, &["which fits"])
        .stdout;
    let (_, rest) = advice.split_once("at most ").unwrap();
    let promised: usize = rest
        .split(' ')
        .next()
        .unwrap()
        .replace(',', "")
        .parse()
        .unwrap();
    assert!(
        (reached..reached * 5 / 4).contains(&promised),
        "{reached} {promised}"
    );
}

#[test]
fn the_breakdown_ranks_by_compressed_cost() {
    let config = format!(
        "#cloud-config\nwrite_files:\n- {{path: /dull, content: {}}}\n- {{path: /dense, content: {}}}\n",
        "a".repeat(50_000),
        noise(3000)
    );
    let report = Folder::new()
        .pipe("size-check --breakdown --format json", config)
        .ok()
        .json();
    assert_eq!(
        (
            &report["breakdown"][0]["name"],
            &report["breakdown"][0]["bytes"]
        ),
        (&json!("/dense"), &json!(3000))
    );
}
