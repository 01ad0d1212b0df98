"""Gives cases to `guest/live/runner.py`. Each starts from one snapshot of the booted guest, on its real root."""

import json
import socket
import subprocess
import sys
import tarfile
import time
from pathlib import Path

from machine import HERE, output

BOOT_SECONDS = 400
CASE_SECONDS = 150


def command_line(work, port):
    guest = Path(output(HERE / "install-guest", check=True).strip())
    with tarfile.open(work / "input", "w") as archive:
        archive.add(HERE / "guest/live", "live")
    disks = {"root": guest / "root.img", "input": work / "input"}
    for name in ["data", "data1"]:
        subprocess.run(["truncate", "-s", "200M", work / name], check=True)
        disks[name] = work / name
    command = ["qemu-system-x86_64", "-accel", "tcg", "-m", "640", "-nic", "none", "-nodefaults", "-display", "none"]
    for name, file in disks.items():
        command += ["-drive", f"file={file},format=raw,snapshot=on,if=none,id={name}"]
        command += ["-device", f"virtio-blk-pci,drive={name},serial={name}"]
    command += ["-device", "virtio-serial-pci", "-chardev", f"socket,id=cases,fd={port}"]
    command += ["-device", "virtserialport,chardev=cases,name=cases", "-qmp", "stdio"]
    unit = "systemd-run --no-block -u runner -p After=multi-user.target -p StandardError=tty -p TTYPath=/dev/ttyS0"
    start = f"/bin/sh -c 'cd /run; tar -xf /dev/vdb; {unit} python3 /run/live/runner.py'"
    # The time stamp counter is not rewound with the rest, and fixed addresses let QEMU reuse what it has translated.
    arguments = "root=/dev/vda rw console=ttyS0 quiet tsc=unstable norandmaps mitigations=off init_on_alloc=0 audit=0"
    arguments += " systemd.mask=cloud-init.target systemd.ssh_auto=no"
    arguments += " systemd.default_device_timeout_sec=5 systemd.unit=multi-user.target"
    arguments += f' systemd.wants=kernel-command-line.service systemd.run="{start}" systemd.run_success_action=none'
    command += ["-no-reboot", "-serial", f"file:{work}/console", "-append", arguments]
    return [*command, "-kernel", guest / "kernel", "-initrd", guest / "initrd"]


def ask(qemu, command, **arguments):
    print(json.dumps({"execute": command, "arguments": arguments}), file=qemu.stdin, flush=True)
    while True:
        reply = json.loads(qemu.stdout.readline())
        if "error" in reply or reply.get("return"):
            sys.exit(f"QEMU: {reply}")
        if "return" in reply:
            return


def monitor(qemu, line):
    ask(qemu, "human-monitor-command", **{"command-line": line})


def hear(port, seconds):
    port.settimeout(seconds)
    line = b""
    while not line.endswith(b"\n"):
        line += (chunk := port.recv(1 << 20))
        if not chunk:
            raise EOFError("the guest is gone")
    return json.loads(line)


def from_snapshot(cases, work):
    """Yields the answer to each case, and tells on stderr how long it took."""
    port, guests_end = socket.socketpair()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "pass_fds": [guests_end.fileno()]}
    with subprocess.Popen(command_line(work, guests_end.fileno()), **pipes) as qemu:
        guests_end.close()
        try:
            ask(qemu, "qmp_capabilities")
            hear(port, BOOT_SECONDS)
            monitor(qemu, "savevm booted")
            for case in cases:
                began = time.monotonic()
                monitor(qemu, "loadvm booted")
                port.sendall(json.dumps(case).encode() + b"\n")
                answer = hear(port, CASE_SECONDS)
                print(f"{case['name']}: {time.monotonic() - began:.1f} s", file=sys.stderr)
                if "crash" in answer:
                    sys.exit(answer["crash"])
                yield answer
        except (TimeoutError, EOFError):
            print((work / "console").read_text(errors="replace")[-4000:], file=sys.stderr)
            raise
        finally:
            qemu.kill()
