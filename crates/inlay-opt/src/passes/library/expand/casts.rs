//! `dynamic_cast` from a class to one that derives from it. It follows the object's bases for as long as each class has
//! a single public one, and compares their descriptions by address.

use super::Recipe;
use crate::rewrite::routine::Routine;
use inlay_llvm::{Call, Predicate, Value};

/// The table of the descriptions of such classes.
const SINGLE_BASE: &str = "_ZTVN10__cxxabiv120__si_class_type_infoE";

/// Offsets from where an object or a description points into its table.
const DISTANCE_TO_START: i64 = -16;
const DESCRIPTION: i64 = -8;

/// Where a description names the base.
const BASE: i64 = 16;

/// The arguments are the object, the descriptions of both classes, and the offset of the first class in the second.
pub fn recipe(call: Call) -> Option<Recipe> {
    let [object, from, to, offset] = call.arguments().collect::<Vec<_>>()[..] else { return None };
    let (table, at) = call.function().base_and_offset(kind_of(to)?);
    let is_plain = table.name() == SINGLE_BASE && at == -DISTANCE_TO_START && offset.as_integer()? >= 0;
    let fits = object.ty().is_pointer() && call.ty().is_pointer() && from.as_global().is_some();
    (is_plain && fits).then_some(Recipe { size: 20, saving: 60.0, goes_in_place: false, write })
}

fn kind_of(description: Value) -> Option<Value> {
    description.as_global()?.initializer()?.operands().next().filter(|it| it.ty().is_pointer())
}

/// A library may have a description of its own for the class `to`. It cannot lead to `from` if all on the way are local.
fn is_only_way<'m>(to: Value<'m>, from: Value<'m>) -> bool {
    let base = |&class: &Value<'m>| {
        let parts = class.as_global()?.initializer().filter(|_| kind_of(class) == kind_of(to))?;
        parts.operands().nth(2).filter(|base| base.as_global().is_some_and(|it| it.is_local()))
    };
    std::iter::successors(base(&to), base).any(|class| class == from)
}

fn write<'e>(code: &Routine<'_, 'e>, _: Call<'e>, arguments: &[Value<'e>]) {
    let [object, from, to, offset] = arguments[..] else { unreachable!("the recipe counted them") };
    let (single_base, offset) = (kind_of(to).expect("a description"), offset.as_integer().expect("a constant"));
    let table = code.pointer_at(object, 0);
    let distance = code.here().load(code.edit.integer_type(64), code.after(table, DISTANCE_TO_START));
    // Elsewhere in the object lies a private base of the same class.
    code.when(code.is(distance, Predicate::Eq, code.edit.word(-offset)), 0.99, || {
        let next = code.variable(code.pointer_at(table, DESCRIPTION));
        code.repeat(|| {
            let class = code.get(next);
            code.when(code.is(class, Predicate::Eq, to), 0.3, || code.give(code.after(object, -offset)));
            if is_only_way(to, from) {
                code.when(code.is(class, Predicate::Eq, from), 0.3, || code.give(object.ty().zero()));
            }
            let has_base = code.is(code.pointer_at(class, 0), Predicate::Eq, single_base);
            code.when(has_base, 0.99, || code.set(next, code.pointer_at(class, BASE)));
            has_base
        });
    });
}
