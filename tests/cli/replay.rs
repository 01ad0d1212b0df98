//! The kinds of mistake that only a replay of the boot shows, each beside a near miss.

use crate::support::*;

const CLOUD: &str = "#cloud-config\n";
const FCOS: &str = "variant: fcos\nversion: 1.5.0\n";

#[test]
fn accounts_are_made_in_their_real_order() {
    mended(
        "boot/name-taken",
        CLOUD,
        &[
            (
                "users: [default, {name: a, groups: [b]}, b]",
                "{name: a, groups: [b]}, b",
                "b, {name: a, groups: [b]}",
            ),
            ("groups: [ubuntu]", "ubuntu", "admins"),
            (
                "users: [default, {name: a}, {name: a, groups: [a]}]",
                "{name: a}",
                "{name: a, no_user_group: true}",
            ),
        ],
    );
    mended(
        "boot/id-taken",
        CLOUD,
        &[(
            "users: [default, a, {name: b, uid: 1000}]",
            " a,",
            " {name: a, system: true},",
        )],
    );
    mended(
        "boot/group-missing",
        CLOUD,
        &[(
            "users: [default, {name: a, groups: [web], create_groups: false}]",
            "false",
            "true",
        )],
    );
    mended(
        "boot/account-missing",
        CLOUD,
        &[(
            "chpasswd: {users: [{name: a, type: RANDOM}]}\nruncmd: [useradd a]",
            "runcmd",
            "bootcmd",
        )],
    );
    mended(
        "boot/id-taken",
        FCOS,
        &[(
            "passwd: {groups: [{name: a}, {name: b, gid: 1000}]}",
            "1000",
            "1001",
        )],
    );
    mended(
        "boot/group-missing",
        FCOS,
        &[(
            "passwd: {users: [{name: core, groups: [video]}]}",
            "video",
            "docker",
        )],
    );
    mended(
        "boot/name-taken",
        FCOS,
        &[("passwd: {groups: [{name: wheel}]}", "wheel", "team")],
    );
}

#[test]
fn nothing_is_said_of_what_an_unknown_command_or_config_may_have_made() {
    mended(
        "boot/group-missing",
        CLOUD,
        &[(
            "bootcmd: [date]\nusers: [default, {name: a, primary_group: web}]",
            "date",
            "prepare",
        )],
    );
    mended(
        "boot/hidden-file",
        CLOUD,
        &[(
            "bootcmd: [date]\nmounts: [[LABEL=a, /srv/a]]\nwrite_files: [{path: /srv/a/b}]",
            "date",
            "prepare",
        )],
    );
    mended(
        "boot/owner-missing",
        FCOS,
        &[(
            "storage: {files: [{path: /etc/a, user: {name: app}}]}",
            "storage",
            "ignition: {config: {merge: [{source: 'https://example.com/a'}]}}\nstorage",
        )],
    );
}

#[test]
fn passwords_and_rules_that_are_dropped_are_reported() {
    mended(
        "boot/ignored-setting",
        CLOUD,
        &[
            ("password: $y$j9T$salt$hash", "$y$j9T", "$6"),
            (
                "users: [default, {name: a, lock_passwd: false, plain_text_passwd: $6$salt$hash}]",
                "plain_text",
                "hashed",
            ),
            (
                "apt: {conf: a}\nusers: [default, {name: www-data, shell: /bin/sh}]",
                "www-data",
                "web",
            ),
        ],
    );
    mended(
        "boot/sudo-rule",
        CLOUD,
        &[
            (
                "users: [default, {name: a, sudo: 'ALL=(ALL) NOPASSWD ALL'}]",
                "NOPASSWD",
                "NOPASSWD:",
            ),
            (
                "users: [default, {name: a, sudo: ['ALL=/bin/chown a:b /c']}]",
                "a:b",
                "a\\:b",
            ),
            (
                "users: [default, {name: a, doas: [permit nopass b]}]",
                "nopass b",
                "nopass a as root",
            ),
        ],
    );
    mended(
        "boot/no-login",
        CLOUD,
        &[(
            "users: [default, {name: a, lock_passwd: false}]",
            "false",
            "false, passwd: $6$a$b",
        )],
    );
}

#[test]
fn a_command_comes_after_what_it_needs() {
    mended(
        "boot/command-too-early",
        CLOUD,
        &[
            (
                "packages: [nginx]\nbootcmd: [nginx -t]",
                "bootcmd",
                "runcmd",
            ),
            (
                "runcmd: [usermod -aG docker root, apt-get install -y docker.io]",
                "usermod -aG docker root, apt-get install -y docker.io",
                "apt-get install -y docker.io, usermod -aG docker root",
            ),
            (
                "users: [default, a]\nbootcmd: [sudo -u a date]",
                "date",
                "date || true",
            ),
            (
                "write_files: [{path: /opt/a}]\nbootcmd: [cat /opt/a]",
                "/opt/a}]\nbootcmd: [cat /opt/a",
                "/etc/hosts}]\nbootcmd: [cat /etc/hosts",
            ),
        ],
    );
    mended(
        "boot/deadlock",
        CLOUD,
        &[
            ("runcmd: [cloud-init status --wait]", "--wait", "--wait &"),
            (
                "write_files: [{path: /etc/systemd/system/a.service, content: \"[Unit]\\nAfter=cloud-final.service\\n[Service]\\nExecStart=/bin/true\\n\"}]\nruncmd: [systemctl start a]",
                "start",
                "start --no-block",
            ),
        ],
    );
}

