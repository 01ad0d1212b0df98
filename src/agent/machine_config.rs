//! OpenShift's MachineConfig, and what its operator cannot apply.

use super::ignition::Spec;
use super::schema::{Reader, SchemaFile, is_unfilled};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Report, Severity, rules};
use crate::syntax::codec::data_url;
use crate::syntax::doc::{Entry, Node};

const NEWEST_SPEC: Spec = Spec(5);
pub const KIND: &str = "MachineConfig";
pub const ROLE: &str = "machineconfiguration.openshift.io/role";
/// The most that a rendered MachineConfig may be.
pub const MOST_BYTES: usize = 1_572_864;

static OPERATOR: Reader = Reader {
    schema: SchemaFile::new(include_str!("schema/definitions/machine-config.json")),
    unknown: &rules::OPENSHIFT_KEY,
    on_unknown: "the cluster drops it",
    invalid: &rules::OPENSHIFT_REFUSED,
    on_invalid: "the operator refuses the MachineConfig",
    is_lenient: true,
};

/// What is refused, with what to do in its place.
const SECTIONS: [(&str, &str); 3] = [
    ("passwd.groups", "make the group from a unit"),
    (
        "storage.directories",
        "write a file in it, or a line in `/etc/tmpfiles.d`",
    ),
    (
        "storage.links",
        "make it with an `L` line in `/etc/tmpfiles.d`",
    ),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Consumer {
    /// Butane's `openshift` variant, by its minor version.
    Butane(u8),
    /// It refuses a change to a running cluster. The installer takes more, so most findings are warnings.
    Operator,
}

/// A manifest that was written by hand.
pub fn check_manifest(object: &Node, report: &mut Report) {
    let Some(spec) = object.get("spec") else {
        return;
    };
    OPERATOR.check("spec", "spec", spec, report);
    if let Some(kernel) = spec
        .filled("kernelType")
        .filter(|kernel| kernel.as_str().is_some())
    {
        OPERATOR.check("kernelType", "kernelType", kernel, report);
    }
    let is_spec_3 = |config: &&Node| {
        config
            .str_at("ignition.version")
            .is_some_and(|version| version.starts_with("3."))
    };
    if let Some(config) = spec.get("config").filter(is_spec_3) {
        check_config(config, Consumer::Operator, report);
        check_limits(config, report);
    }
}

/// What the operator refuses although Ignition takes it. Scalars are still text here.
fn check_limits(config: &Node, report: &mut Report) {
    if config
        .str_at("ignition.version")
        .and_then(Spec::parse)
        .is_some_and(|spec| spec > NEWEST_SPEC)
    {
        let message =
            format!("the operator reads specs up to {NEWEST_SPEC}, so it cannot render this pool");
        // A later release may read more.
        report
            .add(
                &rules::OPENSHIFT_REFUSED,
                config.span_of("ignition.version"),
                message,
                format!("write `{NEWEST_SPEC}`"),
            )
            .likely();
    }
    for mode in config
        .items_at("storage.files")
        .iter()
        .filter_map(|file| file.get("mode"))
    {
        let written = mode.label();
        let radix = if written.starts_with('0') { 8 } else { 10 };
        if let Ok(bits @ 0o1000..) = u32::from_str_radix(written.trim_start_matches("0o"), radix) {
            let message =
                format!("this mode is 0{bits:o}, and the operator refuses one above 0777");
            let help = if radix == 10 && bits < 1000 {
                format!("write `0{bits}`")
            } else {
                "leave out the setuid, setgid and sticky bits".into()
            };
            // The installer takes more.
            report
                .add(&rules::OPENSHIFT_REFUSED, &mode.span, message, help)
                .likely();
        }
    }
}

/// `config` has Ignition's own keys.
pub fn check_config(config: &Node, consumer: Consumer, report: &mut Report) {
    let refusals = &mut Refusals { consumer, report };
    for (path, help) in SECTIONS {
        if let Some(first) = config.items_at(path).first() {
            refusals.add(first, &format!("`{path}`"), help);
        }
    }
    config
        .items_at("passwd.users")
        .iter()
        .for_each(|user| refusals.user(user));
    config
        .items_at("storage.files")
        .iter()
        .for_each(|file| refusals.file(file));
    if consumer == Consumer::Operator {
        return;
    }
    if let Some(arguments) = config
        .get("kernelArguments")
        .filter(|arguments| !arguments.is_hollow())
    {
        refusals.add(
            arguments,
            "Ignition's own `kernelArguments`",
            "list them under `openshift.kernel_arguments`",
        );
    }
    for format in config
        .items_at("storage.filesystems")
        .iter()
        .filter_map(|filesystem| filesystem.get("format"))
    {
        if let Some(name @ ("btrfs" | "none")) = format.as_str() {
            refusals.add(format, &format!("the format `{name}`"), "use `xfs`");
        }
    }
}

struct Refusals<'a> {
    consumer: Consumer,
    report: &'a mut Report,
}

