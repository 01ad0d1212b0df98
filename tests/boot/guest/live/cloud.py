"""cloud-init's first boot: a fork stands in for `cloud-init-main.service`, and the real units start its four stages."""

import contextlib
import copy
import functools
import gc
import importlib
import os
import pkgutil
import re
import socket
import subprocess
import sys
import time
import traceback
from pathlib import Path

import yaml
from cloudinit import config, util
from cloudinit.cmd import main
from cloudinit.config import modules, schema

STAGES = ["cloud-init-local", "cloud-init-network", "cloud-config", "cloud-final"]
SEED = Path("/var/lib/cloud/seed/nocloud")
PRELOADED = """
    cloudinit.distros.debian cloudinit.sources.DataSourceNoCloud cloudinit.cmd.status cloudinit.mergers.m_dict
    cloudinit.mergers.m_list cloudinit.mergers.m_str jsonschema email.parser logging.config
"""
# What a brief boot runs: a module, and the word that the payload must hold for it.
BRIEF = {
    "bootcmd": "bootcmd",
    "write_files": "write_files",
    "mounts": "mounts",
    "users_groups": "",
    "runcmd": "runcmd",
    "package_update_upgrade_install": "package",
    "write_files_deferred": "defer",
    "scripts_user": "",
}


def remember_own_files():
    """Every stage parses the same system config several times over, which is slow under emulation."""
    load = yaml.safe_load
    texts = [path.read_text() for path in Path("/etc/cloud").rglob("*.cfg")]
    parsed = {text: load(text) for text in texts}

    def safe_load(text):
        return copy.deepcopy(parsed[text]) if isinstance(text, str) and text in parsed else load(text)

    yaml.safe_load = safe_load
    schema.get_schema = functools.cache(schema.get_schema)
    schema.get_schema()


def prepare():
    util.write_file(SEED / "meta-data", "instance-id: iid-guest\nlocal-hostname: guest\n")
    util.write_file("/etc/cloud/cloud.cfg.d/99-live.cfg", "datasource: {NoCloud: {fs_label: null}}\n")
    names = [f"cloudinit.config.{module.name}" for module in pkgutil.iter_modules(config.__path__)]
    for name in names + PRELOADED.split():
        importlib.import_module(name)
    remember_own_files()
    gc.freeze()


def skip_unused_modules(payload):
    read = modules.Modules._read_modules
    wanted = {name for name, word in BRIEF.items() if word in payload}
    modules.Modules._read_modules = lambda self, section: [
        entry for entry in read(self, section) if re.sub("-", "_", entry["mod"]) in wanted
    ]
    main.validate_cloudconfig_schema = lambda **_: True
    main.netinfo.debug_info = str


def journal_stream():
    stream = socket.socket(socket.AF_UNIX)
    stream.connect("/run/systemd/journal/stdout")
    stream.sendall(b"cloud-init\n\n6\n1\n0\n0\n0\n")
    return stream.detach()


def run_in_fork(stdout, *commands):
    if child := os.fork():
        return child
    try:
        os.dup2(stdout, 1)
        os.dup2(stdout, 2)
        for command in commands:
            sys.argv = ["/usr/bin/cloud-init", *command.split()]
            with contextlib.suppress(SystemExit):
                main.main(sys.argv[:])
    except Exception:
        traceback.print_exc()
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(0)


def boot(payload, is_brief):
    (SEED / "user-data").write_text(payload)
    if is_brief:
        skip_unused_modules(payload)
        main.socket.SocketSync.__enter__ = lambda self: self
        main.socket.SocketSync.__exit__ = lambda *_: True
    child = run_in_fork(journal_stream(), "--all-stages")
    if not is_brief:
        while not Path("/run/cloud-init/share/final.sock").exists():
            time.sleep(0.1)
        subprocess.run(["systemctl", "start", *STAGES], stderr=subprocess.DEVNULL)
    os.waitpid(child, 0)


def logs():
    with open("/run/status.json", "w") as status:
        os.waitpid(run_in_fork(status.fileno(), "status --format json"), 0)
    paths = map(Path, ["/var/log/cloud-init.log", "/var/log/cloud-init-output.log", "/run/status.json"])
    return {path.name: path.read_text(errors="replace") for path in paths if path.exists()}
