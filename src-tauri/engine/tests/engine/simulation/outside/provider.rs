//! One provider of the sandbox, with the same controls whichever it is.

use std::sync::Arc;

use creel_engine::{Credentials, EndpointId, ProviderKind, ProviderOptions, Secret};
use creel_sandbox::{
    Clock, DeliveryLog, DeliveryStatus, Fault, GitHub, GitHubApp, Hookdeck, Message, NewDelivery,
    Sandbox, Stripe, StripeList, Svix, SvixPlay,
};

use super::{Label, Ledger, Port, Published, SecretUsed, Wire, sender::LocalSender};
use crate::simulation::{
    kinds::{self, Protocol},
    machine::Disk,
    plan::Draft,
    stage::Stage,
};

enum Service {
    Hookbase(creel_sandbox::Endpoint),
    Svix(Svix),
    /// With the list that gets the events, unless that is the account's own.
    Stripe(Stripe, Option<StripeList>),
    GitHub(GitHub),
    GitHubApp(GitHubApp),
    SvixPlay(SvixPlay),
    Hookdeck(Hookdeck),
    Log(DeliveryLog),
    Local(Arc<LocalSender>),
}

pub struct Provider {
    pub protocol: Protocol,
    /// Creel's endpoint for it.
    pub endpoint: EndpointId,
    pub wire: Arc<Wire>,
    /// Whether it signs with a secret that the user has yet to give to Creel.
    pub has_new_secret: bool,
    service: Service,
    options: ProviderOptions,
    stage: Arc<Stage>,
    ledger: Ledger,
    /// The wire's, or the one that Creel listens on for a local endpoint.
    port: Port,
}

impl Provider {
    /// It runs on the current runtime.
    pub fn start(
        protocol: Protocol,
        sandbox: &Sandbox,
        (stage, disk, ledger): (Arc<Stage>, Arc<Disk>, Ledger),
        page_size: u32,
    ) -> Self {
        let mut port = Port::claim();
        let origins = (port.origin(), sandbox.base_url());
        let wire = Wire::new((stage.clone(), disk, ledger.clone()), protocol, origins, page_size);
        let mut options = ProviderOptions::default();
        let service = match protocol {
            Protocol::Hookbase => Service::Hookbase(sandbox.hookbase()),
            Protocol::SvixIterator | Protocol::SvixConsumer | Protocol::SvixLease => {
                Service::Svix(sandbox.svix())
            }
            Protocol::Stripe => Service::Stripe(sandbox.stripe(), None),
            Protocol::StripeConnect => {
                let (ids, mut lists): (Vec<_>, Vec<_>) =
                    sandbox.stripe_accounts().into_iter().unzip();
                options.accounts = ids.into_iter().map(Into::into).collect();
                Service::Stripe(sandbox.stripe(), lists.pop())
            }
            Protocol::StripeThin => {
                options.thin_events = true;
                Service::Stripe(sandbox.stripe(), Some(sandbox.stripe_thin_events()))
            }
            Protocol::GitHubApp => {
                options.app_id = Some(sandbox.github_app().app_id());
                Service::GitHubApp(sandbox.github_app())
            }
            Protocol::SvixPlay => Service::SvixPlay(sandbox.svix_play()),
            Protocol::Hookdeck => {
                options.source = Some(sandbox.hookdeck().source_id().into());
                Service::Hookdeck(sandbox.hookdeck())
            }
            Protocol::GitHub => Service::GitHub(sandbox.github()),
            Protocol::DeliveryLog => Service::Log(sandbox.delivery_log()),
            Protocol::Local => {
                Service::Local(LocalSender::start(stage.clone(), wire.clone(), port.origin()))
            }
        };
        if protocol != Protocol::Local {
            port.open(wire.clone());
        }
        stage.fire(protocol);
        let (endpoint, has_new_secret) = Default::default();
        Self { protocol, endpoint, wire, has_new_secret, service, options, stage, ledger, port }
    }

