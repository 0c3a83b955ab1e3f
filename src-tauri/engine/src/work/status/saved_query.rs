//! What is wrong with the queries that the user has saved in routes, rules and views.

use crate::{
    domain::{
        EndpointRow, Error, ErrorCode, Result, RouteRow, Stream, View, excerpt,
        query::{may_take_from, term_that_fails_on_arrival, unknown_endpoint},
    },
    store::{
        Connection, endpoints,
        search::suggestions,
        state::{facts, saved_views},
    },
};

pub(crate) fn saved_views(db: &Connection) -> Result<Vec<View>> {
    let mut views = saved_views::all(db)?;
    for view in &mut views {
        // Imported events can have the name of an endpoint that is elsewhere.
        view.problem = names_no_endpoint(&view.query, || suggestions::endpoints(db))?;
    }
    Ok(views)
}

pub(crate) fn rule_problems(db: &Connection) -> Result<Vec<(String, Error)>> {
    let mut problems = Vec::new();
    for rule in facts::settings(db)?.notifications.rules {
        let problem = names_no_endpoint(&rule, || Ok(names(&endpoints::all(db)?)))?;
        problems.extend(problem.map(|problem| (rule, problem)));
    }
    Ok(problems)
}

/// Why the route takes no new events, or else that its query names an endpoint that is gone.
pub(crate) fn route_mismatch(db: &Connection, route: &RouteRow) -> Result<Option<Error>> {
    let takes_nothing = |why: String, next_step: &str| {
        Ok(Some(Error::new(
            ErrorCode::TakesNothing,
            format!("This route takes no events: {why}."),
            next_step,
        )))
    };
    let query = &route.settings.query;
    if let Some(term) = term_that_fails_on_arrival(query) {
        return takes_nothing(
            format!(
                "its query is tested when an event arrives, and {} is never true then",
                excerpt(term)
            ),
            "Remove that term. To send such events, search for them and replay them.",
        );
    }
    let all = endpoints::all(db)?;
    let unknown = unknown_endpoint(query, &names(&all));
    let selected: Vec<_> = all.iter().filter(|endpoint| route.selects(endpoint)).collect();
    let is_none = |test: &dyn Fn(&EndpointRow) -> bool| {
        !selected.is_empty() && !selected.iter().any(|endpoint| test(endpoint))
    };
    if is_none(&|endpoint| route.covers(endpoint)) {
        let why = "its target is the port of its own endpoint".into();
        return takes_nothing(why, "Give it the address of your handler.");
    }
    let streams = &route.settings.streams;
    if is_none(&|endpoint| endpoint.options.streams().any(|stream| streams.contains(&stream))) {
        let names = Stream::list(streams, " or ");
        return takes_nothing(
            format!("none of its endpoints has the stream {names}"),
            "Ask for connected accounts or thin events at a Stripe endpoint, or change the route.",
        );
    }
    if is_none(&|endpoint| route.covers(endpoint) && may_take_from(query, &endpoint.name)) {
        let why = unknown.map_or("its query leaves out all of its endpoints".into(), |name| {
            format!("no endpoint is named \"{}\"", excerpt(&name))
        });
        return takes_nothing(why, "Correct its query.");
    }
    Ok(match route.passed_over {
        Some(count @ 1..) if route.saved => Some(Error::new(
            ErrorCode::TakesNothing,
            "This route has taken none of the events that arrived since its filters were set.",
            format!(
                "It has left out {count}. If it should have taken any, check its types and its query."
            ),
        )),
        _ => unknown.map(no_such_endpoint),
    })
}

fn names_no_endpoint(
    query: &str,
    names: impl Fn() -> Result<Vec<String>>,
) -> Result<Option<Error>> {
    // Most queries name no endpoint, and need no look at the database.
    match unknown_endpoint(query, &[]) {
        None => Ok(None),
        Some(_) => Ok(unknown_endpoint(query, &names()?).map(no_such_endpoint)),
    }
}

fn no_such_endpoint(name: String) -> Error {
    Error::new(
        ErrorCode::NotFound,
        format!("Its query names the endpoint \"{}\", which does not exist.", excerpt(&name)),
        "Correct that term, or remove it.",
    )
}

fn names(endpoints: &[EndpointRow]) -> Vec<String> {
    endpoints.iter().map(|endpoint| endpoint.name.clone()).collect()
}
