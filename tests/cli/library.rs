//! The library gives what the command gives, from memory alone.

use userdata::{
    ErrorKind, Input, MeasureRequest, PackRequest, Severity, UnpackRequest, ValidateRequest,
};

use crate::support::*;

/// The files below a folder, named from it.
fn inputs(folder: &Folder, below: &str) -> Vec<Input> {
    let input = |path: std::path::PathBuf| {
        let name = path
            .strip_prefix(folder.path(""))
            .unwrap()
            .to_str()
            .unwrap();
        Input::new(name, folder.read(name))
    };
    let mut inputs: Vec<Input> = files_below(&folder.path(below))
        .into_iter()
        .map(input)
        .collect();
    inputs.sort_by(|one, other| one.name.cmp(&other.name));
    inputs
}

fn rules(request: &ValidateRequest) -> Vec<String> {
    let findings = userdata::validate(request).unwrap().findings;
    findings
        .into_iter()
        .filter(|found| found.severity > Severity::Note)
        .map(|found| found.rule)
        .collect()
}

#[test]
fn pack_gives_the_bytes_of_the_command() {
    type Setting = fn(&mut PackRequest);
    let settings: [(&str, Setting); 7] = [
        ("", |_| {}),
        ("--provider aws", |it| it.provider = Some("aws".into())),
        ("--limit 5000", |it| it.limit = Some(5000)),
        ("--gzip --base64", |it| {
            (it.gzip, it.base64) = (Some(true), true)
        }),
        ("--merge", |it| it.merge = true),
        ("--minify --minify-scripts", |it| {
            (it.minify, it.minify_scripts) = (true, true)
        }),
        ("--no-gzip --limit 9 --force", |it| {
            (it.gzip, it.limit, it.force) = (Some(false), Some(9), true)
        }),
    ];
    let folder = Folder::with_samples();
    for sample in ["samples/cloud-init", "samples/ignition", "samples/butane"] {
        let (files, fragments): (Vec<_>, _) = inputs(&folder, sample)
            .into_iter()
            .partition(|it| it.name.contains("files"));
        for (flags, set) in settings {
            let mut request = PackRequest::new(fragments.clone());
            request.files.clone_from(&files);
            set(&mut request);
            let expected = folder.run(&format!("pack {sample} {flags}")).ok().bytes;
            assert!(
                userdata::pack(&request).unwrap().bytes == expected,
                "{sample} {flags}"
            );
        }
    }
}

#[test]
fn validate_gives_the_findings_of_the_command() {
    let folder = Folder::with_samples();
    let all = inputs(&folder, "samples");
    let mut total = 0;
    for (index, input) in all.iter().enumerate() {
        let mut request = ValidateRequest::new([input.clone()]);
        request.files = [&all[..index], &all[index + 1..]].concat();
        let validation = userdata::validate(&request).unwrap();
        let run = folder.run(&format!("validate --format json {}", input.name));
        let ours: Vec<_> = validation
            .findings
            .iter()
            .map(|it| serde_json::json!([it.rule, it.file, it.line, it.column]))
            .collect();
        let theirs: Vec<_> = run.json()["diagnostics"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| serde_json::json!([it["rule"], it["file"], it["line"], it["column"]]))
            .collect();
        assert_eq!(ours, theirs, "{}", input.name);
        assert_eq!(validation.passes, run.code == 0, "{}", input.name);
        total += ours.len();
    }
    assert!(total > 2);
}

#[test]
fn the_options_of_validate_take_effect() {
    let config = |name, text| Input::new(name, format!("#cloud-config\n{text}\n"));
    let mut request =
        ValidateRequest::new([config("a", "runcmd: [date]"), config("b", "runcmd: [id]")]);
    assert_eq!(rules(&request), [""; 0]);
    request.together = true;
    assert_eq!(rules(&request), ["merge/replaced"]);
    assert!(userdata::validate(&request).unwrap().passes);
    request.strict = true;
    assert!(!userdata::validate(&request).unwrap().passes);
    request.allow = vec!["merge".into()];
    assert!(userdata::validate(&request).unwrap().passes);

    let mut request = ValidateRequest::new([config("a", "apt_update: true")]);
    assert_eq!(rules(&request), ["schema/deprecated"]);
    request.kind = Some("ignition".into());
    assert_eq!(rules(&request), ["syntax/json"]);
}

