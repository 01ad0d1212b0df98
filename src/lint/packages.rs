//! Package sources, package names, and the time zone.

use std::cell::LazyCell;

use crate::boot::Boot;
use crate::boot::model::{Action, Fact, Package};
use crate::diagnostic::wording::{self, quote};
use crate::diagnostic::{Fix, Proof, Report, Severity, rules};
use crate::source::Span;
use crate::syntax::codec::text;
use crate::syntax::doc::Node;
use crate::syntax::template;

/// The names in the IANA database, which is in the public domain.
const TIME_ZONES: &str = include_str!("time_zones.txt");
const SOURCE_VARIABLES: [&str; 5] = ["RELEASE", "MIRROR", "PRIMARY", "SECURITY", "KEY_FILE"];
const RELEASE_COMMANDS: [&str; 3] = [
    "$(lsb_release -cs)",
    "$(lsb_release -sc)",
    "$(lsb_release -c -s)",
];
const SOURCE_STARTS: [&str; 6] = ["deb ", "deb-src ", "ppa:", "cloud-archive:", "uca:", "#"];
/// Keys that cloud-init reads only on some images, and those images.
const FAMILY_KEYS: [(&str, &[&str]); 5] = [
    ("apt", &["ubuntu", "debian"]),
    ("yum_repos", &["rhel", "fedora", "amazon-linux"]),
    ("zypper", &["suse"]),
    ("apk_repos", &["alpine"]),
    ("ssh_import_id", &["ubuntu", "debian", "alpine"]),
];

pub fn apt_sources(boot: &Boot, report: &mut Report) {
    let Some(sources) = boot
        .cloud_config()
        .and_then(|config| config.node.at("apt.sources"))
    else {
        return;
    };
    for entry in sources.entries().iter().map(|entry| &entry.value) {
        let Some(text) = entry.str_at("source") else {
            continue;
        };
        let span = entry.span_of("source");
        let has_key = entry.is_open() || entry.get("key").or(entry.get("keyid")).is_some();
        if let Some(name) = variables(text).find(|name| !SOURCE_VARIABLES.contains(name)) {
            // Someone's own tool may be meant to fill it in first.
            let message = format!(
                "cloud-init does not know the variable {}, so it stops configuring apt",
                quote(&format!("${name}"))
            );
            let help = "write the value out; only `$RELEASE`, `$MIRROR`, `$PRIMARY`, `$SECURITY` and `$KEY_FILE` are filled in";
            report.add(&rules::APT_SOURCE, span, message, help).likely();
            continue;
        }
        let first = text.trim_start();
        let (fault, help) = if !has_key && variables(text).any(|name| name == "KEY_FILE") {
            (
                "without `key` or `keyid`, `$KEY_FILE` becomes `None`",
                "add `key` or `keyid` to this source",
            )
        } else if text.contains("$(") && !text.contains("$(ARCH)") {
            (
                "no shell runs this `$(…)`",
                "write the value out, or `$RELEASE` for the release's name",
            )
        } else if !first.is_empty()
            && !SOURCE_STARTS.iter().any(|start| first.starts_with(start))
            && first.contains([' ', '/'])
            && !template::is_placeholder(first)
            && !names_deb822(entry)
        {
            (
                "this goes into a `.list` file, and is no line that starts with `deb`",
                "write it like `deb https://apt.example.com $RELEASE main`",
            )
        } else {
            continue;
        };
        report
            .add(
                &rules::APT_SOURCE,
                span,
                format!("{fault}, so apt cannot use its sources"),
                help,
            )
            .fix(
                RELEASE_COMMANDS
                    .iter()
                    .find_map(|command| Fix::swap(span, command, "$RELEASE"))
                    .map(|fix| fix.safe(Proof::WakesNoHarm)),
            );
    }
}

fn names_deb822(entry: &Node) -> bool {
    entry
        .str_at("filename")
        .is_some_and(|name| name.ends_with(".sources"))
}

/// Each `$NAME`. `${NAME}` is more likely the mark of another template.
fn variables(text: &str) -> impl Iterator<Item = &str> {
    let names = text.split('$').skip(1).filter_map(|rest| {
        rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .next()
    });
    names.filter(|name| !name.is_empty())
}

