#!/usr/bin/env bash
# Runs every check and test. It needs Rust, and installs the other tools if they are missing.
set -euo pipefail
cd "$(dirname "$0")"

if ! cargo clippy --version >/dev/null 2>&1 || ! cargo fmt --version >/dev/null 2>&1; then
  rustup component add clippy rustfmt
fi
if ! hash cc c++ valgrind 2>/dev/null; then
  hash apt-get 2>/dev/null || { echo "Install a C and C++ compiler and valgrind, then run this again." >&2; exit 1; }
  as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update
  "${as_root[@]}" apt-get install -y build-essential valgrind
fi

cargo fmt --all --check
cargo clippy --locked --workspace --all-targets -- -D warnings
RUSTDOCFLAGS='-D warnings' cargo doc --locked --no-deps
cargo test --locked --workspace
(
  # A directory of its own, so that the flag does not invalidate the other builds.
  export RUSTFLAGS="${RUSTFLAGS:-} --cfg loom" CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-target}/loom"
  cargo clippy --locked --lib --tests -- -D warnings
  cargo test --locked --lib loom
)
ffi-tests/run
