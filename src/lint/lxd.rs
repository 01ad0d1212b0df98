//! The cloud-init keys of LXD and Incus profiles.

use super::parts;
use crate::agent::lxd::{self, Data};
use crate::agent::schema;
use crate::diagnostic::wording::{self, quote};
use crate::diagnostic::{Fix, Report, Severity, rules};
use crate::payload::{self, Kind, Layer};
use crate::source::limits::Budget;
use crate::syntax::doc::yaml::{self, Dialect};
use crate::syntax::doc::{Entry, Node};
use crate::syntax::template;

const BLOCK: &str = "write `|` after the key, and indent the text below it";

/// One profile's keys, and how their values are written.
pub fn profile(layer: &Layer, report: &mut Report) {
    let Some(profile) = layer.document() else {
        return;
    };
    let is_ours = |name: &str| {
        name.starts_with("cloud-init") || Data::of_key(name).is_some() || name == "user"
    };
    for entry in profile
        .entries()
        .iter()
        .filter(|entry| is_ours(entry.name()))
    {
        report.add(
            &rules::MISPLACED_KEY,
            &entry.key.span,
            format!("{} stands outside `config`", quote(entry.name())),
            "indent it under `config:`",
        );
    }
    let Some(config) = lxd::config(profile) else {
        return;
    };
    for entry in config.entries() {
        match Data::of_key(entry.name()) {
            Some(data) => value(entry, data, config, report),
            None => other_key(entry, report),
        }
    }
    layer
        .children()
        .iter()
        .for_each(|child| content(child, config, report));
}

fn value(entry: &Entry, data: Data, config: &Node, report: &mut Report) {
    let (key, value) = (quote(entry.name()), &entry.value);
    let after_key = entry
        .key
        .span
        .source
        .bytes()
        .get(entry.key.span.end() + 1..)
        .unwrap_or_default()
        .trim_ascii_start();
    if value.is_map() || value.is_list() || (value.is_null() && after_key.starts_with(b"#")) {
        report
            .add(
                &rules::NOT_A_STRING,
                &entry.key.span,
                format!(
                    "{key} must be text, and without `|` it is {}",
                    value.describe()
                ),
                BLOCK,
            )
            .fix(as_block(entry));
    } else if lxd::is_folded(value) {
        report
            .add(
                &rules::FOLDED,
                &entry.key.span,
                format!("`>` folds the lines of {key} into one"),
                "write `|` instead of `>`",
            )
            .fix(Fix::swap(&value.span, ">", "|"));
    }
    if entry.name() == data.legacy_key() && config.get(data.key()).is_none() {
        let help = "keep it for `ubuntu:` 20.04 and older; otherwise `userdata generate lxd-profile --from` moves it";
        report.add(
            &rules::LEGACY_KEY,
            &entry.key.span,
            format!("{key} is the older name of `{}`", data.key()),
            help,
        );
    }
}

/// The fix of a key whose text stands on the lines below it.
fn as_block(entry: &Entry) -> Option<Fix> {
    let key = &entry.key.span;
    let rest = key.source.span(key.end()..key.line().end());
    (rest.text().trim_end() == ":").then(|| Fix::replace(&rest, ": |"))
}

fn other_key(entry: &Entry, report: &mut Report) {
    let (name, span) = (entry.name(), &entry.key.span);
    let near = || {
        wording::nearest(name, lxd::data_keys().chain(["user.meta-data"]))
            .filter(|near| *near != name)
    };
    let rename = |new: &str| Fix::swap(span, name, new);
    match name {
        "user.network_mode" => {
            report.add(
                &rules::NETWORK_MODE,
                span,
                "nothing reads `user.network_mode` any more",
                "use `cloud-init.network-config`",
            );
        }
        "cloud-init" | "user" if entry.value.is_map() => {
            report.add(
                &rules::MISPLACED_KEY,
                span,
                "LXD's keys are not nested",
                format!("write one key with a dot, such as `{name}.user-data`"),
            );
        }
        "user.meta-data" => meta_data(&entry.value, report),
        "cloud-init.meta-data" => {
            report
                .add(
                    &rules::LXD_UNKNOWN_KEY,
                    span,
                    "there is no `cloud-init.meta-data`",
                    "use `user.meta-data`",
                )
                .fix(rename("user.meta-data"));
        }
        _ if name.starts_with("cloud-init.ssh-keys.") => {
            if entry.value.as_str().is_some_and(|text| {
                text != "none"
                    && !text
                        .split_once(':')
                        .is_some_and(|(user, key)| !user.is_empty() && !key.is_empty())
            }) {
                report.add(
                    &rules::WRONG_CONTENT,
                    &entry.value.span,
                    "an SSH key entry needs a user and a key",
                    "write `user:key`, `user:import-id` or `none`",
                );
            }
            let found = report.add(
                &rules::LXD_UNKNOWN_KEY,
                span,
                "only LXD has `cloud-init.ssh-keys`; Incus refuses it",
                "for Incus, put the key in user-data",
            );
            found.severity(Severity::Note);
        }
        _ if name.starts_with("cloud-init.") => {
            let help = near().map_or(
                "use `cloud-init.user-data`, `vendor-data` or `network-config`".into(),
                |near| format!("did you mean `{near}`?"),
            );
            report
                .add(
                    &rules::LXD_UNKNOWN_KEY,
                    span,
                    format!("LXD refuses the unknown key {}", quote(name)),
                    help,
                )
                .fix(near().and_then(rename));
        }
        _ => {
            if (name.starts_with("user") || name.starts_with("cloud"))
                && let Some(near) = near()
            {
                let found = report
                    .add(
                        &rules::LXD_UNKNOWN_KEY,
                        span,
                        format!("nothing reads {}", quote(name)),
                        format!("did you mean `{near}`?"),
                    )
                    .fix(rename(near));
                found.severity(if name.starts_with("user.") {
                    Severity::Warning
                } else {
                    Severity::Error
                });
            }
        }
    }
}

