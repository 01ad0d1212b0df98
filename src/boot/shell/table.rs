//! The commands that we know: what each does and needs, which images have it, and whether it asks questions.
//!
//! Any other may do anything.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::arguments::Call;
use super::commands::{
    self, Effects, accounts, copies, downloads, files, languages, packages, printing, questions,
    system, tools,
};
use super::prompts::{self, Asks, Prompt};
use super::status::Status;
use crate::boot::model::{Action, Found, GuestPath, Touch};
use crate::syntax::codec::text::has_word;

#[derive(Clone, Copy)]
pub enum Meaning {
    /// It changes no file, account, package, unit or mount, and is taken to succeed.
    Harmless,
    /// The same, and its status is the answer to a question.
    Answers,
    /// Its effects and needs, or `None` for a form that we do not know.
    Does(fn(&Call, &mut Effects) -> Option<()>),
    /// It changes only what its arguments name, and its working folder.
    ChangesNamed,
    /// It changes only what is at or below these paths.
    Changes(&'static str),
    /// It may add files anywhere, and leaves the payload's own alone.
    Adds,
    /// It runs the command that follows its own options and this many operands.
    Wraps {
        operands: usize,
    },
    Shell,
    SwitchesUser,
    Builtin(Own),
    Anything,
}

/// What the shell does itself.
#[derive(Clone, Copy)]
pub enum Own {
    ChangeDirectory,
    Leave,
    Set,
    Declare,
    Unset,
    Read,
    Shift,
    Umask,
    Source,
    Eval,
    Trap,
    LookUp,
}

pub struct Row {
    /// With blanks between them.
    names: &'static str,
    /// The options that take a value.
    pub with_value: &'static str,
    pub meaning: Meaning,
    pub found: Found,
    pub prompt: Option<Asks>,
}

const fn row(names: &'static str, meaning: Meaning) -> Row {
    Row {
        names,
        with_value: "",
        meaning,
        found: Found::Everywhere,
        prompt: None,
    }
}

impl Row {
    const fn values(self, with_value: &'static str) -> Self {
        Self { with_value, ..self }
    }

    const fn found(self, found: Found) -> Self {
        Self { found, ..self }
    }

