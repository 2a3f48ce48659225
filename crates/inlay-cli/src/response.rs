//! Response files (`@file`) in the GNU syntax that clang and lld read.

use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

/// Ends the expansion of a file that includes itself. The tool that gets the arguments reports it.
const MAX_DEPTH: u32 = 8;

/// The arguments with each response file replaced by its contents.
pub fn expand(args: &[OsString]) -> Vec<OsString> {
    expand_at(args, 0)
}

fn expand_at(args: &[OsString], depth: u32) -> Vec<OsString> {
    let expand_one = |arg: &OsString| match contents(arg).filter(|_| depth < MAX_DEPTH) {
        Some(text) => expand_at(&split(&text), depth + 1),
        None => vec![arg.clone()],
    };
    args.iter().flat_map(expand_one).collect()
}

/// Leaves pipes alone: they can be read only once.
pub fn contents(arg: &OsString) -> Option<Vec<u8>> {
    let path = Path::new(std::ffi::OsStr::from_bytes(arg.as_bytes().strip_prefix(b"@")?));
    fs::read(Some(path).filter(|path| path.is_file())?).ok()
}

fn split(text: &[u8]) -> Vec<OsString> {
    let mut bytes = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).iter().copied();
    let (mut args, mut word, mut quote) = (Vec::new(), None::<Vec<u8>>, None);
    while let Some(byte) = bytes.next() {
        match (byte, quote) {
            (b'\\', _) => word.get_or_insert_default().push(bytes.next().unwrap_or(byte)),
            (b'"' | b'\'', None) => {
                word.get_or_insert_default();
                quote = Some(byte);
            }
            (_, Some(open)) if byte == open => quote = None,
            (_, None) if byte.is_ascii_whitespace() => args.extend(word.take()),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    args.into_iter().chain(word).map(OsString::from_vec).collect()
}

/// Writes `args` to `path` and returns the argument that names the file.
pub fn write<'a>(path: &Path, args: impl IntoIterator<Item = &'a OsString>) -> std::io::Result<OsString> {
    let mut text = Vec::new();
    for arg in args {
        text.push(b'"');
        for &byte in arg.as_bytes() {
            if matches!(byte, b'"' | b'\\') {
                text.push(b'\\');
            }
            text.push(byte);
        }
        text.extend(b"\"\n");
    }
    fs::write(path, text)?;
    Ok(joined("@", path))
}

/// An option and its value as one argument.
pub fn joined(option: &str, value: impl AsRef<std::ffi::OsStr>) -> OsString {
    OsString::from_iter([option.as_ref(), value.as_ref()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_and_escapes_are_read_as_clang_reads_them() {
        let text = "\u{feff}-O2\r\n'a b.c' -D\"X=it's\" c\\ d.c #e";
        assert_eq!(split(text.as_bytes()), ["-O2", "a b.c", "-DX=it's", "c d.c", "#e"]);
    }

    #[test]
    fn what_is_written_reads_back() {
        let folder = tempfile::tempdir().unwrap();
        let args = ["a \"b\"", "c\\d", "é,\n"].map(OsString::from);
        assert_eq!(expand(&[write(&folder.path().join("args"), &args).unwrap()]), args);
    }
}
