//! Deliveries as a file: the provider's fields beside what happened here.

use std::io::{BufWriter, Write};

use serde::Serialize;
use serde_json::value::RawValue;

use crate::{
    domain::{
        Delivery, DeliveryFilter, Error, ForwardState, ReportFormat, Result, Standing, Timestamp,
    },
    store::{Connection, deliveries, events},
};

const COLUMNS: [&str; 14] = [
    "id",
    "object",
    "merchant_id",
    "webhook_id",
    "event_type",
    "created_at",
    "status",
    "attempts",
    "last_attempt_at",
    "next_retry_at",
    "endpoint",
    "standing",
    "forward",
    "gone_at",
];

#[derive(Serialize)]
struct Line {
    id: String,
    object: Option<String>,
    merchant_id: Option<String>,
    webhook_id: Option<String>,
    event_type: Option<String>,
    created_at: Option<String>,
    status: Option<String>,
    attempts: Option<u32>,
    last_attempt_at: Option<String>,
    next_retry_at: Option<String>,
    endpoint: String,
    standing: Standing,
    forward: Option<ForwardState>,
    gone_at: Option<Timestamp>,
}

/// Writes them oldest first, and returns the number of rows.
pub(crate) fn write(
    db: &Connection,
    filter: &DeliveryFilter,
    format: ReportFormat,
    out: impl Write,
) -> Result<u64> {
    let mut count = 0;
    match format {
        ReportFormat::Csv => {
            let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(out);
            csv.write_record(COLUMNS).map_err(Error::unwritten)?;
            deliveries::each(db, filter, |delivery| {
                count += 1;
                csv.serialize(Line::new(delivery, as_cell)).map_err(Error::unwritten)
            })?;
            csv.flush()
        }
        ReportFormat::JsonLines => {
            let mut out = BufWriter::new(out);
            deliveries::each(db, filter, |delivery| {
                count += 1;
                writeln!(out, "{}", json_line(db, delivery)?).map_err(Error::unwritten)
            })?;
            out.flush()
        }
    }
    .map_err(Error::unwritten)?;
    Ok(count)
}

impl Line {
    /// `text` is applied to every value that comes from the provider.
    fn new(delivery: Delivery, text: fn(String) -> String) -> Self {
        Self {
            id: text(delivery.id),
            object: delivery.object.map(text),
            merchant_id: delivery.merchant_id.map(text),
            webhook_id: delivery.webhook_id.map(text),
            event_type: delivery.event_type.map(text),
            created_at: delivery.created_at.map(text),
            status: delivery.state.status.map(text),
            attempts: delivery.state.attempts,
            last_attempt_at: delivery.state.last_attempt_at.map(text),
            next_retry_at: delivery.state.next_retry_at.map(text),
            endpoint: text(delivery.endpoint),
            standing: delivery.standing,
            forward: delivery.event.map(|event| event.forward),
            gone_at: delivery.gone_at,
        }
    }
}

fn json_line(db: &Connection, delivery: Delivery) -> Result<String> {
    #[derive(Serialize)]
    struct WithPayload {
        #[serde(flatten)]
        line: Line,
        payload: Option<Box<RawValue>>,
    }

    let readable = delivery.event.as_ref().filter(|event| event.hold.is_none());
    let body = readable.map(|event| events::body(db, event.key)).transpose()?;
    // In JSON a line break is white space, so no token changes.
    let payload = body.and_then(|body| {
        RawValue::from_string(String::from_utf8_lossy(&body).replace(['\n', '\r'], " ")).ok()
    });
    serde_json::to_string(&WithPayload { line: Line::new(delivery, |text| text), payload })
        .map_err(Error::internal)
}

/// An apostrophe goes before what a spreadsheet would take for a formula. That includes one after
/// a semicolon, a tab or a line break, since some locales start a new cell there.
fn as_cell(text: String) -> String {
    let (mut cell, mut is_at_start) = (String::with_capacity(text.len()), true);
    for c in text.chars() {
        if is_at_start && "=+-@＝＋－＠".contains(c) {
            cell.push('\'');
        }
        is_at_start = ";\t\r\n".contains(c) || (is_at_start && (c.is_whitespace() || c == '"'));
        cell.push(c);
    }
    cell
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_cell_starts_a_formula() {
        for (text, cell) in [
            ("=1+1", "'=1+1"),
            (" \t@SUM(A1)", " \t'@SUM(A1)"),
            ("a;-2;\"+3", "a;'-2;\"'+3"),
            ("2026-10-25T18:00:00+02:00", "2026-10-25T18:00:00+02:00"),
        ] {
            assert_eq!(super::as_cell(text.into()), cell);
        }
    }
}
