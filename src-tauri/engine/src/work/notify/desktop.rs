//! The platform's notification service.

use notify_rust::{Notification, NotificationResponse};

use super::{ClickSender, Note};

/// Returns whether a service accepted it. A desktop without one is not an error.
pub(crate) async fn show(clicks: &ClickSender, note: Note) -> bool {
    let mut notification = Notification::new();
    notification.appname("Creel").icon("creel").summary(&note.title);
    let clicks = (clicks.receiver_count() > 0).then(|| clicks.clone());
    let is_clickable = clicks.is_some();
    let on_response = move |response: &NotificationResponse| {
        if let Some(clicks) =
            clicks.filter(|_| !matches!(response, NotificationResponse::Closed(_)))
        {
            clicks.send(note.opens).ok();
        }
    };
    let shown = platform::show(notification, &note.body, is_clickable, on_response).await;
    shown.inspect_err(|error| tracing::info!("No notification was shown: {error}")).is_ok()
}

#[cfg(all(unix, not(target_os = "macos")))]
mod platform {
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
}

#[cfg(not(all(unix, not(target_os = "macos"))))]
mod platform {
    use notify_rust::{Notification, NotificationResponse};

    pub(super) async fn show(
        mut notification: Notification,
        body: &str,
        is_clickable: bool,
        on_response: impl FnOnce(&NotificationResponse) + Send + 'static,
    ) -> Result<(), String> {
        notification.body(body);
        let (shown, result) = tokio::sync::oneshot::channel();
        // It has its own thread, because the wait for a click cannot be cancelled.
        std::thread::spawn(move || match notification.show() {
            Ok(handle) => {
                shown.send(Ok(())).ok();
                if is_clickable {
                    handle.wait_for_response(on_response).ok();
                }
            }
            Err(error) => drop(shown.send(Err(error.to_string()))),
        });
        result.await.map_err(|error| error.to_string())?
    }
}
