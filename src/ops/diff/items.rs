//! All that a file gives a machine: each payload, and the settings that travel beside them.

use std::collections::{BTreeMap, HashMap, VecDeque};

use crate::agent::butane::OpenShift;
use crate::agent::lxd::{self, Data};
use crate::agent::machine_config;
use crate::agent::seed::Layout;
use crate::payload::{Kind, Layer, Owner};
use crate::source::limits::Budget;
use crate::source::{Source, Span, Src};
use crate::syntax::codec::iso::Image;
use crate::syntax::doc::yaml::{self, Dialect};
use crate::syntax::doc::{Node, json};

const USER_DATA: &str = "user-data";
const HOST_SETTINGS: &str = "settings";
const META_DATA: &str = "meta-data";

pub enum Content<'a> {
    Payload(&'a Layer),
    Settings(Node),
}

/// Items of one role are paired by their owners, and the rest in order.
pub struct Item<'a> {
    pub role: &'static str,
    pub owner: String,
    /// What a report calls it.
    pub name: String,
    pub content: Content<'a>,
}

/// `chosen` is the one payload to look at, if `--select` names one. `other` is the file that it is compared with.
pub fn of<'a>(root: &'a Layer, chosen: Option<&'a Layer>, other: &Layer) -> Vec<Item<'a>> {
    let payloads = chosen.map_or_else(|| root.payloads(), |chosen| vec![chosen]);
    let is_seed = |root: &Layer| root.opened().kind() == Kind::Seed;
    let is_other_a_host = other
        .children()
        .iter()
        .any(|payload| payload.label.owner.is_some());
    let mut items = Vec::new();
    for payload in payloads {
        let name = payload.name().unwrap_or_default().to_owned();
        if payload.kind() == Kind::Profile {
            items.extend(of_profile(payload, &name));
            continue;
        }
        let role = match &name[..] {
            "vendor-data" if is_seed(root) && chosen.is_none() => "vendor-data",
            "network-config" if is_seed(root) && chosen.is_none() => "network-config",
            _ => USER_DATA,
        };
        let openshift = payload.opened().document().and_then(OpenShift::of);
        items.extend(openshift.and_then(|file| {
            machine(&file.manifest(Node::map(&payload.raw().whole(), Vec::new())))
        }));
        let host = payload.label.owner.as_ref();
        let owner = host.map_or(&name, |host| &host.address).clone();
        if is_other_a_host && let Some(Owner { settings, .. }) = host {
            items.push(Item {
                role: HOST_SETTINGS,
                owner: owner.clone(),
                name: name.clone(),
                content: Content::Settings(settings.clone()),
            });
        }
        items.push(Item {
            role,
            owner,
            name,
            content: Content::Payload(payload),
        });
    }
    if is_seed(root) && chosen.is_none() {
        items.extend(of_seed(&root.opened().source));
    }
    if root.kind() == Kind::Wrapper {
        let holds_chosen = |object: &&Node| {
            chosen.is_none_or(|chosen| object.span.range().contains(&place_of(chosen).start()))
        };
        items.extend(
            objects(&root.source)
                .iter()
                .filter(holds_chosen)
                .filter_map(machine),
        );
    }
    // A plain config has no name or role to differ in.
    let has_manifest = other.kind() == Kind::Wrapper
        || other.opened().document().and_then(OpenShift::of).is_some();
    if !has_manifest {
        items.iter_mut().for_each(Item::drop_metadata);
    }
    items
}

/// A lone payload is only user-data, and says nothing of what a seed or a profile has beside it.
pub fn keep_comparable(
    items: &mut Vec<Item>,
    root: &Layer,
    other: &Layer,
    notes: &mut Vec<String>,
) {
    let has_user_data = items.iter().any(|item| item.role == USER_DATA);
    if matches!(other.opened().kind(), Kind::Seed | Kind::Lxd) || !has_user_data {
        return;
    }
    for item in items.extract_if(.., |item| {
        !matches!(item.role, USER_DATA | HOST_SETTINGS | machine_config::KIND)
    }) {
        let (file, other) = (root.raw().file(), other.raw().file());
        notes.push(format!(
            "the {} of {file} is not compared, since {other} is only user-data",
            item.role
        ));
    }
}

impl Item<'_> {
    pub fn is_payload(&self) -> bool {
        matches!(self.content, Content::Payload(_))
    }

    pub fn bytes(&self) -> usize {
        match self.content {
            Content::Payload(payload) => payload.shipped().raw().len(),
            Content::Settings(_) => 0,
        }
    }

    fn drop_metadata(&mut self) {
        if let Content::Settings(settings) = &mut self.content
            && self.role == machine_config::KIND
        {
            settings.remove("metadata");
        }
    }
}

fn place_of(payload: &Layer) -> Span {
    payload
        .raw()
        .origin
        .parent()
        .map_or_else(|| payload.raw().whole(), Span::written)
}

