//! A `[[route]]` of the project file, and the part of it that a `[[test]]` has too.

use toml::Spanned;
use url::Url;

use super::{
    endpoint::EndpointEntry,
    format::{Key, RouteTable},
    secrets,
    variables::{self, Variables, names_in, with_stand_ins},
};
use crate::{
    domain::{
        Error, Headers, Private, Result, RouteDraft, RouteSecret, RouteSettings, Secret, excerpt,
        query::Query, target, toml_text::TomlText,
    },
    support::http::check_header,
    work::forward,
};

pub(super) struct RouteEntry {
    pub(super) name: Spanned<String>,
    /// Positions in the file's list of endpoints. `None` is every endpoint.
    pub(super) endpoints: Option<Vec<usize>>,
    pub(super) template: RouteTemplate,
}

impl RouteEntry {
    pub(super) fn read(
        file: &TomlText,
        table: RouteTable,
        endpoints: &[EndpointEntry],
    ) -> Result<Self> {
        let template = RouteTemplate::read(file, &table)?;
        let endpoints = match table.endpoints {
            Some(names) if names.get_ref().is_empty() => {
                let next_step = "Name an endpoint, or leave the key out to take all of them.";
                let error = Error::invalid("The route has no endpoint.", next_step);
                return Err(file.at(names.span(), error));
            }
            Some(names) => {
                let find = |name| file.check(name, |name: &String| position(name, endpoints));
                Some(names.get_ref().iter().map(find).collect::<Result<_>>()?)
            }
            None => None,
        };
        Ok(Self { name: table.name, endpoints, template })
    }
}

fn position(name: &str, endpoints: &[EndpointEntry]) -> Result<usize> {
    let names = Vec::from_iter(endpoints.iter().map(|it| it.name.get_ref().as_str()));
    names.iter().position(|known| known.eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
        Error::invalid(
            format!("This file has no endpoint named \"{}\".", excerpt(name)),
            match names.as_slice() {
                [] => "Add an [[endpoint]] with that name.".into(),
                names => format!("Use one of: {}.", names.join(", ")),
            },
        )
    })
}

/// A route as a project file has it. Its target, query and headers may hold `${NAME}`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RouteTemplate {
    pub settings: RouteSettings,
    /// Sorted by name.
    pub headers: Headers,
    /// The variable that holds the secret to sign with.
    pub secret_env: Option<String>,
}

impl RouteTemplate {
    /// The whole route is checked after each key, so that a mistake gets the line of that key.
    pub(super) fn read(file: &TomlText, table: &RouteTable) -> Result<Self> {
        let settings = RouteSettings {
            keep_path: table.keep_path,
            signed_url: table.signed_url,
            skip_verify: table.skip_verify,
            allow_remote: table.allow_remote,
            ..RouteSettings::new(table.target.get_ref().text())
        };
        let secret_env =
            table.secret_env.as_ref().map(|it| file.check(it, |it| variables::check_name(it)));
        let mut route =
            Self { settings, headers: Headers::default(), secret_env: secret_env.transpose()? };
        file.check(&table.target, |_| route.check_target())?;
        route.set(file, &table.events, |it, types| it.event_types.clone_from(types))?;
        route.set(file, &table.query, |it, query| it.query.clone_from(query))?;
        route.set(file, &table.streams, |it, streams| it.streams.clone_from(streams))?;
        route.set(file, &table.timeout, |it, limit| it.timeout_ms = limit.0)?;
        route.set(file, &table.max_age, |it, limit| it.max_age_ms = limit.0)?;
        route.set(file, &table.max_attempts, |it, &count| it.max_attempts = count)?;
        route.set(file, &table.concurrency, |it, &count| it.concurrency = count)?;
        for (name, values) in &table.headers {
            file.check(values, |values| {
                for value in values.as_slice() {
                    variables::check_text(value)?;
                    secrets::refuse_in_header(name, value)?;
                    route.headers.0.push((name.trim().into(), value.clone()));
                }
                route.sample().map(drop)
            })?;
        }
        let RouteSettings { event_types, streams, .. } = route.sample()?;
        (route.settings.event_types, route.settings.streams) = (event_types, streams);
        Ok(route)
    }

