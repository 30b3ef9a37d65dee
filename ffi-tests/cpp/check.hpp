// What the C++ tests share. A failed check names its line and ends the program.
#pragma once

#include <fairlot.hpp>

using namespace fairlot;
using namespace std::literals;

#define CHECK(...) check(bool(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
#define OK(...) check_status((__VA_ARGS__), Status::Ok, __FILE__, __LINE__)
#define FAILS(status, ...) check_status((__VA_ARGS__), Status::status, __FILE__, __LINE__)

inline void check(bool holds, const char *complaint, const char *file, int line) {
    if (!holds) {
        std::fprintf(stderr, "%s:%d: %s\n", file, line, complaint);
        std::exit(1);
    }
}

inline void check_status(const Result<void> &result, Status expected, const char *file, int line) {
    check(result.status() == expected, result ? "the call succeeded" : result.error().what(), file, line);
}

/// Short forms of a catalogue's calls, for text that is known to be good.
struct Texts {
    Catalogue catalogue;

    Resources operator()(std::string_view text) { return catalogue.parse(text).value(); }
    std::string operator()(const Resources &resources) const { return catalogue.print(resources).value(); }
};
