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
