//! Sends the built-in samples.

use super::Engine;
use crate::{
    domain::{Base, Destination, EndpointId, Result, SampleChoice, SentSample},
    work::{
        replay::{self, Picker, Sent},
        samples,
    },
};

impl Engine {
    /// Stores a sample's events as composed ones, and sends them in their order. They use the
    /// routes and the secret of `endpoint`. Nothing is stored if no route would take any of them.
    pub async fn send_sample(
        &self,
        choice: &SampleChoice,
        endpoint: Option<EndpointId>,
        to: Destination,
    ) -> Result<SentSample> {
        let messages = samples::chosen_messages(choice, self.now())?;
        let picker = Picker::for_made(to, self.now())?;
        let Sent { keys, replay, has_secrets } =
            replay::send_made(&self.core, messages, Base::New { endpoint }, picker).await?;
        Ok(SentSample { events: keys, replay, signed: has_secrets })
    }
}
