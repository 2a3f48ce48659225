//! The steps of `std::map`, `std::set` and `std::list` that libstdc++ keeps out of its headers. The headers fix the
//! layout of the nodes.

use super::Recipe;
use crate::rewrite::routine::Routine;
use inlay_llvm::{Call, Predicate, Value};

const PARENT: i64 = 8;
const LEFT: i64 = 16;
const RIGHT: i64 = 24;

const NEXT: i64 = 0;
const PREVIOUS: i64 = 8;

pub fn recipe(call: Call, name: &str) -> Option<Recipe> {
    let in_place = |size, write| Recipe { size, saving: 9.0, goes_in_place: true, write };
    let (recipe, nodes, gives_node) = match name {
        "_ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base" | "_ZSt18_Rb_tree_incrementPKSt18_Rb_tree_node_base" => {
            (in_place(16, step_on), 1, true)
        }
        "_ZNSt8__detail15_List_node_base7_M_hookEPS0_" => (in_place(2, insert), 2, false),
        "_ZNSt8__detail15_List_node_base9_M_unhookEv" => (in_place(2, remove), 1, false),
        "_ZNSt8__detail15_List_node_base11_M_transferEPS0_S1_" => (in_place(8, splice), 3, false),
        _ => return None,
    };
    let fits = call.arguments().len() == nodes && call.arguments().all(|node| node.ty().is_pointer());
    (fits && if gives_node { call.ty().is_pointer() } else { call.ty().is_void() }).then_some(recipe)
}

/// To the leftmost node on the right, or else to the first ancestor that is reached from its left.
fn step_on<'e>(code: &Routine<'_, 'e>, _: Call<'e>, arguments: &[Value<'e>]) {
    let (node, null) = (code.variable(arguments[0]), arguments[0].ty().zero());
    let below = code.variable(code.pointer_at(arguments[0], RIGHT));
    code.when(code.is(code.get(below), Predicate::Ne, null), 0.5, || {
        code.repeat(|| {
            code.set(node, code.get(below));
            code.set(below, code.pointer_at(code.get(node), LEFT));
            code.is(code.get(below), Predicate::Ne, null)
        });
        code.give(code.get(node));
    });
    code.repeat(|| {
        code.set(below, code.get(node));
        code.set(node, code.pointer_at(code.get(below), PARENT));
        code.is(code.pointer_at(code.get(node), RIGHT), Predicate::Eq, code.get(below))
    });
    // The root and the end are each other's parents. From a root that is last, the climb passes the end by one step.
    let has_passed = code.is(code.pointer_at(code.get(below), RIGHT), Predicate::Eq, code.get(node));
    code.give(code.here().select(has_passed, code.get(below), code.get(node)));
}

fn join<'e>(code: &Routine<'_, 'e>, first: Value<'e>, second: Value<'e>) {
    code.here().store(second, code.after(first, NEXT));
    code.here().store(first, code.after(second, PREVIOUS));
}

fn insert<'e>(code: &Routine<'_, 'e>, _: Call<'e>, arguments: &[Value<'e>]) {
    let [node, place] = *arguments else { unreachable!("the recipe has counted them") };
    join(code, code.pointer_at(place, PREVIOUS), node);
    join(code, node, place);
    code.end();
}

fn remove<'e>(code: &Routine<'_, 'e>, _: Call<'e>, arguments: &[Value<'e>]) {
    join(code, code.pointer_at(arguments[0], PREVIOUS), code.pointer_at(arguments[0], NEXT));
    code.end();
}

/// Moves the nodes from `first` up to `end` ahead of `place`. For an empty range the library is asked.
fn splice<'e>(code: &Routine<'_, 'e>, _: Call<'e>, arguments: &[Value<'e>]) {
    let [place, first, end] = *arguments else { unreachable!("the recipe has counted them") };
    code.when(code.is(place, Predicate::Eq, end), 0.05, || code.end());
    let are_apart = code.here().all([code.is(first, Predicate::Ne, end), code.is(first, Predicate::Ne, place)]);
    code.when(are_apart, 0.999, || {
        let [ahead, before_first, last] = [place, first, end].map(|node| code.pointer_at(node, PREVIOUS));
        join(code, before_first, end);
        join(code, ahead, first);
        join(code, last, place);
        code.end();
    });
}
