//! Makes a training build sample the values of each site.

use super::guards;
use super::sites::{self, Place};
use crate::context::Context;
use inlay_llvm::{Editor, Inst, Module, Opcode, Value, ValueId};
use inlay_settings::profile::{RECORDER, VALUES_PER_SITE};

pub fn run(module: &mut Module, cx: &Context) {
    let functions = cx.functions(module);
    let found = functions.iter().flat_map(|function| sites::find(module, cx, module.get(function))).map(|steered| {
        // Each iteration is sampled, so a long run of the loop counts for more than a short one.
        let place = match steered.place {
            Place::Loop(body) => body.header().start(),
            Place::Call(call, _) => call.inst(),
        };
        (place.id(), steered.key, steered.variables.into_iter().map(Value::id).collect::<Vec<ValueId>>())
    });
    let (found, marks) = (found.collect::<Vec<_>>(), guards::marks(module));
    module.edit(|edit| {
        found.iter().for_each(|(place, key, variables)| sample(edit, edit.get(place), *key, &edit.get(variables)));
        for (mark, key) in &marks {
            let mark = edit.get(mark);
            sample(edit, mark, *key, &[mark.operand(0)]);
            edit.replace(mark, mark.operand(0));
        }
    });
}

/// The attributes that say a function writes nothing stay. At worst they lose a sample, as the program never reads one.
fn sample<'e>(edit: &Editor<'e>, before: Inst<'e>, key: u32, variables: &[Value<'e>]) {
    let builder = edit.before(before).located_as(before);
    let state = edit.new_global("inlay.samples", edit.pointer_type().zero());
    let mut arguments = vec![state.value(), edit.integer_type(32).integer(key.into())];
    let widen = |&value: &Value<'e>| builder.cast(Opcode::SExt, builder.freeze(value), edit.integer_type(64));
    arguments.extend(variables.iter().map(widen).chain(std::iter::repeat(edit.word(0))).take(VALUES_PER_SITE));
    let types: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
    let recorder = edit.declare_function(RECORDER, edit.void_type().function_of(&types));
    edit.add_attribute(recorder, "nounwind");
    builder.call(recorder, &arguments);
}
