//! `## template: jinja`, rendered by minijinja as cloud-init renders it with Jinja.
//!
//! What depends on the instance is not known here. Before rendering, each such expression is replaced by one that
//! gives a hole, or that picks an arm. The template is then rendered once for each arm.

mod engine;
mod instance;
mod mistakes;
mod plan;
mod tags;

pub use instance::Instance;

use super::Variant;
use super::each_arm::{Choice, EachArm};
use crate::diagnostic::{Report, rules};
use crate::source::{Span, Src};
use engine::{Picks, Rendering};
use plan::Plan;

const MOST_BYTES: usize = 16 << 20;
const RAW: &str =
    "correct the tag, or wrap text that is not jinja in `{% raw %}` and `{% endraw %}`";

#[derive(Default)]
pub struct Rendered {
    pub variants: Vec<Variant>,
    /// The outermost blocks that the instance decides on.
    pub blocks: Vec<Span>,
    pub problems: Report,
    /// A place that could not be rendered here, and why.
    pub undecided: Option<(Span, String)>,
}

pub fn render(source: &Src, instance: Option<&Instance>) -> Rendered {
    // cloud-init takes the first line off.
    let body = source.span(
        memchr::memchr(b'\n', source.bytes()).map_or(source.len(), |end| end + 1)..source.len(),
    );
    let mut rendered = Rendered::default();
    let Some(text) = source.text().map(|text| &text[body.start()..]) else {
        return rendered;
    };
    if let Err(error) = engine::compile(text) {
        rendered.refuse(&error, body.part(error.range().unwrap_or_default()));
        return rendered;
    }
    let tags = tags::of(text);
    let plan = Plan::new(&tags, &body, instance);
    mistakes::check(&tags, &plan, &body, instance, &mut rendered.problems);
    rendered.blocks = plan
        .blocks
        .iter()
        .map(|range| body.part(range.clone()))
        .collect();
    rendered.each_arm(&plan, &body, instance);
    rendered
}

impl Rendered {
    fn refuse(&mut self, error: &minijinja::Error, span: Span) {
        let cause = error
            .detail()
            .map_or_else(|| error.kind().to_string(), str::to_owned);
        // The engine notices an open comment only at the end of the text.
        let closed = memchr::memmem::rfind(span.source.bytes(), b"#}").unwrap_or(0);
        let opening = memchr::memmem::find(&span.source.bytes()[closed..], b"{#")
            .filter(|_| cause.contains("end of comment"));
        let span = opening.map_or(span.clone(), |at| {
            span.source.span(closed + at..closed + at + 2)
        });
        let line = span.source.span(span.source.line(span.position().0));
        // Terraform may fill in a part of the tag first.
        let is_open = line.touches_hole() || span.source.bytes()[span.start()..].starts_with(b"${");
        let is_our_limit = cause.contains("recursion") || cause.contains("limit");
        match error.kind() {
            // minijinja lacks some of what Jinja has, so only these two kinds prove anything.
            minijinja::ErrorKind::SyntaxError if !is_open && !is_our_limit => {
                let help = if cause.contains("elseif") || cause.contains("elsif") {
                    "write `elif`"
                } else {
                    RAW
                };
                self.problems.add(
                    &rules::JINJA,
                    &span,
                    format!("this is not jinja ({cause}), so cloud-init drops this part"),
                    help,
                );
            }
            minijinja::ErrorKind::UndefinedError => {
                let found = self.problems.add(
                    &rules::JINJA,
                    &span,
                    "this uses a value that is not defined, so cloud-init drops this part",
                    "correct the name, or test it with `is defined` first",
                );
                found.likely();
            }
            _ => drop(self.undecided.get_or_insert((span, cause))),
        }
    }

    fn each_arm(&mut self, plan: &Plan, body: &Span, instance: Option<&Instance>) {
        let (mut arms, mut next, mut bytes) = (EachArm::default(), Some(Picks::new()), 0);
        while bytes < MOST_BYTES
            && let Some(picks) = next.take()
        {
            let Rendering {
                result,
                met,
                lacking,
            } = engine::render(plan, body, instance, picks);
            for range in lacking
                .into_iter()
                .filter_map(|number| plan.lacking.get(number))
            {
                mistakes::lacking(&body.part(range.clone()), &mut self.problems);
            }
            bytes += body.range().len();
            let choice = |&(condition, arm): &(usize, usize)| Choice {
                condition,
                arm,
                arms: plan.choices[condition].arms(),
            };
            next = arms.after(&Vec::from_iter(met.iter().map(choice)));
            match result {
                Ok(text) => {
                    bytes += text.len();
                    self.variants.push(Variant {
                        text,
                        is_certain: met
                            .iter()
                            .filter(|(choice, _)| plan.choices[*choice].is_opaque())
                            .count()
                            <= 1,
                    });
                }
                Err(error) => self.refuse(
                    &error,
                    body.part(plan.original(error.range().unwrap_or_default())),
                ),
            }
        }
        if arms.has_arms_left() {
            self.undecided = Some((body.part(0..0), "it has too many branches".into()));
        }
    }
}
