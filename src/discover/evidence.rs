//! Whether a file that is met in a folder is user-data. A header that only user-data has is enough. Anything weaker
//! needs a name to match.

use std::path::Path;

use super::basis::Evidence;
use super::signs;
use crate::agent::{butane, header, wrapper};
use crate::payload::{self, Foreign, Kind, Layer};
use crate::source::limits::Budget;
use crate::syntax::codec::{base64, gzip, text};
use crate::syntax::doc::Node;
use crate::syntax::template;

/// Of a larger file, only this much is read unless its name or its start allows that it holds user-data.
pub const LARGE_BYTES: usize = 1 << 20;

const TEMPLATE_ENDINGS: [&str; 14] = [
    "tpl", "tmpl", "tftpl", "template", "gotmpl", "j2", "jinja", "jinja2", "erb", "in", "example",
    "sample", "dist", "envsubst",
];
const BUTANE_ENDINGS: [&str; 4] = ["bu", "butane", "fcc", "rcc"];
const DATA_ENDINGS: [&str; 7] = ["yaml", "yml", "json", "ign", "toml", "cfg", "conf"];
const SCRIPT_ENDINGS: [&str; 8] = ["sh", "bash", "bats", "py", "rb", "pl", "php", "ps1"];
/// Pages, programs and archives. They may quote user-data, or start like it.
const OTHER_ENDINGS: [&str; 46] = [
    "md", "mdx", "markdown", "rst", "adoc", "html", "htm", "org", "tex", "ipynb", "log", "patch",
    "diff", "tfvars", "hcl", "bicep", "nix", "mk", "go", "rs", "c", "h", "cc", "cpp", "hpp", "cs",
    "java", "kt", "ts", "tsx", "js", "jsx", "vue", "svelte", "css", "svg", "png", "jpg", "pdf",
    "zip", "jar", "tar", "tgz", "iso", "img", "qcow2",
];
/// In lower case, and without punctuation.
const USER_DATA_WORDS: [&str; 8] = [
    "userdata",
    "vendordata",
    "customdata",
    "cloudinit",
    "cloudconfig",
    "startupscript",
    "boothook",
    "ignition",
];
/// What a file's name, and those of the folders around it, say.
pub struct Name {
    /// Without punctuation.
    pub(super) words: String,
    /// The same, innermost first.
    folders: Vec<String>,
    /// The extension, under those that mark a template.
    pub(super) ending: String,
    is_template: bool,
}

/// Whether a file of this extension may hold a script or a config.
pub fn is_ending_of_user_data(ending: &str) -> bool {
    [
        &TEMPLATE_ENDINGS[..],
        &BUTANE_ENDINGS,
        &DATA_ENDINGS,
        &SCRIPT_ENDINGS,
        &["txt"],
    ]
    .iter()
    .any(|endings| endings.contains(&ending))
}

/// As in `web.yaml.mako`. Something makes the YAML file from it.
fn has_ending_after_yaml(name: &str) -> bool {
    let after = name.split_once(".yaml.").or(name.split_once(".yml."));
    after.is_some_and(|(_, ending)| {
        !["gz", "b64", "base64", "txt"]
            .iter()
            .any(|own| ending.starts_with(own))
    })
}

fn squeezed(name: &str) -> String {
    name.to_lowercase()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "")
}

impl Name {
    pub fn of(path: &Path) -> Self {
        // Near the top of a search, the folders above it have the names.
        let absolute = (path.iter().count() < 3)
            .then(|| std::path::absolute(path).ok())
            .flatten();
        let path = absolute.as_deref().unwrap_or(path);
        let name = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        // Packer's templates end in `.hcl`, whatever they hold.
        let ending = name
            .trim_end_matches(".pkrtpl.hcl")
            .split('.')
            .skip(1)
            .filter(|ending| !TEMPLATE_ENDINGS.contains(ending) && *ending != "gz")
            .last();
        let folders = path
            .iter()
            .rev()
            .skip(1)
            .take(2)
            .map(|folder| squeezed(&folder.to_string_lossy()));
        Self {
            words: squeezed(&name),
            folders: folders.collect(),
            ending: ending.unwrap_or_default().into(),
            is_template: name
                .split('.')
                .skip(1)
                .any(|ending| ending == "pkrtpl" || TEMPLATE_ENDINGS.contains(&ending))
                || has_ending_after_yaml(&name),
        }
    }

