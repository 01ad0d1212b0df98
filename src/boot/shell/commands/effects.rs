//! What one command comes to.

use crate::boot::machine::{FileKind, Moment};
use crate::boot::model::{
    Action, Change, Content, Existing, Fact, File, GuestPath, Need, Touch, Weight,
};
use crate::boot::shell::arguments::{Argument, Call, UNKNOWN};
use crate::boot::shell::status::Status;
use crate::source::Src;
use crate::source::limits::Budget;

pub struct Effects {
    /// Those that its actions do not show. Without one of them, it does nothing.
    pub needs: Vec<Need>,
    pub actions: Vec<Action>,
    /// What it prints, if that is known.
    pub output: Option<Src>,
    pub is_silent: bool,
    /// Nothing takes in what it prints otherwise.
    pub is_heard: bool,
    pub status: Status,
    /// It is taken to succeed, unless the script itself allows for a failure.
    pub may_fail: bool,
    /// It may fail, or do something a little different.
    pub is_in_doubt: bool,
    pub budget: Budget,
}

impl Effects {
    pub fn new(budget: Budget, is_heard: bool) -> Self {
        Self {
            needs: Vec::new(),
            actions: Vec::new(),
            output: None,
            is_silent: false,
            is_heard,
            status: Status::Success,
            may_fail: false,
            is_in_doubt: false,
            budget,
        }
    }

    pub fn add(&mut self, action: impl Into<Action>) {
        self.actions.push(action.into());
    }

    /// As a package or a service does.
    pub fn adds(&mut self) {
        self.add(Action::Touch(Touch::NewFiles));
        self.may_fail = true;
    }

    pub fn needs_root(&mut self, call: &Call) {
        if call.around.user != Some("root") {
            self.needs.push(Need::Root(call.span.clone()));
        }
    }

    pub fn needs_file(&mut self, call: &Call, path: &Argument) {
        if !path.is("-") && !path.text.starts_with("/dev/") {
            self.needs.push(Need::File(call.path(path)));
        }
    }

    /// It puts files into this folder.
    pub fn fills(&mut self, call: &Call, folder: &Argument) {
        let path = call
            .path(folder)
            .known()
            .cloned()
            .unwrap_or_else(|| call.folder_of(folder));
        self.add(Action::Touch(Touch::Filling(path)));
    }
}

impl Call<'_> {
    pub fn file(&self, path: &Argument, change: Change) -> File {
        File {
            within: Some(self.folder_of(path)),
            ..File::new(self.path(path), change)
        }
    }

    pub fn writing(&self, path: &Argument, content: Content, existing: Existing) -> File {
        self.file(
            path,
            Change::Write {
                content,
                existing: self.known(existing),
            },
        )
    }

    /// The working folder.
    pub fn here(&self) -> Argument {
        Argument::new(".", self.span)
    }

    /// Where a file of this name ends up that is sent to `target`. `None` where that may or may not be a folder.
    pub fn destination(&self, target: &Argument, name: &str) -> Option<Argument> {
        let inside = || target.with(format!("{}/{name}", target.text.trim_end_matches('/')));
        let Fact::Known(path, _) = self.path(target) else {
            return Some(target.clone());
        };
        let node = self.around.machine.file(&path);
        let is_folder =
            target.text.ends_with('/') || target.base_name() == "." || node.is(FileKind::Directory);
        let looks_like_a_file = target.base_name() == name
            || target
                .base_name()
                .rsplit_once('.')
                .is_some_and(|(_, ending)| {
                    ending != "d" && ending.bytes().all(|byte| byte.is_ascii_alphabetic())
                });
        let is_a_program = path.parent().name().ends_with("bin");
        match is_folder {
            true => Some(inside()),
            false => {
                (node.is(FileKind::File) || node.is_free() || looks_like_a_file || is_a_program)
                    .then(|| target.clone())
            }
        }
    }
}

/// What a file holds, as far as that is sure.
pub fn contents(path: &Fact<GuestPath>, machine: Moment, budget: &mut Budget) -> Src {
    let text = path
        .known()
        .and_then(|path| machine.text_of(&machine.file(path), Weight::None, budget));
    text.unwrap_or_else(|| Argument::unknown(path.span()).source())
}

/// What a program is told of, and its working folder.
pub fn named_paths(call: &Call) -> Vec<Touch> {
    let mut touches = Vec::new();
    for argument in call.arguments {
        let value = argument
            .text
            .rsplit_once('=')
            .map_or(argument.text.as_str(), |(_, value)| value);
        if value.starts_with(['-', UNKNOWN]) || value.contains([' ', '\n', ':']) {
            continue;
        }
        let value = argument.with(value);
        let touch = match call.path(&value) {
            Fact::Known(path, _)
                if value.text.contains('/') || call.around.machine.is_named(&path) =>
            {
                Touch::Tree(path)
            }
            Fact::Unknown(_) if value.text.starts_with('/') => {
                Touch::Filling(call.folder_of(&value))
            }
            _ => continue,
        };
        touches.push(touch);
    }
    touches.extend(call.around.directory.cloned().map(Touch::Filling));
    touches.retain(|touch| !matches!(touch, Touch::Tree(path) | Touch::Filling(path) if path.as_str() == "/" || path.is_within("/dev")));
    touches
}

pub fn changes_named(call: &Call, effects: &mut Effects) {
    effects
        .actions
        .extend(named_paths(call).into_iter().map(Action::Touch));
    let may_name_any = call
        .arguments
        .iter()
        .any(|word| word.text.starts_with(UNKNOWN));
    if may_name_any || call.around.directory.is_none() {
        effects.add(Action::Touch(Touch::Filling(GuestPath::root())));
    }
    effects.adds();
}
