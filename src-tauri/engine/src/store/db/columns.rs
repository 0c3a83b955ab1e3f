use rusqlite::{
    Row, RowIndex,
    types::{FromSql, FromSqlError, FromSqlResult, ToSql, ToSqlOutput, ValueRef},
};
use serde::{Serialize, de::DeserializeOwned};

use crate::domain::{
    AccountId, AnsweredBy, AttemptId, DeliveryKey, DeliveryStatus, EndpointId, EventKey, Fault,
    ForwardId, ForwardState, Hold, Origin, Outcome, ReplayId, RewindPointId, RouteId, Scheme,
    Sealed, SetupId, Signature, SignedUrl, Signer, Skip, Source, Standing, Stream, Timestamp,
    ViewId, signature::Reading,
};

/// A column that holds JSON. Never a body: those stay bytes.
pub(crate) struct Json<T>(pub(crate) T);

/// Reads a JSON column. `NULL` reads as JSON's `null`, so `T` may be an `Option`.
pub(crate) fn json<T: DeserializeOwned>(row: &Row, column: impl RowIndex) -> rusqlite::Result<T> {
    row.get(column).map(|Json(value)| value)
}

/// A row whose columns are read by their names. A plain [`Row`] asks SQLite for the names again for
/// each column, which takes most of the time of reading a wide row.
pub(crate) struct Named<'a> {
    row: &'a Row<'a>,
    names: Vec<&'a str>,
}

impl<'a> Named<'a> {
    pub(crate) fn new(row: &'a Row<'a>) -> Self {
        Self { row, names: row.as_ref().column_names().collect() }
    }

    pub(crate) fn get<T: FromSql>(&self, name: &str) -> rusqlite::Result<T> {
        let column = self.names.iter().position(|known| *known == name);
        self.row.get(column.ok_or_else(|| rusqlite::Error::InvalidColumnName(name.into()))?)
    }

    /// As [`json`].
    pub(crate) fn json<T: DeserializeOwned>(&self, name: &str) -> rusqlite::Result<T> {
        self.get(name).map(|Json(value)| value)
    }
}

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        serde_json::to_string(&self.0)
            .map(Into::into)
            .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let text = value.as_bytes_or_null()?.unwrap_or(b"null");
        serde_json::from_slice(text).map(Self).map_err(FromSqlError::other)
    }
}

impl ToSql for Scheme {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(self.as_str().into())
    }
}

/// Reads a built-in scheme's name, or the definition of a user's own.
impl FromSql for Scheme {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        match value.as_str()? {
            json if json.starts_with('{') => Self::own(Json::column_result(value)?.0),
            word => word.parse(),
        }
        .map_err(FromSqlError::other)
    }
}

/// Stores each of these enums as its string.
macro_rules! string_columns {
    ($($name:ident),+) => {$(
        impl ToSql for $name {
            fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
                Ok(self.as_str().into())
            }
        }

        impl FromSql for $name {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                value.as_str()?.parse().map_err(FromSqlError::other)
            }
        }
    )+};
}

/// Stores each of these types as the one value that it wraps.
macro_rules! wrapper_columns {
    ($($name:ident),+) => {$(
        impl ToSql for $name {
            fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
                self.0.to_sql()
            }
        }

        impl FromSql for $name {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                FromSql::column_result(value).map(Self)
            }
        }
    )+};
}

string_columns!(DeliveryStatus, Fault, ForwardState, Hold, Origin, Outcome, Signature);
string_columns!(AnsweredBy, Reading, SignedUrl, Signer, Skip, Source, Standing, Stream);
wrapper_columns!(AccountId, AttemptId, DeliveryKey, EndpointId, EventKey, ForwardId, ReplayId);
wrapper_columns!(RewindPointId, RouteId, Sealed, SetupId, Timestamp, ViewId);
