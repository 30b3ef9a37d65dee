// Two frameworks share one machine, each launching a task from every offer until it is full.
#include <fairlot.h>
#include <stdio.h>
#include <stdlib.h>

static fairlot_error error;

static void must(fairlot_status status) {
    if (status != FAIRLOT_OK) {
        fprintf(stderr, "fairlot: %s\n", error.message);
        exit(1);
    }
}

int main(void) {
    fairlot_allocator *allocator;
    fairlot_catalogue *catalogue;
    fairlot_resources *machine, *task;
    uint64_t id;
    must(fairlot_allocator_new(NULL, &allocator, &error));
    must(fairlot_allocator_open_catalogue(allocator, &catalogue, &error));
    must(fairlot_catalogue_parse(catalogue, "cpus:8;mem:16384", &machine, &error));
    must(fairlot_catalogue_parse(catalogue, "cpus:2;mem:4096", &task, &error));
    must(fairlot_agent_add(allocator, "n1", machine, NULL, &id, &error));
    must(fairlot_framework_add(allocator, "spark", (const char *[]){"analytics"}, 1, 1, &id, &error));
    must(fairlot_framework_add(allocator, "nginx", (const char *[]){"web"}, 1, 1, &id, &error));

    for (size_t made, count = 1; count > 0;) {  // Offers that do not fit wait for the next poll.
        fairlot_holding offers[16];
        must(fairlot_allocator_cycle(allocator, &made, &error));
        must(fairlot_offer_poll(allocator, 0, offers, NULL, 16, &count, &error));
        for (size_t i = 0; i < count; i++) {
            const fairlot_resources *parts[] = {task};
            char name[FAIRLOT_MAX_NAME_BYTES + 1];
            size_t len;
            must(fairlot_offer_accept(allocator, offers[i].id, parts, 1, 0, &id, 1, &len, &error));
            must(fairlot_framework_get_name(allocator, offers[i].framework, name, sizeof name, &len, &error));
            printf("%s launches a task\n", name);
        }
    }

    fairlot_resources_free(task);
    fairlot_resources_free(machine);
    fairlot_catalogue_free(catalogue);
    fairlot_allocator_free(allocator);
}
