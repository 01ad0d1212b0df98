//! Butane's `fcos`, `flatcar` and `openshift` variants, translated to Ignition. Every value keeps the span of its Butane line.
//!
//! Each file translates one piece of sugar, and `local` is how the files directory is read. `write` is the way back.

mod boot_device;
mod checks;
mod embed;
mod grub;
mod local;
mod mount_units;
mod openshift;
mod trees;
mod write;

pub use local::{Absence, LocalFiles, TreeEntry, TreeNode};
pub use openshift::OpenShift;
pub use write::{Variant, write};

use crate::agent::ignition::decode::{self, Dialect};
use crate::agent::ignition::{Config, Spec, merge, semver, with_patch_level};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Report, rules};
use crate::source::limits::Budget;
use crate::syntax::doc::Node;

pub const VARIANTS: [&str; 5] = ["fcos", "flatcar", "openshift", "r4e", "fiot"];
/// The Ignition spec of each `fcos` minor version.
const SPECS: [u8; 8] = [0, 1, 2, 2, 3, 4, 5, 6];
/// The `fcos` minor version whose features each `flatcar` one has.
const FLATCAR_LEVELS: [u8; 2] = [4, 5];

pub enum Outcome {
    /// Incomplete if an error was reported: good for further checks, never for output.
    Translated(Config),
    /// A variant or version that only the `butane` program translates.
    Unsupported,
    Invalid,
}

/// One translation under way.
struct Translation<'a> {
    spec: Spec,
    level: u8,
    is_fcos: bool,
    /// If not, it is read as the newest `fcos`, and what differs between versions is not checked.
    is_version_known: bool,
    files: &'a dyn LocalFiles,
    budget: &'a mut Budget,
    report: &'a mut Report,
}

pub fn translate(
    document: &Node,
    files: &dyn LocalFiles,
    budget: &mut Budget,
    report: &mut Report,
) -> Outcome {
    let openshift = OpenShift::of(document);
    let (level, is_fcos) = match openshift.map_or_else(
        || version_of(document, report),
        |file| Ok((file.level(), true)),
    ) {
        Ok(version) => version,
        Err(outcome) => return outcome,
    };
    let document = &openshift.map_or_else(|| document.clone(), OpenShift::without_own_sections);
    let spec = Spec(SPECS[usize::from(level)]);
    let mut root = decode::config(
        document,
        Dialect::Butane {
            spec,
            level,
            is_fcos,
        },
        report,
    );
    let translation = &mut Translation {
        spec,
        level,
        is_fcos,
        is_version_known: ["variant", "version"]
            .iter()
            .all(|key| document.str_at(key).is_some()),
        files,
        budget,
        report,
    };
    checks::before_translation(translation, &root);
    embed::expand(translation, &mut root);
    let mount_units = mount_units::take(translation, &mut root);
    let [trees, boot_device, grub, ..] =
        ["storage.trees", "bootDevice", "grub", "variant", "version"].map(|key| root.remove(key));

    // What is generated is the parent, so that the author's own fields win.
    let under = |generated: Option<Node>, root: Node| match generated {
        Some(parent) => merge::merge(&[
            &Config { spec, root: parent },
            &Config {
                spec,
                root: root.clone(),
            },
        ])
        .map_or(root, |c| c.root),
        None => root,
    };
    root = under(mount_units, root);
    trees
        .iter()
        .flat_map(Node::items)
        .for_each(|tree| trees::add(translation, tree, &mut root));
    root = under(
        boot_device.and_then(|settings| boot_device::generate(&settings)),
        root,
    );
    checks::root_partition(translation, &root);
    root = under(grub.and_then(|settings| grub::generate(&settings)), root);
    if let Some(file) = openshift {
        file.finish(&mut root, translation.report);
    }
    Outcome::Translated(Config::new(spec, root))
}

/// The feature level, and whether the variant is `fcos`.
fn version_of(document: &Node, report: &mut Report) -> Result<(u8, bool), Outcome> {
    let help = "start the file with `variant: fcos` and a `version` from 1.0.0 to 1.7.0, or `flatcar` with 1.0.0 or 1.1.0";
    let (Some(variant), Some(version)) = (document.filled("variant"), document.filled("version"))
    else {
        report.add(
            &rules::VERSION,
            &document.span,
            "a Butane config needs `variant` and `version`",
            help,
        );
        return Err(Outcome::Invalid);
    };
    let is_flatcar = variant.as_str() == Some("flatcar");
    let levels: &[u8] = if is_flatcar {
        &FLATCAR_LEVELS
    } else {
        &[0, 1, 2, 3, 4, 5, 6, 7]
    };
    let level = match version.as_str().and_then(semver) {
        _ if version.is_unknown() || variant.is_unknown() => levels.last(),
        Some([1, minor, 0]) if matches!(variant.as_str(), Some("fcos" | "flatcar")) => {
            levels.get(usize::from(minor))
        }
        _ => None,
    };
    let (name, number) = (variant.label(), version.label());
    let is_next = number == format!("1.{}.0-experimental", levels.len());
    match level {
        Some(&level) => Ok((level, !is_flatcar)),
        None if VARIANTS[2..].contains(&name.as_str())
            || (VARIANTS.contains(&name.as_str()) && is_next) =>
        {
            Err(Outcome::Unsupported)
        }
        None => {
            let span = if VARIANTS.contains(&name.as_str()) {
                &version.span
            } else {
                &variant.span
            };
            report
                .add(
                    &rules::VERSION,
                    span,
                    format!("Butane has no {}", quote(&format!("{name} {number}"))),
                    help,
                )
                .fix(with_patch_level(version));
            Err(Outcome::Invalid)
        }
    }
}
