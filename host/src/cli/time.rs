//! Times, as the user writes and reads them.

use crate::project::now;
use crate::wit::types::Timestamp;
use anyhow::{Context, Result, ensure};
use intent_review_words::{phrase, tr};
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

/// A time may be this many milliseconds in the future, because clocks differ.
const SKEW: u64 = 60_000;

/// A time in the past, in epoch seconds or ISO 8601. Without an offset it is local time.
///
/// Ambiguous input is an error, because a time that is wrongly late could keep a duty from ever
/// falling due.
pub(super) fn parse_past(text: &str, now: Timestamp) -> Result<Timestamp> {
    let text = text.trim();
    let time = if let Ok(seconds) = text.parse::<u64>() {
        ensure!(text.len() != 8, phrase!("eight digits may be a date or seconds"));
        ensure!(text.len() != 4, phrase!("four digits may be a year or seconds"));
        ensure!(
            seconds < 100_000_000_000,
            phrase!("it is too large for seconds, and may be milliseconds")
        );
        seconds * 1000
    } else {
        let local = || {
            text.parse::<DateTime>()?.to_zoned(TimeZone::system()).map(|zoned| zoned.timestamp())
        };
        let time = text
            .parse()
            .or_else(|_| local())
            .ok()
            .context(phrase!("it is neither epoch seconds nor ISO 8601"))?;
        u64::try_from(time.as_millisecond()).ok().context(phrase!("it is before 1970"))?
    };
    ensure!(time <= now + SKEW, tr!("it is in the future ({})", iso(time)));
    Ok(time.min(now))
}

fn instant(time: Timestamp) -> jiff::Timestamp {
    i64::try_from(time)
        .ok()
        .and_then(|time| jiff::Timestamp::from_millisecond(time).ok())
        .unwrap_or(jiff::Timestamp::MAX)
}

/// RFC 3339 in UTC, to the millisecond.
pub(super) fn iso(time: Timestamp) -> String {
    format!("{:.3}", instant(time))
}

pub(super) fn local(time: Timestamp) -> String {
    instant(time).to_zoned(TimeZone::system()).strftime("%F %T").to_string()
}

/// The distance from now, such as `5m ago` or `in 2d`.
pub(crate) fn relative(time: Timestamp) -> String {
    let now = now();
    let span = match now.abs_diff(time) / 60_000 {
        0 => return tr!("time" => "just now"),
        minutes @ ..120 => tr!("time" => "{minutes}m"),
        minutes @ ..2880 => tr!("time" => "{}h", minutes / 60),
        minutes => tr!("time" => "{}d", minutes / 1440),
    };
    if time > now { tr!("time" => "in {span}") } else { tr!("time" => "{span} ago") }
}
