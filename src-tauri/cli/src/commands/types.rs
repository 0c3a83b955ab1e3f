//! `creel types`: which types of event there are, which fields they have, and what has changed.

use clap::{Subcommand, ValueEnum};
use creel_engine::TypeShape;

use crate::{
    context::Context,
    exit::Result,
    input::query,
    json,
    output::{self, Output},
    text::{self, units::count},
};

#[derive(Subcommand)]
pub(crate) enum Types {
    /// List the types of the stored events, and how the handler fares with each
    List {
        /// Count only these events, such as endpoint:shop since:7d
        query: Vec<String>,
    },
    /// Show the fields that a type's events have
    Show {
        #[command(flatten)]
        events: EventsOfType,
        /// Print the type as code
        #[arg(long)]
        format: Option<Format>,
    },
    /// Show when a field appeared, vanished or changed its kind, newest first
    Changes(EventsOfType),
}

#[derive(clap::Args)]
pub(crate) struct EventsOfType {
    /// The exact type, such as invoice.paid, or "" for the events that have none
    #[arg(value_name = "TYPE")]
    name: String,
    /// Use only these events, such as endpoint:shop since:7d
    query: Vec<String>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Format {
    Typescript,
    JsonSchema,
}

impl Types {
    pub(super) async fn run(self, context: &Context) -> Result {
        match self {
            Self::List { query } => list(context, &query).await,
            Self::Show { events, format: None } => show(context, &events.shape(context).await?),
            Self::Show { events, format: Some(format) } => {
                print_code(&events.shape(context).await?, format)
            }
            Self::Changes(events) => changes(context, &events.shape(context).await?),
        }
    }
}

impl EventsOfType {
    async fn shape(&self, context: &Context) -> Result<TypeShape> {
        let query = query::read_with_hints(&context.engine, &self.query).await?;
        let name = Some(self.name.as_str()).filter(|name| !name.is_empty());
        let shape = context.engine.type_shape(name, &query).await?;
        output::note(&shape.basis);
        Ok(shape)
    }
}

async fn list(context: &Context, query: &[String]) -> Result {
    let query = query::read_with_hints(&context.engine, query).await?;
    let list = context.engine.types(&query).await?;
    let rows = list.types.iter().map(json::TypeSummary::from);
    context.output.print(rows, || text::types::list(&list.types))?;
    if list.types.is_empty() {
        output::note("There are no such events.");
    }
    if list.left_out > 0 {
        let these = count(list.left_out, "type");
        output::note(&format!("Left out: {these} with the fewest events. A query finds them."));
    }
    Ok(())
}

fn show(context: &Context, shape: &TypeShape) -> Result {
    let rows = shape.fields.iter().map(json::Field::from);
    context.output.print(rows, || text::types::fields(shape))?;
    if context.output == Output::Text && !shape.changes.is_empty() {
        let these = count(shape.changes.len() as u64, "change");
        output::note(&format!("This type has had {these}. See `creel types changes`."));
    }
    Ok(())
}

/// The code is the same with `--json`, so that it can always go straight into a file.
fn print_code(shape: &TypeShape, format: Format) -> Result {
    output::body(match format {
        Format::Typescript => shape.typescript.as_bytes(),
        Format::JsonSchema => shape.json_schema.as_bytes(),
    })
}

fn changes(context: &Context, shape: &TypeShape) -> Result {
    let rows = shape.changes.iter().map(json::ShapeChange::from);
    context.output.print(rows, || text::types::changes(&shape.changes))?;
    output::note(match shape.changes.is_empty() {
        true => "No field has appeared, vanished or changed its kind.",
        false => "`creel events diff BEFORE AFTER` compares the two events of a change.",
    });
    Ok(())
}
