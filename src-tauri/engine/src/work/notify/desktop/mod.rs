//! The platform's notification service.

#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(any(target_os = "macos", windows)), path = "freedesktop.rs")]
mod platform;

use notify_rust::{Notification, NotificationResponse};

/// The installers register Creel with the system under this name.
#[cfg(any(target_os = "macos", windows, test))]
const APP_ID: &str = "dev.creel.desktop";

/// Returns false if it is known to have failed, which macOS never reports. A desktop without a
/// notification service is not an error.
pub(super) async fn show(
    title: &str,
    body: &str,
    on_click: Option<impl FnOnce() + Send + 'static>,
) -> bool {
    let mut notification = Notification::new();
    notification.appname("Creel").icon("creel").summary(title);
    let is_clickable = on_click.is_some();
    let on_response = move |response: &NotificationResponse| {
        if let Some(on_click) =
            on_click.filter(|_| !matches!(response, NotificationResponse::Closed(_)))
        {
            on_click();
        }
    };
    let shown = platform::show(notification, body, is_clickable, on_response).await;
    shown.inspect_err(|error| tracing::info!("No notification was shown: {error}")).is_ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_app_id_is_the_one_that_the_installers_register() {
        let config = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tauri.conf.json"));
        let config: serde_json::Value = serde_json::from_str(config).unwrap();
        assert_eq!(config["identifier"], super::APP_ID);
    }
}
