"""Shell steps that make and change files. Each returns its commands."""

import base64
import posixpath


def make_folder(plan):
    path = plan.new_folder()
    word = plan.word(path)
    if plan.chance(0.25):
        name = plan.pick("APP_DIR", "BASE", "dest", "ROOT_DIR")
        plan.variables[name] = path
        value = plan.pick(path, f'"{path}"')
        return [f"{plan.pick('', '', 'export ')}{name}={value}", f'mkdir -p "${name}"']
    if plan.is_bash and plan.chance(0.25):
        plan.touch("file", f"{path}/logs", f"{path}/tmp")
        return [f"mkdir -p {word}/{{logs,tmp}}"]
    return [
        plan.pick(
            f"mkdir -p {word}",
            f"mkdir -p {word}",
            f"mkdir -p -m {plan.pick('750', '0700', '2775')} {word}",
            f"install -d -m 0750 -o {plan.user()} -g {plan.group()} {word}",
            f"[ -d {word} ] || mkdir -p {word}",
            f"mkdir -p {word} && chmod {plan.pick('1777', 'g+ws', '711')} {word}",
        )
    ]


def write_file(plan):
    word, lines = plan.word(plan.new_file()), plan.settings()
    body, escaped = "\n".join(lines), "\\n".join(lines)
    value = plan.pick("eu-west-1", "blue", "v2.3.1")
    return plan.pick(
        [f"cat > {word} <<EOF\n{body}\nEOF"],
        [f"cat <<'EOF' >{word}\n# Managed by user-data\n{body}\npath=$HOME/bin\nEOF"],
        [f"TAG={value}", f"cat >{word} <<CONF\n{body}\ntag=${{TAG}}\nzone=${{ZONE:-a}}\nprice=\\$5\nCONF"],
        [f"tee {word} >/dev/null <<EOF\n{body}\nEOF"],
        [f'echo "{line}" {">>" if at else ">"} {word}' for at, line in enumerate(lines)],
        [f"printf '{escaped}\\n' > {word}"],
        [f"printf '%s\\n' {' '.join(map(repr, lines))} | {plan.pick('', 'sudo ')}tee {word}"],
        [f'echo -e "{escaped}" > {word}'],
        [f"echo {base64.b64encode(body.encode()).decode()} | base64 -d > {word}"],
        ["{\n" + "".join(f"  echo '{line}'\n" for line in lines) + f"}} > {word}"],
        [f"(umask 077; echo '{lines[0]}' > {word})"],
    )


def with_file(step):
    return lambda plan: ([] if plan.files else write_file(plan)) + step(plan, plan.pick(*plan.files))


def with_folder(step):
    return lambda plan: ([] if plan.folders else make_folder(plan)) + step(plan, plan.pick(*plan.folders))


@with_file
def edit(plan, path):
    word = plan.word(path)
    if plan.chance(0.12):
        plan.touch("file", f"{path}.bak")
        return [f"sed -i.bak 's/port/listen_port/' {word}"]
    return plan.pick(
        [f"sed -i 's/^port.*/port=8443/' {word}"],
        [f"sed -i -e 's/0/1/g' -e '/^#/d' {word}"],
        [f"sed -i -E 's/^(port[ =:]+)[0-9]+/\\17000/' {word}"],
        ["PORT=8181", f'sed -i "s|^port.*|port = $PORT|" {word}'],
        [f"sed -i '/^port/a backlog=128' {word}"],
        [f"echo 'retries=3' >> {word}"],
        [f"echo 'cache=on' | tee -a {word}"],
        [f"grep -q '^workers' {word} || echo 'workers=8' >> {word}"],
    )


def edit_system(plan):
    path, command = plan.pick(
        ("/etc/ssh/sshd_config", "sed -i 's/^#\\?PasswordAuthentication.*/PasswordAuthentication no/'"),
        ("/etc/hosts", "echo '10.0.0.5 db.internal' >>"),
        ("/etc/environment", "echo 'APP_ENV=production' >>"),
        ("/etc/motd", f"echo 'Welcome to {plan.app}' >"),
        ("/etc/sysctl.d/99-tuning.conf", "echo 'vm.swappiness = 10' >"),
        (f"/etc/cron.d/{plan.app}", "echo '*/5 * * * * root /usr/local/bin/report' >"),
        (f"/etc/profile.d/{plan.app}.sh", "echo 'export PATH=$PATH:/opt/bin' >"),
        ("/etc/localtime", "ln -sf /usr/share/zoneinfo/Europe/Berlin"),
    )
    return [f"{command} {plan.touch('file', path)}"]


@with_file
def copy(plan, path):
    source, target = plan.word(path), plan.word(plan.new_file())
    if plan.chance(0.2):
        plan.files.remove(path)
        return [f"mv {source} {target}"]
    owners = f"-o {plan.user()} -g {plan.group()}"
    tool = plan.pick("cp", "cp -p", "cp -a", f"install -m {plan.mode()}", f"install -m 640 {owners}", "install -D")
    others = [f"cat {source} > {target}", f"sed 's/port/admin_port/' {source} > {target}"]
    return [plan.pick(*[f"{tool} {source} {target}"] * 6, *others)]


@with_file
def link(plan, path):
    name = plan.new_path("current", "active.conf", "default")
    target = plan.pick(plan.word(path), posixpath.relpath(path, posixpath.dirname(name)), *plan.folders[:1])
    if plan.chance(0.15):
        return [f"ln {plan.word(path)} {plan.word(name)}"]
    return [f"ln {plan.pick('-s', '-sf', '-sfn')} {target} {plan.word(name)}"]


