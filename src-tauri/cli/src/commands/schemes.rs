//! `creel schemes`: the ways in which vendors sign their requests.

use clap::{Args, Subcommand};
use creel_engine::{Encoding, Hash, SchemeDescriptor, SchemeDraft};

use crate::{
    context::Context,
    exit::{Exit, Result, despite_closed_pipe},
    input::prompt,
    json, output,
    text::{Line, Span, Table},
};

#[derive(Subcommand)]
pub(crate) enum Schemes {
    /// List the built-in schemes and your own, with the variable for each one's secret
    List,
    /// Define your own HMAC scheme. Local endpoints then recognise it by its header
    Add(Add),
    /// Verify a stored event with one of your own schemes. Nothing is changed
    Try {
        /// The scheme's name. Its secret comes from CREEL_SECRET_<NAME>, or from a prompt
        name: String,
        /// The event's key, such as cr_12, or the provider's id for it
        id: String,
    },
    /// Delete one of your own schemes, and the secrets that are saved for it
    Remove {
        /// The scheme's name
        name: String,
    },
}

#[derive(Args)]
pub(crate) struct Add {
    /// The scheme's name, such as acme
    name: String,
    /// The header that holds the signature
    #[arg(long, value_name = "HEADER")]
    header: String,
    /// The text in front of the signature, such as sha256=
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    prefix: String,
    /// The hash of the HMAC
    #[arg(long, value_name = "sha1|sha256|sha512", default_value = "sha256")]
    algorithm: Hash,
    /// How the signature is written
    #[arg(long, value_name = "hex|base64", default_value = "hex")]
    encoding: Encoding,
    /// The text that is signed. Besides {body}, it may have {timestamp}, {id}, {method} and {url}
    #[arg(long, value_name = "TEMPLATE", default_value = "{body}")]
    signed: String,
    /// The header that holds {timestamp}, in seconds, milliseconds or RFC 3339
    #[arg(long, value_name = "HEADER")]
    timestamp_header: Option<String>,
    /// The header that holds {id} [default: the id is the key "id" of the body]
    #[arg(long, value_name = "HEADER")]
    id_header: Option<String>,
}

impl Schemes {
    pub(super) async fn run(self, context: &Context) -> Result {
        match self {
            Self::List => {
                let schemes = context.engine.schemes().await?;
                context.output.print(schemes.iter().map(json::Scheme::from), || table(&schemes))
            }
            Self::Add(add) => add.run(context).await,
            Self::Try { name, id } => try_on_event(context, &name, &id).await,
            Self::Remove { name } => {
                let scheme = context.engine.scheme_named(&name).await?;
                if scheme.definition.is_some() {
                    context.confirm(&format!(
                        "Delete the scheme {} and its saved secrets?",
                        scheme.name
                    ))?;
                }
                context.engine.remove_scheme(&name).await?;
                output::note(&format!("Removed the scheme {}.", scheme.name));
                Ok(())
            }
        }
    }
}

impl Add {
    async fn run(self, context: &Context) -> Result {
        let Self { name, header, prefix, algorithm, encoding, signed, timestamp_header, id_header } =
            self;
        let draft = SchemeDraft {
            name,
            header,
            prefix,
            algorithm,
            encoding,
            signed,
            timestamp_header,
            id_header,
        };
        let scheme = context.engine.add_scheme(draft).await?;
        let SchemeDescriptor { name, variable, .. } = &scheme;
        let sentence = format!(
            "Added the scheme {name}. Its secret goes in {variable}. `creel schemes try {name} ID` \
             tries it on a stored event."
        );
        context.output.done(json::Scheme::from(&scheme), &sentence)
    }
}

async fn try_on_event(context: &Context, name: &str, id: &str) -> Result {
    let scheme = context.engine.scheme_named(name).await?;
    let key = context.engine.find_event(id).await?;
    let Some(draft) = scheme.definition else {
        return Err(Exit::usage(format!(
            "{} is built in. `creel events show {key}` explains the event's signature.",
            scheme.name
        )));
    };
    let secret = match context.environment.scheme_secrets().remove(&scheme.variable) {
        None if prompt::is_possible() => prompt::secret("Secret")?,
        given => given,
    };
    let missing = || Exit::usage(format!("No secret was given. Set {}.", scheme.variable));
    let trial = context.engine.try_scheme(draft, secret.ok_or_else(missing)?, key).await?;
    if trial.matches {
        return context.output.done(json::Trial::from(&trial), &trial.message);
    }
    despite_closed_pipe(context.output.print([json::Trial::from(&trial)], Vec::new))?;
    Err(Exit::Failed(trial.message))
}

fn table(schemes: &[SchemeDescriptor]) -> Vec<Line> {
    let yes_or_no = |is_so| Span::plain(if is_so { "yes" } else { "no" });
    let rows = schemes.iter().map(|scheme| {
        [
            Span::plain(scheme.scheme),
            yes_or_no(scheme.definition.is_none()),
            yes_or_no(scheme.signs),
            Span::plain(&scheme.variable),
            Span::plain(scheme.header),
        ]
    });
    Table::with_headings(["NAME", "BUILT IN", "SIGNS", "SECRET", "HEADER"]).lines(rows)
}
