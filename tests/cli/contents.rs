//! Shell, units, written files and jinja, where a flag or a host matters. `tests/rules/` has the plain cases.

use crate::support::*;

const JINJA: &str = "## template: jinja\n#cloud-config\n";

#[test]
fn shell_is_read_wherever_it_stands() {
    let main = "resource \"aws_instance\" \"a\" {\n  user_data = <<END\n#!/bin/sh\necho ${var.a}\necho it's\nEND\n}\n";
    assert_eq!(
        Folder::with(&[("main.tf", main)]).brief("main.tf"),
        ["shell/syntax@5"]
    );
}

#[test]
fn bashs_features_are_judged_by_the_image() {
    for line in [
        "source a",
        "a &>/dev/null",
        "mkdir -p /a/{b,c}",
        "echo ${a//b/c}",
        "a=(b)",
        "[ a == b ]",
    ] {
        let folder = Folder::with(&[("f", format!("#!/bin/sh\n{line}\n"))]);
        assert_eq!(
            folder.brief("f --image debian"),
            ["shell/bashism@2"],
            "{line}"
        );
        assert_eq!(folder.brief("f --image rhel"), [""; 0], "{line}");
        folder.run("validate f --strict").ok();
    }
}

#[test]
fn a_template_that_would_never_end_is_left_unrendered() {
    for text in [
        "{% for a in range(9999) %}{% for b in range(9999) %}#{% endfor %}{% endfor %}".into(),
        format!(
            "{{% set a = 'ab' %}}{}{{{{ a }}}}",
            "{% set a = a ~ a %}".repeat(60)
        ),
        format!(
            "{{% set a = 'a' * 1000 %}}{{{{ a{} }}}}",
            "|replace('a', a)".repeat(6)
        ),
    ] {
        Folder::with(&[("f", format!("{JINJA}{text}\n"))])
            .run("validate f")
            .says(0, &["template/undecided"]);
    }
}

#[test]
fn minified_scripts_keep_whatever_is_in_doubt() {
    let packed = |text: &str| {
        Folder::with(&[("f", text)])
            .run("pack f --minify-scripts")
            .ok()
            .stdout
    };
    assert_eq!(
        packed("#!/bin/sh\n# why\n\nif a; then  # b\n  echo \"c\n  # d\" e\\\n  f\nfi\n"),
        "#!/bin/sh\nif a; then\necho \"c\n  # d\" e\\\n f\nfi\n"
    );
    for text in [
        "#!/bin/sh\n# usage\nsed -n 2p \"$0\"\n",
        "#!/bin/sh\n# a\necho $LINENO\n",
        "#!/usr/bin/python3\n# a\nif a:\n    b\n",
        "#cloud-config\nruncmd:\n- cat <<END\n- '  # kept'\n- END\n",
    ] {
        assert_eq!(packed(text), text);
    }
    let config = packed(
        "#cloud-config\nwrite_files:\n- path: /a\n  content: |\n    #!/bin/sh\n    # gone\n    date\n- path: /b\n  content: '# stays'\n",
    );
    assert!(
        config.contains("# stays") && !config.contains("# gone"),
        "{config}"
    );
    let commented = format!("#!/bin/sh\n# {}\ndate\n", noise(40_000));
    Folder::with(&[("f", commented)])
        .run("pack f --provider aws")
        .says(1, &["`--minify-scripts`", "which fits"]);
}
