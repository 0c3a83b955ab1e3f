//! The icon in the tray, and its menu.

mod departure;
mod host;
mod status;

use std::time::Duration;

use creel_engine::{Clicked, Engine, Result};
use tauri::{
    AppHandle, Manager, Wry, async_runtime,
    image::Image,
    include_image,
    menu::{Menu, MenuBuilder, MenuEvent, MenuItem},
    tray::{MouseButton, MouseButtonState, TrayIcon, TrayIconBuilder, TrayIconEvent},
};

pub(crate) use self::departure::until_missing;
use self::status::{Look, Status};
use crate::{backend::LazyBackend, life_cycle, window};

const UNREAD: &str = "unread";
const PAUSE: &str = "pause";
const OPEN: &str = "open";
const QUIT: &str = "quit";
/// The minimum time between two refreshes.
const MIN_REFRESH_INTERVAL: Duration = Duration::from_secs(1);
/// States also change as time passes, and no change is reported for that.
const MAX_REFRESH_INTERVAL: Duration = Duration::from_secs(10);

struct Tray {
    icon: TrayIcon,
    menu: Menu<Wry>,
    headline: MenuItem<Wry>,
    /// In the menu only while there is trouble to explain.
    details: [MenuItem<Wry>; 2],
    unread: MenuItem<Wry>,
    pause: MenuItem<Wry>,
}

/// A desktop that cannot have a tray is no error: closing the window then quits.
pub(crate) fn add(app: &AppHandle) {
    if let Ok(tray) = Tray::new(app) {
        app.manage(tray);
        show(app, Status::unknown(Look::Well, "Starting"));
    }
}

/// Whether the user can see the icon now.
pub(crate) async fn exists(app: &AppHandle) -> bool {
    app.try_state::<Tray>().is_some() && host::is_present().await
}

pub(crate) fn show_failure(app: &AppHandle) {
    show(app, Status::unknown(Look::Trouble, "Creel could not start"));
}

pub(crate) async fn follow(engine: Engine, app: AppHandle) {
    let (mut changes, focus, mut shown) = (engine.changes(), window::focus(&app), None);
    loop {
        let status = match engine.overview().await {
            // Events that arrive while the user is looking are marked as read when the window loses
            // the focus.
            Ok(overview) if *focus.borrow() => Status { unread: Some(0), ..Status::of(&overview) },
            Ok(overview) => Status::of(&overview),
            Err(_) => Status::unknown(Look::Trouble, "The data folder cannot be read"),
        };
        if shown.replace(status.clone()).as_ref() != Some(&status) {
            show(&app, status);
        }
        tokio::time::sleep(MIN_REFRESH_INTERVAL).await;
        tokio::time::timeout(MAX_REFRESH_INTERVAL, changes.next()).await.ok();
    }
}

fn show(app: &AppHandle, status: Status) {
    window::on_main_thread(app, move |app| {
        app.try_state::<Tray>().map_or(Ok(()), |tray| tray.show(&status))
    });
}

impl Tray {
    fn new(app: &AppHandle) -> tauri::Result<Self> {
        let item = |id| MenuItem::with_id(app, id, "", false, None::<&str>);
        let (headline, unread, pause) = (item("headline")?, item(UNREAD)?, item(PAUSE)?);
        let menu = MenuBuilder::new(app)
            .items(&[&headline, &unread])
            .separator()
            .item(&pause)
            .text(OPEN, "Open Creel")
            .separator()
            .text(QUIT, "Quit")
            .build()?;
        let mut icon = TrayIconBuilder::with_id("creel").icon(picture(Look::Well)).menu(&menu);
        // macOS would write the title beside the icon, and there a click shows the menu.
        if cfg!(not(target_os = "macos")) {
            icon = icon.title("Creel").show_menu_on_left_click(false).on_tray_icon_event(on_click);
        }
        let (icon, details) =
            (icon.on_menu_event(on_choice).build(app)?, [item("cause")?, item("next-step")?]);
        Ok(Self { icon, menu, headline, details, unread, pause })
    }

    fn show(&self, status: &Status) -> tauri::Result<()> {
        self.icon.set_icon(Some(picture(status.look)))?;
        self.icon.set_tooltip(Some(format!("{}\n{}", status.headline, status.unread_text())))?;
        self.headline.set_text(status.headline)?;
        self.show_details(status.details.as_ref())?;
        self.unread.set_text(status.unread_text())?;
        self.unread.set_enabled(status.unread.is_some_and(|count| count > 0))?;
        self.pause.set_enabled(status.paused.is_some())?;
        self.pause.set_text(if status.paused == Some(true) { "Resume all" } else { "Pause all" })
    }

    fn show_details(&self, lines: Option<&[String; 2]>) -> tauri::Result<()> {
        for (index, item) in self.details.iter().enumerate() {
            let is_shown = self.menu.get(item.id()).is_some();
            match lines {
                Some(lines) => item.set_text(&lines[index])?,
                None if is_shown => self.menu.remove(item)?,
                None => {}
            }
            if lines.is_some() && !is_shown {
                self.menu.insert(item, index + 1)?;
            }
        }
        Ok(())
    }
}

fn picture(look: Look) -> Image<'static> {
    match look {
        Look::Well => include_image!("icons/tray/well.png"),
        Look::Trouble => include_image!("icons/tray/trouble.png"),
        Look::Paused => include_image!("icons/tray/paused.png"),
    }
}

fn on_click(icon: &TrayIcon, event: TrayIconEvent) {
    if let TrayIconEvent::Click { button, button_state, .. } = event
        && (button, button_state) == (MouseButton::Left, MouseButtonState::Up)
    {
        window::open(icon.app_handle());
    }
}

fn on_choice(app: &AppHandle, choice: MenuEvent) {
    let app = app.clone();
    async_runtime::spawn(async move {
        match choice.id.as_ref() {
            UNREAD => window::open_at(&app, Clicked::Events).await,
            PAUSE => {
                if let Err(error) = pause_or_resume(&app).await {
                    tracing::warn!("{error}");
                }
            }
            OPEN => window::open(&app),
            QUIT => life_cycle::quit(&app),
            _ => {}
        }
    });
}

async fn pause_or_resume(app: &AppHandle) -> Result<()> {
    let engine = &app.state::<LazyBackend>().inner().get().await?.engine;
    engine.pause_all(Status::of(&engine.overview().await?).paused == Some(false)).await
}
