//! Turns the saved set-up into tables. A key that has its default value is left out.

use std::{collections::BTreeMap, fmt::Display, time::Duration};

use toml_edit::{Array, InlineTable, Value};

use super::names::VariableNames;
use crate::{
    domain::{
        Headers, ReplyWith, RouteId, RouteSettings, SchemeDraft, View, toml_text::toml_string,
    },
    provider::ProviderKind,
    work::{
        endpoints::DEFAULT_MESSAGE_MB,
        project::{
            saved::{Saved, SavedEndpoint, SavedRoute},
            secrets,
        },
    },
};

/// Creel encrypts all of a route's headers, so only these are written with their values.
const HARMLESS_HEADERS: [&str; 6] =
    ["accept", "content-type", "host", "user-agent", "x-forwarded-host", "x-forwarded-proto"];

const ENDPOINTS: &str = "\n# An endpoint is where events come from.";
const ENDPOINT_EXAMPLE: &str = r#"
# [[endpoint]]
# name = "stripe"
# provider = "stripe"
# token_env = "STRIPE_API_KEY"
"#;
const ROUTES: &str =
    "\n# A route sends events to your handler. Its name stays when its target changes.";
const ROUTE_EXAMPLE: &str = r#"
# [[route]]
# name = "handler"
# target = "localhost:3000/webhook"
"#;
const SCHEMES: &str = "\n# A scheme says how a vendor that Creel does not know signs its requests.";
const VIEWS: &str = "\n# A view is a search with a name.";

/// Also returns the name that each route got.
pub(super) fn of(saved: &Saved) -> (String, BTreeMap<String, RouteId>) {
    let names = &mut VariableNames::new(saved);
    let endpoints: String = saved.endpoints.iter().map(|it| endpoint(it, names)).collect();
    let (mut routes, mut route_names) = (String::new(), BTreeMap::new());
    for route in &saved.routes {
        let sources = route.row.settings.endpoints.as_ref().map(|ids| {
            let rows = saved.endpoints.iter().map(|it| &it.row).filter(|it| ids.contains(&it.id));
            Vec::from_iter(rows.map(|row| row.name.clone()))
        });
        // A route that has only the sandbox's endpoints goes with the sandbox.
        if sources.as_ref().is_none_or(|names| !names.is_empty()) {
            let name = route_name(saved, route.row.id, &route_names);
            routes += &self::route(route, &name, &sources.unwrap_or_default(), names);
            route_names.insert(name, route.row.id);
        }
    }
    let schemes = saved.schemes.iter().filter_map(|it| it.definition()).map(scheme).collect();
    let views = saved.views.iter().map(|it| view(it, names)).collect();
    let sections = [
        (ENDPOINTS, endpoints, ENDPOINT_EXAMPLE),
        (ROUTES, routes, ROUTE_EXAMPLE),
        (SCHEMES, schemes, ""),
        (VIEWS, views, ""),
    ];
    let text = sections.map(|(comment, tables, example)| match (tables.as_str(), example) {
        ("", "") => String::new(),
        ("", body) | (body, _) => format!("{comment}{body}"),
    });
    (text.concat(), route_names)
}

/// The name that the route had in this file before, or else a new one.
fn route_name(saved: &Saved, id: RouteId, given: &BTreeMap<String, RouteId>) -> String {
    let earlier = &saved.record.routes;
    if let Some((name, _)) = earlier.iter().find(|(_, known)| **known == id) {
        return name.clone();
    }
    let exists = |id: &RouteId| saved.routes.iter().any(|route| route.row.id == *id);
    let is_taken = |name: &String| {
        let in_use = earlier.iter().filter(|(_, id)| exists(id));
        in_use.chain(given).any(|(other, _)| other.eq_ignore_ascii_case(name))
    };
    let numbered = (2..).map(|number| format!("handler-{number}"));
    ["handler".into()].into_iter().chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}

fn endpoint(saved: &SavedEndpoint, names: &mut VariableNames) -> String {
    let SavedEndpoint { row, secret, scheme_secrets, .. } = saved;
    let (name, options, reception) = (&row.name, &row.options, &row.reception);
    let descriptor = ProviderKind::of(row).ok().map(ProviderKind::descriptor);
    let mut table = Table::new("endpoint", name);
    table.text("provider", &row.provider);
    table.text("url", names.hide(&row.url, secrets::in_url(&row.url), name, "url secret"));
    if let Some(token) = descriptor.and_then(|it| it.token.as_ref()) {
        table.text("token_env", names.next(name, "token"));
        table.comment(&format!("its {}", token.noun));
    }
    if secret.is_some() {
        table.text("secret_env", names.next(name, "signing secret"));
        if descriptor.is_some_and(|it| !it.signs) {
            table.comment("if it is not set, Creel creates one");
        }
    }
    if !scheme_secrets.is_empty() {
        let pairs = scheme_secrets.iter().map(|(it, _)| (it.as_str(), names.free(&it.variable())));
        table.value("scheme_secrets_env", InlineTable::from_iter(pairs));
    }
    table.flag("backfill", options.backfill);
    table.optional("event_type", options.event_type.as_ref());
    table.optional("webhook", options.webhook.as_ref());
    table.optional("auth_header", options.auth_header.as_ref());
    table.number("monthly_budget", options.monthly_budget, None);
    table.optional("source", options.source.as_ref());
    table.optional("app_id", options.app_id.as_ref());
    table.list("accounts", &options.accounts);
    table.flag("thin_events", options.thin_events);
    table.number("max_message_mb", Some(row.max_message_mb), Some(DEFAULT_MESSAGE_MB));
    table.optional("reply", Some(reception.reply).filter(|it| *it != ReplyWith::default()));
    table.optional("bind", reception.bind);
    if let Some(url) = &reception.public_url {
        table
            .text("public_url", names.hide(url, secrets::possibly_in_url(url), name, "url secret"));
    }
    table.list("allow_unverified", &reception.unverified);
    table.0
}

