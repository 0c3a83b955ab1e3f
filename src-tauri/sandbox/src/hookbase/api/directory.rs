//! The routes that only read the catalog.

use serde_json::{Value, json};

use super::{
    call::{Call, Outcome, WithVerbatim, ok},
    failure::Failure,
    paging::Place,
};
use crate::hookbase::catalog::{APPLICATION_NAME, EventType};

pub(super) fn me(call: Call) -> Outcome {
    let catalog = call.catalog();
    ok(json!({
        "user": { "id": catalog.user_id, "email": "you@tackle.example", "displayName": "You" },
        "organizations": [
            { "id": catalog.organization_id, "name": "Sandbox", "slug": "sandbox", "plan": "starter" },
        ],
    }))
}

pub(super) fn applications(mut call: Call) -> Outcome {
    let (paging, [search]) = call.list_query(["search"])?;
    let application = json!({
        "id": call.catalog().application_id,
        "organizationId": call.catalog().organization_id,
        "name": APPLICATION_NAME,
        "externalId": "tackle-shop",
        "totalEndpoints": call.account.endpoints().len(),
        "isDisabled": call.flag(false),
    });
    let found = is_found(search.as_deref(), &[APPLICATION_NAME]).then_some((place(0), application));
    paging.reply_from_all(&call, found.into_iter().collect())
}

pub(super) fn event_types(mut call: Call) -> Outcome {
    let (paging, [search, is_enabled]) = call.list_query(["search", "isEnabled"])?;
    let wants_enabled = match is_enabled.as_deref() {
        None | Some("true") => true,
        Some("false") => false,
        Some(_) => return Err(Failure::invalid_field("isEnabled", "Either true or false")),
    };
    let rows = (0..)
        .zip(&call.catalog().event_types)
        .filter(|(_, it)| wants_enabled && is_found(search.as_deref(), &[it.name, it.display_name]))
        .map(|(number, event_type)| (place(number), event_type_row(&call, event_type)));
    paging.reply_from_all(&call, rows.collect())
}

fn event_type_row(call: &Call, event_type: &EventType) -> WithVerbatim {
    let (mut schema, mut example) = (json!({ "type": "object" }), event_type.example.clone());
    if call.quirks.odd_shapes {
        schema = schema.to_string().into();
        example = Value::from(example).to_string();
    }
    let row = json!({
        "id": event_type.id,
        "organizationId": call.catalog().organization_id,
        "name": event_type.name,
        "displayName": event_type.display_name,
        "description": event_type.description,
        "category": event_type.name.split('.').next(),
        "schema": schema,
        "isEnabled": call.flag(true),
    });
    WithVerbatim::new(row, "examplePayload", &example)
}

fn is_found(search: Option<&str>, names: &[&str]) -> bool {
    let search = search.unwrap_or_default().to_lowercase();
    names.iter().any(|name| name.to_lowercase().contains(&search))
}

fn place(number: i64) -> Place {
    Place { created_at: 0, number }
}
