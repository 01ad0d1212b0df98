//! Decides whether markers make a template. In a command or a file's content they usually belong to the guest.

use super::Engine;
use super::markers::{Marker, Role};
use crate::source::Src;
use crate::syntax::codec::text;
use crate::syntax::doc::Node;
use crate::syntax::secret;

const COMMAND_KEYS: [&str; 8] = [
    "runcmd",
    "bootcmd",
    "commands",
    "command",
    "cmd",
    "condition",
    "readinessprobe",
    "actions",
];
/// Free text, and values in which cloud-init or a program on the guest expands variables.
const TEXT_KEYS: [&str; 27] = [
    "content",
    "contents",
    "inline",
    "final_message",
    "message",
    "sources",
    "sources_list",
    "disable_suites",
    "conf",
    "configs",
    "template",
    "phone_home",
    "yum_repos",
    "zypper",
    "disable_root_opts",
    "preseed",
    "gecos",
    "list",
    "debconf_selections",
    "initial_attributes",
    "grains",
    "autoinstall",
    "output",
    "ansible",
    "kernelArguments",
    "kernel_arguments",
    "description",
];

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Setting,
    Text,
    Password,
    Command,
}

/// How far a text can be read as a document.
#[derive(Clone, Copy)]
pub enum Readable<'a> {
    AsWritten(&'a Node),
    /// Only with its markers taken out. As written, it has a syntax error at this offset.
    AsOutline(&'a Node, usize),
    No,
}

/// The marker that shows `source` to be a template, if one does.
pub fn find<'a>(source: &'a Src, markers: &'a [Marker], readable: Readable) -> Option<&'a Marker> {
    if let Some(marker) = markers.iter().find(|marker| marker.is_conclusive) {
        return Some(marker);
    }
    let search = Search { source, markers };
    let mut alone = markers.iter().filter(|marker| search.stands_alone(marker));
    match readable {
        Readable::AsWritten(root) => search.within(root, Place::Setting),
        // Leaving out the lines that hold only a marker is what made the document readable.
        Readable::AsOutline(root, fault) => search
            .within(root, Place::Setting)
            .or_else(|| alone.next())
            .or_else(|| search.at_fault(fault)),
        Readable::No => alone
            .find(|marker| marker.role != Role::Value)
            .or_else(|| markers.iter().find(|marker| search.starts_value(marker))),
    }
}

struct Search<'a> {
    source: &'a Src,
    markers: &'a [Marker],
}

impl<'a> Search<'a> {
    fn stands_alone(&self, marker: &Marker) -> bool {
        let (number, _) = self.source.position(marker.range.start);
        let line = &self.source.bytes()[self.source.line(number)];
        marker.engine != Engine::CloudInit && line.trim_ascii().len() == marker.range.len()
    }

