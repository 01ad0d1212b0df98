//! A secret appears in no output, whatever its name, once its origin marks it.

use serde_json::json;

use crate::support::*;

const WORD: &str = "planted";
/// Each is a fault where it lands, or stands on a line with one.
const VALUES: [&str; 4] = ["*planted7", "one planted two", "a/planted&b", "Planted"];

/// The places where a value may turn up, with `@` for it.
const CONFIGS: [&str; 4] = [
    "#cloud-config\ntimezone: @\n",
    "#cloud-config\nwrite_files:\n- {path: '/etc/@', permissions: 0644, content: '@'}\nruncmd:\n- apt-get install @\n",
    "#cloud-config\nusers:\n- name: x@\n  sudo: @ ALL\n",
    "#!/bin/bash\nsudo su\nenrol --as=@\nyum install git\n",
];

fn indented(text: &str, depth: usize) -> String {
    text.lines()
        .map(|line| format!("{:depth$}{line}\n", ""))
        .collect()
}

type Files = Vec<(&'static str, String)>;

/// The files of a host that marks `value` as secret and puts it into `config`, and the flags that it needs.
fn hosts(config: &str, value: &str) -> Vec<(Files, Option<String>)> {
    let with = |placeholder: &str, depth| indented(&config.replace('@', placeholder), depth);
    let terraform = |head: &str, expression: &str| {
        format!(
            "{head}resource \"aws_instance\" \"a\" {{\n  user_data = <<-E\n{}  E\n}}\n",
            with(&format!("${{{expression}}}"), 4)
        )
    };
    let marked = "variable \"v\" {\n  sensitive = true\n}\n";
    let tfvars = format!("v = {}\n", json!(value));
    let stack = format!(
        "AWSTemplateFormatVersion: '2010-09-09'\nParameters:\n  v: {{Type: String, NoEcho: true}}\nResources:\n  A:\n    Type: AWS::EC2::Instance\n    Properties:\n      UserData:\n        Fn::Base64: !Sub |\n{}",
        with("${v}", 10)
    );
    let heat = format!(
        "heat_template_version: 2018-08-31\nparameters:\n  v: {{type: string, hidden: true}}\nresources:\n  a:\n    type: OS::Nova::Server\n    properties:\n      user_data_format: RAW\n      user_data:\n        str_replace:\n          params: {{VALUE: {{get_param: v}}}}\n          template: |\n{}",
        with("VALUE", 12)
    );
    let resource = json!({"type": "aws_instance", "values": {"user_data": with(value, 0)}, "sensitive_values": {"user_data": true}});
    let plan = json!({"format_version": "1.2", "terraform_version": "1.9.0", "planned_values": {"root_module": {"resources": [resource]}}});
    let given = Some(format!("v={value}"));
    vec![
        (
            vec![
                ("main.tf", terraform(marked, "var.v")),
                ("terraform.tfvars", tfvars.clone()),
            ],
            None,
        ),
        (
            vec![("main.tf", terraform(marked, "upper(var.v)"))],
            given.clone(),
        ),
        (
            vec![(
                "main.tf",
                terraform("", &format!("sensitive({})", json!(value))),
            )],
            None,
        ),
        (
            vec![
                ("main.tf", terraform("variable \"v\" {}\n", "var.v")),
                ("secrets.auto.tfvars", tfvars),
            ],
            None,
        ),
        (
            vec![
                ("main.tf", terraform("", "file(\"${path.module}/token\")")),
                ("token", value.into()),
            ],
            None,
        ),
        (vec![("stack.yaml", stack)], given.clone()),
        (vec![("heat.yaml", heat)], given),
        (vec![("plan.json", plan.to_string())], None),
        (
            vec![("user-data.tftpl", with("${api_token}", 0))],
            Some(format!("api_token={value}")),
        ),
    ]
}

#[track_caller]
fn assert_hidden(run: &Run) {
    let said = format!("{}{}", run.stdout, run.stderr);
    assert!(!said.to_lowercase().contains(WORD), "{said}");
}

#[test]
fn a_marked_value_is_in_no_output_of_any_host() {
    let (mut random, mut shown) = (fastrand::Rng::with_seed(23), 0);
    for (config, value) in CONFIGS
        .into_iter()
        .flat_map(|config| VALUES.map(|value| (config, value)))
    {
        for (files, variable) in hosts(config, value) {
            let folder = Folder::with(&files);
            folder.write("other", CONFIG);
            let name = files[0].0;
            let run = |line: &str| {
                let given = variable.iter().flat_map(|assignment| ["--var", assignment]);
                folder.call(&Vec::from_iter(line.split(' ').chain(given)), "")
            };
            let format = ["json", "github", "sarif"][random.usize(..3)];
            for flags in [
                "--format human",
                &format!("--format {format}"),
                "--diff --unsafe-fixes",
            ] {
                assert_hidden(&run(&format!("validate {name} {flags}")));
            }
            assert_hidden(&run(&format!("size-check {name} --breakdown --limit 1")));
            let open = run(&format!("validate {name} --show-secrets")).stdout;
            shown += usize::from(open.to_lowercase().contains(WORD));
            if name.ends_with(".tftpl") {
                assert_hidden(&run(&format!("pack {name} -o out")));
            }
            if variable.is_some() {
                continue;
            }
            let format = ["human", "json"][random.usize(..2)];
            for command in [
                "inspect",
                "inspect --merged",
                "inspect --boot",
                "diff other",
            ] {
                assert_hidden(&folder.run(&format!("{command} {name} --format {format}")));
            }
        }
    }
    assert!(shown > 60, "only {shown} reports had the value to hide");
}

#[test]
fn a_plan_keeps_a_sensitive_change_to_itself() {
    let side =
        |word: &str| json!({"user_data": format!("#cloud-config\nruncmd: [enrol {word}]\n")});
    let plan = |marks| {
        let change = json!({"actions": ["update"], "before": side("old"), "after": side(WORD), "after_sensitive": marks});
        json!({"format_version": "1.2", "resource_changes": [{"address": "a.b", "change": change}]})
            .to_string()
    };
    for marks in [json!({"user_data": true}), json!(true)] {
        let run = |flags: &str| {
            Folder::new().pipe(&format!("diff --plan - {flags}"), plan(marks.clone()))
        };
        run("").says(1, &["a.b", "sensitive"]).hides(WORD);
        run("--format json").says(1, &[]).hides(WORD);
        run("--show-secrets").says(1, &[WORD]);
    }
}

#[test]
fn a_file_whose_name_says_so_is_masked_whole() {
    for (path, is_secret) in [
        ("/etc/a/db_password", true),
        ("/etc/ssl/a.key", true),
        ("/run/secrets/a", true),
        ("/etc/motd", false),
        ("/etc/a/token.sh", false),
    ] {
        for text in [
            format!(
                "#cloud-config\nwrite_files:\n- {{path: {path}, permissions: 0600, content: {WORD}}}\n"
            ),
            format!("#cloud-config\nruncmd:\n- echo {WORD} >{path}\n"),
            format!(
                "variant: fcos\nversion: 1.5.0\nstorage: {{files: [{{path: {path}, mode: 600, contents: {{inline: {WORD}}}}}]}}\n"
            ),
            ignition(
                "3.4.0",
                json!([{"path": path, "contents": {"source": format!("data:,{WORD}")}}]),
            ),
        ] {
            let folder = Folder::with(&[
                ("new", text.clone()),
                ("old", text.replace(WORD, "a")),
                ("none", CONFIG.into()),
            ]);
            let lines = [
                "diff old new",
                "diff none new",
                "inspect --merged new",
                "inspect --boot new",
                "validate new",
            ];
            let shows = |line: &&str| folder.run(line).stdout.contains(WORD);
            assert_eq!(lines.iter().any(shows), !is_secret, "{text}");
        }
    }
}

#[test]
fn the_neighbours_on_a_line_of_json_are_not_shown() {
    let data = json!({"a": WORD, "userdata": "#cloud-config\nruncmds: [date]\n", "z": WORD});
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "stringData": data}).to_string();
    let without = secret.replace("userdata", "b").replace("#cloud-config", "");
    Folder::new()
        .pipe("validate -", &secret)
        .says(1, &["runcmds"])
        .hides(WORD);
    Folder::new().pipe("validate -", without).hides(WORD);
}

