//! Asks Hookbase to send a test event.

use creel_engine::{AccountId, Endpoint, Error, ErrorCode};

use super::Trigger;
use crate::{
    context::Context,
    exit::{Exit, Result},
    input, json, output,
    shared::endpoints::application_of,
};

impl Trigger {
    pub(super) async fn ask_hookbase(&self, context: &Context) -> Result {
        let payload = self.body.as_deref().map(input::file::read_payload).transpose()?;
        let endpoint = self.hookbase_endpoint(context).await.map_err(with_offline_hint)?;
        let (name, event_type) = (&endpoint.name, &self.name);
        let remote = context.engine.remote_of(endpoint.id).await.map_err(with_offline_hint)?;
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
            && types.iter().all(|known| known.name != self.name)
        {
            let names: Vec<_> = types.into_iter().map(|known| known.name).collect();
            return with_offline_hint(Exit::failed(format!(
                "The account has no event type \"{}\". Use one of: {}.",
                self.name,
                names.join(", ")
            )));
        }
        error.into()
    }

    async fn hookbase_endpoint(&self, context: &Context) -> Result<Endpoint> {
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
            [] => Err(Exit::failed(
                "There is no endpoint to send to. `creel endpoints add` saves one of Hookbase's.",
            )),
            several => Err(Exit::several_endpoints(several, "--endpoint NAME")),
        }
    }
}

/// The user may have meant a built-in sample, which needs no Hookbase.
fn with_offline_hint(exit: impl Into<Exit>) -> Exit {
    const HINT: &str = "To send a built-in sample instead, with no account, add -f TARGET. \
                        `creel samples list` shows them.";
    match exit.into() {
        Exit::Failed(message) => Exit::Failed(format!("{message} {HINT}")),
        Exit::Usage(message) => Exit::Usage(format!("{message} {HINT}")),
        other => other,
    }
}
