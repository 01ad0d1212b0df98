//! Which guest a site is for, by what stands beside it and by its own text.

use crate::agent::vendors;
use crate::boot::{Guests, Image, Launch, Processor};
use crate::payload::{Kind, Layer};
use crate::syntax::codec::text::has_word;
use crate::syntax::doc::Node;

/// The words of an image's name that stand for each of ours, without their digits. An earlier row wins.
const FAMILIES: [(&str, &str); 12] = [
    (
        "windows",
        "windows windowsserver microsoftwindowsserver microsoftwindowsdesktop win",
    ),
    ("bottlerocket", "bottlerocket"),
    ("flatcar", "flatcar"),
    ("rhcos", "rhcos"),
    ("fcos", "fcos fedoracoreos"),
    ("ubuntu", "ubuntu ubuntuserver bionic focal jammy noble"),
    ("debian", "debian buster bullseye bookworm trixie"),
    ("amazon-linux", "amzn al amazonlinux"),
    ("rhel", "rhel centos rocky rockylinux almalinux"),
    ("fedora", "fedora"),
    ("suse", "sles opensuse suse"),
    ("alpine", "alpine"),
];
/// The other words that vendors put in the names of their own images.
const VENDORS_WORDS: &str = "x amd arm aarch v sp p gen gp hvm ssd ebs ami amazon aws service linux latest kernel default \
    minimal images image server lts canonical com stable current id os cloud projects global family cloudimg img qcow \
    generic genericcloud daily stream leap base resolve ssm";

/// `reference` is an image's name, a filter for it, or the path of a parameter that holds its id.
pub fn of_image(reference: &str) -> Guests {
    // CoreOS alone is Container Linux, which had another agent.
    let lower_case = reference
        .to_lowercase()
        .replace("fedora-coreos", "fedoracoreos");
    let words = Vec::from_iter(
        lower_case
            .split(|c: char| !c.is_ascii_alphabetic())
            .filter(|word| !word.is_empty()),
    );
    let has_any = |names: &str| words.iter().any(|word| has_word(names, word));
    // A name that no maker uses. An id or a hole says nothing.
    let unknown = Guests {
        is_own_build: !lower_case.starts_with("ami-") && words.iter().any(|word| word.len() > 3),
        ..Guests::default()
    };
    let Some((family, names)) = FAMILIES.iter().find(|(_, names)| has_any(names)) else {
        return unknown;
    };
    // Too short to mean much without a number.
    let is_only_short_words = !words
        .iter()
        .any(|word| word.len() > 3 && has_word(names, word));
    if is_only_short_words
        && !["al2", "win1", "win2"]
            .iter()
            .any(|name| lower_case.contains(name))
    {
        return unknown;
    }
    let is_vendors = |word: &&str| has_word(names, word) || has_word(VENDORS_WORDS, word);
    Guests {
        is_own_build: !words.iter().all(is_vendors),
        launch: Launch {
            names_image: true,
            prefers_metadata_token: ["al2023", "ubuntu-noble"]
                .iter()
                .any(|name| lower_case.contains(name)),
            ..Launch::default()
        },
        ..Guests::of(
            Image::named(if lower_case.contains("al2023") {
                "amazon-linux-2023"
            } else {
                family
            })
            .ok(),
        )
    }
}

/// `tokens` is EC2's setting for its metadata service, with `None` where it is left out.
pub fn on_ec2(guests: Guests, instance_type: Option<&str>, tokens: Option<&str>) -> Guests {
    let needs_metadata_token = tokens.map_or(guests.launch.prefers_metadata_token, |tokens| {
        tokens == "required"
    });
    Guests {
        launch: Launch {
            needs_metadata_token,
            processor: instance_type.and_then(processor_of),
            ..guests.launch
        },
        ..guests
    }
}

