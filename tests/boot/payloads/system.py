"""Shell steps about accounts, units, packages, downloads and the machine. Each returns its commands."""

from .plan import SERVER

KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl ops@example.com"


def add_group(plan):
    name, gid = plan.new_group(), 3000 + 10 * len(plan.groups)
    forms = ["groupadd", "groupadd -f", "groupadd --system", f"groupadd -g {gid}", "addgroup"]
    return [f"{plan.pick(*forms, f'getent group {name} >/dev/null || groupadd')} {name}"]


def add_user(plan):
    name = plan.new_user()
    plan.touch("group", name)
    home = f"/var/lib/{name}-home"
    command = plan.pick(
        "useradd",
        "useradd -m -s /bin/bash",
        f"useradd -m -s /bin/bash -G {plan.group()},sudo",
        f"useradd --create-home --uid {1500 + 10 * len(plan.users)} --gid {plan.group()}",
        f"useradd --system --home-dir {home} --shell /usr/sbin/nologin",
        f"useradd -r -m -d {home} -s /bin/false",
        f"id -u {name} >/dev/null 2>&1 || useradd -m",
        "adduser --disabled-password --gecos ''",
        f"adduser --system --group --home {home}",
    )
    plan.touch("file", home if home in command else f"/home/{name}")
    return [f"{command} {name}"]


def with_user(step):
    return lambda plan: ([] if plan.users else add_user(plan)) + step(plan, plan.pick(*plan.users))


@with_user
def change_user(plan, name):
    group = plan.touch("group", plan.group())
    forms = [f"usermod -aG {group} {name}", f"usermod -a -G {group},sudo {name}", f"gpasswd -a {name} {group}"]
    forms += [f"usermod -G {group} {name}", f"adduser {name} {group}", f"usermod -s /bin/sh {name}"]
    return [plan.pick(*forms, f"usermod -g {group} {name}", f"chsh -s /bin/bash {name}")]


@with_user
def give_access(plan, name):
    if plan.chance(0.4):
        path = plan.touch("file", f"/etc/sudoers.d/{name}")
        return [f"echo '{name} ALL=(ALL) NOPASSWD:ALL' > {path}", f"chmod 440 {path}"]
    folder = f"/home/{name}/.ssh"
    keys = plan.touch("file", f"{folder}/authorized_keys", folder)
    commands = [f"mkdir -p {folder}", f'echo "{KEY}" >> {keys}', f"chmod 700 {folder}", f"chmod 600 {keys}"]
    return [*commands, f"chown -R {name}: {folder}"]


@with_user
def act_as(plan, name):
    folder = plan.fresh("file", f"/srv/{name}-work", f"/var/tmp/{name}")
    path = plan.touch("file", f"{folder}/{plan.pick('first-run', 'token')}")
    return [
        plan.pick(f"install -d -o {name} {folder}", f"mkdir -p {folder} && chown {name} {folder}"),
        plan.pick(
            f"su -s /bin/sh -c 'echo started > {path}' {name}",
            f'su - {name} -c "touch {path}"',
            f"sudo -u {name} touch {path}",
            f"sudo -u {name} mkdir -p {path}",
            f"sudo -u {name} sh -c 'echo ok > {path}'",
            f"echo hello | sudo -u {name} tee {path}",
            f"sudo -u {name} echo hello > {path}",
            f"runuser -u {name} -- touch {path}",
        ),
    ]


def control(plan, name):
    unit = name + plan.pick("", ".service")
    verbs = plan.pick(
        ["enable"], ["enable --now"], ["enable", "start"], ["enable", "start"], ["start"], ["enable", "disable"]
    )
    return ["systemctl daemon-reload"] * plan.chance(0.6) + [f"systemctl {verb} {unit}" for verb in verbs]


def add_unit(plan):
    name = plan.new_unit()
    path = plan.touch("file", f"/etc/systemd/system/{name}.service")
    program = f"/usr/bin/touch {plan.new_path('started', '.initialised')}" if plan.chance(0.5) else None
    return [f"cat > {path} <<'EOF'\n{plan.unit_text(program)}EOF", *control(plan, name)]


def change_unit(plan):
    name = plan.touch("service", plan.pick("cron", "cron", "ssh"))
    return [f"systemctl {plan.pick('disable', 'mask', 'enable', 'disable --now')} {name}"]


