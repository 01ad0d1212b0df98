//! The value of one argument that takes user-data, and the mistakes in its encoding.

use super::evaluate::Evaluator;
use super::value::{Data, Members, Value};
use crate::diagnostic::wording::{grouped, quote};
use crate::diagnostic::{Fix, Report, Severity, rules};
use crate::discover::attributes::{Attribute, Wants};
use crate::discover::context::{AssembledPayload, Context};
use crate::discover::site::{Host, Site};
use crate::source::Span;

/// A value without the encodings around it.
struct Opened<'a> {
    plain: &'a Value,
    base64_layers: usize,
    is_gzip: bool,
}

impl<'a> Opened<'a> {
    fn of(value: &'a Value) -> Self {
        let mut opened = Self {
            plain: value,
            base64_layers: 0,
            is_gzip: false,
        };
        while let Data::Base64(inner) | Data::Gzip(inner) = &opened.plain.data {
            match opened.plain.data {
                Data::Gzip(_) => opened.is_gzip = true,
                _ => opened.base64_layers += 1,
            }
            opened.plain = inner;
        }
        opened
    }

    fn is_plain_text(&self) -> bool {
        matches!(self.plain.data, Data::Message(_))
            || matches!(
                self.plain.text().first_line().bytes(),
                [b'#' | b'<' | b'{', ..]
            )
    }

    fn mistake(&self, wants: Wants) -> Option<(&'static str, &'static str, Severity)> {
        Some(match wants {
            Wants::Base64 if self.base64_layers == 0 && self.is_plain_text() => (
                "this argument takes only base64, and this is plain text",
                "put it in `base64encode(…)`",
                Severity::Error,
            ),
            Wants::Text if self.base64_layers > 0 => (
                "this argument takes text, and nothing undoes base64 on the way to the guest",
                "give it the plain text; `cloudinit_config` does so with `gzip` and `base64_encode` set to false",
                Severity::Error,
            ),
            Wants::NoGzip if self.is_gzip => (
                "this argument is not meant for gzip",
                "use `user_data_base64`",
                Severity::Warning,
            ),
            _ if self.base64_layers > 1 => (
                "this is base64 twice over, and most guests do not undo the second layer",
                "remove one `base64encode`",
                Severity::Warning,
            ),
            _ => return None,
        })
    }
}

/// The fix of a call that stands in the argument itself. Anywhere else, its text may have other uses.
fn in_base64(call: &Span) -> Option<Fix> {
    let line = call.line();
    let is_argument = line.text().split_once('=').is_some_and(|(name, _)| {
        name.trim_end().ends_with("_data") || name.contains("_data_base64")
    }) && call.bytes().ends_with(b")");
    is_argument.then(|| Fix::replace(call, format!("base64encode({})", call.text())))
}

/// Whether a value shows by itself that it is a cloud-config, whatever takes it.
pub fn is_cloud_config(value: &Value) -> bool {
    let text = Opened::of(value).plain.text();
    let first = text.first_line();
    // As a key of `yamlencode`, the header comes out in quotes, and is none.
    (first.bytes().trim_ascii_end() == b"#cloud-config"
        || first.bytes().starts_with(b"\"#cloud-config\":"))
        && !text.bytes()[first.end()..].trim_ascii().is_empty()
}

/// On GCE and vSphere, a second key of the same map names the encoding, and the guest undoes only what it names.
pub fn check_encoding_key(
    name: &str,
    value: &Value,
    map: &Members,
    resource: &str,
    report: &mut Report,
) {
    let key = match name {
        "user-data" if resource.starts_with("google_compute_") => "user-data-encoding".into(),
        _ if name.starts_with("guestinfo.") => format!("{name}.encoding"),
        _ => return,
    };
    let named = match map.get(&key) {
        Some((_, given)) => given.known_text(),
        None => Some(String::new()),
    };
    let opened = Opened::of(value);
    let (Some(named), true) = (named, opened.is_plain_text()) else {
        return;
    };
    let has_any = |words: [&str; 2]| words.iter().any(|word| named.contains(word));
    // cloud-init opens gzip by itself, once it has the bytes. On vSphere it never has them.
    let is_gzip_named = has_any(["gz+", "gzip"]) || !name.starts_with("guestinfo.");
    let wanted = if opened.is_gzip && name.starts_with("guestinfo.") {
        "gzip+base64"
    } else {
        "base64"
    };
    let (message, help) = match (opened.base64_layers > 0, has_any(["base64", "b64"])) {
        (true, true) if is_gzip_named || !opened.is_gzip => return,
        (false, false) => return,
        (true, _) => (
            format!("this is {wanted}, and the guest undoes only the encoding that `{key}` names"),
            format!("set `{key}` to `{wanted}`"),
        ),
        (false, true) => (
            format!("this is plain text, and `{key}` says that it is base64"),
            format!("remove `{key}`, or put this in `base64encode(…)`"),
        ),
    };
    // An image may have an agent of its own.
    report
        .add(&rules::HOST_ENCODING, &value.span, message, help)
        .likely();
}

