//! Generated files have one source, and the commands in the manual work. `UPDATE=1 cargo test` rewrites the former.

use std::path::{Path, PathBuf};

use crate::support::*;

fn assert_current(name: &str, expected: &[u8]) {
    let path = Path::new(ROOT).join(name);
    if std::env::var_os("UPDATE").is_some() {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, expected).unwrap();
    }
    assert!(
        std::fs::read(path).is_ok_and(|found| found == expected),
        "{name} is out of date; run `UPDATE=1 cargo test`"
    );
}

fn manual_pages(command: &clap::Command, pages: &mut usize) {
    let notes = command
        .get_after_long_help()
        .map(ToString::to_string)
        .unwrap_or_default();
    assert!(
        notes.contains("Exit status") && (*pages == 0 || notes.contains("Examples")),
        "{}",
        command.get_name()
    );
    let page = clap_mangen::Man::new(command.clone().after_long_help(None))
        .source(concat!("userdata ", env!("CARGO_PKG_VERSION")));
    let mut text = Vec::new();
    page.render(&mut text).unwrap();
    // The generator would put both of these under one heading called EXTRA.
    for (heading, lines) in notes
        .split("\n\n")
        .filter_map(|section| section.split_once(":\n"))
    {
        let escape = |line: &str| {
            format!(
                "\\&{}\n.br\n",
                line.trim()
                    .replace('\\', "\\e")
                    .replace('-', "\\-")
                    .replace('\'', "\\(aq")
            )
        };
        text.extend(
            format!(
                ".SH \"{}\"\n{}",
                heading.to_uppercase(),
                lines.lines().map(escape).collect::<String>()
            )
            .bytes(),
        );
    }
    assert_current(&format!("man/{}", page.get_filename()), &text);
    *pages += 1;
    command
        .get_subcommands()
        .for_each(|subcommand| manual_pages(subcommand, pages));
}

#[test]
fn the_manual_pages_are_current() {
    let (mut command, mut pages) = (userdata::command().disable_help_subcommand(true), 0);
    command.build();
    manual_pages(&command, &mut pages);
    assert_eq!(files_below(&Path::new(ROOT).join("man")).len(), pages);
}

#[test]
fn the_completions_and_the_rule_reference_are_current() {
    for (name, line) in [
        ("completions/userdata.bash", "completions bash"),
        ("completions/_userdata", "completions zsh"),
        ("completions/userdata.fish", "completions fish"),
        ("docs/rules.md", "explain --markdown"),
    ] {
        assert_current(name, &Folder::new().run(line).ok().bytes);
    }
}

fn pages() -> Vec<PathBuf> {
    let mut pages = files_below(&Path::new(ROOT).join("docs"));
    pages.extend(
        ["README.md", "CONTRIBUTING.md", "samples/README.md"]
            .map(|name| Path::new(ROOT).join(name)),
    );
    pages
}

/// The name that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let title = heading
        .trim_start_matches('#')
        .trim()
        .to_lowercase()
        .replace(' ', "-");
    title.replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', "")
}

#[test]
fn the_links_of_the_manual_lead_somewhere() {
    let mut links = 0;
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        for link in text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next())
        {
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                page.clone()
            } else {
                page.with_file_name(file)
            };
            let has_section = |text: String| {
                section.is_empty()
                    || text
                        .lines()
                        .any(|line| line.starts_with('#') && anchor(line) == section)
            };
            assert!(
                std::fs::read_to_string(target).is_ok_and(has_section),
                "{}: {link}",
                page.display()
            );
            links += 1;
        }
    }
    assert!(links > 50, "{links}");
}

/// In a `console` block each `$` line is run, and prints the lines after it; `…` stands for any text.
/// A `cd` holds for the rest of its page.
#[cfg(unix)]
#[test]
fn the_commands_in_the_manual_print_what_it_shows() {
    let mut commands = 0;
    for page in pages() {
        let (folder, text) = (
            Folder::with_samples(),
            std::fs::read_to_string(&page).unwrap(),
        );
        let blocks = text
            .split("```console")
            .skip(1)
            .filter_map(|rest| rest.split("```").next());
        let mut moves = String::new();
        for step in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
            let (line, shown) = step.split_once('\n').unwrap_or((step, ""));
            let run = folder.shell(&format!("set -o pipefail; {moves} {{ {line}; }} 2>&1"));
            if line.starts_with("cd ") {
                moves += &format!("{line};");
            }
            let mut rest = run.stdout.as_str();
            for piece in shown
                .lines()
                .flat_map(|line| line.split('…'))
                .map(str::trim)
            {
                rest = rest
                    .split_once(piece)
                    .unwrap_or_else(|| {
                        panic!(
                            "{}: `{line}` does not print {piece:?}:\n{}",
                            page.display(),
                            run.stdout
                        )
                    })
                    .1;
            }
            assert!(
                run.code == 0 || (run.code == 1 && !shown.trim().is_empty()),
                "{}: `{line}`: {}",
                page.display(),
                run.stdout
            );
            commands += 1;
        }
    }
    assert!(commands > 20, "{commands}");
}

fn page(name: &str) -> String {
    std::fs::read_to_string(Path::new(ROOT).join(name)).unwrap()
}

#[test]
fn each_page_for_a_job_starts_with_an_example_that_runs() {
    let readme = page("README.md");
    let jobs = readme
        .split("\n## ")
        .find(|part| part.starts_with("Manual"));
    let rows = jobs
        .unwrap()
        .lines()
        .filter_map(|row| row.strip_prefix("| ["));
    let names = Vec::from_iter(rows.filter_map(|row| row.split(['(', ')']).nth(1)));
    assert!(names.len() >= 8, "{names:?}");
    for name in names {
        let text = page(name);
        let opening = text.split("\n## ").next().unwrap();
        assert!(opening.contains("```console\n$ "), "{name}");
    }
}

/// The program lists the keys that it takes when it meets another.
#[test]
fn the_reference_has_every_key_of_the_stored_files() {
    let reference = page("docs/settings.md");
    for (file, text) in [
        (".userdata.yaml", "stranger: 1"),
        ("parts.yaml", "stranger: 1"),
        ("parts.yaml", "parts: [{stranger: 1}]"),
        ("parts.yaml", "files: [{stranger: 1}]"),
    ] {
        let folder = Folder::new();
        folder.write(file, format!("version: 1\n{text}\n"));
        folder.write("a.yaml", "#cloud-config\npackages: [git]\n");
        let refusal = folder.run("pack .").stderr;
        let (_, expected) = refusal.split_once("expected one of").expect(&refusal);
        let keys = expected
            .lines()
            .next()
            .unwrap()
            .split('`')
            .skip(1)
            .step_by(2);
        let section = reference
            .split("\n## ")
            .find(|part| part.starts_with(&format!("`{file}`")));
        // `_` is only another spelling of `-`.
        for key in keys.filter(|key| !key.contains('_')) {
            assert!(
                section.unwrap().contains(&format!("\n| `{key}` |")),
                "{file}: {key}"
            );
        }
    }
}