#[cfg(unix)]
#[test]
fn a_patch_leaves_out_the_secrets_around_it_and_still_applies() {
    let text = format!("#cloud-config\npassword: {WORD}\nruncmds: [date]\n");
    let folder = Folder::with(&[("f", &text)]);
    folder
        .run("validate --diff f")
        .says(1, &["+runcmd:"])
        .hides(WORD);
    folder
        .shell("userdata validate --diff f | patch -p0 --fuzz=0")
        .ok();
    assert_eq!(folder.text("f"), text.replace("runcmds", "runcmd"));

    folder.write(
        "g",
        format!("#cloud-config\nruncmd:\n- echo password: {WORD} >'/a'\n"),
    );
    folder
        .run("validate --diff --unsafe-fixes g")
        .says(1, &[])
        .hides(WORD);
    folder
        .run("validate --format json g")
        .says(1, &[])
        .hides(WORD);
    folder
        .run("validate --diff --unsafe-fixes --show-secrets g")
        .says(1, &[WORD]);
}

#[test]
fn a_usage_error_does_not_repeat_its_value() {
    let folder = Folder::with(&[("f", CONFIG)]);
    folder
        .run(&format!("validate f --var a:{WORD}"))
        .says(2, &["--var"])
        .hides(WORD);
    folder
        .run(&format!(
            "generate pointer --url https://a f --header A={WORD}"
        ))
        .says(2, &["--header"])
        .hides(WORD);
    let text = format!("#cloud-config\na: {WORD}\n");
    for (key, value) in [
        ("parts", json!([text])),
        ("parts", json!(text)),
        ("files", json!([text])),
        ("files", json!(text)),
    ] {
        let query = json!({key: value.to_string()}).to_string();
        folder.pipe("terraform", query).says(2, &[key]).hides(WORD);
    }
}

