//! Creel's own SQL functions. Those that look inside a body take it and its content type first.
//! Migrations call them too, so they can only be added.

use rusqlite::{
    Connection, Result,
    functions::{Context, FunctionFlags},
};

use super::{arrivals, space};
use crate::{
    body::{Body, summary, words},
    query::BodyTest,
};

pub(super) fn register(db: &Connection) -> Result<()> {
    let pure = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    db.create_scalar_function("body_text", 2, pure, |call| Ok(body(call)?.text()))?;
    db.create_scalar_function("words", 1, pure, |call| {
        Ok(text(call, 0)?.map(|text| words(text).into_owned()))
    })?;
    db.create_scalar_function("body_summary", 4, pure, |call| {
        Ok(summary(&body(call)?, text(call, 2)?, text(call, 3)?))
    })?;
    db.create_scalar_function("body_digest", 2, pure, |call| {
        Ok(arrivals::digest(call.get_raw(0).as_bytes()?, text(call, 1)?))
    })?;
    db.create_scalar_function("stored_size", 1, pure, |call| Ok(space::stored_size(call.get(0)?)))?;
    db.create_scalar_function("body_test", 3, pure, |call| {
        let test = call.get_or_create_aux(2, |json| {
            serde_json::from_slice::<BodyTest>(json.as_bytes().unwrap_or_default())
        })?;
        Ok(test.holds_for(&body(call)?))
    })
}

fn body<'a>(call: &'a Context) -> Result<Body<'a>> {
    Ok(Body::new(call.get_raw(0).as_bytes()?, text(call, 1)?))
}

fn text<'a>(call: &'a Context, argument: usize) -> Result<Option<&'a str>> {
    Ok(call.get_raw(argument).as_str_or_null()?)
}
