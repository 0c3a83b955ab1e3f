//! Notifications on Windows.

use std::{sync::LazyLock, thread};

use notify_rust::{Notification, NotificationResponse};
use tokio::task::spawn_blocking;
use windows_registry::CURRENT_USER;

use super::APP_ID;

/// Windows silently drops a notification from an id that it does not know, and `cargo install`
/// registers none.
static IS_REGISTERED: LazyLock<bool> = LazyLock::new(|| {
    let key = CURRENT_USER.create(format!(r"Software\Classes\AppUserModelId\{APP_ID}"));
    key.and_then(|key| key.set_string("DisplayName", "Creel"))
        .inspect_err(|error| tracing::info!("Notifications appear as PowerShell's: {error}"))
        .is_ok()
});

pub(super) async fn show(
    mut notification: Notification,
    body: &str,
    is_clickable: bool,
    on_response: impl FnOnce(&NotificationResponse) + Send + 'static,
) -> Result<(), String> {
    notification.body(body);
    let send = move || {
        if *IS_REGISTERED {
            notification.app_id(APP_ID);
        }
        let handle = notification.show().map_err(|error| error.to_string())?;
        if is_clickable {
            // The wait cannot be cancelled. It ends when the notification leaves the screen.
            thread::spawn(move || handle.wait_for_response(on_response).ok());
        }
        Ok(())
    };
    spawn_blocking(send).await.map_err(|error| error.to_string())?
}
