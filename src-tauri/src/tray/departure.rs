//! Waits for the desktop's tray to go away, without asking for it again and again.

#[cfg(not(target_os = "linux"))]
pub(crate) async fn until_missing() {
    std::future::pending().await
}

/// It also returns if the bus fails, because the tray then cannot be reached.
#[cfg(target_os = "linux")]
pub(crate) async fn until_missing() {
    if let Err(error) = follow_the_watcher().await {
        tracing::debug!("Creel cannot follow the tray: {error}");
    }
}

#[cfg(target_os = "linux")]
async fn follow_the_watcher() -> zbus::Result<()> {
    use futures_util::{StreamExt, stream};
    use zbus::{MatchRule, MessageStream, message::Type};

    use super::host::{self, WATCHER};

    /// Not every watcher announces that its host has left.
    const RECHECK_INTERVAL: std::time::Duration = std::time::Duration::from_secs(30);

    let bus = host::bus().await?;
    let signals = || MatchRule::builder().msg_type(Type::Signal);
    let new_owners = signals().member("NameOwnerChanged")?.arg(0, WATCHER)?.build();
    let announcements = signals().interface(WATCHER)?.build();
    let mut news = stream::select(
        MessageStream::for_match_rule(new_owners, bus, None).await?,
        MessageStream::for_match_rule(announcements, bus, None).await?,
    );
    while host::is_present().await {
        if let Ok(None) = tokio::time::timeout(RECHECK_INTERVAL, news.next()).await {
            break;
        }
    }
    Ok(())
}