fn meta_data(value: &Node, report: &mut Report) {
    let Some(text) = value
        .known_content()
        .filter(|text| !template::holds_marker(&text.whole().text()))
    else {
        return;
    };
    let document = yaml::parse(&text, Dialect::PyYaml, &mut Budget::default());
    if !document.is_ok_and(|document| document.root.is_map() || document.root.is_null()) {
        let message =
            "`user.meta-data` is not a YAML mapping, so the guest gets no user-data either";
        report.add(
            &rules::WRONG_CONTENT,
            &value.span,
            message,
            "write lines such as `local-hostname: web`",
        );
    }
}

fn content(value: &Layer, config: &Node, report: &mut Report) {
    let name = value.name().unwrap_or_default();
    let span = config
        .entry(name)
        .map_or(&config.span, |entry| &entry.key.span);
    let is_network_key = Data::of_key(name) == Some(Data::Network);
    let keys = value.document().map_or(&[][..], Node::entries);
    if value.kind().is_encoding() {
        let help = "paste the plain text; in Terraform's `cloudinit_config`, set `gzip` and `base64_encode` to false";
        report.add(
            &rules::ENCODED,
            span,
            format!(
                "LXD hands {} to the guest as text, and nothing undoes this {}",
                quote(name),
                value.kind().name()
            ),
            help,
        );
    } else if is_network_key
        && keys
            .iter()
            .any(|entry| entry.name() != "version" && schema::is_top_level_key(entry.name()))
    {
        report
            .add(
                &rules::WRONG_CONTENT,
                span,
                format!("{} holds cloud-config", quote(name)),
                "move it to `cloud-init.user-data`",
            )
            .fix_if(
                config.get(Data::User.key()).is_none(),
                Fix::swap(span, "network-config", "user-data"),
            );
    } else if !is_network_key
        && (value.kind() == Kind::NetworkConfig
            || keys.iter().any(|entry| entry.name() == "network"))
    {
        report.add(
            &rules::WRONG_CONTENT,
            span,
            format!("network settings in {} are ignored", quote(name)),
            "move them to `cloud-init.network-config`",
        );
    } else if value.kind().is_ignition() {
        report.add(
            &rules::WRONG_CONTENT,
            span,
            "LXD images read cloud-config, not Ignition",
            "write it as cloud-config",
        );
    }
}

/// What one key hides of another, with the profiles applied in order.
pub fn profiles(profiles: &[&Layer], report: &mut Report) {
    let configs: Vec<&Node> = profiles
        .iter()
        .filter_map(|profile| lxd::config(profile.document()?))
        .collect();
    for data in Data::ALL {
        let set = |key| {
            configs
                .iter()
                .filter_map(move |config| config.entry(key))
                .filter(|entry| entry.value.as_str().is_some_and(|text| !text.is_empty()))
        };
        let all: Vec<&Entry> = set(data.legacy_key()).chain(set(data.key())).collect();
        let Some((winner, losers)) = all.split_last() else {
            continue;
        };
        for loser in losers
            .iter()
            .filter(|loser| !loser.value.same(&winner.value))
        {
            let message = format!(
                "{} is hidden by {}: LXD takes one value whole and merges nothing",
                quote(loser.name()),
                if loser.name() == winner.name() {
                    "a later profile".into()
                } else {
                    quote(winner.name())
                }
            );
            let found = report.add(
                &rules::HIDDEN,
                &loser.key.span,
                message,
                "keep one; shared settings can go in `cloud-init.vendor-data`",
            );
            found.related(&winner.key.span, "this one wins");
        }
    }
    for (_, clash) in payload::merge_profile(profiles).clashes {
        if let Some(lost) = parts::losses(&clash.later.value, &clash.earlier.value) {
            let message = format!(
                "user-data's {} replaces vendor-data's, which loses {lost}",
                quote(clash.later.name())
            );
            let found = report.add(
                &rules::VENDOR_DATA_REPLACED,
                &clash.later.key.span,
                message,
                "keep the whole list in one of the two",
            );
            found.related(&clash.earlier.key.span, "this one wins");
        }
    }
}

/// The values of a profile that are checked as payloads. What else is wrong with a folded one only echoes the fold.
pub fn values(profile: &Layer) -> impl Iterator<Item = &Layer> {
    let config = profile.document().and_then(lxd::config);
    profile.children().iter().filter(move |value| {
        let written = config
            .zip(value.name())
            .and_then(|(config, key)| config.get(key));
        !written.is_some_and(lxd::is_folded)
    })
}
