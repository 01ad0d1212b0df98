//! Fills an operation's request from a query. Each key is an option's long name, with `_` for `-`.

use anyhow::{Context, Result, bail};

use super::query::Query;
use crate::boot::Image;
use crate::cli::values::{self, Language, Metadata, Reader, Target, Type};
use crate::diagnostic::rules;
use crate::diagnostic::wording::{self, quote};
use crate::ops::convert;
use crate::ops::finding::Detail;
use crate::ops::input::{self, CheckSettings, Fragment, Input, Selection};
use crate::ops::measure::Request as MeasureRequest;
use crate::ops::pack::{self, Compress, Destination};
use crate::ops::unpack::{self, Wanted};
use crate::ops::validate::{self, Subject};
use crate::payload::Strategy;
use crate::payload::provider::Provider;
use crate::payload::size;
use crate::syntax::secret::Secrets;

const COMMANDS: [&str; 6] = [
    "pack",
    "compress",
    "validate",
    "size-check",
    "unpack",
    "convert",
];

pub enum Request {
    Pack(pack::Request),
    Compress(pack::CompressRequest),
    Validate(validate::Request),
    Measure(MeasureRequest),
    Unpack(unpack::Request),
    Convert(convert::Request),
}

pub fn request(query: &mut Query) -> Result<Request> {
    let command = query
        .text("command")
        .unwrap_or("pack".into())
        .replace('_', "-");
    let mut fragments = query.fragments()?;
    if matches!(command.as_str(), "pack" | "validate") {
        fragments.extend(query.placements()?.into_iter().map(Fragment::FromDisk));
    }
    let inputs = fragments.clone();
    let request = match command.as_str() {
        "pack" => Request::Pack(pack(query, inputs)?),
        "compress" => Request::Compress(pack::CompressRequest {
            output: None,
            input: Input::Only(inputs),
            selection: selection(query)?,
            destination: destination(query)?,
        }),
        "validate" => Request::Validate(validate(query, inputs)?),
        "size-check" => Request::Measure(measure(query, inputs)?),
        "unpack" => Request::Unpack(unpack(query, inputs)?),
        "convert" => Request::Convert(convert(query, inputs)?),
        _ => bail!(
            "unknown command {}; use {}",
            quote(&command),
            wording::either(COMMANDS)
        ),
    };
    query.finish(&command, &fragments)?;
    Ok(request)
}

fn pack(query: &mut Query, fragments: Vec<Fragment>) -> Result<pack::Request> {
    let destination = destination(query)?;
    let compress = match (query.switch("gzip")?, query.is_on("no_gzip")?) {
        (Some(true), true) => bail!("`gzip` cannot be used with `no_gzip`; keep one"),
        (Some(true), false) => Compress::Always,
        (None, false) => Compress::ToFit,
        (Some(false), _) | (None, true) => Compress::Never,
    };
    if compress == Compress::Never && destination.raw_gzip {
        bail!("`raw_gzip` cannot be used when compression is off; keep one");
    }
    let merging = match (
        query.is_on("merge")?,
        query.value("merge_type", input::merge_type)?,
    ) {
        (true, Some(_)) => bail!("`merge` cannot be used with `merge_type`; keep one"),
        (true, None) => Strategy::Fold,
        (false, Some(value)) => Strategy::Header(value),
        (false, None) => Strategy::CloudInit,
    };
    let (machine_config, raw) = (query.is_on("machine_config")?, query.is_on("raw")?);
    if machine_config && raw {
        bail!("`machine_config` cannot be used with `raw`; keep one");
    }
    Ok(pack::Request {
        ignition_version: query.value("ignition_version", values::ignition_spec)?,
        manifest: values::manifest(machine_config, raw),
        variables: query.variables()?,
        agent: query.choice::<Reader>("for")?.map(Into::into),
        fragments,
        destination,
        compress,
        mime: query.is_on("mime")?,
        merging,
        select: query.value("select", values::ordinal)?,
        check: check_settings(query)?,
        settings_near: None,
        output: None,
    })
}

