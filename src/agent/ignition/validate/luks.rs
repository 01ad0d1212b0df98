//! Encrypted volumes.

use super::Check;
use crate::agent::ignition::{Spec, url};
use crate::syntax::doc::Node;
use crate::syntax::doc::json;

pub fn check(check: &mut Check, root: &Node) {
    for volume in root.items_at("storage.luks") {
        if volume.str_at("name").is_some_and(|name| name.contains('/')) {
            check.invalid(
                volume,
                "name",
                "cannot contain `/`",
                "use a plain name; the volume appears under `/dev/mapper/`",
            );
        }
        check.longest(volume, "label", 47);
        check.required_path(volume, "device", "an encrypted volume");
        volume
            .get("clevis")
            .into_iter()
            .for_each(|node| clevis(check, node));
        let uses_clevis = volume
            .get("clevis")
            .is_some_and(|node| has_stock_pin(node) || node.filled("custom.pin").is_some());
        if volume.is_true("cex.enabled")
            && (uses_clevis || volume.filled("keyFile.source").is_some())
        {
            check.conflict(
                volume,
                "cex.enabled",
                "`cex` cannot be combined with `clevis` or `keyFile`",
                "keep one way to unlock it",
            );
        }
    }
}

fn has_stock_pin(clevis: &Node) -> bool {
    !clevis.items_at("tang").is_empty()
        || clevis.is_true("tpm2")
        || clevis.int_at("threshold").is_some_and(|count| count != 0)
}

fn clevis(check: &mut Check, clevis: &Node) {
    let is_custom = if check.spec == Spec(2) {
        clevis.get("custom")
    } else {
        clevis.filled("custom.pin")
    }
    .is_some();
    if is_custom && has_stock_pin(clevis) {
        check.conflict(
            clevis,
            "custom",
            "`custom` cannot be combined with `tang`, `tpm2` or `threshold`",
            "keep one of the two",
        );
    }
    let is_used = |custom: &&Node| {
        custom.filled("pin").or(custom.filled("config")).is_some()
            || (check.spec >= Spec(3) && custom.is_true("needsNetwork"))
    };
    if let Some(custom) = clevis.get("custom").filter(is_used) {
        check.required(custom, "config", "a custom pin");
        if check
            .required(custom, "pin", "a custom pin")
            .is_some_and(|pin| !matches!(pin, "tpm2" | "tang" | "sss"))
            && check.spec < Spec(6)
        {
            check.invalid(
                custom,
                "pin",
                "must be tpm2, tang or sss",
                "use one of those, or spec 3.6.0",
            );
        }
    }
    for server in clevis.items_at("tang") {
        if check
            .required(server, "url", "a Tang server")
            .is_some_and(|address| !url::is_http(address))
        {
            check.invalid(
                server,
                "url",
                "must be an HTTP or HTTPS URL",
                "write it like `https://tang.example.com`",
            );
        }
        check.required(server, "thumbprint", "a Tang server");
        let advertisement = server.filled("advertisement").and_then(Node::known_content);
        if advertisement.is_some_and(|text| json::parse(&text).is_err()) {
            check.invalid(
                server,
                "advertisement",
                "is not JSON",
                "paste what the server returns at `/adv`",
            );
        }
    }
}
