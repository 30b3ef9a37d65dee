// What the offer rounds in C and in C++ share. benches/budgets/rounds.rs writes the workload, and has the
// same rounds in Rust.
//
// rounds WORKLOAD LABEL: prints the nanoseconds of each operation of an offer round, from a cold start.
// Offers and accepts are the median over the rounds. All leases are released at the end, as one batch.
#pragma once

#include "bench.h"

#include <string.h>

enum { MOST_AGENTS = 10000, MOST_ROUNDS = 10, BATCH = 256, KINDS = 4 };

static const char min_offer[] = "cpus:0.01|mem:32";

// `framework NAME ROLE`, `agent NAME RESOURCES` or `round NUMBER TASK`.
struct line {
    char verb[16], name[16], text[128];
};

// The nanoseconds of one operation in each round so far.
struct figures {
    double offer[MOST_ROUNDS], accept[MOST_ROUNDS], release;
    size_t rounds;
};

// Where the sum of all that was read from the offers goes, so that the reading is not optimised away.
static volatile uint64_t sink;

static inline void open_workload(int argc, char **argv) {
    if (argc != 3 || !freopen(argv[1], "r", stdin)) {
        fputs("usage: rounds WORKLOAD LABEL\n", stderr);
        exit(2);
    }
}

static inline int next_line(struct line *line) {
    return scanf("%15s %15s %127s", line->verb, line->name, line->text) == 3;
}

static inline void note_round(struct figures *figures, double start, double offered, size_t offers) {
    figures->accept[figures->rounds] = (now_ns() - offered) / offers;
    figures->offer[figures->rounds++] = (offered - start) / offers;
}

static inline void print_figures(const char *label, struct figures *figures) {
    printf("%s/offer\t%.1f\n", label, median(figures->offer, figures->rounds));
    printf("%s/accept\t%.1f\n", label, median(figures->accept, figures->rounds));
    printf("%s/release\t%.1f\n", label, figures->release);
}
