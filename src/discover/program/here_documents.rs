//! The here-documents of a shell script that makes user-data.

use crate::discover::context::Context;
use crate::discover::signs;
use crate::discover::site::{Host, Site};
use crate::discover::text;
use crate::payload::{self, Kind};
use crate::source::Src;
use crate::syntax::codec::text::contains;
use crate::syntax::shell::{self, Dialect, Operator};

pub fn sites(source: &Src, context: &mut Context) -> Vec<Site> {
    let script = shell::parse(source, Dialect::Bash, &mut context.budget);
    let may_grow = contains(source.bytes(), ">>");
    let mut sites = Vec::new();
    for redirection in script
        .commands()
        .iter()
        .flat_map(|command| &command.redirections)
    {
        let Operator::HereDocument(number) = redirection.operator else {
            continue;
        };
        let (line, body) = (redirection.span.line(), &script.here_documents[number]);
        let text = body.text();
        let is_script = text.bytes().starts_with(b"#!/") && signs::names_user_data(&line.text());
        let is_butane =
            text.bytes().starts_with(b"variant:") && payload::kind_of(&text) == Kind::Butane;
        // There it is the image's own configuration.
        if contains(line.bytes(), "/etc/cloud/")
            || !(is_script || is_butane || signs::has_header_and_more(text.bytes()))
        {
            continue;
        }
        let text = text.with_missing_lines();
        sites.push(Site::of_text(
            Host::Program,
            &body.span,
            if may_grow {
                text::open_ended(&text)
            } else {
                text
            },
        ));
    }
    sites
}
