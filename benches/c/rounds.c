// rounds flat|alibaba: prints the nanoseconds of each operation of an offer round, from a cold start.
//
// Offers and accepts are the median over the rounds. All leases are released at the end, as one batch.
#include "bench.h"

#include <string.h>

enum { MOST_AGENTS = 10000, MOST_ROUNDS = 10, BATCH = 256, KINDS = 4, TEXT = 128 };

static void flat_machine(char *text) {
    int cpus = (int[]){16, 32, 64, 96}[draw(4)];
    snprintf(text, TEXT, "cpus:%d;mem:%d", cpus, cpus * (2048 << draw(3)));
}

// The four commonest machines of the Alibaba GPU trace, in about their proportions.
static void gpu_machine(char *text) {
    uint32_t pick = draw(100);
    strcpy(text, pick < 47   ? "cpus:96;mem:393216;gpus:8"
                 : pick < 80 ? "cpus:104;mem:524288;gpus:2"
                 : pick < 91 ? "cpus:32;mem:262144"
                             : "cpus:16;mem:122880;gpus:2");
}

static const struct shape {
    const char *name;
    int agents, frameworks, teams, rounds;
    void (*machine)(char *text);
} shapes[] = {{"flat", MOST_AGENTS, 1000, 0, 5, flat_machine}, {"alibaba", 1523, 150, 30, 10, gpu_machine}};

static void populate(const struct shape *shape, fairlot_allocator *allocator, fairlot_catalogue *catalogue) {
    char name[TEXT], text[TEXT] = "*";
    uint64_t id;
    for (int i = 0; i < shape->frameworks; i++) {
        snprintf(name, TEXT, "f%d", i);
        if (shape->teams) snprintf(text, TEXT, "org%d/team%d", i % 5, i % shape->teams);
        MUST(framework_add, allocator, name, (const char *[]){text}, 1, 1, &id);
    }
    for (int i = 0; i < shape->agents; i++) {
        fairlot_resources *total;
        snprintf(name, TEXT, "a%d", i);
        shape->machine(text);
        MUST(catalogue_parse, catalogue, strcat(text, ";disk:500000;ports:[31000-32000]"), &total);
        MUST(agent_add, allocator, name, total, NULL, &id);
        fairlot_resources_free(total);
    }
}

static void run(const struct shape *shape, fairlot_allocator *allocator, fairlot_catalogue *catalogue) {
    static fairlot_holding offers[MOST_AGENTS + BATCH];
    static uint64_t leases[MOST_AGENTS * MOST_ROUNDS];
    // Touching the buffers keeps the benchmark's own page faults out of the times.
    memset(offers, 1, sizeof offers);
    memset(leases, 1, sizeof leases);
    double offering[MOST_ROUNDS], accepting[MOST_ROUNDS];
    size_t leased = 0, made, count;
    for (int round = 0; round < shape->rounds; round++) {
        char text[TEXT];
        int64_t amounts[BATCH * KINDS];
        fairlot_resources *task;
        snprintf(text, TEXT, "cpus:2;mem:1024;disk:512;ports:[%u]", 31000 + 100 * round + draw(100));
        MUST(catalogue_parse, catalogue, text, &task);
        const fairlot_resources *parts[] = {task};

        double start = now_ns();
        MUST(allocator_cycle, allocator, &made);
        for (size_t polled = 0; polled < made; polled += count)
            MUST(offer_poll, allocator, KINDS, offers + polled, amounts, BATCH, &count);
        double offered = now_ns();
        for (size_t i = 0; i < made; i++, leased += count)
            MUST(offer_accept_fitting, allocator, offers[i].id, parts, 1, 0, leases + leased, 1, &count);
        accepting[round] = (now_ns() - offered) / made;
        offering[round] = (offered - start) / made;
        fairlot_resources_free(task);
    }
    double start = now_ns();
    for (size_t i = 0; i < leased; i++) MUST(lease_release, allocator, leases[i]);
    double releasing = (now_ns() - start) / leased;
    printf("%s/offer\t%.1f\n", shape->name, median(offering, shape->rounds));
    printf("%s/accept\t%.1f\n", shape->name, median(accepting, shape->rounds));
    printf("%s/release\t%.1f\n", shape->name, releasing);
}

int main(int argc, char **argv) {
    for (size_t i = 0; argc == 2 && i < sizeof shapes / sizeof *shapes; i++) {
        if (strcmp(argv[1], shapes[i].name) != 0) continue;
        fairlot_options options = {.struct_size = sizeof options, .min_offer = "cpus:0.01|mem:32"};
        fairlot_allocator *allocator;
        fairlot_catalogue *catalogue;
        MUST(allocator_new, &options, &allocator);
        MUST(allocator_open_catalogue, allocator, &catalogue);
        populate(&shapes[i], allocator, catalogue);
        run(&shapes[i], allocator, catalogue);
        fairlot_catalogue_free(catalogue);
        fairlot_allocator_free(allocator);
        return 0;
    }
    fputs("usage: rounds flat|alibaba\n", stderr);
    return 2;
}
