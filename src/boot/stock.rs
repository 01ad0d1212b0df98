//! What is at a path before any payload has run, and what well-known packages add.
//!
//! No list could hold every file of every image. So a path is taken to be free unless its name is one that images use.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::images::{Image, Names};
use crate::syntax::codec::text::has_word;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shipped {
    /// Every image has it, as root's.
    Folder,
    /// Most images have it.
    UsualFolder,
    UsualFile,
    Unknown,
    /// Its name is none that images use.
    Unlikely,
    /// It lies where the makers of images put nothing.
    Nothing,
}

const FOLDERS: &str = "/ /etc /var /usr /opt /home /root /tmp /srv /mnt /run /dev /proc /sys /etc/ssh /etc/profile.d \
    /etc/sysctl.d /etc/systemd /etc/systemd/system /etc/security /etc/pam.d /usr/bin /usr/sbin /usr/lib /usr/share /usr/local \
    /usr/local/bin /var/lib /var/log /var/tmp /var/cache";

const USUAL_FOLDERS: &str = "/boot /media /dev/shm /run/lock /var/opt /var/spool /var/backups /var/home /var/srv /var/mnt \
    /var/roothome /var/usrlocal /var/usrlocal/bin /etc/opt /etc/default /etc/skel /etc/init.d /etc/sudoers.d /etc/cron.d \
    /etc/cron.daily /etc/logrotate.d /etc/modprobe.d /etc/modules-load.d /etc/tmpfiles.d /etc/security/limits.d \
    /etc/ssh/sshd_config.d /etc/ssh/ssh_config.d /etc/ssl /etc/ssl/certs /etc/udev /etc/udev/rules.d /etc/ld.so.conf.d \
    /etc/systemd/network /etc/systemd/user /etc/systemd/system/multi-user.target.wants /etc/cloud /etc/cloud/cloud.cfg.d \
    /usr/lib/systemd /usr/lib/systemd/system /usr/local/sbin /usr/local/lib /usr/local/etc /usr/local/share /usr/local/src \
    /usr/src /var/lib/cloud /var/lib/cloud/scripts /var/lib/cloud/scripts/per-boot /var/lib/cloud/scripts/per-once \
    /var/lib/cloud/scripts/per-instance /root/.ssh";

/// Those of one family, after the names of its images.
const FAMILY_FOLDERS: [(&str, &str); 2] = [
    (
        "debian ubuntu",
        "/etc/apt /etc/apt/sources.list.d /etc/apt/apt.conf.d /etc/apt/preferences.d /etc/apt/trusted.gpg.d /etc/netplan \
         /etc/update-motd.d /usr/share/keyrings /usr/local/share/ca-certificates /var/lib/apt /var/lib/apt/lists",
    ),
    (
        "amazon-linux rhel fedora fcos rhcos",
        "/etc/yum.repos.d /etc/sysconfig /etc/pki /etc/pki/ca-trust/source/anchors /etc/selinux",
    ),
];

const USUAL_FILES: &str = "/etc/passwd /etc/group /etc/shadow /etc/hosts /etc/hostname /etc/fstab /etc/profile /etc/environment \
    /etc/sudoers /etc/ssh/sshd_config /etc/ssh/ssh_config /etc/login.defs /etc/security/limits.conf /etc/issue /etc/shells \
    /etc/nsswitch.conf /root/.bashrc /dev/null /dev/zero /dev/urandom /dev/stdin";

/// What may be a link to somewhere else, so that writing it leaves the link.
const LINKS: &str = "/etc/resolv.conf /etc/localtime /etc/os-release /etc/mtab /etc/motd /etc/default/locale /etc/vconsole.conf \
    /etc/locale.conf /etc/sysctl.d/99-sysctl.conf /etc/sysconfig/selinux /etc/rc.local /etc/init.d";

