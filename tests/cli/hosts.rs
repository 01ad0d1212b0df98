//! User-data inside CloudFormation, Heat, Kubernetes and other files.

use serde_json::json;

use crate::support::*;

fn indented(text: &str, depth: usize) -> String {
    text.lines()
        .map(|line| format!("{}{line}\n", " ".repeat(depth)))
        .collect()
}

fn stack(user_data: &str) -> String {
    format!(
        "Parameters: {{Name: {{}}}}\nResources:\n  A:\n    Type: AWS::EC2::Instance\n    Properties:\n      UserData:\n{}",
        indented(user_data, 8)
    )
}

fn heat(rest: &str) -> String {
    format!(
        "heat_template_version: 2021-04-16\nresources:\n  a:\n    type: OS::Nova::Server\n    properties:\n      user_data_format: RAW\n      user_data: {rest}\n"
    )
}

/// The text in a file of each host.
fn in_each_host(text: &str) -> Vec<String> {
    let pieces: Vec<&str> = text.split_inclusive('\n').collect();
    let resource = json!({"Type": "AWS::EC2::Instance", "Properties": {"UserData": {"Fn::Base64": {"Fn::Join": ["", pieces]}}}});
    vec![
        format!("resource \"aws_instance\" \"a\" {{\n  user_data = <<-END\n{}  END\n}}\n", indented(text, 4)), stack(&format!("Fn::Base64: !Sub |\n{}", indented(text, 2))),
        format!("{:#}", json!({"Resources": {"A": resource}})),
        heat(&format!("|\n{}", indented(text, 8))),
        format!("apiVersion: kubevirt.io/v1\nkind: VirtualMachine\nspec:\n  volumes:\n  - cloudInitNoCloud:\n      userData: |\n{}", indented(text, 8)),
        format!("- launch:\n    boot: |\n{}", indented(text, 6)),
        json!({"format_version": "1.0", "terraform_version": "1", "values": {"root_module": {"resources": [{"values": {"user_data": text}}]}}}).to_string(),
    ]
}

/// Each finding's rule, and the word that it points at.
fn pointed_at(text: &str) -> Vec<(String, String)> {
    let word = |found: &serde_json::Value| {
        let [line, column] =
            ["line", "column"].map(|key| found[key].as_u64().unwrap() as usize - 1);
        text.lines()
            .nth(line)
            .unwrap()
            .chars()
            .skip(column)
            .take_while(|c| c.is_alphanumeric() || *c == '_')
            .collect()
    };
    let name = if text.starts_with("resource") {
        "f.tf"
    } else {
        "f.yaml"
    };
    Folder::with(&[(name, text)])
        .findings(name)
        .iter()
        .map(|found| (found["rule"].to_string(), word(found)))
        .collect()
}

#[test]
fn a_config_in_any_host_gives_the_same_findings_on_the_same_text() {
    let lines = [
        "runcmds: [a]",
        "apt_update: true",
        "password: hunter2",
        "power_state:\n  mode: restart",
        "final_message: é",
        "users: [default, {name: app}]\nwrite_files:\n- path: /a\n  owner: app",
    ];
    let random = &mut fastrand::Rng::with_seed(3);
    for _ in 0..8 {
        let mut chosen = lines.to_vec();
        random.shuffle(&mut chosen);
        let text = format!("#cloud-config\n{}\n", chosen[..3].join("\n"));
        let expected = pointed_at(&text);
        assert!(!expected.is_empty());
        for host in in_each_host(&text) {
            assert_eq!(pointed_at(&host), expected, "{host}");
        }
    }
}

#[test]
fn nothing_is_said_of_an_unknown_value_until_it_is_given() {
    let folder = Folder::with(&[
        (
            "f",
            stack(
                "Fn::Base64: !Sub |\n  #cloud-config\n  power_state: {mode: ${Name}}\n  runcmd:\n  ${Name}\n  fqdn: a",
            ),
        ),
        ("g", stack("Fn::Base64: !Ref Name")),
    ]);
    assert_eq!(folder.brief("f g"), [""; 0]);
    let sites = &folder.run("validate --format json f g").json()["sites"];
    assert_eq!([&sites[0]["checked"], &sites[1]["checked"]], [true, false]);
    folder.run("validate f --var Name=").says(1, &["`mode`"]);
}

