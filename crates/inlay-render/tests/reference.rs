use inlay_report::Outcome;
use std::{env, fs};

#[test]
fn the_reference_page_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/findings.md");
    let page = inlay_render::reference();
    if env::var_os("INLAY_BLESS").is_some_and(|value| value == "1") {
        fs::write(path, &page).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == page, "docs/findings.md is stale: run this test with INLAY_BLESS=1");
}

#[test]
fn every_kind_has_help_and_a_name_of_its_own() {
    for kind in Outcome::kinds() {
        assert!(!kind.help().is_empty(), "{} has no doc comment", kind.name());
        assert_eq!(Outcome::kinds().filter(|other| other.name() == kind.name()).count(), 1, "{}", kind.name());
    }
}
