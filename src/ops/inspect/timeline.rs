//! The steps of a boot as plain data, each with a sentence that says what it does.

use serde::Serialize;

use crate::boot::{Answer, Arrival, Boot, Image, Stage, Step};
use crate::ops::finding::{Place, hops};

use crate::boot::model::{
    Account, Action, Certainty, Change, Content, Copying, Credential, Deletion, DiskWork, Existing,
    Fact, File, GuestPath, Login, RequestedBy, Touch, Unit, UnitChange, Unknown, User,
};
use crate::payload::provider::Agent;
use crate::payload::{Delivered, Layer};
use crate::source::Span;
use crate::syntax::secret::Mask;

/// A subject is cut off here, since a command may hold a whole file.
const LONGEST_SUBJECT: usize = 2000;

#[derive(Default)]
pub struct Timeline {
    /// `None` if no agent that we know boots from the payload.
    pub agent: Option<Agent>,
    /// The titles of the images that it was replayed for.
    pub images: Vec<&'static str>,
    pub events: Vec<Event>,
}

#[derive(Serialize)]
pub struct Event {
    #[serde(serialize_with = "stage_name")]
    pub stage: Stage,
    pub action: &'static str,
    /// The path, name or command.
    pub subject: String,
    pub file: String,
    pub line: usize,
    pub description: String,
    /// It stands under a condition.
    pub conditional: bool,
    #[serde(skip)]
    pub is_never_run: bool,
    #[serde(skip)]
    pub requested_by: RequestedBy,
    /// The line within decoded text, where `line` is only that of its encoding.
    #[serde(skip)]
    pub decoded_line: Option<usize>,
}

fn stage_name<S: serde::Serializer>(stage: &Stage, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(stage.name())
}

/// `arrival` is that of `payload`.
pub fn timeline(
    payload: &Layer,
    arrival: &Arrival,
    image: Option<&'static Image>,
    mask: &Mask,
    notes: &mut Vec<String>,
) -> Timeline {
    // Ignition cannot boot from MIME.
    let agent = payload.opened().kind().agent();
    let Some(boot) = replay(arrival, agent, image, notes) else {
        return Timeline::default();
    };
    Timeline {
        agent: Some(boot.agent),
        images: boot.images.iter().map(|image| image.title).collect(),
        events: boot
            .steps
            .iter()
            .map(|step| {
                Describer {
                    boot: &boot,
                    step,
                    mask,
                }
                .event()
            })
            .collect(),
    }
}

fn replay(
    arrival: &Arrival,
    agent: Agent,
    image: Option<&'static Image>,
    notes: &mut Vec<String>,
) -> Option<Boot> {
    if let Some(index) = arrival
        .parts
        .iter()
        .filter_map(Delivered::launch_index)
        .min()
    {
        notes.push(format!(
            "this is the boot of the instance with launch index {index}"
        ));
    }
    match agent {
        Agent::CloudInit => arrival.cloud_init(image),
        Agent::Ignition => arrival.ignition(image),
    }
}

struct Describer<'a> {
    boot: &'a Boot,
    step: &'a Step,
    mask: &'a Mask,
}

