//! Commands that would fail on the new image. Each stays in its script, and is told of.

use super::Lowering;
use crate::boot::Boot;
use crate::boot::Step;
use crate::boot::model::{File, Need};
use crate::diagnostic::Severity;
use crate::diagnostic::wording::quote;
use crate::ops::convert::gaps::{self, Gap};
use crate::source::{Span, Src};
use crate::syntax::codec::text;
use crate::syntax::shell::{self};

/// Programs that neither image has or can install a package with, and what to do instead.
const MISSING: [(&str, &str); 3] = [
    (
        "apt apt-get apt-key add-apt-repository dpkg snap yum dnf zypper apk amazon-linux-extras",
        "run the software in a container instead",
    ),
    (
        "python python3 pip pip3 pipx perl ruby",
        "write it for bash, or run it in a container",
    ),
    (
        "cloud-init cloud-init-per",
        "remove it; `runcmd` runs once by itself",
    ),
];

impl Lowering<'_> {
    fn missing_program(&self, name: &str, span: &Span) -> Option<Gap> {
        let (_, help) = MISSING
            .iter()
            .find(|(names, _)| text::has_word(names, name))?;
        Some(Gap::new(
            span,
            format!("{} would fail on {}", quote(name), self.image.title),
            *help,
        ))
    }

    fn gap_of(&self, step: &Step) -> Option<Gap> {
        let span = &step.span;
        let command = step.command();
        let needed = step.needs.iter().filter_map(|need| match need {
            Need::Account(name) | Need::Group(name) => name.as_str(),
            _ => None,
        });
        let homes = command
            .iter()
            .flat_map(|command| &command.words)
            .filter_map(|word| word.as_str()?.strip_prefix("/home/")?.split('/').next());
        let Some(name) = needed
            .chain(homes)
            .find(|name| self.is_the_images_user(name))
        else {
            return self.missing_program(command?.name()?, span);
        };
        Some(Gap::new(
            span,
            format!(
                "the default user is `core` now, so there is no {}",
                quote(name)
            ),
            "write `core` here",
        ))
    }

    pub(super) fn command(&mut self, step: &Step) {
        let Some(gap) = self.gap_of(step) else {
            return;
        };
        let is_sure = step.is_reached() && !step.is_tested;
        let text = format!(
            "{} (it is still in its script)",
            gaps::text_at(&step.span).trim()
        );
        self.gaps.add(
            gap.graded(if is_sure {
                Severity::Error
            } else {
                Severity::Warning
            }),
            text,
        );
    }

    /// A folder that is there already is no fault, so this is only likely.
    pub(super) fn made_by_command(&mut self, file: &File) {
        if let Some(path) = file
            .path
            .known()
            .filter(|path| file.is_made() && self.image.is_read_only(path.as_str()))
        {
            let message = format!(
                "{} is in a read-only place on {}",
                quote(path.as_str()),
                self.image.title
            );
            let help = format!("put it under {}", self.image.places_for_programs);
            self.gaps
                .tell(Gap::new(file.path.span(), message, help).graded(Severity::Warning));
        }
    }

    /// It is not known whether anything runs a script that is only written.
    pub(super) fn written_script(&mut self, text: &Src) {
        let first_line = text.first_line();
        let first = first_line.text();
        let Some(interpreter) = shell::interpreter(&first) else {
            return;
        };
        let boot = Boot::of_script(text);
        let in_commands = boot.steps.iter().filter_map(|step| self.gap_of(step));
        let found = Vec::from_iter(
            self.missing_program(interpreter, &first_line)
                .into_iter()
                .chain(in_commands),
        );
        found
            .into_iter()
            .for_each(|gap| self.gaps.tell(gap.graded(Severity::Warning)));
    }
}
