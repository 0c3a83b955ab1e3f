//! Where an agent may send: to the user's routes and the project's targets, on this computer only.

use std::collections::HashSet;

use super::Agent;
use crate::{
    domain::{
        Destination, Error, ErrorCode, Result, RouteState, Secret, Source, TestPlan, masked_url,
        port_of, target,
    },
    store::{endpoints, queue::routes},
    work::ingest::routing,
};

/// A handler that an agent may send to.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct AgentTarget {
    pub target: String,
    /// The state of its route. `None` if only the project file names it.
    pub state: Option<RouteState>,
    destination: Destination,
}

impl Agent {
    /// Each target is listed once.
    pub async fn targets(&self) -> Result<Vec<AgentTarget>> {
        let (is_local, mut targets) = (self.local_target_check().await?, Vec::new());
        let mut routes = self.engine.routes().await?;
        routes.sort_by_key(|route| !route.saved);
        let (open, ended): (Vec<_>, Vec<_>) = routes.into_iter().partition(|route| {
            route.saved || !(route.for_replays || route.state == RouteState::Stopped)
        });
        for route in open {
            // Only its own run has the secret and the headers of a route that is not saved.
            let destination = match route.saved {
                true => Destination::Target(Box::new(route.settings.clone().into())),
                false => Destination::Route(route.id),
            };
            let (target, state) = (route.settings.target, Some(route.state));
            targets.push(AgentTarget { target, state, destination });
        }
        for draft in self.project.iter().flat_map(|it| it.local_targets(|name| self.variable(name)))
        {
            let (target, destination) =
                (draft.settings.target.clone(), Destination::Target(draft.into()));
            targets.push(AgentTarget { target, state: None, destination });
        }
        for route in ended {
            let (target, state) = (route.settings.target.clone(), Some(route.state));
            let destination = Destination::Target(Box::new(route.settings.into()));
            targets.push(AgentTarget { target, state, destination });
        }
        let mut listed = HashSet::new();
        targets.retain(|it| is_local(&it.target) && listed.insert(it.target.clone()));
        Ok(targets)
    }

    /// With no `target`, each event goes to the routes that take it, unless one of those could leave
    /// this computer. If there are no routes, it goes to the only target.
    pub async fn destination(&self, target: Option<&str>) -> Result<Destination> {
        let mut targets = self.targets().await?;
        let next_step =
            match Vec::from_iter(targets.iter().map(|it| masked_url(&it.target))).join(", ") {
                none if none.is_empty() => "Ask the user to add a route to the handler.".into(),
                list => format!("Name one of these targets: {list}."),
            };
        let refusal = |message: &str| Error::new(ErrorCode::Invalid, message, &next_step);
        if let Some(text) = target {
            // The agent knows a target only with its credentials hidden.
            let url = masked_url(target::parse(text)?.as_str());
            let found = targets.into_iter().find(|it| masked_url(&it.target) == url);
            return found.map(|it| it.destination).ok_or_else(|| {
                refusal("An agent can send only to a saved or project target on this computer.")
            });
        }
        let is_local = self.local_target_check().await?;
        let open = self.engine.core.read(|core, db| routing::open(db, &core.locks)).await?;
        match &open[..] {
            [] if targets.len() == 1 => Ok(targets.remove(0).destination),
            [] => Err(refusal("There is no route to send on.")),
            _ if open.iter().all(|route| is_local(&route.settings.target)) => {
                Ok(Destination::Routes)
            }
            _ => Err(refusal("Some routes lead to other computers, where an agent cannot send.")),
        }
    }

    /// Resumes the routes that paused themselves after several dead letters, and returns their targets.
    /// A route that the user has paused stays so.
    pub async fn resume_routes(&self) -> Result<Vec<String>> {
        let (is_local, mut resumed) = (self.local_target_check().await?, Vec::new());
        for route in self.engine.core.store.read(routes::all).await? {
            if !route.paused_by().is_empty() && is_local(&route.settings.target) {
                self.engine.resume_route(route.id).await?;
                resumed.push(masked_url(&route.settings.target));
            }
        }
        Ok(resumed)
    }

    /// The project's tests, or the one called `name`. Only the user can agree to their commands.
    pub async fn test_plans(&self, name: Option<&str>) -> Result<Vec<TestPlan>> {
        let project = self.project.as_ref().ok_or_else(|| {
            let next_step = "Write one with a [[test]], or start the server with --project.";
            Error::new(ErrorCode::NotFound, "There is no creel.toml here.", next_step)
        })?;
        let (tests, is_local) =
            (project.choose_tests(name, &[])?, self.local_target_check().await?);
        let mut plans = Vec::new();
        for test in &tests {
            let plan = project.test_plan(test, |name| self.variable(name))?;
            if !project.stays_local(&test.route) || !is_local(&plan.target.settings.target) {
                return Err(Error::invalid(
                    format!("The test {:?} may send to another computer.", test.name),
                    "Ask the user to run it with `creel test`.",
                ));
            }
            plans.push(plan);
        }
        match project.consent_to_tests(&tests).sentences.join(" ") {
            none if none.is_empty() => Ok(plans),
            sentences => Err(Error::invalid(
                format!("Only the user can agree to this part of creel.toml: {sentences}"),
                "Ask the user to run `creel test` once in a terminal, and to answer its question.",
            )),
        }
    }

    /// Tells a target that is on this computer and passes nothing on. A local endpoint passes what it
    /// gets to its own routes, and a proxy passes it to the host that the request names.
    async fn local_target_check(&self) -> Result<impl Fn(&str) -> bool + use<>> {
        let core = &self.engine.core;
        let (endpoints, routes) =
            core.read(|_, db| Ok((endpoints::all(db)?, routes::all(db)?))).await?;
        let local = endpoints.iter().filter(|endpoint| endpoint.source == Source::Push);
        let mut relays = Vec::from_iter(local.map(|endpoint| port_of(&endpoint.url)));
        for route in routes {
            let headers = core.vault.unseal_route(&route.sealed).await?.headers;
            if headers.get("host").is_some_and(|host| !target::is_own_host(host)) {
                relays.push(port_of(&route.settings.target));
            }
        }
        Ok(move |url: &str| port_of(url).is_some() && !relays.contains(&port_of(url)))
    }

    fn variable(&self, name: &str) -> Option<Secret> {
        self.variables.get(name).cloned()
    }
}
