//! A QUERY, which the shell may have cut into several arguments.

use creel_engine::{Engine, read_query};

use crate::{
    exit::{Exit, Result},
    output, text,
};

pub(crate) fn read(words: &[String]) -> Result<String> {
    let query = words.join(" ");
    for term in read_query(&query).terms {
        if let Some(mistake) = term.mistake {
            let pointer = text::query::pointer(&query, term.start..term.end);
            return Err(Exit::Mistake { message: mistake.to_string(), pointer });
        }
    }
    Ok(query)
}

/// Like [`read`], and also prints hints about likely mistakes on stderr.
pub(crate) async fn read_with_hints(engine: &Engine, words: &[String]) -> Result<String> {
    let query = read(words)?;
    for hint in engine.query_hints(&query).await? {
        let meant = hint.query.map(|meant| format!(" Try: {meant}")).unwrap_or_default();
        output::note(&format!("hint: {}{meant}", hint.message));
    }
    Ok(query)
}
