//! Programs in other languages. One whose text is at hand, and that starts nothing else, reaches only the paths that it names.

use super::effects::{Effects, changes_named};
use super::packages;
use crate::boot::model::{Action, GuestPath, Touch, Weight};
use crate::boot::shell::arguments::Call;
use crate::boot::shell::status::Status;
use crate::source::Src;
use crate::syntax::codec::text::has_word;

/// Words with which a program runs or loads other code, or finds paths that its text does not spell out.
const FAR_REACHING: &str = "system popen exec execv execvp eval spawn fork qx subprocess require use do chdir environ getenv ENV expanduser \
    home stdin STDIN input getattr __import__ compile ctypes child_process";
const PLAIN_MODULES: &str = "json os os.path sys re time datetime pathlib base64 hashlib secrets random string socket platform uuid math shutil";
const LONGEST_TEXT: usize = 16 << 10;

pub fn interpreter(call: &Call, effects: &mut Effects) -> Option<()> {
    match call.value("-m").map(|module| module.text.as_str()) {
        Some("pip") => return packages::of_a_language(call, effects),
        Some("venv") => {
            effects.fills(call, call.operands.last()?);
            return Some(());
        }
        Some(module) => return (module == "json.tool").then_some(()),
        None if call.operands.is_empty() && call.has("--version -V -v") => return Some(()),
        None => {}
    }
    let text = match (call.value("-c -e"), call.arguments.first()) {
        (Some(text), _) => text.source(),
        (None, Some(file)) if !file.text.starts_with('-') => {
            // Node adds the file's ending itself.
            if call.name != "node" {
                effects.needs_file(call, file);
            }
            let machine = call.around.machine;
            machine.text_of(
                &machine.file(call.path(file).known()?),
                Weight::Program,
                &mut effects.budget,
            )?
        }
        _ => call.around.input?.clone(),
    };
    call.only("-c -e -u")
        .filter(|_| call.name.starts_with("python") || call.name == "perl")?;
    reach(&text, call, effects)
}

/// `None` where it may do anything.
pub fn reach(text: &Src, call: &Call, effects: &mut Effects) -> Option<()> {
    let text = text
        .text()
        .filter(|own| text.holes().is_empty() && own.len() <= LONGEST_TEXT)?;
    let code = text
        .strip_prefix("#!")
        .and_then(|rest| rest.split_once('\n'))
        .map_or(text, |(_, code)| code);
    let mut words = code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let imported = code.split([';', '\n']).filter_map(|line| {
        line.trim_start()
            .strip_prefix("import ")
            .or_else(|| line.trim_start().strip_prefix("from ")?.split(' ').next())
    });
    let are_plain = imported
        .flat_map(|names| names.split(','))
        .all(|name| has_word(PLAIN_MODULES, name.trim()));
    if !are_plain
        || code.contains(['`', '|', '~'])
        || code.contains("..")
        || words.any(|word| has_word(FAR_REACHING, word))
    {
        return None;
    }
    let mut paths = Vec::new();
    for written in code
        .split(['"', '\'', ' ', '>', '<'])
        .filter(|piece| piece.starts_with('/'))
    {
        // What is filled in or added may be any name in that folder.
        let plain = written
            .find(|c: char| !c.is_ascii_alphanumeric() && !"/._-".contains(c))
            .map_or(written, |end| {
                &written[..=written[..end].rfind('/').unwrap_or(0)]
            });
        paths.push(GuestPath::new(plain).filter(|path| path.as_str() != "/")?);
    }
    effects.actions.extend(
        paths
            .into_iter()
            .map(|path| Action::Touch(Touch::Tree(path))),
    );
    changes_named(call, effects);
    effects.status = Status::Unknown;
    Some(())
}
