# Installs under DESTDIR, moves the prefix, and builds the examples against it outside the checkout.

prefix=$out/moved
consumer=$out/installed

install_and_move() {
    DESTDIR=$out/stage ./install.sh "$out/prefix" -DFAIRLOT_PROFILE=dev -DCMAKE_INSTALL_LIBDIR=lib
    [[ ! -e $out/prefix ]]
    mv "$out/stage$out/prefix" "$prefix"
    cp -r ffi-tests/consumers/installed "$consumer"
    cp examples/scheduler.{c,cpp} "$consumer"
    ! grep -rIF -e "$checkout" -e "$out" "$prefix"
}

loads_fairlot() { readelf --dynamic "$1" | grep -F '[libfairlot.so.1]'; }
has_fairlot_inside() { nm --defined-only "$1" | grep -w fairlot_allocator_new; }

through_cmake() {
    cd "$consumer"
    cmake -B build -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_CXX_STANDARD=14  # The package must raise it.
    cmake --build build
    for program in build/scheduler{,_static,_c}; do schedules "$program"; done
    loads_fairlot build/scheduler
    has_fairlot_inside build/scheduler_static
}

through_cmake_from_c_beside_cpp() {
    cmake -S "$consumer/c-project" -B "$out/c-project" -DCMAKE_PREFIX_PATH="$prefix"
    cmake --build "$out/c-project"
    schedules "$out/c-project/scheduler"
}

# The commands are the manual's own.
through_pkg_config() {
    cd "$consumer"
    export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
    source pkg-config.sh
    LD_LIBRARY_PATH=$prefix/lib schedules ./c_shared
    LD_LIBRARY_PATH=$prefix/lib schedules ./cpp_shared
    schedules ./c_static
    schedules ./cpp_static
    loads_fairlot c_shared
    has_fairlot_inside c_static
}

a_library_that_links_the_archive_exports_none_of_it() {
    [[ $(exports "$consumer/build/libplugin.so") == main ]]
}

check install_and_move
check exports_the_list "$prefix/lib/libfairlot.so"
check through_cmake
check through_cmake_from_c_beside_cpp
check through_pkg_config
check a_library_that_links_the_archive_exports_none_of_it
