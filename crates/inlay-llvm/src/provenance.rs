//! Which files code came from, and notes and annotations that travel from a compile to the link.

use crate::ffi::Text;
use crate::{Call, Editor, Function, Inst, Location, Module, Slot, Type, Value};
use llvm_sys::{LLVMLinkage, core::*, prelude::*};

unsafe extern "C" {
    fn inlay_location_origin(location: LLVMMetadataRef, texts: &mut [Text; 3]) -> u32;
    fn inlay_add_note(module: LLVMModuleRef, key: Text, note: Text);
    fn inlay_note(module: LLVMModuleRef, key: Text, index: usize, note: &mut Text) -> bool;
    fn inlay_remove_notes(module: LLVMModuleRef, key: Text);
    fn inlay_remove_loop_metadata(inst: LLVMValueRef);
    fn inlay_holds_floats(ty: LLVMTypeRef) -> bool;
}

pub struct Origin {
    pub directory: String,
    /// The file that the compiler was given.
    pub unit: String,
    /// Of the location's own file, in hexadecimal. Compilers record it only for some kinds of debug information.
    pub md5: Option<String>,
    /// Where the source function that holds the location starts.
    pub function_line: u32,
}

impl Location<'_> {
    pub fn origin(self) -> Origin {
        let mut texts = [Text::from(""); 3];
        let function_line = llvm!(inlay_location_origin(self.0, &mut texts));
        let [directory, unit, md5] = texts.map(|text| llvm!(text.read()));
        Origin { directory, unit, md5: Some(md5).filter(|md5| !md5.is_empty()), function_line }
    }
}

impl Function<'_> {
    /// Whether all who define it must give it the same source, as for an inline function of C++.
    pub fn has_one_definition(self) -> bool {
        matches!(
            llvm!(LLVMGetLinkage(self.raw())),
            LLVMLinkage::LLVMLinkOnceODRLinkage | LLVMLinkage::LLVMWeakODRLinkage
        )
    }
}

impl Module {
    /// The link gathers the notes of all modules. None reaches the machine code.
    pub fn add_note(&mut self, key: &str, note: &str) {
        llvm!(inlay_add_note(self.raw, key.into(), note.into()));
    }

    pub fn take_notes(&mut self, key: &str) -> Vec<String> {
        let mut note = Text::from("");
        let read = |index| llvm!(inlay_note(self.raw, key.into(), index, &mut note)).then(|| llvm!(note.read()));
        let notes = (0..).map_while(read).collect();
        llvm!(inlay_remove_notes(self.raw, key.into()));
        notes
    }
}

impl<'e> Editor<'e> {
    /// Takes back the language's promise that the function and its loops end.
    pub fn doubt_progress(&self, function: Function<'e>) {
        for promise in ["mustprogress", "willreturn"] {
            self.remove_attribute(function, Slot::Function, promise);
        }
        function.blocks().for_each(|block| llvm!(inlay_remove_loop_metadata(block.terminator().raw())));
    }

    /// An instruction that gives its first operand, the integer `value`. It costs nothing, but no pass looks through it.
    pub fn annotate(&self, before: Inst<'e>, value: Value<'e>, tag: i32) -> Call<'e> {
        assert!(value.ty().integer_bits().is_some());
        const NAME: &str = "llvm.annotation";
        let pointer = self.pointer_type();
        let (id, mut types) =
            (llvm!(LLVMLookupIntrinsicID(NAME.as_ptr().cast(), NAME.len())), [value.ty().0, pointer.0]);
        let intrinsic = llvm!(LLVMGetIntrinsicDeclaration(self.module.raw, id, types.as_mut_ptr(), types.len()));
        let arguments = [value, pointer.zero(), pointer.zero(), self.integer_type(32).integer(tag.into())];
        self.before(before).call(Function(Value::new(intrinsic)), &arguments)
    }
}

impl Call<'_> {
    /// The tag of an instruction from [`Editor::annotate`]. Those from the source have a text, and these have none.
    pub fn annotation_tag(self) -> Option<i32> {
        let is_ours = self.intrinsic() == Some("annotation") && self.operand(1).is_zero();
        is_ours.then(|| self.operand(3).as_integer()?.try_into().ok())?
    }
}

impl Value<'_> {
    /// Whether this is a function or a global variable that only this module can name.
    pub fn is_local_symbol(self) -> bool {
        self.is(LLVMIsAGlobalValue) && llvm!(crate::ffi::inlay_is_local(self.raw()))
    }
}

impl Type<'_> {
    /// Whether this is a floating-point type of any width, or a vector of one.
    pub fn holds_floats(self) -> bool {
        llvm!(inlay_holds_floats(self.0))
    }
}
