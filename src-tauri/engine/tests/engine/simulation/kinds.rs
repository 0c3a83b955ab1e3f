//! The kinds of provider, fault and action. The usual seeds must meet each of them.

pub trait Kind: Copy + 'static {
    const ALL: &'static [Self];

    fn words(self) -> &'static str;
}

macro_rules! kinds {
    ($($(#[$meta:meta])* $name:ident { $($variant:ident = $words:literal,)* })*) => {
        $(
            $(#[$meta])*
            #[derive(Debug, Clone, Copy, PartialEq, Eq)]
            pub enum $name { $($variant,)* }

            impl Kind for $name {
                const ALL: &'static [Self] = &[$(Self::$variant,)*];

                fn words(self) -> &'static str {
                    match self { $(Self::$variant => $words,)* }
                }
            }
        )*

        pub const ALL_KINDS: &[&str] = &[$($($words,)*)*];
    };
}

kinds! {
    Protocol {
        Hookbase = "endpoint at Hookbase",
        SvixIterator = "endpoint at Svix, with iterators",
        SvixConsumer = "endpoint at Svix, with iterators and a consumer id",
        SvixLease = "endpoint at Svix, with leases",
        Stripe = "endpoint at Stripe",
        StripeConnect = "endpoint at Stripe, with connected accounts",
        StripeThin = "endpoint at Stripe, with thin events",
        GitHub = "endpoint at GitHub",
        GitHubApp = "endpoint of a GitHub App",
        SvixPlay = "mailbox at Svix Play",
        Hookdeck = "mailbox at Hookdeck",
        DeliveryLog = "endpoint at a delivery log",
        Local = "local endpoint",
    }

    Fault {
        CrashBeforeCommit = "crash before a commit",
        CrashBeforeSync = "crash between a commit's write and its sync",
        CrashAfterCommit = "crash after a commit",
        CrashBeforeRequest = "crash before a request to the provider",
        CrashAfterRequest = "crash after a request to the provider",
        CrashBeforeForward = "crash before a request to the handler",
        CrashAfterForward = "crash after a request to the handler",
        PowerCut = "power cut that lost writes",
        Quit = "quit and start again",
        DiskFull = "write refused by a full disk",
        LostRequest = "lost request",
        LostReply = "lost reply",
        CutReply = "reply cut in half",
        StalledReply = "reply that stalls half way",
        LateReply = "late reply",
        RepeatedReply = "earlier reply repeated",
        Status400 = "400",
        Status401 = "401",
        Status429 = "429",
        Status5xx = "5xx",
        LateRow = "row listed behind newer ones",
        Expiry = "messages expired at the provider",
        BudgetSpent = "poll that used up the rate limit",
        TokenRotated = "token rotated by Creel",
        SecretRotated = "secret rotated by Creel",
        TokenRotatedElsewhere = "token rotated elsewhere",
        SecretRotatedElsewhere = "secret rotated elsewhere",
        ClockForward = "clock set forward",
        ClockBack = "clock set back",
        Sleep = "sleep",
        HandlerDown = "handler down while events wait",
        HandlerFails = "handler answers with an error",
        HandlerResets = "handler drops the connection",
        HandlerSlow = "handler answers late",
        HandlerHangs = "handler hangs",
        RoutePaused = "route paused by dead letters",
    }

    /// What the user can do in the window.
    Action {
        PauseRoute = "the user pauses a route",
        ResumeRoute = "the user resumes a route",
        Step = "the user steps",
        Skip = "the user skips an event",
        CancelRequest = "the user cancels a request",
        Clear = "the user clears a queue",
        AddRoute = "the user adds a route",
        EditTarget = "the user edits a route's target",
        EditFilter = "the user edits which events a route takes",
        RemoveRoute = "the user removes a route",
        Retry = "the user retries dead letters",
        Discard = "the user discards dead letters",
        Requeue = "the user requeues the provider's dead letters",
        Replay = "the user replays events",
        CancelReplay = "the user cancels a replay",
        DeleteSelected = "the user deletes selected events",
        DeleteMatching = "the user deletes what a query matches",
        ChangeRetention = "the user changes the retention",
        PauseEndpoint = "the user pauses an endpoint",
        ResumeEndpoint = "the user resumes an endpoint",
        Rename = "the user renames an endpoint",
        CorrectSecret = "the user corrects a secret",
        RemoveEndpoint = "the user removes an endpoint",
    }
}

impl Protocol {
    pub fn is_svix(self) -> bool {
        matches!(self, Self::SvixIterator | Self::SvixConsumer | Self::SvixLease)
    }

    pub fn is_stripe(self) -> bool {
        matches!(self, Self::Stripe | Self::StripeConnect | Self::StripeThin)
    }

    /// Whether it orders its rows by their dates, so that one can appear behind newer ones.
    pub fn lists_rows_late(self) -> bool {
        self.is_stripe()
            || matches!(self, Self::GitHub | Self::GitHubApp | Self::Hookdeck | Self::DeliveryLog)
    }

    /// Whether its messages come with a signature that Creel checks, under a secret that can change.
    pub fn signs(self) -> bool {
        matches!(self, Self::Hookbase | Self::Local)
    }
}