fn of_profile<'a>(profile: &'a Layer, name: &str) -> Vec<Item<'a>> {
    let item = |role: &'static str, content| Item {
        role,
        owner: name.into(),
        name: format!("{name} {role}").trim().into(),
        content,
    };
    let value = |key| {
        profile
            .children()
            .iter()
            .find(|value| value.name() == Some(key))
    };
    let mut items = Vec::new();
    for (data, role) in Data::ALL
        .into_iter()
        .zip([USER_DATA, "vendor-data", "network-config"])
    {
        let (new, old) = (value(data.key()), value(data.legacy_key()));
        items.extend(new.or(old).map(|value| item(role, Content::Payload(value))));
        // Older images read only the older key.
        if let (Some(new), Some(old)) = (new, old)
            && new.source.bytes() != old.source.bytes()
        {
            items.push(item(data.legacy_key(), Content::Payload(old)));
        }
    }
    let config = profile.document().and_then(lxd::config);
    let meta_data = config.and_then(|config| config.get("user.meta-data")?.known_content());
    items.extend(meta_data.map(|text| item(META_DATA, Content::Settings(document(&text)))));
    items
}

fn of_seed<'a>(source: &Src) -> Vec<Item<'a>> {
    let Ok(image) = Image::open(source.bytes()) else {
        return Vec::new();
    };
    let layout = Layout::of_label(&image.label).unwrap_or(Layout::NoCloud);
    let read = |(role, path): (&'static str, &'static str)| {
        let bytes = image.read(path).ok()??;
        let settings = document(&Source::decoded(&source.span(0..0), path, bytes));
        Some(Item {
            role,
            owner: String::new(),
            name: role.into(),
            content: Content::Settings(settings),
        })
    };
    let files = [
        (META_DATA, layout.meta_data()),
        ("network_data.json", "openstack/latest/network_data.json"),
    ];
    files.into_iter().filter_map(read).collect()
}

/// Text that is no document is compared as it is.
fn document(source: &Src) -> Node {
    let as_yaml = || {
        Some(
            yaml::parse(source, Dialect::PyYaml, &mut Budget::default())
                .ok()?
                .root,
        )
    };
    let root = json::parse(source).ok().or_else(as_yaml);
    root.unwrap_or_else(|| Node::string(&source.whole(), &source.whole().text()))
}

fn objects(source: &Src) -> Vec<Node> {
    let source = &source.plain().unwrap_or_else(|| source.clone());
    let roots = json::parse(source)
        .map(|root| vec![root])
        .unwrap_or_else(|_| {
            let stream = yaml::parse_all(source, Dialect::Go, &mut Budget::default());
            stream
                .documents
                .into_iter()
                .map(|document| document.root)
                .collect()
        });
    roots
        .iter()
        .flat_map(|root| root.items_at("items").iter().chain([root]))
        .cloned()
        .collect()
}

/// What a MachineConfig says beside its Ignition config.
fn machine<'a>(object: &Node) -> Option<Item<'a>> {
    if object.str_at("kind") != Some(machine_config::KIND) {
        return None;
    }
    let mut settings = Node::map(&object.span, Vec::new());
    for entry in object.get("spec").map_or(&[][..], Node::entries) {
        let is_default = entry.value.is_hollow()
            || matches!(&entry.value.label()[..], "false" | "default")
            || entry.value.as_str() == Some("");
        let is_payload = entry.name() == "config" && entry.value.at("ignition.version").is_some();
        if !is_default && !is_payload {
            settings.set(entry.name(), entry.value.clone());
        }
    }
    // Its labels pick the nodes, and its name its turn among the others.
    for path in ["metadata.name", "metadata.labels"] {
        if let Some(value) = object.at(path) {
            settings.set(path, value.clone());
        }
    }
    let name = object
        .str_at("metadata.name")
        .unwrap_or(machine_config::KIND);
    Some(Item {
        role: machine_config::KIND,
        owner: name.into(),
        name: name.into(),
        content: Content::Settings(settings),
    })
}

/// Each item of `new` with its partner in `old`, and then those of `old` that have none.
pub fn pair<'a, 'b>(old: &'b [Item<'a>], new: &'b [Item<'a>]) -> Vec<[Option<&'b Item<'a>>; 2]> {
    let mut left: BTreeMap<usize, &Item> = old.iter().enumerate().collect();
    let mut pairs = Vec::from_iter(new.iter().map(|item| [None, Some(item)]));
    for goes_by_owner in [true, false] {
        let key = |item: &'b Item| (item.role, goes_by_owner.then_some(&item.owner));
        let mut waiting: HashMap<_, VecDeque<usize>> = HashMap::new();
        for (&index, item) in &left {
            waiting.entry(key(item)).or_default().push_back(index);
        }
        for (item, [partner, _]) in new
            .iter()
            .zip(&mut pairs)
            .filter(|(_, pair)| pair[0].is_none())
        {
            let index = waiting.get_mut(&key(item)).and_then(VecDeque::pop_front);
            *partner = index.and_then(|index| left.remove(&index));
        }
    }
    pairs.extend(left.into_values().map(|item| [Some(item), None]));
    pairs
}