    /// The names of its variables, the secret's first.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        let texts = [self.settings.target.as_str(), &self.settings.query].into_iter();
        let texts = texts.chain(self.headers.iter().map(|(_, value)| value));
        self.secret_env.as_deref().into_iter().chain(texts.flat_map(names_in))
    }

    /// The target, with stand-ins for its variables.
    pub(super) fn url(&self) -> Result<Url> {
        target::parse(&with_stand_ins(&self.settings.target))
    }

    /// The route with the values that `lookup` gives the variables. The error names those that have
    /// none, and says that `owner` needs them.
    pub(super) fn draft(
        &self,
        owner: &str,
        lookup: impl Fn(&str) -> Option<Secret>,
    ) -> Result<RouteDraft> {
        let mut variables = Variables::new(&lookup);
        let draft = self.fill(owner, &mut variables, None)?;
        variables::refuse_missing(&variables.missing).map(|()| draft)
    }

    /// Gives the variables their values. One that has none keeps what `saved` has, but only if the
    /// target is the same, because a saved secret or header never follows a changed URL.
    pub(super) fn fill(
        &self,
        owner: &str,
        variables: &mut Variables,
        saved: Option<(&RouteSettings, &Private)>,
    ) -> Result<RouteDraft> {
        let (mut settings, old) = (self.settings.clone(), saved.map(|(settings, _)| settings));
        let purpose = format!("part of the target of {owner}");
        let old_target = old.map(|it| it.target.as_str());
        settings.target = variables.text(&settings.target, &purpose, old_target, tidy_target)?;
        let purpose = format!("part of the query of {owner}");
        let old_query = old.map(|it| it.query.as_str());
        settings.query = variables.text(&settings.query, &purpose, old_query, tidy_query)?;

        let kept = saved.filter(|(old, _)| old.target == settings.target).map(|(_, it)| it);
        let mut old_headers = Vec::from_iter(kept.iter().flat_map(|it| it.headers.iter()));
        let mut headers = Headers::default();
        for (name, value) in self.headers.iter() {
            let at = old_headers.iter().position(|(other, _)| other.eq_ignore_ascii_case(name));
            let old_value = at.map(|at| old_headers.remove(at).1);
            let tidy = |it: &str| check_header(name, it).map(|_| it.trim().into());
            let purpose = format!("part of the header {name} of {owner}");
            headers.0.push((name.into(), variables.text(value, &purpose, old_value, tidy)?));
        }

        let mut draft = RouteDraft { settings, headers, secret: RouteSecret::Endpoint };
        if let Some(name) = &self.secret_env {
            let purpose = format!("the signing secret of {owner}");
            let old_secret = kept.and_then(|it| it.secret.as_ref());
            let secret = variables.secret(name, &purpose, old_secret, forward::check_secret)?;
            draft.secret = secret.map_or(RouteSecret::Endpoint, RouteSecret::Own);
        }
        Ok(draft)
    }

    fn set<T>(
        &mut self,
        file: &TomlText,
        key: &Key<T>,
        change: impl FnOnce(&mut RouteSettings, &T),
    ) -> Result<()> {
        let Some(value) = key else { return Ok(()) };
        change(&mut self.settings, value.get_ref());
        file.check(value, |_| self.sample().map(drop))
    }

    fn check_target(&self) -> Result<()> {
        target::parse(&variables::check_url(&self.settings.target)?)?;
        let next_step = "To send events there, add allow_remote = true.".into();
        self.sample().map(drop).map_err(|error| Error { next_step, ..error })
    }

    /// Checks the route with stand-ins for its variables, and returns those settings tidied.
    fn sample(&self) -> Result<RouteSettings> {
        let settings = RouteSettings {
            target: with_stand_ins(&self.settings.target),
            query: variables::check_text(&self.settings.query)?,
            ..self.settings.clone()
        };
        let draft = RouteDraft { headers: self.headers.clone(), ..settings.into() };
        forward::check(draft).map(|(settings, _)| settings)
    }
}

pub(super) fn tidy_target(text: &str) -> Result<String> {
    target::parse(text).map(Into::into)
}

pub(super) fn tidy_query(text: &str) -> Result<String> {
    Query::check(text).map(|()| text.trim().into())
}
