// Requests, on a direct allocator and through a runtime. Each test gets a new cluster with one framework.
#include "threads.h"

#define NAMES(...) ((const char *[]){__VA_ARGS__})
#define REQUEST(...) (&(fairlot_request){.struct_size = sizeof(fairlot_request), __VA_ARGS__})
#define ASK(...) ask(REQUEST(__VA_ARGS__))
#define REFUSED(status, ...) FAILS(status, request_add, a, framework, "eng", REQUEST(__VA_ARGS__), &id)

static fairlot_runtime *runtime;
static fairlot_allocator *a;
static fairlot_catalogue *kinds;
static fairlot_resources *owned[32], *seen;
static fairlot_event events[8];
static fairlot_explanation why;
static uint64_t framework, id, ids[4];
static uint32_t answer;
static size_t owned_count, count;

// Resources that last until the test ends.
static fairlot_resources *of(const char *text) {
    CHECK(owned_count < 32);
    return owned[owned_count++] = parse(kinds, text);
}

static uint64_t agent(const char *name, const char *total, const char *attributes) {
    OK(agent_add, a, name, of(total), attributes, &id);
    return id;
}

static uint64_t ask(const fairlot_request *request) {
    OK(request_add, a, framework, "eng", request, &id);
    return id;
}

// Runs a pass, checks what it made, and leaves that in `events`.
static void place(size_t most, size_t grants, size_t rejections) {
    fairlot_placement made;
    OK(allocator_place, a, most, &made);
    OK(event_poll, a, events, 8, &count);
    CHECK(made.grants == grants && made.rejections == rejections && count == grants + rejections);
}

static void expect_lease(uint64_t lease, const char *resources) {
    fairlot_holding holding;
    OK(lease_get, a, lease, &holding, seen);
    TEXT(resources, catalogue_print, kinds, seen);
}

static void expect_agent(uint64_t of_agent, uint32_t which, const char *resources) {
    OK(agent_get_resources, a, of_agent, which, seen);
    TEXT(resources, catalogue_print, kinds, seen);
}

static void priorities_counts_and_cancelling(void) {
    fairlot_framework_standing client;
    fairlot_cluster_standing cluster;
    uint64_t first = ASK(.size = of("cpus:1")), second = ASK(.size = of("cpus:2"), .count = 5);
    uint64_t third = ASK(.size = of("cpus:3"));
    OK(request_set_priority, a, second, 1);
    OK(request_set_count, a, second, 2);
    OK(request_cancel, a, third);
    OK(framework_list_requests, a, framework, ids, 4, &count);
    CHECK(count == 2 && ids[0] == first && ids[1] == second);
    OK(framework_get_standing, a, framework, &client);
    OK(allocator_get_standing, a, &cluster);
    CHECK(client.requests == 2 && cluster.requests == 2);
    uint64_t n1 = agent("n1", "cpus:16", NULL);
    place(2, 2, 0);
    CHECK(events[0].kind == FAIRLOT_EVENT_GRANT && events[0].framework == framework && events[0].agent == n1);
    CHECK(events[0].details[0] == second && events[1].details[0] == second);
    place(SIZE_MAX, 1, 0);
    expect_lease(events[0].subject, "cpus:1");
}

static void each_field_steers_placement(void) {
    fairlot_resources *cpu = of("cpus:1");
    uint64_t big = agent("big", "cpus:64;ports:[80-89]", "os:rhel"), small = agent("small", "cpus:8", "os:debian");
    const fairlot_request *for_small[] = {
        REQUEST(.size = cpu, .agent = "small"), REQUEST(.size = cpu, .matching = "os:debian"),
        REQUEST(.size = cpu, .prefer = NAMES("small"), .prefer_count = 1),
        REQUEST(.size = cpu, .avoid = NAMES("big"), .avoid_count = 1),
        REQUEST(.size = cpu, .fit = FAIRLOT_FIT_PACK)};
    for (size_t at = 0; at < 5; at++) {
        ask(for_small[at]), place(SIZE_MAX, 1, 0);
        CHECK(events[0].agent == small);
    }
    ASK(.ports = 2, .overhead = cpu), place(SIZE_MAX, 2, 0);
    CHECK(events[0].agent == big && events[0].details[2] == 1 && events[1].details[2] == 0);
    expect_lease(events[1].subject, "ports:[80-81]");
    ASK(.size = of("cpus:5"), .count = 2, .split = 1), place(SIZE_MAX, 2, 0);
    expect_lease(events[0].subject, "cpus:3");
    ASK(.size = of("cpus:40"), .count = 2, .gang = 1, .unplaced = FAIRLOT_UNPLACED_REJECT, .terms.value = 9);
    place(SIZE_MAX, 0, 1);
    CHECK(events[0].kind == FAIRLOT_EVENT_REJECTION && events[0].subject == id && events[0].details[0] == 2);
    CHECK(events[0].details[1] == 9 && events[0].details[2] == FAIRLOT_REASON_NO_AGENT);
}

