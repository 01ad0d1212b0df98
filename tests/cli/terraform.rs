use serde_json::{Value, json};

use crate::support::*;

fn ask(folder: &Folder, query: Value) -> Run {
    folder.pipe("terraform", query.to_string())
}

#[test]
fn the_result_is_what_the_command_line_gives() {
    let folder = Folder::with(&[("a.yaml", CONFIG), ("b.sh", "#!/bin/sh\n")]);
    let parts = json!([{"content": CONFIG, "filename": "a.yaml", "content_type": "text/cloud-config"}, {"content": "#!/bin/sh\n", "filename": "b.sh", "content_type": null}, {"content": ""}]);
    let packed = folder.run("pack a.yaml b.sh --gzip").ok().bytes;
    let expected = json!({
        "base64": base64(&packed), "text": "", "sha256": sha256(&packed), "bytes": packed.len().to_string(),
        "limit": "16384", "headroom": (16_384 - packed.len()).to_string(), "warnings": "",
    });
    for (key, inputs) in [("parts", parts), ("files", json!(["a.yaml", "b.sh"]))] {
        assert_eq!(
            ask(&folder, json!({key: inputs.to_string(), "gzip": "true", "provider": "aws", "strict": "false"}))
                .ok()
                .json(),
            expected
        );
    }
}

#[test]
fn each_command_answers() {
    let (folder, packed) = (Folder::new(), base64(gzip(CONFIG)));
    assert_eq!(
        ask(
            &folder,
            json!({"command": "unpack", "content_base64": packed})
        )
        .ok()
        .json()["text"],
        CONFIG
    );
    assert_eq!(
        ask(
            &folder,
            json!({"command": "size-check", "content": CONFIG, "limit": "145"})
        )
        .ok()
        .json()["headroom"],
        "100"
    );
    assert_eq!(
        ask(&folder, json!({"command": "compress", "content": CONFIG}))
            .ok()
            .json()["text"],
        ""
    );
    let warned = ask(
        &folder,
        json!({"command": "validate", "content": "#cloud-config\napt_update: true\n"}),
    )
    .ok()
    .json();
    assert!(
        warned["warnings"]
            .as_str()
            .unwrap()
            .starts_with("content:2:1: warning[schema/deprecated]")
    );
    ask(
        &folder,
        json!({"command": "size-check", "content": CONFIG, "limit": "10"}),
    )
    .says(1, &["over the custom limit"]);
}