@with_file
def remove(plan, path):
    plan.files.remove(path)
    return [f"rm {plan.pick('', '-f ', '-rf ')}{plan.word(path)}"]


@with_file
def permit(plan, path):
    modes = [plan.mode(), plan.mode()[1:], plan.pick("+x", "go-rwx", "u=rw,g=r,o=", "g+w", "a-w", "u+x,o-r")]
    owners = [f"chown {plan.user()}", f"chown {plan.user()}:{plan.group()}", f"chgrp {plan.group()}"]
    owners += [f"chown {plan.user()}:", f"chown root:{plan.group()}"]
    commands = [f"{plan.pick(*owners)} {plan.word(path)}", f"chmod {plan.pick(*modes)} {plan.word(path)}"]
    return plan.dice.sample(commands, plan.pick(1, 2))


@with_folder
def permit_tree(plan, path):
    word, inner = plan.word(path), plan.touch("file", f"{path}/{plan.pick('main', 'extra')}.conf")
    return [
        f"touch {plan.word(inner)}",
        plan.pick(
            f"chown -R {plan.user()}:{plan.group()} {word}",
            f"chown -R {plan.user()} {word}",
            f"chmod -R {plan.pick('750', 'g+rwX', 'o-rwx', '755', 'u=rwX,go=rX')} {word}",
            f"chgrp -R {plan.group()} {word}",
            f"chmod 600 {word}/*.conf",
            f"find {word} -type f -exec chmod 640 {{}} +",
        ),
    ]


@with_folder
def work_in_folder(plan, path):
    name = plan.pick("cache", "state", "run")
    plan.touch("file", f"{path}/{name}", f"{path}/{name}/.keep", f"{path}/VERSION")
    enter = plan.pick("cd %s", "cd %s || exit 1") % plan.word(path)
    return [enter, f"mkdir -p {name}", f"touch ./{name}/.keep", f"echo 1.{plan.pick(0, 4, 12)}.0 > VERSION"]


@with_folder
def copy_tree(plan, path):
    target = plan.fresh("file", f"/var/backups/{plan.app}", f"/opt/{plan.app}.orig")
    plan.touch("file", f"{path}/REVISION", f"{target}/REVISION")
    return [f"echo 4f2a9c > {plan.word(path)}/REVISION", f"cp {plan.pick('-r', '-a')} {plan.word(path)} {target}"]


@with_folder
def loop(plan, path):
    names, word = plan.dice.sample(["api", "web", "jobs", "mail"], 2), plan.word(path)
    kind = plan.pick("folders", "files", "count", "read", "function", "array" if plan.is_bash else "glob")
    names = ["1", "2"] if kind == "count" else names
    plan.touch("file", *[f"{path}/{name}{'' if kind == 'folders' else '.cfg'}" for name in names])
    listed, write = " ".join(names), f'echo "name=$n" > {word}/$n.cfg'
    return {
        "folders": [f'for d in {listed}; do\n  mkdir -p {word}/"$d"\n  chown {plan.user()} {word}/"$d"\ndone'],
        "files": [f"for n in {listed}; do {write}; done"],
        "count": [
            plan.pick("for n in $(seq 1 2); do %s; done", "n=1\nwhile [ $n -le 2 ]; do\n  %s\n  n=$((n + 1))\ndone")
            % write
        ],
        "read": [f"while read -r n; do\n  {write}\ndone <<EOF\n{names[0]}\n{names[1]}\nEOF"],
        "function": [
            f'add_site() {{\n  local n="$1"\n  {write}\n  chmod "${{2:-644}}" {word}/$n.cfg\n}}',
            f"add_site {names[0]}",
            f"add_site {names[1]} 600",
        ],
        "array": [f"SITES=({listed})", f'for n in "${{SITES[@]}}"; do\n  {write}\ndone'],
        "glob": [
            f"touch {word}/{names[0]}.cfg {word}/{names[1]}.cfg",
            f'for f in {word}/*.cfg; do\n  echo "id=$(basename "$f" .cfg)" >> "$f"\ndone',
        ],
    }[kind]


@with_file
def branch(plan, path):
    word, first, second = (
        plan.word(path),
        plan.word(plan.new_path("ready", "mode")),
        plan.word(plan.new_path("skipped")),
    )
    role = plan.pick("web", "db")
    tests = [f"[ -f {word} ]", f"[ ! -e {word} ]", f"grep -q 8080 {word}", '[ "$ROLE" = web ]', f"test -x {word}"]
    test = plan.pick(*tests, *['[[ $ROLE == w* && -n "$ROLE" ]]'] * plan.is_bash)
    return [f"ROLE={role}"] * ("ROLE" in test) + plan.pick(
        [f"if {test}; then\n  echo yes > {first}\nelse\n  echo no > {second}\nfi"],
        [f"{test} && touch {first} || touch {second}"],
        [f'TIER={role}\ncase "$TIER" in\n  web|api) echo front > {first} ;;\n  *) echo back > {second} ;;\nesac'],
    )


def set_umask(plan):
    return [f"umask {plan.pick('027', '077', '0002')}", *write_file(plan)]


STEPS = [make_folder, write_file, write_file, edit, edit, edit_system, copy, link, remove, permit, permit]
STEPS += [permit_tree, work_in_folder, copy_tree, loop, branch, set_umask]
