//! minijinja, set up as cloud-init sets up Jinja, with bounds on its work.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use minijinja::value::{Rest, Serde, ValueKind};
use minijinja::{Environment, Error, ErrorKind, OutputSpan, OutputSpanKind, State, Value, filters};

use super::instance::Instance;
use super::plan::{Choice, Plan};
use super::tags;
use crate::source::{Quoting, Span, Src, TextBuilder};
use crate::syntax::template::each_arm;

/// A character for private use, which stands in the output for a value that is not known.
const HOLE: char = '\u{f8f0}';

const MOST_STEPS: usize = 200_000;
const MOST_OUTPUT: usize = 16 << 20;
const LARGEST_VALUE: usize = 1 << 20;

/// The arm to take at each choice. Any other takes its first.
pub type Picks = each_arm::Picks<usize>;

pub struct Rendering {
    pub result: Result<Src, Error>,
    /// Each choice on the way, with its arm.
    pub met: Vec<(usize, usize)>,
    /// The numbers of the expressions on the way that the instance has no value for.
    pub lacking: BTreeSet<usize>,
}

pub fn compile(text: &str) -> Result<(), Error> {
    let mut environment = Environment::empty();
    environment.set_syntax(tags::syntax());
    environment.template_from_str(text).map(drop)
}

pub fn render(plan: &Plan, body: &Span, instance: Option<&Instance>, picks: Picks) -> Rendering {
    let mut environment = environment(plan);
    let met = Arc::new(Mutex::new(indexmap::IndexMap::new()));
    let arm_of = |number: usize| picks.get(&number).copied().unwrap_or(0);
    let values: Vec<(usize, Value)> = plan
        .choices
        .iter()
        .enumerate()
        .map(|(number, choice)| (arm_of(number), value_of(choice, arm_of(number))))
        .collect();
    let record = met.clone();
    environment.add_function("_pick", move |number: usize| {
        let (arm, value) = values.get(number)?;
        record.lock().ok()?.insert(number, *arm);
        Some(value.clone())
    });
    let lacking = Arc::new(Mutex::new(BTreeSet::new()));
    let record = lacking.clone();
    environment.add_function("_lacking", move |number: usize| {
        record
            .lock()
            .ok()
            .map(|mut all| all.insert(number))
            .map(|_| HOLE)
    });
    let context = instance.map_or(Value::UNDEFINED, |instance| Value::from(Serde(&instance.0)));
    let result = environment
        .template_from_str(&plan.text)
        .and_then(|template| template.render_with_spans(context));
    Rendering {
        lacking: lacking.lock().map(|all| all.clone()).unwrap_or_default(),
        result: result.map(|(output, spans)| trace(&output, &spans, plan, body)),
        met: met
            .lock()
            .map(|met| met.clone().into_iter().collect())
            .unwrap_or_default(),
    }
}

fn value_of(choice: &Choice, arm: usize) -> Value {
    match choice {
        Choice::Opaque => (arm == 0).into(),
        Choice::OneOf(texts) => texts
            .get(arm)
            .map_or(HOLE.into(), |text| text.clone().into()),
    }
}

fn too_large() -> Error {
    Error::new(
        ErrorKind::InvalidOperation,
        "it makes more text than is rendered here",
    )
}

/// About how many bytes it takes to print.
fn weight(value: &Value, most: usize) -> usize {
    let inner = |item: Value| {
        if value.kind() == ValueKind::Map {
            value.get_item(&item).unwrap_or_default()
        } else {
            item
        }
    };
    match (value.as_str(), value.try_iter()) {
        (Some(text), _) => text.len(),
        (_, Ok(mut items)) => {
            let mut total = 1;
            while total <= most
                && let Some(item) = items.next()
            {
                total += 1 + weight(&inner(item), (most - total) / 2 + (most - total) / 4);
            }
            total
        }
        _ => 1,
    }
}

