//! A binary's functions and the calls between them.

use crate::binary::damaged;
use crate::image::{Image, Pointer};
use crate::machine::{Analysis, Body, Flow, Frame, Links, Role};
use crate::names::{NameId, Names};
use crate::origin::{Inlined, Origins};
use crate::{Binary, Error, Problem, symbols};
use iced_x86::{FlowControl, Formatter, GasFormatter, Mnemonic, OpKind};
use inlay_report::{Name, Span};
use object::{Architecture, Object};
use std::collections::HashSet;
use std::fmt;

pub struct Program {
    pub functions: Vec<Function>,
    names: Names,
    /// What the program holds a pointer to.
    pub(crate) address_taken: HashSet<Target>,
}

pub struct Function {
    /// Its symbols: several if it has aliases or identical functions were merged into it. Never empty.
    pub names: Vec<NameId>,
    pub frame: Frame,
    pub calls: Vec<Call>,
    /// The instructions that an invocation spends on prologue, saves, restores and epilogue.
    pub entry_and_exit: u32,
    roles: Vec<Option<Role>>,
    pub(crate) body: Body,
    pub(crate) flow: Flow,
    pub(crate) origins: Origins,
}

pub struct Call {
    pub address: u64,
    pub kind: CallKind,
    /// Whether it is a jump, from which the callee returns to this function's caller.
    pub tail: bool,
    pub in_loop: bool,
    /// `None` if it depends on the run.
    pub target: Option<Target>,
    pub argument_moves: u32,
    pub(crate) instruction: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallKind {
    Direct,
    /// Through the procedure linkage table.
    Plt,
    /// Through the global offset table, or a register that holds one known function.
    Got,
    Indirect,
}

impl CallKind {
    pub const ALL: [Self; 4] = [Self::Direct, Self::Plt, Self::Got, Self::Indirect];

    pub fn name(self) -> &'static str {
        match self {
            Self::Direct => "direct",
            Self::Plt => "plt",
            Self::Got => "got",
            Self::Indirect => "indirect",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// An index into the program's functions.
    Function(usize),
    Import(NameId),
}

/// The instructions that one execution of a call spends on being a call.
#[derive(Clone, Copy)]
pub struct Cost {
    pub instructions: u32,
    /// Whether the callee's part is in the count. If its code is not known, only its `ret` is.
    pub complete: bool,
}

impl fmt::Display for Cost {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&format!("{}{}", self.instructions, if self.complete { "" } else { "+" }))
    }
}

/// An instruction, as a listing shows it.
pub struct Line<'a> {
    pub address: u64,
    pub assembly: String,
    pub role: Option<Role>,
    pub in_loop: bool,
    pub span: Option<Span>,
    /// The innermost inlined copy that holds it.
    pub inlined: Option<&'a Inlined>,
    pub call: Option<&'a Call>,
}

impl Program {
    pub fn read(binary: &Binary) -> Result<Self, Error> {
        Self::analyse(binary).map_err(|problem| binary.error(problem))
    }

    fn analyse(binary: &Binary) -> Result<Self, Problem> {
        let elf = binary.elf();
        if elf.architecture() != Architecture::X86_64 {
            return Err(Problem::NotX86);
        }
        elf.symbol_table().ok_or(Problem::Stripped)?;
        let image = Image::new(&elf).map_err(damaged)?;
        let definitions = symbols::definitions(&elf, &image);
        if definitions.iter().all(|definition| definition.body.instructions.is_empty()) {
            return Err(Problem::NoCode);
        }
        let links = Links::new(&image, definitions.iter().map(|definition| &definition.body));
        let debug = addr2line::Loader::new(binary.path()).map_err(damaged)?;
        let mut targets = Targets::new(&definitions);

        let is_entry = |pointer: &Pointer| match *pointer {
            Pointer::Address(address) => {
                targets.owner(address).is_some_and(|it| definitions[it].body.entry() == address)
            }
            Pointer::Import(_) => true,
        };
        let taken: Vec<_> = links.address_taken().filter(is_entry).collect();
        let address_taken = taken.into_iter().filter_map(|pointer| targets.of(pointer)).collect();

        let mut functions = Vec::new();
        for symbols::Definition { symbols, body } in definitions {
            let analysis = Analysis::new(&body, &links);
            functions.push(Function {
                names: symbols.iter().map(|symbol| targets.names.intern(symbol)).collect(),
                calls: calls(&body, &analysis, &mut targets),
                origins: Origins::read(&debug, &body, &mut targets.names).map_err(damaged)?,
                entry_and_exit: analysis.entry_and_exit(),
                frame: analysis.frame,
                roles: analysis.roles,
                flow: analysis.flow,
                body,
            });
        }
        Ok(Self { functions, names: targets.names, address_taken })
    }

    /// The names of all functions that are defined, imported or inlined.
    pub fn names(&self) -> &[Name] {
        &self.names.list
    }

    pub fn name(&self, id: NameId) -> &Name {
        &self.names.list[id.0]
    }

