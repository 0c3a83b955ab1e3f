//! Notifications on macOS. The system never says whether it accepted one.

use std::{sync::Once, thread};

use notify_rust::{Notification, NotificationResponse};
use tokio::{sync::Semaphore, task::spawn_blocking};

use super::APP_ID;

/// A thread waits for each click, until the user clears that notification. It cannot be cancelled.
static CLICK_WAITERS: Semaphore = Semaphore::const_new(64);

pub(super) async fn show(
    mut notification: Notification,
    body: &str,
    is_clickable: bool,
    on_response: impl FnOnce(&NotificationResponse) + Send + 'static,
) -> Result<(), String> {
    notification.body(body);
    let send = move || {
        name_the_sender();
        // This sends nothing yet. The handle does, when it is waited on or dropped.
        let handle = notification.show().map_err(|error| error.to_string())?;
        match CLICK_WAITERS.try_acquire().ok().filter(|_| is_clickable) {
            Some(waiter) => drop(thread::spawn(move || {
                handle.wait_for_response(on_response).ok();
                drop(waiter);
            })),
            None => drop(handle),
        }
        Ok(())
    };
    spawn_blocking(send).await.map_err(|error| error.to_string())?
}

/// Otherwise the library looks for an app named "use_default", and macOS asks the user where it is.
fn name_the_sender() {
    static NAMED: Once = Once::new();
    NAMED.call_once(|| {
        if notify_rust::set_application(APP_ID).is_err() {
            tracing::info!("Creel.app is not installed, so notifications appear as Terminal's.");
        }
    });
}
