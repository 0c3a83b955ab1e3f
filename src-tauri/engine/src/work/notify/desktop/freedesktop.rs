//! Notifications over the session bus, on Linux and the BSDs.

use std::{collections::VecDeque, sync::Mutex, time::Duration};

use notify_rust::{Notification, NotificationResponse};
use tokio::task::AbortHandle;

use crate::support::lock;

/// Each keeps its connection to the bus, since GNOME takes a notification down when its
/// sender leaves. So only the latest few stay.
const KEPT_NOTIFICATIONS: usize = 8;
static OPEN: Mutex<VecDeque<AbortHandle>> = Mutex::new(VecDeque::new());
/// The bus waits for 25 s on a service that is installed and cannot start.
const TIMEOUT: Duration = Duration::from_secs(5);

pub(super) async fn show(
    mut notification: Notification,
    body: &str,
    is_clickable: bool,
    on_response: impl FnOnce(&NotificationResponse) + Send + 'static,
) -> Result<(), String> {
    // These services render the body as markup.
    let markup = body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    notification.body(&markup);
    if is_clickable {
        notification.action("default", "Open");
    }
    let handle = tokio::time::timeout(TIMEOUT, notification.show_async()).await;
    let handle =
        handle.or(Err("the service does not answer"))?.map_err(|error| error.to_string())?;
    let task = tokio::spawn(async move { handle.wait_for_action_async(on_response).await });
    let mut open = lock(&OPEN);
    open.push_front(task.abort_handle());
    let kept = KEPT_NOTIFICATIONS.min(open.len());
    open.drain(kept..).for_each(|task| task.abort());
    Ok(())
}
