//! Cluster API's bootstrap providers for kubeadm, RKE2, K3s and EKS, whose fields become a cloud-config or an Ignition config.

use crate::boot::Guests;
use crate::diagnostic::{Fix, rules};
use crate::discover::context::Context;
use crate::discover::site::{Host, Site, SitePart};
use crate::discover::spelling::{self, Syntax};
use crate::discover::text;
use crate::syntax::doc::yaml::{self, Dialect};
use crate::syntax::doc::{Entry, Node, Style, Value};
use crate::syntax::template;

const CONTAINER_LINUX_LISTS: [(&str, &str); 5] = [
    ("storage.files", "path mode contents user group"),
    ("storage.directories", "path mode user group"),
    ("storage.links", "path target hard user group"),
    ("systemd.units", "name enabled mask contents dropins"),
    (
        "passwd.users",
        "name ssh_authorized_keys password_hash groups uid shell home_dir primary_group",
    ),
];
const SPECS: &[(&str, &str)] = &[
    ("EKSConfig", "spec"),
    ("EKSConfigTemplate", "spec.template.spec"),
    ("KThreesConfig", "spec"),
    ("KThreesConfigTemplate", "spec.template.spec"),
    ("KThreesControlPlane", "spec.kthreesConfigSpec"),
    ("RKE2Config", "spec"),
    ("RKE2ConfigTemplate", "spec.template.spec"),
    ("RKE2ControlPlane", "spec"),
    ("RKE2ControlPlaneTemplate", "spec.template.spec"),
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
const USER_FIELDS: [(&str, &str); 10] = [
    ("name", "name"),
    ("gecos", "gecos"),
    ("primaryGroup", "primary_group"),
    ("sudo", "sudo"),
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

pub fn spec_of(object: &Node) -> Option<&Node> {
    let (_, path) = SPECS
        .iter()
        .find(|(kind, _)| object.str_at("kind") == Some(kind))?;
    object.at(path)
}

/// Some infrastructure providers render the commands as a Go template first. An action for a program on the guest
/// stands in single quotes, or follows an option such as `--format`.
pub fn has_go_action(object: &Node) -> bool {
    let is_for_a_renderer = |line: &str| {
        let action = line.find("{{ .").or(line.find("{{."));
        action.map(|at| &line[..at]).is_some_and(|before| {
            before.matches('\'').count() % 2 == 0
                && !["format", "template", " -f "]
                    .iter()
                    .any(|option| before.contains(option))
        })
    };
    let lists = ["preKubeadmCommands", "postKubeadmCommands"];
    let commands = spec_of(object)
        .into_iter()
        .flat_map(|spec| lists.iter().flat_map(|key| spec.items_at(key)));
    commands
        .filter_map(Node::as_str)
        .flat_map(str::lines)
        .any(is_for_a_renderer)
}

pub fn sites(spec: &Node, context: &mut Context) -> Vec<Site> {
    if spec.is_unknown() {
        return vec![Site::new(Host::Kubernetes, &spec.span, Vec::new())];
    }
    refuse_numeric_modes(spec, context);
    let sites = [
        cloud_config(spec),
        container_linux_config(spec, context),
        additional_user_data(spec),
    ];
    sites
        .into_iter()
        .flatten()
        .map(|site| site.for_guests(Guests::managed_nodes()))
        .collect()
}

/// cloud-init would take the number, but it never gets it.
fn refuse_numeric_modes(spec: &Node, context: &mut Context) {
    let modes = spec
        .items_at("files")
        .iter()
        .filter_map(|file| file.get("permissions"));
    for mode in modes.filter(|mode| is_number(mode)) {
        let message =
            "Cluster API takes `permissions` only as a string, so the cluster refuses this object";
        context
            .problems
            .add(&rules::WRONG_TYPE, &mode.span, message, "put it in quotes")
            .fix(Some(Fix::replace(
                &mode.span,
                format!("\"{}\"", mode.label()),
            )));
    }
}

fn is_number(node: &Node) -> bool {
    node.style == Style::Plain
        && node
            .as_str()
            .is_some_and(|text| text.parse::<u32>().is_ok())
}

/// RKE2 adds this text to the config that it makes.
fn additional_user_data(spec: &Node) -> Option<Site> {
    let value = spec.filled("agentConfig.additionalUserData.config")?;
    if spec.str_at("agentConfig.format") == Some("ignition") {
        return Some(Site::of_string(Host::Kubernetes, value).drafted());
    }
    let config = text::under_header("#cloud-config\n", &value.content()?);
    Some(Site::of_text(Host::Kubernetes, &value.span, text::open_ended(&config)).drafted())
}

/// That format came before Butane. What the two have in common is checked as Butane.
fn container_linux_config(spec: &Node, context: &mut Context) -> Option<Site> {
    let value = spec.filled("ignition.containerLinuxConfig.additionalConfig")?;
    let Some(text) = value.known_content() else {
        return Some(Site::new(Host::Kubernetes, &value.span, Vec::new()));
    };
    let config = match yaml::parse(&text, Dialect::Go, &mut context.budget) {
        Ok(document) => document.root,
        Err(_) if text.text().is_some_and(template::holds_marker) => {
            return Some(Site::unread(
                Host::Kubernetes,
                &value.span,
                "it cannot be read without its values",
            ));
        }
        Err(fault) => {
            context
                .problems
                .add(
                    &rules::YAML,
                    &text.span(fault.range),
                    fault.message,
                    fault.help,
                )
                .likely();
            Node::map(&value.span, Vec::new())
        }
    };
    let start = value.span.part(0..0);
    let mut butane = Node::map(&value.span, Vec::new());
    butane.set("variant", Node::string(&start, "flatcar"));
    butane.set("version", Node::string(&start, "1.1.0"));
    for (path, fields) in CONTAINER_LINUX_LISTS {
        for item in config.items_at(path) {
            butane.push(
                path,
                rename(
                    item,
                    &Vec::from_iter(fields.split(' ').map(|name| (name, name))),
                ),
            );
        }
    }
    for file in butane
        .at_mut("storage.files")
        .into_iter()
        .flat_map(Node::children_mut)
    {
        file.remove("contents.remote");
    }
    // Cluster API adds accounts, files and units of its own.
    butane.push("ignition.config.merge", Node::new(&start, Value::Unknown));
    let text = spelling::spell(&butane, Host::Kubernetes, Syntax::Json, &mut |_| None);
    Some(Site::of_text(Host::Kubernetes, &value.span, text).drafted())
}

fn cloud_config(spec: &Node) -> Option<Site> {
    let is_ignition =
        [spec.str_at("format"), spec.str_at("agentConfig.format")].contains(&Some("ignition"));
    if is_ignition {
        return commands_alone(spec);
    }
    let unknown = Node::new(&spec.span.part(0..0), Value::Unknown);
    let commands = |key| spec.items_at(key).to_vec();
    // Cluster API joins the cluster between the two, and adds files of its own.
    let around = |when: &str| {
        let is_list = |name: &str| name.starts_with(when) && name.ends_with("Commands");
        let lists = spec.entries().iter().filter(|entry| is_list(entry.name()));
        Vec::from_iter(lists.flat_map(|entry| entry.value.items()).cloned())
    };
    let runcmd = [around("pre"), vec![unknown], around("post")].concat();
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
                value: with_layout(rename(disk, &DISK_FIELDS), disk),
            })
        });
    let disks = Node::map(&spec.span.part(0..0), disks.collect());
    if !disks.is_hollow() {
        config.set("disk_setup", disks);
    }
    // Cluster API always has cloud-init render it, which matters only where there is something to render.
    let has_tags = config.any(&|node| {
        node.content()
            .is_some_and(|text| spelling::jinja_tag(text.bytes()).is_some())
    });
    let syntax = if has_tags {
        Syntax::Jinja
    } else {
        Syntax::CloudConfig
    };
    let text = spelling::spell(&config, Host::Kubernetes, syntax, &mut |_| None);
    Some(Site::of_text(Host::Kubernetes, &spec.span, text))
}

/// Under Ignition, the commands become one script.
fn commands_alone(spec: &Node) -> Option<Site> {
    let lists = ["preKubeadmCommands", "postKubeadmCommands"].map(|key| spec.items_at(key));
    let first = lists.iter().copied().flatten().next()?;
    let script = SitePart::of_commands(lists.into_iter().flatten(), &spec.span);
    Some(Site::new(Host::Kubernetes, &first.span, vec![script]).drafted())
}

/// Each item of `diskLayout` becomes a partition.
fn with_layout(mut table: Node, disk: &Node) -> Node {
    if let Some(list) = disk.filled("diskLayout") {
        let share = |item: &Node| {
            item.get("percentage")
                .cloned()
                .unwrap_or_else(|| Node::new(&item.span, Value::Unknown))
        };
        table.set(
            "layout",
            Node::list(&list.span, list.items().iter().map(share).collect()),
        );
    }
    table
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
    if let Some(mode) = item.get("permissions").filter(|mode| is_number(mode)) {
        renamed.set("permissions", Node::new(&mode.span, Value::Unknown));
    }
    if let Some(source) = item.get("contentFrom") {
        renamed.set("content", Node::new(&source.span, Value::Unknown));
    }
    renamed
}