    pub fn credentials(&self) -> Credentials {
        let (provider, url) = match &self.service {
            Service::Hookbase(it) => (ProviderKind::Hookbase, it.poll_url()),
            Service::Svix(it) => {
                let url = match self.protocol {
                    Protocol::SvixIterator => it.iterator_url(),
                    Protocol::SvixConsumer => it.iterator_url() + "/consumer/theirs",
                    _ => it.lease_url(),
                };
                (ProviderKind::Svix, url)
            }
            Service::Stripe(it, _) => (ProviderKind::Stripe, it.url()),
            Service::GitHubApp(it) => (ProviderKind::GitHubApp, it.url()),
            Service::SvixPlay(it) => (ProviderKind::SvixPlay, it.url()),
            Service::Hookdeck(it) => (ProviderKind::Hookdeck, it.url()),
            Service::GitHub(it) => (ProviderKind::GitHub, it.hook_url()),
            Service::Log(it) => (ProviderKind::DeliveryLog, it.url()),
            Service::Local(_) => (ProviderKind::Local, self.port.origin()),
        };
        Credentials {
            provider,
            url: self.wire.reroute(&url),
            token: Secret::new(&self.token()),
            signing_secret: self.signing_secret().as_deref().map(Secret::new),
            options: self.options.clone(),
        }
    }

    pub fn token(&self) -> String {
        match &self.service {
            Service::Hookbase(it) => it.token(),
            Service::Svix(it) => it.token(),
            Service::Stripe(it, _) => it.token(),
            Service::GitHubApp(it) => it.private_key(),
            Service::SvixPlay(it) => it.token(),
            Service::Hookdeck(it) => it.token(),
            Service::GitHub(it) => it.token(),
            Service::Log(it) => it.key(),
            Service::Local(_) => String::new(),
        }
    }

    pub fn signing_secret(&self) -> Option<String> {
        match &self.service {
            Service::Hookbase(it) => Some(it.signing_secret()),
            Service::Local(it) => Some(it.signing_secret()),
            Service::SvixPlay(it) => Some(it.signing_secret()),
            Service::Hookdeck(it) => Some(it.signing_secret()),
            _ => None,
        }
    }

    pub fn publish(&self, draft: &Draft) {
        let Draft { event_type, ref flaw, late_by } = *draft;
        let label = Label(self.ledger.all().len());
        let mut message = Published {
            label,
            endpoint: self.endpoint,
            id: format!("{label:?}"),
            event_type,
            body: label.body(event_type),
            is_wrapped: self.protocol.is_stripe(),
            flaw: flaw.clone(),
            secret: if self.has_new_secret { SecretUsed::New } else { SecretUsed::Known },
            is_late: late_by.is_some(),
            requeue_of: None,
            is_expired: false,
            is_undelivered: false,
        };
        let at = late_by.map(|late_by| self.stage.time.now() - late_by);
        let event = creel_sandbox::Published::new(event_type, &message.body);
        let events = vec![creel_sandbox::Published { at, ..event }];
        match &self.service {
            Service::Hookbase(it) => {
                let (id, flaw) = (Some(message.id.clone()), flaw.clone());
                it.publish(Message { id, flaw, ..Message::new(event_type, &message.body) });
            }
            Service::Svix(it) => message.id = it.publish(events).remove(0),
            Service::Stripe(it, None) => message.id = it.publish(events).remove(0),
            Service::Stripe(_, Some(it)) => message.id = it.publish(events).remove(0),
            Service::GitHubApp(it) => message.id = it.publish(events).remove(0),
            Service::SvixPlay(it) => message.id = it.publish(events).remove(0),
            Service::Hookdeck(it) => message.id = it.publish(events).remove(0),
            Service::GitHub(it) => message.id = it.publish(events).remove(0),
            Service::Log(it) => {
                use DeliveryStatus::*;
                let status = [Delivered, Pending, Delivered, Failed, Delivered][label.0 % 5];
                let row = NewDelivery::new(event_type, &message.body);
                message.id =
                    it.append(vec![NewDelivery { status, created_at: at, ..row }]).remove(0);
                message.is_undelivered = status != Delivered;
            }
            Service::Local(it) => it.send(message.clone()),
        }
        self.stage.note(format!("{label:?} is {event_type} at {:?}", self.protocol));
        if message.is_late {
            self.stage.fire(kinds::Fault::LateRow);
        }
        self.ledger.all().push(message);
    }

    /// How many of its latest messages wait for an acknowledgement. `None` if it takes none.
    pub fn unacknowledged(&self) -> Option<usize> {
        match &self.service {
            Service::Hookbase(it) => Some(it.unacknowledged()),
            Service::Local(it) => Some(it.unacknowledged()),
            Service::Svix(it) if self.protocol == Protocol::SvixLease => {
                let offset = it.consumers().iter().find_map(|consumer| it.committed(consumer));
                Some(self.unexpired().len() - offset.map_or(0, |offset| offset as usize + 1))
            }
            _ => None,
        }
    }