static void a_lease_carries_its_terms(void) {
    fairlot_lease_standing standing;
    fairlot_placement made;
    uint64_t n1 = agent("n1", "cpus:4", "zone:a"), n2 = agent("n2", "cpus:4", "zone:a");
    fairlot_terms terms = {-3, 0, 7, NAMES("db"), 1, "notin,zone,db"};
    uint64_t request = ASK(.size = of("cpus:1"), .count = 2, .terms = terms);
    place(SIZE_MAX, 1, 0);
    uint64_t lease = events[0].subject;
    OK(lease_get_standing, a, lease, &standing);
    CHECK(standing.priority == -3 && standing.value == 7 && standing.request == request && !standing.overhead);
    TEXT("db\n", lease_list_tags, a, lease);
    TEXT("notin,zone,db", lease_get_constraint, a, lease);
    TEXT("waiting 2 agents ruled out by a constraint", request_explain_text, a, request);
    OK(lease_resize, a, lease, of("cpus:3"));
    FAILS(INSUFFICIENT, lease_resize, a, lease, of("cpus:5"));
    expect_lease(lease, "cpus:3");
    OK(lease_set_value, a, lease, 8);
    OK(agent_remove, a, n1);
    OK(allocator_place, a, SIZE_MAX, &made);
    OK(agent_remove, a, n2);
    OK(event_poll, a, events, 8, &count);
    CHECK(count == 3 && events[0].kind == FAIRLOT_EVENT_LOST && events[0].details[0] == 8);
    CHECK(events[1].kind == FAIRLOT_EVENT_GRANT && events[1].details[1] == 7);
    CHECK(events[2].kind == FAIRLOT_EVENT_LOST && events[2].subject == events[1].subject);

    OK(lease_adopt_with, a, framework, "eng", agent("n3", "cpus:4", NULL), of("cpus:1"), &terms, 1, &lease);
    OK(lease_get_standing, a, lease, &standing);
    CHECK(standing.value == 7 && standing.overhead && standing.request == FAIRLOT_NO_ID);
}

static void a_waiting_request_is_explained_and_held_for(void) {
    fairlot_bounds limit;
    uint64_t lease, n1 = agent("n1", "cpus:4;mem:4", NULL);
    agent("tiny", "cpus:1;mem:1", NULL);
    OK(lease_adopt, a, framework, "eng", n1, of("mem:3"), &lease);
    TEXT("", lease_get_constraint, a, lease);
    uint64_t request = ASK(.size = of("mem:2"));
    place(SIZE_MAX, 0, 0);
    expect_agent(n1, FAIRLOT_AGENT_SET_ASIDE, "mem:1");
    OK(request_explain, a, request, &why);
    CHECK(!why.never && why.left == 1 && why.holds && why.framework_active && !why.gang && !why.agent_absent);
    CHECK(why.ruled_out.full == 1 && why.ruled_out.too_small == 1 && why.lacking == 2 && why.fitting == 0);
    FAILS(INSUFFICIENT, request_plan_preemption, a, request, ids, 4, &count);
    OK(request_set_priority, a, request, 1);
    FAILS(BUFFER_TOO_SMALL, request_plan_preemption, a, request, NULL, 0, &count);
    OK(request_plan_preemption, a, request, ids, 4, &count);
    CHECK(count == 1 && ids[0] == lease);

    OK(catalogue_parse_bounds, kinds, "mem:1", &limit);
    OK(role_set_quota, a, "eng", NULL, &limit);
    OK(role_find, a, "eng", &id);
    OK(request_explain, a, request, &why);
    CHECK(why.never && why.obstacle == FAIRLOT_OBSTACLE_LIMIT && why.obstacle_kind == 1 && why.obstacle_role == id);
}

