// What the C benchmarks share. Include it first.
#pragma once
#define _POSIX_C_SOURCE 200809L

#include <fairlot.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifndef __cplusplus
static fairlot_error error;
#endif

// Calls `fairlot_CALL`. A refusal ends the program, so that an error path is never what is timed.
#define MUST(call, ...) \
    (fairlot_##call(__VA_ARGS__, &error) ? (fprintf(stderr, #call ": %s\n", error.message), exit(1)) : (void)0)

static inline double now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e9 + now.tv_nsec;
}

// A number below `bound`, from a sequence that is the same in every run.
static inline uint32_t draw(uint32_t bound) {
    static uint64_t state;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (state >> 33) % bound;
}

static inline int ascending(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static inline double median(double *samples, size_t count) {
    qsort(samples, count, sizeof *samples, ascending);
    return samples[count / 2];
}
