//! A Terraform value is the real one, or is not known. Each value here is what Terraform 1.15 gives.

use crate::support::*;

const HEADER: &str = "#!/bin/sh\n# ";

fn instance(user_data: &str) -> String {
    format!("resource \"aws_instance\" \"a\" {{\n  user_data = {user_data}\n}}\n")
}

fn script(marker: &str) -> String {
    instance(&format!("\"#!/bin/sh\\n# ${{{marker}}}\""))
}

/// A config whose one finding quotes the value, behind an `x`.
fn with_mode(marker: &str) -> String {
    format!("\"#cloud-config\\npower_state: {{mode: 'x${{{marker}}}'}}\\n\"")
}

/// As JSON, or `None` if `unpack` refuses it.
fn value(folder: &Folder, expression: &str) -> Option<String> {
    folder.write("main.tf", script(&format!("jsonencode({expression})")));
    let run = folder.run("unpack main.tf");
    let known = run.stdout.strip_prefix(HEADER).map(String::from);
    run.says(if known.is_some() { 0 } else { 1 }, &[]);
    known
}

fn assert_values(folder: &Folder, rows: &[(&str, &str)]) {
    for (expression, expected) in rows {
        assert_eq!(
            value(folder, expression).as_deref(),
            Some(*expected),
            "{expression}"
        );
    }
}

fn reasons(folder: &Folder) -> Vec<String> {
    let report = folder.run("validate --format json .").json();
    let sites = report["sites"].as_array().unwrap().iter();
    sites
        .map(|site| site["reason"].as_str().unwrap_or("checked").into())
        .collect()
}