/// An absolute path may be that of a script in the image.
fn is_own_file(path: &str, context: &Context) -> bool {
    !path.starts_with('/') && !path.contains(char::is_whitespace) && context.open(path).is_some()
}

/// `None` for nothing, and for a message whose parts are checked where they are written.
pub fn site(value: &Value, attribute: &Attribute, evaluator: &mut Evaluator) -> Option<Site> {
    let opened = Opened::of(value);
    let plain = opened.plain;
    if plain.is_hollow()
        || matches!(
            plain.data,
            Data::Bool(_) | Data::Number(_) | Data::Either(..) | Data::Elsewhere
        )
    {
        return None;
    }
    let is_guess = evaluator.choices.any_made();
    let context = &mut evaluator.context;
    // No condition in the parts of a message changes how the whole is encoded.
    let is_only_a_reference = matches!(plain.data, Data::Message(_))
        && value
            .span
            .line()
            .text()
            .split_once('=')
            .is_some_and(|(name, rest)| {
                name.trim().ends_with("data") && rest.trim() == value.span.text()
            });
    if (!is_guess || is_only_a_reference)
        && (attribute.provider.is_some() || attribute.wants == Wants::Text)
        && let Some((message, help, severity)) = opened.mistake(attribute.wants)
    {
        context
            .problems
            .add(&rules::HOST_ENCODING, &value.span, message, help)
            .fix_if(opened.base64_layers == 0, in_base64(&value.span))
            .severity(severity);
    }
    if !is_guess && let Data::Missing(path) = &plain.data {
        context.problems.add(
            &rules::HOST_FILE,
            &value.span,
            format!("{} is not there, so the plan fails", quote(path)),
            "correct the path, or make the file before the plan",
        );
    }
    if attribute.is_startup_script
        && let Some(path) = plain.known_text()
        && is_own_file(&path, context)
    {
        context.problems.add(
            &rules::HOST_NOT_READ,
            &value.span,
            "this is the name of a file and not its text, so the guest runs only that name, and does not find it",
            "put it in `file(…)`",
        );
    }
    let text = plain.text();
    let characters = text.len().div_ceil(3) * 4;
    if let Some(most) = attribute.most_characters
        && !is_guess
        && opened.base64_layers == 1
        && !opened.is_gzip
        && text.len() <= most
        && characters > most
    {
        let message = format!(
            "as base64 this is {} characters, and the provider refuses more than {} here",
            grouped(characters),
            grouped(most)
        );
        let help = "give it the plain text, or use `user_data_base64`";
        context
            .problems
            .add(&rules::OVER_LIMIT, &value.span, message, help);
    }
    let mut ship = |least: &[u8]| {
        context.assembled.push(AssembledPayload {
            span: value.span.clone(),
            provider: attribute.provider,
            least: least.into(),
            is_gzip: opened.is_gzip,
        })
    };
    match &plain.data {
        Data::Message(least) => {
            ship(least);
            return None;
        }
        _ if opened.is_gzip => ship(text.bytes()),
        _ => {}
    }
    let site = Site::of_argument(
        Host::Terraform,
        &value.span,
        text.with_missing_lines(),
        attribute,
    );
    Some(Site {
        provider: if opened.is_gzip { None } else { site.provider },
        is_wrapped: opened.is_gzip,
        ..site
    })
}