#[test]
fn disks_are_laid_out_as_each_agent_does_it() {
    mended(
        "boot/partitions",
        CLOUD,
        &[("disk_setup: {/dev/xvdf: {layout: [100, 50]}}", "100", "50")],
    );
    mended(
        "boot/device-missing",
        CLOUD,
        &[(
            "disk_setup: {/dev/nvme1n1: {layout: true}}\nfs_setup: [{device: /dev/nvme1n1p2, filesystem: ext4}]",
            "p2",
            "p1",
        )],
    );
    mended(
        "boot/filesystem",
        CLOUD,
        &[(
            "fs_setup: [{device: /dev/xvdf.1, filesystem: ext4}]",
            ".1",
            "1",
        )],
    );
    mended(
        "boot/hidden-file",
        CLOUD,
        &[(
            "mounts: [[LABEL=a, /srv/a]]\nswap: {filename: /srv/a/swap, size: 1G}",
            "/srv/a/swap",
            "/swap",
        )],
    );
    mended(
        "boot/fstab",
        CLOUD,
        &[(
            "mounts: [[LABEL=a, /a, ext4, 'defaults, nofail']]",
            ", nofail",
            ",nofail",
        )],
    );
    mended(
        "boot/partitions",
        FCOS,
        &[(
            "storage: {disks: [{device: /dev/vdb, wipe_table: true, partitions: [{label: a}, {label: b}]}]}",
            "a}",
            "a, size_mib: 9}",
        )],
    );
    mended(
        "boot/mount-point",
        FCOS,
        &[(
            "storage: {filesystems: [{device: /dev/vdb, format: xfs, path: /data, with_mount_unit: true}]}",
            "/data",
            "/var/data",
        )],
    );
    mended(
        "boot/filesystem",
        FCOS,
        &[(
            "storage: {filesystems: [{device: /dev/disk/by-label/root, format: ext4, label: root}]}",
            "root}",
            "root, wipe_filesystem: true}",
        )],
    );
}

#[test]
fn a_path_leads_where_the_image_sends_it() {
    mended(
        "boot/path-conflict",
        FCOS,
        &[(
            "storage: {files: [{path: /opt/a}, {path: /var/opt/a}]}",
            "/opt/a",
            "/opt/b",
        )],
    );
    mended(
        "boot/path-conflict",
        CLOUD,
        &[(
            "write_files: [{path: /srv/a/b}, {path: /srv/a}]",
            "/srv/a}",
            "/srv/c}",
        )],
    );
    mended(
        "boot/hidden-file",
        FCOS,
        &[("storage: {files: [{path: /run/a}]}", "/run", "/etc")],
    );
    mended(
        "boot/link-target",
        FCOS,
        &[(
            "storage: {links: [{path: /opt/a, target: /opt/b, hard: true}]}",
            "true",
            "false",
        )],
    );
}

#[test]
fn a_network_config_is_read_as_a_whole() {
    mended(
        "boot/network",
        "version: 2\n",
        &[
            (
                "ethernets: {a: {}}\nbonds: {b: {interfaces: [c]}}",
                "[c]",
                "[a]",
            ),
            (
                "ethernets: {a: {addresses: [192.0.2.1/255.255.255.0]}}",
                "255.255.255.0",
                "24",
            ),
            (
                "ethernets: {a: {match: {macaddress: 52-54-00-12-34-56}}}",
                "52-54-00-12-34-56",
                "'52:54:00:12:34:56'",
            ),
            (
                "ethernets: {a: {routes: [{to: '::/0', via: 192.0.2.1}]}}",
                "::/0",
                "0.0.0.0/0",
            ),
        ],
    );
    mended(
        "boot/network",
        "version: 1\n",
        &[(
            "config: [{type: physical, name: a, subnets: [{type: static, address: 192.0.2.1, netmask: 255.0.255.0}]}]",
            "255.0.255",
            "255.255.255",
        )],
    );
}

#[test]
fn a_named_image_shows_more() {
    for (text, rule) in [
        (
            "yum_repos: {a: {baseurl: 'https://example.com'}}",
            "boot/ignored-setting@2",
        ),
        (
            "write_files: [{path: /a, owner: ghost}]",
            "boot/owner-missing@2",
        ),
    ] {
        let folder = Folder::with(&[("f", format!("{CLOUD}{text}\n"))]);
        assert_eq!(folder.brief("f"), [""; 0]);
        assert_eq!(folder.brief("f --image debian"), [rule]);
    }
}

#[test]
fn vendor_data_may_make_what_user_data_needs() {
    let profile = |vendor: &str| {
        format!(
            "config:\n  cloud-init.vendor-data: |\n    #cloud-config\n    {vendor}\n  cloud-init.user-data: |\n    #cloud-config\n    users: [default, {{name: a, primary_group: web}}]\n"
        )
    };
    assert_eq!(
        Folder::with(&[("f", profile("groups: [web]"))]).brief("f"),
        [""; 0]
    );
    assert_eq!(
        Folder::with(&[("f", profile("hostname: a"))]).brief("f"),
        ["boot/group-missing@7"]
    );
}
