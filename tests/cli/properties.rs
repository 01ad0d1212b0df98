//! Seeded property tests. `tests/interop/` holds those that need PyYAML, Python's `email` or a real consumer.

use fastrand::Rng;
use serde_json::json;

use crate::support::*;

const PIECES: [&str; 30] = [
    "\n",
    "\n",
    "\n\n",
    " ",
    "  ",
    "\t",
    "--+_",
    "--+_--\n",
    "=",
    "=\n",
    "=41",
    "é",
    "日本",
    "😀",
    "MIME-Version: 1.0",
    "From ",
    "#",
    ": ",
    "- ",
    "'",
    "\"",
    "\\",
    "%",
    "yes",
    "0644",
    "\u{85}",
    "\u{2028}",
    "---\n",
    "word",
    "echo a\n",
];

fn text(random: &mut Rng) -> String {
    (0..random.usize(..40))
        .map(|_| {
            PIECES[random.usize(..PIECES.len())].repeat(if random.u8(..40) == 0 { 300 } else { 1 })
        })
        .collect()
}

#[test]
fn unpack_of_pack_is_the_identity() {
    for seed in 0..60 {
        let (random, folder) = (&mut Rng::with_seed(seed), Folder::new());
        let bodies: Vec<_> = (0..random.usize(1..5))
            .map(|_| {
                format!(
                    "#!/bin/sh\n{}{}",
                    text(random),
                    ["", "\r"][random.usize(..2)]
                )
            })
            .collect();
        bodies
            .iter()
            .enumerate()
            .for_each(|(index, body)| folder.write(&format!("in/{index}.sh"), body));
        let flags = ["", "--gzip", "--mime --base64", "--gzip --provider ibm"][random.usize(..4)];
        let packed = folder
            .run(&format!("pack in {flags} --allow shell"))
            .ok()
            .bytes;
        folder.pipe("unpack -o out", &packed).ok();
        let parts = files_below(&folder.path("out"))
            .into_iter()
            .filter(|path| !path.ends_with("parts.yaml"));
        assert_eq!(
            parts
                .map(|path| std::fs::read_to_string(path).unwrap())
                .collect::<Vec<_>>(),
            bodies,
            "seed {seed}"
        );
        assert_eq!(
            folder.run("pack out --allow shell").ok().bytes,
            packed,
            "seed {seed}"
        );
    }
}

#[test]
fn compression_and_minifying_keep_every_file() {
    for seed in 0..30 {
        let random = &mut Rng::with_seed(seed);
        let content = |random: &mut Rng| {
            if random.u8(..4) == 0 {
                (0..random.usize(..3000)).map(|_| random.u8(..)).collect()
            } else {
                text(random).into_bytes()
            }
        };
        let contents: Vec<Vec<u8>> = (0..random.usize(1..8)).map(|_| content(random)).collect();
        let files = contents
            .iter()
            .enumerate()
            .map(|(index, bytes)| (format!("/opt/{index}"), base64(gzip(bytes))));
        let for_ignition = files.clone().map(|(path, data)| json!({"path": path, "contents": {"source": format!("data:;base64,{data}"), "compression": "gzip"}}));
        let for_cloud_init: Vec<_> = files
            .map(|(path, data)| json!({"path": path, "encoding": "gz+b64", "content": data}))
            .collect();
        for config in [
            ignition("3.2.0", for_ignition.collect()),
            format!("#cloud-config\n{}", json!({"write_files": for_cloud_init})),
        ] {
            let folder = Folder::new();
            let packed = folder.pipe("compress --minify", &config).ok().bytes;
            assert!(
                packed.len() <= config.len() || config.starts_with('#'),
                "seed {seed}"
            );
            folder.pipe("unpack -o out --files", packed).ok();
            for (index, bytes) in contents.iter().enumerate() {
                assert_eq!(
                    &folder.read(&format!("out/files/opt/{index}")),
                    bytes,
                    "seed {seed}"
                );
            }
        }
    }
}

/// The probes assert that spans lie inside their sources, and that what we write reads back.
#[test]
fn mutants_of_the_samples_break_no_invariant() {
    let root = std::path::Path::new(ROOT);
    let seeds = [
        "samples/cloud-init",
        "samples/ignition",
        "samples/lxd",
        "samples/heat",
        "samples/hosts",
        "samples/machine",
        "samples/terraform",
        "tests/cli/fuzz-findings",
    ]
    .map(|name| files_below(&root.join(name)));
    let mut inputs: Vec<Vec<u8>> = seeds
        .concat()
        .iter()
        .map(|path| std::fs::read(path).unwrap())
        .collect();
    inputs.push(
        Folder::with_samples()
            .run("pack samples/cloud-init")
            .ok()
            .bytes,
    );
    let random = &mut Rng::with_seed(7);
    for round in 0..1500 {
        let mut bytes = inputs[round % inputs.len()].clone();
        for _ in 0..(round / inputs.len()).min(random.usize(1..5)) {
            let at = random.usize(..=bytes.len());
            let piece = [
                PIECES[random.usize(..PIECES.len())],
                "${a}",
                "{{",
                "[",
                "&a ",
                "*a",
                "|",
            ][random.usize(..7)];
            bytes.splice(at..bytes.len().min(at + random.usize(..4)), piece.bytes());
        }
        userdata::probe::yaml(&bytes);
        userdata::probe::json(&bytes);
        userdata::probe::host(&bytes);
        userdata::probe::shell(&bytes);
        userdata::probe::contents(&bytes);
        userdata::probe::payload(&bytes);
        userdata::probe::machine(&bytes);
    }
}

/// The samples, and the right example of each rule.
fn sound_texts() -> Vec<String> {
    let root = std::path::Path::new(ROOT);
    let read = |folder| {
        files_below(&root.join(folder))
            .into_iter()
            .map(|path| std::fs::read_to_string(path).unwrap())
    };
    let mut texts: Vec<String> = read("samples").collect();
    for page in read("src/diagnostic/explanations") {
        let examples = page
            .split("\n### ")
            .filter_map(|section| section.split("```text\n").nth(2)?.split("```").next());
        texts.extend(examples.map(str::to_owned));
    }
    texts
}

#[test]
fn any_value_of_a_clean_config_may_become_a_hole() {
    let folder = Folder::new();
    let mut count = 0;
    for (number, text) in sound_texts().iter().enumerate() {
        let is_config = text.starts_with("#cloud-config\n") || text.starts_with("variant:");
        if !is_config || !folder.pipe("validate", text).stdout.contains("no problems") {
            continue;
        }
        for value in userdata::probe::values(text.as_bytes())
            .into_iter()
            .filter(|value| !value.is_empty())
        {
            let end = value.start + text[value.clone()].trim_end().len();
            let name = format!("holes/{number}-{}.yaml", value.start);
            folder.write(
                &name,
                format!("{}${{value}}{}", &text[..value.start], &text[end..]),
            );
            count += 1;
        }
    }
    assert!(count > 100, "{count}");
    let findings = folder.findings("holes");
    let alarms = findings.iter().filter(|found| found["severity"] != "note");
    let said = |found: &serde_json::Value| {
        format!(
            "{}\n{}",
            found["message"],
            folder.text(found["file"].as_str().unwrap())
        )
    };
    assert_eq!(alarms.map(said).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn every_span_of_every_sample_leads_back_to_its_text() {
    let mut words = 0;
    for text in sound_texts() {
        for saved in [
            text.clone(),
            text.replace('\n', "\r\n"),
            base64(gzip(&text)),
        ] {
            words += userdata::probe::spans(saved.as_bytes());
        }
    }
    assert!(words > 5000, "{words}");
}
