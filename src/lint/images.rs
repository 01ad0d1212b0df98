//! Payloads that the guest's image cannot read at all.

use super::context::Context;
use crate::diagnostic::{Report, rules};
use crate::payload::provider::Agent;
use crate::payload::{Foreign, Kind, Layer};

pub fn check(payload: &Layer, context: &Context, report: &mut Report) {
    let (guests, layer) = (context.options.guests, payload.opened());
    let Some(image) = guests.image else {
        return;
    };
    let here = layer.source.first_line();
    match layer.kind() {
        Kind::CloudConfig | Kind::Script
            if image.reads_only_ignition
                && (layer.kind() == Kind::CloudConfig || guests.launch.names_image) =>
        {
            let message = format!(
                "{} has Ignition and no cloud-init, so it refuses this and the boot stops",
                image.title
            );
            report.add(
                &rules::WRONG_IMAGE,
                &here,
                message,
                "make an Ignition config of it, with `userdata convert --to butane`",
            );
        }
        // `--image` speaks for a whole repository, which may hold configs for both agents.
        Kind::Ignition
            if guests.is_stock(Agent::CloudInit)
                && guests.launch.names_image
                && image.name != "suse" =>
        {
            let message = format!(
                "{} has cloud-init and no Ignition, so it ignores this",
                image.title
            );
            report.add(
                &rules::WRONG_IMAGE,
                &here,
                message,
                "write a cloud-config, or use an image such as Fedora CoreOS or Flatcar",
            );
        }
        Kind::Foreign(Foreign::IgnitionSpec2) if image.name == "fcos" => {
            let message = "this is spec 2, and Fedora CoreOS reads only spec 3, so the boot stops";
            report.add(
                &rules::WRONG_IMAGE,
                &here,
                message,
                "translate it, with `userdata convert --to butane` and `userdata pack`",
            );
        }
        _ => {}
    }
}