/// In these, images have more names than any list could hold.
const CROWDED: &str = "/usr/bin /usr/sbin /usr/lib /usr/lib64 /usr/libexec /usr/share /usr/include /usr/src /boot /dev /proc /sys \
    /etc/ssl/certs /etc/pam.d /etc/security /etc/skel /var/lib/cloud /var/lib/apt /var/lib/apt/lists";

const LEFT_EMPTY: &str = "/ /opt /srv /mnt /home /media /tmp /usr/local/bin /usr/local/sbin /usr/local/src /var/opt /var/srv /var/mnt";

/// The first words of the names that images use in their other folders.
const NAMES: &str = include_str!("stock_names.txt");

/// Those among them that stand in the folders that are otherwise empty.
const VENDORS: &str = "aws amazon cfn microsoft azure omi google oracle oci unified rh digitalocean containerd cni bin sbin lib \
    lib64 lib32 libx32 boot snap lost swap swapfile local afs sysroot ostree oem resource systemd cloud tmp vmlinuz initrd dataloss";

/// Each listed path with what it is, and the images that have it, where not all do.
static BY_PATH: LazyLock<HashMap<&str, (Shipped, Option<&str>)>> = LazyLock::new(|| {
    const ROOM: usize = 200;
    let for_all = [
        (FOLDERS, (Shipped::Folder, None)),
        (USUAL_FOLDERS, (Shipped::UsualFolder, None)),
        (USUAL_FILES, (Shipped::UsualFile, None)),
    ];
    let for_some =
        FAMILY_FOLDERS.map(|(family, paths)| (paths, (Shipped::UsualFolder, Some(family))));
    let mut by_path = HashMap::with_capacity(ROOM);
    for (paths, what) in for_all.into_iter().chain(for_some) {
        by_path.extend(paths.split_ascii_whitespace().map(|path| (path, what)));
    }
    by_path
});

pub fn at(path: &str, images: &[&Image]) -> Shipped {
    if let Some(shipped) = listed(path, images) {
        return shipped;
    }
    let mut splits = path
        .rmatch_indices('/')
        .map(|(at, _)| (&path[..at.max(1)], &path[at + 1..]));
    let is_known = |(folder, _): &(&str, &str)| {
        listed(folder, images).is_some_and(|shipped| shipped != Shipped::UsualFile)
    };
    let (folder, below) = splits.find(is_known).unwrap_or(("/", path));
    let name = below.split('/').next().unwrap_or_default();
    let word = words(name).next().unwrap_or_default().to_ascii_lowercase();
    let is_an_images_home = || {
        folder.ends_with("/home")
            && images
                .iter()
                .any(|image| image.default_users.has(name) || image.accounts.has(name))
    };
    // A new home has only hidden files.
    if is_an_images_home()
        && below
            .split('/')
            .nth(1)
            .is_some_and(|inner| !inner.starts_with('.'))
    {
        return Shipped::Unlikely;
    }
    if has_word(CROWDED, folder) || name.starts_with('.') || is_an_images_home() {
        return Shipped::Unknown;
    }
    match has_word(LEFT_EMPTY, folder) {
        true if has_word(VENDORS, &word) => Shipped::Unknown,
        true => Shipped::Nothing,
        false if has_word(NAMES, &word) => Shipped::Unknown,
        false => Shipped::Unlikely,
    }
}

pub fn is_on_every_image(folder: &str) -> bool {
    listed(folder, &[]) == Some(Shipped::Folder)
}

/// The folder that a program of the images reads, if `folder` is one slip of the keyboard away from it.
pub fn folder_meant(folder: &str) -> Option<&'static str> {
    const SHORTEST: usize = 12;
    if folder.len() + 1 < SHORTEST
        || BY_PATH.contains_key(folder)
        || folder.ends_with(|c: char| c.is_ascii_digit())
    {
        return None;
    }
    let all = || {
        [FOLDERS, USUAL_FOLDERS]
            .into_iter()
            .chain(FAMILY_FOLDERS.map(|(_, folders)| folders))
            .flat_map(str::split_ascii_whitespace)
    };
    let is_read = |known: &str| {
        [".d", "/system", "/ca-certificates", "/anchors", "/netplan"]
            .iter()
            .any(|end| known.ends_with(end))
            || known.contains("/per-")
    };
    let is_near = |known: &&str| {
        known.len() >= SHORTEST
            && known.len().abs_diff(folder.len()) <= 1
            && is_read(known)
            && strsim::osa_distance(known, folder) == 1
    };
    all().find(is_near)
}

