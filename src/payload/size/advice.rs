//! What would make a payload fit. The sizes are upper bounds from a quick compressor, so advice takes milliseconds.

use super::{Measure, breakdown};
use crate::diagnostic::wording::{count, grouped, quote};
use crate::payload::Layer;
use crate::payload::compress::Framing;
use crate::payload::compress::{Body, Content, Target};
use crate::payload::provider::Provider;

/// Who asks, which decides what the remedies are called.
#[derive(Debug, Clone, Copy)]
pub enum Audience {
    /// `pack` or `compress`, which take the flags themselves, with what they have reached.
    Packer(Measure),
    /// `pack`, for a platform that only the settings file names.
    PackerWithSettings,
    /// `pack`, for a budget that only the settings file names.
    PackerWithBudget(usize),
    Checker,
    /// The payload is written inside a host, whose values `compress` may not know.
    Host,
}

/// The search for the smallest stream seldom gains more than this.
const MOST_GAIN_PERCENT: usize = 8;

pub fn advise(
    content: &Content,
    payloads: &[&Layer],
    provider: Provider,
    audience: Audience,
) -> String {
    let reach_of = |content: &Content, minify| {
        Measure::of_form(
            &content.compressed(
                &Target {
                    provider: Some(provider),
                    minify,
                    raw_gzip: false,
                    is_estimate: true,
                },
                Framing::Anew,
            ),
            provider,
        )
    };
    let reach = |minify| reach_of(content, minify);
    let (compress, minify) = match audience {
        Audience::Packer(_) => ("`--gzip`".into(), "`--minify` with compression".into()),
        Audience::PackerWithSettings => (
            format!("`--provider {}`", provider.name),
            format!("`--provider {} --minify`", provider.name),
        ),
        Audience::PackerWithBudget(bytes) => (
            format!("`--limit {bytes}`"),
            format!("`--limit {bytes} --minify`"),
        ),
        Audience::Host => (
            "sending it with gzip".into(),
            "sending what `userdata compress --minify` makes of its text".into(),
        ),
        Audience::Checker => (
            "`userdata compress`".into(),
            "`userdata compress --minify`".into(),
        ),
    };
    let compressed = reach(false);
    if compressed.fits() {
        return format!(
            "{compress} brings it to at most {}, which fits",
            count(compressed.bytes, "byte")
        );
    }
    let can_minify = match &content.body {
        Body::CloudInit(message) => message.parts.iter().any(|part| part.document.is_some()),
        _ => false,
    };
    let (best, remedy) = if can_minify {
        (reach(true), &minify)
    } else {
        (compressed, &compress)
    };
    if best.fits() {
        return format!(
            "{minify} brings it to at most {}, which fits; compression alone reaches about {}",
            count(best.bytes, "byte"),
            grouped(compressed.bytes)
        );
    }
    let smallest = content
        .with_small_scripts()
        .map(|small| reach_of(&small, true))
        .filter(|small| small.bytes < best.bytes);
    if let Some(small) = smallest.filter(Measure::fits) {
        return format!(
            "{remedy} and `--minify-scripts` bring it to at most {}, which fits",
            count(small.bytes, "byte")
        );
    }
    let with_scripts = smallest
        .map(|small| format!(", or {} with `--minify-scripts`", grouped(small.bytes)))
        .unwrap_or_default();
    let chance = match audience {
        Audience::Packer(reached) if reached.bytes <= smallest.unwrap_or(best).bytes => {
            return move_out(payloads, reached);
        }
        // They have made that search already.
        Audience::Packer(_) => "",
        _ if best.excess() * 100 < best.bytes * MOST_GAIN_PERCENT => {
            ", and may gain the last few percent"
        }
        _ => "",
    };
    format!(
        "{remedy} reaches about {}{with_scripts}{chance}; {}",
        count(best.bytes, "byte"),
        move_out(payloads, best)
    )
}

fn move_out(payloads: &[&Layer], over: Measure) -> String {
    let mut freed = 0;
    let costs = breakdown(payloads, over.bytes);
    let is_needed = |cost: &&super::Cost| {
        freed += cost.compressed;
        freed - cost.compressed < over.excess()
    };
    let needed: Vec<_> = costs.iter().take_while(is_needed).collect();
    let names: Vec<_> = needed
        .iter()
        .take(5)
        .map(|cost| format!("{} ({})", quote(&cost.name), grouped(cost.compressed)))
        .collect();
    let more = if needed.len() > names.len() {
        format!(" and {} more", needed.len() - names.len())
    } else {
        String::new()
    };
    format!(
        "move out {}{more} to be fetched at boot, or host the whole payload and use `userdata generate pointer`",
        names.join(", ")
    )
}
