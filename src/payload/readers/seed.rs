//! A seed image. Only its known names are looked up, so no name inside it is ever used as a path.

use std::error::Error;

use crate::agent::seed::Layout;
use crate::diagnostic::rules;
use crate::diagnostic::wording::quote;
use crate::payload::kind::Kind;
use crate::payload::layer::Body;
use crate::payload::opening::{Form, Nested, Opened, Opening};
use crate::source::{Source, Src};
use crate::syntax::codec::iso::Image;
use crate::syntax::doc::json;

pub fn seed(opening: &mut Opening) -> Opened {
    let nested = payloads(opening).unwrap_or_else(|cause| {
        let message = format!("this ISO image is damaged: {cause}");
        opening.problems.add(
            &rules::DAMAGED_LAYER,
            &opening.source.span(0..0),
            message,
            "make it again, as with `userdata generate seed`",
        );
        Vec::new()
    });
    Opened {
        body: Body::Seed(Vec::new()),
        nested,
    }
}

fn payloads(opening: &mut Opening) -> Result<Vec<Nested>, Box<dyn Error>> {
    let image = Image::open(opening.source.bytes())?;
    let start = opening.source.span(0..0);
    let layout = match Layout::of_label(&image.label) {
        Some(layout) => layout,
        None => {
            let message = format!(
                "this image is labelled {}, so no guest looks for user-data on it",
                quote(&image.label)
            );
            opening.problems.add(
                &rules::UNDELIVERABLE,
                &start,
                message,
                "label it `cidata`, or `config-2` for a config drive",
            );
            Layout::NoCloud
        }
    };
    let mut read = |path: &'static str| -> Result<Option<Src>, Box<dyn Error>> {
        let Some(content) = image.read(path)? else {
            return Ok(None);
        };
        if let Err(limit) = opening.budget.spend_bytes(content.len()) {
            opening.problems.over(limit, &start);
            return Ok(None);
        }
        Ok(Some(Source::decoded(&start, path, content)))
    };
    let user_data = read(layout.user_data())?;
    let vendor_data = read(layout.vendor_data())?.and_then(|file| match layout {
        Layout::NoCloud => Some(file),
        Layout::ConfigDrive => in_vendor_json(&file),
    });
    let network = layout
        .network_config()
        .map(&mut read)
        .transpose()?
        .flatten();
    // Ignition needs no meta-data.
    let is_ignition = user_data
        .as_ref()
        .is_some_and(|file| file.bytes().trim_ascii_start().starts_with(b"{"));
    let lacks = match (layout, &user_data) {
        (Layout::NoCloud, None) => Some(layout.user_data()),
        _ if !is_ignition && image.read(layout.meta_data())?.is_none() => Some(layout.meta_data()),
        _ => None,
    };
    if opening.problems.is_empty()
        && let Some(path) = lacks
    {
        let message = format!("the image has no `{path}`, so cloud-init passes over all of it");
        opening.problems.add(
            &rules::UNDELIVERABLE,
            &start,
            message,
            "add that file, or make the image with `userdata generate seed`",
        );
    }
    let files = [
        ("user-data", user_data, None),
        ("vendor-data", vendor_data, None),
        ("network-config", network, Some(Kind::NetworkConfig)),
    ];
    let nested = files.into_iter().filter_map(|(name, file, kind)| {
        // Tools write the optional files even when they have nothing to say.
        let file =
            file.filter(|file| name == "user-data" || !file.bytes().trim_ascii().is_empty())?;
        Some(Nested::new(file, Form::Content(kind)).named(name))
    });
    Ok(nested.collect())
}

fn in_vendor_json(file: &Src) -> Option<Src> {
    let root = json::parse(file).ok()?;
    let text = root.get("cloud-init").unwrap_or(&root);
    text.as_str().and_then(|_| text.known_content())
}
