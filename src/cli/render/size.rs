//! Sizes against limits, and where the bytes go.

use serde_json::{Value as Json, json};

use super::{BOLD, GREEN, RED, YELLOW, paint, shown};
use crate::diagnostic::wording::{count, grouped, printable};
use crate::ops::measure::{Sized, Verdict};
use crate::ops::pack::Packed;
use crate::payload::provider::Provider;
use crate::payload::provider::{PROVIDERS, Unit};
use crate::payload::size::{Cost, Measure};

const MOST_COSTS: usize = 20;
const BAR_WIDTH: usize = 30;

/// Whether a breakdown has bars beside its numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bars {
    Drawn,
    LeftOut,
}

fn unit_name(unit: Unit) -> &'static str {
    match unit {
        Unit::Payload => "bytes",
        Unit::Base64 => "base64",
        Unit::StringSent => "as sent",
    }
}

pub fn human(sized: &Sized, bars: Bars) -> String {
    let bytes = sized
        .verdicts
        .first()
        .map_or(0, |verdict| verdict.measure.bytes);
    let note = if sized.was_base64 {
        " inside base64, which is taken as the API's own (`--raw` counts the text)"
    } else {
        ""
    };
    let mut text = format!(
        "{}: {}{note}\n",
        paint(BOLD, &shown(&sized.file)),
        count(bytes, "byte")
    );
    let width = sized
        .verdicts
        .iter()
        .map(|verdict| verdict.measure.provider.name.len())
        .max()
        .unwrap_or(0);
    for Verdict {
        measure,
        status,
        help,
        ..
    } in &sized.verdicts
    {
        let provider = measure.provider;
        let standing = match (provider.limit, measure.headroom) {
            (Some(limit), Some(headroom)) => {
                let room = format!(
                    "{} {}",
                    count(headroom.unsigned_abs() as usize, "byte"),
                    if headroom < 0 { "over" } else { "to spare" }
                );
                let added = if measure.added > 0 {
                    format!(", with about {} that Heat adds", grouped(measure.added))
                } else {
                    String::new()
                };
                let doubt = if provider.confirmed {
                    ""
                } else {
                    " (the limit is not confirmed)"
                };
                format!(
                    "{:>7} of {:>7} {:<7}  {room}{added}{doubt}",
                    grouped(measure.counted),
                    grouped(limit),
                    unit_name(provider.unit)
                )
            }
            _ => "no known limit".into(),
        };
        let colour = [GREEN, YELLOW, RED][*status as usize];
        text += &format!(
            "  {:width$}  {}  {standing}\n",
            provider.name,
            paint(colour, &format!("{:4}", status.name()))
        );
        text.extend(
            help.iter()
                .map(|help| format!("    help: {}\n", printable(help))),
        );
    }
    if let Some(largest) = sized.costs.first() {
        text += &format!("\n  {:>10}  {:>10}\n", "compressed", "decoded");
        for cost in sized.costs.iter().take(MOST_COSTS) {
            let length = (cost.compressed * BAR_WIDTH).div_ceil(largest.compressed.max(1));
            let bar = if bars == Bars::Drawn {
                format!("{:BAR_WIDTH$}  ", "█".repeat(length))
            } else {
                String::new()
            };
            text += &format!(
                "  {:>10}  {:>10}  {bar}{} ({})\n",
                grouped(cost.compressed),
                grouped(cost.bytes),
                shown(&cost.name),
                cost.kind
            );
        }
        if let Some(rest) = sized
            .costs
            .get(MOST_COSTS..)
            .filter(|rest| !rest.is_empty())
        {
            text += &format!(
                "  {:>10}  {:>10}  {} more\n",
                grouped(rest.iter().map(|cost| cost.compressed).sum()),
                "",
                rest.len()
            );
        }
    }
    text
}

pub fn to_json(all: &[Sized]) -> Json {
    let (mut results, mut costs) = (Vec::new(), Vec::new());
    for sized in all {
        results.extend(
            sized
                .verdicts
                .iter()
                .map(|verdict| verdict_json(&sized.file, verdict)),
        );
        costs.extend(sized.costs.iter().map(|cost| cost_json(&sized.file, cost)));
    }
    let mut report = json!({"results": results});
    if !costs.is_empty() {
        report["breakdown"] = costs.into();
    }
    report
}

fn verdict_json(file: &str, verdict: &Verdict) -> Json {
    let measure = &verdict.measure;
    let mut result = json!({
        "file": file,
        "provider": measure.provider.name,
        "bytes": measure.bytes,
        "counted": measure.counted,
        "limit": measure.provider.limit,
        "headroom": measure.headroom,
        "status": verdict.status.name(),
    });
    if let Some(help) = &verdict.help {
        result["help"] = json!(help);
    }
    result
}

fn cost_json(file: &str, cost: &Cost) -> Json {
    json!({
        "file": file,
        "name": cost.name,
        "kind": cost.kind,
        "bytes": cost.bytes,
        "compressed": cost.compressed,
    })
}

pub fn limits() -> String {
    let row = |provider: &Provider| {
        let (limit, unit) = provider.limit.map_or(("none".into(), ""), |limit| {
            (grouped(limit), unit_name(provider.unit))
        });
        let confirmed = if provider.confirmed {
            "confirmed"
        } else {
            "unconfirmed"
        };
        format!(
            "{:<24}  {limit:>7} {unit:<7}  {confirmed:<11}  {}\n",
            provider.name, provider.source
        )
    };
    PROVIDERS.iter().map(row).collect()
}

pub fn limits_json() -> Json {
    let row = |provider: &Provider| {
        json!({
            "provider": provider.name,
            "limit": provider.limit,
            "unit": unit_name(provider.unit),
            "confirmed": provider.confirmed,
            "source": provider.source,
        })
    };
    json!({"providers": PROVIDERS.iter().map(row).collect::<Json>()})
}

/// Such as "1,204 bytes (gzip), 15,180 under the aws limit of 16,384 bytes".
pub fn standing(packed: &Packed) -> String {
    let against = |measure: &Measure| {
        let headroom = measure.headroom?;
        Some(format!(
            ", {} {} {}",
            grouped(headroom.unsigned_abs() as usize),
            if headroom < 0 { "over" } else { "under" },
            measure.limit_in_words()
        ))
    };
    format!(
        "{} ({}){}",
        count(packed.form.bytes.len(), "byte"),
        packed.form.name,
        packed
            .measure
            .as_ref()
            .and_then(against)
            .unwrap_or_default()
    )
}