static void a_report_counts_the_leases_that_have_started(void) {
    uint64_t lease, n1 = agent("n1", "cpus:4", NULL);
    OK(lease_adopt, a, framework, "eng", n1, of("cpus:1"), &lease);
    OK(agent_report, a, n1, of("cpus:6"), NULL, 0, 0);
    expect_agent(n1, FAIRLOT_AGENT_TOTAL, "cpus:6");
    OK(agent_report, a, n1, of("cpus:6"), &lease, 1, 0);
    expect_agent(n1, FAIRLOT_AGENT_TOTAL, "cpus:7");
    OK(agent_report, a, n1, of("cpus:2"), NULL, 0, 1);
    expect_agent(n1, FAIRLOT_AGENT_TOTAL, "cpus:3");
    FAILS(INVALID, agent_report, a, n1, seen, &lease, 1, 1);
    FAILS(INVALID, agent_report, a, n1, seen, NULL, 1, 0);
    FAILS(UNKNOWN, agent_report, a, lease, seen, NULL, 0, 1);
}

static void a_framework_has_roles_tags_and_constraints(void) {
    agent("n1", "cpus:4", NULL);
    OK(framework_set_tags, a, framework, NAMES("store"), 1);
    OK(framework_register_constraint, a, framework, "db", "cardinality,zone,app-tag/store/db,0,1");
    ASK(.size = of("cpus:1"), .count = 3, .terms = {.tags = NAMES("db"), .tag_count = 1});
    place(SIZE_MAX, 2, 0);
    OK(framework_register_constraint, a, framework, "db", NULL);
    OK(framework_set_roles, a, framework, NAMES("eng", "ops"), 2);
    OK(request_add, a, framework, "ops", REQUEST(.size = of("cpus:1")), &id);
    place(SIZE_MAX, 2, 0);
    FAILS(CONFLICT, framework_set_roles, a, framework, NAMES("ops"), 1);
    FAILS(CONFLICT, framework_set_tags, a, framework, NULL, 0);
}

static void misuse_changes_nothing(void) {
    fairlot_resources *cpu = of("cpus:1");
    fairlot_lease_standing standing;
    char small[4] = "x";
    FAILS(INVALID, request_add, NULL, framework, "eng", REQUEST(.size = cpu), &id);
    FAILS(INVALID, request_add, a, framework, "eng", NULL, &id);
    FAILS(INVALID, request_add, a, framework, "eng", REQUEST(.size = cpu), NULL);
    FAILS(INVALID, request_add, a, framework, "eng", &(fairlot_request){.struct_size = 16, .size = cpu}, &id);
    REFUSED(INVALID, .size = NULL);
    REFUSED(INVALID, .size = cpu, .fit = 2);
    REFUSED(INVALID, .size = cpu, .unplaced = 2);
    REFUSED(INVALID, .size = cpu, .gang = 2);
    REFUSED(INVALID, .size = cpu, .unused = 1);
    REFUSED(INVALID, .size = cpu, .terms.unused = 1);
    REFUSED(INVALID, .size = cpu, .prefer_count = 1);
    REFUSED(INVALID, .size = cpu, .matching = "os:\xff");
    REFUSED(INVALID, .size = cpu, .terms.constraint = "notin,room,db");
    REFUSED(LIMIT, .size = cpu, .avoid = NAMES("n1"), .avoid_count = SIZE_MAX);
    FAILS(INVALID, framework_register_constraint, a, framework, NULL, NULL);
    FAILS(INVALID, framework_set_tags, a, framework, NAMES("\xff"), 1);
    FAILS(INVALID, allocator_place, a, 1, NULL);
    OK(framework_list_requests, a, framework, NULL, 0, &count);

    uint64_t request = ASK(.size = cpu);
    FAILS(BUFFER_TOO_SMALL, request_explain_text, a, request, small, sizeof small, &count);
    CHECK(count == strlen("waiting there are no agents") && small[0] == 'x');
    FAILS(INVALID, request_explain, a, request, NULL);
    FAILS(UNKNOWN, lease_get_standing, a, request, &standing);
    FAILS(UNKNOWN, lease_resize, a, request, cpu);
    OK(request_cancel, a, request);
    FAILS(UNKNOWN, request_cancel, a, request);
    FAILS(UNKNOWN, request_set_count, a, request, 1);
    FAILS(UNKNOWN, request_explain, a, request, &why);
    FAILS(UNKNOWN, request_plan_preemption, a, request, ids, 4, &count);
}

