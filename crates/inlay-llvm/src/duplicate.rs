//! Copies of a set of blocks, inside their own function.

use crate::{Block, Editor, Inst, Value, ffi};
use rustc_hash::FxHashMap;

/// A copy that leaves by the same exits as the original, and that nothing enters yet. Once its edges are in place,
/// [`Editor::merge_duplicates`] makes the function valid again.
pub struct Duplicate<'e> {
    blocks: FxHashMap<Block<'e>, Block<'e>>,
    values: FxHashMap<Value<'e>, Value<'e>>,
    originals: Vec<Inst<'e>>,
}

impl<'e> Duplicate<'e> {
    /// The copy of a block, or the block itself if it was not copied.
    pub fn block(&self, original: Block<'e>) -> Block<'e> {
        self.blocks.get(&original).copied().unwrap_or(original)
    }

    /// The copy of a value, or the value itself if it was not copied.
    pub fn value(&self, original: Value<'e>) -> Value<'e> {
        self.values.get(&original).copied().unwrap_or(original)
    }

    pub fn inst(&self, original: Inst<'e>) -> Inst<'e> {
        Inst(self.value(original.value()))
    }
}

impl<'e> Editor<'e> {
    pub fn duplicate(&self, blocks: &[Block<'e>]) -> Duplicate<'e> {
        let mut raw = vec![std::ptr::null_mut(); blocks.len()];
        llvm!(ffi::inlay_clone_blocks(blocks.as_ptr().cast(), blocks.len(), raw.as_mut_ptr()));
        let copies: Vec<_> = raw.into_iter().map(Block::new).collect();
        let originals: Vec<_> = blocks.iter().flat_map(|block| block.insts()).collect();
        let copied = copies.iter().flat_map(|block| block.insts()).map(Inst::value);
        let duplicate = Duplicate {
            blocks: blocks.iter().copied().zip(copies.iter().copied()).collect(),
            values: originals.iter().map(|inst| inst.value()).zip(copied).collect(),
            originals,
        };
        let is_outside = |block: &Block<'e>| !duplicate.blocks.contains_key(block);
        for (&block, &copy) in blocks.iter().zip(&copies) {
            for phi in block.successors().filter(is_outside).flat_map(Block::phis) {
                self.add_incoming(phi, duplicate.value(phi.incoming_from(block)), copy);
            }
            if let Some(phi) = block.phis().first() {
                for from in phi.incoming().into_iter().map(|(_, from)| from).filter(is_outside) {
                    self.remove_incoming(from, copy);
                }
            }
        }
        duplicate
    }

    /// Gives the alias scopes that these blocks declare new identities, for a copy that runs after its original.
    pub fn renew_scopes(&self, blocks: &[Block<'e>]) {
        assert!(!blocks.is_empty());
        llvm!(ffi::inlay_renew_scopes(blocks.as_ptr().cast(), blocks.len()));
    }

    /// Adds an edge's entries to the phis of `to`, for a branch from `from` that was just built.
    pub fn feed(&self, from: Block<'e>, to: Block<'e>, values: &[Value<'e>]) {
        let phis = to.phis();
        assert!(phis.len() == values.len());
        for (phi, &value) in phis.into_iter().zip(values) {
            self.add_incoming(phi, value, from);
        }
    }

    /// Lets each use of a copied value see whichever of the original and its copies ran last.
    pub fn merge_duplicates(&self, duplicates: &[&Duplicate<'e>]) {
        for &original in duplicates[0].originals.iter().filter(|inst| !inst.ty().is_void()) {
            let versions = duplicates.iter().map(|duplicate| duplicate.inst(original)).chain([original]);
            let definitions: Vec<_> = versions.map(|inst| (inst.value(), inst.block())).collect();
            self.merge_definitions(&definitions);
        }
    }
}
