//! `creel account`: the Hookbase account that endpoints belong to.

mod setups;

use clap::Subcommand;
use creel_engine::{Account as Connected, Attention, Backlog, Engine, KeyStore};
use setups::Setups;

use crate::{
    context::Context,
    exit::{Exit, Result},
    input::{Variable, prompt},
    json, output, text,
};

const NO_ACCOUNT: &str = "No account is connected. `creel account connect` saves an API key.";

#[derive(Subcommand)]
pub(crate) enum Account {
    /// Check and save a Hookbase API key, from HOOKBASE_API_KEY or a prompt
    Connect {
        /// The API's base URL [default: Hookbase's]
        #[arg(long, value_name = "BASE")]
        url: Option<String>,
    },
    /// List the connected accounts, without making a request
    List,
    /// List the accounts' endpoints at Hookbase, with the ids that `creel endpoints copy` takes
    Endpoints {
        /// Do not estimate the backlog and lag, which takes at least one request for each endpoint
        #[arg(long)]
        no_estimates: bool,
    },
    /// Delete an account's API key from this computer. Its endpoints continue to poll
    Disconnect {
        /// The account's name or URL [default: the only account]
        account: Option<String>,
    },
    #[command(flatten)]
    Setups(Setups),
}

impl Account {
    pub(super) async fn run(self, context: &Context) -> Result {
        match self {
            Self::Connect { url } => connect(context, url.as_deref()).await,
            Self::List => list(context).await,
            Self::Endpoints { no_estimates } => endpoints(context, !no_estimates).await,
            Self::Disconnect { account } => disconnect(context, account.as_deref()).await,
            Self::Setups(command) => command.run(context).await,
        }
    }
}

async fn connect(context: &Context, url: Option<&str>) -> Result {
    let mut key = context.environment.secret(Variable::ApiKey);
    if key.is_none() && prompt::is_possible() {
        key = prompt::secret("API key")?;
    }
    let key = key.ok_or_else(|| {
        Exit::usage("No API key was given. Set HOOKBASE_API_KEY, or type it at a terminal.")
    })?;
    let account = context.engine.connect_account(url, key).await?;
    if context.engine.overview().await?.key_store == Some(KeyStore::File) {
        let folder = context.engine.data_dir().display();
        output::note(&format!(
            "The API key is encrypted with a key file in {folder}, not with a keychain."
        ));
    }
    let sentence =
        format!("Connected {}. `creel account endpoints` lists its endpoints.", account.name);
    context.output.done(json::Account::from(&account), &sentence)
}

async fn list(context: &Context) -> Result {
    let accounts = context.engine.accounts().await?;
    if accounts.is_empty() {
        output::note(NO_ACCOUNT);
    }
    let rows = accounts.iter().map(json::Account::from);
    context.output.print(rows, || text::accounts::table(&accounts))?;
    for account in &accounts {
        if let Some(problem) = &account.problem {
            context.output.problem(&account.name, problem);
        }
    }
    Ok(())
}

async fn endpoints(context: &Context, with_estimates: bool) -> Result {
    let accounts = context.engine.accounts().await?;
    if accounts.is_empty() {
        return Err(Exit::failed(NO_ACCOUNT));
    }
    let mut any_read = false;
    for account in &accounts {
        match read_endpoints(&context.engine, account).await {
            Ok(listed) => {
                any_read = true;
                print_endpoints(context, account, &listed, with_estimates).await?;
            }
            Err(error) => output::warn(&format!("{}: {error}", account.name)),
        }
    }
    if any_read { Ok(()) } else { Err(Exit::failed("No account's endpoints could be read.")) }
}

type Listed = Vec<creel_engine::AccountEndpoint>;

/// Returns only what was just read, because an older list or count would look current.
async fn read_endpoints(engine: &Engine, account: &Connected) -> creel_engine::Result<Listed> {
    engine.refresh_account(account.id, Attention::Endpoints).await?;
    let contents = engine.account_contents(account.id).await?;
    if let Some(problem) = contents.endpoints.problem {
        return Err(problem.error);
    }
    let mut listed = contents.endpoints.value.unwrap_or_default();
    if let Some(problem) = contents.applications.problem {
        output::warn(&format!("Some application names may be missing. {}", problem.error));
    }
    let refreshed = engine.accounts().await?.into_iter().find(|each| each.id == account.id);
    if let Some(problem) = refreshed.and_then(|account| account.dead_letters.problem) {
        output::warn(&format!("Dead letters are unknown. {}", problem.error));
        listed.iter_mut().for_each(|endpoint| endpoint.dead_letters = None);
    }
    Ok(listed)
}

async fn print_endpoints(
    context: &Context,
    account: &Connected,
    listed: &Listed,
    with_estimates: bool,
) -> Result {
    if listed.is_empty() {
        output::note(&format!("{} has no endpoints.", account.name));
    }
    let estimates = if with_estimates { estimate(&context.engine, listed).await } else { vec![] };
    let pulled = context.engine.endpoints().await?;
    let rows = listed.iter().enumerate().map(|(index, endpoint)| {
        let here = pulled.iter().find(|here| Some(here.id) == endpoint.pulled_as);
        (endpoint, estimates.get(index), here.map(|here| here.name.as_str()))
    });
    let objects = rows.clone().map(|(endpoint, estimate, pulled_as)| {
        json::AccountEndpoint::new(&account.name, endpoint, estimate, pulled_as)
    });
    context.output.print(objects, || text::accounts::endpoints(rows))
}

/// Returns estimates in the order of `listed`. It stops at the first failure, because the next
/// request would fail too.
async fn estimate(engine: &Engine, listed: &Listed) -> Vec<Backlog> {
    let mut estimates = Vec::new();
    for endpoint in listed {
        match engine.estimate_backlog(endpoint.account, &endpoint.id).await {
            Ok(backlog) => estimates.push(backlog),
            Err(error) => {
                output::warn(&format!(
                    "Waiting and lag are unknown from {} on. {error}",
                    endpoint.id
                ));
                break;
            }
        }
    }
    estimates
}

async fn disconnect(context: &Context, named: Option<&str>) -> Result {
    let mut accounts = context.engine.accounts().await?;
    accounts.retain(|account| match named {
        Some(named) => {
            account.name == named
                || account.url.trim_end_matches('/') == named.trim_end_matches('/')
        }
        None => !account.sandbox,
    });
    let account = match (accounts.as_slice(), named) {
        ([only], _) => only,
        ([], None) => return Err(Exit::failed(NO_ACCOUNT)),
        ([], Some(named)) => {
            return Err(Exit::failed(format!(
                "No account has the name or the URL \"{named}\". `creel account list` shows the \
                 connected ones."
            )));
        }
        (several, _) => {
            let urls: Vec<_> = several.iter().map(|account| account.url.as_str()).collect();
            return Err(Exit::usage(format!(
                "There are several accounts: {}. Name one by its URL.",
                urls.join(", ")
            )));
        }
    };
    let name = &account.name;
    context.confirm(&format!("Delete the API key of {name} from this computer?"))?;
    context.engine.disconnect_account(account.id).await?;
    output::note(&format!(
        "Disconnected {name}. Its endpoints continue to poll, and the key stays valid at the \
         provider."
    ));
    Ok(())
}
