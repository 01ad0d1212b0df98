//! Names of a CloudFormation template in its user-data: those that nothing fills in, and those of resources.

use crate::diagnostic::wording::{self, quote};
use crate::diagnostic::{Report, rules};
use crate::source::Src;
use crate::syntax::codec::text::contains;
use crate::syntax::doc::Node;

/// No more places of one kind are looked at.
const MOST_PLACES: usize = 200;

/// `text` is the user-data once CloudFormation's functions are done.
pub fn check(text: &Src, root: &Node, report: &mut Report) {
    let Some(content) = text.text().filter(|content| content.starts_with('#')) else {
        return;
    };
    unfilled(text, content, root, report);
    signals(text, content, root, report);
}

fn name_at(text: &str) -> &str {
    &text[..text
        .find(|c: char| !c.is_ascii_alphanumeric() && c != ':')
        .unwrap_or(text.len())]
}

fn is_in_a_comment(content: &str, at: usize) -> bool {
    content[..at]
        .rsplit('\n')
        .next()
        .is_some_and(|line| line.trim_start().starts_with('#'))
}

fn unfilled(text: &Src, content: &str, root: &Node, report: &mut Report) {
    for (at, _) in content.match_indices("${").take(MOST_PLACES) {
        let name = name_at(&content[at + 2..]);
        let span = text.span(at..at + name.len() + 3);
        let is_the_templates = name.starts_with("AWS::")
            || root
                .get("Parameters")
                .is_some_and(|all| all.get(name).is_some());
        // `${!name}` keeps it for the guest on purpose.
        let is_as_written = span.written().bytes() == span.bytes() && span.bytes().ends_with(b"}");
        if is_the_templates
            && is_as_written
            && !contains(text.bytes(), &format!("{name}="))
            && !is_in_a_comment(content, at)
        {
            let message = format!(
                "this text is not under `Fn::Sub`, so {} reaches the guest as it is",
                quote(&span.text())
            );
            report.add(
                &rules::HOST_UNFILLED,
                &span,
                message,
                "put the text under `Fn::Sub`",
            );
            return;
        }
    }
}

fn signals(text: &Src, content: &str, root: &Node, report: &mut Report) {
    let Some(resources) = root.get("Resources").filter(|all| {
        all.entries()
            .iter()
            .all(|entry| !entry.name().starts_with("Fn::"))
    }) else {
        return;
    };
    for (at, option) in content.match_indices("--resource ").take(MOST_PLACES) {
        let rest = content[at + option.len()..].trim_start_matches(' ');
        let (name, start) = (name_at(rest), content.len() - rest.len());
        let span = text.span(start..start + name.len());
        let command = content[..at]
            .rsplit_once("cfn-")
            .map_or("", |(_, command)| command);
        let is_its_option =
            !command.replace("\\\n", "").contains('\n') && !is_in_a_comment(content, at);
        let is_whole = rest[name.len()..]
            .chars()
            .next()
            .is_none_or(char::is_whitespace);
        if name.is_empty()
            || span.touches_hole()
            || !is_its_option
            || !is_whole
            || !(command.starts_with("signal ") || command.starts_with("init "))
        {
            continue;
        }
        let waits = |resource: &Node| {
            resource
                .get("CreationPolicy")
                .or(resource.get("UpdatePolicy"))
                .is_some()
        };
        let mut waiting = resources
            .entries()
            .iter()
            .filter(|entry| waits(&entry.value))
            .map(|entry| entry.name());
        let (message, help) = match (resources.get(name), waiting.next()) {
            (None, _) => {
                let near =
                    wording::nearest(name, resources.entries().iter().map(|entry| entry.name()));
                (
                    format!("this template has no resource {}", quote(name)),
                    near.map_or("write the resource's logical name".into(), |near| {
                        format!("did you mean `{near}`?")
                    }),
                )
            }
            (Some(named), Some(other))
                if command.starts_with("signal")
                    && !waits(named)
                    && named
                        .str_at("Type")
                        .is_some_and(|kind| kind.contains("Launch")) =>
            {
                (
                    format!("{} waits for no signal, so this one is lost", quote(name)),
                    format!("signal the resource with the `CreationPolicy`, such as `{other}`"),
                )
            }
            _ => continue,
        };
        report
            .add(&rules::HOST_VARIABLE, &span, message, help)
            .likely();
    }
}