pub fn several_in_one_item(boot: &Boot, report: &mut Report) {
    let is_harmless = LazyCell::new(|| boot.has_harmless("packages"));
    for step in boot.steps.iter().filter(|step| step.is_declared()) {
        let Action::Package(Package {
            name: Fact::Known(text, span),
            ..
        }) = &step.action
        else {
            continue;
        };
        let is_name = |word: &str| {
            word.starts_with(|c: char| c.is_ascii_lowercase()) && !word.contains(['(', '<', '>'])
        };
        if text.trim().contains(' ') && text.split_whitespace().all(is_name) {
            report
                .add(
                    &rules::PACKAGE_NAME,
                    span,
                    format!(
                        "{} is taken for the name of one package, and there is none",
                        quote(text)
                    ),
                    "make each name an item of the list",
                )
                .fix(as_items(text, span).map(|fix| fix.safe_if(*is_harmless, Proof::WakesNoHarm)));
        }
    }
}

/// The fix that makes an item of each name in an item without quotes.
fn as_items(text: &str, span: &Span) -> Option<Fix> {
    let names: Vec<&str> = text
        .split([' ', ','])
        .filter(|name| !name.is_empty())
        .collect();
    let before = span.source.span(span.line().start()..span.start());
    if span.bytes() != text.as_bytes() {
        return None;
    }
    let (last, others) = names.split_last()?;
    if before.text().trim_end().ends_with(['[', ',']) {
        return Some(Fix::replace(span, names.join(", ")));
    }
    if before.text().trim() != "-" {
        return None;
    }
    let dash = before.text().find("- ")?;
    let items: Vec<String> = others.iter().map(|name| format!("- {name}")).collect();
    let above = Fix::lines_before(&before.part(dash..dash), items.join("\n"));
    Some(above.and(Fix::replace(span, *last)))
}

pub fn keys_of_another_family(boot: &Boot, report: &mut Report) {
    let (Some(config), [image], true) =
        (boot.cloud_config(), &boot.images[..], boot.is_image_named())
    else {
        return;
    };
    let is_read_here = |(_, images): &&(&str, &[&str])| images.contains(&image.name);
    // A config for several families has the keys of each.
    let serves_several = FAMILY_KEYS[..4]
        .iter()
        .filter(is_read_here)
        .any(|(key, _)| config.get(key).is_some());
    for (key, _) in FAMILY_KEYS
        .iter()
        .filter(|row| !is_read_here(row) && !serves_several)
    {
        if let Some(entry) = config.node.entry(key) {
            report.add(
                &rules::IGNORED_SETTING,
                &entry.key.span,
                format!("cloud-init ignores `{key}` on {}", image.title),
                "remove it, and use this image's own setting",
            );
        }
    }
}

/// The zone of an offset such as `GMT+2`. In a zone's name the sign is the other way round.
fn by_offset(name: &str) -> Option<String> {
    let name = name.to_uppercase();
    let hours: i8 = name
        .strip_prefix("GMT")
        .or(name.strip_prefix("UTC"))?
        .parse()
        .ok()?;
    Some(format!("GMT{:+}", hours.checked_neg()?))
}

pub fn time_zone(boot: &Boot, report: &mut Report) {
    let Some(value) = boot
        .cloud_config()
        .and_then(|config| config.get("timezone"))
    else {
        return;
    };
    let Some(given) = value.as_str().filter(|text| !text.is_empty()) else {
        return;
    };
    let name = given
        .trim_start_matches("posix/")
        .trim_start_matches("right/");
    if text::has_word(TIME_ZONES, name)
        || template::is_placeholder(given)
        || matches!(name, "localtime" | "posixrules")
    {
        return;
    }
    let spelt = name.replace(' ', "_");
    let by_case = TIME_ZONES
        .lines()
        .find(|zone| zone.eq_ignore_ascii_case(&spelt));
    let by_city = || {
        let city = by_offset(&spelt).unwrap_or(spelt.clone());
        let is_meant = |zone: &&str| {
            zone.rsplit('/')
                .next()
                .is_some_and(|own| own.eq_ignore_ascii_case(&city))
        };
        TIME_ZONES.lines().find(is_meant)
    };
    let same = by_case.or_else(by_city);
    let near = same.or_else(|| wording::nearest(name, TIME_ZONES.lines()));
    let help = near.map_or(
        "use a name from `timedatectl list-timezones`".into(),
        |zone| format!("did you mean `{zone}`?"),
    );
    // The database gains a name now and then.
    let severity = if same.is_some() {
        Severity::Error
    } else {
        Severity::Warning
    };
    report
        .add(
            &rules::TIME_ZONE,
            &value.span,
            format!(
                "{} is no time zone, so the clock stays as it is",
                quote(given)
            ),
            help,
        )
        .fix(
            near.and_then(|zone| Fix::swap(&value.span, name, zone))
                .map(|fix| fix.safe_if(by_case.is_some(), Proof::WakesNoHarm)),
        )
        .severity(severity);
}
