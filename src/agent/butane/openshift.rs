//! Butane's `openshift` variant: the sections that stand beside the Ignition config.

use crate::agent::ignition::semver;
use crate::agent::machine_config::{self, Consumer, ROLE};
use crate::agent::schema::{Reader, SchemaFile};
use crate::diagnostic::{Report, rules};
use crate::syntax::doc::{Node, Value};

const SECTIONS: [&str; 2] = ["metadata", "openshift"];
/// Butane's name for each setting, and the MachineConfig's.
const SETTINGS: [(&str, &str); 4] = [
    ("kernel_arguments", "kernelArguments"),
    ("extensions", "extensions"),
    ("fips", "fips"),
    ("kernel_type", "kernelType"),
];
const CEX_ARGUMENT: &str = "rd.luks.key=/etc/luks/cex.key";
pub const NEWEST: u8 = 22;

static BUTANE: Reader = Reader {
    schema: SchemaFile::new(include_str!("../schema/definitions/butane-openshift.json")),
    unknown: &rules::OPENSHIFT_KEY,
    on_unknown: "Butane leaves it out",
    invalid: &rules::OPENSHIFT_REFUSED,
    on_invalid: "Butane refuses the file",
    is_lenient: true,
};

/// A file of this variant.
#[derive(Clone, Copy)]
pub struct OpenShift<'a> {
    document: &'a Node,
    minor: u8,
}

impl<'a> OpenShift<'a> {
    /// `None` for another variant, or a version that is not stable.
    pub fn of(document: &'a Node) -> Option<Self> {
        let (variant, version) = (document.get("variant")?, document.get("version")?);
        let is_named = variant.as_str() == Some("openshift");
        let minor = match version.as_str().and_then(semver) {
            // No other variant has such a number.
            Some([4, minor @ 8..=NEWEST, 0]) if is_named || variant.is_unknown() => minor,
            // It follows 4.22, on the same spec.
            Some([5, 0, 0]) if is_named => NEWEST,
            None if is_named && version.is_unknown() => NEWEST,
            _ => return None,
        };
        Some(Self { document, minor })
    }

    /// The minor number of the `fcos` version that it is built on.
    pub(super) fn level(self) -> u8 {
        match self.minor {
            ..=13 => 3,
            14..=18 => 5,
            _ => 6,
        }
    }

    pub fn consumer(self) -> Consumer {
        Consumer::Butane(self.minor)
    }

    /// What is read as `fcos`.
    pub(super) fn without_own_sections(self) -> Node {
        let mut rest = self.document.clone();
        for key in SECTIONS {
            rest.remove(key);
        }
        rest
    }

    /// Checks its own sections, and applies them to the translated config.
    pub(super) fn finish(self, config: &mut Node, report: &mut Report) {
        self.check_metadata(report);
        if let Some(settings) = self.document.get("openshift") {
            BUTANE.check("openshift", "openshift", settings, report);
        }
        if let Some(kernel) = self.document.filled("openshift.kernel_type") {
            BUTANE.check("kernel_type", "kernel_type", kernel, report);
        }
        self.check_cex(config, report);
        machine_config::check_config(config, self.consumer(), report);
        if self.is_fips() && self.minor <= 19 {
            config
                .at_mut("storage.luks")
                .and_then(Node::items_mut)
                .into_iter()
                .flatten()
                .for_each(add_cipher);
        }
    }

    fn check_metadata(self, report: &mut Report) {
        let Some(metadata) = self.document.filled("metadata") else {
            if !self.document.is_open() {
                let help = format!("add `metadata` with a `name`, and the label `{ROLE}`");
                BUTANE.refuse(
                    self.document.get("variant").unwrap_or(self.document),
                    "there is no `metadata` with a name and a role",
                    help,
                    report,
                );
            }
            return;
        };
        BUTANE.check("metadata", "metadata", metadata, report);
        if let Some(labels) = metadata.entry("labels")
            && !labels.value.is_unknown()
            && !labels.value.is_open()
            && labels.value.get(ROLE).is_none_or(Node::is_hollow)
        {
            BUTANE.refuse(
                &labels.key,
                "no label gives the role",
                format!("add `{ROLE}: worker`, or `master`"),
                report,
            );
        }
    }

    fn check_cex(self, config: &Node, report: &mut Report) {
        let root = config
            .items_at("storage.luks")
            .iter()
            .find(|volume| volume.str_at("name") == Some("root"));
        let Some(cex) = root
            .filter(|volume| volume.is_true("cex.enabled"))
            .and_then(|volume| volume.get("cex"))
        else {
            return;
        };
        let may_be_it = |node: &Node| node.is_unknown() || node.as_str() == Some(CEX_ARGUMENT);
        if !self
            .document
            .get("openshift")
            .is_some_and(|settings| settings.any(&may_be_it))
        {
            BUTANE.refuse(
                cex,
                "the kernel is not told where the CEX key is",
                format!("add `{CEX_ARGUMENT}` to `openshift.kernel_arguments`"),
                report,
            );
        }
    }

    fn is_fips(self) -> bool {
        self.document
            .at("openshift.fips")
            .is_some_and(|flag| flag.label().eq_ignore_ascii_case("true"))
    }

    /// The settings that only a MachineConfig carries, under its names.
    pub fn settings(self) -> impl Iterator<Item = (&'static str, &'a Node)> {
        SETTINGS.into_iter().filter_map(move |(own, theirs)| {
            Some((
                theirs,
                self.document
                    .get("openshift")?
                    .filled(own)
                    .filter(|value| !value.is_hollow())?,
            ))
        })
    }

    pub fn manifest(self, config: Node) -> Node {
        let span = &self.document.span;
        let mut manifest = Node::map(span, Vec::new());
        manifest.set(
            "apiVersion",
            Node::string(span, "machineconfiguration.openshift.io/v1"),
        );
        manifest.set("kind", Node::string(span, "MachineConfig"));
        for path in ["metadata.labels", "metadata.name"] {
            if let Some(value) = self.document.at(path) {
                manifest.set(path, value.clone());
            }
        }
        manifest.set("spec.config", config);
        for (name, value) in self.settings() {
            let value = if name == "fips" {
                Node::new(span, Value::Bool(self.is_fips()))
            } else {
                value.clone()
            };
            manifest.set(&format!("spec.{name}"), value);
        }
        manifest
    }
}

/// The default cipher of these releases is not one that FIPS allows.
fn add_cipher(volume: &mut Node) {
    let names_cipher = |option: &Node| {
        option
            .as_str()
            .is_some_and(|text| text == "-c" || text.starts_with("--cipher"))
    };
    if volume.is_map() && !volume.items_at("options").iter().any(names_cipher) {
        for word in ["--cipher", "aes-cbc-essiv:sha256"] {
            volume.push("options", Node::string(&volume.span.clone(), word));
        }
    }
}
