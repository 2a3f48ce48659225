//! Runs calls with constant arguments at compile time.
//!
//! The run is the proof: it stops at the first step that is not plain arithmetic, a branch, a load of a constant or a
//! call of more such code. A call that gets to its return that way has no effects.

use crate::analysis::copying::may_forward;
use crate::analysis::library;
use crate::context::{Bargain, Context};
use crate::site::{Site, location_of, symbol};
use inlay_llvm::{Call, Function, Inst, Module, Opcode, Value};
use inlay_report::Rewrite;
use rustc_hash::FxHashMap;

const STEPS_PER_CALL: u32 = 100_000;
const STEPS_PER_PROGRAM: u32 = 2_000_000;
const DEEPEST: u32 = 200;

pub fn run(module: &mut Module, cx: &mut Context) {
    if library::uses_float_modes(module) {
        return;
    }
    let (mut steps_left, mut results, mut known) = (STEPS_PER_PROGRAM, Vec::new(), FxHashMap::default());
    for function in module.definitions().filter(|&function| cx.may_edit(function)) {
        let is_candidate = |call: &Call| {
            call.opcode() == Opcode::Call
                && call.is_used()
                && !call.may_write()
                && !call.is_must_tail()
                && !call.has("noinline")
        };
        for call in function.calls().filter(is_candidate).filter(|call| call.arguments().all(Value::is_constant)) {
            let Some(callee) = call.callee() else { continue };
            let mut run = Run { steps: 0, most: STEPS_PER_CALL.min(steps_left) };
            let arguments: Vec<_> = call.arguments().collect();
            let outcome = *known
                .entry((callee, arguments.clone()))
                .or_insert_with(|| run.call(callee, &arguments, 0).map(|it| (it, run.steps)));
            steps_left -= run.steps;
            let Some((result, steps)) = outcome else { continue };
            let site = Site::new(function, location_of(call.inst()), cx.count(module.analyze(function), call.block()));
            if cx.allows(&site) {
                results.push((function.id(), (call.inst().id(), result.id()), site, steps, symbol(callee)));
            }
        }
    }
    for (function, replacement, site, steps, callee) in results {
        module.edit(|edit| {
            let (call, result) = edit.get(&replacement);
            edit.replace(call, result);
        });
        let gain = site.count * f64::from(steps);
        cx.done(&function, site, Bargain { added: 0, gain }, Rewrite::Evaluated { callee });
    }
}

struct Run {
    steps: u32,
    most: u32,
}

impl Run {
    fn call<'m>(&mut self, function: Function<'m>, arguments: &[Value<'m>], depth: u32) -> Option<Value<'m>> {
        let has_own_modes = function.property("denormal-fp-math").is_some() || function.has("strictfp");
        if !function.has_body()
            || function.is_interposable()
            || function.has("optnone")
            || has_own_modes
            || !may_forward(function)
            || depth > DEEPEST
        {
            return None;
        }
        let mut values: FxHashMap<_, _> = function.parameters().zip(arguments.iter().copied()).collect();
        let mut block = function.entry();
        loop {
            for inst in block.insts().filter(|it| it.opcode() != Opcode::Phi && !it.is_terminator() && !it.is_marker())
            {
                let result = self.step(inst, &values, depth)?;
                values.insert(inst.value(), result);
            }
            self.count_step()?;
            let (terminator, value) = (block.terminator(), |value| constant(&values, value));
            let next = match (terminator.opcode(), terminator.condition()) {
                (Opcode::Return, _) => return value(terminator.operands().next()?).filter(|it| !it.is_undefined()),
                (_, Some(condition)) => terminator.successor_for(value(condition)?)?,
                (Opcode::Branch, None) => block.successor(0),
                _ => return None,
            };
            let arriving = next.phis().into_iter().map(|phi| Some((phi.value(), value(phi.incoming_from(block))?)));
            values.extend(arriving.collect::<Option<Vec<_>>>()?);
            block = next;
        }
    }

    fn count_step(&mut self) -> Option<()> {
        (self.steps < self.most).then(|| self.steps += 1)
    }

    fn step<'m>(&mut self, inst: Inst<'m>, values: &FxHashMap<Value<'m>, Value<'m>>, depth: u32) -> Option<Value<'m>> {
        self.count_step()?;
        let operands: Vec<_> = inst.operands().map(|operand| constant(values, operand)).collect::<Option<_>>()?;
        match inst.as_call() {
            Some(call) if call.intrinsic().is_none() => {
                let (target, arguments) = operands.split_last()?;
                let callee = target.as_function().filter(|callee| callee.signature() == call.signature())?;
                self.call(callee, arguments, depth + 1)
            }
            // The program's math library may round differently from the compiler's.
            Some(call) if crate::cost::is_real(call) || call.may_write() => None,
            // The processor gives a NaN another sign than LLVM does.
            _ => inst.fold(&operands).filter(|it| !it.holds_nan() && (inst.is_speculatable() || !it.is_undefined())),
        }
    }
}

fn constant<'m>(values: &FxHashMap<Value<'m>, Value<'m>>, value: Value<'m>) -> Option<Value<'m>> {
    if value.is_constant() { Some(value) } else { values.get(&value).copied() }
}
