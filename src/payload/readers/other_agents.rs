//! The formats of agents other than cloud-init and Ignition.

use crate::diagnostic::rules;
use crate::payload::kind::Foreign;
use crate::payload::layer::Body;
use crate::payload::opening::Opening;
use crate::syntax::doc::yaml::{self, Dialect};
use crate::syntax::doc::{Node, toml};
use crate::syntax::template::{self, Reading};

/// `json` is the document, where telling the kind took parsing it.
pub fn read(format: Foreign, opening: &mut Opening, json: Option<Node>) -> Body {
    let reading = match (format, json) {
        (_, Some(root)) => Reading::of(root),
        (Foreign::Autoinstall, _) => opening.read_yaml(Dialect::PyYaml),
        (Foreign::NodeConfig | Foreign::Ec2Launch, _) => go_yaml(opening),
        (Foreign::Bottlerocket, _) => bottlerocket(opening),
        _ => Reading::default(),
    };
    Body::Foreign(format, reading)
}

/// Go's readers type scalars as PyYAML does, but take tabs and further documents. What only PyYAML refuses is not read.
fn go_yaml(opening: &mut Opening) -> Reading {
    let is_beyond_pyyaml = yaml::parse(opening.source, Dialect::PyYaml, opening.budget).is_err()
        && yaml::parse_all(opening.source, Dialect::Go, opening.budget)
            .fault
            .is_none();
    let is_format_string = opening
        .source
        .text()
        .is_some_and(|text| text.lines().any(|line| line.ends_with(" %s")));
    if is_beyond_pyyaml || is_format_string {
        return Reading::default();
    }
    opening.read_yaml(Dialect::PyYaml)
}

fn bottlerocket(opening: &mut Opening) -> Reading {
    let source = opening.source;
    let fault = match toml::parse(source) {
        Ok(root) => {
            return match opening.budget.spend_values(root.size()) {
                Ok(()) => Reading::of(root),
                Err(limit) => {
                    opening.over(limit);
                    Reading::default()
                }
            };
        }
        Err(fault) => fault,
    };
    let is_template =
        !source.holes().is_empty() || source.text().is_some_and(template::holds_marker);
    if !is_template {
        let message = format!("this is not TOML, so the boot stops: {}", fault.message);
        opening.problems.add(
            &rules::BOTTLEROCKET_TOML,
            &source.span(fault.range),
            message,
            fault.help,
        );
    }
    Reading::default()
}
