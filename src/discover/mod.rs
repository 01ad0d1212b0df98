//! Finds the user-data in a file, as `Site`s whose text leads back to that file.
//!
//! Each host has a module, and `evidence` tells whether a file is user-data by itself. It may import from `boot`, `payload`
//! and the modules below them.

mod attributes;
mod choices;
mod cloudformation;
pub mod evidence;
mod heat;
mod kubernetes;
mod other;
mod site;
mod spelling;
mod terraform;
mod terraform_json;
mod text;
mod variable_files;
mod variables;

pub use attributes::USER_DATA_NAMES;
pub use site::{AssembledPayload, Context, Host, Site, SitePart};
pub use terraform::{Modules, is_module_file, render};
pub use variable_files::{YamlReader, read_variables};
pub use variables::{Given, Variables};

use crate::agent::header;
use crate::diagnostic::{Severity, rules};
use crate::source::Src;
use crate::syntax::codec::text::contains;
use crate::syntax::doc::yaml::{self, Dialect};
use crate::syntax::doc::{Fault, Node, json};

/// A file that has none of these is not parsed.
const MARKS: [&str; 13] = [
    "UserData",
    "userData",
    "user_data",
    "user-data",
    "custom_data",
    "#cloud-config",
    "template: jinja",
    "MIME-Version",
    "kind: Kubeadm",
    "MachineConfig",
    "heat_template_version",
    "AWSTemplateFormatVersion",
    "terraform_version",
];

/// What gives away a host that cannot be parsed.
const KINDS: [(&str, Host); 3] = [
    ("apiVersion:", Host::Kubernetes),
    ("Resources:", Host::CloudFormation),
    ("heat_template_version:", Host::Heat),
];

pub struct HostFile {
    pub host: Host,
    pub sites: Vec<Site>,
}

pub fn mentions_user_data(text: &[u8]) -> bool {
    MARKS.iter().any(|mark| contains(text, mark))
}

/// `None` if the file is no host, or cannot be read as one.
pub fn read(source: &Src, context: &mut Context, modules: &Modules) -> Option<HostFile> {
    let source = &source.plain()?;
    if is_module_file(source.file()) {
        return Some(HostFile {
            host: Host::Terraform,
            sites: terraform::sites(source, context, modules),
        });
    }
    if header::type_of(source.bytes()).is_some() || !mentions_user_data(source.bytes()) {
        return None;
    }
    let (documents, fault) = documents(source, context);
    if let Some(limit) = fault.as_ref().and_then(|fault| fault.limit) {
        let start = source.span(0..0);
        let message = format!("{}, so its user-data was not checked", limit.message());
        let help = "split the file, or check the user-data by itself";
        context
            .problems
            .add(&rules::NOT_CHECKED, &start, message, help)
            .severity(Severity::Warning);
        let unread = Site {
            parts: Err(limit.message()),
            ..Site::new(Host::Other, &start, Vec::new())
        };
        return Some(HostFile {
            host: Host::Other,
            sites: vec![unread],
        });
    }
    if let Some(fault) = fault
        && let Some((_, host)) = KINDS.iter().find(|(key, _)| has_line_starting(source, key))
    {
        let message = format!(
            "this file is a template, or is damaged, so its user-data was not checked: {}",
            fault.message
        );
        context.problems.add(
            &rules::NOT_CHECKED,
            &source.span(fault.range.clone()),
            message,
            "render it first, as with `helm template`, and check the result",
        );
        if documents.is_empty() {
            return Some(HostFile {
                host: *host,
                sites: Vec::new(),
            });
        }
    }
    let first = documents.first()?;
    // Terraform's record of what is, or will be.
    if first.get("terraform_version").is_some() {
        source.whole().mark_read_only();
    }
    let (host, sites) = if cloudformation::is_template(first) {
        (Host::CloudFormation, cloudformation::sites(first, context))
    } else if heat::is_template(first) {
        (Host::Heat, heat::sites(first, context))
    } else if terraform_json::is_plan_or_state(first) {
        (Host::TerraformJson, terraform_json::sites(first, context))
    } else if documents.iter().any(kubernetes::is_object) {
        (
            Host::Kubernetes,
            documents
                .iter()
                .flat_map(|root| {
                    let owner = ["kind", "metadata.namespace", "metadata.name"]
                        .map(|path| root.str_at(path).unwrap_or_default())
                        .join("/");
                    kubernetes::sites(root, context)
                        .into_iter()
                        .map(move |site| site.of(&owner))
                })
                .collect(),
        )
    } else {
        other::sensitive_values(first, &mut context.sensitive);
        // Nobody writes user-data into JSON of no known kind by hand.
        if json::parse(source).is_ok() {
            source.whole().mark_read_only();
        }
        (
            Host::Other,
            documents
                .iter()
                .flat_map(|root| other::sites(root, Host::Other))
                .collect(),
        )
    };
    let is_known_kind = matches!(
        host,
        Host::CloudFormation | Host::Heat | Host::TerraformJson
    );
    (is_known_kind || !sites.is_empty() || !context.problems.is_empty())
        .then_some(HostFile { host, sites })
}

/// Those before the first fault, and that fault.
fn documents(source: &Src, context: &mut Context) -> (Vec<Node>, Option<Box<Fault>>) {
    if let Ok(root) = json::parse(source) {
        return (vec![root], None);
    }
    let stream = yaml::parse_all(source, Dialect::Go, &mut context.budget);
    (
        stream
            .documents
            .into_iter()
            .map(|document| document.root)
            .collect(),
        stream.fault,
    )
}

fn has_line_starting(source: &Src, key: &str) -> bool {
    source
        .bytes()
        .split(|&byte| byte == b'\n')
        .any(|line| line.starts_with(key.as_bytes()))
}
