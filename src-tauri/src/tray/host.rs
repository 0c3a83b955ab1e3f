//! Whether the desktop shows tray icons at all. On Linux adding one succeeds either way.

#[cfg(not(target_os = "linux"))]
pub(super) async fn is_present() -> bool {
    true
}

#[cfg(target_os = "linux")]
pub(super) async fn is_present() -> bool {
    const TIMEOUT: std::time::Duration = std::time::Duration::from_secs(3);
    matches!(tokio::time::timeout(TIMEOUT, ask_the_watcher()).await, Ok(Ok(true)))
}

#[cfg(target_os = "linux")]
pub(super) const WATCHER: &str = "org.kde.StatusNotifierWatcher";

#[cfg(target_os = "linux")]
pub(super) async fn bus() -> zbus::Result<&'static zbus::Connection> {
    static BUS: tokio::sync::OnceCell<zbus::Connection> = tokio::sync::OnceCell::const_new();
    BUS.get_or_try_init(zbus::Connection::session).await
}

#[cfg(target_os = "linux")]
async fn ask_the_watcher() -> zbus::Result<bool> {
    use zbus::zvariant::OwnedValue;

    let bus = bus().await?;
    let properties = Some("org.freedesktop.DBus.Properties");
    let property = (WATCHER, "IsStatusNotifierHostRegistered");
    let reply =
        bus.call_method(Some(WATCHER), "/StatusNotifierWatcher", properties, "Get", &property);
    Ok(reply.await?.body().deserialize::<OwnedValue>()?.try_into()?)
}
