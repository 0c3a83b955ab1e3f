use std::path::PathBuf;

use clap::Args;
use creel_engine::{AccountId, Endpoint, Error, ErrorCode};

use crate::{
    context::Context,
    exit::{Exit, Result},
    input, json, output,
    shared::endpoints::{HOW_TO_ADD, application_of},
};

#[derive(Args)]
pub(crate) struct Trigger {
    /// One of the account's event types, such as order.created
    #[arg(value_name = "TYPE")]
    event_type: String,
    /// A JSON file with the payload [default: the type's example]
    #[arg(long, value_name = "FILE")]
    body: Option<PathBuf>,
    /// Send it to this saved endpoint [default: the one in the environment, or else the only one]
    #[arg(long, value_name = "NAME")]
    endpoint: Option<String>,
}

impl Trigger {
    pub(super) async fn run(self, context: &Context) -> Result {
        let payload = self.body.as_deref().map(input::file::read_payload).transpose()?;
        let endpoint = self.endpoint(context).await?;
        let (name, event_type) = (&endpoint.name, &self.event_type);
        let remote = context.engine.remote_of(endpoint.id).await?;
        // This is separate from the question, because --yes does not print the question.
        output::note(&format!("This is a real event in {}.", application_of(&remote)));
        context.confirm(&format!("Send {event_type} to {name}?"))?;

        let sent = match context.engine.send_test_event(endpoint.id, event_type, payload).await {
            Ok(sent) => sent,
            Err(error) => return Err(self.explain(context, remote.account, error).await),
        };
        if !sent.others.is_empty() {
            let others = sent.others.join(", ");
            output::warn(&format!("The provider queued it for other endpoints too: {others}."));
        }
        let row = json::TestEvent::new(name, event_type, &remote, &sent);
        if sent.queued {
            return context.output.done(row, &format!("Sent {event_type} to {name}."));
        }
        context.output.print([row], Vec::new)?;
        Err(Exit::failed(format!(
            "The provider queued nothing for {name}. Check that it is enabled and subscribed to \
             {event_type}, and that the payload passes its filters."
        )))
    }

    /// The provider's 404 does not list the types, and a typing mistake is likely.
    async fn explain(&self, context: &Context, account: AccountId, error: Error) -> Exit {
        if error.code == ErrorCode::NotFound
            && let Ok(types) = context.engine.event_types(account).await
            && !types.is_empty()
            && types.iter().all(|known| known.name != self.event_type)
        {
            let names: Vec<_> = types.into_iter().map(|known| known.name).collect();
            return Exit::failed(format!(
                "The account has no event type \"{}\". Use one of: {}.",
                self.event_type,
                names.join(", ")
            ));
        }
        error.into()
    }

    async fn endpoint(&self, context: &Context) -> Result<Endpoint> {
        let meant = context.endpoints_meant(self.endpoint.as_slice()).await?;
        let (able, others): (Vec<_>, Vec<_>) =
            meant.into_iter().partition(|it| it.provider.descriptor().has_accounts);
        match able.as_slice() {
            [only] => Ok(only.clone()),
            [] if others.iter().any(|it| it.log.is_none()) => Err(Exit::failed(
                "Creel can send test events only through Hookbase. Use `creel events send` to \
                 send one for any endpoint.",
            )),
            [] if !others.is_empty() => Err(Exit::failed(
                "A delivery log is read-only, so it cannot send a test event. Use `creel events \
                 send` instead.",
            )),
            [] => Err(Exit::failed(format!("There is no endpoint to send to. {HOW_TO_ADD}"))),
            several => Err(Exit::several_endpoints(several, "--endpoint NAME")),
        }
    }
}
