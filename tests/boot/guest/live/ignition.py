"""Ignition's first boot: its stages as units on the real root, then its presets, then the units that they enable."""

import subprocess
from pathlib import Path

STAGES = ["fetch-offline", "fetch", "disks", "mount", "files", "umount"]
PRESETS = Path("/etc/systemd/system-preset/20-ignition.preset")
UNIT = """[Unit]
Description=Ignition ({stage})
DefaultDependencies=no
[Service]
Type=oneshot
RemainAfterExit=yes
Environment=IGNITION_CONFIG_FILE=/run/config.ign
ExecStart=/usr/local/sbin/ignition --root=/sysroot --platform=file --stage={stage}
"""
# The guest has no SELinux labels to set.
SYSROOT = """
    mkdir -p /etc/selinux /sysroot; echo SELINUXTYPE=targeted >/etc/selinux/config
    ln -s /bin/true /usr/local/sbin/setfiles; mount --bind --make-private / /sysroot
"""


def systemctl(*arguments):
    return subprocess.run(["systemctl", *arguments], capture_output=True).returncode == 0


def prepare():
    for stage in STAGES:
        Path(f"/run/systemd/system/ignition-{stage}.service").write_text(UNIT.format(stage=stage))


def preset_units():
    for line in PRESETS.read_text().splitlines() if PRESETS.exists() else []:
        _, unit, *instances = line.split()
        yield from [unit.replace("@", f"@{instance}") for instance in instances] or [unit]


def boot(payload, is_brief):
    Path("/run/config.ign").write_text(payload)
    subprocess.run(["sh", "-ec", SYSROOT], check=True)
    if not all(systemctl("start", f"ignition-{stage}") for stage in (["fetch", "files"] if is_brief else STAGES)):
        return
    # One at a time, because a masked or missing unit would stop the rest.
    for unit in preset_units():
        systemctl("preset", "--no-reload", unit)
    if '"systemd"' in payload or "/etc/systemd/" in payload:
        systemctl("daemon-reload")
        systemctl("start", "multi-user.target")
        while subprocess.check_output(["systemctl", "list-jobs", "--no-legend"]).strip():
            pass


def logs():
    return {}
