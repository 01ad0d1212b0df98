//! The examples that `explain` prints, as files.

use crate::support::{Folder, noise};

fn expand(text: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (index, piece) in text.split('<').enumerate() {
        let (inside, rest) = piece.split_once('>').unwrap_or_default();
        match (
            inside.strip_suffix(" bytes").map(str::parse),
            u8::from_str_radix(inside, 16),
        ) {
            _ if index == 0 => bytes.extend(piece.bytes()),
            (Some(Ok(length)), _) => bytes.extend(noise(length).bytes().chain(rest.bytes())),
            (_, Ok(byte)) => bytes.extend([byte].into_iter().chain(rest.bytes())),
            _ => bytes.extend("<".bytes().chain(piece.bytes())),
        }
    }
    bytes
}

/// The folder of an example's files, and its command.
pub fn lay_out(example: &str) -> (Folder, String) {
    let example: String = example
        .lines()
        .filter_map(|line| line.strip_prefix("    "))
        .map(|line| format!("{line}\n"))
        .collect();
    let given = example
        .strip_prefix("$ userdata ")
        .and_then(|rest| rest.split_once('\n'));
    let (command, files) = given.unwrap_or(("validate user-data", &example));
    let folder = Folder::new();
    for file in format!("\n--- user-data\n{}", files.trim_end_matches('\n'))
        .split("\n--- ")
        .skip(1)
    {
        let (name, content) = file.split_once('\n').unwrap_or((file, ""));
        folder.write(name, expand(&format!("{content}\n")));
    }
    (folder, command.into())
}

/// Each rule with all that `explain` says of it.
pub fn explanations() -> Vec<(String, String)> {
    let folder = Folder::new();
    let list = folder.run("explain").ok().stdout;
    let rules = list.lines().filter_map(|line| line.split(' ').next());
    rules
        .map(|rule| {
            (
                rule.into(),
                folder.run(&format!("explain {rule}")).ok().stdout,
            )
        })
        .collect()
}
