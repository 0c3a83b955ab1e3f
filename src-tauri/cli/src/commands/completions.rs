use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::{Cli, exit::Result, output};

#[derive(Args)]
pub(crate) struct Completions {
    /// The shell that will read the script
    shell: Shell,
}

impl Completions {
    pub(super) fn run(self) -> Result {
        // Gathered first, because the generator panics at a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "creel", &mut script);
        output::bytes(&script)
    }
}
