//! What signs a test's requests. A saved secret never passes through the window.

use creel_engine::{EndpointId, Engine, Result, RouteSecret, Secret, TestPlan};
use serde::Deserialize;
use ts_rs::TS;

#[derive(Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub(super) enum TestSecret {
    Typed(Secret),
    /// The secrets that are saved for this endpoint.
    Endpoint(EndpointId),
}

impl TestSecret {
    pub(super) async fn give_to(&self, plan: &mut TestPlan, engine: &Engine) -> Result<()> {
        (plan.target.secret, plan.scheme_secrets) = match self {
            Self::Typed(secret) => (RouteSecret::Own(secret.clone()), Vec::new()),
            Self::Endpoint(id) => (RouteSecret::Endpoint, engine.scheme_secrets_of(*id).await?),
        };
        Ok(())
    }
}
