//! Reports on stdout, and messages on stderr.

use std::io::{self, ErrorKind, IsTerminal, Write};

use anyhow::{Context, Result};
use clap::ColorChoice;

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
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(error).context("writing the output")
        }
        _ => Ok(()),
    }
}

/// Prints a report, with colour only where it is wanted.
pub fn print(report: &str) -> Result<()> {
    // JSON leaves these control characters as they are, and a terminal would obey them.
    let is_c1 = |character: char| ('\u{80}'..='\u{9f}').contains(&character);
    if !report.is_ascii() && report.contains(is_c1) {
        return print(
            &report
                .chars()
                .map(|c| {
                    if is_c1(c) {
                        format!("\\u{:04x}", u32::from(c))
                    } else {
                        c.into()
                    }
                })
                .collect::<String>(),
        );
    }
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
