// The functions that docs/c.md shows, and their tests.
#include "check.h"

// Asks for three databases on different machines, and runs a pass. Each grant's subject is its lease.
static fairlot_status place_databases(fairlot_allocator *allocator, uint64_t framework,
                                      const fairlot_resources *size, fairlot_event events[3], size_t *count) {
    fairlot_request request = {.struct_size = sizeof request, .size = size, .count = 3};
    request.terms.tags = (const char *[]){"db"};
    request.terms.tag_count = 1;
    request.terms.constraint = "notin,node,db";
    uint64_t id;
    fairlot_placement made;
    fairlot_status status = fairlot_request_add(allocator, framework, "eng", &request, &id, NULL);
    if (status == FAIRLOT_OK) status = fairlot_allocator_place(allocator, SIZE_MAX, &made, NULL);
    if (status == FAIRLOT_OK) status = fairlot_event_poll(allocator, events, 3, count, NULL);
    return status;
}

// One framework's thread, which takes each offer whole until its queue is closed or the runtime shuts down.
static void serve(fairlot_allocator *shared, fairlot_queue *queue, void (*start_work)(uint64_t lease)) {
    fairlot_event events[64];
    size_t count, none;
    uint32_t ready;
    while (fairlot_queue_wait(queue, UINT64_MAX, &ready, NULL) == FAIRLOT_OK &&
           fairlot_queue_poll(queue, 0, events, NULL, NULL, 64, &count, NULL) == FAIRLOT_OK) {
        for (fairlot_event *event = events; event < events + count; event++) {
            if (event->kind == FAIRLOT_EVENT_OFFER)  // Losing to a rescind gives FAIRLOT_UNKNOWN.
                fairlot_offer_accept(shared, event->subject, NULL, 0, 0, NULL, 0, &none, NULL);
            else if (event->kind == FAIRLOT_EVENT_LEASE)
                start_work(event->subject);
        }
    }
}

// Adds a framework and two machines, and gives the size of a database.
static fairlot_resources *populate(fairlot_allocator *allocator, uint64_t *framework) {
    fairlot_catalogue *catalogue;
    uint64_t agent;
    OK(allocator_open_catalogue, allocator, &catalogue);
    fairlot_resources *machine = parse(catalogue, "cpus:8"), *database = parse(catalogue, "cpus:1");
    OK(framework_add, allocator, "f", (const char *[]){"eng"}, 1, 1, framework);
    OK(agent_add, allocator, "n1", machine, NULL, &agent);
    OK(agent_add, allocator, "n2", machine, NULL, &agent);
    fairlot_resources_free(machine);
    fairlot_catalogue_free(catalogue);
    return database;
}

static void two_machines_take_two_databases(void) {
    fairlot_allocator *allocator;
    fairlot_event events[3];
    uint64_t framework;
    size_t count;
    OK(allocator_new, NULL, &allocator);
    fairlot_resources *database = populate(allocator, &framework);
    CHECK(place_databases(allocator, framework, database, events, &count) == FAIRLOT_OK);
    CHECK(count == 2 && events[0].kind == FAIRLOT_EVENT_GRANT && events[0].agent != events[1].agent);
    fairlot_resources_free(database);
    fairlot_allocator_free(allocator);
}

static fairlot_runtime *runtime;
static int started;

static void stop_at_the_second(uint64_t lease) {
    CHECK(lease != FAIRLOT_NO_ID);
    if (++started == 2) OK(runtime_shutdown, runtime);
}

static void serving_starts_work_on_each_machine(void) {
    fairlot_allocator *shared;
    fairlot_queue *queue;
    uint64_t framework;
    OK(runtime_new, NULL, NULL, &runtime);
    OK(runtime_open_allocator, runtime, &shared);
    fairlot_resources_free(populate(shared, &framework));
    OK(queue_open, shared, framework, &queue);
    OK(runtime_start, runtime);
    serve(shared, queue, stop_at_the_second);
    CHECK(started == 2);
    fairlot_queue_free(queue);
    fairlot_allocator_free(shared);
    fairlot_runtime_free(runtime);
}

int main(void) {
    two_machines_take_two_databases();
    serving_starts_work_on_each_machine();
}
