//! The ways a program is built.

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use std::collections::BTreeMap;
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    Baseline,
    Control,
    Plain,
    Gcc,
    Pgo,
    Twin,
    Boost,
    Inlay,
    PgoBolt,
    Tuned,
    Mimalloc,
    InlayMimalloc,
    PgoMimalloc,
    TunedMimalloc,
}

impl Kind {
    /// The others run only when they are named.
    pub fn is_default(self) -> bool {
        !self.has_mimalloc() && ![Self::PgoBolt, Self::Tuned].contains(&self)
    }

    pub fn uses_inlay(self) -> bool {
        self.is_tuned() || [Self::Inlay, Self::InlayMimalloc].contains(&self)
    }

    pub fn is_tuned(self) -> bool {
        [Self::Tuned, Self::TunedMimalloc].contains(&self)
    }

    /// The kind whose machine code this one only links in another way.
    pub fn relinks(self) -> Option<Self> {
        match self {
            Self::Mimalloc => Some(Self::Baseline),
            Self::PgoBolt | Self::PgoMimalloc => Some(Self::Pgo),
            _ => None,
        }
    }

    pub fn has_mimalloc(self) -> bool {
        [Self::Mimalloc, Self::InlayMimalloc, Self::PgoMimalloc, Self::TunedMimalloc].contains(&self)
    }
}

/// What a variant adds to its kind.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct Additions {
    pub c_flags: Vec<String>,
    pub rust_flags: Vec<String>,
    pub env: BTreeMap<String, String>,
}

#[derive(Clone, Debug)]
pub struct Variant {
    pub label: String,
    pub kind: Kind,
    pub additions: Additions,
    /// An `inlay` executable other than the run's own.
    pub inlay: Option<PathBuf>,
}

impl Variant {
    pub fn of(kind: Kind) -> Self {
        let mut additions = Additions::default();
        if kind.uses_inlay() {
            let text = std::env::vars_os().filter_map(|(k, v)| Some((k.into_string().ok()?, v.into_string().ok()?)));
            additions.env.extend(text.filter(|(name, _)| name.starts_with("INLAY_")));
        }
        if kind.uses_inlay() && kind.has_mimalloc() {
            additions.env.insert("INLAY_ALLOCATOR".into(), "mimalloc".into());
        }
        if kind == Kind::Boost {
            additions.c_flags.push("-DWITH_BOOST".into());
        }
        Self { label: kind.to_string(), kind, additions, inlay: None }
    }

    /// Reads `LABEL=KIND WORD...`.
    pub fn parse(text: &str) -> Result<Self> {
        let (label, rest) = text.split_once('=').context("expected LABEL=VARIANT, then flags and NAME=VALUE")?;
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_+".contains(c);
        ensure!(!label.is_empty() && label.chars().all(is_plain), "a label has only letters, digits, -, _ and +");
        let mut words = shlex::split(rest).context("a quote is not closed")?.into_iter();
        let kind = Kind::from_str(&words.next().unwrap_or_default(), false).map_err(anyhow::Error::msg)?;
        let mut variant = Self { label: label.to_owned(), ..Self::of(kind) };
        for word in words {
            if word.starts_with("-C") {
                variant.additions.rust_flags.push(word);
            } else if word.starts_with('-') {
                variant.additions.c_flags.push(word);
            } else if let Some((name, value)) = word.split_once('=') {
                variant.additions.env.insert(name.to_owned(), value.to_owned());
            } else {
                ensure!(kind.uses_inlay(), "`{word}` is neither a flag nor NAME=VALUE");
                variant.inlay = Some(word.into());
            }
        }
        Ok(variant)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_extra_variant_sorts_its_words() {
        let variant = Variant::parse("v3=inlay -march=x86-64-v3 -Ctarget-cpu=x86-64-v3 A=b,c old/inlay").unwrap();
        assert_eq!((variant.label.as_str(), variant.kind), ("v3", Kind::Inlay));
        assert_eq!(variant.additions.c_flags, ["-march=x86-64-v3"]);
        assert_eq!(variant.additions.rust_flags, ["-Ctarget-cpu=x86-64-v3"]);
        assert_eq!(variant.additions.env["A"], "b,c");
        assert_eq!(variant.inlay, Some("old/inlay".into()));
    }

    #[test]
    fn a_malformed_variant_is_refused() {
        for text in ["inlay", "a=", "a=icc", "../a=inlay", "a=baseline march"] {
            assert!(Variant::parse(text).is_err(), "{text}");
        }
    }
}
