"""What a payload has made so far, so that its later steps can build on the earlier ones."""

APPS = ["shop", "ledger", "relay", "atlas", "beacon", "gateway", "indexer", "portal", "worker", "courier"]
USERS = ["deploy", "ops", "alice", "bob", "ci", "runner", "monitor", "carol", "jenkins", "ansible"]
GROUPS = ["devs", "admins", "docker", "release", "audit", "sftp", "web", "oncall"]
SETTINGS = {
    "port": ["8080", "9090", "3000"],
    "host": ["0.0.0.0", "127.0.0.1", "db.internal"],
    "log_level": ["info", "warn", "debug"],
    "workers": ["2", "4", "16"],
    "timeout": ["30", "120"],
    "env": ["staging", "production"],
    "tls": ["true", "false"],
}
PACKAGES = ["jq", "tree", "rsync", "zip", "bc", "htop", "tree", "bc", "nginx"]
SERVER = "http://files.example:8080"


class Plan:
    def __init__(self, dice):
        self.dice = dice
        self.app = dice.choice(APPS)
        self.touched = {kind: [] for kind in ["file", "user", "group", "package", "service", "mount"]}
        self.users, self.groups, self.folders, self.files, self.units = [], [], [], [], []
        self.variables = {}
        self.is_bash = False
        self.is_faulty = dice.random() < 1 / 6

    def pick(self, *options):
        return self.dice.choice(options)

    def chance(self, share):
        return self.dice.random() < share

    def touch(self, kind, *names):
        self.touched[kind] += [name for name in dict.fromkeys(names) if name not in self.touched[kind]]
        return names[0]

    def fresh(self, kind, *options):
        """A name that nothing has used yet."""
        unused = [name for name in options if name not in self.touched[kind]]
        return self.touch(kind, self.pick(*unused or [f"{options[0]}{len(self.touched[kind])}"]))

    def new_user(self):
        self.users.append(self.fresh("user", self.app, self.app, self.app, *USERS))
        return self.users[-1]

    def new_group(self):
        self.groups.append(self.fresh("group", *GROUPS))
        return self.groups[-1]

    def new_folder(self):
        parents = ["/opt", "/srv", "/etc", "/var/lib", "/var/log", "/var/www", "/data"]
        below = [f"{folder}/{name}" for folder in self.folders for name in ["conf.d", "shared", "releases/v1"]]
        self.folders.append(self.fresh("file", *[f"{parent}/{self.app}" for parent in parents], *below))
        return self.folders[-1]

    def new_path(self, *names):
        names = names or [f"{self.app}.conf", "settings.ini", "app.env", "local.conf", "db.conf", "notes.txt"]
        folder = self.pick(*self.folders[-3:] or ["/etc", "/opt", "/etc/default"])
        return self.fresh("file", *[f"{folder}/{name}" for name in names])

    def new_file(self):
        self.files.append(self.new_path())
        return self.files[-1]

    def new_program(self):
        names = [f"{self.app}-setup", "bootstrap.sh", "configure.sh", "post-install.sh", f"init-{self.app}.sh"]
        return self.fresh("file", *[f"{self.pick('/usr/local/bin', '/opt', '/root')}/{name}" for name in names])

    def new_unit(self):
        return self.fresh("service", *[self.app + end for end in ["", "-setup", "-agent", "-backup"]])

    def new_packages(self):
        names = list(dict.fromkeys(self.dice.sample([*PACKAGES, "curl", "unzip"], self.pick(1, 2, 2))))
        self.touch("package", *names)
        if "nginx" in names:
            self.touch("service", "nginx")
            self.touch("file", "/etc/nginx/nginx.conf")
        return names

    def user(self):
        return self.pick(*self.users or ["www-data", "nobody", "daemon"])

    def group(self):
        return self.pick(*self.groups, *self.groups, "adm", "www-data", "users")

    def mode(self):
        return self.pick("0600", "0640", "0644", "0664", "0440", "0400")

    def settings(self):
        joint = self.pick("=", " = ", "=", ": ")
        keys = ["port", *self.dice.sample(list(SETTINGS)[1:], self.pick(1, 2, 3))]
        return [f"{key}{joint}{self.pick(*SETTINGS[key])}" for key in keys]

    def unit_text(self, program=None):
        service = f"Type=oneshot\nExecStart={program}" if program else "ExecStart=/bin/sleep infinity\nRestart=always"
        service += "\nRemainAfterExit=yes" * bool(program and self.chance(0.7))
        install = "\n[Install]\nWantedBy=multi-user.target\n" * self.chance(0.92)
        return f"[Unit]\nDescription={self.app} service\nAfter=network.target\n\n[Service]\n{service}\n{install}"

    def word(self, path):
        """A path as a script would spell it, through a variable if one holds its start."""
        for name, value in self.variables.items():
            if (path + "/").startswith(value + "/") and self.chance(0.85):
                return self.pick('"${%s}%s"', '"$%s%s"', "$%s%s", '"$%s"%s') % (name, path[len(value) :])
        return path