fn route(
    saved: &SavedRoute,
    name: &str,
    endpoints: &[String],
    names: &mut VariableNames,
) -> String {
    let (settings, usual) = (&saved.row.settings, RouteSettings::new(""));
    let RouteSettings { target, query, .. } = settings;
    let mut table = Table::new("route", name);
    table.text("target", names.hide(target, secrets::possibly_in_url(target), name, "url secret"));
    table.list("endpoints", endpoints);
    table.list("events", &settings.event_types);
    if settings.streams != usual.streams {
        table.list("streams", &Vec::from_iter(settings.streams.iter().map(ToString::to_string)));
    }
    if !query.is_empty() {
        let parts = secrets::possibly_in_query(query);
        table.text("query", names.hide(query, parts, name, "query secret"));
    }
    if saved.private.secret.is_some() {
        table.text("secret_env", names.next(name, "signing secret"));
    }
    if !saved.private.headers.0.is_empty() {
        table.value("headers", headers(&saved.private.headers, name, names));
    }
    table.limit("timeout", settings.timeout_ms, usual.timeout_ms);
    table.number("max_attempts", Some(settings.max_attempts), Some(usual.max_attempts));
    table.number("concurrency", Some(settings.concurrency), Some(usual.concurrency));
    table.limit("max_age", settings.max_age_ms, usual.max_age_ms);
    table.flag("keep_path", settings.keep_path);
    table.optional("signed_url", settings.signed_url);
    table.flag("skip_verify", settings.skip_verify);
    table.flag("allow_remote", settings.allow_remote);
    table.0
}

fn headers(headers: &Headers, route: &str, names: &mut VariableNames) -> InlineTable {
    let mut by_name: BTreeMap<String, (&str, Vec<String>)> = BTreeMap::new();
    for (name, value) in headers.iter() {
        let lower = name.to_ascii_lowercase();
        let parts = match value.is_empty() || HARMLESS_HEADERS.contains(&lower.as_str()) {
            true => secrets::with_a_prefix(value).collect(),
            false => std::iter::once(0..value.len()).collect(),
        };
        let (_, values) = by_name.entry(lower).or_insert((name, Vec::new()));
        values.push(names.hide(value, parts, route, name));
    }
    InlineTable::from_iter(by_name.into_values().map(|(name, values)| match values.as_slice() {
        [only] => (name, toml_string(only)),
        several => (name, Array::from_iter(several.iter().map(|it| toml_string(it))).into()),
    }))
}

fn scheme(draft: &SchemeDraft) -> String {
    let mut table = Table::new("scheme", &draft.name);
    table.text("header", &draft.header);
    table.optional("prefix", Some(&draft.prefix).filter(|prefix| !prefix.is_empty()));
    table.text("algorithm", draft.algorithm);
    table.text("encoding", draft.encoding);
    table.text("signed", &draft.signed);
    table.optional("timestamp_header", draft.timestamp_header.as_ref());
    table.optional("id_header", draft.id_header.as_ref());
    table.0
}

fn view(View { name, query, .. }: &View, names: &mut VariableNames) -> String {
    let mut table = Table::new("view", name);
    table.text("query", names.hide(query, secrets::possibly_in_query(query), name, "query secret"));
    table.0
}

/// The text of one table, with an empty line before it.
struct Table(String);

impl Table {
    fn new(kind: &str, name: &str) -> Self {
        let mut table = Self(format!("\n[[{kind}]]\n"));
        table.text("name", name);
        table
    }

    fn value(&mut self, key: &str, value: impl Into<Value>) {
        self.0 += &format!("{key} = {}\n", value.into());
    }

    /// Ends the last line with a comment.
    fn comment(&mut self, comment: &str) {
        self.0.insert_str(self.0.len() - 1, &format!("  # {comment}"));
    }

    fn text(&mut self, key: &str, text: impl Display) {
        self.value(key, toml_string(&text.to_string()));
    }

    fn optional(&mut self, key: &str, text: Option<impl Display>) {
        text.into_iter().for_each(|text| self.text(key, text));
    }

    fn flag(&mut self, key: &str, is_on: bool) {
        if is_on {
            self.value(key, true);
        }
    }

    fn number(&mut self, key: &str, number: Option<u32>, default: Option<u32>) {
        if let Some(number) = number.filter(|_| number != default) {
            self.value(key, i64::from(number));
        }
    }

    fn limit(&mut self, key: &str, ms: Option<u64>, default: Option<u64>) {
        match ms {
            _ if ms == default => {}
            Some(ms) => self.text(key, humantime::format_duration(Duration::from_millis(ms))),
            None => self.text(key, "none"),
        }
    }

    fn list(&mut self, key: &str, texts: &[String]) {
        if !texts.is_empty() {
            self.value(key, Array::from_iter(texts.iter().map(|text| toml_string(text))));
        }
    }
}
