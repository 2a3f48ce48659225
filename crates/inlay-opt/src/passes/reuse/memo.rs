//! The code that remembers a piece of work's results, and forgets them when they may be stale.

use crate::analysis::cells::{Length, footprint};
use crate::rewrite::fork::Entrance;
use crate::rewrite::overlap::{Extent, Ranges};
use crate::rewrite::{new_slot, weights};
use indexmap::IndexSet;
use inlay_llvm::{
    Block, BlockId, Editor, Function, Inst, InstId, Opcode, Predicate, Slot, Type, VERBATIM, Value, ValueId,
};

#[derive(Clone)]
pub enum Work {
    Call(InstId),
    /// Header first.
    Loop(Vec<BlockId>),
}

pub enum Watch {
    Nothing,
    /// The call's result is kept only if it did not set `errno`.
    Errno,
    /// These stores are tested against the addresses that were read. The work is a call of `strlen`, or a loop that
    /// reads by loads and `memcmp`.
    Addresses(Vec<InstId>),
}

pub struct Memo {
    /// The loop within which the results are kept, header first.
    pub around: Vec<BlockId>,
    pub work: Work,
    /// The results are forgotten if one of these inputs has another value than last time.
    pub keys: Vec<ValueId>,
    /// The results are forgotten ahead of each of these.
    pub clearing: Vec<InstId>,
    pub watch: Watch,
}

struct Writer<'a, 'e> {
    edit: &'a Editor<'e>,
    function: Function<'e>,
    slots: Vec<InstId>,
    have: Value<'e>,
}

impl Memo {
    /// Gives the stack slots that it made.
    pub fn apply<'e>(&self, edit: &Editor<'e>) -> Vec<InstId> {
        let around = edit.get(&self.around);
        let function = around[0].function();
        let have = new_slot(edit, function, edit.integer_type(1));
        let mut writer = Writer { edit, function, slots: vec![have.id()], have: have.value() };
        let entries: Vec<_> = around[0].predecessors().into_iter().filter(|from| !around.contains(from)).collect();
        let entry = edit.gather_edges(&entries, around[0]).terminator();
        for inst in edit.get(&self.clearing).into_iter().chain([entry]) {
            edit.before(inst).store(edit.boolean(false), writer.have);
        }

        // The work must see the very value that is remembered, even if that is poison.
        let freeze = |key: Value<'e>| {
            let after = key.as_inst().and_then(Inst::next).expect("a key is loaded or computed");
            let frozen = edit.before(after).freeze(key);
            edit.replace_uses(key, frozen);
            edit.set_operand(frozen.as_inst().expect("a freeze"), 0, key);
            frozen
        };
        let keys: Vec<_> = edit.get(&self.keys).into_iter().map(freeze).collect();

        let (blocks, call) = match &self.work {
            Work::Loop(blocks) => (edit.get(blocks), None),
            Work::Call(call) => {
                let call = edit.get(call);
                let block = edit.split_block(call);
                edit.split_block(call.next().expect("a call is no terminator"));
                (vec![block], Some(call))
            }
        };
        let (start, exits) = writer.remember(&blocks, &keys);
        match (&self.watch, call) {
            (Watch::Nothing, _) => {}
            (Watch::Errno, _) => writer.keep_if_errno_stays(start, exits[0]),
            (Watch::Addresses(stores), call) => writer.watch_addresses(start, &blocks, call, &edit.get(stores)),
        }
        writer.slots
    }
}