/// In a name such as `m7gd.large`, a `g` after the generation stands for Graviton.
fn processor_of(instance_type: &str) -> Option<Processor> {
    let (family, _) = instance_type
        .split_once('.')
        .filter(|(family, _)| !family.starts_with("mac"))?;
    let (_, options) = family.rsplit_once(|c: char| c.is_ascii_digit())?;
    Some(if options.starts_with('g') || family == "a1" {
        Processor::Arm
    } else {
        Processor::X86
    })
}

/// What holds of a text that all these use.
pub fn in_common(all: impl IntoIterator<Item = Guests>) -> Guests {
    let name = |guests: &Guests| guests.image.map(|image| image.name);
    let both = |one: Guests, other: Guests| Guests {
        image: if name(&one) == name(&other) {
            one.image
        } else {
            None
        },
        is_own_build: one.is_own_build || other.is_own_build,
        launch: if one.launch == other.launch {
            one.launch
        } else {
            Launch::default()
        },
        ..one
    };
    all.into_iter().reduce(both).unwrap_or_default()
}

/// `known`, with the image that a payload's own text gives away where none is known.
pub fn with_text(known: Guests, payload: &Layer) -> Guests {
    let configs = payload
        .all()
        .into_iter()
        .filter(|layer| layer.kind() == Kind::CloudConfig);
    let mut documents = configs.filter_map(Layer::document);
    if known.image.is_some() || !documents.any(is_for_windows) {
        return known;
    }
    Guests {
        image: Image::named("windows").ok(),
        ..known
    }
}

/// An appliance gives itself away by the keys that it adds. They are looked for in the text, which may be no YAML to us.
pub fn with_added_keys(known: Guests, payload: &Layer) -> Guests {
    let has_added_key = |config: &Layer| {
        let lines = Vec::from_iter(config.source.text().unwrap_or_default().lines());
        lines.windows(2).any(|pair| {
            let key = pair[0].trim_end().strip_suffix(':').unwrap_or(" ");
            let is_name = key
                .bytes()
                .all(|byte| byte.is_ascii_lowercase() || byte == b'_');
            let opens_mapping = pair[1].starts_with(' ')
                && !pair[1].trim_start().starts_with('-')
                && !pair[1].contains('&');
            is_name && opens_mapping && vendors::is_stranger(key)
        })
    };
    let mut configs = payload
        .all()
        .into_iter()
        .filter(|layer| layer.kind() == Kind::CloudConfig);
    Guests {
        has_own_modules: known.has_own_modules
            || (known.image.is_none() && configs.any(has_added_key)),
        ..known
    }
}

fn is_for_windows(config: &Node) -> bool {
    let has_drive_letter = |text: &str| matches!(text.as_bytes(), [letter, b':', b'\\' | b'/', ..] if letter.is_ascii_alphabetic());
    let is_windows_command = |text: &str| {
        let program = text.split(' ').next().unwrap_or_default().to_lowercase();
        has_drive_letter(text) || has_word("powershell powershell.exe cmd.exe netsh", &program)
    };
    let files = config
        .items_at("write_files")
        .iter()
        .chain(config.get("write_files"));
    files
        .filter_map(|file| file.str_at("path"))
        .any(has_drive_letter)
        || config
            .items_at("runcmd")
            .iter()
            .filter_map(Node::as_str)
            .any(is_windows_command)
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_images_name_gives_its_family_and_whether_it_is_stock() {
        for (reference, family, is_own_build) in [
            (
                "ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-amd64-server-*",
                Some("ubuntu"),
                false,
            ),
            (
                "/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64",
                Some("amazon-linux"),
                false,
            ),
            ("debian-cloud/debian-12", Some("debian"), false),
            ("ubuntu-22.04-docker", Some("ubuntu"), true),
            ("fedora-coreos-stable", Some("fcos"), false),
            ("CoreOS Stable", None, true),
            ("Windows Server 2022", Some("windows"), false),
            ("win-win-appliance", None, true),
            ("ami-0a1b2c", None, false),
        ] {
            let guests = super::of_image(reference);
            assert_eq!(
                (guests.image.map(|image| image.name), guests.is_own_build),
                (family, is_own_build),
                "{reference}"
            );
        }
    }
}