fn validate(query: &mut Query, fragments: Vec<Fragment>) -> Result<validate::Request> {
    let subject = match (query.is_on("together")?, query.is_on("merge")?) {
        (true, merges) => Subject::Together(fragments, Strategy::fold_if(merges)),
        (false, true) => bail!("`merge` needs `together` to be true"),
        (false, false) => Subject::Apart(fragments),
    };
    Ok(validate::Request {
        instance: None,
        runs_shellcheck: false,
        records: validate::Records::Nothing,
        subject,
        kind: query.choice::<Type>("type")?.map(Into::into),
        provider: query.value("provider", Provider::named)?,
        check: CheckSettings {
            limit: query.value("limit", values::byte_count)?,
            baseline: match (query.path("baseline"), query.is_on("no_baseline")?) {
                (Some(_), true) => bail!("`baseline` cannot be used with `no_baseline`; keep one"),
                (named, is_off) => values::baseline(named, is_off),
            },
            ..check_settings(query)?
        },
        settings_near: None,
        detail: Detail::PositionsOnly,
        variables: query.variables()?,
    })
}

fn measure(query: &mut Query, fragments: Vec<Fragment>) -> Result<MeasureRequest> {
    Ok(MeasureRequest {
        inputs: vec![Input::Only(fragments)],
        selection: selection(query)?,
        providers: query.list("provider", Provider::named)?,
        limit: query.value("limit", values::byte_count)?,
        warn_at_percent: query
            .value("warn_at", values::percent)?
            .unwrap_or(size::WARN_AT_PERCENT),
        raw: query.is_on("raw")?,
        breakdown: false,
    })
}

fn unpack(query: &mut Query, fragments: Vec<Fragment>) -> Result<unpack::Request> {
    let metadata = query.choice::<Metadata>("heat_metadata")?.map(Into::into);
    let wanted = match (query.is_on("ignition")?, query.text("part")) {
        (true, Some(_)) => bail!("`part` cannot be used with `ignition`; keep one"),
        (true, None) => Wanted::Ignition(metadata),
        (false, _) if metadata.is_some() => bail!("`heat_metadata` needs `ignition` to be true"),
        (false, Some(part)) => Wanted::Part(part),
        (false, None) => Wanted::Payload,
    };
    Ok(unpack::Request {
        instance: None,
        input: Input::Only(fragments),
        selection: selection(query)?,
        wanted,
        force: query.is_on("force")?,
    })
}

fn convert(query: &mut Query, fragments: Vec<Fragment>) -> Result<convert::Request> {
    let Language::Butane = query
        .choice("to")?
        .context("`convert` needs `to`, which is `butane`")?;
    Ok(convert::Request {
        input: Input::Only(fragments),
        selection: selection(query)?,
        variant: query.choice("image")?.unwrap_or(Target::Fcos).into(),
        force: query.is_on("force")?,
    })
}

fn selection(query: &mut Query) -> Result<Selection> {
    Ok(Selection {
        variables: query.variables()?,
        number: query.value("select", values::ordinal)?,
        files_dir: query.path("files_dir"),
    })
}

fn destination(query: &mut Query) -> Result<Destination> {
    Ok(Destination {
        provider: query.value("provider", Provider::named)?,
        limit: query.value("limit", values::byte_count)?,
        minify: query.is_on("minify")?,
        minify_scripts: query.is_on("minify_scripts")?,
        raw_gzip: query.is_on("raw_gzip")?,
        base64: query.is_on("base64")?,
        force: query.is_on("force")?,
    })
}

fn check_settings(query: &mut Query) -> Result<CheckSettings> {
    Ok(CheckSettings {
        strict: query.is_on("strict")?,
        allow: query.list("allow", rules::known_name)?,
        image: query.value("image", Image::named)?,
        cloud_init_version: query.value("cloud_init_version", str::parse)?,
        schema: query.path("schema"),
        policy: query.path("policy"),
        files_dir: query.path("files_dir"),
        secrets: Secrets::shown_if(query.is_on("show_secrets")?),
        ..CheckSettings::default()
    })
}
