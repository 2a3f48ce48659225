//! A step of a recursion takes at most 10% more stack than with the baseline, and any other frame 256 bytes more.

use crate::shell::Shell;
use std::collections::BTreeMap;

/// Native code, so that no optimizer knows what it does.
const PROBE: &str = r#"
#include <stdint.h>
uintptr_t lowest;
int rare;
void probe(void *escapes) {
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    if (here < lowest) lowest = here;
}
"#;

fn bytes_per_step(shell: &Shell, compiler: &str) -> BTreeMap<String, u32> {
    let run = shell.ok(&format!("{compiler} -O3 $CHECKOUT/crates/inlay-cli/tests/toolchain/stack.c probe.o; ./a.out"));
    let rows = run.stdout.lines().map(|line| line.split_once(' ').unwrap());
    rows.map(|(name, bytes)| (name.to_owned(), bytes.parse().unwrap())).collect()
}

#[test]
fn deep_recursion_and_large_frames_stay_within_their_limits() {
    let shell = Shell::empty();
    shell.write("probe.c", PROBE).ok("clang-22 -O2 -c probe.c");
    let baseline = bytes_per_step(&shell, "clang-22 -flto -fuse-ld=lld");
    assert_eq!(baseline.len(), 9);
    for compiler in ["inlay cc", "INLAY_STRESS=1 inlay cc"] {
        let inlay = bytes_per_step(&shell, compiler);
        for (name, &bytes) in &baseline {
            let limit = if name == "flat" { bytes + 256 } else { bytes + bytes / 10 };
            assert!(inlay[name] <= limit, "`{name}` with {compiler}: {inlay:?}, with the baseline: {baseline:?}");
        }
    }
}
