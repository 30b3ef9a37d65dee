// What the test programs share. A failed check names its line and ends the program.
#pragma once

#include <fairlot.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local fairlot_error error;

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define OK(call, ...) CHECK(fairlot_##call(__VA_ARGS__, &error) == FAIRLOT_OK)
#define FAILS(status, call, ...) \
    CHECK(fairlot_##call(__VA_ARGS__, &error) == FAIRLOT_##status && error.code == FAIRLOT_##status)
#define TEXT(expected, call, ...)                                         \
    do {                                                                  \
        char text[256];                                                   \
        size_t length;                                                    \
        OK(call, __VA_ARGS__, text, sizeof text, &length);                \
        CHECK(strcmp(text, expected) == 0 && length == strlen(expected)); \
    } while (0)

static inline void check(int holds, const char *condition, const char *file, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: %s\n  last error: %s\n", file, line, condition, error.message);
        exit(1);
    }
}

static inline fairlot_resources *parse(fairlot_catalogue *catalogue, const char *text) {
    fairlot_resources *resources;
    OK(catalogue_parse, catalogue, text, &resources);
    return resources;
}
