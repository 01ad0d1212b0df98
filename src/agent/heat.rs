//! What OpenStack Heat adds to user-data.

use serde_json::json;

use crate::source::Src;
use crate::syntax::codec::data_url;
use crate::syntax::doc::{Node, json};

pub const DATA_TYPE: &str = "text/x-cfninitdata";
/// The part that holds the agent's metadata and credentials.
pub const METADATA_PART: &str = "cfn-init-data";
pub const USER_PART: &str = "cfn-userdata";

/// Heat's own message starts with these.
pub const STOCK_PARTS: [&str; 3] = ["cloud-config", "boothook.sh", "part-handler.py"];
/// The script that runs `USER_PART`.
pub const RUNNER_PART: &str = "loguserdata.py";
const METADATA_PATHS: [&str; 2] = [
    "/var/lib/heat-cfntools/cfn-init-data",
    "/var/lib/cloud/data/cfn-init-data",
];
const HEAT_13_0_0_PATH: &str = "/var/lib/os-collect-config/local-data";

/// What Heat 27.0.1 adds. The last two allow for real ids and passwords, in a nested stack.
pub const CFNTOOLS_BYTES: usize = 6486;
pub const SOFTWARE_CONFIG_BYTES: usize = 3900;
pub const IGNITION_BYTES: usize = 1800;
/// The headers and boundary that Heat writes for each part that it rebuilds, without the type and name.
pub const REBUILT_PART_BYTES: usize = 177;

pub fn is_metadata_path(path: &str) -> bool {
    METADATA_PATHS.contains(&path) || path == HEAT_13_0_0_PATH
}

pub fn is_metadata_file(file: &Node) -> bool {
    file.str_at("path").is_some_and(is_metadata_path)
}

pub fn has_metadata(config: &Node) -> bool {
    config
        .items_at("storage.files")
        .iter()
        .any(is_metadata_file)
}

pub fn strip_metadata(config: &mut Node) {
    let Some(files) = config.at_mut("storage.files").and_then(Node::items_mut) else {
        return;
    };
    files.retain(|file| !is_metadata_file(file));
    for path in ["storage.files", "storage"] {
        if config.at(path).is_some_and(Node::is_hollow) {
            config.remove(path);
        }
    }
}

/// As current Heat does, except that spec 3 does not get spec 2's `filesystem` key.
pub fn add_metadata(config: &mut Node, metadata: &Src) {
    strip_metadata(config);
    for path in METADATA_PATHS {
        let mut file = json!({
            "path": path, "mode": 0o640, "user": {"name": "root"}, "group": {"name": "root"},
            "contents": {"source": data_url::percent(metadata.bytes(), data_url::Hex::Upper)},
        });
        if config
            .str_at("ignition.version")
            .is_some_and(|version| version.starts_with("2."))
        {
            file["filesystem"] = json!("root");
        }
        config.push("storage.files", Node::from_json(&metadata.whole(), &file));
    }
}

/// The length of a config after Heat has written it out again: a blank after each `,` and `:`, and only ASCII.
pub fn rewritten_len(config: &Node) -> usize {
    fn blanks(node: &Node) -> usize {
        let values = node
            .items()
            .iter()
            .chain(node.entries().iter().map(|entry| &entry.value));
        (node.items().len() + 2 * node.entries().len()).saturating_sub(1)
            + values.map(blanks).sum::<usize>()
    }
    let width = |character: char| {
        if character.is_ascii() {
            1
        } else {
            6 * character.len_utf16()
        }
    };
    json::compact(config).chars().map(width).sum::<usize>() + blanks(config)
}