#[test]
fn sets_fractions_and_conversions_are_terraforms() {
    assert_values(
        &Folder::new(),
        &[
            (
                r#"[for k, v in toset(["9", "10", "9"]) : k]"#,
                r#"["10","9"]"#,
            ),
            ("toset([10, 9, 9.0])", "[9,10]"),
            ("[2.0, 2.50, 7 / 2, 0.1 + 0.2, 1e3]", "[2,2.5,3.5,0.3,1000]"),
            ("18446744073709551616 + 1", "18446744073709551617"),
            (r#"true ? 8080 : "auto""#, r#""8080""#),
            (r#"true ? ["b", "a"] : toset(["c"])"#, r#"["a","b"]"#),
            ("true ? 1 : {}.absent", "1"),
            (r#"true ? 1 : "a${{}.absent}""#, r#""1""#),
            (r#"concat(tolist([1]), tolist(["a"]))"#, r#"["1","a"]"#),
            (
                r#"[tolist(["a"]) == ["a"], contains([1], "1")]"#,
                "[false,false]",
            ),
            (r#"lookup(tomap({a = "x"}), "b", 1)"#, r#""1""#),
            (r#"format("%d %v", "007", 1000000)"#, r#""7 1e+06""#),
            (
                r#"[upper("ß"), length("a\r\n"), "e\u0301"]"#,
                "[\"ß\",2,\"\u{e9}\"]",
            ),
            (r#"[try(tonumber("a"), 1), can([][0])]"#, "[1,false]"),
        ],
    );
}

#[test]
fn an_error_or_a_doubt_leaves_a_value_unknown() {
    for expression in [
        "1 / 3",
        "length([{}.absent])",
        r#"true ? "a" : ["a"]"#,
        "true ? 1 : aws_eip.a.id",
        r#"true ? ["b", "a"] : aws_eip.a.ids"#,
        "length(try([aws_eip.a[0].id], []))",
        r#"length(compact(["a", aws_eip.a.id]))"#,
        r#"try(local.broken, "caught")"#,
        r#""%{ for a in aws_eip.a.ids }a%{ endfor }""#,
    ] {
        let folder = Folder::with(&[("locals.tf", "locals {\n  broken = {}.absent\n}\n")]);
        assert_eq!(value(&folder, expression), None, "{expression}");
    }
}

#[test]
fn a_number_of_an_unknown_type_still_has_its_text() {
    let folder = Folder::with(&[("main.tf", script("true ? 8080 : aws_eip.a.id"))]);
    assert_eq!(
        folder.run("unpack main.tf").ok().stdout,
        format!("{HEADER}8080")
    );
}

#[test]
fn a_variable_takes_its_declared_type() {
    let declarations = r#"
variable "accounts" {
  type    = set(object({ name = string, shell = optional(string, "sh"), uid = optional(number) }))
  default = [{ name = "b", other = 1 }, { name = 1, shell = null, uid = "07" }]
}
variable "ports" { type = list(string) }
module "m" {
  source = "./m"
  port   = null
}
module "off" {
  source = "./m"
  count  = 0
}
"#;
    let module = "variable \"port\" {\n  type = string\n  default = 22\n  nullable = false\n}\noutput \"port\" { value = var.port }\n";
    let folder = Folder::with(&[
        ("a.tf", declarations),
        ("m/a.tf", module),
        ("m/terraform.tfvars", "port = 1"),
    ]);
    assert_values(
        &folder,
        &[
            (
                "var.accounts",
                r#"[{"name":"1","shell":"sh","uid":7},{"name":"b","shell":"sh","uid":null}]"#,
            ),
            ("module.m.port", r#""22""#),
            ("[try(module.off[0].port, 0), module.off[*].port]", "[0,[]]"),
        ],
    );
    folder.write("main.tf", instance(&with_mode("jsonencode(var.ports)")));
    folder
        .run("validate main.tf --var ports=[1,2.50]")
        .says(1, &[r#"x["1","2.5"]"#]);
}

#[test]
fn the_later_file_of_values_wins() {
    let folder = Folder::with(&[
        ("a.tf", "variable \"v\" { default = 0 }"),
        ("other.tfvars", "v = 9"),
    ]);
    for (name, content, expected) in [
        ("terraform.tfvars", "v = 1", "1"),
        ("terraform.tfvars.json", r#"{"v": "${2}"}"#, r#""${2}""#),
        ("a.auto.tfvars.json", r#"{"v": 3.0}"#, "3"),
        ("b.auto.tfvars", "v = 4", "4"),
    ] {
        folder.write(name, content);
        assert_values(&folder, &[("var.v", expected)]);
    }
    folder.write("c.auto.tfvars", "v = ");
    assert_eq!(value(&folder, "var.v"), None);
}

#[test]
fn overrides_apply_last_and_a_tofu_file_shadows_its_twin() {
    let folder = Folder::with(&[("z.tf", "locals { v = 0 }")]);
    for (name, content, expected) in [
        ("z.tofu", "locals { v = 1 }", "1"),
        ("a_override.tf", "locals { v = 2 }", "2"),
        ("override.tf.json", r#"{"locals": {"v": 3}}"#, "3"),
    ] {
        folder.write(name, content);
        assert_values(&folder, &[("local.v", expected)]);
    }
}

#[test]
fn an_overridden_argument_is_no_site() {
    let folder = Folder::with(&[
        ("main.tf", instance(r##""#cloud-config\nfirst: 1\n""##)),
        (
            "override.tf",
            format!("\n{}", instance(r##""#cloud-config\nsecond: 1\n""##)),
        ),
    ]);
    assert_eq!(folder.brief("."), ["schema/unknown-key@3"]);
    assert_eq!(
        folder.run("unpack main.tf").ok().stdout,
        "#cloud-config\nsecond: 1\n"
    );
    folder.write("override.tf", "resource {");
    assert!(reasons(&folder)[0].contains("override file"));
}

#[test]
fn parts_in_json_replace_those_that_they_override() {
    let folder = Folder::with(&[
        (
            "main.tf",
            "data \"cloudinit_config\" \"a\" {\n  part { content = \"#!/bin/sh\\nfirst\" }\n}\n",
        ),
        (
            "override.tf.json",
            r##"{"data": {"cloudinit_config": {"a": {"dynamic": {"part":
                {"for_each": ["second"], "content": {"content": "#!/bin/sh\n${part.value}"}}}}}}}"##,
        ),
    ]);
    assert_eq!(
        folder.run("unpack main.tf").ok().stdout,
        "#!/bin/sh\nsecond"
    );
}

#[test]
fn a_bare_word_of_yaml_arrives_as_it_is_written() {
    let stack = format!(
        "Resources:\n  A:\n    Type: AWS::EC2::Instance\n    Properties:\n      UserData:\n        Fn::Base64: !Sub {}\n",
        with_mode("v")
    );
    let folder = Folder::with(&[("t", format!("{HEADER}${{v}}")), ("stack.yaml", stack)]);
    let words = "1.10 0644 1e3 0x10 1_000 12:30 2024-01-02 123456789012345678901234567890 yes Off True +1 -0 .5 .inf 8";
    for word in words.split(' ') {
        folder.write(
            "v.yaml",
            format!("base: &base {{v: &word {word}}}\n<<: *base\n"),
        );
        let packed = folder.run("pack t --var-file v.yaml").ok();
        assert_eq!(packed.stdout, format!("{HEADER}{word}"));
        folder
            .run("validate stack.yaml --var-file v.yaml")
            .says(1, &[&format!("`x{word}`")]);
    }
}

#[test]
fn a_value_with_two_readings_is_refused_by_name_where_they_differ() {
    let pack = |name: &str, values: &str, text: &str| {
        let folder = Folder::with(&[(name, values), ("t", &format!("{HEADER}{text}"))]);
        folder.run(&format!("pack t --var-file {name}"))
    };
    for (name, values, text, expected) in [
        ("v.yaml", "{n: &n 8, v: *n}", "${jsonencode(v + 1)}", "9"),
        ("v.yaml", "v: 0.25", "${jsonencode(v)}", "0.25"),
        ("v.yaml", "v: no", "${v ? 1 : 2}", "2"),
        ("v.json", r#"{"v": 1.10}"#, "${v > 1}", "true"),
        ("v.tfvars", "v = 1.10", "${v}", "1.1"),
        ("v.tfvars.json", r#"{"v": 2.0}"#, "${v}", "2"),
    ] {
        assert_eq!(
            pack(name, values, text).ok().stdout,
            format!("{HEADER}{expected}"),
            "{values}"
        );
    }
    for (name, values, text) in [
        ("v.yaml", "v: [0644]", "${jsonencode(v)}"),
        ("v.yaml", "v: 0644", "${v + 1}"),
        ("v.yaml", "v: yes", "${v == true}"),
        ("v.yaml", "v: ~", "${v}"),
        ("v.json", r#"{"v": 1.10}"#, "${v}"),
    ] {
        pack(name, values, text).says(1, &["`v`"]);
    }
}

#[test]
fn the_settings_keep_the_spelling_of_their_variables() {
    for (settings, expected) in [
        ("vars: {v: 1.10}", "x1.10"),
        (
            "vars: {v: 1}\noverrides: [{files: ['*.tf'], vars: {v: 0x10}}]",
            "x0x10",
        ),
    ] {
        let folder = Folder::with(&[
            ("main.tf", instance(&with_mode("var.v")).as_str()),
            (".userdata.yaml", settings),
        ]);
        folder.run("validate main.tf").says(1, &[expected]);
    }
}

#[test]
fn every_file_and_every_module_is_read() {
    let folder = Folder::with(&[("zz.tf", "locals { last = \"#cloud-config\\nlast: 1\\n\" }")]);
    let mut calls = instance("local.last");
    for number in 0..210 {
        folder.write(&format!("v{number}.tf"), "");
        folder.write(
            &format!("m{number}/main.tf"),
            format!("variable \"text\" {{}}\n{}", instance("var.text")),
        );
        calls += &format!(
            "module \"m{number}\" {{\n  source = \"./m{number}\"\n  text = \"#cloud-config\\nkey: 1\"\n}}\n"
        );
    }
    folder.write("main.tf", calls);
    assert_eq!(folder.brief("main.tf").len(), 211);
}

#[test]
fn a_site_past_a_limit_is_listed_with_that_limit() {
    let call = "module \"again\" {\n  source = \"./\"\n  user_data = null\n}\n";
    let circle = format!("locals {{ a = local.a }}\n{}", instance("local.a"));
    let doubling = (1..27).map(|n| format!("  a{n} = \"${{local.a{0}}}${{local.a{0}}}\"\n", n - 1));
    let bomb = format!(
        "locals {{\n  a0 = \"#!/bin/sh\\n\"\n{}}}\n{}",
        String::from_iter(doubling),
        instance("local.a26")
    );
    for (text, limit) in [
        (call, "four calls"),
        (&circle, "96 levels"),
        (&bomb, "64 MiB"),
    ] {
        let reasons = reasons(&Folder::with(&[("main.tf", text)]));
        assert!(
            matches!(&reasons[..], [only] if only.contains(limit)),
            "{reasons:?}"
        );
    }
}

#[test]
fn a_value_that_was_worked_out_before_is_held_to_the_limit_of_nesting() {
    let nested = (1..200).map(|n| format!("  a{n} = [local.a{}]\n", n - 1));
    let locals = format!("locals {{\n  a0 = []\n{}}}\n", String::from_iter(nested));
    let folder = Folder::with(&[("locals.tf", locals)]);
    let steps = Vec::from_iter((0..200).step_by(10).map(|n| format!("local.a{n}"))).join(", ");
    assert_values(&folder, &[(&format!("length([{steps}][1])"), "1")]);
    assert_eq!(value(&folder, &format!("[{steps}][19]")), None);
}
