//! The languages that Inlay compiles.

use serde::{Deserialize, Serialize};
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumIter)]
pub enum Language {
    C,
    #[serde(rename = "C++")]
    #[strum(to_string = "C++")]
    Cxx,
    Rust,
}

impl Language {
    pub fn short_name(self) -> &'static str {
        match self {
            Self::C => "c",
            Self::Cxx => "cxx",
            Self::Rust => "rust",
        }
    }

    pub fn of(source: &Path) -> Self {
        match source.extension().and_then(|extension| extension.to_str()) {
            Some("cpp" | "cc") => Self::Cxx,
            Some("rs") => Self::Rust,
            _ => Self::C,
        }
    }
}
