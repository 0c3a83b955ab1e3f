//! Builds the UI before Tauri embeds it. Cargo ignores Tauri's `beforeBuildCommand`, and this way
//! a plain `cargo build` or `cargo install` gives the whole program.

use std::{fs, process::Command, time::SystemTime};

const LOCKFILE: &str = "ui/package-lock.json";
/// npm writes this last, so it dates the latest complete install.
const INSTALL_RECORD: &str = "ui/node_modules/.package-lock.json";
const UI_SOURCES: [&str; 5] =
    ["ui/src", "ui/index.html", "ui/vite.config.ts", "ui/package.json", LOCKFILE];

fn main() {
    // In development mode, Vite serves the UI.
    if !tauri_build::is_dev() {
        build_ui();
    }
    tauri_build::build();
}

fn build_ui() {
    for source in UI_SOURCES {
        println!("cargo::rerun-if-changed={source}");
    }
    if modified(INSTALL_RECORD) < modified(LOCKFILE) {
        npm(&["ci", "--include=dev"]);
    }
    npm(&["run", "build"]);
}

fn modified(path: &str) -> Option<SystemTime> {
    fs::metadata(path).and_then(|file| file.modified()).ok()
}

fn npm(args: &[&str]) {
    let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
    match Command::new(program).args(args).current_dir("ui").status() {
        Ok(status) => assert!(status.success(), "`npm {}` failed in ui/", args.join(" ")),
        Err(error) => panic!("Building the window needs Node.js 20.19 or later, with npm: {error}"),
    }
}