#[test]
fn each_arm_of_a_condition_is_checked() {
    let text = stack(
        "Fn::If:\n- One\n- Fn::Base64: \"#cloud-config\\nfirst: 1\"\n- Fn::If: [Two, !Base64 \"#cloud-config\\nsecond: 1\", !Ref AWS::NoValue]",
    );
    assert_eq!(
        Folder::with(&[("f", text)]).brief("f"),
        ["schema/unknown-key@9", "schema/unknown-key@10"]
    );
}

#[test]
fn a_file_is_checked_once_through_its_template_and_never_outside_the_search() {
    let template = |file: &str| {
        heat(&format!(
            "{{str_replace: {{template: {{get_file: {file}}}, params: {{UP: {{get_param: up}}, UPPER: fine}}}}}}"
        ))
    };
    let config = "#cloud-config\npackage_update: UP\nhostname: UPPER\nruncmds: []\n";
    let folder = Folder::with(&[
        ("r/a.yaml", template("user-data").as_str()),
        ("r/b.yaml", &template("../outside")),
        ("r/user-data", config),
        ("outside", config),
    ]);
    assert_eq!(folder.brief("r"), ["schema/unknown-key@4"]);
    assert_eq!(folder.brief("r/b.yaml"), ["schema/unknown-key@4"]);
}

#[test]
fn configs_that_hold_each_other_end() {
    let text = heat(
        "{get_resource: b}\n  b:\n    type: OS::Heat::MultipartMime\n    properties:\n      parts: [{config: {get_resource: b}}, {config: {get_resource: b}}]",
    );
    Folder::with(&[("f", text)])
        .run("validate --list f")
        .says(0, &["not checked"]);
}

#[test]
fn a_config_that_is_written_as_structure_is_checked_at_its_keys() {
    let folder = Folder::with(&[
        (
            "a",
            "heat_template_version: 1\nresources:\n  a:\n    type: OS::Heat::CloudConfig\n    properties:\n      cloud_config:\n        package_update: {get_param: a}\n        pakages: [a]\n",
        ),
        (
            "b",
            "apiVersion: v1\nkind: KubeadmConfig\nspec:\n  files:\n  - path: /a\n    encoding: base64\n    content: plain text\n",
        ),
        (
            "c",
            "apiVersion: machineconfiguration.openshift.io/v1\nkind: MachineConfig\nspec:\n  config:\n    ignition: {version: 3.2.0}\n    storage:\n      files: [{path: a, mode: 0644}]\n",
        ),
    ]);
    assert_eq!(
        folder.brief("a b c"),
        [
            "schema/unknown-key@8",
            "boot/content-encoding@7",
            "schema/invalid-value@7"
        ]
    );
}

#[test]
fn a_value_is_followed_into_a_local_module_and_a_circle_ends() {
    let folder = Folder::with(&[
        (
            "main.tf",
            "locals {\n  a = local.a\n  boot = \"#cloud-config\\n${yamlencode({ runcmds = [local.a] })}\"\n}\nmodule \"m\" {\n  source = \"./m\"\n  user_data = local.boot\n}\n",
        ),
        (
            "m/main.tf",
            "variable \"user_data\" {}\nresource \"aws_launch_template\" \"a\" {\n  user_data = base64encode(var.user_data)\n}\n",
        ),
    ]);
    assert_eq!(folder.brief("."), ["schema/unknown-key@3"]);
    assert_eq!(folder.brief("m/main.tf"), [""; 0]);
}

#[test]
fn a_template_is_packed_with_its_variables_or_refused_by_name() {
    let template = "#cloud-config\nhostname: ${name}\npackages:\n%{ for each in tools ~}\n- ${each}\n%{ endfor ~}\nruncmd: ['echo $${A}']\n";
    let folder = Folder::with(&[
        ("t", template),
        ("a.tfvars", "tools = [\"git\"]\n"),
        ("a.yaml", "tools: [git]\n"),
        ("a.json", "{\"tools\": [\"git\"]}"),
    ]);
    for file in ["a.tfvars", "a.yaml", "a.json"] {
        assert_eq!(
            folder
                .run(&format!("pack t --var-file {file} --var name=web"))
                .ok()
                .stdout,
            "#cloud-config\nhostname: web\npackages:\n- git\nruncmd: ['echo ${A}']\n"
        );
    }
    folder
        .run("pack t --var-file a.yaml")
        .says(1, &["`name`", "line 2"]);
    folder
        .run("pack t --var-file t")
        .says(2, &["`name = value`"]);
}