/// For what may make as much as the product of its arguments.
fn refuse_growth(arguments: &[Value]) -> Result<(), Error> {
    let has_wide_field = |text: &str| {
        text.contains(['%', '{'])
            && text
                .split(|c: char| !c.is_ascii_digit())
                .any(|digits| digits.len() > 5)
    };
    let size = |value: &Value| match (value.as_i64(), value.as_str()) {
        (Some(number), _) => number.unsigned_abs() as usize,
        (_, Some(text)) if has_wide_field(text) => usize::MAX,
        _ => weight(value, LARGEST_VALUE),
    };
    let Some((subject, rest)) = arguments.split_first() else {
        return Ok(());
    };
    if size(subject).saturating_mul(rest.iter().map(size).max().unwrap_or(1).max(1)) > MOST_OUTPUT {
        Err(too_large())
    } else {
        Ok(())
    }
}

fn environment<'a>(plan: &Plan) -> Environment<'a> {
    let mut environment = Environment::new();
    environment.set_syntax(tags::syntax());
    // One step may print the longest run of text between two tags.
    let longest = plan
        .text
        .split("{%")
        .map(str::len)
        .max()
        .unwrap_or(1)
        .max(1);
    environment.set_fuel(Some(
        MOST_STEPS.min(4 * MOST_OUTPUT / longest).max(64) as u64
    ));
    environment.add_global("_hole", HOLE);

    environment.add_function("_bounded", |value: Value| {
        if weight(&value, LARGEST_VALUE) > LARGEST_VALUE {
            Err(too_large())
        } else {
            Ok(value)
        }
    });
    let growing = [
        ("replace", Value::from_function(filters::replace)),
        ("join", Value::from_function(filters::join)),
        ("indent", Value::from_function(filters::indent)),
        ("batch", Value::from_function(filters::batch)),
        ("slice", Value::from_function(filters::slice)),
        ("format", Value::from_function(filters::format)),
    ];
    for (name, filter) in growing {
        environment.add_filter(name, move |state: &mut State, arguments: Rest<Value>| {
            refuse_growth(&arguments).and_then(|()| filter.call(state, &arguments))
        });
    }
    environment.set_unknown_method_callback(|state, value, method, arguments| {
        refuse_growth(&[std::slice::from_ref(value), arguments].concat())?;
        minijinja_contrib::pycompat::unknown_method_callback(state, value, method, arguments)
    });
    let printed = AtomicUsize::new(0);
    environment.set_formatter(move |output, _, value| {
        if printed.fetch_add(weight(value, MOST_OUTPUT), Ordering::Relaxed) > MOST_OUTPUT {
            return Err(too_large());
        }
        Ok(write!(output, "{value}")?)
    });
    environment
}

/// The output, as pieces of the template.
fn trace(output: &str, spans: &[OutputSpan], plan: &Plan, body: &Span) -> Src {
    let mut builder = TextBuilder::new(body, Quoting::Verbatim);
    for span in spans {
        let (text, from) = (
            &output[span.output_range()],
            body.part(plan.original(span.source_range())),
        );
        match memchr::memmem::find(from.bytes(), text.as_bytes()) {
            Some(at) if span.kind() == OutputSpanKind::Raw => {
                builder.copy(&from.part(at..at + text.len()))
            }
            _ => add_value(text, &from, &mut builder),
        }
    }
    // Jinja takes the last line break off, and cloud-init puts one back.
    let end = body.range().len();
    if body.bytes().ends_with(b"\n") {
        builder.escape("\n", &body.part(end - 1..end));
    }
    builder.finish().with_missing_lines()
}

fn add_value(text: &str, from: &Span, builder: &mut TextBuilder) {
    for piece in text.split_inclusive(HOLE) {
        builder.escape(piece.trim_end_matches(HOLE), from);
        // Distinct words keep placeholder keys apart.
        if piece.ends_with(HOLE) {
            builder.hole(&format!("p{}_", from.start()), from);
        }
    }
}
