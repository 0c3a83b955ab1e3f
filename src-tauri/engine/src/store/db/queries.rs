use rusqlite::{Connection, OptionalExtension, Params, Row};

use crate::domain::Result;

/// Statements through the connection's cache.
pub(crate) trait Queries {
    fn run(&self, sql: &str, params: impl Params) -> Result<u64>;
    fn all<T>(&self, sql: &str, params: impl Params, map: impl MapRow<T>) -> Result<Vec<T>>;
    fn first<T>(&self, sql: &str, params: impl Params, map: impl MapRow<T>) -> Result<Option<T>>;
    fn value<T: rusqlite::types::FromSql>(&self, sql: &str, params: impl Params) -> Result<T>;
}

pub(crate) trait MapRow<T>: FnMut(&Row) -> rusqlite::Result<T> {}
impl<T, F: FnMut(&Row) -> rusqlite::Result<T>> MapRow<T> for F {}

impl Queries for Connection {
    fn run(&self, sql: &str, params: impl Params) -> Result<u64> {
        Ok(self.prepare_cached(sql)?.execute(params)? as u64)
    }

    fn all<T>(&self, sql: &str, params: impl Params, map: impl MapRow<T>) -> Result<Vec<T>> {
        Ok(self.prepare_cached(sql)?.query_map(params, map)?.collect::<Result<_, _>>()?)
    }

    fn first<T>(&self, sql: &str, params: impl Params, map: impl MapRow<T>) -> Result<Option<T>> {
        Ok(self.prepare_cached(sql)?.query_row(params, map).optional()?)
    }

    fn value<T: rusqlite::types::FromSql>(&self, sql: &str, params: impl Params) -> Result<T> {
        Ok(self.prepare_cached(sql)?.query_row(params, |row| row.get(0))?)
    }
}
