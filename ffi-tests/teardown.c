// A runtime and its handles are freed in every order, while threads keep calling those that are left.
#include "threads.h"

enum { RUNTIME, SHARED, DEFERRED, CATALOGUE, QUEUE, OBJECTS, ORDERS = 5 * 4 * 3 * 2 };

static Cluster c;
static fairlot_queue *queue;
static uint64_t agent;
static int started;
// Set before a shutdown begins, and after it has returned.
static atomic_int ending, ended;

typedef struct {
    int object;
    pthread_t thread;
    atomic_int calls, stop;
} User;

// Makes a round of calls on one object, and returns the status that a shutdown changes.
static fairlot_status use(int object, int round) {
    fairlot_status status;
    fairlot_result result;
    fairlot_bounds bounds;
    fairlot_event events[4];
    uint64_t deadline;
    uint32_t ready;
    size_t count;
    switch (object) {
    case RUNTIME:
        status = fairlot_runtime_pump(c.runtime, round, &deadline, &error);
        return started && status == FAIRLOT_CONFLICT ? FAIRLOT_OK : status;
    case SHARED:
        OK(allocator_audit, c.shared);
        counter(c.shared, FAIRLOT_COUNTER_OFFERS);
        return fairlot_agent_set_active(c.shared, agent, round % 2, &error);
    case DEFERRED:
        OK(role_set_weight, c.deferred, "eng", 1 + round % 2);
        OK(allocator_wait, c.deferred, PATIENCE_NS, &result);
        return result.outcome.code;
    case CATALOGUE:
        TEXT("cpus:1", catalogue_print, c.kinds, c.task);
        return fairlot_catalogue_parse_bounds(c.kinds, "cpus:1", &bounds, &error);
    default:
        OK(queue_wait, queue, 1000000, &ready);
        do status = fairlot_queue_poll(queue, 0, events, NULL, NULL, 4, &count, &error);
        while (status == FAIRLOT_OK && count > 0);
        return status;
    }
}

static void *keep_using(void *argument) {
    User *user = argument;
    for (int last = 0; !last; nap()) {
        last = user->stop;
        int after = ended;
        fairlot_status status = use(user->object, user->calls++);
        CHECK((status == FAIRLOT_OK && !after) || (status == FAIRLOT_CLOSED && ending));
    }
    return NULL;
}

static void stop_and_free(User *user) {
    user->stop = 1;
    join(user->thread);
    switch (user->object) {
    case RUNTIME:
        ending = 1;
        fairlot_runtime_free(c.runtime);
        ended = 1;
        break;
    case SHARED: fairlot_allocator_free(c.shared); break;
    case DEFERRED: fairlot_allocator_free(c.deferred); break;
    case CATALOGUE: fairlot_catalogue_free(c.kinds); break;
    default: fairlot_queue_free(queue);
    }
}

static void tear_down(int order) {
    User users[OBJECTS], *left[OBJECTS];
    ending = ended = 0;
    c = open_cluster(2);
    agent = add_agent(c.shared, c.total, 0);
    add_framework(c.shared, "eng", &queue);
    if (started) OK(runtime_start, c.runtime);
    for (int object = 0; object < OBJECTS; object++) {
        *(left[object] = &users[object]) = (User){.object = object};
        users[object].thread = spawn(keep_using, left[object]);
    }
    for (int object = 0; object < OBJECTS; object++) UNTIL(users[object].calls > 0);

    // Some orders have a shutdown of their own, at one step or another, while the runtime is still in use.
    int shutdown_at = order % 7;
    for (int count = OBJECTS; count > 0; order /= count--) {
        if (count == shutdown_at && !ended) {
            ending = 1;
            OK(runtime_shutdown, c.runtime);
            ended = 1;
        }
        stop_and_free(left[order % count]);
        left[order % count] = left[count - 1];
    }
    fairlot_resources_free(c.total), fairlot_resources_free(c.task);
}

int main(void) {
    for (started = 0; started < 2; started++)
        for (int order = 0; order < ORDERS; order++) tear_down(order);
}
