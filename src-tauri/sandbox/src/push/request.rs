//! Makes a signed request from a vendor's row.

use std::collections::BTreeSet;

use axum::{
    body::Body,
    extract::Request,
    http::header::{CONTENT_TYPE, HOST},
};
use chrono::SecondsFormat;
use rand::RngExt;

use super::Pusher;
use crate::PushError;

impl Pusher {
    pub(super) fn new_request(&self, port: u16) -> Result<Request, PushError> {
        let (row, host, path) = (self.row, format!("127.0.0.1:{port}"), self.path());
        let mut values = self.fresh_values();
        let body = fill(row.body, &values);
        values.extend([
            ("$url", format!("http://{host}{path}")),
            ("$fields", sorted_fields(&body)),
            ("$body", body.clone()),
        ]);
        values.push(("$signature", row.signer.sign(self.key(), &fill(row.signed, &values))));

        let mut request =
            Request::post(path).header(HOST, host).header(CONTENT_TYPE, row.content_type);
        for &(name, template) in row.headers {
            request = request.header(name, fill(template, &values));
        }
        Ok(request.body(Body::from(body))?)
    }

    fn fresh_values(&self) -> Vec<(&'static str, String)> {
        let (now, mut rng) = (self.context.clock.now(), self.context.new_rng());
        vec![
            ("$uuid", self.context.new_id()),
            ("$hex", hex::encode(rng.random::<[u8; 16]>())),
            ("$number", rng.random_range(1_000_000_000..10_000_000_000_u64).to_string()),
            ("$seconds", now.timestamp().to_string()),
            ("$millis", now.timestamp_millis().to_string()),
            ("$time", now.to_rfc3339_opts(SecondsFormat::Millis, true)),
        ]
    }
}

fn fill(template: &str, values: &[(&str, String)]) -> String {
    values.iter().fold(template.to_owned(), |text, (name, value)| text.replace(name, value))
}

fn sorted_fields(form: &str) -> String {
    let fields: BTreeSet<_> = form_urlencoded::parse(form.as_bytes()).collect();
    fields.into_iter().flat_map(|(name, value)| [name, value]).collect()
}