    const fn asks(self, asks: Asks) -> Self {
        Self {
            prompt: Some(asks),
            ..self
        }
    }
}

use Found::{FromPackage, InBash, On};
use Meaning::{
    Adds, Answers, Anything, Builtin, Changes, ChangesNamed, Does, Harmless, SwitchesUser, Wraps,
};

const DEBIAN: Found = On("debian ubuntu");
const RED_HAT: Found = On("amazon-linux rhel fedora");
const WITH_SYSTEMD: Found = On("debian ubuntu amazon-linux rhel fedora suse fcos rhcos flatcar");
const MANAGERS_VALUES: &str =
    "-o -t -c -x --enablerepo --disablerepo --exclude --repo --repository --releasever";

#[rustfmt::skip]
const COMMANDS: &[Row] = &[
    // The shell's own.
    row("cd", Builtin(Own::ChangeDirectory)),
    row("pushd popd", Builtin(Own::ChangeDirectory)).found(InBash),
    row("exit return break continue", Builtin(Own::Leave)),
    row("set", Builtin(Own::Set)),
    row("export local readonly", Builtin(Own::Declare)),
    row("declare typeset", Builtin(Own::Declare)).found(InBash),
    row("unset", Builtin(Own::Unset)),
    row("read", Builtin(Own::Read)).asks(prompts::read),
    row("getopts", Builtin(Own::Read)),
    row("let mapfile readarray", Builtin(Own::Read)).found(InBash),
    row("shift", Builtin(Own::Shift)),
    row("umask", Builtin(Own::Umask)),
    row(".", Builtin(Own::Source)),
    row("source", Builtin(Own::Source)).found(InBash),
    row("eval", Builtin(Own::Eval)),
    row("trap", Builtin(Own::Trap)),
    row("command which type hash", Builtin(Own::LookUp)),
    row("[[ shopt disown", Answers).found(InBash),

    // Those that run another.
    row("sudo doas", Wraps { operands: 0 }).values("-u -g -h -p -C -D -R -T -U --user --group"),
    row("env nohup exec time nice ionice setsid stdbuf", Wraps { operands: 0 }).values("-u -C -n -c"),
    row("timeout", Wraps { operands: 1 }).values("-s -k"),
    row("cloud-init-per", Wraps { operands: 2 }),
    row("sh bash dash ash", Meaning::Shell).values("-o -O"),
    row("su runuser", SwitchesUser).values("-c -s -u -g --command --shell"),
    row("xargs", Does(tools::xargs)).values("-I -n -P -d -L"),

    // Those that only tell or ask.
    row(": true false sleep wait sync ulimit alias", Does(printing::nothing)),
    row("echo", Does(printing::echo)),
    row("printf", Does(printing::printf)),
    row("cat", Does(printing::cat)),
    row("pwd whoami dirname basename mktemp", Does(printing::name)).values("-p"),
    row("[ test", Does(questions::brackets)),
    row("id getent", Does(questions::account)),
    row("grep egrep fgrep", Does(questions::grep)).values("-e -f -m -A -B -C"),
    row("head tail cut tr wc uniq rev nl od xxd hexdump seq yes date hostname uname arch uptime nproc df du free lsblk lscpu ps \
         logger systemd-cat journalctl dmesg printenv base64 lsb_release expr bc", Harmless),
    row("ls stat readlink realpath blkid findmnt mountpoint ping nc ss netstat dig host nslookup pgrep pidof lsof fuser cmp diff file \
         md5sum sha1sum sha256sum sha512sum dpkg-query apt-cache getenforce kill pkill killall", Answers),
    row("jq envsubst ec2-metadata ec2metadata cfn-signal uuidgen nvme dmidecode tree", Harmless).found(FromPackage),
    row("awk gawk sort", Does(tools::filter)).values("-F -v -k -t -o"),

    // Those that change the running system, and no file.
    row("sysctl modprobe ip route ifconfig ethtool iptables ip6tables iptables-restore iptables-save nft setenforce setsebool restorecon \
         chcon semanage swapoff udevadm partprobe parted fdisk sfdisk sgdisk wipefs growpart resize2fs xfs_growfs e2label tune2fs \
         mdadm pvcreate vgcreate lvcreate vgchange ldconfig", Harmless),

    // Accounts.
    row("useradd", Does(accounts::useradd)).values("-b -c -d -e -f -g -G -k -K -p -s -u -Z --base-dir --comment --home --home-dir \
        --expiredate --inactive --gid --groups --skel --key --password --shell --uid"),
    row("adduser", Does(accounts::adduser)).values("-c -d -g -G -h -k -p -s -u --comment --gecos --gid --groups --home --home-dir \
        --ingroup --shell --uid"),
    row("groupadd addgroup", Does(accounts::groupadd)).values("-g -K -p -U --gid --key --password --users"),
    row("usermod", Does(accounts::usermod)).values("-c -d -e -f -g -G -l -p -s -u --comment --home --gid --groups --login --password \
        --shell --uid --expiredate"),
    row("gpasswd", Does(accounts::gpasswd)).values("-a -d --add --delete"),
    row("chsh", Does(accounts::usermod)).values("-s --shell"),
    row("passwd", Does(accounts::passwd)).values("-i -n -w -x").asks(prompts::passwd),
    row("chpasswd", Does(accounts::passwd)).values("-c"),
    row("userdel groupdel", Does(accounts::delete)),
    row("chage", Changes("/etc/shadow")),

    // Files.
    row("mkdir", Does(files::mkdir)).values("-m --mode"),
    row("touch", Does(files::touch)).values("-d -r -t"),
    row("tee", Does(files::tee)),
    row("sed", Does(files::sed)).values("-e -f --expression --file"),
    row("rm unlink", Does(files::rm)),
    row("rmdir", Does(files::rmdir)),
    row("chmod", Does(files::chmod)),
    row("chown chgrp", Does(files::chown)),
    row("cp mv", Does(copies::copy)).values("-t -S --target-directory"),
    row("install", Does(copies::install)).values("-g -m -o -t --group --mode --owner --target-directory"),
    row("ln", Does(copies::ln)).values("-t -S"),
    row("dd fallocate truncate", Does(tools::sized_file)).values("-l -s --length --size"),
    row("find", Does(tools::find)),
    row("chattr", Does(tools::chattr)),
    row("openssl ssh-keygen ssh-keyscan gpg setfacl shred split patch mkfifo", ChangesNamed),
    row("rsync scp zip yq htpasswd dos2unix", ChangesNamed).found(FromPackage),

    // Downloads and archives.
    row("curl", Does(downloads::curl)).values("-o -H -X -d -u -m -w -A -x -F -T -D -c -b -e -E -r -C -K -Y -y --output --header --request \
        --data --data-raw --data-binary --data-urlencode --form --user --max-time --connect-timeout --retry --retry-delay --retry-max-time \
        --cacert --cert --key --proxy --noproxy --proto --url --write-out --user-agent --resolve --output-dir --max-redirs --unix-socket"),
    row("wget", Does(downloads::wget)).values("-O -P -t -T -o -a -U -e -w -i --output-document --directory-prefix --header --tries \
        --timeout --user --password --waitretry --method --post-data"),
    row("tar", Does(downloads::tar)).values("-f -C -T -X -I --file --directory --exclude --strip-components --strip --owner --group"),
    row("unzip", Does(downloads::unzip)).values("-d -P -x").found(FromPackage),
    row("gunzip gzip bunzip2 unxz xz zcat", Does(downloads::compress)),
    row("git", Does(downloads::git)).values("-C -c -b --branch --depth --origin --filter").found(FromPackage),
    row("aws gsutil", Does(downloads::cloud_storage)).values("--region --profile --exclude --include --endpoint-url --acl --sse \
        --query --output").found(FromPackage),

    // Packages.
    row("apt-get apt", Does(packages::manager)).values(MANAGERS_VALUES).found(DEBIAN).asks(prompts::package_manager),
    row("yum dnf", Does(packages::manager)).values(MANAGERS_VALUES).found(RED_HAT).asks(prompts::package_manager),
    row("zypper", Does(packages::manager)).values(MANAGERS_VALUES).found(On("suse")).asks(prompts::package_manager),
    row("apk", Does(packages::manager)).values("-X -t --repository --virtual").found(On("alpine")),
    row("amazon-linux-extras", Does(packages::apart)).found(On("amazon-linux")),
    row("snap", Does(packages::apart)).values("--channel --revision").found(Found::Unknown),
    row("dpkg", Does(packages::from_file)).found(DEBIAN),
    row("rpm", Does(packages::from_file)).found(On("amazon-linux rhel fedora suse fcos rhcos")),
    row("add-apt-repository apt-add-repository apt-key apt-mark debconf-set-selections", Adds).found(DEBIAN),
    row("yum-config-manager", Adds).found(RED_HAT),
    row("pip pip3 pipx gem npm yarn", Does(packages::of_a_language)).values("-r --requirement -t --target --prefix").found(FromPackage),
    row("python python3 perl ruby node php", Does(languages::interpreter)).values("-m -c -e").found(Found::Unknown),

    // Units, disks and settings.
    row("systemctl", Does(system::systemctl)).values("-t -p -s -n -M --type --property").found(WITH_SYSTEMD),
    row("service", Does(system::service)),
    row("chkconfig update-rc.d", Does(system::other_init)).found(Found::Unknown),
    row("mkfs mkfs.ext4 mkfs.xfs mkfs.btrfs mkfs.vfat mkswap", Does(system::mkfs)).values("-t -L -E -O -U -m -b -i --type"),
    row("mount", Does(system::mount)).values("-t -o -L -U --types --options"),
    row("umount", Does(system::umount)),
    row("swapon", Does(system::swapon)).values("-p"),
    row("hostnamectl", Changes("/etc/hostname /etc/machine-info")).found(WITH_SYSTEMD),
    row("timedatectl", Changes("/etc/localtime /etc/timezone /etc/adjtime")).found(WITH_SYSTEMD),
    row("locale-gen update-locale localectl", Changes("/etc/locale.gen /etc/locale.conf /etc/default/locale")).found(Found::Unknown),
    row("update-ca-certificates update-ca-trust", Changes("/etc/ssl/certs /etc/pki/ca-trust/extracted")).found(Found::Unknown),
    row("crontab", Changes("/var/spool/cron")).found(Found::Unknown).asks(prompts::editor),
    row("visudo", Answers).asks(prompts::editor),
    row("ufw", Changes("/etc/ufw /etc/default/ufw")).found(FromPackage).asks(prompts::firewall),
    row("firewall-cmd", Changes("/etc/firewalld")).found(FromPackage),
    row("a2enmod a2dismod a2ensite a2dissite a2enconf", Adds).found(DEBIAN),
    row("update-alternatives alternatives update-grub netplan loginctl", Adds).found(Found::Unknown),
    row("nginx sshd apachectl mysql psql createdb createuser redis-cli kubectl helm", Does(tools::client)).found(FromPackage),
    row("docker podman", Does(tools::container)).values("-v --volume --mount").found(FromPackage).asks(prompts::container),
    row("vi vim nano", Anything).found(Found::Unknown).asks(prompts::editor),
    row("mysql_secure_installation", Anything).found(FromPackage).asks(prompts::secure_installation),
];

/// A program elsewhere may share a name with one of ours, and nothing else.
const SYSTEM_DIRECTORIES: &str = "/bin /sbin /usr/bin /usr/sbin /opt/aws/bin";

pub fn find(program: &str) -> Option<&'static Row> {
    static BY_NAME: LazyLock<HashMap<&str, &Row>> = LazyLock::new(|| {
        COMMANDS
            .iter()
            .flat_map(|row| {
                row.names
                    .split_ascii_whitespace()
                    .map(move |name| (name, row))
            })
            .collect()
    });
    let name = match program.rsplit_once('/') {
        Some((directory, name)) if has_word(SYSTEM_DIRECTORIES, directory) => name,
        Some(_) => return None,
        None => program,
    };
    BY_NAME.get(name).copied()
}