static void a_runtime_queues_grants_and_rejections(void) {
    fairlot_allocator *deferred;
    fairlot_queue *queue;
    fairlot_result result;
    fairlot_placement made;
    int64_t rows[2] = {0, -1};
    agent("n1", "cpus(eng):2;ports:[80-89]", "zone:a");
    OK(queue_open, a, framework, &queue);
    OK(allocator_open_deferred, a, &deferred);
    fairlot_request *request = REQUEST(.size = of("cpus:2"), .ports = 1, .count = 3,
                                       .unplaced = FAIRLOT_UNPLACED_REJECT, .terms.constraint = "notin,zone,db");
    OK(request_add, deferred, framework, "eng", request, &id);
    OK(allocator_wait, deferred, PATIENCE_NS, &result);
    CHECK(id == FAIRLOT_NO_ID && result.outcome.code == FAIRLOT_OK);
    OK(request_explain, deferred, result.id, &why);
    CHECK(why.left == 3 && why.fitting == 1);
    FAILS(INVALID, allocator_place, a, 1, &made);
    OK(runtime_pump, runtime, 0, &id);
    OK(queue_poll, queue, 1, events, rows, (fairlot_resources *[]){seen, seen}, 2, &count);
    CHECK(count == 2 && events[0].kind == FAIRLOT_EVENT_GRANT && events[0].details[0] == result.id);
    CHECK(events[0].flags == FAIRLOT_HOLDING_RESERVED && rows[0] == 2000 && rows[1] == -1);
    TEXT("cpus(eng):2;ports:[80-80]", catalogue_print, kinds, seen);
    CHECK(events[1].kind == FAIRLOT_EVENT_REJECTION && events[1].details[0] == 2);
    CHECK(counter(a, FAIRLOT_COUNTER_REJECTIONS) == 1);

    uint64_t urgent = ASK(.size = of("cpus:1"), .terms.priority = 1);
    OK(request_plan_preemption, a, urgent, ids, 4, &count);
    CHECK(count == 1 && ids[0] == events[0].subject);
    OK(runtime_shutdown, runtime);
    FAILS(CLOSED, request_explain, a, urgent, &why);
    fairlot_queue_free(queue), fairlot_allocator_free(deferred);
}

static void tasks_fit_an_offer(void) {
    fairlot_resources *offer = of("cpus:4.5;ports(eng):[80-89]"), *parts[] = {of(""), of("")};
    fairlot_task task = {.size = of("cpus:1"), .overhead = of("cpus:0.5"), .ports = 1};
    FAILS(INVALID, resources_fit_tasks, offer, "eng", &task, 2, parts, NULL, NULL, &count);
    OK(catalogue_find, kinds, "ports", &task.port_kind);
    FAILS(INVALID, resources_fit_tasks, offer, "eng", NULL, 2, parts, NULL, NULL, &count);
    FAILS(INVALID, resources_fit_tasks, offer, "eng", &task, 1, (fairlot_resources *[]){NULL}, NULL, NULL, &count);
    OK(resources_fit_tasks, offer, "ops", &task, SIZE_MAX, NULL, NULL, NULL, &count);
    CHECK(count == 0);
    OK(resources_fit_tasks, offer, "eng", &task, SIZE_MAX, NULL, NULL, NULL, &count);
    CHECK(count == 4);
    OK(resources_fit_tasks, offer, "eng", &task, 2, parts, seen, offer, &count);
    TEXT("cpus:1;ports(eng):[81-81]", catalogue_print, kinds, parts[1]);
    TEXT("cpus:0.5", catalogue_print, kinds, seen);
    TEXT("cpus:2;ports(eng):[82-89]", catalogue_print, kinds, offer);
}

