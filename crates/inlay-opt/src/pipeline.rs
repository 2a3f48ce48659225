//! The order of the passes. Calls go first, so that the loop passes see inlined, scalar loops.

use crate::analysis::hotness::Hotness;
use crate::context::Context;
use crate::passes::*;
use inlay_llvm::{FunctionId, Module};
use inlay_report::Report;
use inlay_settings::{Pass, Settings};

enum Step {
    /// A pass, its percentage of the growth budget, and how the functions that it changed are tidied.
    Run(Pass, fn(&mut Module, &mut Context), u32, fn(&mut Module, &FunctionId)),
    /// Estimates hotness anew.
    Weigh,
    /// Work that no setting turns off.
    Always(&'static str, fn(&mut Module, &mut Context)),
}

use Step::*;

const STEPS: &[Step] = &[
    Always("attributes", |module, cx| attributes::run(module, cx)),
    Always("setting aside", |module, _| aside::put(module)),
    Always("preparation", |module, _| tidy::program(module)),
    Always("rounding", |module, _| rounding::pin(module)),
    Run(Pass::Estimate, estimate::run, 0, tidy::folds),
    Weigh,
    Run(Pass::Reuse, evaluate::run, 0, tidy::folds),
    Run(Pass::Specialize, specialize::variadic::run, 6, tidy::folds),
    Run(Pass::Specialize, specialize::run, 9, tidy::folds),
    Run(Pass::Library, library::expand::run, 2, tidy::folds),
    Run(Pass::Devirtualize, devirtualize::run, 5, tidy::folds),
    Run(Pass::Convention, convention::copies::run, 0, tidy::folds),
    Run(Pass::Convention, convention::results::run, 0, tidy::folds),
    Run(Pass::Convention, convention::unused::run, 0, tidy::folds),
    Always("signatures", |module, _| tidy::signatures(module)),
    Run(Pass::Recursion, recursion::make_loops, 0, tidy::folds),
    Run(Pass::Recursion, recursion::leaves::run, 2, tidy::folds),
    Weigh,
    Run(Pass::Split, split::run, 5, tidy::folds),
    Always("signatures", |module, _| tidy::signatures(module)),
    Run(Pass::Inline, inline::features::run, 0, |_, _| ()),
    Run(Pass::Inline, inline::run, 34, tidy::folds),
    // Inlining has made some mutual recursion direct.
    Run(Pass::Recursion, recursion::make_loops, 0, tidy::folds),
    Run(Pass::Recursion, recursion::deepen, 5, tidy::folds),
    Always("signatures", |module, _| tidy::signatures(module)),
    Weigh,
    Run(Pass::Library, library::characters::run, 1, tidy::folds),
    Run(Pass::Reuse, reuse::statics::run, 1, tidy::folds),
    Always("loop shapes", shape_loops),
    Always("freed objects", |module, _| freed::distrust(module)),
    Run(Pass::Effects, effects::run, 0, tidy::loops),
    Run(Pass::Cursor, cursor::distance::run, 0, tidy::loops),
    Run(Pass::Guard, guard::run, 10, tidy::loops),
    Run(Pass::Guard, guard::isolate::run, 2, tidy::loops),
    Run(Pass::Values, values::run, 10, tidy::loops),
    Run(Pass::Reuse, reuse::division::run, 1, tidy::loops),
    Run(Pass::Reuse, reuse::run, 1, tidy::loops),
    Run(Pass::Cursor, cursor::stride::run, 1, tidy::loops),
    Run(Pass::Cursor, cursor::alignment::run, 1, tidy::loops),
    Run(Pass::Phases, phases::run, 3, tidy::loops),
    Run(Pass::Unswitch, unswitch::run, 6, |_, _| ()),
    Run(Pass::Reuse, reuse::reciprocal::run, 0, tidy::folds),
    Run(Pass::Capacity, capacity::run, 2, tidy::loops),
    Run(Pass::Guard, guard::isolate::run, 1, tidy::loops),
    Always("sizes", |module, _| freed::show_sizes(module)),
    Always("signatures", |module, _| tidy::signatures(module)),
    Run(Pass::Library, library::run, 7, tidy::folds),
    Always("findings", |module, cx| {
        cx.begin(Pass::Inline, 0);
        remaining::run(module, cx);
    }),
    Always("limits", |module, _| inline::hold_back_llvm(module)),
    Run(Pass::Convention, convention::run, 2, |_, _| ()),
    Run(Pass::Estimate, estimate::withdraw_guesses, 0, |_, _| ()),
    Run(Pass::Multiversion, multiversion::run, 8, |_, _| ()),
    Run(Pass::Estimate, align::run, 0, |_, _| ()),
];

const LAST_STEPS: &[Step] = &[
    Weigh,
    Run(Pass::Recursion, recursion::powers::run, 0, |_, _| ()),
    Run(Pass::Library, library::temporaries::run, 8, |_, _| ()),
    Run(Pass::Forward, forward::run, 12, |_, _| ()),
    Run(Pass::Convention, convention::unsaved::run, 0, |_, _| ()),
    Always("labels", |module, _| align::keep_labels_together(module)),
    Always("taking back", |module, _| aside::take_back(module)),
];

/// Optimizes a whole program whose functions are simplified but not yet vectorized.
pub fn optimize(module: &mut Module, settings: &Settings) -> Report {
    take_steps(STEPS, module, settings)
}

/// Makes the rewrites that need LLVM's own link pipeline to have run.
pub fn finish(module: &mut Module, settings: &Settings) -> Report {
    take_steps(LAST_STEPS, module, settings)
}

fn take_steps(steps: &[Step], module: &mut Module, settings: &Settings) -> Report {
    let mut cx = Context::new(module, settings);
    for step in steps {
        let name = match *step {
            Run(pass, ..) if settings.disable.contains(&pass) => continue,
            Run(pass, run, percent, tidy) => {
                cx.begin(pass, percent);
                run(module, &mut cx);
                for function in cx.take_changed() {
                    let Some(found) = module.find(&function) else { continue };
                    // LLVM's passes may crash on broken code, or hide the fault.
                    module.verify(Some(found), pass.into());
                    tidy(module, &function);
                }
                pass.into()
            }
            Weigh => {
                cx.hotness = Hotness::of(module);
                continue;
            }
            Always(name, run) => {
                run(module, &mut cx);
                name
            }
        };
        if settings.verify {
            module.verify(None, name);
        }
    }
    cx.into_report()
}

fn shape_loops(module: &mut Module, cx: &mut Context) {
    cx.functions_with_loops(module).iter().for_each(|function| tidy::loops(module, function));
}
