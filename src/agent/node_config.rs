//! The NodeConfig of EKS, as nodeadm reads it in mid-2026.

use super::schema::{Reader, SchemaFile, is_unfilled};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Report, rules};
use crate::source::Src;
use crate::syntax::codec::{base64, text};
use crate::syntax::doc::Node;
use crate::syntax::template;

const BOOTSTRAP: &str = "/etc/eks/bootstrap.sh";
const CLUSTER_FIELDS: [&str; 4] = ["name", "apiServerEndpoint", "certificateAuthority", "cidr"];

static NODEADM: Reader = Reader {
    schema: SchemaFile::new(include_str!("schema/definitions/node-config.json")),
    unknown: &rules::NODE_CONFIG_KEY,
    on_unknown: "nodeadm passes over it",
    invalid: &rules::NODE_CONFIG_INVALID,
    on_invalid: "nodeadm stops and the node never joins",
    is_lenient: true,
};

/// Whether the first object of a text is one, as opposed to an object that holds one.
pub fn is_first_object(bytes: &[u8]) -> bool {
    memchr::memmem::find(bytes, b"apiVersion")
        .is_some_and(|at| text::contains(&bytes[at..bytes.len().min(at + 32)], "node.eks.aws"))
}

pub fn check(root: &Node, report: &mut Report) {
    NODEADM.check("root", "NodeConfig", root, report);
    let Some(authority) = root
        .at("spec.cluster.certificateAuthority")
        .filter(|node| !is_unfilled(node))
    else {
        return;
    };
    let is_wrong = |text: &str| {
        !template::is_placeholder_for_data(text)
            && base64::decode_strict(text.replace(['\r', '\n'], "").as_bytes()).is_none()
    };
    if authority.as_str().is_some_and(is_wrong) {
        let help = "write `certificateAuthority.data` as `aws eks describe-cluster` gives it";
        NODEADM.refuse(
            authority,
            "`certificateAuthority` is not base64",
            help,
            report,
        );
    }
}

/// `configs` are all that nodeadm merges. Where none describes the cluster, EKS or Karpenter adds one that does.
pub fn check_cluster(configs: &[&Node], report: &mut Report) {
    let is_open = |node: &Node| node.is_unknown() || node.is_open();
    if configs.iter().any(|root| {
        is_open(root)
            || ["spec", "spec.cluster"]
                .iter()
                .any(|path| root.at(path).is_some_and(is_open))
    }) {
        return;
    }
    let clusters: Vec<&Node> = configs
        .iter()
        .filter_map(|root| root.at("spec.cluster"))
        .collect();
    let Some(describing) = clusters
        .iter()
        .find_map(|cluster| cluster.entry("apiServerEndpoint"))
    else {
        return;
    };
    let outpost = clusters
        .iter()
        .any(|cluster| cluster.is_true("enableOutpost"))
        .then_some("id");
    for key in CLUSTER_FIELDS.into_iter().chain(outpost) {
        if clusters.iter().all(|cluster| cluster.filled(key).is_none()) {
            let message = format!(
                "no NodeConfig here gives the cluster's `{key}`, and nodeadm stops without it"
            );
            report.add(
                &rules::NODE_CONFIG_CLUSTER,
                &describing.key.span,
                message,
                format!("add `{key}` to `spec.cluster`"),
            );
        }
    }
}

/// `script` runs on AL2023. An indented call may stand under a test of the image.
pub fn check_bootstrap(script: &Src, report: &mut Report) {
    let lines = || text::lines(script.text().unwrap_or_default());
    let is_replaced = lines().any(|(_, line)| {
        line.split_once(BOOTSTRAP)
            .is_some_and(|(before, _)| before.contains('>'))
    });
    if is_replaced {
        return;
    }
    let calls = lines().filter(|(_, line)| line.trim_start_matches("sudo ").starts_with(BOOTSTRAP));
    for (start, line) in calls {
        let message = format!(
            "on AL2023, {} only prints an error and exits 1",
            quote(BOOTSTRAP)
        );
        let help = "remove the call, and give its settings to nodeadm in a NodeConfig";
        report.add(
            &rules::NODE_CONFIG_BOOTSTRAP,
            &script.span(start..start + line.trim_end().len()),
            message,
            help,
        );
    }
}