/// The folder where a file is read, if `path` has it one level too high.
pub fn place_meant(path: &str) -> Option<&'static str> {
    match path.rsplit_once('/')? {
        ("/etc", "sshd_config" | "ssh_config") => Some("/etc/ssh"),
        ("/etc", "limits.conf") => Some("/etc/security"),
        ("/etc", "ecs.config") => Some("/etc/ecs"),
        ("/etc/systemd" | "/lib/systemd" | "/usr/lib/systemd", name)
            if name.ends_with(".service") || name.ends_with(".timer") =>
        {
            Some("/etc/systemd/system")
        }
        _ => None,
    }
}

/// Programs that scripts often take for granted: the images that lack each, and the words of packages that may bring it along.
const LACKING: [(&str, &str, &str); 7] = [
    (
        "git",
        "debian amazon-linux rhel",
        "docker ansible gitlab jenkins golang devscripts tig gh etckeeper composer development build buildah podman npm nodejs cargo gettext rpm",
    ),
    (
        "unzip",
        "debian ubuntu",
        "zip composer php maven jdk jre java docker dev development desktop build libreoffice cpanminus texlive",
    ),
    (
        "docker",
        "debian ubuntu amazon-linux rhel",
        "moby podman containerd ecs",
    ),
    (
        "pip pip3",
        "debian ubuntu",
        "python ansible awscli pipx virtualenv",
    ),
    ("npm", "debian ubuntu amazon-linux rhel", "nodejs node yarn"),
    ("aws", "ubuntu rhel", "awscli amazon"),
    (
        "nginx",
        "debian ubuntu amazon-linux rhel",
        "openresty gitlab certbot",
    ),
];

/// If the image as it is shipped lacks a program, the words of the packages that may bring it.
pub fn lacks(image: &Image, program: &str) -> Option<&'static str> {
    LACKING
        .iter()
        .find(|(programs, images, _)| has_word(programs, program) && has_word(images, image.name))
        .map(|(.., packages)| *packages)
}

/// A payload that uses one family's folder is taken to be for that family.
fn listed(path: &str, images: &[&Image]) -> Option<Shipped> {
    let &(shipped, family) = BY_PATH.get(path)?;
    let has_it = |family| images.iter().any(|image| has_word(family, image.name));
    family.is_none_or(has_it).then_some(shipped)
}

/// Whether the repositories of one of these images are known to have a package. Each paragraph starts with the images' names.
pub fn has_package(name: &str, images: &[&Image]) -> bool {
    let mut lists = include_str!("stock_packages.txt")
        .split("\n\n")
        .filter_map(|paragraph| paragraph.split_once(':'));
    // Amazon Linux 2023 ships smaller builds of these, which conflict with them.
    if has_word("curl gnupg2", name) && images.iter().all(|image| image.name == "amazon-linux") {
        return false;
    }
    lists.any(|(family, names)| {
        has_word(names, name) && images.iter().any(|image| has_word(family, image.name))
    })
}

/// On some images it installs a package of another name.
pub fn is_an_alias_for_rpm(name: &str) -> bool {
    has_word("vim nc npm nodejs php mariadb-server", name) || name.starts_with("php-")
}

/// `word` is the first of a unit's name.
pub fn is_usual_unit(word: &str, images: &[&Image]) -> bool {
    const BY_FAMILY: [(&str, &str); 3] = [
        (
            "debian ubuntu",
            "ssh cron apt unattended networking snapd ufw",
        ),
        (
            "amazon-linux rhel fedora",
            "crond chronyd firewalld amazon NetworkManager",
        ),
        (
            "fcos rhcos flatcar",
            "docker containerd podman zincati locksmithd update chronyd NetworkManager",
        ),
    ];
    let has_it = |(family, units): &(&str, &str)| {
        has_word(units, word) && images.iter().any(|image| has_word(family, image.name))
    };
    has_word("sshd rsyslog systemd dbus getty fstrim", word) || BY_FAMILY.iter().any(has_it)
}

