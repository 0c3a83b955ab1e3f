//! The flags of the options that only some providers have, for `endpoints add` and `edit`.

use clap::Args;
use creel_engine::{EndpointEdit, ProviderOptions};

const LOG_HEADING: &str = "Options of a delivery log";
const STRIPE_HEADING: &str = "Options of Stripe";

#[derive(Args)]
pub(super) struct OptionFlags {
    /// The maximum number of reads in any 30 days. A new endpoint has 3000
    #[arg(long, value_name = "N", help_heading = STRIPE_HEADING)]
    monthly_budget: Option<u32>,
    /// Also pull the events of these connected accounts. Separate several with commas
    #[arg(long, value_name = "IDS", help_heading = STRIPE_HEADING)]
    accounts: Option<Vec<String>>,
    /// List the connected accounts, and pick from them
    #[arg(long, conflicts_with = "accounts", help_heading = STRIPE_HEADING)]
    pub(super) pick_accounts: bool,
    /// Also pull thin events
    #[arg(long, help_heading = STRIPE_HEADING)]
    thin_events: bool,
    /// The source whose requests to read. Without it, `add` lists the sources
    #[arg(long, value_name = "ID", help_heading = "Options of Hookdeck")]
    source: Option<String>,
    /// The app's id, or its client id
    #[arg(long, value_name = "ID", help_heading = "Options of a GitHub App")]
    app_id: Option<String>,
    /// Read only the rows of this event type
    #[arg(long = "type", value_name = "TYPE", help_heading = LOG_HEADING)]
    event_type: Option<String>,
    /// Read only the rows of this webhook
    #[arg(long, value_name = "ID", help_heading = LOG_HEADING)]
    webhook: Option<String>,
    /// Send the key alone in this header, in place of Authorization: Bearer
    #[arg(long, value_name = "NAME", help_heading = LOG_HEADING)]
    auth_header: Option<String>,
}

impl From<OptionFlags> for ProviderOptions {
    fn from(flags: OptionFlags) -> Self {
        Self {
            monthly_budget: flags.monthly_budget,
            accounts: flags.accounts.unwrap_or_default(),
            thin_events: flags.thin_events,
            source: flags.source,
            app_id: flags.app_id,
            event_type: flags.event_type,
            webhook: flags.webhook,
            auth_header: flags.auth_header,
            ..Self::default()
        }
    }
}

impl From<OptionFlags> for EndpointEdit {
    fn from(flags: OptionFlags) -> Self {
        Self {
            monthly_budget: flags.monthly_budget,
            accounts: flags.accounts,
            thin_events: flags.thin_events.then_some(true),
            source: flags.source,
            app_id: flags.app_id,
            event_type: flags.event_type,
            webhook: flags.webhook,
            auth_header: flags.auth_header,
            ..Self::default()
        }
    }
}
