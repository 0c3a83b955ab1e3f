//! A QUERY, which the shell may have cut into several arguments.

use creel_engine::read_query;

use crate::{
    exit::{Exit, Result},
    text,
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

/// The term that matches any of `types`, in which `*` alone has a meaning.
pub(super) fn of_types(types: &[String]) -> Option<String> {
    let quoted = |text: &str| format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\""));
    let types = types.iter().map(|each| each.trim()).filter(|each| !each.is_empty());
    let patterns: Vec<_> =
        types.map(|each| each.split('*').map(quoted).collect::<Vec<_>>().join("*")).collect();
    (!patterns.is_empty()).then(|| format!("type:{}", patterns.join(",")))
}
