use std::fmt;

/// Why a proof stays advice. The strings are names from the source, or paths.
#[derive(Debug)]
pub enum Obstacle {
    Missing(String),
    Outside(String),
    Foreign(String),
    NotInSource(String),
    Conditional(String),
    Assertion(String),
    Template(String),
    Overridable(String),
    Unknown(String),
    OtherDefinition(String),
    OtherUse(String),
    Attribute(String),
    NoPlace,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Missing(path) => write!(out, "{path} is not to be found under --source-root"),
            Self::Outside(path) => write!(out, "{path} is outside --source-root"),
            Self::Foreign(path) => write!(out, "{path} is read-only, generated or vendored"),
            Self::NotInSource(name) => write!(out, "a macro hides the definition of `{name}`"),
            Self::Conditional(name) => write!(out, "`{name}` depends on conditional compilation"),
            Self::Assertion(name) => write!(out, "it rests on the assertion `{name}`"),
            Self::Template(name) => write!(out, "`{name}` is a template or generic"),
            Self::Overridable(name) => write!(out, "`{name}` can be overridden"),
            Self::Unknown(name) => write!(out, "the project's files do not say what `{name}` is"),
            Self::OtherDefinition(path) => write!(out, "{path} defines the function too"),
            Self::OtherUse(path) => write!(out, "code in {path} that another build may compile uses the variable"),
            Self::Attribute(name) => write!(out, "its attribute `{name}` may rewrite or export it"),
            Self::NoPlace => write!(out, "the source has no sure place for the edit"),
        }
    }
}