#[test]
fn the_other_commands_take_a_site_of_a_host_file() {
    let resource =
        |text: &str| format!("resource \"aws_instance\" \"a\" {{\n  user_data = \"{text}\"\n}}\n");
    let folder = Folder::with(&[(
        "main.tf",
        resource("#!/bin/sh\\n${var.line}\\n") + &resource("#cloud-config\\n"),
    )]);
    assert_eq!(
        folder.run("unpack main.tf --select 2").ok().stdout,
        "#cloud-config\n"
    );
    folder
        .run("unpack main.tf")
        .says(1, &["not known before launch"]);
    folder.run("inspect main.tf").says(0, &["line 2", "script"]);
    assert_eq!(
        folder
            .run("size-check main.tf --var line=date --format json")
            .json()["results"][0]["bytes"],
        15
    );
}

#[test]
fn a_value_is_followed_through_outputs_instances_and_fallbacks() {
    let config = "#cloud-config\nruncmds: []\n";
    for (rest, value) in [
        (
            "module \"m\" {\n  source = \"./m\"\n}",
            "module.m.texts[each.key]",
        ),
        (
            "variable \"given\" {}",
            "coalesce(var.given, file(\"${path.module}/a-1.txt\"))",
        ),
        ("", "file(\"${path.module}/a-${count.index}.txt\")"),
        (
            "data \"template_file\" \"t\" {\n  for_each = toset([\"1\"])\n  template = file(\"a-${each.key}.txt\")\n}",
            "data.template_file.t[each.key].rendered",
        ),
        (
            "data \"template_file\" \"t\" {\n  count = var.n\n  template = file(\"a-1.txt\")\n}",
            "join(\"\", data.template_file.t.*.rendered)",
        ),
    ] {
        let folder = Folder::with(&[
            (
                "main.tf",
                format!("resource \"aws_instance\" \"a\" {{\n  user_data = {value}\n}}\n{rest}\n")
                    .as_str(),
            ),
            (
                "m/main.tf",
                "output \"texts\" {\n  value = { for key in var.keys : key => file(\"${path.module}/../a-1.txt\") }\n}\n",
            ),
            ("a-1.txt", config),
        ]);
        assert_eq!(folder.brief("main.tf"), ["schema/unknown-key@2"], "{value}");
    }
}

#[test]
fn a_message_and_gzip_are_held_to_the_limit_of_their_resource() {
    let random = &mut fastrand::Rng::with_seed(1);
    let noise: String = std::iter::repeat_with(|| random.alphanumeric())
        .take(15_000)
        .collect();
    for (parts, gzip, expected) in [(1, false, 0), (2, false, 1), (2, true, 0)] {
        let blocks = "  part { content = file(\"a.sh\") }\n".repeat(parts);
        let main = format!(
            "resource \"aws_launch_template\" \"a\" {{\n  user_data = data.cloudinit_config.c.rendered\n}}\ndata \"cloudinit_config\" \"c\" {{\n  gzip = {gzip}\n{blocks}}}\n"
        );
        let folder = Folder::with(&[
            ("main.tf", main),
            ("a.sh", format!("#!/bin/sh\n# {noise}\n")),
        ]);
        assert_eq!(folder.brief("main.tf"), vec!["size/over-limit@2"; expected]);
    }
    let more: String = std::iter::repeat_with(|| random.alphanumeric())
        .take(30_000)
        .collect();
    let main = format!(
        "resource \"aws_launch_template\" \"a\" {{\n  user_data = base64gzip(\"#!/bin/sh\\n# {more}\")\n}}\n"
    );
    assert_eq!(
        Folder::with(&[("main.tf", main)]).brief("main.tf"),
        ["size/over-limit@2"]
    );
}

#[test]
fn a_fault_counts_when_every_variant_with_its_text_has_it() {
    let main = |line: &str| {
        format!(
            "resource \"aws_instance\" \"a\" {{\n  user_data = <<END\n#cloud-config\nhostname: a\n%{{ if var.a }}\n{line}\n%{{ endif }}\nfqdn: a\nfqdn: b\nEND\n}}\n"
        )
    };
    assert_eq!(
        Folder::with(&[("main.tf", main("hostname: b"))]).brief("main.tf"),
        ["boot/duplicate-key@6", "boot/duplicate-key@9"]
    );
}

