#!/usr/bin/env bash
# Installs what is missing, then runs one of the checkout's jobs.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

usage() {
    cat <<'END'
Usage: ./x VERB [ARGUMENTS]

  demo       Build an example with and without Inlay, and show what it gained
  test       Run all tests; the arguments go to `cargo test`
  lint       Run rustfmt, clippy and shellcheck
  bench      Run the benchmark; see ./x bench --help
  stress     Run the differential tests; see ./x stress --help
  sabotage   Take a check out of each pass, and show that the differential tests notice
  scale      Time the links of very large programs; see ./x scale --help
  waits      Time compiles, rebuilds and reports
  calibrate  Compare the costs that `inlay calls` shows with measured ones
  recall     Look for the costliest calls of a run in `inlay explain`; see ./x recall --help
  estimate   Measure the estimate of hotness against real runs; see ./x estimate --help
  setup      Only install what building and using Inlay needs

Tools come from apt, or from conda-forge where there is no root or no such package.
Set X_INSTALL_FROM=conda to leave the system alone in any case.
END
}

readonly llvm=22
# Inlay looks here too, so it finds this LLVM outside ./x.
readonly prefix=${XDG_DATA_HOME:-$HOME/.local/share}/inlay/llvm-$llvm

# Each row: a program or file that shows the tool is there, its Debian package, and its conda-forge package if any.
readonly toolchain="
    clang-$llvm          clang-$llvm             clang=$llvm
    clang++-$llvm        clang-$llvm             clangxx=$llvm
    ld.lld-$llvm         lld-$llvm               lld=$llvm
    llvm-profdata-$llvm  llvm-$llvm              llvm-tools=$llvm
    llvm-headers         llvm-$llvm-dev          llvmdev=$llvm
    clang-runtime        libclang-rt-$llvm-dev   compiler-rt=$llvm
    c++                  g++                     cxx-compiler
    make                 make                    make"
readonly test_tools="
    autoconf             autoconf                autoconf
    automake             automake                automake
    libtoolize           libtool                 libtool
    cmake                cmake                   cmake
    meson                meson                   meson
    ninja                ninja-build             ninja
    ccache               ccache                  ccache
    python3              python3                 python
    llvm-bolt-$llvm      bolt-$llvm
    gdb                  gdb                     gdb"
readonly cross_tools="
    qemu-aarch64           qemu-user
    aarch64-linux-gnu-g++  g++-aarch64-linux-gnu"
readonly lint_tools="
    shellcheck           shellcheck              shellcheck"
readonly bench_tools="
    dpkg-source                       dpkg-dev
    tclsh                             tcl
    /usr/include/boost/pool/pool.hpp  libboost-dev"
readonly stress_tools="
    csmith                        csmith
    /usr/include/csmith/csmith.h  libcsmith-dev"
readonly counting_tools="
    valgrind             valgrind                valgrind"

fail() {
    echo "./x: $*" >&2
    exit 1
}

has() {
    case $1 in
    llvm-headers) has "llvm-config-$llvm" && [[ -f $("llvm-config-$llvm" --includedir)/llvm/Plugins/PassPlugin.h ]] ;;
    clang-runtime) has "clang-$llvm" && [[ -f $("clang-$llvm" --rtlib=compiler-rt -print-libgcc-file-name) ]] ;;
    /*) [[ -e $1 ]] ;;
    *) command -v "$1" >/dev/null ;;
    esac
}

# Prints column $1 of the rows in $2 whose tool is missing.
missing() {
    local row
    while read -ra row; do
        if ((${#row[@]} > $1)) && ! has "${row[0]}"; then echo "${row[$1]}"; fi
    done <<<"$2" | sort -u
}

from_apt() {
    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    [[ ${X_INSTALL_FROM:-apt} == apt ]] && has apt-get || return 1
    if ((EUID != 0)); then
        has sudo && { sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; }; } || return 1
        as_root=(sudo "${as_root[@]}")
    fi
    echo "./x: installing $* with apt" >&2
    # One unreachable source must not stop an install from the others.
    "${as_root[@]}" apt-get -qq update || true
    "${as_root[@]}" apt-get -qq -o DPkg::Lock::Timeout=300 install --no-install-recommends "$@" >/dev/null
}

from_conda() {
    local client verb=create tool
    client=$(command -v micromamba || command -v mamba || command -v conda) ||
        fail "cannot install $*: run as root on Debian or Ubuntu, or install micromamba or conda first"
    echo "./x: installing $* from conda-forge into $prefix" >&2
    if [[ -d $prefix/conda-meta ]]; then verb=install; fi
    "$client" "$verb" --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@"
    # Debian's names, which carry the version, are the ones that Inlay and its tests use.
    for tool in "$prefix"/bin/{clang++,ld.lld,opt,llvm-*[a-z]}; do
        if [[ -e $tool && ! -e $tool-$llvm ]]; then ln -s "${tool##*/}" "$tool-$llvm"; fi
    done
}

need() {
    local packages
    mapfile -t packages < <(missing 1 "$1")
    if ((${#packages[@]})) && ! from_apt "${packages[@]}"; then
        mapfile -t packages < <(missing 2 "$1")
        if ((${#packages[@]})); then from_conda "${packages[@]}"; fi
    fi
    mapfile -t packages < <(missing 1 "$1")
    if ((${#packages[@]})); then echo "./x: still missing: ${packages[*]}" >&2; fi
}

setup() {
    has cargo || fail "Inlay is written in Rust: install it with rustup first"
    export PATH=$PATH:$prefix/bin
    need "$toolchain$*"
    [[ -z $(missing 1 "$toolchain") ]] || fail "Inlay cannot be built without these"
}

demo() {
    local target=${CARGO_TARGET_DIR:-target} inlay work
    cargo build --locked --release --package inlay-cli
    inlay=$(realpath "$target/release/inlay")
    work=$target/demo
    rm -rf "$work"
    cp -r examples/scanner "$work"
    cd "$work"
    TIMEFORMAT='%Rs'
    make -s CC="clang-$llvm" CFLAGS='-O3 -flto' LDFLAGS=-fuse-ld=lld
    echo "Without Inlay:"
    time ./scanner
    "$inlay" build -- make -sB
    echo "With Inlay:"
    time ./scanner
    "$inlay" explain scanner
}

xtask() {
    cargo run --locked --release --quiet --package xtask -- "$@"
}

verb=${1:---help}
shift || true
case $verb in
setup) setup ;;
demo)
    setup
    demo
    ;;
test)
    setup "$test_tools$cross_tools"
    cargo test --locked --workspace "$@"
    ;;
lint)
    setup "$lint_tools"
    cargo fmt --all --check
    cargo clippy --locked --workspace --all-targets -- -D warnings
    shellcheck x .ci/run
    ;;
bench | estimate)
    setup "$bench_tools$test_tools"
    xtask "$verb" "$@"
    ;;
stress | sabotage)
    setup "$bench_tools$stress_tools$test_tools$cross_tools"
    # The cases in Rust need their library for that processor.
    if [[ $* == *aarch64* ]] && has rustup; then rustup target add aarch64-unknown-linux-gnu; fi
    xtask "$verb" "$@"
    ;;
scale | waits)
    setup "$bench_tools$test_tools"
    xtask "$verb" "$@"
    ;;
calibrate | recall)
    setup "$counting_tools"
    xtask "$verb" "$@"
    ;;
-h | --help | help) usage ;;
*)
    usage >&2
    exit 2
    ;;
esac
