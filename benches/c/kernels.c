// Prints the nanoseconds that one call of each kernel takes from C.
#include "bench.h"

enum { BATCHES = 15, KINDS = 3, INPUTS = 16, MOST_CLIENTS = 10000, MOST_RANGES = 256 };

static const int64_t totals[KINDS] = {1000000000, 4000000000, 9000000000};

// Runs the statement `calls` times in each batch, with `call` counting them.
#define MEASURE(name, size, calls, statement)                          \
    do {                                                               \
        double samples[BATCHES];                                       \
        for (int batch = 0; batch < BATCHES; batch++) {                \
            double start = now_ns();                                   \
            for (size_t call = 0; call < (calls); call++) statement;   \
            samples[batch] = (now_ns() - start) / (calls);             \
        }                                                              \
        printf(name "/%zu\t%.1f\n", size, median(samples, BATCHES));   \
    } while (0)

static void draw_amounts(int64_t *amounts, size_t rows) {
    for (size_t i = 0; i < rows * KINDS; i++) amounts[i] = 1 + draw(totals[i % KINDS] / 100000);
}

static void poorest(size_t clients) {
    fairlot_sorter *sorter;
    int64_t tasks[INPUTS * KINDS];
    uint64_t client;
    char path[32];
    draw_amounts(tasks, INPUTS);
    MUST(sorter_new, KINDS, &sorter);
    MUST(sorter_set_totals, sorter, totals, KINDS);
    for (size_t i = 0; i < clients; i++) {
        snprintf(path, sizeof path, "c%zu", i);
        MUST(sorter_add, sorter, path, &client);
    }
    MEASURE("poorest", clients, 50000,
            MUST(sorter_charge_poorest, sorter, tasks + call % INPUTS * KINDS, KINDS, &client));
    fairlot_sorter_free(sorter);
}

static void sort(size_t clients) {
    static int64_t held[INPUTS * MOST_CLIENTS * KINDS];
    static uint32_t order[MOST_CLIENTS];
    draw_amounts(held, INPUTS * clients);
    MEASURE("sort", clients, 320000 / clients,
            MUST(drf_sort, totals, KINDS, held + call % INPUTS * clients * KINDS, clients, NULL, NULL, order));
}

// Takes one exact port from the middle, and any one more.
static void ports(size_t count) {
    fairlot_port_range ranges[MOST_RANGES], taken[2], left[MOST_RANGES + 1];
    fairlot_port_counts counts;
    for (uint32_t i = 0; i < count; i++) ranges[i] = (fairlot_port_range){31000 + 20 * i, 31009 + 20 * i, 0};
    uint32_t exact = ranges[count / 2].first + 5;
    MEASURE("ports", count, 50000,
            MUST(ports_take, ranges, count, &exact, 1, 1, taken, 2, left, count + 1, &counts));
}

int main(void) {
    poorest(10), poorest(1000), poorest(MOST_CLIENTS);
    sort(10), sort(1000), sort(MOST_CLIENTS);
    ports(1), ports(16), ports(MOST_RANGES);
}