#[test]
fn a_secret_of_short_words_stays_hidden_when_it_is_split_or_escaped() {
    let config = "#cloud-config\nruncmd:\n- enrol Xk9&mP2;vL7\n";
    let module = |head: &str, expression: &str| {
        format!(
            "{head}\nresource \"aws_instance\" \"a\" {{\n  user_data = \"#cloud-config\\nruncmd:\\n- enrol ${{{expression}}}\\n\"\n}}\n"
        )
    };
    let marked = "variable \"v\" {\n  sensitive = true\n  default = \"Xk9&mP2;vL7\"\n}";
    let encoded = json!({"type": "azurerm_linux_virtual_machine", "values": {"custom_data": base64(config)}, "sensitive_values": {"custom_data": true}});
    let instance = json!({"attributes": {"user_data": config}, "sensitive_attributes": [[{"type": "get_attr", "value": "user_data"}]]});
    for (name, text) in [
        ("main.tf", module(marked, "var.v")),
        ("main.tf", module(marked, "jsonencode([var.v])")),
        ("main.tf", module("locals { api_token = \"Xk9&mP2;vL7\" }", "local.api_token")),
        ("main.tf", module("locals { db = { password = \"Xk9&mP2;vL7\" } }", "local.db.password")),
        ("plan.json", json!({"format_version": "1.2", "terraform_version": "1.9.0", "planned_values": {"root_module": {"resources": [encoded]}}}).to_string()),
        ("terraform.tfstate", json!({"terraform_version": "1.9.0", "resources": [{"instances": [instance]}]}).to_string()),
        ("outputs.json", json!({"a": {"sensitive": true, "value": config}}).to_string()),
        ("piped.yaml", "#cloud-config\nruncmd:\n- echo root:Xk9-mP2 | chpasswd\n".into()),
        ("a.bu", "variant: fcos\nversion: 1.5.0\nstorage: {files: [{path: /etc/a, contents: {local: secrets/a}}]}\n".into()),
    ] {
        let folder = Folder::with(&[(name, &text[..]), ("secrets/a", "Xk9-mP2"), ("other", CONFIG)]);
        let open = folder.run(&format!("inspect --merged --show-secrets {name}"));
        assert!(open.stdout.contains("mP2"), "{text}");
        for command in ["inspect --merged", "inspect --boot", "diff other"] {
            folder.run(&format!("{command} {name}")).hides("Xk9").hides("mP2");
        }
    }
}

#[test]
fn a_secret_stays_hidden_under_a_misspelt_key_and_in_a_damaged_settings_file() {
    let folder = Folder::with(&[("a.yaml", "#cloud-config\npasword: Zqx6Hunter\n")]);
    folder
        .run("validate a.yaml")
        .says(1, &["`password`"])
        .hides("Zqx6");
    folder.write(
        ".userdata.yaml",
        "version: 1\nvars: \"db_password=Zqx8Hunter\"\n",
    );
    folder
        .run("validate a.yaml")
        .says(2, &["vars", "line 2"])
        .hides("Zqx8");
}