#[test]
fn a_cloud_config_counts_in_any_file_that_a_resource_uploads() {
    let main = "resource \"proxmox_virtual_environment_file\" \"a\" {\n  source_raw {\n    data = \"#cloud-config\\nruncmds: []\"\n  }\n}\nresource \"local_file\" \"b\" {\n  content = templatefile(\"other\", {})\n}\n";
    assert_eq!(
        Folder::with(&[("main.tf", main), ("other", "${missing}")]).brief("."),
        ["schema/unknown-key@3"]
    );
}

#[test]
fn the_settings_give_variables_and_a_flag_wins() {
    let folder = Folder::with(&[
        (
            "f",
            stack("Fn::Base64: !Sub |\n  #cloud-config\n  power_state: {mode: ${Name}}").as_str(),
        ),
        (".userdata.yaml", "vars: {Name: restart}\n"),
    ]);
    folder.run("validate f").says(1, &["`restart`"]);
    folder.run("validate f --var Name=reboot").ok();
}

#[test]
fn a_file_that_rain_embeds_is_checked() {
    let folder = Folder::with(&[
        (
            "f",
            stack("Fn::Base64:\n  Fn::Sub: !Rain::Embed a").as_str(),
        ),
        ("a", "#cloud-config\nruncmds: [${Name}]\n"),
    ]);
    assert_eq!(folder.brief("f"), ["schema/unknown-key@2"]);
}

#[test]
fn a_template_file_takes_its_variables_from_a_block_too() {
    let main = r#"
data "template_file" "a" {
  template = "${file("${path.module}/a.tpl")}"
  vars {
    mode = "restart"
  }
}
resource "aws_instance" "a" {
  user_data = "${data.template_file.a.rendered}"
}
"#;
    let template = "#cloud-config\npower_state: {mode: ${mode}}\n";
    let folder = Folder::with(&[("main.tf", main), ("a.tpl", template)]);
    folder
        .run("validate .")
        .says(1, &["`restart`"])
        .hides("not passed");
}

