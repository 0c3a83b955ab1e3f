//! The tools that describe the types of event.

use rmcp::{
    handler::server::wrapper::Parameters, model::CallToolResult, schemars, tool, tool_router,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{
    Server,
    results::{self, PAGE},
};
use crate::json;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ListTypes {
    /// Counts only the events that match, as for search_events.
    #[serde(default)]
    query: String,
    /// For the next page: the next_offset of the last result.
    #[serde(default)]
    offset: usize,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct GetType {
    /// The exact type, such as invoice.paid. It is empty for the events that have none.
    r#type: String,
    /// Uses only the events that match, as for search_events.
    #[serde(default)]
    query: String,
    #[serde(default)]
    format: Format,
    /// For the next page: the next_offset of the last result.
    #[serde(default)]
    offset: usize,
}

/// typescript is the shortest. fields has counts and examples. changes says when a field appeared,
/// vanished or changed its kind.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(inline)]
enum Format {
    #[default]
    Typescript,
    JsonSchema,
    Fields,
    Changes,
}

#[tool_router(router = type_tools, vis = "pub(super)")]
impl Server {
    /// Lists the types of the stored events, and how many of each the handler accepted.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn list_types(&self, Parameters(args): Parameters<ListTypes>) -> CallToolResult {
        self.answer(|call| async move {
            let list = self.context.engine.types(&call.agent.filter(&args.query)?.query).await?;
            let types = results::rows(list.types.iter().map(json::TypeSummary::from), args.offset);
            Ok(json!({ "types": types, "left_out": list.left_out }))
        })
        .await
    }

    /// Describes the fields that the events of one type have had, and how those have changed.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn get_type(&self, Parameters(args): Parameters<GetType>) -> CallToolResult {
        self.answer(|call| async move {
            let name = Some(args.r#type.as_str()).filter(|name| !name.is_empty());
            let (shape, offset) = (call.agent.type_shape(name, &args.query).await?, args.offset);
            let described = match args.format {
                Format::Typescript => results::text(&call.agent.mask(&shape.typescript), offset, PAGE),
                Format::JsonSchema => results::text(&call.agent.mask(&shape.json_schema), offset, PAGE),
                Format::Fields => results::rows(shape.fields.iter().map(json::Field::from), offset),
                Format::Changes => results::rows(shape.changes.iter().map(json::ShapeChange::from), offset),
            };
            Ok(json!({ "basis": shape.basis, "total_changes": shape.changes.len(), "shape": described }))
        })
        .await
    }
}
