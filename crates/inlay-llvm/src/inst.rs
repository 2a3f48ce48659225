use crate::ffi::{self, non_null};
use crate::value::subkind;
use crate::{Block, Call, Function, Location, Type, TypeTag, Value};
use llvm_sys::{LLVMIntPredicate, LLVMOpcode, core::*, debuginfo::LLVMInstructionGetDebugLoc, prelude::*};

subkind!(Inst of Value);

/// Declares an enum with short names for one of LLVM's, and the conversions between them.
macro_rules! renamed {
    ($name:ident for $llvm:ident { $($ours:ident = $theirs:ident,)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($ours,)*
            Other,
        }

        impl $name {
            fn from_llvm(value: $llvm) -> Self {
                #[allow(unreachable_patterns)]
                match value {
                    $($llvm::$theirs => Self::$ours,)*
                    _ => Self::Other,
                }
            }

            pub(crate) fn to_llvm(self) -> $llvm {
                match self {
                    $(Self::$ours => $llvm::$theirs,)*
                    Self::Other => panic!("no single {} is meant", stringify!($name)),
                }
            }
        }
    };
}

renamed!(Opcode for LLVMOpcode {
    Return = LLVMRet, Branch = LLVMBr, Switch = LLVMSwitch, IndirectBranch = LLVMIndirectBr, Invoke = LLVMInvoke,
    Unreachable = LLVMUnreachable, AssemblyGoto = LLVMCallBr, Resume = LLVMResume, LandingPad = LLVMLandingPad,
    Add = LLVMAdd, Sub = LLVMSub, Mul = LLVMMul, UDiv = LLVMUDiv, SDiv = LLVMSDiv, URem = LLVMURem, SRem = LLVMSRem,
    FAdd = LLVMFAdd, FSub = LLVMFSub, FMul = LLVMFMul, FDiv = LLVMFDiv,
    Shl = LLVMShl, LShr = LLVMLShr, AShr = LLVMAShr, And = LLVMAnd, Or = LLVMOr, Xor = LLVMXor,
    Alloca = LLVMAlloca, Load = LLVMLoad, Store = LLVMStore, Offset = LLVMGetElementPtr,
    Trunc = LLVMTrunc, ZExt = LLVMZExt, SExt = LLVMSExt, PtrToInt = LLVMPtrToInt, IntToPtr = LLVMIntToPtr,
    BitCast = LLVMBitCast, ICmp = LLVMICmp, FCmp = LLVMFCmp, Phi = LLVMPHI, Call = LLVMCall, Select = LLVMSelect,
    ExtractValue = LLVMExtractValue, InsertValue = LLVMInsertValue, Freeze = LLVMFreeze, VaArg = LLVMVAArg,
});

renamed!(Predicate for LLVMIntPredicate {
    Eq = LLVMIntEQ, Ne = LLVMIntNE, Ugt = LLVMIntUGT, Uge = LLVMIntUGE, Ult = LLVMIntULT, Ule = LLVMIntULE,
    Sgt = LLVMIntSGT, Sge = LLVMIntSGE, Slt = LLVMIntSLT, Sle = LLVMIntSLE,
});

impl Predicate {
    /// The predicate that gives the same result with the operands exchanged.
    pub fn swapped(self) -> Self {
        use Predicate::*;
        let pairs = [(Ugt, Ult), (Uge, Ule), (Sgt, Slt), (Sge, Sle)];
        pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).find(|&(a, _)| a == self).map_or(self, |(_, b)| b)
    }
}

impl<'m> Inst<'m> {
    pub(crate) fn new(raw: LLVMValueRef) -> Self {
        Value::new(raw).as_inst().expect("an instruction")
    }

