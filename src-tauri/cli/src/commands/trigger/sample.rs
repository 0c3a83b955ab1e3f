//! Sends a built-in sample or story.

use creel_engine::{Destination, EndpointId, RouteDraft, RouteSecret, Scheme, SentSample};

use super::Trigger;
use crate::{
    context::Context,
    exit::{Exit, Result, despite_closed_pipe},
    json, output,
    shared::{
        replay_options::destination,
        replay_progress::{WhenStuck, follow_replay},
        scheme_secrets,
    },
    text::Span,
};

impl Trigger {
    pub(super) async fn send_sample(&self, context: &Context) -> Result {
        let scheme = creel_engine::find_sample(&self.name)?.scheme;
        let draft = self.draft(context, scheme).await?;
        let endpoint = self.sample_endpoint(context, draft.as_ref()).await?;
        let (choice, mut to) = (self.sets.choose(&self.name), destination(context, draft).await);
        if let Destination::Target(draft) = &mut to {
            // The user is waiting for each answer, and can trigger again.
            draft.settings.max_attempts = 1;
            self.attempts.apply(&mut draft.settings);
        }
        let start = async {
            let sent = context.engine.send_sample(&choice, endpoint, to).await?;
            despite_closed_pipe(print_stored(context, &sent).await)?;
            if !sent.signed {
                warn_of_no_secret(scheme);
            }
            Ok(sent.replay)
        };
        follow_replay(context, start, WhenStuck::GiveUpAfter(self.sending.patience)).await
    }

    /// The route that `-f` describes, with the secret to sign with.
    async fn draft(&self, context: &Context, scheme: Scheme) -> Result<Option<RouteDraft>> {
        let Some(mut draft) = self.sending.draft(&self.target, &self.attempts, context)? else {
            return scheme_secrets::lend_usual(context).await.map(|()| None);
        };
        if !has_own_secret(&draft)
            && let Some(secret) = scheme_secrets::given_for(context, scheme)?
        {
            // As the route's own, it wins over a saved endpoint's secret.
            draft.secret = RouteSecret::Own(secret);
        }
        Ok(Some(draft))
    }

    async fn sample_endpoint(
        &self,
        context: &Context,
        draft: Option<&RouteDraft>,
    ) -> Result<Option<EndpointId>> {
        if self.endpoint.is_none() && draft.is_some_and(has_own_secret) {
            return Ok(None);
        }
        match context.endpoints_meant(self.endpoint.as_slice()).await?.as_slice() {
            [] => Ok(None),
            [only] => Ok(Some(only.id)),
            several if draft.is_none() => Err(Exit::several_endpoints(several, "--endpoint NAME")),
            several => Err(Exit::several_endpoints(
                several,
                "--endpoint NAME to sign with its secret, or set CREEL_FORWARD_SECRET",
            )),
        }
    }
}

fn has_own_secret(draft: &RouteDraft) -> bool {
    matches!(draft.secret, RouteSecret::Own(_))
}

async fn print_stored(context: &Context, sent: &SentSample) -> Result {
    for &key in &sent.events {
        let event = context.engine.event(key).await?.event;
        context.output.print([json::ListenLine::Event((&event).into())], Vec::new)?;
    }
    let keys = match sent.events.as_slice() {
        [first, .., last] => format!("{first} to {last}"),
        keys => keys.iter().map(ToString::to_string).collect(),
    };
    context.output.text(|| vec![Span::plain(format!("Stored {keys}.")).into()])
}

fn warn_of_no_secret(scheme: Scheme) {
    output::warn(&format!(
        "Creel has no secret to sign with, so this is sent unsigned, and a handler that verifies \
         signatures will refuse it. Set {} to the handler's secret. With -f, CREEL_FORWARD_SECRET \
         works too.",
        scheme.descriptor().variable
    ));
}
