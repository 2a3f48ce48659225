//! The names of a program's functions.

use inlay_report::Name;
use std::collections::HashMap;

/// A name's place in a program's list of names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NameId(pub(crate) usize);

/// Demangles each symbol once.
#[derive(Default)]
pub(crate) struct Names {
    pub list: Vec<Name>,
    ids: HashMap<String, NameId>,
}

impl Names {
    pub fn intern(&mut self, symbol: &str) -> NameId {
        if let Some(&id) = self.ids.get(symbol) {
            return id;
        }
        let id = NameId(self.list.len());
        self.list.push(Name::new(symbol));
        self.ids.insert(symbol.into(), id);
        id
    }
}