    /// Of a file that a search meets.
    pub fn evidence(&self) -> Evidence {
        if self.is_template {
            Evidence::Draft
        } else {
            Evidence::Met
        }
    }

    /// Such a file is not even opened.
    pub fn rules_it_out(&self) -> bool {
        self.ends_in(&OTHER_ENDINGS)
    }

    pub fn may_be_host(&self) -> bool {
        self.ends_in(&["yaml", "yml", "json", "hot", "cfn", "cf", "tf", "tofu"])
            || self.words.ends_with("template")
    }

    pub fn is_butanes(&self) -> bool {
        self.ends_in(&BUTANE_ENDINGS)
    }

    fn ends_in(&self, endings: &[&str]) -> bool {
        endings.contains(&self.ending.as_str())
    }

    pub(super) fn mentions(&self, word: &str) -> bool {
        self.words.contains(word) || self.folders.iter().any(|folder| folder.contains(word))
    }

    pub fn says_user_data(&self) -> bool {
        let is_named_for_it = |folder: &String| {
            USER_DATA_WORDS.contains(&folder.trim_end_matches("scripts").trim_end_matches('s'))
        };
        let is_in_its_folder = match &self.folders[..] {
            [inner, outer]
                if matches!(inner.as_str(), "scripts" | "files" | "templates" | "parts") =>
            {
                is_named_for_it(outer)
            }
            folders => folders.first().is_some_and(is_named_for_it),
        };
        USER_DATA_WORDS.iter().any(|word| self.words.contains(word)) || is_in_its_folder
    }

    /// `build-user-data.sh` makes user-data, and is none.
    pub fn says_boot_script(&self) -> bool {
        let tools = [
            "build", "make", "gen", "create", "render", "test", "check", "validate", "lint", "get",
            "update", "install", "modify", "clean", "disable", "remove", "reset",
        ];
        self.says_user_data()
            && !self.mentions("ignition")
            && !tools.iter().any(|verb| self.words.starts_with(verb))
    }

    pub fn may_be_config(&self) -> bool {
        let is_vague = matches!(self.ending.as_str(), "" | "txt");
        self.ends_in(&DATA_ENDINGS)
            || self.ends_in(&BUTANE_ENDINGS)
            || (is_vague
                && self.says_user_data()
                && !self.words.starts_with("readme")
                && self.words != "makefile")
    }
}

/// `bytes` are a large file, or its beginning.
pub fn is_worth_parsing(name: &Name, bytes: &[u8]) -> bool {
    const MARKS: [&str; 4] = [
        "\"ignition\"",
        "variant: f",
        "variant: openshift",
        "MIME-Version:",
    ];
    let decoded = base64::decode_start(&bytes[..bytes.len().min(4096)]);
    let starts = [bytes, &decoded].map(|start| {
        let is_gzip = gzip::has_magic(start);
        let mut budget = Budget::of_bytes(4096);
        if is_gzip {
            gzip::salvage(start, &mut budget)
        } else {
            start[..start.len().min(4096)].to_vec()
        }
    });
    let starts_like_it = |start: &Vec<u8>| {
        header::type_of(start).is_some_and(|found| found != header::SCRIPT)
            || MARKS.iter().any(|mark| text::contains(start, mark))
    };
    let mentions_it =
        || signs::mentions_user_data(bytes) || MARKS.iter().any(|mark| text::contains(bytes, mark));
    starts.iter().any(starts_like_it)
        || name.says_user_data()
        || name.ends_in(&BUTANE_ENDINGS)
        || name.ending == "ign"
        || (name.may_be_host() && mentions_it())
}

