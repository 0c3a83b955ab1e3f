//! Keeps routes, notification rules and views pointing at an endpoint when its name changes.

use crate::{
    EndpointId, Result,
    query::{Query, replace_endpoint_in_query},
    store::{Tx, endpoints, facts, routes, views},
};

/// Belongs in the transaction that renames the endpoint, before the change, so that no event is
/// routed by the old name.
pub(crate) fn update_saved_queries(tx: &Tx, id: EndpointId, new_name: &str) -> Result<()> {
    let old_name = endpoints::get(tx, id)?.name;
    if old_name == new_name {
        return Ok(());
    }
    let follow = |query: &str| -> Result<Option<String>> {
        let new = replace_endpoint_in_query(query, &old_name, Some(new_name));
        // A longer name could take a query past its size limit.
        (new != query).then(|| Query::check(&new).map(|()| new)).transpose()
    };
    for route in routes::all(tx)? {
        if let Some(query) = follow(&route.settings.query)? {
            routes::set_query(tx, route.id, &query)?;
        }
    }
    for view in views::all(tx)? {
        if let Some(query) = follow(&view.query)? {
            views::put(tx, view.name, query)?;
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
