//! How a site's text was obtained, and what follows from that.

use serde_json::{Value, json};

use crate::support::*;

const TYPO: &str = "#cloud-config\nruncmds: [date]\n";

fn resource(kind: &str, value: &str) -> String {
    format!("{kind} {{\n  user_data = {value}\n}}\n")
}

fn instance(value: &str) -> String {
    resource("resource \"aws_instance\" \"a\"", value)
}

fn report(files: &[(&str, String)], arguments: &str) -> Value {
    Folder::with(files)
        .run(&format!("validate --format json {arguments}"))
        .json()
}

fn gravest(report: &Value) -> &str {
    let findings = report["diagnostics"].as_array().unwrap();
    let has = |severity: &&str| findings.iter().any(|found| found["severity"] == *severity);
    ["error", "warning"].into_iter().find(has).unwrap_or("none")
}

#[test]
fn a_guess_is_never_an_error() {
    let template = format!("{TYPO}fqdn: ${{name}}\n");
    let script = "#!/bin/sh\nif true; then\n";
    let module = |value: &str| resource("module \"a\"", value);
    for (name, text, argument, basis) in [
        ("a.yaml", TYPO.into(), ".", "exact"),
        (
            "a.yaml",
            "# cloud-config\nruncmd: [date]\n".into(),
            ".",
            "guessed",
        ),
        ("a.yaml", "runcmd: [date]\n".into(), "a.yaml", "exact"),
        ("a.yaml.tpl", TYPO.into(), ".", "guessed"),
        ("a.yaml", template.clone(), ".", "guessed"),
        ("a.yaml", template, "a.yaml", "partial"),
        (
            "a.yaml",
            format!("## template: jinja\n{TYPO}"),
            ".",
            "partial",
        ),
        ("user-data.sh", script.into(), ".", "guessed"),
        ("user-data.sh", script.into(), "user-data.sh", "exact"),
        ("a.tf", instance(&format!("{TYPO:?}")), ".", "exact"),
        (
            "a.tf",
            instance(&format!("{:?}", format!("{TYPO}fqdn: ${{var.a}}\n"))),
            ".",
            "partial",
        ),
        ("a.tf", module(&format!("{script:?}")), ".", "exact"),
        ("a.tf", module("\"runcmd: [date]\""), ".", "guessed"),
    ] {
        let report = report(&[(name, text.clone())], argument);
        let severity = if basis == "guessed" {
            "warning"
        } else {
            "error"
        };
        assert_eq!(
            (&report["sites"][0]["basis"], gravest(&report)),
            (&json!(basis), severity),
            "{name}: {text}"
        );
    }
}

#[test]
fn text_without_a_header_is_a_mistake_only_if_it_was_meant_for_an_agent_of_ours() {
    let firewall = "config system global\n  set hostname edge\nend\n";
    for (text, flags, is_mistake) in [
        (firewall, "", false),
        (
            "hostname edge\nservice timestamps log\nip route 0.0.0.0/0 dhcp\n",
            "",
            false,
        ),
        ("token=abc\n", "", false),
        (firewall, "--image ubuntu", true),
        ("apt-get update\n", "", true),
        ("ZONE=$(curl example.org)\n", "", true),
        ("Set-TimeZone -Id UTC\n", "", true),
        ("docker run -d nginx\n", "", true),
        ("service httpd start\n", "", true),
        ("setup.sh", "", true),
        ("%23cloud-config%0Afqdn%3A%20a", "", true),
    ] {
        let report = report(
            &[("a.tf", instance(&json!(text).to_string()))],
            &format!(". {flags}"),
        );
        assert_eq!(report["sites"][0]["checked"], is_mistake, "{text}");
        assert_eq!(gravest(&report) == "error", is_mistake, "{text}");
    }
}

#[test]
fn a_borrowed_header_is_listed_and_not_judged() {
    for (keys, is_ours) in [
        (
            "late_commands: {}\nearly_commands: {}\nswap: {size: 0}",
            false,
        ),
        ("stray: 1\nfqdn: a", true),
        ("runcmds: [date]", true),
    ] {
        let report = report(&[("a.yaml", format!("#cloud-config\n{keys}\n"))], ".");
        assert_eq!(report["sites"][0]["checked"], is_ours, "{keys}");
        assert_eq!(gravest(&report) == "error", is_ours, "{keys}");
    }
}

#[test]
fn each_part_is_a_site_and_a_label_names_no_image() {
    let parts = ["file(\"a.sh\")", "\"#!/bin/sh\\ndate\"", "module.a.script"]
        .map(|value| format!("  part {{ content = {value} }}\n"));
    let main = format!(
        "data \"cloudinit_config\" \"eks\" {{\n{}}}\n",
        parts.concat()
    );
    let files = [("a.tf", main), ("a.sh", "#!/bin/sh\nid\n".into())];
    let listed = |flags: &str| {
        let sites = report(&files, &format!(". {flags}"))["sites"].take();
        let brief =
            |site: &Value| json!([site["file"], site["line"], site["checked"], site["image"]]);
        Value::from_iter(sites.as_array().unwrap().iter().map(brief))
    };
    assert_eq!(
        listed(""),
        json!([
            ["a.sh", 1, true, null],
            ["a.tf", 3, true, null],
            ["a.tf", 4, false, null]
        ])
    );
    assert_eq!(listed("--image debian")[0][3], "debian");
}

#[test]
fn a_template_that_cannot_be_read_in_full_is_not_called_checked() {
    let text = "#cloud-config\n{% macro a() %}\n- b\n{% endmacro %}\nfqdn: {{ name }}\n";
    let report = report(&[("a.j2", text.into())], "a.j2");
    assert_eq!(
        (&report["sites"][0]["checked"], gravest(&report)),
        (&json!(false), "none")
    );
}

#[test]
fn text_that_no_check_has_read_is_not_called_checked() {
    for value in [
        r##"var.a ? "#!/bin/sh\ndate\n" : "${var.b}\nfi\n""##,
        r##""#!/bin/sh\nif true; then\ndate \\\n${var.a}\nfi\n""##,
    ] {
        let report = report(&[("a.tf", instance(value))], ".");
        assert_eq!(
            (&report["sites"][0]["checked"], gravest(&report)),
            (&json!(false), "none"),
            "{value}"
        );
    }
}

#[test]
fn secrets_are_found_and_masked_in_any_agents_text() {
    for value in [
        r#""config system admin\npassword=Zq7xKp2mVw9t\n""#,
        r##""#!/bin/sh\nDB_PASSWORD=${var.a ? "Zq7xKp2mVw9t" : "other"}\n""##,
    ] {
        Folder::with(&[("a.tf", instance(value))])
            .run("validate .")
            .says(0, &["secret/password"])
            .hides("Zq7x");
    }
    for command in [
        "git clone https://Zq7xKp2mVw9t@example.org/a",
        "psql postgres://app:a/Zq7xKp2mVw9t@db",
        "curl -x app:Zq7xKp2mVw9t@proxy:3128 example.org",
        "DB_PASSWORD='ab'Zq7xKp2mVw9t",
        "subscription-manager register --activationkey=Zq7xKp2mVw9t",
        "keytool -storepass Zq7xKp2mVw9t",
        "smbclient -U app%Zq7xKp2mVw9t",
    ] {
        Folder::with(&[("a.sh", format!("#!/bin/sh\n{command} )\n"))])
            .run("validate a.sh")
            .says(1, &["shell/syntax"])
            .hides("Zq7x");
    }
}