impl<'e> Writer<'_, 'e> {
    fn slot(&mut self, ty: Type<'e>) -> Value<'e> {
        let slot = new_slot(self.edit, self.function, ty);
        self.slots.push(slot.id());
        slot.value()
    }

    /// Lets control skip `blocks` once they have run. Gives the jumps that lead into them, and out at each exit.
    fn remember(&mut self, blocks: &[Block<'e>], keys: &[Value<'e>]) -> (Inst<'e>, Vec<Inst<'e>>) {
        let (edit, header, number) = (self.edit, blocks[0], self.edit.integer_type(32));
        let targets: IndexSet<_> =
            blocks.iter().flat_map(|it| it.successors()).filter(|it| !blocks.contains(it)).collect();
        let merges: Vec<_> = targets.into_iter().map(|target| edit.gather_edges(blocks, target)).collect();
        let resumes: Vec<_> = merges.iter().map(|merge| edit.split_block(merge.terminator())).collect();
        let is_inside = |block: Block<'e>| blocks.contains(&block) || merges.contains(&block);
        let is_result =
            |inst: &Inst<'e>| inst.users().into_iter().filter_map(Value::as_inst).any(|it| !is_inside(it.block()));
        let results: Vec<_> = blocks.iter().chain(&merges).flat_map(|block| block.insts()).filter(is_result).collect();

        let entrance = Entrance::new(edit, header, |from| !blocks.contains(&from));
        let (skip, run) = (edit.new_block_before(header), edit.new_block_before(header));
        let builder = edit.at_end(entrance.block).located_as(header.terminator());
        for &key in keys {
            let bits = edit.integer_type(edit.size_of(key.ty()).expect("a scalar") as u32 * 8);
            let opcode = match key.ty() {
                ty if ty.is_pointer() => Opcode::PtrToInt,
                ty if ty.is_float() => Opcode::BitCast,
                _ => Opcode::ZExt,
            };
            let (now, last) = (builder.cast(opcode, key, bits), self.slot(bits));
            let is_same = builder.freeze(builder.compare(Predicate::Eq, now, builder.load(bits, last)));
            builder.store(builder.all([builder.load(edit.integer_type(1), self.have), is_same]), self.have);
            builder.store(now, last);
        }
        edit.set_weights(
            builder.branch(builder.load(edit.integer_type(1), self.have), skip, run),
            &weights(&[0.95, 0.05]),
        );
        edit.at_end(run).jump(header);
        edit.feed(run, header, &entrance.values);

        let way_out = self.slot(number);
        let cases: Vec<_> = resumes.iter().enumerate().map(|(index, &to)| (number.integer(index as i64), to)).collect();
        for (merge, &(case, _)) in merges.iter().zip(&cases) {
            edit.before(merge.terminator()).store(case, way_out);
            edit.before(merge.terminator()).store(edit.boolean(true), self.have);
        }
        let builder = edit.at_end(skip);
        let dispatch = builder.switch(builder.load(number, way_out), cases[0].1, &cases[1..]);
        for result in results {
            let slot = self.slot(result.ty());
            edit.before(result.block().terminator()).store(result.value(), slot);
            let kept = edit.before(dispatch).load(result.ty(), slot);
            edit.merge_definitions(&[(result.value(), result.block()), (kept, skip)]);
        }
        (run.terminator(), merges.iter().map(|merge| merge.terminator()).collect())
    }

    fn keep_if_errno_stays(&mut self, start: Inst<'e>, exit: Inst<'e>) {
        let (edit, number) = (self.edit, self.edit.integer_type(32));
        let signature = edit.pointer_type().function_of(&[]);
        let builder = edit.before(start);
        // An unknown call may return in another thread, so LLVM must not merge this call with one of the program's own.
        let finder = edit.declare_function(&format!("{VERBATIM}__errno_location"), signature);
        ["nounwind", "willreturn"].into_iter().for_each(|attribute| edit.add_attribute(finder, attribute));
        edit.set_reads_hidden_state(finder);
        let call = builder.call(finder, &[]);
        let before = builder.load(number, call.value());
        builder.store(number.zero(), call.value());

        let builder = edit.before(exit);
        let after = builder.load(number, call.value());
        let is_untouched = builder.compare(Predicate::Eq, after, number.zero());
        builder.store(builder.select(is_untouched, before, after), call.value());
        builder.store(is_untouched, self.have);
        // Callers see no new effect, because `errno` ends up as it would have.
        edit.remove_attribute(self.function, Slot::Function, "memory");
    }

    fn watch_addresses(
        &mut self,
        start: Inst<'e>,
        blocks: &[Block<'e>],
        strlen: Option<Inst<'e>>,
        stores: &[Inst<'e>],
    ) {
        let (edit, word) = (self.edit, self.edit.integer_type(64));
        let (first, end) = (self.slot(word), self.slot(word));
        edit.before(start).store(edit.word(-1), first);
        edit.before(start).store(edit.word(0), end);
        let note = |ahead_of: Inst<'e>, address: Value<'e>, length: &dyn Fn() -> Value<'e>| {
            let (length, builder) = (length(), edit.before(ahead_of));
            let from = builder.cast(Opcode::PtrToInt, address, word);
            let to = builder.binary(Opcode::Add, from, builder.cast(Opcode::ZExt, length, word));
            builder.store(builder.intrinsic("llvm.umin", &[word], &[builder.load(word, first), from]), first);
            builder.store(builder.intrinsic("llvm.umax", &[word], &[builder.load(word, end), to]), end);
        };
        if let Some(call) = strlen {
            let after = call.block().terminator();
            note(after, call.operand(0), &|| {
                edit.before(after).binary(Opcode::Add, call.value(), call.ty().integer(1))
            });
        }
        let is_own_slot = |address: Value| address.as_inst().is_some_and(|inst| self.slots.contains(&inst.id()));
        let loads: Vec<_> = blocks.iter().flat_map(|it| it.insts()).filter(|it| it.opcode() == Opcode::Load).collect();
        for load in loads.into_iter().filter(|load| !is_own_slot(load.operand(0))) {
            note(load, load.operand(0), &|| edit.word(edit.size_of(load.ty()).expect("a fixed size") as i64));
        }

        let calls = blocks.iter().flat_map(|it| it.insts()).filter_map(Inst::as_call).filter(|_| strlen.is_none());
        let comparisons: Vec<_> = calls.filter(|call| call.may_read() && !call.is_marker()).collect();
        for (call, operand) in comparisons.into_iter().flat_map(|call| [(call, 0), (call, 1)]) {
            note(call.inst(), call.operand(operand), &|| call.operand(2));
        }

        for &store in stores {
            let ranges = Ranges { edit, builder: edit.before(store) };
            let builder = &ranges.builder;
            let written = match footprint(store, |ty| edit.size_of(ty)).expect("a store, copy or fill") {
                (address, Length::Fixed(bytes)) => ranges.fixed(address, 0, bytes),
                (address, Length::Variable(bytes)) => ranges.variable(address, bytes),
            };
            let (mut start, end) = (builder.load(word, first), builder.load(word, end));
            if strlen.is_some() && store.access().is_some_and(|(_, ty)| ty.integer_bits() == Some(8)) {
                // A character that is not zero changes the length only in the terminator's place.
                let is_zero = builder.compare(Predicate::Eq, store.operand(0), store.operand(0).ty().zero());
                start = builder.select(is_zero, start, builder.binary(Opcode::Sub, end, edit.word(1)));
            }
            let read = Extent { start, length: builder.binary(Opcode::Sub, end, start), is_valid: edit.boolean(true) };
            builder.store(
                builder.all([builder.load(edit.integer_type(1), self.have), ranges.are_apart(written, read)]),
                self.have,
            );
        }
    }
}
