//! The shell that the user pastes Creel's commands into, and how a command is written for it.

use std::env;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shell {
    Posix,
    /// Both Windows PowerShell 5.1 and PowerShell 7.
    PowerShell,
}

/// PowerShell also ends a string at a curly quote.
const POWERSHELL_QUOTES: [char; 5] = ['\'', '‘', '’', '‚', '‛'];

impl Shell {
    /// In Windows PowerShell, `curl` alone is another command.
    pub const CURL: &str = if cfg!(windows) { "curl.exe" } else { "curl" };

    /// The shell that the variable `SHELL` names, or else the platform's usual one.
    pub fn of_user() -> Self {
        Self::named(&env::var("SHELL").unwrap_or_default(), cfg!(windows))
    }

    fn named(program: &str, is_windows: bool) -> Self {
        let name = program.rsplit(['/', '\\']).next().unwrap_or_default().to_ascii_lowercase();
        match name.trim_end_matches(".exe") {
            "pwsh" | "powershell" => Self::PowerShell,
            "" | "cmd" if is_windows => Self::PowerShell,
            _ => Self::Posix,
        }
    }

    /// Writes `word` as one argument, in quotes only if it needs them.
    pub fn quote(self, word: &str) -> String {
        let has_only = |signs: &str| word.chars().all(|c| c.is_alphanumeric() || signs.contains(c));
        let is_plain = match self {
            _ if word.is_empty() || word.starts_with('=') => false,
            Self::Posix => has_only("-_./:=+,@"),
            // It may drop `--`, and splits `-a.b` in two.
            Self::PowerShell if word.starts_with('-') => word != "--" && has_only("-"),
            Self::PowerShell => has_only(r"-_./:=+\"),
        };
        if is_plain { word.into() } else { self.string(word) }
    }

    /// Writes `text` in quotes, inside which the shell changes nothing.
    pub(crate) fn string(self, text: &str) -> String {
        let mut quoted = String::from('\'');
        for character in text.chars() {
            match self {
                Self::Posix if character == '\'' => quoted.push_str(r"'\'"),
                Self::PowerShell if POWERSHELL_QUOTES.contains(&character) => {
                    quoted.push(character);
                }
                _ => {}
            }
            quoted.push(character);
        }
        quoted + "'"
    }

    /// Writes a program's name and its arguments as one line.
    pub fn command(self, words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
        let words = Vec::from_iter(words.into_iter().map(|word| word.as_ref().to_owned()));
        if self == Self::Posix || !needs_old_passing(&words) {
            return Vec::from_iter(words.iter().map(|word| self.quote(word))).join(" ");
        }
        let words = words.iter().map(|word| match is_spoilt_by_old_passing(word) {
            true => self.string(&for_windows_program(word)),
            false => self.quote(word),
        });
        let line = Vec::from_iter(words).join(" ");
        format!("& {{ $PSNativeCommandArgumentPassing = 'Legacy'; {line} }}")
    }

    /// Sets `variables` for `command` alone, each on a line of its own.
    pub fn with_variables(self, variables: &[(&str, &str)], command: &str) -> String {
        let settings = String::from_iter(variables.iter().map(|(name, value)| match self {
            Self::Posix => format!("{name}={} \\\n", self.quote(value)),
            Self::PowerShell => format!("  $env:{name} = {}\n", self.string(value)),
        }));
        if self == Self::Posix || variables.is_empty() {
            return settings + command;
        }
        let names = Vec::from_iter(variables.iter().map(|(name, _)| format!("env:{name}")));
        format!("try {{\n{settings}  {command}\n}} finally {{ Remove-Item {} }}", names.join(", "))
    }

    /// Runs `command` in `folder`, and not at all if that is missing.
    pub(crate) fn in_folder(self, folder: &str, command: &str) -> String {
        match self {
            Self::Posix => format!("cd {} && {command}", self.quote(folder)),
            Self::PowerShell => {
                format!("cd -LiteralPath {} -ErrorAction Stop; {command}", self.string(folder))
            }
        }
    }
}

/// PowerShell 5.1 passes an argument to a program without escaping it, and 7.3 escapes it. For one
/// line to suit both, Creel escapes it and asks for the old way. No such line exists for `\"`,
/// which is written for the new way.
fn needs_old_passing(words: &[String]) -> bool {
    words.iter().any(|word| is_spoilt_by_old_passing(word))
        && !words.iter().any(|word| word.contains(r#"\""#))
}

fn is_spoilt_by_old_passing(word: &str) -> bool {
    word.is_empty() || word.contains('"') || (word.ends_with('\\') && word.contains(' '))
}

/// A quote is doubled, so that PowerShell's count of quotes finds no space outside them.
fn for_windows_program(word: &str) -> String {
    let last_backslashes = &word[word.trim_end_matches('\\').len()..];
    format!("\"{}{last_backslashes}\"", word.replace('"', "\"\""))
}

#[cfg(test)]
mod tests {
    use super::{Shell::*, *};

    #[test]
    fn the_variable_decides_before_the_platform() {
        assert_eq!(Shell::named("", true), PowerShell);
        assert_eq!(Shell::named(r"C:\Program Files\Git\usr\bin\bash.exe", true), Posix);
        assert_eq!(Shell::named(r"C:\Tools\PWSH.EXE", true), PowerShell);
        assert_eq!(Shell::named("", false), Posix);
        assert_eq!(Shell::named("/bin/zsh", false), Posix);
        assert_eq!(Shell::named("/opt/homebrew/bin/pwsh", false), PowerShell);
    }

    #[test]
    fn a_word_is_quoted_only_if_the_shell_would_change_it() {
        for (word, posix, powershell) in [
            ("localhost:3000/hook", "localhost:3000/hook", "localhost:3000/hook"),
            ("--runs", "--runs", "--runs"),
            ("3000/hook?a=1", "'3000/hook?a=1'", "'3000/hook?a=1'"),
            (r"tests\paid", r"'tests\paid'", r"tests\paid"),
            ("@a,b", "@a,b", "'@a,b'"),
            ("-f1.5", "-f1.5", "'-f1.5'"),
            ("{a,b}", "'{a,b}'", "'{a,b}'"),
            ("it's $x’s", r"'it'\''s $x’s'", "'it''s $x’’s'"),
        ] {
            assert_eq!([Posix.quote(word), PowerShell.quote(word)], [posix, powershell]);
        }
    }

    #[test]
    fn double_quotes_reach_a_program_from_either_powershell() {
        assert_eq!(PowerShell.command(["creel", "db reset"]), "creel 'db reset'");
        assert_eq!(
            PowerShell.command(["creel", r#"db "a b""#, r"my tests\", ""]),
            r#"& { $PSNativeCommandArgumentPassing = 'Legacy'; creel '"db ""a b"""' '"my tests\\"' '""' }"#
        );
        assert_eq!(PowerShell.command(["creel", r#""a\" b""#]), r#"creel '"a\" b"'"#);
    }

    #[test]
    fn variables_last_for_one_command() {
        let variables = [("A", "1"), ("B", "x y")];
        assert_eq!(Posix.with_variables(&variables, "creel"), "A=1 \\\nB='x y' \\\ncreel");
        assert_eq!(
            PowerShell.with_variables(&variables, "creel"),
            "try {\n  $env:A = '1'\n  $env:B = 'x y'\n  creel\n} finally { Remove-Item env:A, env:B }"
        );
    }
}
