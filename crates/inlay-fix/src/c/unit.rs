//! A compiled file together with the project's headers that it includes.

use super::directives::{Directives, Include, Macro};
use super::outline::{Function, Language, Outline};
use super::tokens::without_attributes;
use crate::project::File;
use crate::syntax::{self, last_part};
use crate::{Obstacle, Project};
use inlay_report::Name;
use inlay_report::proof::Definition;
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

const SOURCES: [&str; 6] = ["c", "cc", "cpp", "cxx", "c++", "C"];
const HEADERS: [&str; 8] = ["h", "hh", "hpp", "hxx", "h++", "inc", "inl", "def"];

/// What a macro such as `API` may hold and still be only a decoration of declarations.
const DECORATIONS: [&str; 9] =
    ["extern", "\"C\"", "static", "inline", "__inline", "__inline__", "__forceinline", "__cdecl", "__stdcall"];

/// Reads each file, and parses each view of it, once.
pub struct Units<'p> {
    pub project: &'p Project,
    sources: RefCell<HashMap<PathBuf, Rc<Directives>>>,
    outlines: RefCell<HashMap<View, Rc<Outline>>>,
    units: RefCell<HashMap<PathBuf, Rc<Unit>>>,
    /// The names that edits have taken, with the file and offset of their function.
    new_names: RefCell<HashSet<(PathBuf, usize, String)>>,
}

/// A file, its language, and the decorations in it.
type View = (PathBuf, Language, Vec<Range<usize>>);

pub struct Unit {
    pub parts: Vec<Part>,
    /// Macros that hold nothing but linkage and attributes, however they are defined. The parser does not see them.
    pub decorations: HashSet<String>,
}

pub struct Part {
    pub outline: Rc<Outline>,
    /// False if only some builds include the file, or if it is one of several that an `#include` may mean.
    pub is_certain: bool,
}

impl<'p> Units<'p> {
    pub fn new(project: &'p Project) -> Self {
        Self {
            project,
            sources: RefCell::default(),
            outlines: RefCell::default(),
            units: RefCell::default(),
            new_names: RefCell::default(),
        }
    }

    /// A unit that went into the binary.
    pub fn recorded(&self, path: &str) -> Result<Rc<Unit>, Obstacle> {
        let unit = self.of(self.project.recorded(path)?);
        unit.parts.iter().filter(|part| part.is_certain).for_each(|part| part.outline.source.file.mark_as_compiled());
        Ok(unit)
    }

    pub fn of(&self, file: Rc<File>) -> Rc<Unit> {
        self.units.borrow_mut().entry(file.path.clone()).or_insert_with(|| Rc::new(self.gather(file))).clone()
    }

    /// The C and C++ files under the root that hold this word, whether or not they were compiled.
    pub fn mentioning(&self, word: &str) -> Vec<Rc<Directives>> {
        let paths =
            self.project.listing().iter().filter(|it| has_extension(it, &SOURCES) || has_extension(it, &HEADERS));
        let holds_word = |file: &Rc<File>| memchr::memmem::find(&file.text, word.as_bytes()).is_some();
        paths.filter_map(|path| self.project.read(path)).filter(holds_word).map(|file| self.source(file)).collect()
    }

    /// A name for a local that neither the unit nor another edit of the function has.
    pub fn new_name(&self, unit: &Unit, function: Function, wanted: &str) -> String {
        let is_free = |name: &String| {
            let key = (function.outline.source.file.path.clone(), function.node.start_byte(), name.clone());
            unit.macros(name).next().is_none()
                && unit.parts.iter().all(|part| part.outline.source.code.iter().all(|token| token.text != *name))
                && self.new_names.borrow_mut().insert(key)
        };
        let numbered = (2u32..).map(|number| format!("{wanted}{number}"));
        [wanted.to_owned()].into_iter().chain(numbered).find(is_free).expect("some number is free")
    }

    fn source(&self, file: Rc<File>) -> Rc<Directives> {
        self.sources.borrow_mut().entry(file.path.clone()).or_insert_with(|| Rc::new(Directives::new(file))).clone()
    }

