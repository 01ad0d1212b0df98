//! What each image is known to have. Vendors change their images, so these are the usual ones.

use crate::agent::unix_path;
use crate::diagnostic::wording;
use crate::payload::provider::{Agent, Provider};
use crate::syntax::codec::text;
use crate::syntax::shell::Dialect;

/// Lists of names, each with blanks between its names.
#[derive(Debug, Clone, Copy)]
pub struct Names(pub &'static [&'static str]);

impl Names {
    pub fn iter(self) -> impl Iterator<Item = &'static str> {
        self.0.iter().flat_map(|list| list.split_ascii_whitespace())
    }

    pub fn has(self, name: &str) -> bool {
        self.0.iter().any(|list| text::has_word(list, name))
    }
}

/// The guests that a payload may be for, as far as anything outside it says. The default is any guest.
#[derive(Debug, Clone, Copy, Default)]
pub struct Guests {
    pub image: Option<&'static Image>,
    /// The image is built on that one, and may have anything more installed.
    pub is_own_build: bool,
    /// Its config has keys for a module that cloud-init lacks, so its reader may differ in other ways too.
    pub has_own_modules: bool,
    pub provider: Option<Provider>,
    /// A controller launches it, joins it to a cluster and looks after it, so nobody logs in to it.
    pub is_managed_node: bool,
    /// They get more config or scripts than those that can be read here.
    pub has_unknown_parts: bool,
    pub launch: Launch,
    /// The image is named for this one payload, so it has that payload's agent, whichever it ships with.
    pub has_either_agent: bool,
}

/// What the resource that launches a guest says of it, apart from its image.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Launch {
    /// EC2's metadata service answers only a request with a token.
    pub needs_metadata_token: bool,
    pub processor: Option<Processor>,
    /// On EC2 the image asks for that token, unless the instance says otherwise.
    pub prefers_metadata_token: bool,
    /// It names the image itself, where `--image` speaks for a whole repository.
    pub names_image: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Processor {
    X86,
    Arm,
}

impl Guests {
    pub fn of(image: Option<&'static Image>) -> Self {
        Self {
            image,
            ..Self::default()
        }
    }

    /// Whether it is said to be one image, as its makers ship it.
    pub fn is_stock(self, agent: Agent) -> bool {
        !self.is_own_build && self.image_for(agent).is_some()
    }

    /// The image that is named, if it runs this agent.
    pub fn image_for(self, agent: Agent) -> Option<&'static Image> {
        self.image.filter(|image| {
            image.agent == Some(agent)
                || (self.has_either_agent && image.agent == Some(Agent::CloudInit))
        })
    }

    pub fn with_unknown_parts(self, has_unknown_parts: bool) -> Self {
        Self {
            has_unknown_parts,
            ..self
        }
    }

    pub fn managed_nodes() -> Self {
        Self {
            is_managed_node: true,
            ..Self::default()
        }
    }
}

#[derive(Debug)]
pub struct Image {
    pub name: &'static str,
    aliases: Names,
    pub title: &'static str,
    /// `None` for an image whose own agent reads its user-data.
    pub agent: Option<Agent>,
    /// The Butane variants or top-level cloud-config keys that are meant for it.
    evidence: Names,
    /// Flatcar also takes scripts, and a cloud-config of its own.
    pub reads_only_ignition: bool,
    pub is_amazon_linux_2023: bool,
    pub sh: Dialect,
    /// Some of its releases start scripts through a shell, which needs no `#!` line.
    pub may_run_plain_text: bool,
    /// The names that its default user has, on one platform or another.
    pub default_users: Names,
    pub accounts: Names,
    pub groups: Names,
    /// Accounts and groups that some of its builds have.
    pub occasional: Names,
    /// Where only some of its groups are in `/etc/group`, those.
    pub joinable_groups: Option<Names>,
    pub uid_of_core: Option<i64>,
    /// What `useradd` does unless it is told otherwise.
    pub homes: &'static str,
    pub makes_homes: bool,
    pub has_user_groups: bool,
    pub login_shell: Option<&'static str>,
    /// Whose `adduser` it has.
    pub adduser: &'static str,
    /// Files that it ships, of those that configs often write.
    pub files: Names,
    /// The same, where they are symbolic links.
    pub links: Names,
    /// Each with its target.
    pub linked_directories: &'static [(&'static str, &'static str)],
    pub root_format: &'static str,
    read_only: Names,
    /// Below a read-only directory, and yet not read-only.
    writable: Names,
    /// Where to put what cannot go under `/usr`.
    pub places_for_programs: &'static str,
    /// The folder in which a unit may start a script of the user's.
    pub programs: &'static str,
}

