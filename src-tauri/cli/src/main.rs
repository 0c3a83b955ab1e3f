//! `creel`, the command line. It parses and prints. Every rule lives in the engine.
//!
//! `input` reads what the user gives, and `commands` calls the engine, with the help of `shared`.
//! `output` prints the result in one of two forms, `json` or `text`.

mod commands;
mod context;
mod exit;
mod input;
mod json;
mod output;
mod progress;
mod shared;
mod signals;
mod text;

use std::process::ExitCode;

// The database and the parsing of large bodies have threads of their own. A second worker would be
// woken for each request, only to find nothing to do.
#[tokio::main(worker_threads = 1)]
async fn main() -> ExitCode {
    creel_engine::raise_open_file_limit();
    match commands::run().await {
        Ok(()) => ExitCode::SUCCESS,
        Err(exit) => {
            output::exit(&exit);
            exit.code()
        }
    }
}