/// Well-known units that no image has as an alias.
pub fn is_a_units_own_name(name: &str) -> bool {
    let stem = name
        .strip_suffix(".service")
        .or(name.strip_suffix(".timer"))
        .unwrap_or_default();
    has_word(
        "ssh cron crond firewalld ufw snapd apt-daily apt-daily-upgrade unattended-upgrades zincati locksmithd update-engine",
        stem,
    )
}

pub fn may_be_a_link(path: &str) -> bool {
    has_word(LINKS, path)
}

/// Of a folder that every image has. `None` where images differ.
pub fn mode_of(folder: &str) -> Option<u32> {
    match folder {
        "/tmp" | "/var/tmp" => Some(0o1777),
        "/" | "/root" | "/proc" | "/sys" | "/usr/bin" | "/usr/sbin" | "/usr/lib" | "/var/log"
        | "/etc/sysctl.d" => None,
        _ => Some(0o755),
    }
}

/// The links that lead to the same place on every image.
pub const LINKED_FOLDERS: [(&str, &str); 5] = [
    ("/bin", "/usr/bin"),
    ("/sbin", "/usr/sbin"),
    ("/lib", "/usr/lib"),
    ("/var/run", "/run"),
    ("/var/lock", "/run/lock"),
];

/// The runs of letters in a name.
pub fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_ascii_alphabetic())
        .filter(|word| !word.is_empty())
}

/// The words by which a package and the files or accounts that it brings can be told to belong together.
pub fn telling_words(name: &str) -> impl Iterator<Item = &str> {
    const COMMON: &str = "server client common core tools utils dev devel lib python cli agent bin sbin conf config local etc var \
        usr opt srv log share service system default base data full minimal extra extras plugin linux release";
    words(name).filter(|word| word.len() > 1 && !has_word(COMMON, word))
}

/// What a package is known to bring on every image that has it.
pub struct Brought {
    packages: &'static str,
    pub folders: Names,
    /// Those that only Debian's and Ubuntu's build has.
    pub debian_folders: Names,
    pub groups: Names,
}

const fn row(packages: &'static str, lists: &'static [&'static str; 3]) -> Brought {
    const fn one(list: &'static &'static str) -> Names {
        Names(std::slice::from_ref(list))
    }
    Brought {
        packages,
        folders: one(&lists[0]),
        debian_folders: one(&lists[1]),
        groups: one(&lists[2]),
    }
}

const PACKAGES: [Brought; 6] = [
    row(
        "nginx nginx-light nginx-full nginx-core nginx-extras",
        &[
            "/etc/nginx /etc/nginx/conf.d /usr/share/nginx/html /var/log/nginx",
            "/etc/nginx/sites-available /etc/nginx/sites-enabled /etc/nginx/snippets /var/www /var/www/html",
            "",
        ],
    ),
    row(
        "apache2",
        &[
            "/etc/apache2 /etc/apache2/sites-available /etc/apache2/sites-enabled /etc/apache2/conf-available /var/www /var/www/html",
            "",
            "",
        ],
    ),
    row(
        "httpd",
        &[
            "/etc/httpd /etc/httpd/conf /etc/httpd/conf.d /var/www /var/www/html",
            "",
            "apache",
        ],
    ),
    row("docker.io docker-ce moby-engine", &["", "", "docker"]),
    row("haproxy", &["/etc/haproxy", "", "haproxy"]),
    row("fail2ban", &["/etc/fail2ban /etc/fail2ban/jail.d", "", ""]),
];

pub fn brought_by(package: &str) -> Option<&'static Brought> {
    PACKAGES.iter().find(|row| has_word(row.packages, package))
}