impl Refusals<'_> {
    fn add(&mut self, node: &Node, what: &str, help: &str) {
        let (message, severity) = match self.consumer {
            Consumer::Butane(_) => (
                format!("a MachineConfig cannot hold {what}"),
                Severity::Error,
            ),
            Consumer::Operator => (
                format!(
                    "on a running cluster the operator refuses {what}, and the pool is degraded"
                ),
                Severity::Warning,
            ),
        };
        if !node.is_unknown() {
            self.report
                .add(&rules::OPENSHIFT_REFUSED, &node.span, message, help)
                .severity(severity);
        }
    }

    fn user(&mut self, user: &Node) {
        if let Some(name) = user
            .get("name")
            .filter(|name| !is_unfilled(name) && name.label() != "core")
        {
            return self.add(name, "any account but `core`", "give the keys to `core`");
        }
        let takes_hash = !matches!(self.consumer, Consumer::Butane(..13));
        let is_taken = |entry: &Entry| {
            matches!(entry.name(), "name" | "sshAuthorizedKeys")
                || (takes_hash && entry.name() == "passwordHash")
        };
        for entry in user
            .entries()
            .iter()
            .filter(|entry| !is_taken(entry) && !entry.value.is_hollow())
        {
            self.add(
                &entry.key,
                &format!("an account's {}", quote(entry.name())),
                "remove it",
            );
        }
    }

    fn file(&mut self, file: &Node) {
        if let Some(append) = file
            .entry("append")
            .filter(|append| !append.value.items().is_empty())
        {
            self.add(
                &append.key,
                "`append`",
                "write the whole file with `contents`, or a drop-in file",
            );
        }
        if let Some(source) = file
            .at("contents.source")
            .filter(|source| !is_unfilled(source))
        {
            self.source(source);
        }
        let Consumer::Butane(minor) = self.consumer else {
            return;
        };
        if let Some(header) = file.items_at("contents.httpHeaders").first() {
            self.add(header, "a file's `httpHeaders`", "remove them");
        }
        if let Some(mode) = file
            .get("mode")
            .filter(|mode| minor >= 10 && mode.as_int().is_some_and(|bits| bits > 0o777))
        {
            self.add(
                mode,
                "a mode above 0777",
                "leave out the setuid, setgid and sticky bits",
            );
        }
        if minor < 10
            && let Some(compression) = file.filled("contents.compression")
        {
            self.add(
                compression,
                "a compressed file before 4.10",
                "embed it uncompressed",
            );
        }
    }

    fn source(&mut self, source: &Node) {
        match source.as_str() {
            Some("") => self.add(source, "an empty `source`", "write `data:,`"),
            Some(url) if url.contains(':') && !data_url::is_data_url(url) => self.add(
                source,
                "a remote `source`",
                "embed the file, inline or as a `data:` URL",
            ),
            _ => {}
        }
    }
}
