//! The only window. Closing it destroys its webview, so it is created again whenever it is needed.

use creel_engine::Clicked;
use tauri::{
    AppHandle, Emitter, Manager, Url, WebviewWindow, WebviewWindowBuilder, Window, WindowEvent,
    Wry, plugin::TauriPlugin, webview::NewWindowResponse,
};
use tauri_plugin_window_state::{AppHandleExt, StateFlags};
use tokio::sync::{Mutex, watch};

/// Tells the window that [`take_clicked`] has something for it.
pub(crate) const CLICKED_EVENT: &str = "clicked";
const LABEL: &str = "main";
/// The position is not remembered, because it may be on a screen that has since been unplugged.
const REMEMBERED: StateFlags = StateFlags::SIZE.union(StateFlags::MAXIMIZED);

/// What outlasts each window.
#[derive(Default)]
pub(crate) struct WindowState {
    focused: watch::Sender<bool>,
    /// Waits here because a new window is not listening yet.
    clicked: Mutex<Option<Clicked>>,
}

pub(crate) fn find(app: &AppHandle) -> Option<WebviewWindow> {
    app.get_webview_window(LABEL)
}

pub(crate) fn create(app: &AppHandle, focused: bool) -> tauri::Result<WebviewWindow> {
    let config = app.config().app.windows.first().ok_or(tauri::Error::WindowNotFound)?;
    let dev_url = app.config().build.dev_url.as_ref().filter(|_| tauri::is_dev());
    let dev_origin = dev_url.map(Url::origin);
    // The CSP limits what a page loads, but not where it navigates, for example when a link is
    // dropped on it.
    WebviewWindowBuilder::from_config(app, config)?
        .on_navigation(move |url| is_own_page(url) || dev_origin == Some(url.origin()))
        .on_new_window(|_, _| NewWindowResponse::Deny)
        .on_page_load(|_, _| {
            #[cfg(target_os = "linux")]
            crate::scheduling::end_real_time();
        })
        // On Windows, F5 would reload the page and lose a draft, and Ctrl+P would print it.
        .browser_accelerator_keys(tauri::is_dev())
        .focused(focused)
        .build()
}

fn is_own_page(url: &Url) -> bool {
    let own = if cfg!(windows) { ("http", "tauri.localhost") } else { ("tauri", "localhost") };
    url.host_str().is_some_and(|host| (url.scheme(), host) == own) && url.port().is_none()
}

/// Brings the window to the front, making it if need be.
pub(crate) fn open(app: &AppHandle) {
    let app = app.clone();
    // On Windows, making a window inside the tray's or a second launch's callback can deadlock.
    // From another thread, the work waits in the event loop until that callback has returned.
    tauri::async_runtime::spawn(async move {
        on_main_thread(&app, |app| match find(app) {
            Some(window) => window.unminimize().and_then(|()| window.set_focus()),
            None => create(app, true).map(drop),
        });
    });
}

/// Makes sure that there is a window, without interrupting the user.
pub(crate) fn open_minimized(app: &AppHandle) {
    on_main_thread(app, |app| match find(app) {
        Some(_) => Ok(()),
        None => create(app, false)?.minimize(),
    });
}

pub(crate) async fn open_at(app: &AppHandle, subject: Clicked) {
    *app.state::<WindowState>().clicked.lock().await = Some(subject);
    on_main_thread(app, |app| app.emit(CLICKED_EVENT, ()));
    open(app);
}

pub(crate) async fn take_clicked(app: &AppHandle) -> Option<Clicked> {
    app.state::<WindowState>().clicked.lock().await.take()
}

pub(crate) fn close(app: &AppHandle) {
    on_main_thread(app, |app| find(app).map_or(Ok(()), |window| window.close()));
}

pub(crate) fn focus(app: &AppHandle) -> watch::Receiver<bool> {
    app.state::<WindowState>().focused.subscribe()
}

pub(crate) fn on_event(window: &Window, event: &WindowEvent) {
    let now = match event {
        WindowEvent::Focused(focused) => *focused,
        WindowEvent::Destroyed => false,
        _ => return,
    };
    let state = window.state::<WindowState>();
    state.focused.send_if_modified(|focused| std::mem::replace(focused, now) != now);
}

pub(crate) fn size_keeper() -> TauriPlugin<Wry> {
    tauri_plugin_window_state::Builder::new().with_state_flags(REMEMBERED).build()
}

/// The plugin saves only at exit, which a logout may not leave time for.
pub(crate) fn save_size(app: &AppHandle) {
    if let Err(error) = app.save_window_state(REMEMBERED) {
        tracing::warn!("The window's size was not saved: {error}");
    }
}

/// On the main thread, two calls cannot both find no window and create one. Called on that thread,
/// this does `work` at once. Called on another, it does not wait for it.
pub(crate) fn on_main_thread(
    app: &AppHandle,
    work: impl FnOnce(&AppHandle) -> tauri::Result<()> + Send + 'static,
) {
    let handle = app.clone();
    let work = move || {
        if let Err(error) = work(&handle) {
            tracing::warn!("The desktop refused a change: {error}");
        }
    };
    // This fails only once the app has ended.
    app.run_on_main_thread(work).ok();
}