static void constraints_need_no_allocator(void) {
    const char *apart = "and(os=debian:notin,zone,db)", **zone = NAMES("zone");
    fairlot_tag_count near[] = {{"NODE", "db", 1}, {"zone", "self/db", 1}, {"zone", "db", 0}, {"zone", "a,b", 0}};
    OK(constraint_match, "os:debian,rhel;gen:2", "os:debian;gen:3", &answer);
    CHECK(answer == 1);
    OK(constraint_match, "gen:2", NULL, &answer);
    CHECK(answer == 0);
    FAILS(INVALID, constraint_match, NULL, "os:\xff", &answer);
    TEXT("notin,zone,db", constraint_check, "NOTIN,zone,self/db", zone, 1);
    FAILS(INVALID, constraint_check, apart, NULL, 0, NULL, 0, &count);
    FAILS(BUFFER_TOO_SMALL, constraint_check, apart, zone, 1, NULL, 0, &count);
    OK(constraint_holds, apart, zone, 1, "os:debian", near, 1, &answer);
    CHECK(answer == 1);
    OK(constraint_holds, apart, zone, 1, "os:debian", near, 2, &answer);
    CHECK(answer == 0);
    FAILS(INVALID, constraint_holds, apart, zone, 1, NULL, near, 3, &answer);
    FAILS(INVALID, constraint_holds, apart, zone, 1, NULL, near + 3, 1, &answer);
    FAILS(INVALID, constraint_holds, NULL, zone, 1, NULL, NULL, 0, &answer);
}

static void patience_sets_the_deadline(void) {
    uint64_t lease;
    OK(lease_adopt, a, framework, "eng", agent("n1", "cpus:2", NULL), of("cpus:1"), &lease);
    ASK(.size = of("cpus:2")), place(SIZE_MAX, 0, 0);
    OK(allocator_get_next_deadline, a, &id);
    CHECK(id == 50);
}

enum Sort { DIRECT, SHARED };

static void run(void (*test)(void), enum Sort sort, uint64_t patience_ns) {
    fairlot_options options = {
        .struct_size = sizeof options, .patience_ns = patience_ns, .scopes = NAMES("zone"), .scope_count = 1};
    if (sort == SHARED) {
        OK(runtime_new, &options, NULL, &runtime);
        OK(runtime_open_allocator, runtime, &a);
    } else {
        OK(allocator_new, &options, &a);
    }
    OK(allocator_open_catalogue, a, &kinds);
    OK(framework_add, a, "hbase", NAMES("eng"), 1, 0, &framework);
    seen = of("");
    test();
    OK(allocator_audit, a);
    while (owned_count > 0) fairlot_resources_free(owned[--owned_count]);
    fairlot_catalogue_free(kinds), fairlot_allocator_free(a), fairlot_runtime_free(runtime);
    runtime = NULL;
}

int main(void) {
    run(priorities_counts_and_cancelling, DIRECT, 0);
    run(each_field_steers_placement, DIRECT, 0);
    run(a_lease_carries_its_terms, DIRECT, UINT64_MAX);
    run(a_waiting_request_is_explained_and_held_for, DIRECT, FAIRLOT_NO_PATIENCE);
    run(patience_sets_the_deadline, DIRECT, 50);
    run(a_framework_has_roles_tags_and_constraints, DIRECT, 0);
    run(a_runtime_queues_grants_and_rejections, SHARED, 0);
    for (enum Sort sort = DIRECT; sort <= SHARED; sort++) {
        run(a_report_counts_the_leases_that_have_started, sort, 0);
        run(misuse_changes_nothing, sort, 0);
    }
    run(tasks_fit_an_offer, DIRECT, 0);
    constraints_need_no_allocator();
}
