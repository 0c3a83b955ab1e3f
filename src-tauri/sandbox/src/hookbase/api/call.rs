//! What every route is given, and the forms of what it gives back.

use std::collections::HashMap;

use axum::{
    Json,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use chrono::{DateTime, SecondsFormat, Utc};
use rusqlite::Connection;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json, value::RawValue};

use super::{failure::Failure, gate::Quirks, paging::Paging};
use crate::{
    context::Context,
    hookbase::{Account, Endpoint, catalog::Catalog},
};

pub(super) type Outcome = Result<Response, Failure>;

/// A request that has passed the checks.
pub(super) struct Call<'a> {
    pub(super) account: &'a Account,
    pub(super) quirks: Quirks,
    pub(super) query: HashMap<String, String>,
    pub(super) body: &'a [u8],
}

impl<'a> Call<'a> {
    pub(super) fn catalog(&self) -> &'a Catalog {
        &self.account.catalog
    }

    pub(super) fn context(&self) -> &'a Context {
        self.account.context()
    }

    pub(super) fn transact<T>(
        &self,
        work: impl FnOnce(&Connection, DateTime<Utc>) -> rusqlite::Result<T>,
    ) -> Result<T, Failure> {
        Ok(self.account.ledger.transact(work)?)
    }

    /// No body at all reads as an empty object.
    pub(super) fn input<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        let body = if self.body.is_empty() { b"{}" } else { self.body };
        serde_json::from_slice(body).map_err(|error| Failure::invalid_form(error.to_string()))
    }

    /// A list's paging, and the value of each of its filters. Any other parameter is refused.
    pub(super) fn list_query<const N: usize>(
        &mut self,
        filters: [&str; N],
    ) -> Result<(Paging, [Option<String>; N]), Failure> {
        let values = filters.map(|name| self.query.remove(name));
        let paging = Paging::parse(self.query.remove("limit"), self.query.remove("cursor"))?;
        match self.query.keys().next() {
            Some(unknown) => Err(Failure::invalid_field(unknown, "Unknown parameter")),
            None => Ok((paging, values)),
        }
    }

    pub(super) fn endpoint(&self, id: &str) -> Result<Endpoint, Failure> {
        self.account.endpoint(id).ok_or_else(|| Failure::not_found("Endpoint"))
    }

    pub(super) fn check_application(&self, id: &str) -> Result<(), Failure> {
        let exists = id == self.catalog().application_id;
        exists.then_some(()).ok_or_else(|| Failure::not_found("Application"))
    }

    pub(super) fn flag(&self, on: bool) -> Value {
        if self.quirks.odd_shapes { u8::from(on).into() } else { on.into() }
    }
}

/// A row with one field that is passed on as text, because parsing loses digits and key order.
#[derive(Serialize)]
pub(super) struct WithVerbatim {
    #[serde(flatten)]
    row: Value,
    #[serde(flatten)]
    field: HashMap<&'static str, Box<RawValue>>,
}

impl WithVerbatim {
    /// Text that is not JSON becomes a string.
    pub(super) fn new(row: Value, name: &'static str, text: &str) -> Self {
        let value = serde_json::from_str(text)
            .or_else(|_| serde_json::value::to_raw_value(text))
            .expect("a string serialises");
        Self { row, field: [(name, value)].into() }
    }
}

#[derive(Serialize)]
pub(super) struct Data<T> {
    data: T,
}

pub(super) fn data<T>(data: T) -> Data<T> {
    Data { data }
}

pub(super) fn ok(body: impl Serialize) -> Outcome {
    Ok(Json(body).into_response())
}

pub(super) fn created(body: impl Serialize) -> Outcome {
    Ok((StatusCode::CREATED, Json(body)).into_response())
}

pub(super) fn deleted() -> Outcome {
    ok(json!({ "success": true }))
}

pub(super) fn time(millis: impl Into<Option<i64>>) -> Option<String> {
    let time = DateTime::from_timestamp_millis(millis.into()?)?;
    Some(time.to_rfc3339_opts(SecondsFormat::Millis, true))
}
