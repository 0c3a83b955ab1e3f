//! `creel events send`: edit and send, or compose.

use std::path::PathBuf;

use clap::Args;
use creel_engine::{
    Base, Composed, Composition, EndpointId, Headers, RequestEdit, RouteDraft, RouteSecret,
};
use serde::de::IgnoredAny;

use crate::{
    context::Context,
    exit::{Exit, Result, despite_closed_pipe},
    input::{AttemptFlags, HeaderFlags, TargetFlags, file},
    json, output,
    shared::{
        replay_options::{SendingFlags, destination, warn_if_unsigned, warn_of_caveat},
        replay_progress::{WhenStuck, follow_replay},
        scheme_secrets,
    },
};

const CONTENT_TYPE: &str = "content-type";
const JSON: &str = "application/json";

#[derive(Args)]
pub(crate) struct Send {
    /// Start from this event's body, type and headers. The event itself is not changed
    #[arg(long, value_name = "ID")]
    from: Option<String>,
    /// A UTF-8 file to send unchanged as the body, or - for stdin
    #[arg(long, value_name = "FILE", required_unless_present = "from")]
    body: Option<PathBuf>,
    /// The event type, such as order.created [default: the one that the body or a header names]
    #[arg(long = "type", value_name = "TYPE")]
    event_type: Option<String>,
    /// The request's method [default: the original's, or POST]
    #[arg(long, value_name = "METHOD")]
    method: Option<String>,
    /// The request's path and query, such as /hooks?shop=1, for a route that keeps paths
    #[arg(long, value_name = "PATH")]
    path: Option<String>,
    /// The scheme to sign a new event in [default: that of its endpoint's provider]
    #[arg(long, value_name = "NAME", conflicts_with = "from")]
    scheme: Option<String>,
    /// Set the time in the body to now. Linear's verifier refuses a body that is a minute old
    #[arg(long)]
    fresh_time: bool,
    #[command(flatten)]
    headers: HeaderFlags,
    /// Keep the original's id, which an idempotent handler ignores [default: a new id]
    #[arg(long, requires = "from")]
    same_id: bool,
    /// Use this endpoint's routes and secret [default: the one in the environment, or the only one]
    #[arg(long, value_name = "NAME", conflicts_with = "from")]
    endpoint: Option<String>,
    #[command(flatten)]
    sending: SendingFlags,
    #[command(flatten)]
    attempts: AttemptFlags,
    #[command(flatten)]
    target: TargetFlags,
}

impl Send {
    pub(super) async fn run(self, context: &Context) -> Result {
        scheme_secrets::lend_usual(context).await?;
        let composition = self.composition(context).await?;
        let request = RequestEdit {
            method: self.method,
            path: self.path,
            scheme: self.scheme,
            fresh_time: self.fresh_time,
        };
        warn_of_broken_json(&composition);
        let start = async {
            let composed = context.engine.compose_request(composition, request).await?;
            let detail = context.engine.event(composed.event).await?;
            let origin = detail.original.map(|key| format!(", an edit of {key}"));
            let sentence = format!("Stored {}{}.", composed.event, origin.unwrap_or_default());
            let row = json::ListenLine::Event((&detail.event).into());
            despite_closed_pipe(context.output.done(row, &sentence))?;
            warn_of_id(&composed);
            match composed.caveat {
                Some(caveat) => warn_of_caveat(&composed.event.to_string(), caveat),
                None => warn_if_unsigned(u64::from(!composed.signed)),
            }
            Ok(composed.replay)
        };
        follow_replay(context, start, WhenStuck::GiveUpAfter(self.sending.patience)).await
    }

    async fn composition(&self, context: &Context) -> Result<Composition> {
        let draft = self.sending.draft(&self.target, &self.attempts, context)?;
        let given = self.headers.read()?;
        let body = self.body.as_deref().map(file::read_body).transpose()?;
        let (base, event_type, headers, content_type) = match &self.from {
            Some(id) => {
                let original = context.engine.find_event(id).await?;
                let detail = context.engine.event(original).await?;
                let base = Base::Edit { original, same_id: self.same_id };
                let is_json = body
                    .as_deref()
                    .is_some_and(|it| serde_json::from_str::<IgnoredAny>(it).is_ok());
                let content_type = detail.content_type.or(is_json.then(|| JSON.to_owned()));
                (base, detail.event.event_type, detail.headers, content_type)
            }
            None => {
                let base = Base::New { endpoint: self.endpoint(context, draft.as_ref()).await? };
                (base, None, Headers::default(), Some(JSON.to_owned()))
            }
        };
        Ok(Composition {
            base,
            event_type: self.event_type.clone().or(event_type),
            headers: edited(headers, content_type, given),
            body,
            to: destination(context, draft).await,
        })
    }

    async fn endpoint(
        &self,
        context: &Context,
        draft: Option<&RouteDraft>,
    ) -> Result<Option<EndpointId>> {
        let needs_none = draft.is_some_and(|draft| matches!(draft.secret, RouteSecret::Own(_)));
        match context.endpoints_meant(self.endpoint.as_slice()).await?.as_slice() {
            [only] => Ok(Some(only.id)),
            several if several.is_empty() || needs_none => Ok(None),
            several => Err(Exit::several_endpoints(several, "--endpoint NAME")),
        }
    }
}

/// Each header in `given` replaces those of the same name. As in curl, an empty one removes them.
fn edited(mut headers: Headers, content_type: Option<String>, given: Headers) -> Headers {
    if headers.get(CONTENT_TYPE).is_none() {
        headers.0.extend(content_type.map(|value| (CONTENT_TYPE.to_owned(), value)));
    }
    headers.0.retain(|(name, _)| given.get(name).is_none());
    headers.0.extend(given.0.into_iter().filter(|(_, value)| !value.is_empty()));
    headers
}

fn warn_of_id(composed: &Composed) {
    if composed.kept_id {
        output::warn(
            "The copy has the same id as the original, because the id is in the body. Change it \
             there to get a new one.",
        );
    }
    if composed.replaced_headers {
        output::warn(
            "Creel sets the id, the timestamp and the signature itself, so it has replaced those \
             that you gave with -H.",
        );
    }
}

/// This is only a warning, because the user may want to test the handler with a broken body.
fn warn_of_broken_json(Composition { headers, body, .. }: &Composition) {
    let is_json = headers.get(CONTENT_TYPE).is_some_and(|it| it.to_lowercase().contains("json"));
    let Some(body) = body.as_ref().filter(|_| is_json) else { return };
    let fault = match serde_json::from_str::<IgnoredAny>(body) {
        Ok(_) => return,
        Err(_) if body.starts_with('\u{feff}') => {
            "begins with a byte order mark, which many JSON parsers refuse".to_owned()
        }
        Err(error) => format!("is declared as JSON, but is not: {error}"),
    };
    output::warn(&format!("The body {fault}. It is sent as it is."));
}