const NONE: Names = Names(&[]);

const BLANK: Image = Image {
    name: "",
    aliases: NONE,
    title: "",
    agent: Some(Agent::CloudInit),
    evidence: NONE,
    reads_only_ignition: false,
    is_amazon_linux_2023: false,
    sh: Dialect::Bash,
    may_run_plain_text: false,
    default_users: NONE,
    accounts: NONE,
    groups: NONE,
    occasional: NONE,
    joinable_groups: None,
    uid_of_core: None,
    homes: "/home",
    makes_homes: true,
    has_user_groups: true,
    login_shell: None,
    adduser: "useradd",
    linked_directories: &[],
    root_format: "",
    files: NONE,
    links: NONE,
    read_only: NONE,
    writable: NONE,
    places_for_programs: "`/opt/bin` or `/etc`",
    programs: "/opt/bin",
};

const SYSTEMD_NAMES: &str =
    "systemd-journal systemd-network systemd-resolve systemd-timesync systemd-coredump";
const DEBIAN_ACCOUNTS: &str = "root daemon bin sys sync games man lp mail news uucp proxy www-data backup list irc \
    _apt nobody sshd";
const DEBIAN_GROUPS: &str = "root daemon bin sys adm tty disk lp mail news uucp man proxy kmem dialout fax voice \
    cdrom floppy tape sudo audio dip www-data backup operator list irc src shadow utmp video sasl plugdev staff games \
    users nogroup systemd-journal";
const RED_HAT_ACCOUNTS: &str =
    "root bin daemon adm lp sync shutdown halt mail operator games ftp nobody dbus sshd";
const RED_HAT_GROUPS: &str = "root bin daemon sys adm tty disk lp mem kmem wheel cdrom mail man dialout floppy games \
    tape video ftp lock audio users nobody utmp input sshd systemd-journal";
/// The default users that a platform, not the image, names.
const PLATFORM_USERS: &str = "azureuser opc";
const COREOS_FILES: &str = "/etc/resolv.conf /etc/hosts /etc/issue /etc/passwd /etc/group /etc/shadow /etc/sudoers \
    /etc/ssh/sshd_config /etc/ssh/ssh_config /etc/selinux/config";
const UNDER_USR: &str = "/usr /bin /sbin /lib /lib64";

const DEBIAN: Image = Image {
    name: "debian",
    title: "Debian",
    evidence: Names(&["apt apt_pipelining grub_dpkg"]),
    sh: Dialect::Sh,
    makes_homes: false,
    login_shell: Some("/bin/sh"),
    adduser: "debian",
    default_users: Names(&["debian admin", PLATFORM_USERS]),
    accounts: Names(&[DEBIAN_ACCOUNTS]),
    groups: Names(&[DEBIAN_GROUPS]),
    occasional: Names(&[
        "netdev crontab messagebus uuidd polkitd _chrony _ssh input render kvm sgx tcpdump dhcpcd clock",
        SYSTEMD_NAMES,
    ]),
    ..BLANK
};

