//! All the code that a typed name stands for: functions, their clones, parts and instances, and inlined copies.

use crate::{Call, Function, NameId, Program, Target};

pub struct Scope<'a> {
    program: &'a Program,
    /// For each of the program's names.
    matches: Vec<bool>,
}

impl<'a> Scope<'a> {
    pub fn new(program: &'a Program, query: &str) -> Self {
        Self { program, matches: program.names().iter().map(|name| name.matches(query)).collect() }
    }

    pub fn whole(program: &'a Program) -> Self {
        Self { program, matches: vec![true; program.names().len()] }
    }

    pub fn has_name(&self, name: NameId) -> bool {
        self.matches[name.0]
    }

    pub fn has_target(&self, target: &Target) -> bool {
        self.program.target_names(target).iter().any(|&name| self.has_name(name))
    }

    pub fn is_called_by(&self, call: &Call) -> bool {
        call.target.as_ref().is_some_and(|target| self.has_target(target))
    }

    pub fn has_function(&self, function: &Function) -> bool {
        function.names.iter().any(|&name| self.has_name(name))
    }

    /// Whether the scope holds this inlined copy in `function`, or the function's own code for `None`.
    pub fn has_copy(&self, function: &Function, copy: Option<usize>) -> bool {
        let mut outwards = std::iter::successors(copy, |&copy| function.inlined()[copy].parent);
        self.has_function(function) || outwards.any(|copy| self.has_name(function.inlined()[copy].callee))
    }

    pub fn has_instruction(&self, function: &Function, instruction: usize) -> bool {
        self.has_copy(function, function.origins.copies[instruction])
    }

    pub fn has_call(&self, function: &Function, call: &Call) -> bool {
        self.has_instruction(function, call.instruction)
    }

    /// The functions that hold some of the scope's code.
    pub fn hosts(&self) -> impl Iterator<Item = &'a Function> {
        let has_some = |function: &&Function| {
            self.has_function(function) || function.inlined().iter().any(|copy| self.has_name(copy.callee))
        };
        self.program.functions.iter().filter(has_some)
    }
}
