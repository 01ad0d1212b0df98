//! Karpenter's `EC2NodeClass`, whose `userData` is wrapped as the image's family needs it.

use crate::agent::{header, node_config, windows};
use crate::boot::{Guests, Image};
use crate::diagnostic::rules;
use crate::discover::context::Context;
use crate::discover::site::{Host, Site, SitePart};
use crate::discover::text;
use crate::payload::{self, Kind};
use crate::source::Src;
use crate::syntax::doc::Node;
use crate::syntax::doc::yaml::{self, Dialect};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    AmazonLinux2,
    AmazonLinux2023,
    Bottlerocket,
    Windows,
    /// Nothing is added.
    Custom,
    Unknown,
}

impl Family {
    fn of(class: &Node) -> Self {
        let alias = || {
            class
                .items_at("spec.amiSelectorTerms")
                .iter()
                .find_map(|term| term.str_at("alias"))
        };
        let name = class
            .str_at("spec.amiFamily")
            .or_else(alias)
            .unwrap_or_default()
            .to_lowercase();
        match name.split('@').next().unwrap_or_default() {
            "al2" => Self::AmazonLinux2,
            "al2023" => Self::AmazonLinux2023,
            "bottlerocket" => Self::Bottlerocket,
            "custom" => Self::Custom,
            name if name.starts_with("windows") => Self::Windows,
            _ => Self::Unknown,
        }
    }

    fn guests(self) -> Guests {
        let image = match self {
            Self::AmazonLinux2 | Self::AmazonLinux2023 => "amazon-linux",
            Self::Bottlerocket => "bottlerocket",
            Self::Windows => "windows",
            Self::Custom => return Guests::default(),
            Self::Unknown => return Guests::managed_nodes(),
        };
        // EKS's images have more installed than Amazon's own.
        Guests {
            image: Image::named(image).ok(),
            is_own_build: true,
            ..Guests::managed_nodes()
        }
    }
}

pub fn site(class: &Node, context: &mut Context) -> Option<Site> {
    let value = class.filled("spec.userData")?;
    let (family, text) = (
        Family::of(class),
        value
            .content()
            .unwrap_or_else(|| text::unknown(&value.span)),
    );
    let kind = payload::kind_of(&text);
    if let Some((message, help)) = mistake(family, kind, &text, context) {
        context
            .problems
            .add(&rules::HOST_NOT_READ, &value.span, message, help);
    }
    if family == Family::AmazonLinux2023 {
        node_config::check_bootstrap(&text, &mut context.problems);
    }
    let part = match (family, kind) {
        (Family::AmazonLinux2 | Family::AmazonLinux2023, Kind::Unknown) => SitePart::script(text),
        (Family::Windows, Kind::Unknown) => {
            let [opening, closing] = ["<powershell>\n", "\n</powershell>\n"]
                .map(|tag| text::filled(tag, &text.span(0..0)).whole());
            text::joined(
                &text.whole(),
                [opening, text.whole(), closing],
                &mut context.budget,
            )
            .into()
        }
        _ => text.into(),
    };
    let site = Site::new(Host::Kubernetes, &value.span, vec![part])
        .on("aws")
        .for_guests(family.guests());
    Some(if family == Family::Unknown && kind == Kind::Unknown {
        site.passed_on()
    } else {
        site
    })
}

fn mistake(
    family: Family,
    kind: Kind,
    text: &Src,
    context: &mut Context,
) -> Option<(&'static str, &'static str)> {
    let mut is_mapping = || {
        text.holes().is_empty()
            && yaml::parse(text, Dialect::Go, &mut context.budget)
                .is_ok_and(|document| document.root.is_map())
    };
    Some(match (family, kind) {
        (Family::AmazonLinux2023, Kind::CloudConfig) if header::type_of(text.bytes()).is_some() => {
            (
                "on AL2023 Karpenter labels any bare YAML a NodeConfig, so this cloud-config is never applied",
                "make it a `text/cloud-config` part of a MIME message",
            )
        }
        (Family::AmazonLinux2023, Kind::Script) if is_mapping() => (
            "this script also reads as a YAML mapping, which Karpenter labels a NodeConfig on AL2023, so it never runs",
            "make it a `text/x-shellscript` part of a MIME message",
        ),
        (Family::AmazonLinux2, Kind::NODE_CONFIG) => (
            "AL2 has no nodeadm, and Karpenter labels this NodeConfig a script",
            "use the family AL2023, or set these values under `spec.kubelet`",
        ),
        (
            Family::Bottlerocket,
            Kind::Script | Kind::CloudConfig | Kind::Mime | Kind::NODE_CONFIG,
        ) => (
            "for Bottlerocket, Karpenter reads this as TOML, and launches nothing if that fails",
            "write Bottlerocket's settings, or use a family that runs scripts",
        ),
        (Family::Windows, _) if windows::has_tags(text.bytes()) => (
            "Karpenter puts this between `<powershell>` tags itself, so the tags here end the script before its bootstrap",
            "remove the tags",
        ),
        _ => return None,
    })
}