pub fn is_user_data(name: &Name, file: &Layer) -> bool {
    if !payload::is_user_data(file) {
        return false;
    }
    let layer = file.opened();
    match layer.kind() {
        Kind::Script if layer.source.bytes().starts_with(b"#!ipxe") => false,
        Kind::Script if layer.content_type() == Some(header::JINJA) => true,
        Kind::Script => {
            name.says_boot_script() && (name.mentions("userdata") || !drives_cloud_init(layer))
        }
        Kind::CloudConfig if layer.content_type().is_none() => {
            let has = |key: &&str| {
                layer
                    .document()
                    .is_some_and(|root| root.filled(key).is_some())
            };
            let first_line = layer.source.first_line();
            // A chart's values and a playbook's variables borrow the other keys.
            let is_meant = header::intended_by(&first_line.text()).is_some()
                || text::contains(layer.source.bytes(), "#cloud-config")
                || (!name.words.starts_with("values")
                    && (name.says_user_data()
                        || ["runcmd", "bootcmd", "write_files"].iter().any(has)));
            is_meant
                && (name.may_be_config()
                    || (name.says_user_data() && !name.ends_in(&SCRIPT_ENDINGS)))
        }
        Kind::Include => {
            layer.content_type().is_some() && text::contains(layer.source.bytes(), "://")
        }
        Kind::Butane | Kind::OTHER_BUTANE => {
            name.ends_in(&BUTANE_ENDINGS)
                || (names_its_variant(layer)
                    && has_only_butanes_keys(layer)
                    && (name.may_be_config() || starts_with_variant(layer)))
        }
        Kind::Ignition => {
            name.ending == "ign"
                || layer
                    .document()
                    .map_or(name.may_be_config(), has_ignition_version)
        }
        Kind::NetworkConfig => {
            name.mentions("networkconfig")
                || name.mentions("networkdata")
                || (name.says_user_data() && name.may_be_config() && !name.mentions("netplan"))
        }
        Kind::Foreign(Foreign::WindowsScript) => {
            name.says_boot_script()
                || text::starts_with_ignoring_case(layer.source.bytes(), "<powershell>")
        }
        Kind::Foreign(Foreign::Bottlerocket) => {
            name.says_user_data()
                || name.mentions("bottlerocket")
                || text::contains(layer.source.bytes(), "[settings.kubernetes")
        }
        Kind::Seed => true,
        Kind::Wrapper if holds_only_other_scripts(layer) => false,
        Kind::Lxd | Kind::Wrapper | Kind::Foreign(_) => {
            name.may_be_config() || name.ending.is_empty() || name.ending == "profile"
        }
        _ => layer.content_type().is_some() || layer.kind() == Kind::Mime || name.says_user_data(),
    }
}

/// A Secret may hold a script for anything.
fn holds_only_other_scripts(wrapper: &Layer) -> bool {
    let is_plain_script = |payload: &Layer| payload.opened().kind() == Kind::Script;
    let mut slots = wrapper
        .documents()
        .iter()
        .flat_map(|document| wrapper::slots(&document.root));
    wrapper.children().iter().all(is_plain_script)
        && !slots.any(|slot| slot.is_certain || signs::names_user_data(&slot.name))
}

/// Such a script is named for cloud-init because it waits for it or resets it, from outside.
fn drives_cloud_init(script: &Layer) -> bool {
    ["cloud-init status", "cloud-init clean"]
        .iter()
        .any(|command| text::contains(script.source.bytes(), command))
}

/// Another tool's settings may have a `variant` and a `version` too.
fn has_only_butanes_keys(layer: &Layer) -> bool {
    layer.document().is_none_or(|root| {
        root.entries().len() <= 2
            || payload::BUTANE_SECTIONS
                .iter()
                .chain(&["metadata"])
                .any(|key| root.get(key).is_some())
    })
}

fn names_its_variant(layer: &Layer) -> bool {
    let text = layer.source.whole().text().into_owned();
    let mut variants = text.lines().filter_map(|line| {
        line.trim_start_matches(['{', ' ', '"'])
            .strip_prefix("variant")?
            .split_once(':')
    });
    variants.any(|(_, value)| {
        let word = value
            .trim_start_matches([' ', '"', '\''])
            .split(|c: char| !c.is_ascii_alphanumeric())
            .next()
            .unwrap_or_default();
        butane::VARIANTS.contains(&word)
            || (template::holds_marker(value) && text.contains("\nversion:"))
    })
}

fn starts_with_variant(layer: &Layer) -> bool {
    let text = layer.source.whole().text().into_owned();
    let first = text
        .lines()
        .find(|line| !line.trim().is_empty() && !line.starts_with('#') && *line != "---");
    first.is_some_and(|line| line.starts_with("variant:"))
}

/// Other JSON may have a key `ignition` too.
fn has_ignition_version(root: &Node) -> bool {
    let is_section = |name: &str| {
        ["ignition", "storage", "systemd", "passwd"].contains(&name.to_lowercase().as_str())
    };
    root.at("ignition.version").is_some()
        || root.entries().iter().all(|entry| is_section(entry.name()))
}
