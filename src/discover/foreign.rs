//! Text that passes for user-data, and is for another reader: an appliance, an installer, or a script that joins pieces.

use std::path::Path;

use super::basis::Evidence;
use super::evidence::{self, Name};
use crate::agent::{header, vendors, windows};
use crate::boot::shell;
use crate::payload::{self, Kind, Layer};
use crate::source::Src;
use crate::syntax::codec::{base64, text};
use crate::syntax::doc::Node;
use crate::syntax::template;

/// Why a file that passes for user-data is not for our agents as it stands.
pub fn why_not_ours(name: &Name, file: &Layer) -> Option<&'static str> {
    let layer = file.opened();
    let is_fragment = |root: &Node| root.get("variant").or(root.get("version")).is_none();
    match layer.kind() {
        Kind::Butane if layer.document().is_some_and(is_fragment) => {
            Some("it has no `variant` or `version`, so it is a piece that something joins")
        }
        Kind::Mime if has_no_part_for_us(layer) => Some("its parts are text for another agent"),
        Kind::CloudConfig if is_for_another_reader(name, layer) => {
            Some("its name or its keys say that it is not cloud-init's user-data")
        }
        _ => None,
    }
}

/// Why a template that has a header on some line, is not read as that.
pub fn why_not_read(name: &Name, file: &Layer) -> Option<&'static str> {
    let text = file.source.text()?;
    let has_header = || text.lines().any(|line| line.trim() == "#cloud-config");
    let is_template = name.says_user_data() || name.evidence() == Evidence::Draft;
    (is_template && template::starts_with_marker(text) && has_header())
        .then_some("its first line depends on a template's values")
}

/// Other agents borrow the header `#cloud-config`, and so do an image's own settings.
fn is_for_another_reader(name: &Name, layer: &Layer) -> bool {
    let has = |key: &&str| layer.document().is_some_and(|root| root.get(key).is_some());
    let is_images_own = name.mentions("cloudcfg")
        || (name.ending == "cfg"
            && !name.words.contains("userdata")
            && ["datasource_list", "datasource", "system_info", "network"]
                .iter()
                .any(has)
            && !["runcmd", "packages", "users"].iter().any(has));
    is_images_own
        || name.mentions("curtin")
        || layer.document().is_some_and(vendors::is_for_another_agent)
}

/// An appliance takes its own commands bare, or as the script of a message.
pub fn has_no_part_for_us(payload: &Layer) -> bool {
    let is_unrecognised = |part: &&Layer| match part.kind() {
        Kind::Unknown => {
            part.content_type().is_none_or(|name| name == header::PLAIN) && part.problems.is_empty()
        }
        Kind::Script => {
            payload.kind() == Kind::Mime
                && header::type_of(part.source.bytes()).is_none()
                && !lacks_only_its_header(&part.source)
                && !reads_as_script(&part.source)
        }
        _ => false,
    };
    let mut parts = payload.parts();
    parts.retain(|part| part.kind() != Kind::Empty);
    !parts.is_empty() && parts.iter().all(is_unrecognised)
}

pub fn lacks_only_its_header(source: &Src) -> bool {
    let Some(content) = source.text().filter(|text| text::is_text(text.as_bytes())) else {
        // No agent opens this encoding.
        return true;
    };
    header::intended_by(&source.first_line().text()).is_some()
        || [source.bytes(), &base64::decode_start(source.bytes())]
            .into_iter()
            .any(has_buried_header)
        || payload::has_telling_key(content)
        || names_a_file(content.trim())
}

/// A weak sign: an appliance's commands may read so too.
pub fn reads_as_script(source: &Src) -> bool {
    source.text().is_some_and(shell::reads_as_commands) || windows::reads_as_powershell(source)
}

/// Behind other text, or under an encoding that nothing undoes.
fn has_buried_header(bytes: &[u8]) -> bool {
    ["#cloud-config", "#!/", "%23cloud-config", "%23%21", "%23!"]
        .iter()
        .any(|header| text::contains(bytes, header))
}

/// As where `file(…)` was forgotten.
fn names_a_file(text: &str) -> bool {
    let ending = text.rsplit_once('.').map_or("", |(_, ending)| ending);
    !text.contains(char::is_whitespace) && evidence::is_ending_of_user_data(ending)
}

/// Whether a file has no sign of a header, and is not named as a seed has it. Multipass adds one, and so may a script that joins files.
pub fn may_be_a_piece(file: &Layer) -> bool {
    let source = &file.opened().source;
    header::intended_by(&source.first_line().text()).is_none()
        && !text::contains(source.bytes(), "#cloud-config")
        && !Name::of(Path::new(file.raw().file()))
            .words
            .contains("userdata")
}
