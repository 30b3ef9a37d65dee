#!/usr/bin/env bash
# Builds Fairlot and installs it for C and C++. docs/c.md lists the files and the options.
set -euo pipefail
if [[ ${1:--} == -* ]]; then
  echo "usage: [DESTDIR=DIR] $0 PREFIX [CMAKE_OPTION...]" >&2
  exit 2
fi
checkout=$(dirname "$(realpath "$0")")
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT

cmake -S "$checkout" -B "$build" -DCMAKE_INSTALL_PREFIX="$(realpath -ms "$1")" \
  -DFAIRLOT_TARGET_DIR="$(realpath -m "${CARGO_TARGET_DIR:-$checkout/target}")" "${@:2}"
cmake --build "$build"
cmake --install "$build"
