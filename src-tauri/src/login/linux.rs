//! A desktop entry in the autostart folder. `auto-launch` would ignore `XDG_CONFIG_HOME`.

use std::{fs, io, path::PathBuf};

use tauri::{AppHandle, Manager};

use super::quoting;

/// How a desktop's own settings turn an entry off without removing it.
const TURNED_OFF: [&str; 2] = ["Hidden=true", "X-GNOME-Autostart-enabled=false"];

pub(super) struct Entry {
    file: PathBuf,
    command: String,
}

impl Entry {
    pub(super) fn new(
        app: &AppHandle,
        name: &str,
        program: &str,
        args: &[&str],
    ) -> io::Result<Self> {
        let folder = app.path().config_dir().map_err(io::Error::other)?.join("autostart");
        let words: Vec<_> =
            [program].iter().chain(args).map(|word| quoting::desktop_entry(word)).collect();
        Ok(Self { file: folder.join(format!("{name}.desktop")), command: words.join(" ") })
    }

    pub(super) fn exists(&self) -> io::Result<bool> {
        let is_on = |text: String| !text.lines().any(|line| TURNED_OFF.contains(&line.trim()));
        Ok(self.file.try_exists()? && is_on(fs::read_to_string(&self.file)?))
    }

    pub(super) fn add(&self) -> io::Result<()> {
        self.file.parent().map_or(Ok(()), fs::create_dir_all)?;
        let head = "[Desktop Entry]\nType=Application\nName=Creel\nIcon=creel";
        fs::write(&self.file, format!("{head}\nExec={}\n", self.command))
    }

    pub(super) fn remove(&self) -> io::Result<()> {
        if self.file.try_exists()? { fs::remove_file(&self.file) } else { Ok(()) }
    }
}
