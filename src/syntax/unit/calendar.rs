//! `OnCalendar=`: weekdays, a date, a time and a zone, in that order and each optional.

use std::ops::RangeInclusive;

const SHORTHANDS: [&str; 12] = [
    "minutely",
    "hourly",
    "daily",
    "weekly",
    "monthly",
    "quarterly",
    "yearly",
    "annually",
    "semiannually",
    "semi-annually",
    "biannually",
    "bi-annually",
];
const WEEKDAYS: [&str; 7] = [
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];

pub fn is_sound(text: &str) -> bool {
    let lower_case = text.to_lowercase();
    let mut words: Vec<&str> = lower_case.split_whitespace().collect();
    let is_zone = |word: &mut &str| {
        word.starts_with(|c: char| c.is_ascii_alphabetic())
            && (word.contains('/') || word.len() <= 4)
            && !are_weekdays(word)
    };
    if words.len() > 1 {
        words.pop_if(is_zone);
    }
    let is_epoch = |word: &str| {
        word.strip_prefix('@')
            .is_some_and(|seconds| seconds.parse::<u64>().is_ok())
    };
    if text.contains('%')
        || matches!(words[..], [only] if SHORTHANDS.contains(&only) || is_epoch(only))
    {
        return true;
    }
    let mut words = words.into_iter().peekable();
    words.next_if(|word| are_weekdays(word));
    words.next_if(|word| is_date(word));
    words.next_if(|word| is_time(word));
    words.next().is_none()
}

fn are_weekdays(text: &str) -> bool {
    let is_day = |word: &str| WEEKDAYS.iter().any(|day| *day == word || day[..3] == *word);
    text.trim_end_matches(',')
        .replace("..", "-")
        .split([',', '-'])
        .all(is_day)
}

fn is_date(text: &str) -> bool {
    match text.split(['-', '~']).collect::<Vec<_>>()[..] {
        [year, month, day] => {
            is_component(year, 0..=2199) && is_component(month, 1..=12) && is_component(day, 1..=31)
        }
        [month, day] => is_component(month, 1..=12) && is_component(day, 1..=31),
        _ => false,
    }
}

fn is_time(text: &str) -> bool {
    match text.split(':').collect::<Vec<_>>()[..] {
        [hour, minute, ref second @ ..] if second.len() <= 1 => {
            is_component(hour, 0..=23)
                && is_component(minute, 0..=59)
                && second.iter().all(|second| is_component(second, 0..=60))
        }
        _ => false,
    }
}

/// `*`, or a list of values and ranges, each perhaps with a step. `*/5` is cron's, and is refused.
fn is_component(text: &str, range: RangeInclusive<u32>) -> bool {
    let is_value = |word: &str| {
        word.parse::<f64>()
            .is_ok_and(|number| range.contains(&(number as u32)))
    };
    let is_item = |item: &str| {
        let (span, step) = item.split_once('/').unwrap_or((item, "1"));
        step.parse::<f64>().is_ok_and(|step| step > 0.0) && span.splitn(2, "..").all(is_value)
    };
    text == "*" || text.split(',').all(is_item)
}
