use std::sync::Arc;

use tokio::sync::watch;

use crate::{
    DeliveryLog, Error, context::Context, hookbase::Account, shop::Shop, vendors::Vendors,
};

/// Publishes the shop's events, and with each moves the delivery log on, while it is switched on.
pub(crate) struct Traffic {
    context: Arc<Context>,
    on: watch::Sender<bool>,
}

impl Traffic {
    pub(crate) fn new(context: Arc<Context>, on: bool) -> Self {
        Self { context, on: watch::Sender::new(on) }
    }

    pub(crate) fn is_on(&self) -> bool {
        *self.on.borrow()
    }

    pub(crate) fn set(&self, on: bool) -> Result<(), Error> {
        self.context.store.save_traffic(on)?;
        self.on.send_replace(on);
        Ok(())
    }

    pub(crate) async fn run(
        self: Arc<Self>,
        mut shop: Shop,
        account: Arc<Account>,
        log: DeliveryLog,
        vendors: Vendors,
    ) {
        let mut switch = self.on.subscribe();
        while switch.wait_for(|&on| on).await.is_ok() {
            self.context.clock.sleep(shop.pause()).await;
            if let Err(error) = self.publish_next(&mut shop, &account, &log, &vendors) {
                tracing::warn!(%error, "the sandbox could not publish a shop event");
            }
        }
    }

    fn publish_next(
        &self,
        shop: &mut Shop,
        account: &Account,
        log: &DeliveryLog,
        vendors: &Vendors,
    ) -> Result<(), Error> {
        // Held to the end, so that no event appears after `set(false)` has returned.
        let on = self.on.borrow();
        if *on {
            let events = [shop.next_event(self.context.clock.now())];
            account.broadcast(&events)?;
            log.broadcast(&events)?;
            vendors.broadcast(&events)?;
        }
        Ok(())
    }
}
