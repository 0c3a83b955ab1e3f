use std::time::Duration;

use creel_engine::{
    Credentials, Delivery, DeliveryFilter, Endpoint, ProviderKind, ProviderOptions, Reread, Secret,
};
use creel_sandbox::{DeliveryLog, DeliveryStatus, NewDelivery};

use super::World;

impl World {
    /// Its one endpoint is the sandbox's delivery log.
    pub async fn with_log(options: impl FnOnce(&DeliveryLog) -> ProviderOptions) -> Self {
        let mut world = Self::new().await;
        world.engine.remove_endpoint(world.id).await.unwrap();
        let credentials = Credentials { options: options(&world.log()), ..world.log_credentials() };
        world.id = world.engine.add_endpoint("payments", credentials).await.unwrap().id;
        world
    }

    pub fn log(&self) -> DeliveryLog {
        self.sandbox.delivery_log()
    }

    pub fn log_credentials(&self) -> Credentials {
        Credentials {
            provider: ProviderKind::DeliveryLog,
            url: self.log().url(),
            token: Secret::new(&self.log().key()),
            signing_secret: None,
            options: ProviderOptions::default(),
        }
    }

    /// A row of the first webhook. With no age, it is news.
    pub fn row(
        &self,
        payload: impl ToString,
        status: DeliveryStatus,
        age: Duration,
    ) -> NewDelivery {
        NewDelivery {
            status,
            webhook_id: self.log().webhooks().into_iter().next(),
            created_at: (!age.is_zero()).then(|| self.clock.utc() - age),
            ..NewDelivery::new("charge.paid", payload.to_string())
        }
    }

    /// Waits for a whole cycle that begins after now.
    pub async fn sync(&self) -> Endpoint {
        self.clock.skip(Duration::from_millis(2));
        let now = self.clock.time();
        loop {
            let before = self.endpoint().await.log.unwrap().as_of;
            self.engine.poll_now(self.id).await.unwrap();
            let after = self.endpoint_when(|e| e.log.as_ref().unwrap().as_of > before).await;
            if after.log.as_ref().unwrap().as_of >= Some(now) {
                return after;
            }
        }
    }

    /// Oldest first.
    pub async fn deliveries(&self, filter: DeliveryFilter) -> Vec<Delivery> {
        let mut deliveries = self.engine.deliveries(filter, None, u32::MAX).await.unwrap();
        deliveries.reverse();
        deliveries
    }

    pub async fn reread(&self, from_ago: Duration, to_ago: Duration) -> Reread {
        let now = self.clock.time();
        let mut step =
            self.engine.begin_reread(self.id, now - from_ago, now - to_ago).await.unwrap();
        while !step.done {
            step = self.engine.reread(step).await.unwrap();
        }
        step
    }
}
