//! Does what a procedural macro or a linter does: parses a file, visits its syntax tree and prints some of it.

#[path = "../support.rs"]
mod support;

use quote::ToTokens;
use support::Checksum;
use syn::visit::{self, Visit};

impl Visit<'_> for Checksum {
    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        self.add_number(call.args.len() + usize::from(call.method == "map"));
        visit::visit_expr_method_call(self, call);
    }

    fn visit_signature(&mut self, signature: &syn::Signature) {
        self.add_bytes(signature.to_token_stream().to_string());
    }
}

fn main() {
    let ((text, rounds), mut sum) = (support::read_input(), Checksum::default());
    for _ in 0..rounds {
        let file = syn::parse_file(&text).unwrap();
        sum.visit_file(&file);
        sum.add_number(file.to_token_stream().into_iter().count());
    }
    sum.print();
}
