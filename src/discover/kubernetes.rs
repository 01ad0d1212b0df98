//! Kubernetes objects: KubeVirt, Karpenter, Cluster API and OpenShift. Any other has its strings searched.

use super::context::Context;
use super::other;
use super::site::{Host, Site};
use super::spelling::{self, Syntax};
use crate::agent::{header, machine_config, node_config, wrapper};
use crate::boot::{Guests, Image};
use crate::diagnostic::rules;
use crate::syntax::doc::{Entry, Node, Value};

const KUBEADM_SPECS: [(&str, &str); 4] = [
    ("KubeadmConfig", "spec"),
    ("KubeadmConfigTemplate", "spec.template.spec"),
    ("KubeadmControlPlane", "spec.kubeadmConfigSpec"),
    (
        "KubeadmControlPlaneTemplate",
        "spec.template.spec.kubeadmConfigSpec",
    ),
];
/// Cluster API's name for each field, and cloud-config's.
const FILE_FIELDS: [(&str, &str); 6] = [
    ("path", "path"),
    ("owner", "owner"),
    ("permissions", "permissions"),
    ("encoding", "encoding"),
    ("append", "append"),
    ("content", "content"),
];
const USER_FIELDS: [(&str, &str); 7] = [
    ("name", "name"),
    ("groups", "groups"),
    ("homeDir", "homedir"),
    ("shell", "shell"),
    ("passwd", "passwd"),
    ("lockPassword", "lock_passwd"),
    ("sshAuthorizedKeys", "ssh_authorized_keys"),
];

const DISK_FIELDS: [(&str, &str); 3] = [
    ("tableType", "table_type"),
    ("layout", "layout"),
    ("overwrite", "overwrite"),
];
const FILESYSTEM_FIELDS: [(&str, &str); 7] = [
    ("device", "device"),
    ("filesystem", "filesystem"),
    ("label", "label"),
    ("partition", "partition"),
    ("overwrite", "overwrite"),
    ("replaceFS", "replace_fs"),
    ("extraOpts", "extra_opts"),
];

pub fn is_object(root: &Node) -> bool {
    root.get("apiVersion").is_some() && root.get("kind").is_some()
}

pub fn sites(documents: &[Node], context: &mut Context) -> Vec<Site> {
    let mut found = Vec::new();
    for object in documents {
        let owner = ["kind", "metadata.namespace", "metadata.name"]
            .map(|path| object.str_at(path).unwrap_or_default())
            .join("/");
        found.extend(
            in_object(object, context)
                .into_iter()
                .map(|site| site.of(&owner)),
        );
    }
    found
}

fn in_object(object: &Node, context: &mut Context) -> Vec<Site> {
    let kind = object.str_at("kind").unwrap_or_default();
    if let Some((_, path)) = KUBEADM_SPECS.iter().find(|(name, _)| *name == kind) {
        return object.at(path).and_then(kubeadm).into_iter().collect();
    }
    match kind {
        "List" | "Template" => ["items", "objects"]
            .iter()
            .flat_map(|key| object.items_at(key))
            .flat_map(|item| in_object(item, context))
            .collect(),
        "EC2NodeClass" => karpenter(object, context).into_iter().collect(),
        "MachineConfig"
            if object
                .str_at("apiVersion")
                .is_some_and(|version| version.contains("openshift")) =>
        {
            machine_config::check_manifest(object, &mut context.problems);
            machine_config(object).into_iter().collect()
        }
        "Secret" => secret(object),
        _ if kind.starts_with("VirtualMachine") => {
            let mut found = Vec::new();
            kubevirt(object, &mut found);
            found
        }
        _ => other::strings(object, Host::Kubernetes),
    }
}

fn site(value: &Node) -> Site {
    Site::of_string(Host::Kubernetes, value)
}

fn secret(object: &Node) -> Vec<Site> {
    let is_user_data = |slot: &wrapper::Slot| {
        slot.is_certain || other::starts_like_user_data(slot.value, slot.is_base64)
    };
    wrapper::slots(object)
        .into_iter()
        .filter(is_user_data)
        .map(|slot| site(slot.value))
        .collect()
}

fn kubevirt(node: &Node, found: &mut Vec<Site>) {
    for entry in node.entries() {
        if !matches!(entry.name(), "cloudInitNoCloud" | "cloudInitConfigDrive") {
            kubevirt(&entry.value, found);
            continue;
        }
        let values = ["userData", "userDataBase64"]
            .into_iter()
            .filter_map(|key| entry.value.filled(key));
        found.extend(values.map(|value| site(value).on("kubevirt")));
        found.extend(entry.value.filled("networkData").map(site));
    }
    node.items().iter().for_each(|item| kubevirt(item, found));
}

