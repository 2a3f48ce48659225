use crate::ffi::{self, Text, non_null};
use llvm_sys::{debuginfo::*, prelude::*};
use std::borrow::Cow;
use std::marker::PhantomData;

/// Where an instruction came from in the source.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Location<'m>(pub(crate) LLVMMetadataRef, PhantomData<&'m ()>);

pub struct Position {
    /// The directory that the compiler ran in, after any remapping.
    pub directory: String,
    pub file: String,
    pub line: u32,
    pub column: u32,
    /// The source function's symbol where it was recorded, or else its plain name.
    pub function: String,
}

impl<'m> Location<'m> {
    pub(crate) fn new(raw: LLVMMetadataRef) -> Option<Self> {
        non_null(raw).map(|raw| Self(raw, PhantomData))
    }

    /// The call that this code took the place of.
    pub fn inlined_at(self) -> Option<Location<'m>> {
        Self::new(llvm!(LLVMDILocationGetInlinedAt(self.0)))
    }

    fn names(self) -> [Text; 3] {
        let mut names = [Text::from(""); 3];
        llvm!(ffi::inlay_location_names(self.0, &mut names));
        names
    }

    /// As in [`Position`], without a copy.
    pub fn function_name(self) -> Cow<'m, str> {
        String::from_utf8_lossy(llvm!(self.names()[2].bytes()))
    }

    pub fn position(self) -> Position {
        let [directory, file, function] = self.names().map(|name| llvm!(name.read()));
        let (line, column) = llvm!((LLVMDILocationGetLine(self.0), LLVMDILocationGetColumn(self.0)));
        Position { directory, file, line, column, function }
    }
}
