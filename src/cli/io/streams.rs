//! Reports on stdout, and messages on stderr.

use std::borrow::Cow;
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};

use anyhow::{Context, Result};
use clap::ColorChoice;
use serde::Serialize;

use crate::cli::render::{self, human};
use crate::diagnostic::wording::printable;
use crate::ops::finding::{Messages, WithMessages};
use crate::syntax::secret::Mask;

pub fn stdin_is_terminal() -> bool {
    io::stdin().is_terminal()
}

pub fn stdout_is_terminal() -> bool {
    io::stdout().is_terminal()
}

pub fn set_colour(choice: ColorChoice) {
    match choice {
        ColorChoice::Auto => {}
        ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
    }
}

pub fn send(mut stream: impl Write, bytes: &[u8]) -> Result<()> {
    unless_closed(stream.write_all(bytes).and_then(|()| stream.flush()))
}

fn unless_closed(outcome: io::Result<()>) -> Result<()> {
    match outcome {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(error).context("writing the output")
        }
        _ => Ok(()),
    }
}

/// JSON leaves these control characters as they are, and a terminal would obey them.
fn without_c1(text: &str) -> Cow<'_, str> {
    let is_c1 = |character: char| ('\u{80}'..='\u{9f}').contains(&character);
    if text.is_ascii() || !text.contains(is_c1) {
        return text.into();
    }
    let spell = |character: char| match is_c1(character) {
        true => format!("\\u{:04x}", u32::from(character)),
        false => character.into(),
    };
    text.chars().map(spell).collect()
}

/// serde_json hands it whole characters.
struct JsonOutput<W>(W);

impl<W: Write> Write for JsonOutput<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0
            .write_all(without_c1(&String::from_utf8_lossy(bytes)).as_bytes())?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Prints a report as it is made, since one of a large repository would not be held in memory cheaply.
pub fn print_json(report: &impl Serialize) -> Result<()> {
    let mut output = JsonOutput(BufWriter::new(io::stdout().lock()));
    match serde_json::to_writer_pretty(&mut output, report) {
        Ok(()) => send(output, b"\n"),
        Err(error) => unless_closed(Err(error.into())),
    }
}

/// Prints a report, with colour only where it is wanted.
pub fn print(report: &str) -> Result<()> {
    let report = &*without_c1(report);
    match anstream::AutoStream::choice(&io::stdout()) {
        anstream::ColorChoice::Never if report.contains('\x1b') => send(
            io::stdout().lock(),
            render::without_colour(report).as_bytes(),
        ),
        anstream::ColorChoice::Never => send(io::stdout().lock(), report.as_bytes()),
        _ => send(anstream::stdout().lock(), report.as_bytes()),
    }
}

/// A message that cannot be shown changes nothing.
pub fn tell(message: &str) {
    drop(send(anstream::stderr().lock(), message.as_bytes()));
}

pub fn tell_error(error: &anyhow::Error) {
    tell(&format!(
        "error: {}\n",
        printable(&Mask::default().message(&format!("{error:#}"), &[]))
    ));
}

pub fn tell_notes(notes: &[String]) {
    for note in notes {
        tell(&format!("note: {}\n", printable(note)));
    }
}

pub fn tell_messages(messages: &Messages) {
    tell_notes(&messages.notes);
    tell(&human::list(&messages.findings));
}

/// Tells an operation's messages, and gives its result.
pub fn print_messages<T>(done: WithMessages<T>) -> T {
    tell_messages(&done.messages);
    done.result
}