/// Karpenter wraps the text as the image's family needs it.
fn karpenter(class: &Node, context: &mut Context) -> Option<Site> {
    let value = class.filled("spec.userData")?;
    let alias = || {
        class
            .items_at("spec.amiSelectorTerms")
            .iter()
            .find_map(|term| term.str_at("alias"))
    };
    let family = class
        .str_at("spec.amiFamily")
        .or_else(alias)
        .unwrap_or_default()
        .to_lowercase();
    if family.starts_with("al2023")
        && header::type_of(value.label().as_bytes()) == Some(header::CLOUD_CONFIG)
    {
        let message = "on AL2023 Karpenter labels any bare YAML a NodeConfig, so this cloud-config is never applied";
        context.problems.add(
            &rules::HOST_NOT_READ,
            &value.span,
            message,
            "make it a `text/cloud-config` part of a MIME message",
        );
    }
    if family.starts_with("al2023")
        && let Some(text) = value.content()
    {
        node_config::check_bootstrap(&text, &mut context.problems);
    }
    let guests = Guests {
        image: family
            .starts_with("al2")
            .then(|| Image::named("amazon-linux").ok())
            .flatten(),
        ..Guests::managed_nodes()
    };
    let site = site(value).on("aws").for_guests(guests);
    let has_header = header::type_of(value.label().as_bytes()).is_some();
    // It puts what has no header into a script or a config of its own.
    Some(if has_header { site } else { site.passed_on() })
}

fn machine_config(object: &Node) -> Option<Site> {
    let config = object
        .at("spec.config")
        .filter(|config| config.at("ignition.version").is_some())?;
    let text = spelling::spell(config, Syntax::Json, &mut |_| None);
    Some(Site::of_text(Host::Kubernetes, &config.span, text).for_guests(Guests::managed_nodes()))
}

fn kubeadm(spec: &Node) -> Option<Site> {
    if spec.str_at("format") == Some("ignition") {
        return None;
    }
    let unknown = Node::new(&spec.span.part(0..0), Value::Unknown);
    let commands = |key| spec.items_at(key).to_vec();
    // Cluster API runs `kubeadm` between the two, and adds files of its own.
    let runcmd = [
        commands("preKubeadmCommands"),
        vec![unknown],
        commands("postKubeadmCommands"),
    ]
    .concat();
    let renamed = |key, fields: &[(&str, &str)]| {
        spec.items_at(key)
            .iter()
            .map(|item| rename(item, fields))
            .collect()
    };
    let lists = [
        ("write_files", renamed("files", &FILE_FIELDS)),
        ("users", renamed("users", &USER_FIELDS)),
        ("mounts", commands("mounts")),
        (
            "fs_setup",
            renamed("diskSetup.filesystems", &FILESYSTEM_FIELDS),
        ),
        ("bootcmd", commands("bootCommands")),
        ("runcmd", runcmd),
    ];
    if lists.iter().map(|(_, items)| items.len()).sum::<usize>() == 1 {
        return None;
    }
    let mut config = Node::map(&spec.span, Vec::new());
    for (key, items) in lists.into_iter().filter(|(_, items)| !items.is_empty()) {
        config.set(key, Node::list(&spec.span.part(0..0), items));
    }
    if let Some(ntp) = spec.get("ntp") {
        config.set(
            "ntp",
            rename(ntp, &[("enabled", "enabled"), ("servers", "servers")]),
        );
    }
    let disks = spec
        .items_at("diskSetup.partitions")
        .iter()
        .filter_map(|disk| {
            Some(Entry {
                key: disk.get("device")?.clone(),
                value: rename(disk, &DISK_FIELDS),
            })
        });
    let disks = Node::map(&spec.span.part(0..0), disks.collect());
    if !disks.is_hollow() {
        config.set("disk_setup", disks);
    }
    // Cluster API always has cloud-init render it, which matters only where there is something to render.
    let has_tags = config.any(&|node| {
        node.as_str()
            .is_some_and(|text| spelling::jinja_tag(text.as_bytes()).is_some())
    });
    let syntax = if has_tags {
        Syntax::Jinja
    } else {
        Syntax::CloudConfig
    };
    let text = spelling::spell(&config, syntax, &mut |_| None);
    Some(Site::of_text(Host::Kubernetes, &spec.span, text).for_guests(Guests::managed_nodes()))
}

fn rename(item: &Node, fields: &[(&str, &str)]) -> Node {
    let entry = |(theirs, ours): &(&str, &str)| {
        let Entry { key, value } = item.entry(theirs).filter(|entry| !entry.value.is_null())?;
        Some(Entry {
            key: if theirs == ours {
                key.clone()
            } else {
                Node::string(&key.span, ours)
            },
            value: value.clone(),
        })
    };
    let mut renamed = Node::map(&item.span, fields.iter().filter_map(entry).collect());
    if let Some(source) = item.get("contentFrom") {
        renamed.set("content", Node::new(&source.span, Value::Unknown));
    }
    renamed
}
