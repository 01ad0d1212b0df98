//! Autoinstall, NodeConfig, Bottlerocket and Windows.

use crate::support::*;

const AUTOINSTALL: &str = "#cloud-config\nautoinstall:\n  version: 1\n  ";
const NODE_CONFIG: &str = "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n  ";

#[test]
fn the_network_and_accounts_of_autoinstall_need_nothing_more() {
    let quiet = "network: {network: {version: 2, ethernets: {e: {match: {name: en*}, dhcp4: yes, optional: true, dhcp-identifier: mac}}}}\n  user-data: {users: [{name: ops, groups: [docker]}]}\n";
    assert_eq!(
        Folder::with(&[("f", format!("{AUTOINSTALL}{quiet}"))]).brief("f"),
        [""; 0]
    );
}

#[test]
fn only_the_installers_own_file_needs_no_header() {
    let text = "autoinstall:\n  version: 1\n";
    let folder = Folder::with(&[
        ("autoinstall.yaml", text),
        ("user-data", text),
        ("bare/autoinstall.yaml", "version: 1\nupdates: none\n"),
    ]);
    assert_eq!(folder.brief("autoinstall.yaml"), [""; 0]);
    folder.run("validate user-data").says(1, &["#cloud-config"]);
    folder
        .run("validate bare")
        .says(0, &["warning[autoinstall/invalid]"]);
}

#[test]
fn node_configs_are_judged_after_merging() {
    let first = format!(
        "{NODE_CONFIG}cluster: {{name: a, apiServerEndpoint: 'https://a', certificateAuthority: YQ==}}\n"
    );
    let second = format!("{NODE_CONFIG}cluster: {{cidr: 10.0.0.0/16}}\n");
    let part = "Content-Type: application/node.eks.aws\n";
    let folder = Folder::with(&[
        ("one", mime(&[(part, &first)])),
        ("both", mime(&[(part, &first), (part, &second)])),
    ]);
    folder
        .run("validate one")
        .says(0, &["nodeconfig/cluster", "`cidr`"]);
    assert_eq!(folder.brief("both"), [""; 0]);
}

#[test]
fn a_template_that_cannot_be_read_is_a_note() {
    for text in [
        "[settings.kubernetes]\nmax-pods = ${pods}\n".into(),
        format!("{NODE_CONFIG}cluster:\n    name: %s\n"),
    ] {
        Folder::with(&[("f", text)])
            .run("validate f --strict")
            .says(0, &["syntax/not-checked"]);
    }
}

#[test]
fn diff_compares_these_formats_by_value() {
    let folder = Folder::with(&[
        ("a", "[settings.kubernetes]\nmax-pods = 58\n"),
        (
            "b",
            "# The same.\n[settings]\nkubernetes = {max-pods = 58}\n",
        ),
        ("c", "[settings.kubernetes]\nmax-pods = 59\n"),
    ]);
    folder.run("diff a b").ok();
    folder.run("diff a c").says(1, &["max-pods", "59"]);
}

#[test]
fn windows_scripts_need_their_tags_and_no_gzip_on_ec2() {
    let folder = Folder::with(&[("f", gzip("<powershell>\nGet-Date\n</powershell>\n"))]);
    folder
        .run("validate f --provider aws")
        .says(0, &["windows/gzip"]);
    assert_eq!(folder.brief("f --provider nova"), [""; 0]);
    assert!(
        folder
            .run("compress f --provider aws")
            .ok()
            .stdout
            .starts_with("<powershell>")
    );
}

#[test]
fn windows_is_no_linux_guest() {
    let config =
        "#cloud-config\npackages: [a]\nusers: [{name: Admin User}]\nruncmd: ['if exist a (dir']\n";
    let folder = Folder::with(&[
        ("f", config),
        ("script", "<powershell>Get-Date</powershell>"),
    ]);
    assert_eq!(folder.brief("f --image windows"), ["windows/task@2"]);
    folder
        .run("pack script --raw-gzip -o out")
        .says(0, &["windows/gzip"]);
}
