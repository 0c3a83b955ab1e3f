//! Starts a line in the system's shell, and ends it together with the programs that it has started.

use std::path::Path;

use tokio::process::{Child, Command};

/// Ends the command if it is dropped while that still runs. What a finished command has left
/// running stays, because a reset may restart the handler.
pub(super) struct Running(pub(super) Child);

impl Drop for Running {
    fn drop(&mut self) {
        let Some(id) = self.0.id() else { return };
        // If this fails, the shell itself can still be ended.
        let _ = shell(&line_that_ends(id)).as_std_mut().output();
        let _ = self.0.start_kill();
    }
}

/// The cause and the next step, if Windows' cmd would silently do something other than `line` in
/// `folder`, which is a whole path.
pub(super) fn obstacle_in_cmd(line: &str, folder: &Path) -> Option<(&'static str, &'static str)> {
    if line.trim().contains('\n') {
        Some(("cmd would run only its first line", "Join its lines with &&, or use a script."))
    } else if folder.to_string_lossy().starts_with(r"\\") {
        // It would run the command in the Windows folder instead.
        Some((
            "cmd cannot work in a network folder or one with a very long path",
            "Move the project to a short path on a local disk.",
        ))
    } else {
        None
    }
}

#[cfg(not(windows))]
pub(super) fn shell(line: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", line]);
    command
}

/// The command has no process group of its own, because it could then not ask for a password on
/// the terminal. So its descendants are looked up.
#[cfg(not(windows))]
fn line_that_ends(id: u32) -> String {
    let listed = shell("ps -A -o pid= -o ppid=").as_std_mut().output();
    let table = listed.map_or(String::new(), |it| String::from_utf8_lossy(&it.stdout).into());
    let rows = Vec::from_iter(table.lines().filter_map(|row| row.trim().split_once(' ')));
    let id = id.to_string();
    let (mut family, mut next) = (vec![id.as_str()], 0);
    while let Some(&member) = family.get(next) {
        let children = rows.iter().filter(|(_, parent)| parent.trim() == member);
        family.extend(children.map(|(child, _)| *child));
        next += 1;
    }
    format!("kill -KILL {}", family.join(" "))
}

#[cfg(windows)]
pub(super) fn shell(line: &str) -> Command {
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    let mut command = Command::new("cmd");
    // With /S, cmd takes off the outer quotes and leaves the user's own as they are.
    command.args(["/D", "/S", "/C"]).raw_arg(format!("\"{}\"", line.trim()));
    command.creation_flags(CREATE_NO_WINDOW);
    command
}

#[cfg(windows)]
fn line_that_ends(id: u32) -> String {
    format!("taskkill /T /F /PID {id}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cmd_gets_neither_several_lines_nor_a_network_folder() {
        let cause = |line, folder| obstacle_in_cmd(line, Path::new(folder)).map(|it| it.0);
        assert_eq!(cause("db reset && db seed\r\n", r"C:\shop"), None);
        assert!(cause("db reset\r\ndb seed", r"C:\shop").unwrap().contains("first line"));
        for folder in [r"\\wsl.localhost\Debian\shop", r"\\?\UNC\files\shop", r"\\?\C:\long"] {
            assert!(cause("db reset", folder).unwrap().contains("network folder"), "{folder}");
        }
    }
}