const RHEL: Image = Image {
    name: "rhel",
    title: "Red Hat Enterprise Linux",
    login_shell: Some("/bin/bash"),
    evidence: Names(&["yum_repos yum_repo_dir rh_subscription spacewalk"]),
    default_users: Names(&["cloud-user ec2-user centos rocky almalinux", PLATFORM_USERS]),
    accounts: Names(&[RED_HAT_ACCOUNTS]),
    groups: Names(&[RED_HAT_GROUPS]),
    occasional: Names(&[
        "chrony polkitd rpc rpcuser sssd tss ssh_keys render kvm sgx tcpdump postfix ec2-instance-connect",
        SYSTEMD_NAMES,
    ]),
    ..BLANK
};

const FCOS: Image = Image {
    name: "fcos",
    title: "Fedora CoreOS",
    reads_only_ignition: true,
    agent: Some(Agent::Ignition),
    evidence: Names(&["fcos"]),
    accounts: Names(&["core root bin daemon adm lp mail operator nobody dbus sshd chrony polkitd"]),
    groups: Names(&["core sudo chrony polkitd", RED_HAT_GROUPS]),
    occasional: Names(&[
        "docker sssd etcd kube ceph rpc tcpdump render ssh_keys sync shutdown halt games ftp rpcuser nfsnobody \
         avahi-autoipd cockpit-ws dockerroot systemd-bus-proxy dip cgred",
        SYSTEMD_NAMES,
    ]),
    files: Names(&[
        COREOS_FILES,
        "/etc/motd /etc/nsswitch.conf /etc/profile /etc/bashrc /etc/chrony.conf /etc/containers/policy.json \
         /etc/containers/registries.conf /etc/NetworkManager/NetworkManager.conf",
    ]),
    links: Names(&["/etc/os-release"]),
    joinable_groups: Some(Names(&["root adm sudo systemd-journal wheel core docker"])),
    uid_of_core: Some(1000),
    homes: "/var/home",
    linked_directories: &[
        ("/home", "/var/home"),
        ("/opt", "/var/opt"),
        ("/srv", "/var/srv"),
        ("/mnt", "/var/mnt"),
        ("/root", "/var/roothome"),
        ("/usr/local", "/var/usrlocal"),
        ("/media", "/run/media"),
    ],
    root_format: "xfs",
    read_only: Names(&["/"]),
    // What goes to the last few is hidden afterwards, which is another rule's business.
    writable: Names(&[
        "/etc /var /usr/local /home /opt /srv /mnt /root /media /sysroot /tmp /run /dev /proc /sys",
    ]),
    places_for_programs: "`/var`, `/usr/local`, `/opt` or `/etc`",
    programs: "/usr/local/bin",
    ..BLANK
};

const AMAZON_LINUX: Image = Image {
    name: "amazon-linux",
    aliases: Names(&["amazon-linux-2 amazon-linux-2023"]),
    title: "Amazon Linux",
    may_run_plain_text: true,
    evidence: Names(&["yum_repos yum_repo_dir repo_update repo_upgrade"]),
    default_users: Names(&["ec2-user"]),
    ..RHEL
};

/// It is a guest only where it is named.
static AMAZON_LINUX_2023: Image = Image {
    is_amazon_linux_2023: true,
    ..AMAZON_LINUX
};

