//! What cannot, or should not, go into a payload.

use crate::diagnostic::{Report, rules};
use crate::payload::compress::Target;
use crate::payload::{Foreign, Kind, Layer};
use crate::syntax::template::Engine;

/// Reports what should not be packed, and tells whether it can be at all.
pub fn is_packable(layer: &Layer, target: &Target, report: &mut Report) -> bool {
    unrendered(layer, target, report);
    let (message, help) = match layer.kind() {
        Kind::OTHER_BUTANE => (
            "only the `butane` program translates this variant or version",
            format!(
                "run `butane --strict {} -o config.ign`, and pack the result",
                layer.source.file()
            ),
        ),
        Kind::NetworkConfig => (
            "network-config is not user-data",
            "give it to the platform as network-config".into(),
        ),
        Kind::Lxd | Kind::Profile => (
            "an LXD profile is not user-data",
            "take a key out with `userdata unpack --part`".into(),
        ),
        Kind::Butane => {
            return layer.template().is_none()
                && !layer.configs().is_empty()
                && !layer.problems.has_errors();
        }
        _ => return true,
    };
    report.add(
        &rules::CANNOT_COMBINE,
        &layer.source.first_line(),
        message,
        help,
    );
    false
}

pub fn refuse_mime(layer: &Layer, report: &mut Report) {
    if layer.is_only_read_bare() {
        let message = format!(
            "this is {}, whose agent does not read MIME",
            layer.kind().name()
        );
        let help = if layer.kind() == Kind::Foreign(Foreign::WindowsScript) {
            "pack it by itself; for cloudbase-init, which reads typed parts, give it as `FILE:x-shellscript`"
        } else {
            "pack it by itself, without `--mime`"
        };
        report.add(
            &rules::CANNOT_COMBINE,
            &layer.source.first_line(),
            message,
            help,
        );
    }
}

fn unrendered(layer: &Layer, target: &Target, report: &mut Report) {
    let Some(template) = layer.template() else {
        return;
    };
    // Heat's `str_replace` works on the packed text.
    let is_for_heat = template.engine == Engine::Substitution && target.is_through_heat();
    if template.engine == Engine::CloudInit || is_for_heat {
        return;
    }
    let message = format!(
        "this is a {} template, and nothing at boot fills it in",
        template.engine.name()
    );
    let help = match template.engine {
        Engine::Terraform => "give its variables with `--var`, or render it first",
        _ => {
            "render it first; if something fills in the packed text, pass `--allow template/unrendered`"
        }
    };
    report.add(&rules::UNRENDERED, &template.evidence, message, help);
}