#[test]
fn no_input_leads_to_a_real_file() {
    let folder = Folder::with(&[("real.yaml", "#cloud-config\nruncmds: []\n")]);
    let real = folder.path("real.yaml");
    let main = format!("resource \"aws_instance\" \"a\" {{ user_data = file({real:?}) }}");
    let validation =
        userdata::validate(&ValidateRequest::new([Input::new("main.tf", main)])).unwrap();
    assert_eq!(
        (validation.sites_checked, validation.sites_not_checked),
        (0, 1)
    );

    // The tests run in the folder of this file.
    let butane = "variant: fcos\nversion: 1.5.0\nstorage: {files: [{path: /etc/a, contents: {local: Cargo.toml}}]}\n";
    assert_eq!(
        rules(&ValidateRequest::new([Input::new("a.bu", butane)])),
        ["schema/local-file"]
    );
}

#[test]
fn an_error_says_whether_the_data_or_the_request_is_at_fault() {
    let error = userdata::pack(&PackRequest::new([Input::new(
        "a",
        "#cloud-config\nruncmds: []\n",
    )]))
    .unwrap_err();
    assert_eq!(error.kind, ErrorKind::Data);
    assert!(
        error
            .to_string()
            .starts_with("a:2:1: error[schema/unknown-key]"),
        "{error}"
    );

    let cut = Input::new("a", &gzip(CONFIG)[..20]);
    assert_eq!(
        userdata::unpack(&UnpackRequest::new(cut)).unwrap_err().kind,
        ErrorKind::Data
    );

    let config = || Input::new("a", CONFIG);
    let mut unknown_kind = ValidateRequest::new([config()]);
    unknown_kind.kind = Some("yaml".into());
    for (error, words) in [
        (
            userdata::validate(&ValidateRequest::new([])).unwrap_err(),
            "`inputs` is empty",
        ),
        (
            userdata::validate(&unknown_kind).unwrap_err(),
            "`cloud-config`",
        ),
        (
            userdata::pack(&PackRequest::new([])).unwrap_err(),
            "`fragments` is empty",
        ),
        (
            userdata::pack(&PackRequest::new([config(), config()])).unwrap_err(),
            "two inputs",
        ),
        (
            userdata::pack(&PackRequest::new([Input::new("", CONFIG)])).unwrap_err(),
            "no file name",
        ),
        (
            userdata::measure(&MeasureRequest::new(config(), "awz")).unwrap_err(),
            "`aws`",
        ),
    ] {
        assert!(
            error.kind == ErrorKind::Request && error.message.contains(words),
            "{error:?}"
        );
    }
}

#[test]
fn unpack_gives_each_part_decoded() {
    let folder = Folder::with_samples();
    let fragments = inputs(&folder, "samples/cloud-init");
    for flags in ["--gzip --base64", "--gzip --provider digitalocean"] {
        let payload = folder
            .run(&format!("pack samples/cloud-init {flags}"))
            .ok()
            .bytes;
        let unpacked =
            userdata::unpack(&UnpackRequest::new(Input::new("user-data", payload))).unwrap();
        assert!(
            unpacked
                .parts
                .iter()
                .map(|part| &part.bytes)
                .eq(fragments.iter().map(|it| &it.bytes)),
            "{flags}"
        );
        assert_eq!(
            unpacked.parts[2].filename.as_deref(),
            Some("z01-30-install.sh")
        );
        assert_eq!(unpacked.parts[2].content_type, "text/x-shellscript");
    }
}

#[test]
fn measure_counts_in_the_unit_of_the_platform() {
    let measured = |provider| {
        userdata::measure(&MeasureRequest::new(
            Input::new("a", vec![b'#'; 30_000]),
            provider,
        ))
        .unwrap()
    };
    let (aws, nova) = (measured("aws"), measured("nova"));
    assert_eq!(
        (aws.fits, aws.headroom, aws.help.is_some()),
        (false, Some(-13_616), true)
    );
    assert_eq!(
        (nova.fits, nova.counted, nova.limit),
        (true, 40_000, Some(65_535))
    );
}

#[test]
fn a_caller_with_a_small_stack_survives_deep_nesting() {
    let deep = format!("#cloud-config\nruncmd: {}", "[".repeat(10_000));
    let check = move || rules(&ValidateRequest::new([Input::new("a", deep)]));
    let thread = std::thread::Builder::new()
        .stack_size(64 << 10)
        .spawn(check);
    assert_eq!(thread.unwrap().join().unwrap(), ["size/input-limit"]);
}
