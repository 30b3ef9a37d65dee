// Eight frameworks answer offers on their own threads while agents come and go, and one of them stops in
// mid-run. The argument is the number of offers, and the default suits valgrind.
#include "threads.h"

enum { FRAMEWORKS = 8, STEADY_AGENTS = 96, PASSING_AGENTS = 32, BATCH = 32, KEPT_LEASES = 16, COUNTERS = 8 };
enum { RUNNING, SUSPENDING, SUSPENDED, RESUMED };

typedef struct {
    int number;
    uint64_t id;
    fairlot_queue *queue;
    pthread_t thread;
    // Its newest leases. An older one is released to make room.
    uint64_t leases[KEPT_LEASES];
    // What it has seen and won, indexed by the FAIRLOT_COUNTER_ constants.
    _Atomic uint64_t counts[COUNTERS];
} Framework;

static Cluster c;
static Framework frameworks[FRAMEWORKS];
static atomic_int phase, churning = 1;
static _Atomic uint64_t changes = FRAMEWORKS + STEADY_AGENTS;

static uint64_t sum(uint32_t which) {
    uint64_t total = 0;
    for (int number = 0; number < FRAMEWORKS; number++) total += frameworks[number].counts[which];
    return total;
}

// An answer or a release either wins, or finds that its subject has ended.
static void tally(Framework *self, uint32_t which, fairlot_status status) {
    CHECK(status == FAIRLOT_OK || status == FAIRLOT_UNKNOWN);
    self->counts[which] += status == FAIRLOT_OK;
}

static void answer(Framework *self, uint64_t offer, int64_t cpus) {
    const fairlot_resources *task = c.task;
    size_t none;
    if (++self->counts[FAIRLOT_COUNTER_OFFERS] % 4 == 0 && cpus >= 1000)
        tally(self, FAIRLOT_COUNTER_ACCEPTS,
              fairlot_offer_accept(c.shared, offer, &task, 1, 0, NULL, 0, &none, &error));
    else
        tally(self, FAIRLOT_COUNTER_DECLINES, fairlot_offer_decline(c.shared, offer, 0, &error));
}

static void keep(Framework *self, uint64_t lease) {
    uint64_t *oldest = &self->leases[self->counts[FAIRLOT_COUNTER_LEASES]++ % KEPT_LEASES];
    if (*oldest) tally(self, FAIRLOT_COUNTER_RELEASES, fairlot_lease_release(c.shared, *oldest, &error));
    *oldest = lease;
}

// Half of the frameworks sleep in the library, and half in poll(2).
static void await_news(Framework *self) {
    uint32_t ready;
    int descriptor;
    if (self->number % 2) {
        OK(queue_get_descriptor, self->queue, &descriptor);
        ready = readable(descriptor, PATIENCE_S);
    } else {
        OK(queue_wait, self->queue, PATIENCE_NS, &ready);
    }
    CHECK(ready);
}

static void *consume(void *argument) {
    Framework *self = argument;
    fairlot_event events[BATCH];
    int64_t cpus[BATCH];
    size_t count;
    while (fairlot_queue_poll(self->queue, 1, events, cpus, NULL, BATCH, &count, &error) == FAIRLOT_OK) {
        // It stops with a batch in hand and unanswered.
        if (self->number == 0 && count > 0 && phase == SUSPENDING) {
            phase = SUSPENDED;
            UNTIL(phase == RESUMED);
        }
        for (size_t index = 0; index < count; index++) {
            switch (events[index].kind) {
            case FAIRLOT_EVENT_OFFER: answer(self, events[index].subject, cpus[index]); break;
            case FAIRLOT_EVENT_LEASE: keep(self, events[index].subject); break;
            case FAIRLOT_EVENT_RESCINDED: self->counts[FAIRLOT_COUNTER_RESCINDS]++; break;
            case FAIRLOT_EVENT_LOST: self->counts[FAIRLOT_COUNTER_LOSSES]++; break;
            default: CHECK(!"a known kind of event");
            }
        }
        if (count == 0) await_news(self);
    }
    CHECK(error.code == FAIRLOT_CLOSED);
    return NULL;
}

static uint64_t await_change(void) {
    fairlot_result result;
    OK(allocator_wait, c.deferred, PATIENCE_NS, &result);
    CHECK(result.outcome.code == FAIRLOT_OK);
    changes++;
    return result.id;
}

