//! A function's instructions.

use crate::image::Image;
use iced_x86::{Decoder, DecoderOptions, FlowControl, Instruction, Mnemonic};
use std::ops::Range;

pub struct Body {
    /// The addresses of each piece of the code. The first piece starts at the entry.
    pub pieces: Vec<Range<u64>>,
    /// The instructions of the pieces, in that order.
    pub instructions: Vec<Instruction>,
    piece_starts: Vec<usize>,
}

impl Body {
    pub fn decode(image: &Image, addresses: Range<u64>) -> Self {
        let bytes = image.bytes(addresses.start);
        let bytes = bytes.get(..(addresses.end - addresses.start) as usize).unwrap_or(bytes);
        let decoder = Decoder::with_ip(64, bytes, addresses.start, DecoderOptions::NONE);
        let mut instructions: Vec<_> = decoder.into_iter().collect();
        while instructions.pop_if(|last| is_padding(last)).is_some() {}
        Self { pieces: vec![addresses], instructions, piece_starts: vec![0] }
    }

    pub fn append(&mut self, other: Self) {
        self.piece_starts.extend(other.piece_starts.iter().map(|start| start + self.instructions.len()));
        self.pieces.extend(other.pieces);
        self.instructions.extend(other.instructions);
    }

    pub fn entry(&self) -> u64 {
        self.pieces[0].start
    }

    pub fn contains(&self, address: u64) -> bool {
        self.pieces.iter().any(|piece| piece.contains(&address))
    }

    /// The index of the instruction that starts at `address`.
    pub fn index_of(&self, address: u64) -> Option<usize> {
        let piece = self.pieces.iter().position(|piece| piece.contains(&address))?;
        let (start, end) = (self.piece_starts[piece], self.piece_starts.get(piece + 1).copied());
        let instructions = &self.instructions[start..end.unwrap_or(self.instructions.len())];
        Some(start + instructions.binary_search_by_key(&address, Instruction::ip).ok()?)
    }

    pub fn jumps_into(&self, other: &Self) -> bool {
        self.instructions.iter().filter_map(jump_target).any(|target| other.contains(target))
    }

    /// Whether the code has a way back to its caller.
    pub fn may_return(&self) -> bool {
        let leaves = |instruction: &Instruction| {
            matches!(instruction.flow_control(), FlowControl::Return | FlowControl::IndirectBranch)
                || jump_target(instruction).is_some_and(|target| !self.contains(target))
        };
        self.instructions.iter().any(leaves)
    }
}

pub fn jump_target(instruction: &Instruction) -> Option<u64> {
    matches!(instruction.flow_control(), FlowControl::UnconditionalBranch | FlowControl::ConditionalBranch)
        .then(|| instruction.near_branch_target())
}

pub fn is_call(instruction: &Instruction) -> bool {
    instruction.mnemonic() == Mnemonic::Call
}

pub fn is_padding(instruction: &Instruction) -> bool {
    matches!(instruction.mnemonic(), Mnemonic::Nop | Mnemonic::Int3)
}
