"""Runs inside the guest only. Gives each payload to the real agent on a throwaway root, and notes what came of it.

The cases come on the disk /dev/vdb, and the answers go to /dev/vdc, a line of JSON each.
"""

import contextlib
import grp
import hashlib
import importlib
import json
import logging
import os
import pwd
import signal
import stat
import subprocess
import sys
from pathlib import Path

from cloudinit import stages, util
from cloudinit.config import modules
from cloudinit.net import network_state

ROOT = "/run/judge/root"
SECONDS = 90
SCRATCH_DISKS = ["/dev/vdd", "/dev/vde", "/dev/vdf", "/dev/vdg"]
# Each runs only if the config has its key, to save time under emulation. The order is the guest's own.
MODULES = {
    "bootcmd": "bootcmd",
    "write_files": "write_files",
    "disk_setup": "_setup",
    "mounts": "",
    "set_hostname": "hostname",
    "users_groups": "",
    "ssh": "ssh_authorized_keys",
    "set_passwords": "passw",
    "apt_configure": "apt",
    "timezone": "timezone",
    "runcmd": "runcmd",
    "write_files_deferred": "write_files",
    "scripts_user": "",
}


def run(*command, **options):
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)


def complaint(*command, **options):
    done = run(*command, **options)
    return [f"{command[0]}: {done.stdout.strip()[-200:]}"] if done.returncode else []


def throwaway_root():
    os.unshare(os.CLONE_NEWNS)
    script = f"""
        mount --make-rprivate /; mount -t tmpfs tmpfs /run/judge; cd /run/judge; mkdir upper work root
        mount -t overlay -o lowerdir=/,upperdir=upper,workdir=work overlay {ROOT}
        mount --rbind /dev {ROOT}/dev; mount --rbind /proc {ROOT}/proc; mount --rbind /sys {ROOT}/sys
    """
    subprocess.run(["sh", "-ec", script], check=True)
    Path(ROOT, "etc/fstab").write_text("")
    # The guest has no SELinux labels to set, and an overlay cannot hold swap.
    util.write_file(f"{ROOT}/etc/selinux/config", "SELINUXTYPE=targeted\n")
    os.symlink("/bin/true", f"{ROOT}/usr/local/sbin/swapon")
    os.symlink("/bin/true", "/run/judge/setfiles")
    os.environ["PATH"] += ":/run/judge"


def give_up(*_):
    raise TimeoutError(f"no end in {SECONDS} s")


class Warnings(logging.Handler):
    def __init__(self):
        super().__init__(logging.WARNING)
        self.lines = []

    def emit(self, record):
        self.lines.append(record.getMessage()[:200])


def cloud_init(payload):
    os.chroot(ROOT)
    os.chdir("/")
    util.write_file("/var/lib/cloud/seed/nocloud/user-data", payload)
    util.write_file("/var/lib/cloud/seed/nocloud/meta-data", "instance-id: judge\n")
    util.write_file("/etc/cloud/cloud.cfg.d/99-judge.cfg", "datasource: {NoCloud: {fs_label: null}}\n")
    warnings = Warnings()
    logging.getLogger().addHandler(warnings)
    try:
        run_modules()
    except Exception as error:
        warnings.lines.append(repr(error)[:200])
    failures = warnings.lines
    if Path("/etc/sudoers.d/90-cloud-init-users").exists() and b"sudo" in payload:
        failures += complaint("visudo", "-c")
    if b"mounts" in payload:
        failures += [line for line in run("findmnt", "--fstab").stdout.splitlines() if "parse error" in line]
    if b"apt:" in payload:
        failures += complaint("apt-get", "indextargets")
    return failures


def run_modules():
    init = stages.Init()
    init.read_cfg()
    init.initialize()
    init.fetch(existing="trust")
    init.instancify()
    init.update()
    init.consume_data()
    runner = modules.Modules(init)
    for section in ["cloud_init_modules", "cloud_config_modules", "cloud_final_modules"]:
        listed = [name.replace("-", "_") for name in runner.cfg[section]]
        own_keys = " ".join(util.read_conf("/var/lib/cloud/instance/cloud-config.txt")) + " "
        runner._cached_cfg[section] = [name for name in listed if name in MODULES and MODULES[name] in own_keys]
        runner.run_section(section)