static void *churn(void *unused) {
    uint64_t agents[PASSING_AGENTS] = {0};
    for (int round = 0; churning; round++, nap()) {
        uint64_t *agent = &agents[round % PASSING_AGENTS];
        if (*agent) OK(agent_remove, c.deferred, *agent);
        add_agent(c.deferred, c.total, STEADY_AGENTS + round);
        if (*agent) await_change();
        *agent = await_change();
    }
    return unused;
}

// Returns once each framework from `first` on has had `more` further offers.
static void await_progress(int first, uint64_t more) {
    uint64_t before[FRAMEWORKS];
    for (int number = first; number < FRAMEWORKS; number++)
        before[number] = frameworks[number].counts[FAIRLOT_COUNTER_OFFERS];
    for (int number = first; number < FRAMEWORKS; number++)
        UNTIL(frameworks[number].counts[FAIRLOT_COUNTER_OFFERS] >= before[number] + more);
}

static uint64_t open_offers(const Framework *framework) {
    fairlot_framework_standing standing;
    OK(framework_get_standing, c.shared, framework->id, &standing);
    return standing.offers;
}

// Whether a removal meets an open offer is up to the scheduler, so this makes sure of some rescinds.
static void rescind_offers_of(const Framework *suspended) {
    UNTIL(open_offers(suspended) > 0 || counter(c.shared, FAIRLOT_COUNTER_RESCINDS) > 0);
    OK(framework_set_active, c.shared, suspended->id, 0);
    OK(framework_set_active, c.shared, suspended->id, 1);
    changes += 2;
}

static void check_the_books(void) {
    fairlot_cluster_standing cluster;
    CHECK(counter(c.shared, FAIRLOT_COUNTER_CHANGES) == changes);
    for (uint32_t which = FAIRLOT_COUNTER_OFFERS; which < COUNTERS; which++)
        CHECK(counter(c.shared, which) == sum(which));
    uint64_t offers = sum(FAIRLOT_COUNTER_OFFERS), accepts = sum(FAIRLOT_COUNTER_ACCEPTS);
    uint64_t rescinds = sum(FAIRLOT_COUNTER_RESCINDS), losses = sum(FAIRLOT_COUNTER_LOSSES);
    CHECK(offers == accepts + sum(FAIRLOT_COUNTER_DECLINES) + rescinds);
    CHECK(accepts == sum(FAIRLOT_COUNTER_LEASES));
    OK(allocator_get_standing, c.shared, &cluster);
    CHECK(cluster.holdings == accepts - sum(FAIRLOT_COUNTER_RELEASES) - losses);
    OK(allocator_audit, c.shared);
    printf("%" PRIu64 " offers, %" PRIu64 " accepted, %" PRIu64 " rescinded, %" PRIu64 " leases lost\n",
           offers, accepts, rescinds, losses);
}

int main(int argc, char **argv) {
    uint64_t offers = argc > 1 ? strtoull(argv[1], NULL, 10) : 4000;
    c = open_cluster(BATCH);
    for (int number = 0; number < STEADY_AGENTS; number++) add_agent(c.shared, c.total, number);
    for (int number = 0; number < FRAMEWORKS; number++) {
        frameworks[number].number = number;
        frameworks[number].id = add_framework(c.shared, (char[]){'a' + number, 0}, &frameworks[number].queue);
        frameworks[number].thread = spawn(consume, &frameworks[number]);
    }
    OK(runtime_start, c.runtime);
    pthread_t churner = spawn(churn, NULL);

    UNTIL(counter(c.shared, FAIRLOT_COUNTER_OFFERS) >= offers / 4);
    phase = SUSPENDING;
    UNTIL(phase == SUSPENDED);
    await_progress(1, offers / 32);
    rescind_offers_of(&frameworks[0]);
    phase = RESUMED;
    await_progress(0, offers / 64);
    UNTIL(sum(FAIRLOT_COUNTER_OFFERS) >= offers);
    UNTIL(sum(FAIRLOT_COUNTER_RESCINDS) && sum(FAIRLOT_COUNTER_LOSSES));

    // The frameworks are still answering when the runtime shuts down.
    churning = 0;
    join(churner);
    OK(runtime_shutdown, c.runtime);
    for (int number = 0; number < FRAMEWORKS; number++) {
        join(frameworks[number].thread);
        fairlot_queue_free(frameworks[number].queue);
    }
    check_the_books();
    free_cluster(c);
}