    fn gather(&self, main: Rc<File>) -> Unit {
        let language = if has_extension(&main.path, &["c"]) { Language::C } else { Language::Cxx };
        let mut found = BTreeMap::<PathBuf, (Rc<Directives>, bool)>::new();
        let mut pending = vec![(main, true)];
        while let Some((file, is_certain)) = pending.pop() {
            if found.get(&file.path).is_some_and(|&(_, was_certain)| was_certain || !is_certain) {
                continue;
            }
            let source = self.source(file);
            for include in &source.includes {
                let meant = self.resolve(&source.file, include);
                let is_certain = is_certain && !include.is_conditional && meant.len() == 1;
                pending.extend(meant.into_iter().map(|file| (file, is_certain)));
            }
            found.insert(source.file.path.clone(), (source, is_certain));
        }
        let decorations = decorations(&found.values().flat_map(|(source, _)| &source.macros).collect::<Vec<_>>());
        let part = |(source, is_certain)| Part { outline: self.outline(source, language, &decorations), is_certain };
        Unit { parts: found.into_values().map(part).collect(), decorations }
    }

    /// The search path is not recorded, so a header that is not beside its includer may be anywhere in the project.
    fn resolve(&self, includer: &File, include: &Include) -> Vec<Rc<File>> {
        if let Some(beside) = self.project.read(&includer.path.with_file_name(&include.name)) {
            return vec![beside];
        }
        let tail = include.name.trim_start_matches("../");
        let paths = self.project.listing().iter().filter(|path| !tail.is_empty() && path.ends_with(tail));
        let mut files: Vec<_> = paths.filter_map(|path| self.project.read(path)).collect();
        files.sort_by(|a, b| a.path.cmp(&b.path));
        files.dedup_by(|a, b| a.path == b.path);
        // A name such as <vector> or <string> may be a program's too.
        files.retain(|file| file.path.extension().is_some());
        files
    }

    fn outline(&self, source: Rc<Directives>, language: Language, decorations: &HashSet<String>) -> Rc<Outline> {
        let hidden =
            source.code.iter().filter(|it| decorations.contains(&it.text)).map(|it| it.range.clone()).collect();
        let mut outlines = self.outlines.borrow_mut();
        let view = outlines.entry((source.file.path.clone(), language, hidden));
        view.or_insert_with_key(|(_, _, hidden)| Rc::new(Outline::new(source, language, hidden))).clone()
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own == *extension))
}

pub fn is_source(path: &Path) -> bool {
    has_extension(path, &SOURCES)
}

fn decorations(macros: &[&Macro]) -> HashSet<String> {
    let mut found: HashSet<_> = macros.iter().map(|it| it.name.clone()).collect();
    loop {
        let is_decoration = |it: &Macro| {
            let is_allowed = |text: &String| DECORATIONS.contains(&text.as_str()) || found.contains(text);
            it.parameters.is_none()
                && !it.body.iter().any(|token| token.text.contains("weak"))
                && without_attributes(&it.body).iter().all(|token| is_allowed(&token.text))
        };
        let others: Vec<_> = macros.iter().filter(|it| found.contains(&it.name) && !is_decoration(it)).collect();
        if others.is_empty() {
            return found;
        }
        others.iter().for_each(|it| _ = found.remove(&it.name));
    }
}

impl Unit {
    pub fn macros<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (&'a Part, &'a Macro)> {
        let all = self.parts.iter().flat_map(|part| part.outline.source.macros.iter().map(move |it| (part, it)));
        all.filter(move |(_, it)| it.name == name)
    }

    /// The prototypes and definitions of all functions with this name, in any scope.
    pub fn functions<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (&'a Part, Function<'a>)> {
        self.parts.iter().flat_map(move |part| part.outline.functions(name).map(move |function| (part, function)))
    }

    /// The text of a function that was compiled, if every build compiles it.
    pub fn definition(&self, project: &Project, definition: &Definition) -> Result<Function<'_>, Obstacle> {
        let (file, name) = (project.recorded(&definition.span.file)?, Name::new(&definition.symbol).general());
        let part = self.parts.iter().find(|part| part.outline.source.file.path == file.path);
        let part = part.ok_or_else(|| Obstacle::Missing(file.name()))?;
        let source = &part.outline.source;
        let is_at_line =
            |function: &Function| function.is_definition() && syntax::line(function.name) == definition.span.line;
        let start = file.offset(&definition.span);
        match part.outline.functions(last_part(&name)).filter(is_at_line).collect::<Vec<_>>()[..] {
            _ if !part.is_certain || source.is_conditional(&(start..start + 1)) => Err(Obstacle::Conditional(name)),
            [function] => Ok(function),
            _ => Err(Obstacle::NotInSource(name)),
        }
    }
}
