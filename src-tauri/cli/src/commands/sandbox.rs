use clap::Args;
use creel_engine::{ProviderKind, Scheme, Shell};
use creel_sandbox::{Error, Options, Pusher};
use serde::Serialize;

use crate::{
    exit::{Exit, Result},
    json,
    output::{self, Output},
    signals,
    text::{Line, Span, Table},
};

#[derive(Args)]
pub(crate) struct Sandbox {
    /// The port on 127.0.0.1 [default: any free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Do not generate sample events or history. Serve only what you publish
    #[arg(long)]
    no_traffic: bool,
    /// Also print the credentials of every provider, and more commands to try
    #[arg(long)]
    all: bool,
    /// Also send signed requests from Shopify, Slack, Twilio and others to this port on 127.0.0.1
    #[arg(long, value_name = "PORT", value_parser = clap::value_parser!(u16).range(1..))]
    vendors: Option<u16>,
}

/// A line of `--json`.
#[derive(Serialize)]
#[serde(untagged)]
enum Row<'a> {
    Hookbase(&'a json::SandboxProvider<'a>),
    Other(&'a Provider),
    Vendor(&'a Vendor),
}

#[derive(Serialize)]
struct Provider {
    provider: &'static str,
    url: String,
    token: String,
    signing_secret: String,
}

#[derive(Serialize)]
struct Vendor {
    vendor: &'static str,
    path: String,
    variable: String,
    /// For SendGrid and Discord, a public key.
    secret: String,
}

impl Vendor {
    fn of(pusher: &Pusher) -> Result<Self> {
        Ok(Self {
            vendor: pusher.name(),
            path: pusher.path(),
            variable: pusher.name().parse::<Scheme>()?.descriptor().variable,
            secret: pusher.secret(),
        })
    }
}

impl Sandbox {
    pub(super) async fn run(self, output: Output) -> Result {
        if self.vendors.is_some() && self.vendors == self.port {
            return Err(Exit::usage(
                "--port is the sandbox's own, and --vendors is Creel's. Give them different ports.",
            ));
        }
        let stop_requested = signals::stop_requested()?;
        let traffic = !self.no_traffic;
        let options =
            Options { port: self.port, traffic, demo: traffic, ..Options::new(rand::random()) };
        let sandbox = creel_sandbox::Sandbox::start(options).await.map_err(not_started)?;

        let endpoint = sandbox.hookbase();
        let row = json::SandboxProvider {
            provider: ProviderKind::Hookbase.as_str(),
            url: &endpoint.poll_url(),
            token: &endpoint.token(),
            signing_secret: &endpoint.signing_secret(),
            api_url: &sandbox.base_url(),
            api_key: &sandbox.api_key(),
        };
        let others = other_providers(&sandbox);
        let vendors: Vec<_> = match self.vendors {
            Some(_) => sandbox.pushers().iter().map(Vendor::of).collect::<Result<_>>()?,
            None => Vec::new(),
        };
        let rows = [Row::Hookbase(&row)].into_iter().chain(others.iter().map(Row::Other));
        let rows = rows.chain(vendors.iter().map(Row::Vendor));
        // One write, so that a reader of the first line alone cannot break the pipe.
        output.print(rows, || {
            if !self.all {
                return Vec::new();
            }
            let mut lines = table([
                ("provider", row.provider),
                ("url", row.url),
                ("token", row.token),
                ("signing_secret", row.signing_secret),
                ("api_url", row.api_url),
                ("api_key", row.api_key),
            ]);
            for other in &others {
                lines.push(Span::plain("").into());
                lines.extend(table([
                    ("provider", other.provider),
                    ("url", &other.url),
                    ("token", &other.token),
                    ("signing_secret", &other.signing_secret),
                ]));
            }
            lines
        })?;
        let [log, ..] = &others;
        let command = match self.vendors {
            Some(port) => vendors_command(&sandbox, &vendors, port),
            None => first_command(&sandbox, &row),
        };
        command.lines().for_each(output::note);
        match self.all {
            true => more_commands(&sandbox, &row, log).lines().for_each(output::note),
            false => output::note("`creel sandbox --all` also prints its other providers."),
        }

        match self.vendors {
            Some(port) => tokio::select! {
                () = stop_requested => {}
                () = sandbox.push_in_turn(port) => {}
            },
            None => stop_requested.await,
        }
        sandbox.stop().await;
        Ok(())
    }
}

fn other_providers(sandbox: &creel_sandbox::Sandbox) -> [Provider; 4] {
    let (log, svix) = (sandbox.delivery_log(), sandbox.svix());
    let (stripe, github) = (sandbox.stripe(), sandbox.github());
    [
        (ProviderKind::DeliveryLog.as_str(), log.url(), log.key(), log.signing_secret()),
        (ProviderKind::Svix.as_str(), svix.iterator_url(), svix.token(), svix.signing_secret()),
        (ProviderKind::Stripe.as_str(), stripe.url(), stripe.token(), stripe.signing_secret()),
        (ProviderKind::GitHub.as_str(), github.hook_url(), github.token(), github.signing_secret()),
    ]
    .map(|(provider, url, token, signing_secret)| Provider {
        provider,
        url,
        token,
        signing_secret,
    })
}

fn table<const N: usize>(fields: [(&str, &str); N]) -> Vec<Line> {
    let fields = fields.map(|(name, value)| [Span::faint(name), Span::plain(value)]);
    Table::with_widths([0, 0]).lines(fields)
}

/// The command includes the credentials, so that it can be pasted. They work for this run only.
fn first_command(sandbox: &creel_sandbox::Sandbox, row: &json::SandboxProvider) -> String {
    let variables = [
        ("HOOKBASE_POLL_URL", row.url),
        ("HOOKBASE_POLL_TOKEN", row.token),
        ("HOOKBASE_SIGNING_SECRET", row.signing_secret),
    ];
    let listen = to_paste(&variables, &["creel", "listen", "-f", &sandbox.handler_url()]);
    format!(
        "The sandbox is running. To receive its events, run this in another terminal:

{listen}

That forwards to a sample handler. Use -f 3000 for your own.
The sandbox keeps its messages in memory. Ctrl-C stops it."
    )
}

fn vendors_command(sandbox: &creel_sandbox::Sandbox, vendors: &[Vendor], port: u16) -> String {
    let secrets = Vec::from_iter(vendors.iter().map(|it| (&*it.variable, &*it.secret)));
    let (port, handler) = (port.to_string(), sandbox.handler_url());
    let listen = to_paste(&secrets, &["creel", "listen", "--port", &port, "-f", &handler]);
    format!(
        "The sandbox is running. To receive its vendors' requests, run this in another terminal:

{listen}

That forwards to a sample handler. Use -f 3000 for your own.
The vendors start sending when port {port} is open. Ctrl-C stops the sandbox."
    )
}

fn more_commands(
    sandbox: &creel_sandbox::Sandbox,
    row: &json::SandboxProvider,
    log: &Provider,
) -> String {
    let Provider { provider, url, token, signing_secret } = log;
    let connect = to_paste(
        &[("HOOKBASE_API_KEY", row.api_key)],
        &["creel", "account", "connect", "--url", row.api_url],
    );
    let add = to_paste(
        &[("CREEL_TOKEN", token), ("CREEL_SIGNING_SECRET", signing_secret)],
        &["creel", "endpoints", "add", "sandbox-log", "--provider", provider, "--url", url],
    );
    let url = format!("{}?type=order.created", sandbox.publish_url());
    let publish = to_paste(&[], &[Shell::CURL, &url, "--data-binary", r#"{"orderId":"ord_1"}"#]);
    format!(
        "\nConnect its account:\n{connect}\nAdd its delivery log:\n{add}\nPublish an event:\n{publish}"
    )
}

fn to_paste(variables: &[(&str, &str)], words: &[&str]) -> String {
    let shell = Shell::of_user();
    let command = shell.with_variables(variables, &shell.command(words));
    format!("  {}", command.replace('\n', "\n  "))
}

fn not_started(error: Error) -> Exit {
    let next_step = match error {
        Error::Listen { .. } => "Pick another port, or leave out --port for any free one.",
        _ => "Try again.",
    };
    Exit::failed(format!("Creel could not start: {error}. {next_step}"))
}