pub fn is_known_program(name: &str) -> bool {
    find(name).is_some()
}

/// The question that a command asks, if any. A word that is not known is `$`.
pub fn prompt(program: &str, words: &[&str], has_no_input: bool) -> Option<Prompt> {
    find(program)?.prompt?(program, words, has_no_input)
}

impl Row {
    pub fn takes_value(&self, option: &str) -> bool {
        has_word(self.with_value, option)
    }

    /// `None` where it may do anything.
    pub fn apply(&self, call: &Call, effects: &mut Effects) -> Option<()> {
        match self.meaning {
            Does(effects_of) => return effects_of(call, effects),
            Harmless => effects.may_fail = true,
            Answers => effects.status = Status::Unknown,
            Wraps { .. } => effects.is_silent = call.name == "exec",
            ChangesNamed => commands::changes_named(call, effects),
            Changes(paths) => {
                effects.actions.extend(
                    paths
                        .split(' ')
                        .filter_map(GuestPath::new)
                        .map(|path| Action::Touch(Touch::Tree(path))),
                );
                effects.may_fail = true;
            }
            Adds => effects.adds(),
            Meaning::Shell | SwitchesUser | Builtin(_) | Anything => return None,
        }
        Some(())
    }
}

/// Whether text without a `#!` line is shell. A network device's configuration has `set`, `hostname` and `service` too,
/// but no options, files or packages after them.
pub fn reads_as_commands(text: &str) -> bool {
    const ONLY_A_SHELLS: &str = "sudo env nohup exec useradd adduser groupadd usermod mkdir touch tee sed rm chmod chown cp mv ln curl \
        wget apt-get apt yum dnf zypper apk snap systemctl mount swapon tar git";
    text.lines().any(|line| {
        let words = Vec::from_iter(line.split_whitespace());
        let is_option = |word: &&str| {
            word.starts_with('-') && word.trim_start_matches('-').starts_with(char::is_lowercase)
        };
        let is_file_or_variable = |word: &&str| word.starts_with(['/', '$', '>', '|', '~']);
        match words[..] {
            [] => false,
            _ if line.contains("=$(") || line.contains(" && ") => true,
            ["fi" | "done" | "esac"] | ["echo" | "export", ..] | [_, "install" | "clone", ..] => {
                true
            }
            ["service", .., action] => matches!(action, "start" | "stop" | "restart"),
            ["set", option, ..] => is_option(&option),
            [program, ..] if has_word(ONLY_A_SHELLS, program) => true,
            [program, ref arguments @ ..] if is_known_program(program) => arguments
                .iter()
                .any(|word| is_option(word) || is_file_or_variable(word)),
            [program, ..] if program.starts_with('/') => {
                program.matches('/').count() > 1 && !program.ends_with([':', '*'])
            }
            [program, ref arguments @ ..] => {
                program
                    .chars()
                    .all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-')
                    && arguments.iter().any(is_option)
            }
        }
    })
}