pub static IMAGES: [Image; 12] = [
    Image {
        name: "ubuntu",
        title: "Ubuntu",
        evidence: Names(&[
            "apt apt_pipelining grub_dpkg ubuntu_pro ubuntu_advantage drivers autoinstall",
        ]),
        default_users: Names(&["ubuntu", PLATFORM_USERS]),
        groups: Names(&[DEBIAN_GROUPS, "admin"]),
        occasional: Names(&[
            "lxd netdev syslog crontab messagebus uuidd polkitd _chrony _ssh input render kvm landscape sgx tcpdump tss dhcpcd \
             pollinate fwupd-refresh ec2-instance-connect",
            SYSTEMD_NAMES,
        ]),
        ..DEBIAN
    },
    DEBIAN,
    AMAZON_LINUX,
    RHEL,
    Image {
        name: "fedora",
        title: "Fedora",
        evidence: Names(&["yum_repos yum_repo_dir"]),
        default_users: Names(&["fedora", PLATFORM_USERS]),
        ..RHEL
    },
    Image {
        name: "suse",
        title: "SUSE",
        makes_homes: false,
        has_user_groups: false,
        evidence: Names(&["zypper"]),
        default_users: Names(&["ec2-user opensuse sles", PLATFORM_USERS]),
        accounts: Names(&["root"]),
        groups: Names(&["root users systemd-journal"]),
        occasional: Names(&[RED_HAT_ACCOUNTS, RED_HAT_GROUPS, SYSTEMD_NAMES]),
        ..BLANK
    },
    Image {
        name: "alpine",
        title: "Alpine",
        adduser: "busybox",
        evidence: Names(&["apk_repos"]),
        default_users: Names(&["alpine"]),
        accounts: Names(&[
            "root bin daemon lp sync shutdown halt mail news uucp cron ftp sshd games ntp nobody",
        ]),
        groups: Names(&[
            "root bin daemon sys adm tty disk lp kmem wheel floppy mail news uucp cron audio cdrom \
            dialout ftp sshd input tape video netdev kvm games shadow www-data users ntp nogroup nobody",
        ]),
        ..BLANK
    },
    FCOS,
    Image {
        name: "rhcos",
        title: "Red Hat Enterprise Linux CoreOS",
        evidence: Names(&["openshift"]),
        ..FCOS
    },
    Image {
        name: "flatcar",
        title: "Flatcar",
        agent: Some(Agent::Ignition),
        evidence: Names(&["flatcar"]),
        accounts: Names(&[
            "core root bin daemon adm lp operator ntp sshd etcd docker polkitd tss nobody",
        ]),
        groups: Names(&[
            "core root docker sudo wheel bin daemon sys adm tty disk lp audio cdrom video input render \
            kvm users dialout etcd tss utmp nogroup nobody systemd-journal",
        ]),
        occasional: Names(&[
            "sync shutdown halt news uucp man netperf messagebus syslog tcpdump dhcp tlsdate portage \
            systemd-journal-remote systemd-bus-proxy mem kmem floppy console tape lock cdrw usb ntp sshd polkitd sgx",
            SYSTEMD_NAMES,
        ]),
        files: Names(&[COREOS_FILES, "/etc/flatcar/update.conf"]),
        links: Names(&[
            "/etc/os-release /etc/motd /etc/profile /etc/nsswitch.conf /etc/shells /etc/services \
            /etc/protocols /etc/inputrc /etc/lsb-release /etc/sudo.conf",
        ]),
        read_only: Names(&[UNDER_USR]),
        writable: Names(&["/usr/share/oem"]),
        joinable_groups: Some(Names(&["root core docker sudo wheel systemd-journal"])),
        uid_of_core: Some(500),
        linked_directories: &[("/etc/coreos", "/etc/flatcar")],
        root_format: "ext4",
        ..BLANK
    },
    Image {
        name: "bottlerocket",
        title: "Bottlerocket",
        agent: None,
        ..BLANK
    },
    Image {
        name: "windows",
        title: "Windows",
        agent: None,
        ..BLANK
    },
];

