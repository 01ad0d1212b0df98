//! Templates: what could not be checked in them, and what stops cloud-init from rendering one.

use crate::agent::header;
use crate::diagnostic::{Fix, Report, rules};
use crate::payload::{Kind, Layer};
use crate::syntax::codec::text;
use crate::syntax::template::{self, Engine, Template};

const JINJA_LINE: &str = "## template: jinja";

pub fn templates(layer: &Layer, report: &mut Report) {
    match layer.template() {
        Some(template) => check(layer, template, report),
        None if is_renderable(layer) => unrendered_jinja(layer, report),
        None if layer.kind() == Kind::Wrapper
            && layer.children().is_empty()
            && layer.problems.is_empty() =>
        {
            let help = "check the instance, version or secret that you asked for";
            report.add(
                &rules::NO_PAYLOAD,
                // Its line may hold all of a Secret's values.
                &layer.source.span(0..0),
                "this output holds no user-data",
                help,
            );
        }
        None => {}
    }
}

fn is_renderable(layer: &Layer) -> bool {
    matches!(
        layer.kind(),
        Kind::CloudConfig | Kind::Script | Kind::Boothook
    )
}

fn check(layer: &Layer, template: &Template, report: &mut Report) {
    let content = layer.source.text().unwrap_or_default();
    let message = format!(
        "read as a {} template: placeholders may hold anything, and each branch is checked",
        template.engine.name()
    );
    report.add(
        &rules::TEMPLATE,
        &template.evidence,
        message,
        "check the rendered result too, to cover the values",
    );

    let header = header::type_of(content.as_bytes());
    let is_jinja = header == Some(header::JINJA) || template.engine == Engine::CloudInit;
    report.append(template.problems.clone());
    if let Some((span, cause)) = &template.undecided {
        let message = format!("this template cannot be checked in full without rendering: {cause}");
        report.add(
            &rules::UNDECIDED,
            span,
            message,
            "render it, and check the result",
        );
    }
    if is_jinja && header.is_some() {
        header_line(layer, content, report);
    }
}

fn header_line(layer: &Layer, content: &str, report: &mut Report) {
    let span = layer.source.first_line();
    if content[..span.start()].contains('\n') {
        let message = "`## template: jinja` must be line 1, or cloud-init drops the part";
        report.add(
            &rules::JINJA,
            &span,
            message,
            "remove the blank lines before it",
        );
    } else if !is_renderable(layer) && layer.kind() != Kind::Unknown {
        let message = format!(
            "cloud-init cannot render a {} from jinja",
            layer.kind().name()
        );
        report.add(
            &rules::JINJA,
            &span,
            message,
            "make each entry a template of its own",
        );
    }
}

fn unrendered_jinja(layer: &Layer, report: &mut Report) {
    let content = layer.source.text().unwrap_or_default();
    let mut first_lines = text::lines(content).take(4);
    let late_header =
        first_lines.find(|(_, line)| line.trim_end().eq_ignore_ascii_case(JINJA_LINE));
    let late_header = late_header.map(|(start, line)| start..start + line.len());
    let has_late_header = late_header.is_some();
    let Some(range) = late_header.or_else(|| template::instance_data_marker(content)) else {
        return;
    };
    let span = layer.source.span(range);
    let line = &content[layer.source.line(span.position().0)];
    // A value that is a template of its own, such as `final_message`, or a query, is rendered later.
    let is_rendered_later =
        content[..span.start()].contains(JINJA_LINE) || line.contains("cloud-init query");
    if !is_rendered_later && !line.trim_start().starts_with("# ") {
        let message = "this jinja is never rendered, so the braces reach the guest as they are";
        let help = "make `## template: jinja` the very first line, above the other header";
        let mut fix = Fix::lines_before(&layer.source.first_line(), JINJA_LINE);
        if has_late_header {
            fix = fix.and(Fix::remove_line(&span));
        }
        report
            .add(&rules::JINJA_NOT_RENDERED, &span, message, help)
            .fix(fix);
    }
}
