//! A flag's choice in a config, as a string with the flag's own spelling.

use clap::ValueEnum;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Decimal, Emit, Format, OnError};
use crate::Provenance;

fn word(choice: &impl ValueEnum) -> String {
    choice.to_possible_value().expect("no choice is skipped").get_name().to_owned()
}

fn choice<T: ValueEnum, E: Error>(text: &str) -> Result<T, E> {
    T::from_str(text, false).map_err(|_| {
        let choices: Vec<_> = T::value_variants().iter().map(word).collect();
        E::custom(format_args!("{text:?} is not known; choose from {}", choices.join(", ")))
    })
}

macro_rules! stored_as_words {
    ($($choice:ty),+) => {$(
        impl Serialize for $choice {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(&word(self))
            }
        }

        impl<'de> Deserialize<'de> for $choice {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                choice(&String::deserialize(deserializer)?)
            }
        }
    )+};
}

stored_as_words!(Decimal, Emit, Format, OnError, Provenance);
