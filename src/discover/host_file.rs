//! Tells which host a file is, and has that host's module find its sites.

use std::path::PathBuf;

use super::context::{AssembledPayload, Context, Location, OpenFiles};
use super::site::{Host, Site};
use super::variables::Variables;
use super::{cloudformation, heat, kubernetes, other, terraform, terraform_json};
use crate::agent::header;
use crate::diagnostic::{Report, Severity, rules};
use crate::payload::{self, Kind};
use crate::source::{Span, Src};
use crate::syntax::Fault;
use crate::syntax::codec::text::contains;
use crate::syntax::doc::yaml::{self, Dialect};
use crate::syntax::doc::{Node, json};

/// A file that has none of these is not parsed.
const MARKS: &[&str] = &[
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

/// What hosts share, so that nothing is read or parsed once for each of its uses.
#[derive(Default)]
pub struct Cache {
    open_files: OpenFiles,
    modules: terraform::Modules,
}

impl Cache {
    /// Forgets all but the modules that were called, which the next folder may call too.
    pub fn leave_folder(&self) {
        self.open_files.take();
        self.modules.leave_folder();
    }
}

pub struct HostFile {
    pub source: Src,
    pub host: Host,
    pub sites: Vec<Site>,
    /// The host's own mistakes.
    pub problems: Report,
    /// The files whose text it brings in.
    pub opened: Vec<PathBuf>,
    pub assembled: Vec<AssembledPayload>,
    pub sensitive: Vec<Span>,
}

impl HostFile {
    /// `None` if the file is no host, or cannot be read as one.
    pub fn read(
        source: &Src,
        location: Option<Location>,
        variables: &Variables,
        cache: &Cache,
    ) -> Option<Self> {
        let mut context = Context::new(location, variables, &cache.open_files);
        let plain = source.plain()?;
        let (host, sites) = if terraform::is_module_file(source.file()) {
            (
                Host::Terraform,
                terraform::sites(&plain, &mut context, &cache.modules),
            )
        } else {
            in_yaml_or_json(&plain, &mut context)?
        };
        Some(Self {
            source: source.clone(),
            host,
            sites,
            problems: context.problems,
            opened: context.opened,
            assembled: context.assembled,
            sensitive: context.sensitive,
        })
    }
}

pub fn mentions_user_data(text: &[u8]) -> bool {
    MARKS.iter().any(|mark| contains(text, mark))
}

fn in_yaml_or_json(source: &Src, context: &mut Context) -> Option<(Host, Vec<Site>)> {
    if !mentions_user_data(source.bytes()) || is_payload(source) {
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
        return Some((
            Host::Other,
            vec![Site::unread(Host::Other, &start, limit.message())],
        ));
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
            return Some((*host, Vec::new()));
        }
    }
    in_documents(&documents, context)
}

/// A new host of YAML or JSON gets its turn here, before `other` takes what is left.
fn in_documents(documents: &[Node], context: &mut Context) -> Option<(Host, Vec<Site>)> {
    let first = documents.first()?;
    // Terraform's record of what is, or will be.
    if first.get("terraform_version").is_some() {
        first.span.source.whole().mark_read_only();
    }
    if cloudformation::is_template(first) {
        return Some((Host::CloudFormation, cloudformation::sites(first, context)));
    }
    if heat::is_template(first) {
        return Some((Host::Heat, heat::sites(first, context)));
    }
    if terraform_json::is_plan_or_state(first) {
        return Some((Host::TerraformJson, terraform_json::sites(first, context)));
    }
    let (host, sites) = if documents.iter().any(kubernetes::is_object) {
        (Host::Kubernetes, kubernetes::sites(documents, context))
    } else {
        (Host::Other, other::sites(documents, context))
    };
    (!sites.is_empty() || !context.problems.is_empty()).then_some((host, sites))
}

/// What is user-data by itself, or holds nothing but payloads, is checked as that.
fn is_payload(source: &Src) -> bool {
    let has_other_objects = || {
        source.whole().text().lines().any(|line| {
            line.starts_with("kind:")
                && !["Secret", "List", "NodeConfig"]
                    .iter()
                    .any(|own| line.contains(own))
        })
    };
    header::type_of(source.bytes()).is_some()
        || match payload::kind_of(source) {
            Kind::Unknown | Kind::CloudConfig => false,
            Kind::Wrapper | Kind::NODE_CONFIG => !has_other_objects(),
            _ => true,
        }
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
