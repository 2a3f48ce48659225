//! What would be left of some code if certain values were constants.

use crate::cost;
use inlay_llvm::{Block, Inst, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Assumption<'m> {
    known: FxHashMap<Value<'m>, Value<'m>>,
    edges: FxHashSet<(Block<'m>, Block<'m>)>,
    /// The blocks that can still run, in their order.
    pub live: Vec<Block<'m>>,
    gone: FxHashSet<Inst<'m>>,
}

impl<'m> Assumption<'m> {
    /// `blocks` are in reverse postorder. Each fact is a value and the constant that it equals.
    pub fn new(blocks: &[Block<'m>], facts: impl IntoIterator<Item = (Value<'m>, Value<'m>)>) -> Self {
        let (facts, mut reached): (FxHashMap<_, _>, _) =
            (facts.into_iter().collect(), FxHashSet::from_iter([blocks[0]]));
        loop {
            let mut this = Self::walk(blocks, facts.clone(), &mut reached);
            // A cycle with two entries may lead back to a block that the walk had passed over.
            if blocks.iter().filter(|block| reached.contains(block)).count() == this.live.len() {
                this.drop_unused(blocks);
                return this;
            }
        }
    }

    fn walk(blocks: &[Block<'m>], known: FxHashMap<Value<'m>, Value<'m>>, reached: &mut FxHashSet<Block<'m>>) -> Self {
        let (edges, live, gone) = Default::default();
        let mut this = Self { known, edges, live, gone };
        let mut ahead: FxHashSet<_> = blocks.iter().copied().collect();
        for &block in blocks {
            if reached.contains(&block) {
                this.live.push(block);
                for inst in block.insts() {
                    this.visit(inst, &ahead, block == blocks[0]);
                }
                let successors = this.taken(block).map_or_else(|| block.successors().collect(), |next| vec![next]);
                this.edges.extend(successors.iter().map(|&next| (block, next)));
                reached.extend(successors);
            }
            ahead.remove(&block);
        }
        this
    }

    pub fn constant(&self, value: Value<'m>) -> Option<Value<'m>> {
        if value.is_constant() { Some(value) } else { self.known.get(&value).copied() }
    }

    /// The one successor that the block would be left with.
    pub fn taken(&self, block: Block<'m>) -> Option<Block<'m>> {
        let terminator = block.terminator();
        terminator.successor_for(self.constant(terminator.condition()?)?)
    }

    /// The values that `value` can be a plain copy of. Phis of the first block are not looked through.
    pub fn sources(&self, value: Value<'m>) -> Vec<Value<'m>> {
        let (mut seen, mut pending, mut found) = (FxHashSet::default(), vec![value], Vec::new());
        while let Some(value) = pending.pop() {
            let inst = value.as_inst().filter(|inst| self.live.contains(&inst.block()));
            match (self.constant(value), inst.map(|inst| (inst, inst.opcode()))) {
                _ if !seen.insert(value) => {}
                (Some(constant), _) => found.push(constant),
                (_, Some((phi, Opcode::Phi))) if phi.block() != self.live[0] => {
                    let arriving = phi.incoming().into_iter().filter(|&(_, from)| self.has_edge(from, phi.block()));
                    pending.extend(arriving.map(|(value, _)| value));
                }
                (_, Some((select, Opcode::Select))) => {
                    match self.constant(select.operand(0)).and_then(Value::as_integer) {
                        Some(choice) => pending.push(select.operand(if choice != 0 { 1 } else { 2 })),
                        None => pending.extend(select.operands().skip(1)),
                    }
                }
                _ => found.push(value),
            }
        }
        found
    }

    pub fn has_edge(&self, from: Block<'m>, to: Block<'m>) -> bool {
        self.edges.contains(&(from, to))
    }

    /// The instructions of live blocks that would fold away or lose their uses.
    pub fn vanished(&self) -> impl Iterator<Item = Inst<'m>> {
        self.live.iter().flat_map(|block| block.insts()).filter(|inst| self.gone.contains(inst))
    }

    pub fn remaining(&self) -> impl Iterator<Item = Inst<'m>> {
        self.live.iter().flat_map(|block| block.insts()).filter(|inst| !self.gone.contains(inst))
    }

    pub fn size(&self) -> u32 {
        self.remaining().map(cost::size).sum()
    }

    fn visit(&mut self, inst: Inst<'m>, ahead: &FxHashSet<Block<'m>>, is_start: bool) {
        let decided = inst.condition().and_then(|condition| self.constant(condition)?.as_integer());
        let result = match (inst.opcode(), decided) {
            _ if self.known.contains_key(&inst.value()) => self.constant(inst.value()),
            (Opcode::Phi, _) if !is_start => self.merge(inst, ahead),
            (Opcode::Select, Some(choice)) => self.constant(inst.operand(if choice != 0 { 1 } else { 2 })),
            _ => self.fold(inst),
        };
        if let Some(result) = result {
            self.known.insert(inst.value(), result);
        }
        let is_logic = matches!(inst.opcode(), Opcode::And | Opcode::Or) && inst.ty().is_boolean();
        if result.is_some() || decided.is_some() || (is_logic && inst.operands().any(|it| self.known.contains_key(&it)))
        {
            self.gone.insert(inst);
        }
    }

    fn merge(&self, phi: Inst<'m>, ahead: &FxHashSet<Block<'m>>) -> Option<Value<'m>> {
        let may_arrive = |&(value, from): &(Value<'m>, Block<'m>)| {
            value != phi.value() && (ahead.contains(&from) || self.edges.contains(&(from, phi.block())))
        };
        let mut values = phi.incoming().into_iter().filter(may_arrive).map(|(value, _)| self.constant(value));
        let first = values.next()??;
        values.all(|value| value == Some(first)).then_some(first)
    }

    fn fold(&self, inst: Inst<'m>) -> Option<Value<'m>> {
        if !inst.operands().any(|operand| self.known.contains_key(&operand)) {
            return None;
        }
        let absorbs = |constant: &Value| match inst.opcode() {
            Opcode::And | Opcode::Mul => constant.is_zero(),
            Opcode::Or => constant.as_integer() == Some(-1),
            _ => false,
        };
        let operands = || inst.operands().map(|operand| self.constant(operand));
        operands().flatten().find(absorbs).or_else(|| inst.fold(&operands().collect::<Option<Vec<_>>>()?))
    }

    fn drop_unused(&mut self, blocks: &[Block<'m>]) {
        let live: FxHashSet<_> = self.live.iter().collect();
        let dead: FxHashSet<_> = blocks.iter().filter(|block| !live.contains(block)).collect();
        let insts: Vec<_> = self.live.iter().flat_map(|block| block.insts()).collect();
        for inst in insts.into_iter().rev().filter(|inst| inst.is_used() && !inst.may_write() && !inst.is_terminator())
        {
            let needs = |user: Inst<'m>| match user.condition().and_then(|it| self.constant(it)?.as_integer()) {
                _ if dead.contains(&user.block()) || self.known.contains_key(&user.value()) => false,
                Some(choice) if user.opcode() == Opcode::Select => {
                    user.operand(if choice != 0 { 1 } else { 2 }) == inst.value()
                }
                _ => !self.gone.contains(&user) || matches!(user.opcode(), Opcode::And | Opcode::Or),
            };
            if !inst.users().into_iter().filter_map(Value::as_inst).any(needs) {
                self.gone.insert(inst);
            }
        }
    }
}
