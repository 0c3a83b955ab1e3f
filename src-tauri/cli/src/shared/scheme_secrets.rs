//! The vendors' secrets in the environment and in `--env-file`.

use creel_engine::{Error, SECRET_VARIABLE_PREFIX, Scheme, SchemeDraft, SchemeSecret, Secret};

use crate::{
    context::Context,
    exit::Result,
    input::{Environment, prompt},
    output,
};

struct Given {
    variable: String,
    scheme: Scheme,
    secret: Secret,
}

impl From<Given> for SchemeSecret {
    fn from(given: Given) -> Self {
        Self { scheme: given.scheme.to_string(), secret: Some(given.secret) }
    }
}

/// Lends the engine each `CREEL_SECRET_<SCHEME>` for this run.
pub(crate) async fn lend(context: &Context) -> Result {
    named(context).await.into_iter().try_for_each(|given| lend_one(context, given))
}

/// Also lends the secrets that `--env-file` has under their usual names, if the user agrees. They
/// are of use only to a local endpoint.
pub(crate) async fn lend_usual(context: &Context) -> Result {
    let found = usual(&context.environment);
    if found.is_empty() || context.engine.endpoints().await?.iter().all(|it| it.reception.is_none())
    {
        return Ok(());
    }
    agreed(context.yes, found, "Use")?.into_iter().try_for_each(|given| lend_one(context, given))
}

/// The scheme's `CREEL_SECRET_<SCHEME>`. Without it, the secret that `--env-file` has under its
/// usual name, if the user agrees.
pub(crate) fn given_for(context: &Context, scheme: Scheme) -> Result<Option<Secret>> {
    let named = context.environment.scheme_secrets().remove(&scheme.descriptor().variable);
    let found = usual(&context.environment).into_iter().filter(|it| it.scheme == scheme).collect();
    Ok(named.or(agreed(context.yes, found, "Use")?.pop().map(|given| given.secret)))
}

/// The secrets that a local endpoint should save.
pub(crate) async fn to_save(context: &Context) -> Result<Vec<SchemeSecret>> {
    let usual = agreed(context.yes, usual(&context.environment), "Save")?;
    Ok(named(context).await.into_iter().chain(usual).map(Into::into).collect())
}

/// Each `CREEL_SECRET_<SCHEME>`, for a command that has no data folder to find schemes in.
pub(crate) fn named_among(environment: &Environment, own: &[SchemeDraft]) -> Vec<SchemeSecret> {
    let given = environment.scheme_secrets().into_iter().filter_map(|(variable, secret)| {
        let scheme = Scheme::find(&variable[SECRET_VARIABLE_PREFIX.len()..], own);
        if_known(variable, scheme, secret)
    });
    given.map(Into::into).collect()
}

/// The secrets that `--env-file` has under their usual names, if the user agrees.
pub(crate) fn agreed_usual(environment: &Environment, yes: bool) -> Result<Vec<SchemeSecret>> {
    Ok(agreed(yes, usual(environment), "Use")?.into_iter().map(Into::into).collect())
}

fn lend_one(context: &Context, Given { variable, scheme, secret }: Given) -> Result {
    let lent = context.engine.borrow_scheme_secret(scheme, secret);
    Ok(lent.map_err(|error| {
        Error::new(error.code, format!("{variable}: {}", error.message), error.next_step)
    })?)
}

async fn named(context: &Context) -> Vec<Given> {
    let mut found = Vec::new();
    for (variable, secret) in context.environment.scheme_secrets() {
        let scheme = context.engine.scheme_named(&variable[SECRET_VARIABLE_PREFIX.len()..]).await;
        found.extend(if_known(variable, scheme.map(|descriptor| descriptor.scheme), secret));
    }
    found
}

fn if_known(
    variable: String,
    scheme: creel_engine::Result<Scheme>,
    secret: Secret,
) -> Option<Given> {
    let scheme =
        scheme.inspect_err(|error| output::warn(&format!("{variable} is ignored. {error}")));
    Some(Given { variable, scheme: scheme.ok()?, secret })
}

fn usual(environment: &Environment) -> Vec<Given> {
    let named = environment.scheme_secrets();
    let schemes =
        Scheme::all().map(Scheme::descriptor).filter(|it| !named.contains_key(&it.variable));
    let found = schemes.filter_map(|it| {
        let (variable, secret) = environment.first_in_file(&it.usual_variables)?;
        Some(Given { variable: variable.into(), scheme: it.scheme, secret })
    });
    found.collect()
}

/// These variables are the application's, not Creel's, so none is used without the user's consent.
fn agreed(yes: bool, found: Vec<Given>, verb: &str) -> Result<Vec<Given>> {
    let names = Vec::from_iter(found.iter().map(|it| it.variable.as_str())).join(", ");
    let question =
        format!("{verb} {names} from --env-file, to verify and sign those vendors' requests?");
    let is_agreed = if found.is_empty() {
        false
    } else if yes {
        output::note(&format!("Taking {names} from --env-file."));
        true
    } else if prompt::is_possible() {
        prompt::is_yes(&question)?
    } else {
        output::warn(&format!(
            "{question} There is no terminal to answer on, so Creel does not. Pass --yes to agree."
        ));
        false
    };
    Ok(if is_agreed { found } else { Vec::new() })
}
