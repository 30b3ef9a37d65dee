# Builds the examples against the checkout's last commit, fetched by its URL.

# The commit may differ from the work tree, so its builds must not land on the work tree's.
git_target=$target/from-git
commit=$(git rev-parse HEAD)

# Copies a consumer's manifest, with this repository in place of the manual's placeholders.
point_here() {
    mkdir -p "$(dirname "$2")"
    sed "s|https://example.com/fairlot.git|file://$checkout|; s|COMMIT|$commit|" \
        "ffi-tests/consumers/$1" >"$2"
    grep -F "file://$checkout" "$2"
}

through_cargo() {
    point_here cargo/Cargo.toml.in "$out/cargo/Cargo.toml"
    cp examples/scheduler.rs Cargo.lock "$out/cargo"
    schedules cargo run --quiet --manifest-path "$out/cargo/Cargo.toml" --target-dir "$git_target"
}

through_fetch_content() {
    point_here fetched/CMakeLists.txt "$out/fetched/CMakeLists.txt"
    cp examples/scheduler.c "$out/fetched"
    cd "$out/fetched"
    cmake -B build -DFAIRLOT_PROFILE=dev -DFAIRLOT_TARGET_DIR="$git_target"
    cmake --build build
    schedules build/scheduler
    schedules build/scheduler_shared
}

CARGO_PROFILE_DEV_DEBUG=false CARGO_INCREMENTAL=0 check through_cargo
CARGO_PROFILE_DEV_DEBUG=false CARGO_INCREMENTAL=0 check through_fetch_content