impl Image {
    pub fn names() -> impl Iterator<Item = &'static str> + Clone {
        let all = IMAGES
            .iter()
            .flat_map(|image| std::iter::once(image.name).chain(image.aliases.iter()));
        all.collect::<Vec<_>>().into_iter()
    }

    pub fn named(name: &str) -> Result<&'static Self, String> {
        if name == "amazon-linux-2023" {
            return Ok(&AMAZON_LINUX_2023);
        }
        let found = IMAGES
            .iter()
            .find(|image| image.name == name || image.aliases.has(name));
        found.ok_or_else(|| {
            format!(
                "unknown image {}; {}",
                wording::quote(name),
                wording::suggestion(name, Self::names())
            )
        })
    }

    /// The images that a payload could be meant for: the one named, or else
    /// those that all of the payload's `evidence` points to.
    pub fn candidates<'a>(
        agent: Agent,
        named: Option<&'static Self>,
        evidence: impl Iterator<Item = &'a str>,
    ) -> Vec<&'static Self> {
        if let Some(image) = named {
            return vec![image];
        }
        let all: Vec<&Self> = IMAGES
            .iter()
            .filter(|image| image.agent == Some(agent))
            .collect();
        let mut left = all.clone();
        for word in evidence.filter(|word| is_evidence(word)) {
            left.retain(|image| image.evidence.has(word));
        }
        // A config for several families has keys of each.
        if left.is_empty() { all } else { left }
    }

    pub fn is_read_only(&self, path: &str) -> bool {
        let covers = |directories: Names| {
            directories
                .iter()
                .any(|directory| unix_path::is_within(path, directory))
        };
        covers(self.read_only) && !covers(self.writable)
    }
}

fn is_evidence(word: &str) -> bool {
    static ALL: std::sync::LazyLock<Vec<&str>> = std::sync::LazyLock::new(|| {
        IMAGES
            .iter()
            .flat_map(|image| image.evidence.iter())
            .collect()
    });
    ALL.contains(&word)
}

pub fn is_always_a_file(path: &str) -> bool {
    matches!(
        path,
        "/etc/passwd"
            | "/etc/group"
            | "/etc/shadow"
            | "/etc/hosts"
            | "/etc/profile"
            | "/etc/ssh/sshd_config"
    )
}

pub fn is_always_a_directory(path: &str) -> bool {
    matches!(
        path,
        "/" | "/etc"
            | "/var"
            | "/usr"
            | "/opt"
            | "/home"
            | "/root"
            | "/tmp"
            | "/srv"
            | "/mnt"
            | "/etc/ssh"
            | "/etc/profile.d"
            | "/etc/sysctl.d"
            | "/etc/systemd"
            | "/etc/systemd/system"
            | "/usr/bin"
            | "/usr/local"
            | "/usr/local/bin"
            | "/var/lib"
            | "/var/log"
    )
}

/// Of a partition or a filesystem that one of Ignition's images has, or makes when it mirrors its disk.
pub fn is_system_label(label: &str) -> bool {
    let stem = label.trim_end_matches(|c: char| c.is_ascii_digit());
    Names(&["root boot EFI-SYSTEM BIOS-BOOT ROOT OEM OEM-CONFIG USR-A USR-B root- boot- bios- esp- prep- reserved-"]).has(stem)
}

/// The real system mounts its own filesystems over these, once Ignition is done.
pub const REPLACED_AT_BOOT: [&str; 6] = ["/run", "/var/run", "/tmp", "/dev", "/proc", "/sys"];

/// A link that exists only while Ignition runs.
pub const PROVISIONING_LINK: &str = "/dev/disk/by-id/coreos-boot-disk";
/// Links that always lead to the boot disk.
pub const BOOT_LINKS: [&str; 4] = [
    PROVISIONING_LINK,
    "/dev/disk/azure/root",
    "/dev/disk/azure/os",
    "/dev/disk/cloud/azure_root",
];
/// The boot disk's link, unless the launch gives the disk another name.
pub const USUAL_BOOT_LINK: &str = "/dev/disk/by-id/google-persistent-disk-0";
/// The kernel's names for the first disk of each kind, which is as a rule the boot disk.
pub const FIRST_DISKS: [&str; 4] = ["sda", "vda", "xvda", "nvme0n1"];
/// The labels of the partitions that an image boots from.
pub const SYSTEM_LABELS: [&str; 3] = ["root", "boot", "EFI-SYSTEM"];
