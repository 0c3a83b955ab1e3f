//! Compares a project file with the saved set-up. Nothing here changes anything.

mod endpoints;
mod routes;

use std::{collections::BTreeMap, path::PathBuf};

pub(super) use endpoints::EndpointChange;
pub(super) use routes::RouteChange;
use serde::Serialize;
use toml::Spanned;
use ts_rs::TS;
use url::Url;

use super::{
    agreements,
    consent::{Consent, shown},
    file::Project,
    route::tidy_query,
    saved::Saved,
    variables::{MissingVariable, Variables, refuse_missing},
};
use crate::{
    domain::{Error, ErrorCode, ProjectRecord, Result, RouteId, Scheme, Secret, string_enum},
    work::core::Core,
};

/// What applying a project file would do, and what that needs from the user.
#[derive(Serialize, TS)]
pub struct ProjectPlan {
    /// The file's whole path.
    pub path: PathBuf,
    /// One for each endpoint, route, scheme and view of the file.
    pub steps: Vec<ProjectStep>,
    pub missing: Vec<MissingVariable>,
    /// `None` if the user has agreed before, or if there is nothing to agree to or to change.
    pub consent: Option<Consent>,
    /// What the user should know about these changes.
    pub warnings: Vec<String>,
    /// The names of the variables that applying the file uses.
    pub variables: Vec<String>,
    /// The number of tests in the file. Applying it does not run them.
    pub tests: usize,
    /// It changes with the file, and with anything else that the user is asked about.
    pub fingerprint: String,
    #[serde(skip)]
    pub(super) changes: Changes,
}

#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct ProjectStep {
    pub part: ProjectPart,
    pub name: String,
    /// An endpoint's URL or a route's target, with an ellipsis for each variable.
    pub url: Option<String>,
    pub action: ProjectAction,
    /// For an update, what differs, by the keys of the file.
    pub differences: Vec<String>,
    /// It updates something that this file did not create, so the user must be asked first.
    pub overwrites: bool,
}

string_enum! {
    #[non_exhaustive]
    pub enum ProjectPart {
        Scheme = "scheme",
        Endpoint = "endpoint",
        Route = "route",
        View = "view",
    }
}

string_enum! {
    pub enum ProjectAction {
        Add = "add",
        Update = "update",
        Keep = "keep",
    }
}

/// The writes that a plan stands for.
#[derive(Default)]
pub(super) struct Changes {
    /// Each with whether the file counts as its creator.
    pub(super) schemes: Vec<(Scheme, bool)>,
    pub(super) endpoints: Vec<EndpointChange>,
    pub(super) routes: Vec<RouteChange>,
    pub(super) views: Vec<ViewChange>,
    /// The saved route for each name in the file that has one already.
    pub(super) known_routes: BTreeMap<String, RouteId>,
}

pub(super) struct ViewChange {
    pub(super) name: String,
    pub(super) query: String,
    pub(super) is_new: bool,
}

impl ProjectPlan {
    pub fn changes_anything(&self) -> bool {
        self.steps.iter().any(|step| step.action != ProjectAction::Keep)
    }

    /// Fails with the name of each variable that is needed and has no value.
    pub fn check_variables(&self) -> Result<()> {
        refuse_missing(&self.missing)
    }

    /// Fails unless this is the same as the plan that was shown, which had `fingerprint`.
    pub fn check_is_as_shown(&self, fingerprint: &str) -> Result<()> {
        if self.fingerprint == fingerprint { Ok(()) } else { Err(outdated()) }
    }
}

pub(super) fn outdated() -> Error {
    Error::new(
        ErrorCode::Conflict,
        "The file or the set-up is no longer as it was shown, so nothing was changed.",
        "Check the changes again, and then apply them.",
    )
}

/// A variable that is not in `values` keeps its saved value, where there is one that may be kept.
pub(crate) async fn plan(
    core: &Core,
    project: &Project,
    values: &BTreeMap<String, Secret>,
) -> Result<ProjectPlan> {
    let saved = Saved::load(core, project.path()).await?;
    let lookup = |name: &str| values.get(name).cloned();
    let mut planner = Planner {
        project,
        saved: &saved,
        variables: Variables::new(&lookup),
        steps: Vec::new(),
        warnings: Vec::new(),
        changes: Changes::default(),
    };
    planner.plan_schemes()?;
    let endpoints = planner.plan_endpoints()?;
    planner.plan_routes(&endpoints)?;
    planner.plan_views()?;
    Ok(planner.finish())
}

