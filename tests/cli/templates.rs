use crate::support::*;

fn brief(text: &str) -> Vec<String> {
    Folder::with(&[("f", text)]).brief("f")
}

#[test]
fn a_typo_is_found_on_its_line_in_every_branch() {
    for (template, line) in [
        (
            "#cloud-config\npackage_update: ${update}\n%{ if a ~}\nfqdn: a\n%{ else ~}\nfqdnn: b\n%{ endif ~}\n",
            6,
        ),
        (
            "#cloud-config\nruncmd:\n{{- range .Commands }}\n  - {{ . }}\n{{- end }}\nfqdnn: {{ .Name }}\n",
            6,
        ),
        (
            "## template: jinja\n#cloud-config\n{% if a %}\n{% if b %}\nfqdn: a\n{% elif c %}\nfqdnn: b\n{% endif %}\n{% endif %}\n",
            7,
        ),
        (
            "## template: jinja\n#cloud-config\nssh_pwauth: ${allow}\nfqdn: {{ v1.region }}\nfqdnn: a\n",
            5,
        ),
        (
            "## template: jinja\n#cloud-config\n%{ if a ~}\nfqdn: {{ v1.region }}\n%{ else ~}\nfqdnn: a\n%{ endif ~}\n",
            6,
        ),
        (
            "#cloud-config\nssh_pwauth: $ALLOW\nswap: {size: __SIZE__}\nfqdnn: a\n",
            4,
        ),
        (
            "#cloud-config\nwrite_files:\n  - path: /a\n    encoding: b64\n    content: |\n      ${indent(6, a)}\n${more}\nfqdnn: a\n",
            8,
        ),
        (
            "{\"ignition\": {\"version\": \"3.4.0\"},\n\"storage\": {\"files\": [{\"path\": \"${path}\", \"mode\": ${mode},\n\"mod\": 1}]}}",
            3,
        ),
        (
            "variant: fcos\nversion: 1.5.0\npasswd:\n  users:\n    - name: ${name}\n      ssh_authorized_keys: ${keys}\n      shel: a\n",
            7,
        ),
    ] {
        let (notes, others): (Vec<_>, Vec<_>) = brief(template)
            .into_iter()
            .partition(|found| found.starts_with("template/detected"));
        assert_eq!(
            (notes.len(), others),
            (1, vec![format!("schema/unknown-key@{line}")]),
            "{template}"
        );
    }
}

#[test]
fn the_guests_own_variables_make_no_template() {
    for config in [
        "runcmd:\n- echo ${HOME} $USER ${name:-x}\n- $COMMAND\n- \"curl -w '%{http_code}'\"",
        "final_message: |\n  ## template: jinja\n  {{ v1.region }}",
        "chef: {encrypted_data_bag_secret: /etc/chef/secret}",
        "runcmd:\n- docker ps --format '{{.Names}}'",
        "write_files:\n- path: /a\n  content: |\n    {{ if .X }}${Y}{{ end }}\n    __NAME__\n",
        "apt:\n  sources:\n    a: {source: deb $MIRROR $RELEASE main}\nfinal_message: up after $UPTIME",
        "users: [{name: a, lock_passwd: false, passwd: $6$salt$ABC}]",
    ] {
        assert_eq!(
            brief(&format!("#cloud-config\n{config}\n")),
            [""; 0],
            "{config}"
        );
    }
    assert_eq!(
        brief("#cloud-config\nruncmd:\n- echo ${HOME}\n  x: 1\n"),
        ["syntax/yaml@4"]
    );
    assert_eq!(
        brief("#cloud-config\nruncmd:\n- [echo, ${HOME}]\n"),
        ["syntax/yaml@3"]
    );
}

#[test]
fn a_placeholder_may_stand_for_keys_items_or_a_whole_value() {
    for config in [
        "runcmd: ${commands}",
        "packages:\n  ${list}",
        "write_files:\n- content: a\n  ${path}",
        "${all}",
        "power_state:\n  ${key}: a",
    ] {
        let found = brief(&format!("#cloud-config\n{config}\n"));
        assert!(
            found.len() == 1 && found[0].starts_with("template/detected"),
            "{config}: {found:?}"
        );
    }
}

#[test]
fn a_misspelt_variable_is_found_and_a_templates_own_are_not() {
    let template = "## template: jinja\n#!/bin/sh\n{% for key in v1.public_ssh_keys %}\n{{ key }} {{ region }}\n{% endfor %}\n{{ v1.instanceid }}\n";
    assert_eq!(brief(template), ["template/detected@1", "boot/jinja@6"]);
    let also_terraform =
        "## template: jinja\n#cloud-config\nfqdn: ${name}\nhostname: {{ v1.instanceid }}\n";
    assert_eq!(
        brief(also_terraform),
        ["template/detected@3", "boot/jinja@4"]
    );
}

#[test]
fn pack_takes_only_what_renders_at_boot() {
    let pack = |text: &str| Folder::new().pipe("pack -", text);
    pack("#cloud-config\nhostname: ${name}\n").says(1, &["Terraform template", "render it first"]);
    pack("#!/bin/sh\n%{ if a }\ndate\n%{ endif }\n").says(1, &["Terraform template"]);
    pack("## template: jinja\n#cloud-config\nfqdn: {{ v1.region }}.${domain}\n")
        .says(1, &["Terraform template"]);
    pack("## template: jinja\n#!/bin/sh\n%{ if a }\ndate\n%{ endif }\n")
        .says(1, &["Terraform template"]);
    pack("## template: jinja\n#cloud-config\nfqdn: {{ v1.region }}\nruncmd:\n- echo ${HOME} ${{ v1.region }}\n").ok();
    pack("#cloud-config\nhostname: $NAME\n").says(1, &["error[template/unrendered]"]);
    pack("## template: jinja\n#!/bin/sh\necho {{ v1.region }}\n")
        .ok()
        .hides("warning");
}

#[test]
fn nothing_is_said_on_the_ground_of_a_variant_or_merge_setting_that_is_unknown() {
    let folder = Folder::with(&[
        (
            "a.bu",
            "variant: ${variant}\nversion: 1.5.0\nstorage:\n  files: [{path: /etc/chrony.conf, contents: {inline: a}}]\n",
        ),
        (
            "b.yaml",
            "#cloud-config\nmerge_how:\n- name: ${name}\n  settings: [append]\n",
        ),
    ]);
    assert_eq!(folder.brief("a.bu b.yaml --allow template"), [""; 0]);
}
