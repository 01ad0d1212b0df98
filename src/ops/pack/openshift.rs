//! The MachineConfig around a packed Ignition config.

use crate::agent::butane::OpenShift;
use crate::agent::ignition::{Config, Spec};
use crate::agent::machine_config::{self, MOST_BYTES};
use crate::diagnostic::wording::{count, grouped};
use crate::diagnostic::{Report, rules};
use crate::payload::compress::Form;
use crate::payload::{Kind, Layer};
use crate::source::Source;
use crate::syntax::doc::json;
use crate::syntax::doc::yaml::{self, Layout};

/// What becomes of OpenShift's Butane.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Manifest {
    #[default]
    ForOpenShift,
    Required,
    /// Only its Ignition config.
    Raw,
}

/// The fragment that gives a MachineConfig its name, its role and its spec.
pub struct Leader<'a> {
    file: OpenShift<'a>,
    pub spec: Spec,
}

fn as_leader(layer: &Layer) -> Option<Leader<'_>> {
    let layer = Some(layer.opened()).filter(|layer| layer.kind() == Kind::Butane)?;
    Some(Leader {
        file: OpenShift::of(layer.document()?)?,
        spec: layer.configs().first()?.spec,
    })
}

/// `None` if no MachineConfig is to be written.
pub fn leader<'a>(
    fragments: &[&'a Layer],
    wanted: Manifest,
    report: &mut Report,
) -> Option<Leader<'a>> {
    let mut leaders = fragments
        .iter()
        .filter_map(|layer| Some((*layer, as_leader(layer)?)));
    if wanted == Manifest::Raw {
        for (name, value) in leaders.flat_map(|(_, leader)| leader.file.settings()) {
            let message = format!("only a MachineConfig carries `{name}`, so it is dropped");
            report.add(
                &rules::OPENSHIFT_DROPPED,
                &value.span,
                message,
                "leave out `--raw`, or remove it",
            );
        }
        return None;
    }
    let Some((_, first)) = leaders.next() else {
        if wanted == Manifest::Required {
            let message = "no fragment gives the MachineConfig its name and role";
            report.add(
                &rules::CANNOT_COMBINE,
                &fragments.first()?.source.first_line(),
                message,
                "add a Butane file of `variant: openshift` with `metadata`",
            );
        }
        return None;
    };
    for (layer, _) in leaders {
        let help = "pack each by itself, or make this one `variant: fcos`";
        report.add(
            &rules::CANNOT_COMBINE,
            &layer.source.first_line(),
            "an earlier fragment names the MachineConfig already",
            help,
        );
    }
    for layer in fragments
        .iter()
        .filter(|layer| !layer.opened().kind().is_ignition())
    {
        report.add(
            &rules::CANNOT_COMBINE,
            &layer.source.first_line(),
            "a MachineConfig holds only Ignition",
            "write this as a file and a unit in Butane",
        );
    }
    Some(first)
}

impl Leader<'_> {
    /// `config` is all the fragments as one, and `json` is how it was packed.
    pub fn manifest(&self, config: &Config, json: &[u8], report: &mut Report) -> Option<Form> {
        let mut found = Report::default();
        machine_config::check_config(&config.root, self.file.consumer(), &mut found);
        let is_new = |span: &crate::source::Span| {
            report
                .diagnostics()
                .iter()
                .all(|earlier| earlier.span.id() != span.id())
        };
        found.retain(|found| is_new(&found.span));
        report.append(found);
        let tree = json::parse(&Source::input("", json)).ok()?;
        let text = yaml::write(&self.file.manifest(tree), &Layout::READABLE);
        if json.len() > MOST_BYTES {
            let message = format!(
                "the config is {}, and a rendered MachineConfig may be {}",
                count(json.len(), "byte"),
                grouped(MOST_BYTES)
            );
            report.add(
                &rules::OVER_LIMIT,
                &config.root.span.part(0..0),
                message,
                "put the largest files in a container image",
            );
        }
        Some(Form {
            bytes: text.into_bytes(),
            name: "MachineConfig",
            needs_base64: false,
        })
    }
}