struct Planner<'a> {
    project: &'a Project,
    saved: &'a Saved,
    variables: Variables<'a>,
    steps: Vec<ProjectStep>,
    warnings: Vec<String>,
    changes: Changes,
}

/// How the file's entry compares with what is saved.
struct Comparison {
    /// What [`ProjectRecord::created`] would call the saved one.
    key: String,
    differences: Vec<String>,
}

impl Comparison {
    fn new<'a>(key: impl ToString, keys: impl IntoIterator<Item = (&'a str, bool)>) -> Self {
        let differing = keys.into_iter().filter(|&(_, differs)| differs);
        Self { key: key.to_string(), differences: differing.map(|(it, _)| it.into()).collect() }
    }
}

impl Planner<'_> {
    fn plan_schemes(&mut self) -> Result<()> {
        for entry in &self.project.schemes {
            let scheme = *entry.get_ref();
            let old = Scheme::named(scheme.as_str(), &self.saved.schemes).ok();
            if let Some(other) = old.filter(|old| old.as_str() != scheme.as_str()) {
                let message = format!("A scheme named \"{other}\" already exists.");
                return Err(self.at(entry, Error::invalid(message, "Use that spelling here.")));
            }
            let compared = old.map(|old| {
                Comparison::new(ProjectRecord::key_of(old), [("definition", old != scheme)])
            });
            let step = self.step(ProjectPart::Scheme, scheme.as_str(), None, compared);
            if step.action != ProjectAction::Keep {
                self.changes.schemes.push((scheme, !step.overwrites));
            }
        }
        Ok(())
    }

    fn plan_views(&mut self) -> Result<()> {
        for view in &self.project.views {
            let name = view.name.get_ref();
            let old = self.saved.views.iter().find(|old| old.name.eq_ignore_ascii_case(name));
            let purpose = format!("part of the query of the view {name:?}");
            let old_query = old.map(|old| old.query.as_str());
            let query = self.variables.text(view.query.get_ref(), &purpose, old_query, tidy_query);
            let query = query.map_err(|error| self.at(&view.query, error))?;
            let compared = old.map(|old| {
                Comparison::new(
                    old.id,
                    [("name", old.name != *name), ("query", old.query != query)],
                )
            });
            if self.step(ProjectPart::View, name, None, compared).action != ProjectAction::Keep {
                let (name, is_new) = (name.clone(), old.is_none());
                self.changes.views.push(ViewChange { name, query, is_new });
            }
        }
        Ok(())
    }

    /// Adds a step to the plan, and returns it. `compared` is `None` if nothing is saved.
    fn step(
        &mut self,
        part: ProjectPart,
        name: &str,
        url: Option<Url>,
        compared: Option<Comparison>,
    ) -> ProjectStep {
        let (action, overwrites) = match &compared {
            None => (ProjectAction::Add, false),
            Some(it) if it.differences.is_empty() => (ProjectAction::Keep, false),
            Some(it) => (ProjectAction::Update, !self.saved.record.created.contains(&it.key)),
        };
        let differences = compared.map_or(Vec::new(), |it| it.differences);
        let url = url.as_ref().map(shown);
        let step = ProjectStep { part, name: name.into(), url, action, differences, overwrites };
        self.steps.push_mut(step).clone()
    }

    fn at<T>(&self, place: &Spanned<T>, error: Error) -> Error {
        self.project.text.at(place.span(), error)
    }

    fn finish(self) -> ProjectPlan {
        let Self { project, variables, steps, warnings, changes, .. } = self;
        let mut plan = ProjectPlan {
            path: project.path.clone(),
            steps,
            missing: variables.missing,
            consent: None,
            warnings,
            variables: project.set_up_variables().into_iter().map(Into::into).collect(),
            tests: project.tests().len(),
            fingerprint: String::new(),
            changes,
        };
        if plan.changes_anything() {
            plan.consent = Some(project.consent_to_set_up()).filter(Consent::is_needed);
        }
        let steps = Vec::from_iter(plan.steps.iter().map(|it| (it.action, it.overwrites)));
        let consent = plan.consent.as_ref().map(|consent| &consent.fingerprint);
        plan.fingerprint =
            agreements::hash(format!("{:?} {} {steps:?} {consent:?}", plan.path, project.digest));
        plan
    }
}
