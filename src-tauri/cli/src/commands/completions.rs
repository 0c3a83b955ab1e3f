use clap::{Args, Command};
use clap_complete::Shell;

use crate::{exit::Result, output};

#[derive(Args)]
pub(crate) struct Completions {
    /// The shell that will read the script
    shell: Shell,
}

impl Completions {
    pub(super) fn run(self, mut commands: Command) -> Result {
        // The script is collected first, because the generator panics if the pipe is closed.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut commands, "creel", &mut script);
        output::bytes(&script)
    }
}