def ignition(payload):
    Path("/run/judge/config.ign").write_bytes(payload)
    config = json.loads(payload)
    has_disks = any(key in config.get("storage", {}) for key in ["disks", "raid", "filesystems"])
    failures = []
    for stage in ["fetch-offline", *(["disks", "mount"] if has_disks else []), "files"]:
        state = ["-config-cache", "/run/judge/cache", "-neednet", "/run/judge/net", "-state-file", "/run/judge/state"]
        command = ["ignition", "-platform", "file", "-stage", stage, "-root", ROOT, "-log-to-stdout", *state]
        failures = complaint(*command, env={**os.environ, "IGNITION_CONFIG_FILE": "/run/judge/config.ign"})
        if failures:
            break
    os.chroot(ROOT)
    return failures


def network(payload):
    config = util.load_yaml(payload)
    config = config.get("network", config)
    if config["version"] == 2:
        util.write_file(f"{ROOT}/etc/netplan/50.yaml", json.dumps({"network": config}), mode=0o600)
        return complaint("/usr/libexec/netplan/generate", "--root-dir", ROOT)
    try:
        network_state.parse_net_config_data(config)
    except Exception as error:
        return [repr(error)[:200]]
    return []


def describe(path):
    with contextlib.suppress(OSError):
        facts = os.lstat(path)
        if stat.S_ISREG(facts.st_mode):
            return f"{pwd.getpwuid(facts.st_uid)[0]}:{grp.getgrgid(facts.st_gid)[0]} {facts.st_mode & 0o7777:o}"
    return None


def entries(name):
    return [line.split(":") for line in Path("/etc", name).read_text().splitlines()]


def changed_files(upper):
    """All that was written to the throwaway root, by path: its owner, its mode and its content."""
    found = {}
    for folder, folders, files, _ in os.fwalk(".", dir_fd=upper):
        for path in (f"{folder[1:]}/{name}" for name in folders + files):
            with contextlib.suppress(OSError):
                facts = os.lstat(path)
                data = Path(path).read_bytes() if stat.S_ISREG(facts.st_mode) else b""
                found[path] = {
                    "owner": f"{pwd.getpwuid(facts.st_uid)[0]}:{grp.getgrgid(facts.st_gid)[0]}",
                    "mode": stat.filemode(facts.st_mode),
                    "sha256": hashlib.sha256(data).hexdigest(),
                    "text": os.path.realpath(path) if stat.S_ISLNK(facts.st_mode) else data[:2000].decode("latin-1"),
                }
    return found


def judge(case):
    shipped = {account.pw_name for account in pwd.getpwall()}
    throwaway_root()
    upper = os.open("/run/judge/upper", os.O_RDONLY)
    if "prepare" in case:
        subprocess.run(["chroot", ROOT, "sh", "-ec", case["prepare"]], check=True)
    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(SECONDS)
    agent = {"cloud-init": cloud_init, "ignition": ignition, "network": network}[case["agent"]]
    failures = agent(case["payload"].encode(errors="surrogateescape"))
    accounts = [account.pw_name for account in pwd.getpwall() if account.pw_name not in shipped]
    files = {path: describe(path) for path in case.get("paths", [])}
    answer = {**case, "failures": failures, "accounts": accounts, "files": files}
    if case.get("wants_state"):
        answer |= {"changed": changed_files(upper), **{name: entries(name) for name in ["passwd", "shadow", "group"]}}
    return answer


def main():
    for name in MODULES:
        importlib.import_module(f"cloudinit.config.cc_{name}")
    importlib.import_module("cloudinit.distros.debian")
    importlib.import_module("cloudinit.sources.DataSourceNoCloud")
    os.makedirs("/run/judge")
    with open("/dev/vdc", "w") as answers:
        for line in Path(sys.argv[1]).read_text().splitlines():
            case = json.loads(line)
            if os.fork() == 0:
                print(json.dumps(judge(case)), file=answers, flush=True)
                os._exit(0)
            os.wait()
            if "/dev/" in case["payload"]:
                run("mdadm", "--stop", "--scan")
                run("wipefs", "--all", "--force", *SCRATCH_DISKS)
        os.fsync(answers.fileno())


main()
