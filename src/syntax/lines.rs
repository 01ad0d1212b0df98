//! Files of which each line stands for itself.

use super::fault::{Fault, Suggestion, range_in};
use crate::diagnostic::wording::quote;

fn settings<'a>(text: &'a str, comments: &'a [char]) -> impl Iterator<Item = &'a str> {
    text.lines()
        .map(str::trim)
        .filter(move |line| !line.is_empty() && !line.starts_with(comments))
}

pub fn fstab(text: &str) -> Vec<Fault> {
    let fault = |line: &str| {
        let fields: Vec<&str> = line.split_whitespace().collect();
        if fields.len() < 3 {
            return Some(Fault::new(
                range_in(text, line),
                "this row of fstab has too few fields, so it is ignored",
                "write the device, mount point, type and options",
            ));
        }
        // A blank inside quotes is part of a label.
        let odd = fields
            .iter()
            .skip(4)
            .take(2)
            .take_while(|field| !field.starts_with('#'))
            .find(|field| field.parse::<i32>().is_err() && !line.contains('"'))?;
        let options = range_in(text, fields[3]);
        let blank = options.end..range_in(text, fields[4]).start;
        let suggestion = fields[3]
            .ends_with(',')
            .then(|| Suggestion::Replace(blank, String::new()));
        Some(
            Fault::new(
                range_in(text, odd),
                format!(
                    "{} lands in a field of fstab that takes a number, so the row is ignored",
                    quote(odd)
                ),
                "remove the blank from the options; in a path, write `\\040`for it",
            )
            .suggesting(suggestion),
        )
    };
    settings(text, &['#']).filter_map(fault).collect()
}

pub fn sysctl(text: &str) -> Vec<Fault> {
    // A lone `-name` takes a key out of a pattern.
    let lacks_value =
        |line: &&str| !line.contains('=') && (!line.starts_with('-') || line.contains(' '));
    let fault = |line| {
        Fault::new(
            range_in(text, line),
            "this line has no `=`, so sysctl ignores it",
            "write `name = value`",
        )
        .suggesting(with_equals_sign(text, line))
    };
    settings(text, &['#', ';'])
        .filter(lacks_value)
        .map(fault)
        .collect()
}

fn with_equals_sign(text: &str, line: &str) -> Option<Suggestion> {
    let (name, value) = line
        .split_once([' ', '\t', ':'])
        .filter(|(name, _)| name.contains('.'))?;
    let gap = range_in(text, name).end..range_in(text, value.trim_start()).start;
    (!value.trim().is_empty()).then(|| Suggestion::Replace(gap, " = ".into()))
}
