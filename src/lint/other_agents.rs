//! EKS's nodeadm, Bottlerocket and the agents of Windows.

use super::context::Context;
use super::{autoinstall, cloud_config};
use crate::agent::{bottlerocket, node_config, windows};
use crate::diagnostic::{Report, rules};
use crate::payload::{Delivered, Foreign, Kind, Layer};
use crate::syntax::doc::Node;

pub fn layer(layer: &Layer, format: Foreign, context: &Context, report: &mut Report) {
    let check: fn(&Node, &mut Report) = match format {
        Foreign::NodeConfig => node_config::check,
        Foreign::Bottlerocket => bottlerocket::check,
        Foreign::Ec2Launch => windows::check_tasks,
        Foreign::Autoinstall => return autoinstall::on_the_medium(layer, context, report),
        // In MIME, cloudbase-init goes by the part's type and name.
        Foreign::WindowsScript if layer.declared().is_none() => {
            return windows::check_script(&layer.source, report);
        }
        Foreign::WindowsScript | Foreign::IgnitionSpec2 | Foreign::Butane => return,
    };
    for document in layer.documents() {
        check(&document.root, report);
    }
}

pub fn for_cloudbase_init(layer: &Layer, report: &mut Report) {
    for config in cloud_config::mappings(layer, report) {
        windows::check_cloud_config(config, report);
    }
}

/// The parts of one EKS node's payload.
pub fn eks_node(parts: &[Delivered], context: &Context, report: &mut Report) {
    let layers = || parts.iter().map(|part| part.layer);
    let configs: Vec<&Layer> = layers()
        .filter(|layer| layer.kind() == Kind::NODE_CONFIG)
        .collect();
    if configs.is_empty() || layers().any(Layer::has_branches) {
        return;
    }
    for script in layers().filter(|layer| layer.kind() == Kind::Script) {
        node_config::check_bootstrap(&script.source, report);
    }
    let documents: Option<Vec<&Node>> = configs.iter().map(|layer| layer.document()).collect();
    // Whatever adds a part may add the cluster's details.
    if !context.options.has_unknown_parts
        && !context.options.guests.is_managed_node
        && let Some(documents) = documents
    {
        node_config::check_cluster(&documents, report);
    }
}

pub fn gzip_for_windows(payload: &Layer, context: &Context, report: &mut Report) {
    let inner = payload.opened();
    let is_for_ec2launch = match inner.kind() {
        Kind::Foreign(Foreign::Ec2Launch) => true,
        Kind::Foreign(Foreign::WindowsScript) => {
            context
                .options
                .provider
                .is_some_and(|provider| provider.is_ec2())
                && windows::has_tags(inner.source.bytes())
        }
        _ => false,
    };
    if is_for_ec2launch && payload.shipped().kind() == Kind::Gzip {
        report
            .add(
                &rules::WINDOWS_GZIP,
                &payload.raw().span(0..0),
                windows::NO_GZIP,
                "send it uncompressed",
            )
            // An image may have cloudbase-init even there.
            .likely_if(inner.kind() != Kind::Foreign(Foreign::Ec2Launch));
    }
}
