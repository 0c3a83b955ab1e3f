//! One word of the command in each platform's entry.

/// Linux. `Exec` is unescaped twice: as a value, and then as a command line.
#[cfg(any(target_os = "linux", test))]
pub(super) fn desktop_entry(word: &str) -> String {
    let escaped = word
        .replace('\\', r"\\\\")
        .replace('"', r#"\\""#)
        .replace('`', r"\\`")
        .replace('$', r"\\$")
        .replace('\n', r"\n")
        .replace('%', "%%");
    format!("\"{escaped}\"")
}

/// macOS.
#[cfg(any(not(target_os = "linux"), test))]
pub(super) fn property_list(word: &str) -> String {
    word.replace('&', "&amp;").replace('<', "&lt;")
}

/// Windows. A path has no quote in it, but a backslash at its end would escape the closing one.
#[cfg(any(not(target_os = "linux"), test))]
pub(super) fn command_line(word: &str) -> String {
    let last_backslashes = &word[word.trim_end_matches('\\').len()..];
    format!("\"{word}{last_backslashes}\"")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_stays_one_word_in_each_entry() {
        assert_eq!(desktop_entry("/srv/$a 100%"), r#""/srv/\\$a 100%%""#);
        assert_eq!(property_list("/Volumes/R&D <2>"), "/Volumes/R&amp;D &lt;2>");
        assert_eq!(command_line(r"C:\My Data"), r#""C:\My Data""#);
        assert_eq!(command_line(r"D:\"), r#""D:\\""#);
    }
}
