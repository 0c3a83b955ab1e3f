use clap::Args;
use creel_engine::{Route, RouteDraft, RouteSecret};

use crate::{
    context::Context,
    exit::{Exit, Result},
    input::{RouteFlags, Variable},
    output,
};

#[derive(Args)]
#[command(
    after_help = "Only what you give is changed. An empty value clears a filter or removes a \
    header, as in --events '' or -H 'Name:'."
)]
pub(crate) struct Edit {
    /// The handler: 3000, localhost:3000/hook or a URL
    target: String,
    /// Send to this handler instead. Queued events go there too
    #[arg(long = "target", value_name = "NEW")]
    new_target: Option<String>,
    /// Take this endpoint's events, and no longer the others'; repeatable
    #[arg(long, value_name = "NAME")]
    endpoint: Vec<String>,
    /// Take the events of every endpoint except the sandbox, including endpoints added later
    #[arg(long, conflicts_with = "endpoint")]
    all_endpoints: bool,
    /// Use the target as it is again
    #[arg(long, conflicts_with = "keep_path")]
    no_keep_path: bool,
    /// Check the handler's TLS certificate again
    #[arg(long, conflicts_with = "skip_verify")]
    no_skip_verify: bool,
    #[command(flatten)]
    route: RouteFlags,
}

impl Edit {
    pub(super) async fn run(self, context: &Context) -> Result {
        let has_secret = context.environment.secret(Variable::ForwardSecret).is_some();
        let has_flags = self.all_endpoints
            || self.no_keep_path
            || self.no_skip_verify
            || self.route.any_given();
        if !has_secret && !has_flags && self.new_target.is_none() && self.endpoint.is_empty() {
            return Err(Exit::usage(
                "Nothing to change was given. Pass one of the flags that --help lists.",
            ));
        }
        let mut routes = context.engine.routes_to(&self.target).await?;
        // If none is saved, the engine refuses and says why.
        if routes.iter().any(|route| route.saved) {
            routes.retain(|route| route.saved);
        }
        // Routes for different streams have different secrets, so `--stream` picks among them.
        if routes.iter().any(|route| route.settings.streams != routes[0].settings.streams) {
            let streams = &self.route.stream;
            if !streams.is_empty() {
                routes.retain(|route| route.settings.streams.iter().any(|it| streams.contains(it)));
            }
            if routes.is_empty() || (has_secret && streams.is_empty()) {
                return Err(Exit::usage(
                    "That target has routes for different streams. Pass the --stream of the one to change.",
                ));
            }
        }
        for route in routes {
            let edited =
                context.engine.edit_route(route.id, self.draft(context, route).await?).await?;
            super::report(context, &[edited], "Changed").await?;
        }
        if has_secret {
            output::note("It now signs with the secret in CREEL_FORWARD_SECRET.");
        }
        Ok(())
    }

    async fn draft(&self, context: &Context, route: Route) -> Result<RouteDraft> {
        let (mut headers, given) =
            (context.engine.route_headers(route.id).await?, self.route.headers()?);
        headers.0.retain(|(name, _)| given.get(name).is_none());
        headers.0.extend(given.0.into_iter().filter(|(_, value)| !value.is_empty()));
        let mut draft =
            RouteDraft { settings: route.settings, headers, secret: RouteSecret::Unchanged };
        self.route.apply(&mut draft, &context.environment)?;

        let settings = &mut draft.settings;
        settings.keep_path &= !self.no_keep_path;
        settings.skip_verify &= !self.no_skip_verify;
        if let Some(target) = &self.new_target {
            settings.target.clone_from(target);
        }
        if self.all_endpoints || !self.endpoint.is_empty() {
            let named = context.endpoints_named(&self.endpoint).await?;
            settings.endpoints =
                (!self.all_endpoints).then(|| named.iter().map(|it| it.id).collect());
        }
        Ok(draft)
    }
}
