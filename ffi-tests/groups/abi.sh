# What programs that are already built rely on: the exported symbols, and the layout of the structs.

the_list_is_what_the_header_declares() {
    grep -v '^ *//' include/fairlot.h | grep -Po '\bfairlot_\w+(?=\()' | LC_ALL=C sort |
        diff ffi-tests/abi/symbols.txt -
}

every_field_has_its_assertion() {
    diff <(sed -En 's/^STRUCT\((\w+),.*/\1/p; s/^FIELD\(\w+, (\w+),.*/  \1/p' ffi-tests/abi/layout.c) \
        <(sed -En '/^typedef struct .*\{$/,/^\}/ {
            s/^typedef struct fairlot_(\w+) .*/\1/p
            s/^  \w.*[ *](\w+)(\[\w+\])?;$/  \1/p
        }' include/fairlot.h)
}

check exports_the_list "$lib/libfairlot.so"
check the_list_is_what_the_header_declares
check compile_c -fsyntax-only ffi-tests/abi/layout.c
check every_field_has_its_assertion
check compile_cpp -fsyntax-only ffi-tests/abi/mirrors.cpp
