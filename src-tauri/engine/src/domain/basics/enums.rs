/// Declares an enum whose variants are stored, shown and parsed as fixed strings.
macro_rules! string_enum {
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
            type Err = $crate::Error;

            fn from_str(word: &str) -> $crate::Result<Self> {
                match word {
                    $($word => Ok(Self::$variant),)+
                    _ => Err($crate::Error::invalid(
                        format!("\"{word}\" is not a valid value here."),
                        format!("Use one of: {}.", [$($word),+].join(", ")),
                    )),
                }
            }
        }
    };
}
pub(crate) use string_enum;

/// Declares a [`string_enum`] in which each variant has a row of data, so that one line registers
/// a new variant. It adds `ALL`, and a method with the given name that returns the row.
macro_rules! table_enum {
    (
        $(#[$meta:meta])* $vis:vis enum $name:ident {
            $($(#[$variant_meta:meta])* $variant:ident = $word:literal => $row:expr,)+
        }
        fn $method:ident(self) -> $row_type:ty;
    ) => {
        $crate::domain::string_enum! {
            $(#[$meta])* $vis enum $name { $($(#[$variant_meta])* $variant = $word,)+ }
        }

        impl $name {
            /// Every variant, in the order of the list.
            $vis const ALL: &[Self] = &[$(Self::$variant),+];

            pub(crate) fn $method(self) -> $row_type {
                match self {
                    $(Self::$variant => $row,)+
                }
            }
        }
    };
}
pub(crate) use table_enum;
