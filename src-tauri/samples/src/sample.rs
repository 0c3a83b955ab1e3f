use chrono::{DateTime, TimeDelta, Utc};
use rand::Rng;

use crate::{
    Error,
    catalog::{Catalog, Kind, Names, Step, Story, Style},
    edit::Draft,
    json::Json,
    placeholders::Values,
    setting::Setting,
    template::Template,
};

/// Many vendors give times in whole seconds, and a handler may order events by them.
const STEP_INTERVAL: TimeDelta = TimeDelta::seconds(1);

/// One event, or a story of several.
#[derive(Debug, Clone)]
pub struct Sample {
    catalog: &'static Catalog,
    name: &'static str,
    description: &'static str,
    steps: Vec<(&'static Kind, Option<&'static Step>)>,
}

/// A request as its vendor would send it, but without a signature.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// The name of the sample that it was made from, which is the vendor's name for its type.
    pub name: &'static str,
    pub at: DateTime<Utc>,
    /// The names are in lower case. A setting can make a header that HTTP cannot carry.
    pub headers: Vec<(String, String)>,
    pub body: String,
}

impl Sample {
    pub(crate) fn of_kind(catalog: &'static Catalog, kind: &'static Kind) -> Self {
        Self { catalog, name: &kind.name, description: &kind.about, steps: vec![(kind, None)] }
    }

    pub(crate) fn of_story(catalog: &'static Catalog, story: &'static Story) -> Self {
        let steps = story.steps.iter().map(|step| (catalog.kind(&step.sample), Some(step)));
        Self { catalog, name: &story.name, description: &story.about, steps: steps.collect() }
    }

    /// The vendor's name in commands, such as `github`.
    pub fn vendor(&self) -> &'static str {
        self.catalog.vendor
    }

    /// The vendor's name for people, such as `GitHub`.
    pub fn vendor_title(&self) -> &'static str {
        &self.catalog.title
    }

    /// The name of the signature scheme that the vendor uses.
    pub fn scheme(&self) -> &'static str {
        &self.catalog.scheme
    }

    pub fn name(&self) -> &'static str {
        self.name
    }

    pub fn description(&self) -> &'static str {
        self.description
    }

    pub fn event_count(&self) -> usize {
        self.steps.len()
    }

    /// The paths that users most often set, among those that this sample has.
    pub fn common_paths(&self) -> Vec<&'static str> {
        let mut draft = self.draft(self.catalog.ids.clone());
        let mut can_set =
            |path| Setting::parse(&format!("{path}=1")).and_then(|it| draft.apply(&it));
        self.catalog
            .common_paths
            .iter()
            .map(String::as_str)
            .filter(|it| can_set(*it).is_ok())
            .collect()
    }

    /// Makes the events, with ids from `rng`. The last one happens at `now`.
    ///
    /// A setting is `PATH=TEXT` or `PATH:=JSON`. Where the path leads to an id that the events
    /// share, that id changes everywhere. `docs/samples.md` has the whole syntax.
    pub fn render(
        &self,
        settings: &[String],
        now: DateTime<Utc>,
        rng: &mut impl Rng,
    ) -> Result<Vec<Event>, Error> {
        let catalog = self.catalog;
        let start = self.steps.iter().skip(1).fold(now, |time, _| time - STEP_INTERVAL);
        let values = Values { catalog, ids: &Names::new(), event_type: "", start, now: start };
        let ids = catalog.ids.iter().map(|(name, form)| (name.clone(), values.fill(form, rng)));

        let mut draft = self.draft(ids.collect());
        for setting in settings {
            draft.apply(&Setting::parse(setting)?)?;
        }

        let Draft { ids, events, .. } = draft;
        let events = events.into_iter().zip(0..).map(|(Template { kind, mut request }, index)| {
            let at = start + STEP_INTERVAL * index;
            Values { catalog, ids: &ids, event_type: &kind.name, start, now: at }
                .fill_all(&mut request, rng);
            let part = |key| request.child(key).expect("a request has both parts");
            let body = write(part(Template::BODY), kind.style.unwrap_or(catalog.style));
            Event { name: &kind.name, at, headers: pairs(part(Template::HEADER)), body }
        });
        Ok(events.collect())
    }

    fn draft(&self, ids: Names) -> Draft {
        let events = self.steps.iter().map(|&(kind, step)| Template::new(self.catalog, kind, step));
        Draft { catalog: self.catalog, ids, events: events.collect() }
    }
}

fn write(body: &Json, style: Style) -> String {
    match style {
        Style::Pretty => serde_json::to_string_pretty(body).expect("every key is text"),
        Style::Compact => serde_json::to_string(body).expect("every key is text"),
        Style::EscapedSlashes => write(body, Style::Compact).replace('/', r"\/"),
        Style::Form => {
            form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs(body)).finish()
        }
    }
}

/// An object's members as text, without those that are null.
fn pairs(object: &Json) -> Vec<(String, String)> {
    let text =
        |value: &Json| value.scalar().map_or_else(|| write(value, Style::Compact), Into::into);
    let members = object.children().into_iter().filter(|(_, value)| !value.is_null());
    members.map(|(name, value)| (name, text(value))).collect()
}
