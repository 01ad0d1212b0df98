//! The commands that we know. Any other may do anything.

use super::arguments::{Call, is_listed};
use super::{accounts, files, system};
use crate::boot::model::action::Action;

#[derive(Clone, Copy)]
pub enum Meaning {
    /// It changes no file, account, package, unit or disk.
    Harmless,
    /// Its effects, or `None` for a form that we do not know.
    Does(fn(&Call) -> Option<Vec<Action>>),
    /// It runs the command that follows its own options.
    Wraps,
    /// With `-c`, it runs a script.
    Shell,
    ChangesDirectory,
    Exits,
    Returns,
}

pub struct Known {
    /// With blanks between them.
    names: &'static str,
    /// The options that take a value.
    pub with_value: &'static str,
    pub meaning: Meaning,
}

const fn row(names: &'static str, with_value: &'static str, meaning: Meaning) -> Known {
    Known {
        names,
        with_value,
        meaning,
    }
}

use Meaning::{ChangesDirectory, Does, Exits, Harmless, Returns, Shell, Wraps};

const COMMANDS: &[Known] = &[
    row(
        ": [ test true false echo printf sleep wait read set unset shift umask",
        "",
        Harmless,
    ),
    row(
        "export local readonly declare typeset type which getent id whoami pwd",
        "",
        Harmless,
    ),
    row(
        "cat grep egrep head tail cut tr wc ls stat basename dirname readlink seq jq",
        "",
        Harmless,
    ),
    row(
        "date hostname uname uptime nproc df free lsblk blkid mountpoint logger ping",
        "",
        Harmless,
    ),
    row(
        "base64 md5sum sha256sum sha512sum sysctl modprobe hostnamectl timedatectl sync",
        "",
        Harmless,
    ),
    row("sudo", "-u -g -h -p -C -D -R -T -U --user --group", Wraps),
    row("env nohup command exec time nice", "-u -C -n", Wraps),
    row("sh bash dash ash", "-o -O", Shell),
    row("cd pushd popd", "", ChangesDirectory),
    row("exit", "", Exits),
    row("return", "", Returns),
    // Nothing in a loop is taken to be sure to run.
    row("break continue", "", Harmless),
    row(
        "useradd",
        "-b -c -d -e -f -g -G -k -K -p -s -u -Z --base-dir --comment --home --home-dir --expiredate \
         --inactive --gid --groups --skel --key --password --shell --uid",
        Does(accounts::useradd),
    ),
    row(
        "adduser",
        "-c -d -g -G -h -k -p -s -u --comment --gecos --gid --groups --home --home-dir --ingroup --shell --uid",
        Does(accounts::adduser),
    ),
    row(
        "groupadd addgroup",
        "-g -K -p -U --gid --key --password --users",
        Does(accounts::groupadd),
    ),
    row(
        "usermod",
        "-c -e -f -g -G -p -s -u --comment --gid --groups --password --shell --uid",
        Does(accounts::usermod),
    ),
    row("passwd chpasswd", "-c -i -n -w -x", Does(accounts::passwd)),
    row("mkdir", "-m --mode", Does(files::mkdir)),
    row("touch", "-d -r -t", Does(files::touch)),
    row("tee", "", Does(files::tee)),
    row("sed", "-e -f --expression --file", Does(files::sed)),
    row("rm rmdir", "", Does(files::rm)),
    row("chmod", "", Does(files::chmod)),
    row("chown", "", Does(files::chown)),
    row("cp", "-t -S --target-directory", Does(files::cp)),
    row("mv", "-t -S --target-directory", Does(files::mv)),
    row(
        "install",
        "-g -m -o -t --group --mode --owner --target-directory",
        Does(files::install),
    ),
    row("ln", "-t -S", Does(files::ln)),
    row(
        "curl",
        "-o -H -X -d -u -m -w -A -x --output --header --request --data --user --max-time --connect-timeout \
         --retry --retry-delay --cacert --proxy",
        Does(files::curl),
    ),
    row("wget", "-O -P -t -T --output-document", Does(files::wget)),
    row(
        "apt-get apt yum dnf zypper apk snap",
        "-o -t -c --channel --enablerepo --repository",
        Does(system::package_manager),
    ),
    row(
        "systemctl",
        "-t -p -s -n --type --property",
        Does(system::systemctl),
    ),
    row("service", "", Does(system::service)),
    row(
        "mkfs mkfs.ext4 mkfs.xfs mkfs.btrfs mkfs.vfat mkswap",
        "-t -L -E -O -U -m -b -i",
        Does(system::mkfs),
    ),
    row(
        "mount",
        "-t -o -L -U --types --options",
        Does(system::mount),
    ),
    row("swapon", "-p", Does(system::swapon)),
];

/// A program elsewhere may share a name with one of ours, and nothing else.
const SYSTEM_DIRECTORIES: [&str; 4] = ["/bin", "/sbin", "/usr/bin", "/usr/sbin"];

pub fn find(program: &str) -> Option<&'static Known> {
    let name = match program.rsplit_once('/') {
        Some((directory, name)) if SYSTEM_DIRECTORIES.contains(&directory) => name,
        Some(_) => return None,
        None => program,
    };
    COMMANDS.iter().find(|known| is_listed(known.names, name))
}
