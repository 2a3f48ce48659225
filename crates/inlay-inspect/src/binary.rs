//! Opens an ELF file, and says clearly why when it cannot be used.

use inlay_report::{Outcome, Reason, Report, section};
use object::{Object, ObjectKind, ObjectSection, ObjectSymbol};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

/// The findings in an executable or shared library that was linked through Inlay.
pub fn read_report(path: &Path) -> Result<Report, Error> {
    Binary::open(path)?.report()
}

/// A linked ELF file, in memory.
pub struct Binary {
    path: PathBuf,
    bytes: Vec<u8>,
}

impl Binary {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let error = |problem| Error { path: path.into(), problem };
        let bytes = fs::read(path).map_err(|cause| error(Problem::Unreadable(cause)))?;
        check_format(&bytes).map_err(error)?;
        Ok(Self { path: path.into(), bytes })
    }

    pub fn report(&self) -> Result<Report, Error> {
        let elf = self.elf();
        let Some(findings) = elf.section_by_name(section::NAME) else {
            return Err(self.error(if elf.symbol_table().is_some() { Problem::NoFindings } else { Problem::Stripped }));
        };
        let bytes = findings.data().map_err(|cause| self.error(damaged(cause)))?;
        let mut report = section::decode(bytes).map_err(|cause| self.error(Problem::BadFindings(cause)))?;
        tell_objects_from_libraries(&elf, &mut report);
        Ok(report)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn elf(&self) -> object::File<'_> {
        object::File::parse(self.bytes.as_slice()).expect("`open` parsed these bytes")
    }

    pub(crate) fn error(&self, problem: Problem) -> Error {
        Error { path: self.path.clone(), problem }
    }
}

/// The optimizer sees only that a callee has no body. The binary shows whether some other object brought one.
fn tell_objects_from_libraries(elf: &object::File, report: &mut Report) {
    let defined: HashSet<_> =
        elf.symbols().filter(ObjectSymbol::is_definition).filter_map(|symbol| symbol.name().ok()).collect();
    for outcome in report.findings.iter_mut().map(|finding| &mut finding.outcome) {
        if let Outcome::Missed(Reason::NoBody { callee }) = outcome
            && defined.contains(callee.as_str())
        {
            *outcome = Outcome::Missed(Reason::NotCompiled { callee: std::mem::take(callee) });
        }
    }
}

fn check_format(bytes: &[u8]) -> Result<(), Problem> {
    match bytes {
        [0x7f, b'E', b'L', b'F', ..] => match object::File::parse(bytes).map_err(damaged)?.kind() {
            ObjectKind::Relocatable => Err(Problem::NotLinked),
            _ => Ok(()),
        },
        [b'!', b'<', b'a', b'r', b'c', b'h', b'>', ..] | [b'B', b'C', 0xc0, 0xde, ..] => Err(Problem::NotLinked),
        [b'#', b'!', ..] => Err(Problem::Script),
        _ => Err(Problem::NotElf),
    }
}

pub(crate) fn damaged(cause: impl ToString) -> Problem {
    Problem::Damaged(cause.to_string())
}

#[derive(Debug)]
pub struct Error {
    pub path: PathBuf,
    pub problem: Problem,
}

#[derive(Debug)]
pub enum Problem {
    Unreadable(io::Error),
    NotElf,
    Script,
    NotLinked,
    Damaged(String),
    Stripped,
    NotX86,
    NoCode,
    NoFindings,
    BadFindings(section::DecodeError),
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let path = self.path.display();
        match &self.problem {
            Problem::Unreadable(cause) => write!(out, "cannot read {path}: {cause}"),
            Problem::NotElf => write!(out, "{path} is not an ELF file; name an executable or a shared library"),
            Problem::Script => {
                write!(out, "{path} is a script, not an ELF file; if libtool wrote it, the program is under .libs/")
            }
            Problem::NotLinked => {
                write!(out, "{path} is not linked yet; name the executable or shared library that it goes into")
            }
            Problem::Damaged(cause) => write!(out, "{path} is truncated or damaged ({cause})"),
            Problem::Stripped => write!(out, "{path} is stripped; use the file as it was before stripping"),
            Problem::NoCode => write!(out, "{path} holds no machine code; name the program, not its debug file"),
            Problem::NotX86 => write!(out, "{path} is not for x86-64, the only machine code that Inlay reads"),
            Problem::NoFindings => write!(
                out,
                "{path} holds no findings: it was not linked through Inlay at -O2 or -O3, or `strip` removed them"
            ),
            Problem::BadFindings(cause) => write!(out, "cannot use {path}: {cause}"),
        }
    }
}

impl std::error::Error for Error {}
