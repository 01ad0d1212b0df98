"""Gives cases to `guest/judge.py`, in a Debian guest under emulation and with no network card."""

import json
import subprocess
import sys
import tarfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
SCRATCH_DISKS = ["data", "data1", "data2", "data3"]


def output(*command, **options):
    return subprocess.run(command, stdout=subprocess.PIPE, **options).stdout.decode(errors="surrogateescape")


def in_guest(cases, work):
    guest = Path(output(HERE / "install-guest", check=True).strip())
    (work / "cases").write_text("".join(json.dumps(case) + "\n" for case in cases))
    with tarfile.open(work / "input", "w") as archive:
        archive.add(work / "cases", "cases")
        archive.add(HERE / "guest/judge.py", "judge.py")
    disks = {"root": f"{guest}/root.img,snapshot=on", "input": work / "input"}
    for name in ["answers", *SCRATCH_DISKS]:
        subprocess.run(["truncate", "-s", "400M", work / name], check=True)
        disks[name] = work / name
    command = ["qemu-system-x86_64", "-accel", "tcg", "-m", "1024", "-nic", "none", "-nodefaults", "-display", "none"]
    for name, file in disks.items():
        command += ["-drive", f"file={file},format=raw,if=none,id={name}"]
        command += ["-device", f"virtio-blk-pci,drive={name},serial={name}"]
    start = "/bin/sh -c 'cd /run; tar -xf /dev/vdb; python3 judge.py cases >/dev/ttyS0 2>&1'"
    arguments = "root=/dev/vda rw console=ttyS0 quiet cloud-init=disabled systemd.default_device_timeout_sec=30"
    arguments += f' systemd.run="{start}" systemd.run_success_action=poweroff systemd.run_failure_action=poweroff'
    command += ["-no-reboot", "-serial", f"file:{work}/console", "-append", arguments]
    subprocess.run(
        [*command, "-kernel", guest / "kernel", "-initrd", guest / "initrd"], stdin=subprocess.DEVNULL, check=True
    )
    answers = (work / "answers").read_bytes().rstrip(b"\0").decode()
    if answers.count("\n") != len(cases):
        print((work / "console").read_text(errors="replace")[-4000:], file=sys.stderr)
        sys.exit(f"the guest answered {answers.count(chr(10))} of {len(cases)} cases")
    return answers