    pub fn value(self) -> Value<'m> {
        self.0
    }

    pub fn opcode(self) -> Opcode {
        Opcode::from_llvm(llvm!(LLVMGetInstructionOpcode(self.raw())))
    }

    pub fn block(self) -> Block<'m> {
        Block::new(llvm!(LLVMGetInstructionParent(self.raw())))
    }

    pub fn function(self) -> Function<'m> {
        self.block().function()
    }

    pub fn next(self) -> Option<Inst<'m>> {
        self.block();
        non_null(llvm!(LLVMGetNextInstruction(self.raw()))).map(Inst::new)
    }

    pub fn comes_before(self, other: Inst<'m>) -> bool {
        assert!(self.block() == other.block());
        llvm!(ffi::inlay_comes_before(self.raw(), other.raw()))
    }

    pub fn location(self) -> Option<Location<'m>> {
        Location::new(llvm!(LLVMInstructionGetDebugLoc(self.raw())))
    }

    pub fn as_call(self) -> Option<Call<'m>> {
        matches!(self.opcode(), Opcode::Call | Opcode::Invoke).then_some(Call(self))
    }

    pub fn is_terminator(self) -> bool {
        self.is(LLVMIsATerminatorInst)
    }

    /// An intrinsic that only informs the optimizer, such as a lifetime marker or an assumption. One that hands its
    /// pointer on, as the annotation of a field does, is none.
    pub fn is_marker(self) -> bool {
        llvm!(ffi::inlay_is_marker(self.raw())) && !self.is_used()
    }

    /// Whether an alias scope starts anew here, as where a function with a `restrict` parameter was inlined.
    pub fn declares_scope(self) -> bool {
        self.as_call().and_then(Call::intrinsic) == Some("experimental.noalias.scope.decl")
    }

    pub fn may_read(self) -> bool {
        llvm!(ffi::inlay_may_read(self.raw()))
    }

    pub fn may_write(self) -> bool {
        llvm!(ffi::inlay_may_write(self.raw()))
    }

    /// Whether an exception may leave the function here.
    pub fn may_unwind(self) -> bool {
        llvm!(ffi::inlay_may_unwind(self.raw()))
    }

    pub fn is_atomic(self) -> bool {
        llvm!(ffi::inlay_is_atomic(self.raw()))
    }

    /// Whether fast-math lets LLVM reorder this operation.
    pub fn may_reassociate(self) -> bool {
        llvm!(LLVMCanValueUseFastMathFlags(self.raw())) != 0
            && llvm!(LLVMGetFastMathFlags(self.raw())) & llvm_sys::LLVMFastMathAllowReassoc != 0
    }

    pub fn is_disjoint_or(self) -> bool {
        self.opcode() == Opcode::Or && llvm!(LLVMGetIsDisjoint(self.raw())) != 0
    }

    pub fn is_volatile(self) -> bool {
        llvm!(ffi::inlay_is_volatile(self.raw()))
    }

    /// Whether it may run anywhere, whatever its variable operands hold. It then touches no memory.
    pub fn is_speculatable(self) -> bool {
        !self.may_read() && !self.is_marker() && llvm!(ffi::inlay_is_speculatable(self.raw()))
    }

    /// Whether the next instruction is sure to run: this one does not throw, exit or run for ever.
    pub fn always_continues(self) -> bool {
        llvm!(ffi::inlay_always_continues(self.raw()))
    }

    /// The address and type of a load or store.
    pub fn access(self) -> Option<(Value<'m>, Type<'m>)> {
        match self.opcode() {
            Opcode::Load => Some((self.operand(0), self.ty())),
            Opcode::Store => Some((self.operand(1), self.operand(0).ty())),
            _ => None,
        }
    }

    /// As [`Self::access`], if it is neither volatile nor atomic.
    pub fn plain_access(self) -> Option<(Value<'m>, Type<'m>)> {
        self.access().filter(|(address, _)| address.ty().is_pointer() && !self.is_volatile() && !self.is_atomic())
    }

    /// The alignment that a load or store promises.
    pub fn alignment(self) -> u64 {
        assert!(self.access().is_some());
        llvm!(LLVMGetAlignment(self.raw())).into()
    }

    pub fn type_tag(self) -> Option<TypeTag> {
        non_null(llvm!(ffi::inlay_type_tag(self.raw()))).map(TypeTag)
    }

    /// The size of a stack slot that is allocated once, on entry.
    pub fn static_alloca_size(self) -> Option<u64> {
        let is_static = self.opcode() == Opcode::Alloca && llvm!(ffi::inlay_is_static_alloca(self.raw()));
        is_static.then(|| llvm!(ffi::inlay_alloca_size(self.raw())))
    }

    /// The field that an `extractvalue` or `insertvalue` names, if it is not one within another.
    pub fn field_index(self) -> Option<usize> {
        let has_one = matches!(self.opcode(), Opcode::ExtractValue | Opcode::InsertValue)
            && llvm!(LLVMGetNumIndices(self.raw())) == 1;
        has_one.then(|| llvm!(*LLVMGetIndices(self.raw())) as usize)
    }

    pub fn predicate(self) -> Option<Predicate> {
        (self.opcode() == Opcode::ICmp).then(|| Predicate::from_llvm(llvm!(LLVMGetICmpPredicate(self.raw()))))
    }

    /// What a conditional branch, a switch or a select chooses by.
    pub fn condition(self) -> Option<Value<'m>> {
        match self.opcode() {
            Opcode::Branch if llvm!(LLVMIsConditional(self.raw())) != 0 => {
                Some(Value::new(llvm!(LLVMGetCondition(self.raw()))))
            }
            Opcode::Switch | Opcode::Select => Some(self.operand(0)),
            _ => None,
        }
    }

    /// A switch's values and where each leads. Its default is its first successor.
    pub fn cases(self) -> Vec<(Value<'m>, Block<'m>)> {
        assert!(self.opcode() == Opcode::Switch);
        let value = |index| Value::new(llvm!(LLVMGetSwitchCaseValue(self.raw(), ffi::count(index))));
        self.block().successors().enumerate().skip(1).map(|(index, block)| (value(index), block)).collect()
    }

    /// Where a conditional branch or a switch leads when its condition is this constant.
    pub fn successor_for(self, constant: Value<'m>) -> Option<Block<'m>> {
        let number = constant.as_integer()?;
        Some(match self.opcode() {
            Opcode::Switch => {
                let case = self.cases().into_iter().find(|&(case, _)| case == constant);
                case.map_or(self.block().successor(0), |(_, block)| block)
            }
            _ => self.block().successor(usize::from(number == 0)),
        })
    }

    /// A phi's values and the blocks they come from.
    pub fn incoming(self) -> Vec<(Value<'m>, Block<'m>)> {
        assert!(self.opcode() == Opcode::Phi);
        let block = |index| Block::new(llvm!(LLVMGetIncomingBlock(self.raw(), ffi::count(index))));
        self.operands().enumerate().map(|(index, value)| (value, block(index))).collect()
    }

    pub fn incoming_from(self, block: Block<'m>) -> Value<'m> {
        self.incoming().into_iter().find(|&(_, from)| from == block).expect("a predecessor").0
    }

    /// Whether a profile, the source or an earlier pass has said how this branch goes.
    pub fn has_weights(self) -> bool {
        llvm!(ffi::inlay_has_branch_weights(self.raw()))
    }

    /// The result for these constant operands, where LLVM can tell it for certain.
    pub fn fold(self, operands: &[Value<'m>]) -> Option<Value<'m>> {
        let fits = |(new, old): (&Value, Value)| new.is_constant() && new.ty() == old.ty();
        assert!(operands.len() == self.operands().len() && operands.iter().zip(self.operands()).all(fits));
        let folded = match self.opcode() {
            Opcode::Load if self.plain_access().is_some() => llvm!(ffi::inlay_fold_load(self.raw(), operands[0].0)),
            Opcode::Phi | Opcode::Store | Opcode::Alloca => return None,
            _ if self.is_terminator() => return None,
            _ => llvm!(ffi::inlay_fold(self.raw(), operands.as_ptr().cast(), operands.len())),
        };
        non_null(folded).map(Value::new)
    }
}