    pub fn acknowledged(&self) -> Vec<Label> {
        let mut labels = self.unexpired();
        labels.truncate(labels.len() - self.unacknowledged().unwrap_or(labels.len()));
        labels
    }

    /// The messages that Creel must get, oldest first.
    pub fn unexpired(&self) -> Vec<Label> {
        let all = self.ledger.all();
        let ours = all.iter().filter(|it| it.endpoint == self.endpoint && !it.is_expired);
        ours.map(|it| it.label).collect()
    }

    fn waiting(&self) -> Vec<Label> {
        self.unexpired().split_off(self.acknowledged().len())
    }
}

/// Its faults. Each does nothing at a provider that cannot have it.
impl Provider {
    pub fn refuse_polls(&self, status: u16, retry_after: Option<u64>, times: usize) {
        let fault = Fault::Status { status, retry_after: retry_after.map(|it| it.to_string()) };
        match &self.service {
            Service::Hookbase(it) => it.inject(fault, times),
            Service::Svix(it) => it.inject(fault, times),
            Service::Stripe(it, _) => it.inject(fault, times),
            Service::GitHubApp(it) => it.inject(fault, times),
            Service::SvixPlay(it) => it.inject(fault, times),
            Service::Hookdeck(it) => it.inject(fault, times),
            Service::GitHub(it) => it.inject(fault, times),
            Service::Log(it) => it.inject(fault, times),
            Service::Local(_) => {}
        }
    }

    pub fn forget_cursors(&self) {
        match &self.service {
            Service::Hookbase(it) => it.forget_cursors(),
            Service::Svix(it) => it.forget_iterators(),
            _ => {}
        }
    }

    pub fn expire(&self) {
        let Service::Hookbase(hookbase) = &self.service else { return };
        for label in self.waiting() {
            self.ledger.all()[label.0].is_expired = true;
        }
        hookbase.expire();
        self.stage.fire(kinds::Fault::Expiry);
    }

    pub fn rotate_token(&self) {
        match &self.service {
            Service::Hookbase(it) => it.rotate_token(),
            Service::Svix(it) => it.rotate_token(),
            Service::Stripe(it, _) => it.rotate_token(),
            Service::GitHubApp(it) => it.rotate_token(),
            Service::Hookdeck(it) => it.rotate_token(),
            Service::GitHub(it) => it.rotate_token(),
            Service::Log(it) => it.rotate_key(),
            // Another token at Svix Play is another mailbox.
            Service::Local(_) | Service::SvixPlay(_) => return,
        };
        self.stage.fire(kinds::Fault::TokenRotatedElsewhere);
    }

    /// Behind Creel's back, and with no grace.
    pub async fn rotate_secret(&mut self, sandbox: &Sandbox) {
        match &self.service {
            Service::Hookbase(it) => {
                let path = format!("/api/webhook-endpoints/{}/rotate-secret", it.id());
                let request = axum::http::Request::post(path)
                    .header("authorization", format!("Bearer {}", sandbox.api_key()))
                    .header("content-type", "application/json")
                    .body(r#"{"gracePeriodSeconds":0}"#.into());
                assert_eq!(self.wire.ask_sandbox(request.unwrap()).await.status(), 200);
            }
            Service::Local(it) => it.rotate_secret(),
            _ => return,
        }
        self.stage.fire(kinds::Fault::SecretRotatedElsewhere);
        self.lose_secret();
        self.has_new_secret = true;
    }

    /// To be called when the secret that has signed so far is one that Creel may not have again.
    pub fn lose_secret(&self) {
        let waiting = self.waiting();
        for message in self.ledger.all().iter_mut().filter(|it| it.endpoint == self.endpoint) {
            let is_held = self.has_new_secret && message.secret == SecretUsed::New;
            if is_held || waiting.contains(&message.label) {
                message.secret = SecretUsed::Lost;
            }
        }
    }

    /// For messages that were queued without [`Self::publish`].
    pub fn note_secret_of(&self, messages: &mut [Published]) {
        if self.has_new_secret {
            let ours = messages.iter_mut().filter(|it| it.endpoint == self.endpoint);
            ours.for_each(|it| it.secret = SecretUsed::New);
        }
    }
}
