//! The engine, the environment and the output that a command works with.

use std::path::PathBuf;

use clap::Args;
use creel_engine::{Endpoint, Engine, ErrorCode, Options};

use crate::{
    exit::Result,
    input::{Environment, Variable, prompt},
    output::{self, Output},
};

#[derive(Args, Clone)]
#[command(next_help_heading = "Options of every command")]
pub(crate) struct GlobalFlags {
    /// Where Creel keeps its data [default: CREEL_DATA_DIR, or the platform's data folder]
    #[arg(long, global = true, value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// Read variables from this file. They take priority over the environment
    #[arg(long, global = true, value_name = "FILE")]
    env_file: Option<PathBuf>,
    /// Print one JSON object per line
    #[arg(long, global = true)]
    json: bool,
    /// Answer yes to every question
    #[arg(long, short, global = true)]
    pub(crate) yes: bool,
}

impl GlobalFlags {
    pub(crate) fn output(&self) -> Output {
        if self.json { Output::Json } else { Output::Text }
    }

    /// `--env-file` may also give the variables in `of_project`, which a project file names.
    pub(crate) fn environment(&self, of_project: &[&str]) -> Result<Environment> {
        Environment::load(self.env_file.as_deref(), of_project)
    }

    /// The inner error is about the data folder. The outer error is about the user's input.
    pub(crate) async fn open_engine(
        &self,
        environment: &Environment,
    ) -> Result<creel_engine::Result<Engine>> {
        let data_dir = self.data_dir.clone().or_else(|| environment.path(Variable::DataDir));
        let mut options = Options::new(data_dir)?;
        if let Some(key_store) = environment.text(Variable::KeyStore) {
            options.key_store = Some(key_store.parse()?);
        }
        Ok(Engine::open(options).await)
    }
}

pub(crate) struct Context {
    pub(crate) engine: Engine,
    pub(crate) environment: Environment,
    /// The endpoint that the environment names, whose credentials the engine now holds.
    pub(crate) borrowed: Option<Endpoint>,
    pub(crate) output: Output,
    /// `--yes` was given.
    pub(crate) yes: bool,
}

impl Context {
    pub(crate) async fn open(flags: GlobalFlags) -> Result<Self> {
        Ok(Self::try_open(flags).await??)
    }

    /// The inner error is about the data folder. The outer error is about the user's input.
    pub(crate) async fn try_open(flags: GlobalFlags) -> Result<creel_engine::Result<Self>> {
        let output = flags.output();
        let environment = flags.environment(&[])?;
        let credentials = environment.credentials()?;

        let engine = match flags.open_engine(&environment).await? {
            Ok(engine) => engine,
            Err(error) => return Ok(Err(error)),
        };

        let borrowed = match credentials {
            Some(credentials) => match engine.borrow_endpoint(credentials).await {
                Err(error) if matches!(error.code, ErrorCode::Storage | ErrorCode::Damaged) => {
                    return Ok(Err(error));
                }
                endpoint => Some(endpoint?),
            },
            None => None,
        };
        Ok(Ok(Self { engine, environment, borrowed, output, yes: flags.yes }))
    }

    pub(crate) async fn endpoints_named(&self, names: &[String]) -> Result<Vec<Endpoint>> {
        let mut endpoints = Vec::new();
        for name in names {
            endpoints.push(self.engine.endpoint_named(name).await?);
        }
        endpoints.sort_by_key(|endpoint| endpoint.id);
        endpoints.dedup_by_key(|endpoint| endpoint.id);
        Ok(endpoints)
    }

    /// Returns the endpoint in the environment if there is one, or else the named ones, or else all
    /// saved ones.
    pub(crate) async fn endpoints_meant(&self, names: &[String]) -> Result<Vec<Endpoint>> {
        if let Some(endpoint) = &self.borrowed {
            if !names.is_empty() {
                output::warn("--endpoint is ignored, because HOOKBASE_POLL_URL is set.");
            }
            return Ok(vec![endpoint.clone()]);
        }
        if !names.is_empty() {
            return self.endpoints_named(names).await;
        }
        let mut saved = self.engine.endpoints().await?;
        saved.retain(|endpoint| endpoint.saved);
        Ok(saved)
    }

    /// Returns only if the user agrees, now or with `--yes`.
    pub(crate) fn confirm(&self, question: &str) -> Result {
        if self.yes { Ok(()) } else { prompt::confirm(question) }
    }
}
