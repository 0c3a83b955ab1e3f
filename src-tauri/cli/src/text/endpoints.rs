use creel_engine::{Choice, Endpoint, EndpointState, Hook, Reception, RewindPoint, Source};

use super::{Line, Span, Table, backlog, deliveries, units};

const DAY: u32 = 24 * 60 * 60;

pub(crate) fn table(endpoints: &[Endpoint]) -> Vec<Line> {
    let headings = [
        "NAME",
        "PROVIDER",
        "STATE",
        "LAG",
        "WAITING",
        "HELD",
        "LAST POLL",
        "NEXT POLL",
        "LAST ACK",
        "POLLS",
        "SAVED",
        "BACKLOG",
    ];
    let mut lines = Table::with_headings(headings).lines(endpoints.iter().map(|endpoint| {
        let or_more = backlog::or_more(endpoint.waiting_is_lower_bound);
        [
            Span::plain(&endpoint.name),
            Span::plain(endpoint.provider),
            state(endpoint),
            Span::known(endpoint.lag_seconds.map(units::seconds)),
            Span::known(endpoint.waiting.map(|waiting| format!("{waiting}{or_more}"))),
            Span::plain(endpoint.held),
            Span::known(endpoint.last_poll_at.map(units::date_and_time)),
            Span::known(endpoint.next_poll_at.map(units::date_and_time)),
            Span::known(endpoint.last_ack_at.map(units::date_and_time)),
            Span::known(
                (endpoint.provider.descriptor().source != Source::Push).then(|| budget(endpoint)),
            ),
            Span::plain(if endpoint.saved { "yes" } else { "no" }),
            Span::known(endpoint.backlog.as_ref().map(backlog::dated)),
        ]
    }));
    for table in [logs, locals, mailboxes, further_streams].map(|table| table(endpoints)) {
        if !table.is_empty() {
            lines.push(Line::default());
            lines.extend(table);
        }
    }
    lines
}

fn locals(endpoints: &[Endpoint]) -> Vec<Line> {
    let headings = ["LOCAL", "URL", "REPLY", "SECRETS", "UNVERIFIED", "BIND", "PUBLIC URL"];
    Table::with_headings(headings).lines(receptions(endpoints, Source::Push).map(
        |(endpoint, reception)| {
            [
                Span::plain(&endpoint.name),
                Span::plain(&endpoint.url),
                Span::plain(reception.reply),
                secrets(endpoint),
                list(&reception.unverified),
                Span::known(reception.bind),
                Span::known(reception.public_url.as_ref()),
            ]
        },
    ))
}

fn mailboxes(endpoints: &[Endpoint]) -> Vec<Line> {
    let rows = receptions(endpoints, Source::Mailbox).map(|(endpoint, reception)| {
        let source = Span::known(endpoint.options.source.as_ref());
        [Span::plain(&endpoint.name), source, secrets(endpoint), list(&reception.unverified)]
    });
    Table::with_headings(["MAILBOX", "SOURCE", "SECRETS", "UNVERIFIED"]).lines(rows)
}

fn further_streams(endpoints: &[Endpoint]) -> Vec<Line> {
    let rows = endpoints.iter().filter(|it| it.options.streams().count() > 1).map(|endpoint| {
        let thin = Span::plain(if endpoint.options.thin_events { "yes" } else { "no" });
        [Span::plain(&endpoint.name), thin, list(&endpoint.options.accounts)]
    });
    Table::with_headings(["STREAMS OF", "THIN EVENTS", "CONNECTED ACCOUNTS"]).lines(rows)
}

/// Only its own run knows the settings of `creel listen --port`.
fn receptions(
    endpoints: &[Endpoint],
    source: Source,
) -> impl Iterator<Item = (&Endpoint, &Reception)> {
    let saved =
        endpoints.iter().filter(move |it| it.saved && it.provider.descriptor().source == source);
    saved.filter_map(|endpoint| Some((endpoint, endpoint.reception.as_ref()?)))
}

fn secrets(endpoint: &Endpoint) -> Span {
    let general = endpoint.has_signing_secret.then(|| "general".to_owned());
    let of_schemes = endpoint.secret_schemes.iter().map(ToString::to_string);
    list(&Vec::from_iter(general.into_iter().chain(of_schemes)))
}

fn list(words: &[String]) -> Span {
    Span::known((!words.is_empty()).then(|| words.join(",")))
}

fn budget(endpoint: &Endpoint) -> String {
    let window = match endpoint.poll_window_seconds {
        seconds if seconds % DAY == 0 => units::count(seconds / DAY, "day"),
        seconds => units::seconds(seconds.into()),
    };
    format!("{}/{} in {window}", endpoint.polls_used, endpoint.poll_budget)
}

fn logs(endpoints: &[Endpoint]) -> Vec<Line> {
    let headings =
        ["LOG", "TYPE", "WEBHOOK", "PENDING", "OLDEST PENDING", "AS OF", "DEAD", "FIRST SYNC"];
    Table::with_headings(headings).lines(endpoints.iter().filter_map(|endpoint| {
        let (figures, options) = (endpoint.log.as_ref()?, &endpoint.options);
        Some([
            Span::plain(&endpoint.name),
            Span::plain(options.event_type.as_deref().unwrap_or("all")),
            Span::plain(options.webhook.as_deref().unwrap_or("all")),
            Span::known(figures.pending),
            Span::known(figures.oldest_pending_at.map(units::date_and_time)),
            Span::known(figures.as_of.map(units::date_and_time)),
            Span::plain(figures.dead_letters),
            Span::plain(figures.first_sync.as_ref().map_or("done".into(), deliveries::progress)),
        ])
    }))
}

/// Numbered from 1, to be picked from.
pub(crate) fn choices(choices: &[Choice]) -> Vec<Line> {
    let rows = choices.iter().zip(1..).map(|(Choice { id, name, .. }, number)| {
        [Span::plain(number), Span::plain(id), Span::known(name.as_ref())]
    });
    Table::with_headings(["NUMBER", "ID", "NAME"]).lines(rows)
}

/// Numbered from 1, to be picked from.
pub(crate) fn hooks(hooks: &[Hook]) -> Vec<Line> {
    let rows = hooks.iter().zip(1..).map(|(hook, number)| {
        [
            Span::plain(number),
            Span::known(hook.target.as_ref()),
            if hook.active { Span::plain("yes") } else { Span::caution("no") },
            Span::plain(hook.events.join(", ")),
            Span::plain(&hook.url),
        ]
    });
    Table::with_headings(["HOOK", "DELIVERS TO", "ACTIVE", "EVENTS", "URL"]).lines(rows)
}

pub(crate) fn rewind_points(points: &[RewindPoint]) -> Vec<Line> {
    let rows = points
        .iter()
        .map(|point| [Span::plain(point.id), Span::plain(units::date_and_time(point.at))]);
    Table::with_headings(["POINT", "READS AGAIN FROM"]).lines(rows)
}

fn state(endpoint: &Endpoint) -> Span {
    let state = endpoint.state;
    match state {
        EndpointState::Live if endpoint.refusing => Span::caution("refusing"),
        EndpointState::Live | EndpointState::CatchingUp if endpoint.holding.is_some() => {
            Span::caution("holding")
        }
        EndpointState::Live => Span::good(state),
        EndpointState::CatchingUp => Span::plain(state),
        EndpointState::Retrying => Span::caution(state),
        EndpointState::NeedsAttention => Span::bad(state),
        EndpointState::Paused | EndpointState::Stopped => Span::faint(state),
    }
}
