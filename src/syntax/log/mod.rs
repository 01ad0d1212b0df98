//! The logs of a boot, read for what went wrong. Nothing here knows the payload.
//!
//! `archive` opens what logs come in, and `lines` undoes what a console or a journal did to them. `cloud_init`, `status`,
//! `ignition` and `systemd` each read one speaker.

mod archive;
mod cloud_init;
mod ignition;
mod lines;
mod status;
mod systemd;

pub use cloud_init::{CloudInit, Exit, Printed, Trouble, Weight};
pub use ignition::Ignition;
pub use lines::tells_of_an_error;
pub use systemd::FailedUnit;

use std::rc::Rc;

use lines::Speaker;

/// No more of a line than this is kept.
const LONGEST_LINE: usize = 4096;
/// Of each kind of trouble, no more than this is kept.
const MOST_TROUBLES: usize = 200;

/// A line of a log, without its prefix.
#[derive(Debug, Clone)]
pub struct Line {
    pub log: Rc<str>,
    /// From 1.
    pub number: usize,
    pub text: String,
}

impl Line {
    fn new(log: &Rc<str>, number: usize, text: &str) -> Self {
        Self {
            log: log.clone(),
            number,
            text: text[..text.floor_char_boundary(LONGEST_LINE)].to_owned(),
        }
    }

    /// Other text that stands for this line.
    pub fn with(&self, text: &str) -> Self {
        Self::new(&self.log, self.number, text)
    }
}

/// What all the logs of one machine say together.
#[derive(Default)]
pub struct Logs {
    pub cloud_init: Option<CloudInit>,
    pub ignition: Option<Ignition>,
    pub units: Vec<FailedUnit>,
    /// The lines of logs that name no agent, such as one that a script has sent its output to.
    loose: Vec<Printed>,
}

impl Logs {
    /// The error says why the file cannot be read.
    pub fn add(&mut self, name: &str, bytes: &[u8]) -> Result<(), String> {
        archive::each_log(
            name,
            bytes,
            &mut |name, text| match status::read(&name, text) {
                Some(status) => self.add_cloud_init(status),
                None => self.add_lines(&name, text),
            },
        )
    }

    /// Once all the logs are added.
    pub fn finish(&mut self) {
        if let Some(boot) = self.cloud_init.as_mut().filter(|_| !self.loose.is_empty()) {
            boot.output.get_or_insert_default().append(&mut self.loose);
        }
    }

    fn add_lines(&mut self, name: &Rc<str>, text: &str) {
        let mut cloud_init = cloud_init::Reader::new(name);
        let mut ignition = ignition::Reader::default();
        let mut systemd = systemd::Reader::default();
        lines::each(text, |number, speaker, text| {
            let line = || Line::new(name, number, text);
            match speaker {
                Speaker::Unnamed if ignition::is_its_own(text) => ignition.read(line()),
                Speaker::Unnamed if systemd::is_its_own(text) => systemd.read(line()),
                Speaker::Unnamed | Speaker::CloudInit => cloud_init.read(number, text),
                Speaker::Ignition => ignition.read(line()),
                Speaker::Systemd => systemd.read(line()),
                Speaker::Program => systemd.printed(line()),
                Speaker::Kernel => {}
            }
        });
        match cloud_init.finish() {
            Ok(boot) => self.add_cloud_init(boot),
            Err(printed) => self.loose.extend(printed),
        }
        if let Some(run) = ignition.finish().filter(|run| {
            self.ignition
                .as_ref()
                .is_none_or(|known| known.says_less_than(run))
        }) {
            self.ignition = Some(run);
        }
        for unit in systemd.finish() {
            match self.units.iter_mut().find(|known| known.name == unit.name) {
                Some(known) if known.said.len() < unit.said.len() => *known = unit,
                Some(_) => {}
                None => self.units.push(unit),
            }
        }
    }

    fn add_cloud_init(&mut self, boot: CloudInit) {
        match &mut self.cloud_init {
            Some(known) => known.add_view(boot),
            None => self.cloud_init = Some(boot),
        }
    }
}

/// What stands between `start` and the next `end`.
pub fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

/// The number that comes right after `start`.
pub fn number_after(text: &str, start: &str) -> Option<usize> {
    text.split_once(start)?
        .1
        .split(|c: char| !c.is_ascii_digit())
        .next()?
        .parse()
        .ok()
}
