//! What a provider implements, and the tools that all providers share.

mod descriptor;
mod failure;
mod input;
pub(crate) mod json;
mod link;
mod local_copy;
mod overlap;
mod redirect;
pub(crate) mod refusal;
mod reply;
mod request;
mod sweep;

pub use descriptor::*;
pub(crate) use failure::*;
pub(crate) use input::*;
pub(crate) use link::*;
pub(crate) use local_copy::*;
pub(crate) use overlap::*;
pub(crate) use reply::*;
pub(crate) use request::*;
pub(crate) use sweep::*;

use futures_util::future::BoxFuture;
use url::Url;

use crate::domain::{Choice, Hook, Notice, Page, ProviderOptions, Result, Secret, Timestamp};

/// A provider turns a checkpoint into a page. The poll loop and its backoff are in `work::poll`.
pub(crate) trait Provider: Sync {
    fn descriptor(&self) -> &'static Descriptor;

    /// Returns the normal form of an endpoint's URL, so that two spellings are one endpoint.
    fn read_url(&self, text: &str) -> Result<Url>;

    /// Refuses a secret that cannot be this provider's token, and says what it is instead.
    fn check_token(&self, token: &Secret) -> Result<()>;

    /// Gets the messages after `request.checkpoint`, oldest first, and may acknowledge those up
    /// to it. With no checkpoint it acknowledges nothing.
    fn fetch<'a>(
        &'a self,
        link: &'a mut Link,
        request: Request<'a>,
    ) -> BoxFuture<'a, Result<Page, Failure>>;

    /// Checks the values of the options. Those that the descriptor does not list are already refused.
    fn check_options(&self, _options: &ProviderOptions) -> Result<()> {
        Ok(())
    }

    /// Creates the id under which Creel polls, if the provider tells its consumers apart.
    fn new_consumer(&self) -> Option<String> {
        None
    }

    /// Reads a token that also holds the URL, and perhaps the signing secret. Returns `None` for any other.
    fn unpack(&self, _token: &str) -> Option<Result<Unpacked>> {
        None
    }

    /// Returns what tells two endpoints with the same URL apart, if anything does.
    fn account(&self, _token: &Secret, _options: &ProviderOptions) -> String {
        String::new()
    }

    fn token_warning(&self, _token: &Secret) -> Option<&'static str> {
        None
    }

    /// Explains a URL that was not taken as it was typed.
    fn url_notice(&self, _text: &str) -> Option<Notice> {
        None
    }

    /// Returns the part of a checkpoint that stays valid when the endpoint's URL is corrected. The
    /// new URL may be another queue, so nothing that acknowledges messages may be kept.
    fn checkpoint_after_move(&self, _checkpoint: &str) -> Option<String> {
        None
    }

    /// Returns a new checkpoint, if a change of the options at `now` needs one.
    fn checkpoint_after_edit(
        &self,
        _checkpoint: Option<&str>,
        (_before, _after): (&ProviderOptions, &ProviderOptions),
        _now: Timestamp,
    ) -> Option<String> {
        None
    }

    /// How many requests it takes to learn that there is nothing new.
    fn requests_a_poll(&self, _options: &ProviderOptions) -> u32 {
        1
    }

    /// Reads pasted text that only this provider understands.
    fn read_paste(&self, _text: &str) -> Option<OwnPaste> {
        None
    }

    /// `None` unless the user picks one of several hooks.
    fn hooks(&self) -> Option<&dyn HookList> {
        None
    }

    /// Lists the values of [`OptionName::Source`] or [`OptionName::Accounts`], whichever it has.
    fn choices<'a>(
        &self,
        _link: &'a mut Link,
        _token: &'a Secret,
    ) -> Option<BoxFuture<'a, Result<Vec<Choice>>>> {
        None
    }

    fn mailbox(&self) -> Option<&dyn Mailbox> {
        None
    }
}

/// The messages of a mailbox have the service's id, the time at which it received them, and the
/// request. The engine finds out the rest.
pub(crate) trait Mailbox: Sync {
    /// Returns the URL that vendors send to.
    fn public_url<'a>(
        &self,
        link: &'a mut Link,
        token: &'a Secret,
        options: &'a ProviderOptions,
    ) -> BoxFuture<'a, Result<String>>;

    /// Makes a mailbox and returns its token. `None` if that needs an account.
    fn make<'a>(&self, _link: &'a mut Link) -> Option<BoxFuture<'a, Result<Secret>>> {
        None
    }
}

pub(crate) trait HookList: Sync {
    /// Whether `place` is already the URL of one hook.
    fn is_hook(&self, place: &str) -> bool;

    /// Returns the URL that lists the hooks of `place`, which is as the user typed it.
    fn url(&self, place: &str) -> Result<Url>;

    /// Lists the hooks at the link's URL.
    fn list<'a>(&self, link: &'a mut Link, token: &'a Secret) -> BoxFuture<'a, Result<Vec<Hook>>>;
}

pub(crate) struct Unpacked {
    pub(crate) url: String,
    pub(crate) token: String,
    pub(crate) signing_secret: Option<String>,
}

pub(crate) struct OwnPaste {
    pub(crate) url: Option<String>,
    pub(crate) token: Option<String>,
    pub(crate) signing_secret: Option<String>,
    pub(crate) app_id: Option<String>,
}
