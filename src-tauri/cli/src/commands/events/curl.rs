use clap::Args;
use creel_engine::RouteDraft;

use crate::{
    context::Context,
    exit::Result,
    input::{HeaderFlags, TargetFlags, refuse_without_target},
    json, output,
    shared::{
        replay_options::{warn_of_caveat, warn_of_unused_secret},
        scheme_secrets,
    },
    text::Span,
};

#[derive(Args)]
pub(crate) struct Curl {
    /// The event's key, such as cr_12, or the provider's id for it
    id: String,
    /// Send it to 3000, localhost:3000/hook or a URL [default: its first route, or else 3000]
    #[arg(short, long, value_name = "TARGET")]
    forward_to: Option<String>,
    #[command(flatten)]
    headers: HeaderFlags,
    #[command(flatten)]
    target: TargetFlags,
}

impl Curl {
    pub(super) async fn run(self, context: &Context) -> Result {
        let draft = self.draft(context)?;
        scheme_secrets::lend_usual(context).await?;
        let key = context.engine.find_event(&self.id).await?;
        let command = &context.engine.curl_command(key, draft).await?;
        let detail = context.engine.event(key).await?.masked();
        if let Some(caveat) = detail.caveat {
            warn_of_caveat(&key.to_string(), caveat);
        }
        if detail.is_masked {
            output::note("The command may hold credentials, so check it before you share it.");
        }
        context.output.print([json::Curl { key, command }], || {
            command.lines().map(|line| Span::plain(line).into()).collect()
        })
    }

    fn draft(&self, context: &Context) -> Result<Option<RouteDraft>> {
        let Some(target) = &self.forward_to else {
            refuse_without_target(&self.headers)?;
            refuse_without_target(&self.target)?;
            warn_of_unused_secret(context);
            return Ok(None);
        };
        let draft = self.target.draft(target, &context.environment);
        Ok(Some(RouteDraft { headers: self.headers.read()?, ..draft }))
    }
}
