// Offer rounds through the C ABI. rounds.h explains them.
#include "rounds.h"

static uint64_t offers[MOST_AGENTS], leases[MOST_AGENTS * MOST_ROUNDS];
static size_t leased;

static void run_round(fairlot_allocator *allocator, const fairlot_resources *task, struct figures *figures) {
    fairlot_holding batch[BATCH];
    int64_t amounts[BATCH * KINDS];
    size_t made, count;
    uint64_t sum = 0;

    double start = now_ns();
    MUST(allocator_cycle, allocator, &made);
    for (size_t polled = 0; polled < made; polled += count) {
        MUST(offer_poll, allocator, KINDS, batch, amounts, BATCH, &count);
        for (size_t i = 0; i < count; i++) {
            offers[polled + i] = batch[i].id;
            sum += batch[i].framework + batch[i].role + batch[i].agent;
            for (size_t kind = 0; kind < KINDS; kind++) sum += amounts[i * KINDS + kind];
        }
    }
    sink = sum;
    double offered = now_ns();
    for (size_t i = 0; i < made; i++, leased += count)
        MUST(offer_accept_fitting, allocator, offers[i], &task, 1, 0, leases + leased, 1, &count);
    note_round(figures, start, offered, made);
}

int main(int argc, char **argv) {
    open_workload(argc, argv);
    // Touching the buffers keeps the benchmark's own page faults out of the times.
    memset(offers, 1, sizeof offers);
    memset(leases, 1, sizeof leases);
    fairlot_options options = {.struct_size = sizeof options, .min_offer = min_offer};
    fairlot_allocator *allocator;
    fairlot_catalogue *catalogue;
    MUST(allocator_new, &options, &allocator);
    MUST(allocator_open_catalogue, allocator, &catalogue);

    struct figures figures = {0};
    for (struct line line; next_line(&line);) {
        uint64_t id;
        if (strcmp(line.verb, "framework") == 0) {
            MUST(framework_add, allocator, line.name, (const char *[]){line.text}, 1, 1, &id);
            continue;
        }
        fairlot_resources *resources;
        MUST(catalogue_parse, catalogue, line.text, &resources);
        if (strcmp(line.verb, "agent") == 0) MUST(agent_add, allocator, line.name, resources, NULL, &id);
        else run_round(allocator, resources, &figures);
        fairlot_resources_free(resources);
    }
    double start = now_ns();
    for (size_t i = 0; i < leased; i++) MUST(lease_release, allocator, leases[i]);
    figures.release = (now_ns() - start) / leased;
    print_figures(argv[2], &figures);
    fairlot_catalogue_free(catalogue);
    fairlot_allocator_free(allocator);
}
