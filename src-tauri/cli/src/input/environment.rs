//! The variables that Creel reads, from `--env-file` or else from the process.

use std::{
    collections::{BTreeMap, HashMap},
    ffi::OsString,
    path::{Path, PathBuf},
};

use creel_engine::{
    Credentials, ProviderKind, ProviderOptions, SECRET_VARIABLE_PREFIX, Scheme, Secret,
};

use super::env_file;
use crate::{
    exit::{Exit, Result},
    output,
};

#[derive(Clone, Copy)]
pub(crate) enum Variable {
    PollUrl,
    PollToken,
    PollSigningSecret,
    ApiKey,
    Token,
    SigningSecret,
    ForwardSecret,
    DataDir,
    KeyStore,
}

impl Variable {
    const ALL: [Self; 9] = [
        Self::PollUrl,
        Self::PollToken,
        Self::PollSigningSecret,
        Self::ApiKey,
        Self::Token,
        Self::SigningSecret,
        Self::ForwardSecret,
        Self::DataDir,
        Self::KeyStore,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::PollUrl => "HOOKBASE_POLL_URL",
            Self::PollToken => "HOOKBASE_POLL_TOKEN",
            Self::PollSigningSecret => "HOOKBASE_SIGNING_SECRET",
            Self::ApiKey => "HOOKBASE_API_KEY",
            Self::Token => "CREEL_TOKEN",
            Self::SigningSecret => "CREEL_SIGNING_SECRET",
            Self::ForwardSecret => "CREEL_FORWARD_SECRET",
            Self::DataDir => "CREEL_DATA_DIR",
            Self::KeyStore => "CREEL_KEY_STORE",
        }
    }
}

/// An empty variable counts as unset, which is how CI systems pass a secret that they lack.
pub(crate) struct Environment {
    file: HashMap<String, String>,
}

impl Environment {
    /// The file may also give the variables in `of_project`, which a project file names.
    pub(crate) fn load(file: Option<&Path>, of_project: &[&str]) -> Result<Self> {
        let Some(path) = file else { return Ok(Self { file: HashMap::new() }) };
        let names = env_file::Names {
            own: &[of_project, &Variable::ALL.map(Variable::name)].concat(),
            own_prefix: SECRET_VARIABLE_PREFIX,
            usual: Scheme::all().flat_map(|scheme| scheme.descriptor().usual_variables).collect(),
        };
        Ok(Self { file: env_file::read(path, &names)? })
    }

    /// The variables that start with `CREEL_SECRET_`, by their names.
    pub(crate) fn scheme_secrets(&self) -> BTreeMap<String, Secret> {
        let of_process = std::env::vars_os().map(|(name, _)| name.to_string_lossy().into_owned());
        let names = of_process.chain(self.file.keys().cloned());
        let secrets =
            names.filter(|name| name.starts_with(SECRET_VARIABLE_PREFIX)).filter_map(|name| {
                let secret = Secret::new(self.named(&name)?.expose());
                Some((name, secret))
            });
        secrets.collect()
    }

    /// The first of `names` that `--env-file` sets. The process's own variables do not count,
    /// because the user has not pointed Creel at those.
    pub(crate) fn first_in_file<'a>(&self, names: &[&'a str]) -> Option<(&'a str, Secret)> {
        names.iter().find_map(|&name| {
            Some((name, Secret::new(self.file.get(name).filter(|value| !value.is_empty())?)))
        })
    }

    /// Returns the credentials in the `HOOKBASE_` variables, if they are set.
    pub(crate) fn credentials(&self) -> Result<Option<Credentials>> {
        match (self.text(Variable::PollUrl), self.secret(Variable::PollToken)) {
            (Some(url), Some(token)) => Ok(Some(Credentials {
                provider: ProviderKind::Hookbase,
                url,
                token,
                signing_secret: self.secret(Variable::PollSigningSecret),
                options: ProviderOptions::default(),
            })),
            (Some(_), None) => Err(Exit::usage(
                "HOOKBASE_POLL_URL is set, but HOOKBASE_POLL_TOKEN is not. Set both, or neither.",
            )),
            (None, Some(_)) => {
                output::warn(
                    "HOOKBASE_POLL_TOKEN is ignored, because HOOKBASE_POLL_URL is not set.",
                );
                Ok(None)
            }
            (None, None) => Ok(None),
        }
    }

    pub(crate) fn secret(&self, variable: Variable) -> Option<Secret> {
        self.text(variable).map(|text| Secret::new(&text))
    }

    /// The exact value of any variable, such as one that a project file names.
    pub(crate) fn named(&self, name: &str) -> Option<Secret> {
        self.get(name).map(|value| Secret::exactly(&value.to_string_lossy()))
    }

    /// The values of those of these variables that are set.
    pub(crate) fn values_of(&self, names: &[&str]) -> BTreeMap<String, Secret> {
        names.iter().filter_map(|&name| Some((name.into(), self.named(name)?))).collect()
    }

    pub(crate) fn text(&self, variable: Variable) -> Option<String> {
        self.get(variable.name()).map(|value| value.to_string_lossy().into_owned())
    }

    pub(crate) fn path(&self, variable: Variable) -> Option<PathBuf> {
        self.get(variable.name()).map(PathBuf::from)
    }

    fn get(&self, name: &str) -> Option<OsString> {
        let in_file = self.file.get(name).map(OsString::from);
        in_file.into_iter().chain(std::env::var_os(name)).find(|value| !value.is_empty())
    }
}
