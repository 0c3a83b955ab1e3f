//! The words that the engine, the window and the command line share. Data only.

mod account;
mod attempt;
mod dead_letters;
mod delivery;
mod diagnosis;
mod dlq;
mod endpoint;
mod event;
mod figures;
mod ids;
mod overview;
mod replay;
mod route;
mod search;
mod settings;
mod time;
mod transfer;

pub use account::*;
pub use attempt::*;
pub use dead_letters::*;
pub use delivery::*;
pub use diagnosis::*;
pub use dlq::*;
pub use endpoint::*;
pub use event::*;
pub use figures::*;
pub use ids::*;
pub use overview::*;
pub use replay::*;
pub use route::*;
pub use search::*;
pub use settings::*;
pub use time::Timestamp;
pub(crate) use time::millis;
pub use transfer::*;

/// Declares an enum whose variants are stored, shown and parsed as fixed words.
macro_rules! words {
    ($(#[$meta:meta])* $vis:vis enum $name:ident {
        $($(#[$variant_meta:meta])* $variant:ident = $word:literal,)+
    }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, ts_rs::TS)]
        $vis enum $name {
            $($(#[$variant_meta])* #[serde(rename = $word)] $variant,)+
        }

        impl $name {
            $vis fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = crate::Error;

            fn from_str(word: &str) -> crate::Result<Self> {
                match word {
                    $($word => Ok(Self::$variant),)+
                    _ => Err(crate::Error::invalid(
                        format!("\"{word}\" is not a value that Creel knows here."),
                        format!("Use one of: {}.", [$($word),+].join(", ")),
                    )),
                }
            }
        }

        impl rusqlite::ToSql for $name {
            fn to_sql(&self) -> rusqlite::Result<rusqlite::types::ToSqlOutput<'_>> {
                Ok(self.as_str().into())
            }
        }

        impl rusqlite::types::FromSql for $name {
            fn column_result(
                value: rusqlite::types::ValueRef<'_>,
            ) -> rusqlite::types::FromSqlResult<Self> {
                value.as_str()?.parse().map_err(rusqlite::types::FromSqlError::other)
            }
        }
    };
}
pub(crate) use words;
