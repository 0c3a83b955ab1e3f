//! The vendors' secrets in the environment and in `--env-file`.

use creel_engine::{Error, SECRET_VARIABLE_PREFIX, Scheme, SchemeSecret, Secret};

use crate::{context::Context, exit::Result, input::prompt, output};

struct Given {
    variable: String,
    scheme: Scheme,
    secret: Secret,
}

/// Lends the engine each `CREEL_SECRET_<SCHEME>` for this run.
pub(crate) async fn lend(context: &Context) -> Result {
    named(context).await.into_iter().try_for_each(|given| lend_one(context, given))
}

/// Also lends the secrets that `--env-file` has under their usual names, if the user agrees. They
/// are of use only to a local endpoint.
pub(crate) async fn lend_usual(context: &Context) -> Result {
    let found = usual(context);
    if found.is_empty() || context.engine.endpoints().await?.iter().all(|it| it.reception.is_none())
    {
        return Ok(());
    }
    agreed(context, found, "Use")?.into_iter().try_for_each(|given| lend_one(context, given))
}

/// The secrets that a local endpoint should save.
pub(crate) async fn to_save(context: &Context) -> Result<Vec<SchemeSecret>> {
    let all = named(context).await.into_iter().chain(agreed(context, usual(context), "Save")?);
    let secrets =
        all.map(|it| SchemeSecret { scheme: it.scheme.to_string(), secret: Some(it.secret) });
    Ok(secrets.collect())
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
        match context.engine.scheme_named(&variable[SECRET_VARIABLE_PREFIX.len()..]).await {
            Ok(descriptor) => found.push(Given { variable, scheme: descriptor.scheme, secret }),
            Err(error) => output::warn(&format!("{variable} is ignored. {error}")),
        }
    }
    found
}

fn usual(context: &Context) -> Vec<Given> {
    let named = context.environment.scheme_secrets();
    let schemes =
        Scheme::all().map(Scheme::descriptor).filter(|it| !named.contains_key(&it.variable));
    let found = schemes.filter_map(|it| {
        let (variable, secret) = context.environment.first_in_file(&it.usual_variables)?;
        Some(Given { variable: variable.into(), scheme: it.scheme, secret })
    });
    found.collect()
}

/// These variables are the application's, not Creel's, so none is used without the user's consent.
fn agreed(context: &Context, found: Vec<Given>, verb: &str) -> Result<Vec<Given>> {
    let names = Vec::from_iter(found.iter().map(|it| it.variable.as_str())).join(", ");
    let question =
        format!("{verb} {names} from --env-file, to verify and sign those vendors' requests?");
    let is_agreed = if found.is_empty() {
        false
    } else if context.yes {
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
