//! Gives functions the attributes that `inlay.toml` names for them, as if their source had them.

use crate::context::Context;
use inlay_llvm::{Module, Slot};
use inlay_settings::FunctionAttribute;

pub fn run(module: &mut Module, cx: &Context) {
    let mut wanted = Vec::new();
    for function in module.definitions().filter(|function| !function.has("optnone")) {
        let attributes = cx.settings_for(&function.name()).flat_map(|settings| &settings.attributes);
        wanted.extend(attributes.map(|&attribute| (function.id(), attribute)));
    }
    module.edit(|edit| {
        for (function, attribute) in wanted {
            let function = edit.get(&function);
            let (added, opposite) = match attribute {
                FunctionAttribute::AlwaysInline => ("alwaysinline", "noinline"),
                FunctionAttribute::Noinline => ("noinline", "alwaysinline"),
                FunctionAttribute::Hot => ("hot", "cold"),
                FunctionAttribute::Cold => ("cold", "hot"),
                FunctionAttribute::Flatten => {
                    let calls = function.calls().filter(|call| call.intrinsic().is_none() && !call.has("noinline"));
                    calls.for_each(|call| edit.add_call_attribute(call, "alwaysinline"));
                    continue;
                }
            };
            edit.remove_attribute(function, Slot::Function, opposite);
            edit.add_attribute(function, added);
        }
    });
}
