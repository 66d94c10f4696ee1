//! The settings that are one of a few words.

/// A word that is none of a setting's choices.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{word:?} is not known; choose from {}", .choices.join(", "))]
pub struct UnknownChoice {
    word: String,
    choices: &'static [&'static str],
}

impl UnknownChoice {
    #[doc(hidden)]
    pub fn new(word: &str, choices: &'static [&'static str]) -> Self {
        Self { word: word.to_owned(), choices }
    }
}

/// Implements `Display`, `FromStr` and serde's traits for an enum, given the word for each variant.
#[macro_export]
macro_rules! spelled {
    ($choice:ty, $($variant:ident = $word:literal),+) => {
        impl std::fmt::Display for $choice {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(match self { $(Self::$variant => $word),+ })
            }
        }

        impl std::str::FromStr for $choice {
            type Err = $crate::UnknownChoice;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                match text {
                    $($word => Ok(Self::$variant),)+
                    _ => Err($crate::UnknownChoice::new(text, &[$($word),+])),
                }
            }
        }

        impl serde::Serialize for $choice {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $choice {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let word: String = serde::Deserialize::deserialize(deserializer)?;
                word.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}
