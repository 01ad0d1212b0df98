//! Autoinstall, NodeConfig, Bottlerocket and Windows.

use crate::support::*;

const AUTOINSTALL: &str = "#cloud-config\nautoinstall:\n  version: 1\n  ";
const NODE_CONFIG: &str = "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n  ";

#[test]
fn autoinstall_has_its_own_rules() {
    mended(
        "autoinstall/unknown-key",
        AUTOINSTALL,
        &[
            (
                "runcmd: [date]",
                "runcmd: [date]",
                "user-data: {runcmd: [date]}",
            ),
            ("ssh: {install_server: true}", "_", "-"),
        ],
    );
    mended(
        "autoinstall/invalid",
        AUTOINSTALL,
        &[
            ("keyboard: {variant: intl}", "{", "{layout: us, "),
            ("late-commands: [{echo a: b}]", "{echo a: b}", "'echo a: b'"),
            (
                "updates: none",
                "none",
                "none\n  early-commands: [sed -i s/none/all/ /autoinstall.yaml]",
            ),
        ],
    );
    mended(
        "autoinstall/identity",
        AUTOINSTALL,
        &[
            (
                "identity: {hostname: a, username: Ops, password: '!'}",
                "Ops",
                "ops",
            ),
            (
                "identity: {hostname: a, username: ops, password: ubuntu}",
                "ubuntu",
                "$6$salt$sum",
            ),
            ("source: {id: ubuntu-server}", "server", "desktop"),
        ],
    );
    let disk = "storage:\n    config:\n    - {type: disk, id: d}\n    - {type: partition, id: a, device: d, size: -1}\n    - {type: partition, id: b, device: d, size: 1G}";
    mended(
        "autoinstall/storage",
        AUTOINSTALL,
        &[
            (disk, "-1", "9G"),
            ("storage: {layout: {name: LVM}}", "LVM", "lvm"),
        ],
    );
    mended(
        "autoinstall/target",
        AUTOINSTALL,
        &[
            (
                "late-commands: [curtin in-target -- echo a >> /etc/motd]",
                "/etc",
                "/target/etc",
            ),
            (
                "late-commands: [sed -i s/a/b/ /etc/default/grub]",
                "sed",
                "curtin in-target -- sed",
            ),
            (
                "late-commands: [systemctl enable a]",
                "enable",
                "--root=/target enable",
            ),
            (
                "late-commands: [echo a > /etc/a]",
                "]",
                ", cp /etc/a /target/etc]",
            ),
        ],
    );
}

#[test]
fn what_stands_inside_autoinstall_gets_the_usual_checks() {
    for (rule, row) in [
        (
            "shell/syntax",
            ("late-commands: ['if true; then date']", "date", "date; fi"),
        ),
        (
            "shell/syntax",
            (
                "user-data: {runcmd: ['if true; then date']}",
                "date",
                "date; fi",
            ),
        ),
        (
            "schema/unknown-key",
            ("user-data: {runcmds: [date]}", "runcmds", "runcmd"),
        ),
        (
            "file/cron",
            (
                "user-data: {write_files: [{path: /etc/cron.d/a, content: \"* * * * * /bin/date\\n\"}]}",
                "/bin",
                "root /bin",
            ),
        ),
    ] {
        mended(rule, AUTOINSTALL, &[row]);
    }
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
    mended(
        "nodeconfig/invalid",
        NODE_CONFIG,
        &[
            (
                "featureGates: {FastImagePull: 'on please'}",
                "'on please'",
                "true",
            ),
            (
                "cluster: {certificateAuthority: /etc/kubernetes/pki/ca.crt}",
                "/etc/kubernetes/pki/ca.crt",
                "${ca}",
            ),
        ],
    );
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
fn bottlerocket_has_its_types_and_its_places() {
    mended(
        "bottlerocket/invalid",
        "[settings.kubernetes]\n",
        &[
            ("max-pods = \"58\"", "\"58\"", "58"),
            (
                "node-labels.example.com = \"a\"",
                "example.com",
                "\"example.com\"",
            ),
        ],
    );
    mended(
        "bottlerocket/unknown-key",
        "",
        &[(
            "[kernel]\nlockdown = \"none\"\n[settings]\nmotd = \"a\"",
            "[kernel]",
            "[settings.kernel]",
        )],
    );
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
    mended(
        "windows/marker",
        "",
        &[
            (
                "<script>\ndir\n</script>\n<powershell>\nGet-Date",
                "Date",
                "Date\n</powershell>",
            ),
            (
                "<PowerShell>Get-Date</powershell>",
                "PowerShell",
                "powershell",
            ),
        ],
    );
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
