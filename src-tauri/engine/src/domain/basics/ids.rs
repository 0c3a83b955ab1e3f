use std::{fmt, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use ts_rs::TS;

use super::{Error, Result};

/// Declares a row id that the outside sees as a prefixed string. Ids grow and are never reused.
macro_rules! id {
    ($(#[$meta:meta])* $name:ident, $prefix:literal) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, TS)]
        #[ts(type = "string")]
        pub struct $name(pub(crate) i64);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, concat!($prefix, "{}"), self.0)
            }
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                let number = text.strip_prefix($prefix).and_then(|digits| digits.parse().ok());
                number.map(Self).ok_or_else(|| {
                    Error::invalid(
                        format!("\"{text}\" is not one of Creel's ids."),
                        concat!("Such an id looks like ", $prefix, "12."),
                    )
                })
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
            }
        }

    };
}

id!(EndpointId, "endpoint_");
id!(AccountId, "account_");
id!(SetupId, "setup_");
id!(RewindPointId, "point_");
id!(DeliveryKey, "delivery_");
id!(ViewId, "view_");
id!(ReplayId, "replay_");
id!(RouteId, "route_");
id!(ForwardId, "forward_");
id!(AttemptId, "attempt_");
id!(
    /// Creel's own name for an event. Unlike the provider's id, it is always present and unique.
    EventKey,
    "cr_"
);
