use crate::project::Project;
use std::fs;

#[test]
fn bash_completes_commands_and_kinds() {
    let project = Project::new();
    let script = project.stdout("inlay completions bash");
    let complete = |words: &str| {
        let ask = "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _inlay inlay ${COMP_WORDS[-1]} ${COMP_WORDS[-2]}";
        project.write("try.sh", format!("{script}\nCOMP_WORDS=({words}); {ask}; echo ${{COMPREPLY[*]}}"));
        project.stdout("bash try.sh")
    };
    assert_eq!(complete("inlay expl"), "explain\n");
    assert_eq!(complete("inlay explain --kind too-lar"), "too-large\n");
}

#[test]
fn each_command_has_a_manual_page() {
    let project = Project::new();
    project.stdout("inlay man man/man1");
    let page = |name: &str| fs::read_to_string(project.path(&format!("man/man1/{name}.1"))).unwrap();
    assert!(page("inlay").contains(r"inlay\-explain(1)"));
    assert!(page("inlay-check").contains(r"\-\-max\-frame"));
}
