//! `--shellcheck`: ShellCheck's remarks, at the author's own lines.

use std::io::{self, Seek, Write};
use std::process::Command;

use serde::Deserialize;

use crate::boot::shell::Program;
use crate::diagnostic::{Report, Severity, rules};

#[derive(Deserialize)]
struct Answer {
    comments: Vec<Comment>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Comment {
    line: usize,
    column: usize,
    level: String,
    code: u32,
    message: String,
}

pub fn run(program: &Program, report: &mut Report) {
    let text = &program.text;
    let comments = match ask(program) {
        Ok(answer) => answer.comments,
        Err(error) => {
            report.add(
                &rules::NOT_CHECKED,
                &text.first_line(),
                format!("ShellCheck could not be run: {error}"),
                "install `shellcheck`, or leave out `--shellcheck`",
            );
            return;
        }
    };
    for Comment {
        line,
        column,
        level,
        code,
        message,
    } in comments
    {
        let whole = text.span(text.line(line.clamp(1, text.position(text.len()).0)));
        let offset = whole
            .text()
            .char_indices()
            .nth(column.saturating_sub(1))
            .map_or(0, |(at, _)| at);
        if !whole.touches_hole() {
            let severity = if matches!(level.as_str(), "error" | "warning") {
                Severity::Warning
            } else {
                Severity::Note
            };
            report
                .add(
                    &rules::SHELLCHECK,
                    &whole.part(offset..offset + 1),
                    format!("SC{code}: {message}"),
                    format!("see https://www.shellcheck.net/wiki/SC{code}"),
                )
                .severity(severity);
        }
    }
}

fn ask(program: &Program) -> io::Result<Answer> {
    let mut input = tempfile::tempfile()?;
    input.write_all(program.text.bytes())?;
    input.rewind()?;
    let shell = if program.interpreter == "ash" {
        "dash"
    } else {
        &program.interpreter
    };
    // SC1128 is about the headers that cloud-init takes off, and SC1091 about files that only the guest has.
    let output = Command::new("shellcheck")
        .args([
            "--format=json1",
            "--exclude=SC1128,SC1091",
            "--shell",
            shell,
            "-",
        ])
        .stdin(input)
        .output()?;
    Ok(serde_json::from_slice(&output.stdout)?)
}