    pub fn function_name(&self, function: &Function) -> &Name {
        self.name(function.names[0])
    }

    pub fn callee(&self, call: &Call) -> Option<&Name> {
        Some(self.name(self.target_names(call.target.as_ref()?)[0]))
    }

    pub(crate) fn target_names<'a>(&'a self, target: &'a Target) -> &'a [NameId] {
        match target {
            Target::Function(index) => &self.functions[*index].names,
            Target::Import(name) => std::slice::from_ref(name),
        }
    }

    pub fn cost(&self, call: &Call) -> Cost {
        let own = 1 + call.argument_moves + u32::from(call.kind == CallKind::Plt);
        match call.target {
            Some(Target::Function(index)) => {
                Cost { instructions: own + self.functions[index].entry_and_exit, complete: true }
            }
            _ => Cost { instructions: own + 1, complete: false },
        }
    }
}

impl Function {
    pub fn address(&self) -> u64 {
        self.body.entry()
    }

    pub fn instructions(&self) -> usize {
        self.body.instructions.len()
    }

    /// One for each instruction. The function's own work has none.
    pub fn roles(&self) -> &[Option<Role>] {
        &self.roles
    }

    pub fn has_debug_information(&self) -> bool {
        self.origins.is_known()
    }

    /// The copies of other functions in this one that still have instructions of their own.
    pub fn inlined(&self) -> &[Inlined] {
        &self.origins.inlined
    }

    pub fn span(&self, call: &Call) -> Option<Span> {
        self.origins.span(call.instruction)
    }

    /// The innermost inlined copy that holds the call.
    pub fn copy_around(&self, call: &Call) -> Option<&Inlined> {
        Some(&self.inlined()[self.origins.copies[call.instruction]?])
    }

    pub fn lines(&self) -> Vec<Line<'_>> {
        let mut formatter = GasFormatter::new();
        let options = formatter.options_mut();
        options.set_uppercase_hex(false);
        options.set_branch_leading_zeros(false);
        options.set_rip_relative_addresses(true);
        options.set_first_operand_char_index(7);
        let in_loop = self.flow.in_loop(|_| true);
        let line = |(index, instruction): (usize, &iced_x86::Instruction)| {
            let mut assembly = String::new();
            formatter.format(instruction, &mut assembly);
            Line {
                address: instruction.ip(),
                assembly,
                role: self.roles[index],
                in_loop: in_loop[index],
                span: self.origins.span(index),
                inlined: self.origins.copies[index].map(|copy| &self.inlined()[copy]),
                call: self.calls.binary_search_by_key(&index, |call| call.instruction).ok().map(|at| &self.calls[at]),
            }
        };
        self.body.instructions.iter().enumerate().map(line).collect()
    }

    pub(crate) fn is_conditional_jump(&self, instruction: usize) -> bool {
        self.body.instructions[instruction].flow_control() == FlowControl::ConditionalBranch
    }
}

fn calls(body: &Body, analysis: &Analysis, targets: &mut Targets) -> Vec<Call> {
    let in_loop = analysis.flow.in_loop(|_| true);
    let mut calls = Vec::new();
    for site in &analysis.calls {
        let instruction = &body.instructions[site.index];
        let target = site.destination.pointer.and_then(|pointer| targets.of(pointer));
        let kind = match target {
            _ if site.destination.through_plt => CallKind::Plt,
            _ if instruction.op0_kind() == OpKind::NearBranch64 => CallKind::Direct,
            Some(_) => CallKind::Got,
            None => CallKind::Indirect,
        };
        let tail = instruction.mnemonic() != Mnemonic::Call;
        calls.push(Call {
            address: instruction.ip(),
            kind,
            tail,
            in_loop: in_loop[site.index] && !tail,
            target,
            argument_moves: site.argument_moves,
            instruction: site.index,
        });
    }
    calls
}

/// Says which function a pointer points into.
struct Targets {
    /// Each piece of code with the index of its function, by address.
    pieces: Vec<(std::ops::Range<u64>, usize)>,
    names: Names,
}

impl Targets {
    fn new(definitions: &[symbols::Definition]) -> Self {
        let mut pieces = Vec::new();
        for (index, definition) in definitions.iter().enumerate() {
            pieces.extend(definition.body.pieces.iter().map(|piece| (piece.clone(), index)));
        }
        pieces.sort_by_key(|(piece, _)| piece.start);
        Self { pieces, names: Names::default() }
    }

    fn owner(&self, address: u64) -> Option<usize> {
        let (piece, index) = self.pieces.get(self.pieces.partition_point(|(piece, _)| piece.end <= address))?;
        piece.contains(&address).then_some(*index)
    }

    fn of(&mut self, pointer: Pointer) -> Option<Target> {
        match pointer {
            Pointer::Address(address) => self.owner(address).map(Target::Function),
            Pointer::Import(symbol) => Some(Target::Import(self.names.intern(symbol))),
        }
    }
}
