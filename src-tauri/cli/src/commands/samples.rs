//! `creel samples`: the built-in events that `creel trigger` and `creel test` send.

use clap::Subcommand;
use creel_engine::{BuiltInSample, Clock, SystemClock};

use crate::{
    exit::Result,
    input::SetFlags,
    json,
    output::{self, Output},
    text::{Line, Span, Table},
};

#[derive(Subcommand)]
pub(crate) enum Samples {
    /// List the samples, and the stories of several events
    List {
        /// stripe, github, shopify, paddle, slack or clerk [default: all]
        vendor: Option<String>,
    },
    /// Print the bodies of a sample or a story, and send nothing
    Show {
        /// Such as stripe:invoice.paid. The vendor may be left out if only one has that name
        #[arg(value_name = "[VENDOR:]NAME")]
        name: String,
        #[command(flatten)]
        sets: SetFlags,
    },
}

impl Samples {
    pub(super) fn run(self, output: Output) -> Result {
        match self {
            Self::List { vendor } => {
                let samples = match vendor {
                    Some(vendor) => creel_engine::samples_of(&vendor)?,
                    None => creel_engine::samples(),
                };
                output.print(samples.iter().map(json::Sample::from), || table(&samples))
            }
            Self::Show { name, sets } => {
                let events = creel_engine::preview_sample(&sets.choose(&name), SystemClock.now())?;
                if output == Output::Json {
                    return output.print(events.iter().map(json::SampleEvent::from), Vec::new);
                }
                events.iter().try_for_each(|it| output::body(format!("{}\n", it.body).as_bytes()))
            }
        }
    }
}

fn table(samples: &[BuiltInSample]) -> Vec<Line> {
    let rows = samples.iter().map(|sample| {
        [
            Span::plain(format!("{}:{}", sample.vendor, sample.name)),
            Span::plain(sample.events),
            Span::plain(&sample.description),
        ]
    });
    Table::with_headings(["NAME", "EVENTS", "ABOUT"]).lines(rows)
}