def install(plan):
    tool = plan.pick("apt-get install -y", "apt-get -qq -y install", "DEBIAN_FRONTEND=noninteractive apt install -y")
    return ["apt-get update"] * plan.chance(0.4) + [f"{tool} {' '.join(plan.new_packages())}"]


def download(plan):
    kind = plan.pick("program", "config", "tar", "zip", "installer")
    if kind == "program":
        path = plan.touch("file", "/usr/local/bin/tool")
        return [plan.pick(f"curl -fsSL -o {path}", f"wget -q -O {path}") + f" {SERVER}/tool", f"chmod +x {path}"]
    if kind == "config":
        path = plan.word(plan.new_path("tool.conf"))
        return [f"curl -s {SERVER}/tool.conf > {path}", f"chmod {plan.mode()} {path}"]
    if kind == "installer":
        plan.touch("file", "/opt/agent/VERSION")
        return [f"curl -fsSL {SERVER}/install.sh | sh"]
    plan.touch("file", "/opt/tool", "/opt/tool/bin/tool", f"/tmp/tool.{kind}")
    unpack = (
        "tar -xzf /tmp/tool.tar -C /opt/tool --strip-components=1"
        if kind == "tar"
        else "unzip -qo /tmp/tool.zip -d /opt/tool"
    )
    fetch = f"wget -qO /tmp/tool.{kind} {SERVER}/{'tool-1.4.2.tar.gz' if kind == 'tar' else 'tool.zip'}"
    return ["mkdir -p /opt/tool", fetch, unpack, *[f"rm -f /tmp/tool.{kind}"] * plan.chance(0.6)]


def ask_machine(plan):
    path = plan.word(plan.new_path("host.info", "facts"))
    tests = ["[ -f /etc/debian_version ]", "command -v docker >/dev/null 2>&1", '[ "$(uname -m)" = x86_64 ]']
    test = plan.pick(*tests, '[ "$(nproc)" -gt 1 ]', "[ -b /dev/nvme1n1 ]", "systemctl is-active --quiet cron")
    return plan.pick(
        [f"if {test}; then\n  echo 'profile=full' > {path}\nfi"],
        [f"if {test}; then\n  echo 'profile=full' > {path}\nelse\n  echo 'profile=small' > {path}\nfi"],
        [f'echo "host=$(hostname)" > {path}', f'echo "app={plan.app}" >> {path}'],
        [". /etc/os-release", f'echo "os=$ID" > {path}'],
    )


def other_language(plan):
    path = plan.new_path("generated.json", "computed.txt")
    return plan.pick(
        [f"python3 - <<'PY'\nimport json\nwith open('{path}', 'w') as f:\n    json.dump(dict(port=8080), f)\nPY"],
        [f"awk -F: '$3 == 0 {{ print $1 }}' /etc/passwd > {path}"],
        [f'perl -e \'open(F, ">", "{path}"); print F "done\\n"; chmod 0600, "{path}"\''],
    )


def fail(plan):
    path = plan.fresh("file", f"/etc/{plan.app}-extra/main.conf")
    marker = plan.new_path("migrated", "installed")
    if plan.chance(0.15):
        return [f"useradd -m -G wheel {plan.fresh('user', 'dave')}"]
    if plan.chance(0.1):
        return [f"apt-get install -y {plan.touch('package', 'docker-ce')} {plan.touch('package', 'tree')}"]
    return plan.pick(
        [f"echo 'a=1' > {path}"],
        [f"mkdir {path}"],
        [f"cp /opt/defaults/main.conf {marker}"],
        [f"touch {marker}", f"chown postgres:postgres {marker}"],
        [f"chmod 600 {path} && touch {marker}"],
        [f"{plan.app}ctl migrate && touch {marker}"],
        [f"curl -fsS -o {marker} {SERVER}/missing.tar.gz"],
        [f"sed -i 's/a/b/' {path}"],
        [f"systemctl enable {plan.touch('service', 'redis')}"],
        [f"sudo -u nobody touch {marker}"],
    )


STEPS = [add_group, add_user, add_user, change_user, give_access, act_as, add_unit, add_unit, change_unit]
STEPS += [download, ask_machine, other_language]
