//! The settings of a local endpoint, for `endpoints add`, `endpoints edit` and `listen --port`.

use std::net::{AddrParseError, IpAddr};

use clap::Args;
use creel_engine::{Reception, ReplyWith};

use super::OrNone;
use crate::output;

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Options of a local endpoint")]
pub(crate) struct ReceptionFlags {
    /// What the sender gets: Creel's receipt, the handler's own answer, or a status such as 204
    /// [default: handler for `creel listen --port`, and otherwise receipt]
    #[arg(long, value_name = "receipt|handler|STATUS")]
    reply: Option<ReplyWith>,
    /// The URL that vendors send to, if a request's own headers do not give it. Twilio, Square and
    /// HubSpot sign it
    #[arg(long, value_name = "URL")]
    public_url: Option<String>,
    /// Also listen on this address, so that a tunnel in a container can reach Creel
    #[arg(long, value_name = "ADDRESS|none", value_parser = read_address)]
    bind: Option<OrNone<IpAddr>>,
    /// Pass the requests of this scheme, or to this path, although Creel cannot verify them. They
    /// are not signed. Separate several with commas, as in twilio,/health
    #[arg(long, value_name = "SCHEME|PATH", value_delimiter = ',')]
    allow_unverified: Vec<String>,
}

impl ReceptionFlags {
    pub(crate) fn any_given(&self) -> bool {
        *self != Self::default()
    }

    /// Changes only what was given, and warns of an address that others can reach.
    pub(crate) fn applied_to(&self, old: Reception) -> Reception {
        if self.bind.and_then(|bind| bind.0).is_some() {
            output::warn(Reception::BIND_WARNING);
        }
        Reception {
            reply: self.reply.unwrap_or(old.reply),
            bind: self.bind.map_or(old.bind, |bind| bind.0),
            public_url: self.public_url.clone().or(old.public_url),
            unverified: match self.allow_unverified.is_empty() {
                true => old.unverified,
                false => self.allow_unverified.clone(),
            },
        }
    }
}

fn read_address(text: &str) -> Result<OrNone<IpAddr>, AddrParseError> {
    OrNone::read(text, |text| text.trim_matches(['[', ']']).parse())
}
