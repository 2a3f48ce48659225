//! Compiles and runs a script, which gets the number of the round.

#[path = "../support.rs"]
mod support;

use rhai::{Engine, Scope};
use support::Checksum;

fn main() {
    let ((script, rounds), mut sum) = (support::read_input(), Checksum::default());
    // A fixed seed gives every build the same collisions.
    rhai::config::hashing::set_hashing_seed(Some([1, 2, 3, 4])).unwrap();
    let engine = Engine::new();
    for round in 0..rounds {
        let mut scope = Scope::new();
        scope.push("round", i64::from(round));
        sum.add_bytes(engine.eval_with_scope::<String>(&mut scope, &script).unwrap());
    }
    sum.print();
}
