//! `creel endpoints edit`.

use clap::{Args, value_parser};
use creel_engine::{Endpoint, EndpointEdit, LocalEdit, Rejudged, SchemeSecret};

use super::{choices, explain_streams, given::FromFiles, options::OptionFlags, warn_of_token};
use crate::{
    context::Context,
    exit::{Exit, Result},
    input::{ReceptionFlags, prompt},
    json, output,
    shared::scheme_secrets,
    text::units::count,
};

#[derive(Args)]
#[command(
    after_help = "An empty value clears an option, as in --webhook '' or --allow-unverified ''."
)]
pub(crate) struct Edit {
    /// The endpoint's name
    name: String,
    /// A new name
    #[arg(long = "name", value_name = "NEW_NAME")]
    new_name: Option<String>,
    /// A corrected URL, or a local endpoint's new port. If the host changes, give the token again
    #[arg(long)]
    url: Option<String>,
    /// The size limit for one message
    #[arg(long, value_name = "MB", value_parser = value_parser!(u32).range(1..))]
    max_message_mb: Option<u32>,
    /// Delete the secret that a local endpoint or a mailbox has for this scheme; repeatable
    #[arg(long, value_name = "SCHEME")]
    remove_secret: Vec<String>,
    /// Stop pulling Stripe's thin events
    #[arg(long, conflicts_with = "thin_events")]
    no_thin_events: bool,
    #[command(flatten)]
    files: FromFiles,
    #[command(flatten)]
    options: OptionFlags,
    #[command(flatten)]
    reception: ReceptionFlags,
}

impl Edit {
    pub(super) async fn run(self, context: &Context) -> Result {
        let endpoint = context.engine.endpoint_named(&self.name).await?;
        let local = self.local_edit(context, &endpoint).await?;
        let local_changes = local_changes(&local);
        let given = self.files.read(context, endpoint.provider)?;
        let picks_accounts = self.options.pick_accounts;
        let mut edit = EndpointEdit {
            name: self.new_name,
            token: given.token,
            signing_secret: given.signing_secret,
            max_message_mb: self.max_message_mb,
            ..self.options.into()
        };
        edit.app_id = edit.app_id.or(given.app_id);
        edit.thin_events = edit.thin_events.or(self.no_thin_events.then_some(false));
        if picks_accounts {
            let listed = context.engine.list_endpoint_choices(endpoint.id).await?;
            edit.accounts = Some(choices::accounts(listed)?);
        }
        if changes(&edit, self.url.as_deref()).is_empty()
            && local_changes.is_empty()
            && prompt::is_possible()
        {
            let token = endpoint.provider.descriptor().token.as_ref();
            if let Some(token) = token.filter(|token| !token.is_a_file) {
                edit.token = prompt::secret(&format!("New {} (Enter to keep it)", token.noun))?;
            }
            edit.signing_secret = prompt::secret("New signing secret (Enter to keep it)")?;
        }
        let mut changes = changes(&edit, self.url.as_deref());
        let has_other_changes = !changes.is_empty();
        changes.extend(local_changes.iter().map(String::as_str));
        let changes = changes.join(", ");
        if changes.is_empty() {
            return Err(Exit::usage(
                "Nothing to change was given. Set CREEL_TOKEN or CREEL_SIGNING_SECRET, or pass one \
                 of the flags that --help lists.",
            ));
        }

        if let Some(token) = &edit.token {
            warn_of_token(endpoint.provider, token);
        }
        let name = edit.name.clone().unwrap_or(endpoint.name);
        let mut rejudged = match local_changes.is_empty() {
            true => Rejudged::default(),
            false => context.engine.edit_local_endpoint(endpoint.id, local).await?,
        };
        if has_other_changes {
            let has_new_secret = edit.signing_secret.is_some();
            let later = match &self.url {
                Some(url) => context.engine.move_endpoint(endpoint.id, url, edit).await?,
                None => context.engine.edit_endpoint(endpoint.id, edit).await?,
            };
            rejudged.released += later.released;
            rejudged.still_held =
                if has_new_secret { later.still_held } else { rejudged.still_held };
        }
        let edited = context.engine.endpoint_named(&name).await?;
        if let Some(notice) = edited.notice.as_ref().filter(|_| edited.notice != endpoint.notice) {
            output::warn(&notice.error.to_string());
        }
        let mut sentence = format!("Changed {}: {changes}.", edited.name);
        if rejudged.released + rejudged.still_held > 0 {
            let released = count(rejudged.released, "held event");
            sentence += &format!(" Released {released}; {} still held.", rejudged.still_held);
        }
        let (before, after) = (&endpoint.options, &edited.options);
        if before.event_type != after.event_type || before.webhook != after.webhook {
            sentence += " Its log will be read again from the start. Stored rows stay.";
        }
        if before.streams().ne(after.streams()) {
            explain_streams(context, &edited).await?;
        }
        let row = json::EditedEndpoint { endpoint: (&edited).into(), released: rejudged.released };
        context.output.done(row, &sentence)
    }

    async fn local_edit(&self, context: &Context, endpoint: &Endpoint) -> Result<LocalEdit> {
        let mut secrets = match endpoint.reception {
            Some(_) => scheme_secrets::to_save(context).await?,
            None => Vec::new(),
        };
        let removals = self.remove_secret.iter().cloned();
        secrets.extend(removals.map(|scheme| SchemeSecret { scheme, secret: None }));
        let old = endpoint.reception.clone().unwrap_or_default();
        let reception = self.reception.any_given().then(|| self.reception.applied_to(old));
        Ok(LocalEdit { reception, secrets })
    }
}

fn local_changes(edit: &LocalEdit) -> Vec<String> {
    let secrets = edit.secrets.iter().map(|SchemeSecret { scheme, secret }| match secret {
        Some(_) => format!("{scheme} secret"),
        None => format!("no {scheme} secret"),
    });
    edit.reception.iter().map(|_| "how it receives requests".into()).chain(secrets).collect()
}

/// The changes are listed because the user may have forgotten that a variable is still set.
fn changes(edit: &EndpointEdit, url: Option<&str>) -> Vec<&'static str> {
    let changes = [
        edit.name.as_ref().and(Some("name")),
        url.and(Some("URL")),
        edit.token.as_ref().and(Some("token")),
        edit.signing_secret.as_ref().and(Some("signing secret")),
        edit.max_message_mb.and(Some("message size limit")),
        edit.event_type.as_ref().and(Some("type filter")),
        edit.webhook.as_ref().and(Some("webhook filter")),
        edit.auth_header.as_ref().and(Some("auth header")),
        edit.monthly_budget.and(Some("monthly budget")),
        edit.accounts.as_ref().and(Some("connected accounts")),
        edit.thin_events.and(Some("thin events")),
        edit.source.as_ref().and(Some("source")),
        edit.app_id.as_ref().and(Some("app id")),
    ];
    changes.into_iter().flatten().collect()
}
