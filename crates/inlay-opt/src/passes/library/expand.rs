//! Replaces a call into glibc or the C++ library by code for its constant arguments.
//! ```text
//! before: snprintf(to, room, "%d,", n)
//! after:  if digits(n) + 1 < room { write them } else { snprintf(to, room, "%d,", n) }
//! ```
//! Each recipe writes a function that handles the common cases as the library does, and makes the call in all others.

mod casts;
mod formats;
mod nodes;
mod sort;
mod streams;

use super::is_on_glibc;
use crate::context::{Bargain, Context};
use crate::passes::tidy;
use crate::rewrite::routine::Routine;
use crate::site::{self, Site};
use inlay_llvm::{Call, Editor, Function, FunctionId, Module, Value};
use inlay_report::Rewrite;
use rustc_hash::FxHashMap;

struct Recipe {
    size: u32,
    /// For one call.
    saving: f64,
    /// Whether the passes for loops should see the code.
    goes_in_place: bool,
    /// Writes the common cases, for the call and for its arguments as the routine sees them.
    write: for<'e> fn(&Routine<'_, 'e>, Call<'e>, &[Value<'e>]),
}

pub fn run(module: &mut Module, cx: &mut Context) {
    if !is_on_glibc(module) {
        return;
    }
    let mut sites = Vec::new();
    for function in module.definitions().filter(|&it| it.property("no-builtins").is_none()) {
        for (call, recipe) in function.calls().filter_map(|call| Some((call, recipe(module, cx, call)?))) {
            let count = cx.count(module.analyze(function), call.block());
            let site = Site::new(function, site::location_of(call.inst()), count);
            sites.extend((cx.may_edit(function) && cx.allows(&site)).then(|| (call.inst().id(), recipe, site)));
        }
    }
    sites.sort_by(|a, b| (b.2.count * b.1.saving).total_cmp(&(a.2.count * a.1.saving)));

    let mut routines = FxHashMap::default();
    for (id, recipe, site) in sites {
        let call = module.get(&id).as_call().expect("a call");
        let constants: Vec<_> = call.operands().map(|it| it.is_constant().then(|| it.id())).collect();
        let key = (constants, call.function().property("target-features"));
        let (caller, callee) = (call.function().id(), call.target().name());
        let added = if routines.contains_key(&key) && !recipe.goes_in_place { 0 } else { recipe.size };
        let Ok(bargain) = cx.weigh(Bargain { added, gain: site.count * recipe.saving }) else { continue };
        let routine: &FunctionId = routines.entry(key).or_insert_with(|| {
            let routine = module.edit(|edit| write(edit, edit.get(&id).as_call().expect("a call"), &recipe).id());
            tidy::folds(module, &routine);
            routine
        });
        let call = module.edit(|edit| edit.replace_callee(edit.get(&id), edit.get(routine)).inst().id());
        if recipe.goes_in_place {
            module.inline(&call);
        }
        cx.done(&caller, site, bargain, Rewrite::Expanded { callee });
    }
}

fn recipe(module: &Module, cx: &Context, call: Call) -> Option<Recipe> {
    // A function of this name that is linked into the program itself need not be the library's.
    let callee = call.callee().filter(|it| !it.has_body() && !it.is_dso_local() && call.intrinsic().is_none())?;
    if call.has("nobuiltin") || call.is_must_tail() || call.has_bundles() {
        return None;
    }
    match callee.name().as_str() {
        "__dynamic_cast" => casts::recipe(call),
        name if !module.is_library_call(call) => nodes::recipe(call, name),
        "getc" | "fgetc" => Some(streams::GET),
        "putc" | "fputc" => Some(streams::PUT),
        "qsort" => sort::recipe(module, cx, call),
        _ => formats::recipe(module, call),
    }
}

fn write<'e>(edit: &Editor<'e>, call: Call<'e>, recipe: &Recipe) -> Function<'e> {
    let callee = call.callee().expect("a direct call");
    let signature = call.ty().function_of(&call.arguments().map(Value::ty).collect::<Vec<_>>());
    let routine = Routine::new(edit, &format!("{}.expanded", callee.name()), signature, call.function());
    let pairs = call.arguments().zip(routine.function.parameters());
    let arguments: Vec<_> =
        pairs.map(|(given, parameter)| if given.is_constant() { given } else { parameter }).collect();
    (recipe.write)(&routine, call, &arguments);
    if routine.goes_on() {
        // Other calls will share the routine, so it takes none of this one's attributes.
        let result = routine.here().call(callee, &arguments).value();
        if result.ty().is_void() { routine.end() } else { routine.give(result) }
    }
    routine.function
}

/// Whether a routine may call these by name. The program could have functions of its own that are called so.
fn are_the_librarys(module: &Module, names: &[&str]) -> bool {
    names.iter().all(|name| module.function(name).map_or(!module.has_symbol(name), |it| !it.has_body()))
}