#[test]
fn errors_are_plain_text_that_names_the_place() {
    let parts = json!([{"content": CONFIG}, {"content": "#cloud-config\nruncmds: [a]\n", "filename": "app.yaml"}]);
    for (query, code, words) in [
        (
            json!({"parts": parts.to_string()}),
            1,
            "app.yaml:2:1: error[schema/unknown-key]",
        ),
        (
            json!({"content": CONFIG, "provder": "aws"}),
            2,
            "did you mean `provider`?",
        ),
        (json!({"content": CONFIG, "provider": "awss"}), 2, "aws"),
        (
            json!({"content": CONFIG, "output": "file"}),
            2,
            "unknown query key `output`",
        ),
        (json!({"parts": r#"[{"contents": "a"}]"#}), 2, "contents"),
        (json!({}), 2, "no input"),
    ] {
        assert_eq!(
            ask(&Folder::new(), query)
                .says(code, &[words])
                .hides("\x1b")
                .stdout,
            ""
        );
    }
}

#[test]
fn each_option_of_a_command_is_a_key_of_its_query() {
    // These say where and how output goes, which the result decides here.
    let not_keys = [
        "output",
        "format",
        "files",
        "list",
        "breakdown",
        "color",
        "help",
    ];
    // A query searches no folder, and has `vars` for all of `--var`.
    let not_keys = [&not_keys[..], &["include", "exclude", "var"]].concat();
    // A plan has no instance yet, and must not depend on which other programs are installed.
    let not_keys = [&not_keys[..], &["instance-data", "shellcheck"]].concat();
    // Nor may it change files.
    let not_keys = [
        &not_keys[..],
        &["fix", "diff", "unsafe-fixes", "write-baseline"],
    ]
    .concat();
    for name in ["pack", "compress", "validate", "size-check", "unpack"] {
        let mut definition = userdata::command();
        definition.build();
        let options = definition.find_subcommand(name).unwrap().get_arguments();
        let mut query = json!({"command": name, "content": CONFIG});
        for option in options.filter_map(|option| option.get_long()) {
            if !not_keys.contains(&option) {
                query[option.replace('-', "_")] = json!("");
            }
        }
        assert!(query.as_object().unwrap().len() > 6, "{query}");
        ask(&Folder::new(), query).ok();
    }
}

#[test]
fn options_that_exclude_each_other_are_refused() {
    for (mut query, words) in [
        (json!({"gzip": "true", "no_gzip": "true"}), "`no_gzip`"),
        (json!({"gzip": "false", "raw_gzip": "true"}), "`raw_gzip`"),
        (
            json!({"merge": "true", "merge_type": "dict()"}),
            "`merge_type`",
        ),
        (
            json!({"command": "unpack", "part": "1", "ignition": "true"}),
            "`ignition`",
        ),
        (
            json!({"command": "unpack", "heat_metadata": "add"}),
            "needs `ignition`",
        ),
        (
            json!({"command": "validate", "type": "yaml"}),
            "cloud-config",
        ),
        (json!({"select": "0"}), "from 1"),
    ] {
        query["content"] = json!(CONFIG);
        ask(&Folder::new(), query).says(2, &[words]);
    }
}

#[test]
fn a_query_takes_variables_files_and_folders() {
    let folder = Folder::with_samples();
    let (web, vars) = (r#"["samples/web"]"#, r#"{"domain": "a.example.com"}"#);
    let command =
        "pack samples/web --var domain=a.example.com --file samples/README.md:/etc/a,b:0600";
    let query =
        json!({"files": web, "vars": vars, "file": r#"["samples/README.md:/etc/a,b:0600"]"#});
    assert_eq!(
        ask(&folder, query).ok().json()["text"],
        folder.run(command).stdout
    );
    ask(
        &folder,
        json!({"command": "unpack", "files": web, "vars": vars}),
    )
    .says(0, &["fqdn: a.example.com"]);
    ask(
        &folder,
        json!({"file": r#"["samples/README.md:/etc/a"]"#, "for": "ignition"}),
    )
    .says(0, &["overwrite"]);
    ask(
        &folder,
        json!({"command": "convert", "to": "butane", "content": "#!/bin/sh\nid\n"}),
    )
    .says(0, &["variant: fcos"]);
    ask(&folder, json!({"files": web, "vars": r#"["Zk3vq8"]"#}))
        .says(2, &["`vars` must be"])
        .hides("Zk3vq8");
}

#[test]
fn validate_knows_what_a_call_of_the_module_does_to_its_fragments() {
    let folder = Folder::with_samples();
    folder.write("t/a.yaml", "#cloud-config\npackages: [a]\n");
    folder.write("t/b.yaml", "#cloud-config\npackages: [b]\n");
    folder.write("t/c.yaml.tftpl", "#cloud-config\nfqdn: ${name}\n");
    for (arguments, code) in [
        (r#"files = ["a.yaml", "b.yaml"]"#, 1),
        ("files = [\"a.yaml\", \"b.yaml\"]\nmerge = true", 0),
        ("files = [\"c.yaml.tftpl\"]\nvars = { name = \"a\" }", 0),
    ] {
        let call = format!(
            "module \"user_data\" {{\nsource = \"../samples/terraform/module\"\n{arguments}\n}}\n"
        );
        folder.write("t/main.tf", call);
        folder
            .run("validate --strict . --include t/**")
            .says(code, &[]);
    }
}