    /// `[${name}]` is no YAML, unless Terraform fills it in. `[${NAME}]` is more likely a mistake of quoting.
    fn at_fault(&self, fault: usize) -> Option<&'a Marker> {
        let marker = self
            .markers
            .iter()
            .find(|marker| marker.range.contains(&fault))?;
        (marker.engine == Engine::Terraform && !self.is_shell_like(marker)).then_some(marker)
    }

    /// `key: ${name}`, in a document too broken to say more about.
    fn starts_value(&self, marker: &Marker) -> bool {
        let before = &self.source.bytes()[..marker.range.start];
        let is_engine = matches!(
            marker.engine,
            Engine::Terraform | Engine::Go | Engine::Jinja | Engine::Erb
        );
        is_engine
            && (before.ends_with(b": ") || before.ends_with(b": \""))
            && !self.is_shell_like(marker)
    }

    fn is_shell_like(&self, marker: &Marker) -> bool {
        let written = &self.source.bytes()[marker.range.clone()];
        written.starts_with(b"$") && !written.iter().any(u8::is_ascii_lowercase)
    }

    fn within(&self, node: &Node, place: Place) -> Option<&'a Marker> {
        let in_entries = node.entries().iter().find_map(|entry| {
            let inner = match entry.name() {
                _ if place != Place::Setting => place,
                key if COMMAND_KEYS.contains(&key)
                    && (entry.value.is_list() || !matches!(key, "runcmd" | "bootcmd")) =>
                {
                    Place::Command
                }
                key if TEXT_KEYS.contains(&key) && entry.value.get("source").is_none() => {
                    Place::Text
                }
                key if secret::kind_of_name(key.as_bytes()).is_some()
                    && (!entry.value.is_map() || is_field(&entry.value)) =>
                {
                    Place::Password
                }
                _ => Place::Setting,
            };
            self.within(&entry.key, place)
                .or_else(|| self.within(&entry.value, inner))
        });
        if node.is_map() || node.is_list() {
            return in_entries.or_else(|| {
                node.items()
                    .iter()
                    .find_map(|item| self.within(item, place))
            });
        }
        let range = self.own_range(node);
        let first = self
            .markers
            .partition_point(|marker| marker.range.end <= range.start);
        let text = &self.source.bytes()[range.clone()];
        let text = if text.starts_with(b"|") || text.starts_with(b">") {
            text.splitn(2, |&b| b == b'\n').last()?
        } else {
            text
        };
        let quotes = if matches!(text.first(), Some(b'"' | b'\'')) {
            2
        } else {
            0
        };
        self.markers[first..]
            .iter()
            .take_while(|marker| marker.range.start < range.end)
            .find(|marker| {
                let written = &self.source.bytes()[marker.range.clone()];
                let is_whole = text.trim_ascii().len() <= written.len() + quotes;
                let is_capitals = !written.iter().any(u8::is_ascii_lowercase);
                match (marker.engine, place) {
                    (Engine::CloudInit, _) => false,
                    // sshd's shell expands what is in a key's `command="…"`.
                    _ if text::contains(text, "command=")
                        && self.is_shell_like(marker)
                        && !is_whole =>
                    {
                        false
                    }
                    (Engine::Substitution, _)
                        if self.source.bytes()[..marker.range.start].ends_with(b"base64,") =>
                    {
                        true
                    }
                    // A data URL holds a file, such as PHP with its `__DIR__`.
                    (Engine::Substitution, _) if text.starts_with(b"\"data:") => {
                        text.len() == written.len() + "\"data:,\"".len()
                    }
                    // No shell can expand these.
                    (Engine::Terraform, Place::Command) => {
                        written.starts_with(b"${var.") || written.starts_with(b"${local.")
                    }
                    (Engine::Erb, Place::Command) => true,
                    (Engine::Go | Engine::Jinja, Place::Command) => is_whole && quotes == 0,
                    (_, Place::Command) => false,
                    (Engine::Substitution, Place::Password) => {
                        is_whole
                            && (self.is_shell_like(marker)
                                || !b"${".contains(&written[0])
                                || is_capitals)
                    }
                    (Engine::Substitution, Place::Text) => {
                        is_whole && !is_filled_by_cloud_init(written)
                    }
                    (Engine::Substitution, Place::Setting) => {
                        is_whole || (b"@%_".contains(&written[0]) && is_capitals)
                    }
                    (_, Place::Text | Place::Password) => is_whole,
                    (_, Place::Setting) => true,
                }
            })
    }

    /// The node's range in `source`, whether it was read from that or from an outline of it.
    fn own_range(&self, node: &Node) -> std::ops::Range<usize> {
        if std::rc::Rc::ptr_eq(&node.span.source, self.source) {
            node.span.range()
        } else {
            node.span.in_parent().range()
        }
    }
}

/// In an apt source, and in `final_message`.
fn is_filled_by_cloud_init(written: &[u8]) -> bool {
    let names = [
        "$RELEASE",
        "$UPTIME",
        "$TIMESTAMP",
        "$DATASOURCE",
        "$VERSION",
    ];
    names
        .iter()
        .any(|name| written.eq_ignore_ascii_case(name.as_bytes()))
}

/// YAML takes `{name}` for a mapping.
fn is_field(node: &Node) -> bool {
    matches!(node.entries(), [only] if node.span.bytes().len() == only.name().len() + 2)
}