/// The kind of action, its subject, and the sentence.
type Described = (&'static str, String, String);

impl Describer<'_> {
    fn event(&self) -> Event {
        let (action, subject, description) = self.describe();
        let Place { file, line, .. } = Place::of(&self.step.span);
        let conditional = self.step.certainty != Certainty::Always;
        Event {
            stage: self.step.stage,
            action,
            subject,
            file,
            line,
            description,
            conditional,
            is_never_run: self.step.certainty == Certainty::Never,
            requested_by: self.step.requested_by,
            decoded_line: hops(&self.step.span).last().map(|hop| hop.line),
        }
    }

    fn describe(&self) -> Described {
        let with = |action, subject: String, verb: &str| {
            let sentence = format!("{verb} {subject}");
            (action, subject, sentence)
        };
        match &self.step.action {
            Action::File(file) => self.file(file),
            Action::Account(account) => self.account(account),
            Action::Group(group) => {
                let name = self.text(&group.name);
                let sentence = format!(
                    "make the group {name}{}",
                    self.listed(", with", &group.members)
                );
                ("group", name, sentence)
            }
            Action::Login(login) => self.login(login),
            Action::Package(package) => with("package", self.text(&package.name), "install"),
            Action::AccountChange(change) => {
                with("account", self.text(&change.name), "change the account")
            }
            Action::Deletion(Deletion::Account(name)) => {
                with("account", self.text(name), "delete the account")
            }
            Action::Deletion(Deletion::Group(name)) => {
                with("group", self.text(name), "delete the group")
            }
            Action::Deletion(Deletion::Package(name)) => with("package", self.text(name), "remove"),
            Action::Deletion(Deletion::Mount(point)) => with("mount", self.path(point), "unmount"),
            Action::Touch(Touch::Tree(path) | Touch::Locked(path)) => {
                with("unknown", self.mask.text(path.as_str()), "perhaps change")
            }
            Action::Touch(Touch::Filling(path)) => with(
                "unknown",
                self.mask.text(path.as_str()),
                "perhaps put files into",
            ),
            Action::Touch(Touch::NewFiles) => {
                with("unknown", "files of its own".into(), "perhaps make")
            }
            Action::Touch(Touch::Accounts) => with("unknown", "accounts".into(), "perhaps change"),
            Action::Touch(Touch::Packages) => with("unknown", "packages".into(), "perhaps change"),
            Action::Touch(Touch::Units) => {
                with("unknown", "units".into(), "perhaps enable or disable")
            }
            Action::Unit(unit) => self.unit(unit),
            Action::Command(_) => with("command", self.written(&self.step.span), "run"),
            Action::Disk(disk) => {
                let verb = match (&disk.work, disk.wipes.known()) {
                    (DiskWork::Partition, Some(true)) => "wipe and partition",
                    (DiskWork::Partition, _) => "partition",
                    (DiskWork::JoinArray, _) => "build an array on",
                    (DiskWork::Encrypt, _) => "encrypt",
                    (_, Some(true)) => "wipe and make a filesystem on",
                    _ => "make a filesystem on",
                };
                with("disk", self.text(&disk.device), verb)
            }
            Action::Mount(mount) => match &mount.point {
                Some(Fact::Unknown(span))
                    if span.id() == self.step.span.id()
                        && self.step.requested_by == RequestedBy::Command =>
                {
                    (
                        "mount",
                        "/etc/fstab".into(),
                        "mount what /etc/fstab lists".into(),
                    )
                }
                Some(point) => with(
                    "mount",
                    self.path(point),
                    &format!("mount {} at", self.text(&mount.device)),
                ),
                None => with("mount", self.text(&mount.device), "swap to"),
            },
            Action::Setting(setting) => {
                let sentence = match self.step.requested_by {
                    RequestedBy::Command => format!("update the {}", setting.name),
                    _ => format!("apply {}", setting.name),
                };
                ("setting", setting.name.into(), sentence)
            }
            Action::Unknown(what) => self.unknown(what),
        }
    }

    fn file(&self, file: &File) -> Described {
        let path = self.path(&file.path);
        let verb = match &file.change {
            Change::Write {
                content: Content::Edited(_),
                ..
            } => "edit".into(),
            Change::Write {
                existing: Fact::Known(Existing::Kept, _),
                ..
            } => "make or add to".into(),
            Change::Write { .. } => "write".into(),
            Change::Directory { .. } => "make the directory".into(),
            Change::Link {
                target: Fact::Known(Some(target), _),
                ..
            } => format!("make a link to {target} at"),
            Change::Link { .. } => "make a link at".into(),
            Change::HardLink { target } => format!("make a hard link to {} at", self.path(target)),
            Change::Copy {
                from,
                manner: Copying::Moving,
            } => format!("move {} to", self.path(from)),
            Change::Copy { from, .. } => format!("copy {} to", self.path(from)),
            Change::Owner { .. } => "set the owner of".into(),
            Change::Mode(mode) => format!("set the mode {} on", self.text(mode)),
            Change::Remove { .. } => "remove".into(),
        };
        let mut details = Vec::new();
        if let Some(Fact::Known(owner, _)) = &file.owner {
            details.extend(owner.user.iter().map(|user| format!("owner {user}")));
            details.extend(owner.group.iter().map(|group| format!("group {group}")));
        }
        if let Some(Fact::Known(mode, _)) = &file.mode {
            details.push(format!("mode {mode:04o}"));
        }
        let details = if details.is_empty() {
            String::new()
        } else {
            format!(" ({})", details.join(", "))
        };
        let sentence = format!("{verb} {path}{details}");
        ("file", path, sentence)
    }

    fn account(&self, account: &Account) -> Described {
        let name = self.user(&account.user);
        let mut sentence = match account.user.known() {
            Some(User::Default) => "make the image's default user".into(),
            // An account that the image ships is only changed.
            _ if self.boot.before(self.step).has_account(&name) == Answer::Yes => {
                format!("set up the account {name}")
            }
            _ => format!("make the account {name}"),
        };
        sentence += &self.listed(", in", &account.groups);
        let has = |wanted: fn(&Credential) -> bool| account.credentials.iter().any(wanted);
        sentence += match (
            has(|given| !given.kind.is_password()),
            has(|given| given.kind.is_password()),
        ) {
            (true, true) => ", with SSH keys and a password",
            (true, false) => ", with SSH keys",
            (false, true) => ", with a password",
            (false, false) => "",
        };
        ("account", name, sentence)
    }

    fn login(&self, login: &Login) -> Described {
        let whom = match login.user.known() {
            Some(User::Default) if self.boot.at_end().has_default_user() == Answer::No => {
                "the default user, whom `users` leaves out"
            }
            Some(User::Default) => "the default user",
            Some(User::Named(name)) => name,
            None => "an account that is not known",
        };
        let what = match login.setting {
            "password" | "chpasswd" => "a password",
            "ssh_authorized_keys" | "ssh_import_id" => "SSH keys",
            other => other,
        };
        (
            "setting",
            login.setting.into(),
            format!("give {what} to {whom}"),
        )
    }

    fn unit(&self, unit: &Unit) -> Described {
        let name = self.text(&unit.name);
        let verb = match &unit.change {
            UnitChange::Write {
                dropin: Some(dropin),
                ..
            } => format!("write the drop-in {} of", self.text(dropin)),
            UnitChange::Write { .. } => "write the unit".into(),
            UnitChange::Enable => "enable".into(),
            UnitChange::Disable => "disable".into(),
            UnitChange::Mask => "mask".into(),
            UnitChange::Unmask => "unmask".into(),
            UnitChange::Start => "start".into(),
            UnitChange::Reload => "reload".into(),
            UnitChange::Stop => "stop".into(),
        };
        let sentence = format!("{verb} {name}");
        ("unit", name, sentence)
    }

    fn unknown(&self, what: &Unknown) -> Described {
        let span = &self.step.span;
        let subject = self.written(&if span.range().is_empty() {
            span.written()
        } else {
            span.clone()
        });
        let sentence = match what {
            Unknown::Command if self.step.requested_by == RequestedBy::Command => {
                "what it does is not known".into()
            }
            Unknown::Command => format!("run {subject}, which is not known"),
            Unknown::Config => format!("take in more config, which is not known: {subject}"),
            Unknown::Program => format!("do what is not followed here: {subject}"),
            Unknown::Syntax(reason) => {
                format!("stop at a syntax error: {}", self.mask.text(reason))
            }
            Unknown::Over(limit) => format!("go on, unread: {}", limit.message()),
        };
        ("unknown", subject, sentence)
    }

    /// The text of a span, with each hole as its placeholder.
    fn written(&self, span: &Span) -> String {
        let start = span.part(0..span.range().len().min(2 * LONGEST_SUBJECT));
        let masked = self.mask.span(&start);
        masked[..masked.floor_char_boundary(LONGEST_SUBJECT)].to_owned()
    }

    fn shown<T>(&self, fact: &Fact<T>, text: impl FnOnce(&T) -> &str) -> String {
        match fact {
            Fact::Known(value, _) => self.mask.text(text(value)),
            // A whole command or entry stands for a value that it does not spell out.
            Fact::Unknown(span)
                if span.id() == self.step.span.id()
                    && span.bytes().contains(&b' ')
                    && !span.touches_hole() =>
            {
                "…".into()
            }
            Fact::Unknown(span) => self.written(span),
        }
    }

    fn text(&self, fact: &Fact<String>) -> String {
        self.shown(fact, String::as_str)
    }

    fn path(&self, fact: &Fact<GuestPath>) -> String {
        self.shown(fact, GuestPath::as_str)
    }

    fn user(&self, fact: &Fact<User>) -> String {
        self.shown(fact, User::name)
    }

    /// Nothing for an empty list.
    fn listed(&self, lead: &str, names: &[Fact<String>]) -> String {
        let names: Vec<String> = names.iter().map(|name| self.text(name)).collect();
        if names.is_empty() {
            String::new()
        } else {
            format!("{lead} {}", names.join(", "))
        }
    }
}
