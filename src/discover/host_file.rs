//! Tells which host a file is, and has that host's module find its sites.

use std::path::PathBuf;

use super::context::{AssembledPayload, Context, Location, OpenFiles};
use super::gathered::Gathered;
use super::signs::{has_user_data_key, is_script, mentions_user_data, report_conflict};
use super::site::{Host, Site};
use super::variables::Variables;
use super::{cloudformation, heat, kubernetes, other, program, terraform, terraform_json};
use crate::agent::header;
use crate::diagnostic::{Report, Severity, rules};
use crate::payload::{self, Kind};
use crate::source::{Span, Src};
use crate::syntax::Fault;
use crate::syntax::codec::text::contains;
use crate::syntax::doc::yaml::{self, Dialect};
use crate::syntax::doc::{Node, json};
use crate::syntax::template::{self, Choices, Manifest};

/// What gives away a host that cannot be parsed.
const KINDS: [(&str, Host); 3] = [
    ("apiVersion:", Host::Kubernetes),
    ("Resources:", Host::CloudFormation),
    ("heat_template_version:", Host::Heat),
];

const HELM_OBJECTS: [&str; 2] = [".Values.", ".Release."];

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
        let (host, mut sites) = if terraform::is_module_file(source.file()) {
            (
                Host::Terraform,
                terraform::sites(&plain, &mut context, &cache.modules),
            )
        } else if terraform::is_terragrunt_file(source.file())
            || (source.file().ends_with(".hcl") && has_line_starting(&plain, "inputs ="))
        {
            (
                Host::Terraform,
                terraform::terragrunt_sites(&plain, &mut context, &cache.modules),
            )
        } else if let sites = program::sites(&plain, &mut context)
            && !sites.is_empty()
        {
            (Host::Program, sites)
        } else if program::is_named_as_one(source.file()) {
            return None;
        } else {
            let found = in_yaml_or_json(&plain, &mut context);
            match found {
                Some(found) => found,
                None => Some((Host::Other, in_strings(&mut context)))
                    .filter(|(_, sites)| !sites.is_empty())?,
            }
        };
        sites.extend(in_strings(&mut context));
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

/// Those that are a host by their name, and are neither Terraform, YAML nor JSON.
pub fn is_code(path: &str) -> bool {
    program::may_be_program(path) || terraform::is_terragrunt_file(path)
}

/// One level of YAML in strings is followed, which keeps the cost in proportion.
fn in_strings(context: &mut Context) -> Vec<Site> {
    let nested = std::mem::take(&mut context.nested);
    Vec::from_iter(nested.iter().flat_map(|text| in_string(text, context)))
}

fn in_yaml_or_json(source: &Src, context: &mut Context) -> Option<(Host, Vec<Site>)> {
    if !mentions_user_data(source.text()?.as_bytes()) || is_payload(source) {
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
    if (fault.is_some() || has_actions(source, &documents))
        && let Some(found) = in_template(source, context)
    {
        return Some(found);
    }
    let Some(fault) = fault else {
        return in_documents(&documents, context);
    };
    let (_, host) = KINDS
        .iter()
        .find(|(key, _)| has_line_starting(source, key))
        .unwrap_or(&("", Host::Other));
    let (host, mut sites) = in_documents(&documents, context).unwrap_or((*host, Vec::new()));
    let unread = &source.bytes()[documents.last().map_or(0, |last| last.span.end())..];
    if has_user_data_key(unread) {
        let span = source.span(fault.range.clone());
        let message = format!(
            "this file is a template, or is damaged, so its user-data was not checked: {}",
            fault.message
        );
        if !report_conflict(source, &mut context.problems) {
            context.problems.add(
                &rules::NOT_CHECKED,
                &span,
                message,
                "render a template first and check the result, or else mend the fault",
            );
        }
        sites.push(Site::unread(
            host,
            &span,
            "its file is not YAML as it stands",
        ));
    }
    (!sites.is_empty()).then_some((host, sites))
}

/// Whether a file that is YAML as it stands is a template all the same.
fn has_actions(source: &Src, documents: &[Node]) -> bool {
    let has = |mark: &&str| contains(source.bytes(), mark);
    let has_braces = |root: &Node| root.any(&is_action) || kubernetes::has_go_action(root);
    // No object can have such a name, so clusterctl or `envsubst` comes first.
    let has_variable = |root: &Node| {
        root.str_at("metadata.name")
            .is_some_and(|name| name.contains("${"))
    };
    (has(&"{{") && (HELM_OBJECTS.iter().any(has) || documents.iter().any(has_braces)))
        || documents
            .iter()
            .any(|root| root.get("kind").is_some() && has_variable(root))
}

/// YAML takes `{{ name }}` for a mapping whose key is a mapping.
fn is_action(node: &Node) -> bool {
    node.is_map() && node.span.bytes().starts_with(b"{{")
}

/// A manifest that Helm, Jinja or clusterctl fills in, read once for each arm with the actions as holes. `None` if its first
/// variant is no YAML either.
fn in_template(source: &Src, context: &mut Context) -> Option<(Host, Vec<Site>)> {
    let template = Manifest::of(source)?;
    let (mut choices, mut gathered, mut host) = (Choices::default(), Gathered::default(), None);
    let (mut is_readable, mut has_unread_arm) = (false, false);
    loop {
        match template.documents(&mut choices, &mut context.budget) {
            Some(documents) => {
                is_readable = true;
                if let Some((kind, sites)) = in_documents(&documents, context) {
                    host.get_or_insert(kind);
                    gathered.add(sites.into_iter().map(Site::drafted), &choices);
                }
            }
            None => has_unread_arm = true,
        }
        if context.budget.is_spent() || !choices.advance() {
            break;
        }
    }
    if has_unread_arm || context.budget.is_spent() {
        gathered.mark_unread("its file is not YAML with some arms of its conditions");
    }
    // The host's own mistakes rest on a guess too.
    context.problems.doubt_from(0);
    let sites = gathered.finish(&choices);
    (is_readable && (!sites.is_empty() || !has_unread_arm))
        .then_some((host.unwrap_or(Host::Other), sites))
}

/// YAML that is itself a string, as in a kustomization's patch or a release's values.
fn in_string(text: &Src, context: &mut Context) -> Vec<Site> {
    let (mut documents, _) = documents(text, context);
    documents.iter_mut().for_each(template::mark_unknowns);
    let earlier = context.problems.diagnostics().len();
    let as_template = has_actions(text, &documents).then(|| in_template(text, context));
    let found = as_template
        .flatten()
        .or_else(|| in_documents(&documents, context));
    context.problems.doubt_from(earlier);
    found
        .into_iter()
        .flat_map(|(_, sites)| sites)
        .map(Site::drafted)
        .collect()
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
    if program::azure::is_template(first) {
        return Some((Host::Other, program::azure::in_json(first, context)));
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
    if source.bytes().starts_with(b"#!") {
        return is_script(source.bytes());
    }
    header::type_of(source.bytes()).is_some()
        || has_line_starting(source, "autoinstall:")
        || match payload::kind_of(source) {
            Kind::Unknown | Kind::CloudConfig => false,
            Kind::Wrapper | Kind::NODE_CONFIG => {
                !has_other_objects()
                    && !["{{", "AWS::"]
                        .iter()
                        .any(|mark| contains(source.bytes(), mark))
            }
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