#[test]
fn no_way_through_a_template_takes_conditions_that_exclude_each_other() {
    let main = r#"
resource "aws_instance" "a" {
  user_data = templatefile("a.tpl", { role = var.role, flags = var.flags })
}
"#;
    // These use up the ways that are tried.
    let others: String = (0..5)
        .map(|n| format!("%{{ if flags.f{n} }}# {n}%{{ endif }}\n"))
        .collect();
    for (second, expected) in [
        (r#"role == "db""#, &[][..]),
        (r#"role != "web""#, &[]),
        (r#"role == "web""#, &["unit/refused@10"]),
    ] {
        let template = format!(
            r#"#cloud-config
write_files:
  - path: /etc/systemd/system/a.service
    content: |
      [Service]
%{{ if role == "web" ~}}
      ExecStart=/bin/web
%{{ endif ~}}
%{{ if {second} ~}}
      ExecStart=/bin/db
%{{ endif ~}}
{others}"#
        );
        let folder = Folder::with(&[("main.tf", main), ("a.tpl", &template)]);
        assert_eq!(folder.brief("."), expected, "{second}");
    }
}

fn conditional(body: &str) -> Folder {
    let variables =
        String::from_iter((0..80).map(|number| format!("variable \"v{number}\" {{}}\n")));
    let module = format!(
        "{variables}resource \"aws_instance\" \"a\" {{\n  user_data = <<E\n#cloud-config\n{body}E\n}}\n"
    );
    Folder::with(&[("main.tf", module)])
}

fn block(condition: &str, then: &str, otherwise: &str) -> String {
    format!("%{{ if {condition} ~}}\n{then}\n%{{ else ~}}\n{otherwise}\n%{{ endif ~}}\n")
}

#[test]
fn a_fault_in_any_arm_of_many_conditions_is_reported() {
    for (fault, rule) in [
        ("- a: b: c", "syntax/yaml"),
        ("- {a: b}", "schema/wrong-type"),
    ] {
        for planted in 0..14 {
            let arm = |number| if number == planted { fault } else { "- date" };
            let blocks = (0..7).map(|number| {
                block(
                    &format!("var.v{number}"),
                    arm(2 * number),
                    arm(2 * number + 1),
                )
            });
            let found =
                conditional(&format!("runcmd:\n{}", String::from_iter(blocks))).findings("main.tf");
            assert_eq!(
                Vec::from_iter(found.iter().map(|one| &one["rule"])),
                [rule],
                "{planted}"
            );
        }
    }
}

#[test]
fn arms_that_may_exclude_each_other_are_no_fault_together() {
    for (first, second) in [
        (
            block("var.v0", "hostname: a", ""),
            block("var.v1", "hostname: b", ""),
        ),
        (
            block("var.v0", "hostname: a", ""),
            block("var.v1", "", "hostname: b"),
        ),
        (
            block("var.v0", "hostname: a", ""),
            block("!var.v0", "hostname: b", ""),
        ),
    ] {
        let body = format!("locale: en_US.UTF-8\n{first}{second}");
        conditional(&body)
            .run("validate --strict main.tf")
            .says(0, &["1 site checked"]);
    }
}

#[test]
fn a_value_whose_arms_were_not_all_read_is_not_called_checked() {
    let many = (0..80).map(|number| block(&format!("var.v == \"{number}\""), "- date", "- id"));
    let open_quote = block("var.v0", "final_message: 'a", "final_message: a")
        + "# The quote runs on.\n"
        + &block("var.v1", "  b'", "  b");
    for (body, reason) in [
        (
            format!("runcmd:\n{}", String::from_iter(many)),
            "64 variants",
        ),
        (open_quote, "some arms"),
    ] {
        conditional(&body)
            .run("validate --list main.tf")
            .says(0, &[reason]);
    }
}

#[test]
fn one_machine_does_not_outvote_another() {
    let config =
        "#cloud-config\\n${WORD}: a\\nhostname: b\\n%{ if var.a }locale: C.UTF-8%{ endif }\\n";
    let called = format!(
        "variable \"key\" {{}}\nresource \"aws_instance\" \"a\" {{\n  user_data = \"{}\"\n}}\n",
        config.replace("WORD", "var.key")
    );
    let calls = "# user_data\nmodule \"a\" {\n  source = \"./m\"\n  key = \"fqdn\"\n}\nmodule \"b\" {\n  source = \"./m\"\n  key = \"hostname\"\n}\n";
    let each = "resource \"aws_instance\" \"a\" {\n  for_each = toset([\"fqdn\", \"hostname\"])\n  user_data = \"#cloud-config\\n${each.key}: a\\nhostname: b\\n\"\n}\n";
    for main in [calls, each] {
        let folder = Folder::with(&[("main.tf", main), ("m/main.tf", &called)]);
        let found = folder.findings("main.tf");
        assert!(
            found.iter().any(|one| one["rule"] == "boot/duplicate-key"),
            "{main}"
        );
    }
}

#[test]
fn each_host_is_told_from_the_others_and_is_in_the_manual() {
    let manual = std::fs::read_to_string(format!("{ROOT}/docs/hosts.md")).unwrap();
    let host = |text: String| {
        let name = if text.starts_with("resource") {
            "f.tf"
        } else {
            "f.yaml"
        };
        let report = Folder::with(&[(name, text)])
            .run("validate --format json .")
            .json();
        report["sites"][0]["host"].as_str().unwrap().to_owned()
    };
    let hosts = Vec::from_iter(in_each_host(CONFIG).into_iter().map(host));
    // It takes any cloud-config that no other host has claimed.
    assert_eq!(hosts.iter().filter(|host| *host == "other").count(), 1);
    for host in hosts {
        assert!(manual.contains(&format!("`{host}`")), "{host}");
    }
}

#[test]
fn a_merge_conflict_is_no_template() {
    let conflict = |line: &str| {
        format!(
            "{} HEAD\n{line}\n=======\n{line}\n{} other\n",
            "<".repeat(7),
            ">".repeat(7)
        )
    };
    for (name, start, line) in [
        (
            "main.tf",
            "resource \"aws_instance\" \"web\" {\n",
            "  user_data = \"\"",
        ),
        (
            "stack.yaml",
            "Resources:\n",
            "  Web:\n    Properties:\n      UserData: a",
        ),
    ] {
        let folder = Folder::with(&[(name, format!("{start}{}", conflict(line)))]);
        assert_eq!(folder.brief("."), ["host/template-syntax@2"], "{name}");
    }
}
