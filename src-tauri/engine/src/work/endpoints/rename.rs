//! Keeps routes, notification rules, views and imported events pointing at an endpoint when its
//! name changes.

use crate::{
    domain::{
        EndpointId, Error, Job, Result,
        query::{Query, replace_endpoint_in_query},
    },
    store::{
        Tx, endpoints, events,
        queue::routes,
        state::{facts, saved_views},
    },
};

const MAX_NAME: usize = 100;

/// Call this in the transaction that renames the endpoint, before the change, so that no event is
/// routed by the old name. Returns the job that must follow the change, if the name is new.
pub(crate) fn prepare(tx: &Tx, endpoint: EndpointId, new_name: &str) -> Result<Option<Job>> {
    let old_name = endpoints::get(tx, endpoint)?.name;
    if old_name == new_name {
        return Ok(None);
    }
    update_saved_queries(tx, &old_name, new_name)?;
    Ok(Some(Job::Rename { endpoint, old_name, through: events::newest(tx)? }))
}

fn update_saved_queries(tx: &Tx, old_name: &str, new_name: &str) -> Result<()> {
    let follow = |query: &str| -> Result<Option<String>> {
        let new = replace_endpoint_in_query(query, old_name, Some(new_name));
        // A longer name could take a query past its size limit.
        (new != query).then(|| Query::check(&new).map(|()| new)).transpose()
    };
    for route in routes::all(tx)? {
        if let Some(query) = follow(&route.settings.query)? {
            routes::set_query(tx, route.id, &query)?;
        }
    }
    for view in saved_views::all(tx)? {
        if let Some(query) = follow(&view.query)? {
            saved_views::put(tx, view.name, query)?;
        }
    }
    let mut settings = facts::settings(tx)?;
    for rule in &mut settings.notifications.rules {
        if let Some(query) = follow(rule)? {
            *rule = query;
        }
    }
    facts::set_settings(tx, &settings)
}

pub(crate) fn check_name(name: &str) -> Result<String> {
    let name = name.trim();
    let problem = match name.chars().count() {
        0 => "is empty".to_owned(),
        length if length > MAX_NAME => format!("has more than {MAX_NAME} characters"),
        _ if name.contains(char::is_control) => "has a control character in it".to_owned(),
        _ => return Ok(name.to_owned()),
    };
    Err(Error::invalid(format!("The endpoint's name {problem}."), "Choose one such as orders-dev."))
}
