// The life of one agent and one framework. Each step starts where the one before it ended.
#include "check.h"

static fairlot_allocator *a;
static fairlot_catalogue *kinds;
static fairlot_resources *total, *task, *reserved, *seen;
static fairlot_holding offer;
static uint64_t agent, framework, id, ids[3];
static int64_t cpus;
static size_t count;

static size_t offers(void) {
    size_t made;
    OK(allocator_cycle, a, &made);
    OK(offer_poll, a, 1, &offer, &cpus, 1, &count);
    CHECK(count == made);
    return made;
}

static void expect_event(uint32_t kind, uint64_t subject) {
    fairlot_event event;
    OK(event_poll, a, &event, 1, &count);
    CHECK(count == 1 && event.kind == kind && event.subject == subject && event.agent == agent);
}

static void names(void) {
    OK(agent_find, a, "n1", &id);
    OK(agent_list, a, ids, 3, &count);
    CHECK(id == agent && count == 1 && ids[0] == agent);
    OK(framework_find, a, "spark", &id);
    OK(framework_list, a, ids, 3, &count);
    CHECK(id == framework && count == 1 && ids[0] == framework);
    TEXT("n1", agent_get_name, a, agent);
    TEXT("spark", framework_get_name, a, framework);
    OK(role_find, a, "eng/ci", &id);
    TEXT("eng/ci", role_get_path, a, id);
    TEXT("eng\neng/ci\n", role_list, a);
    OK(agent_set_attributes, a, agent, "rack:r2");
    TEXT("rack:r2", agent_get_attributes, a, agent);
}

static void answers(void) {
    const fairlot_resources *parts[] = {task, task, task};
    OK(agent_reserve, a, agent, reserved);
    CHECK(offers() == 1 && cpus == 8000 && offer.flags == FAIRLOT_HOLDING_RESERVED);
    OK(offer_get, a, offer.id, &offer, seen);
    TEXT("cpus:7;cpus(eng):1", catalogue_print, kinds, seen);
    OK(agent_list_offers, a, agent, ids, 1, &count);
    OK(framework_list_offers, a, framework, ids + 1, 1, &count);
    CHECK(ids[0] == offer.id && ids[1] == offer.id);
    FAILS(INSUFFICIENT, offer_accept, a, offer.id, parts, 3, 0, ids, 3, &count);
    OK(offer_accept_fitting, a, offer.id, parts, 3, 0, ids, 3, &count);
    CHECK(count == 2);
    OK(lease_release, a, ids[0]);
    OK(lease_get, a, ids[1], &offer, NULL);
    CHECK(offer.framework == framework);
    OK(agent_unreserve, a, agent, reserved);
    OK(agent_get_resources, a, agent, FAIRLOT_AGENT_FREE, seen);
    TEXT("cpus:5", catalogue_print, kinds, seen);
}

static void standings(void) {
    fairlot_bounds limit;
    fairlot_role_standing role;
    fairlot_agent_standing machine;
    fairlot_framework_standing client;
    fairlot_subscription subscription;
    fairlot_cluster_standing cluster;
    OK(catalogue_parse_bounds, kinds, "cpus:7", &limit);
    OK(role_set_quota, a, "eng", NULL, &limit);
    OK(role_set_weight, a, "eng", 2);
    OK(role_get_standing, a, "eng", &role);
    CHECK(role.share == 0.1875 && role.limit.thousandths[0] == 7000);
    CHECK(role.guarantee.thousandths[0] == FAIRLOT_UNBOUNDED);
    OK(agent_get_standing, a, agent, &machine);
    OK(framework_get_standing, a, framework, &client);
    OK(framework_list_subscriptions, a, framework, &subscription, 1, &count);
    OK(allocator_get_standing, a, &cluster);
    CHECK(machine.leases == 1 && client.leases == 1 && subscription.held.thousandths[0] == 3000);
    CHECK(cluster.holdings == 1 && cluster.free.thousandths[0] == 5000);
}

static void time_and_refusals(void) {
    CHECK(offers() == 1 && cpus == 4000);
    OK(offer_decline, a, offer.id, 50);
    OK(allocator_get_next_deadline, a, &id);
    CHECK(id == 50 && offers() == 0);
    OK(framework_revive, a, framework, "eng/ci");
    CHECK(offers() == 1);
    OK(allocator_set_time, a, 100);
    expect_event(FAIRLOT_EVENT_RESCINDED, offer.id);
    OK(allocator_get_time, a, &id);
    OK(framework_suppress, a, framework, NULL);
    CHECK(id == 100 && offers() == 0);
    OK(framework_revive, a, framework, NULL);
    OK(framework_set_takes_offers, a, framework, 0);
    CHECK(offers() == 0);
    OK(framework_set_takes_offers, a, framework, 1);
}

static void endings(void) {
    OK(allocator_cycle, a, &count);
    OK(agent_list_offers, a, agent, &id, 1, &count);
    OK(framework_set_active, a, framework, 0);
    OK(agent_set_active, a, agent, 0);
    CHECK(offers() == 0); // The one that was rescinded in the queue is left out.
    expect_event(FAIRLOT_EVENT_RESCINDED, id);
    OK(agent_update, a, agent, task);
    OK(lease_adopt, a, framework, "eng/ci", agent, task, &id);
    OK(agent_list_leases, a, agent, ids, 3, &count);
    OK(framework_list_leases, a, framework, ids, 3, &count);
    OK(allocator_audit, a);
    OK(agent_remove, a, agent);
    expect_event(FAIRLOT_EVENT_LOST, ids[0]);
    expect_event(FAIRLOT_EVENT_LOST, id);
    OK(framework_remove, a, framework);
}

int main(void) {
    OK(allocator_new, &(fairlot_options){.struct_size = sizeof(fairlot_options), .offer_timeout_ns = 100}, &a);
    OK(allocator_open_catalogue, a, &kinds);
    total = parse(kinds, "cpus:8"), task = parse(kinds, "cpus:3");
    reserved = parse(kinds, "cpus(eng):1"), seen = parse(kinds, "");
    OK(agent_add, a, "n1", total, "rack:r1", &agent);
    OK(framework_add, a, "spark", (const char *[]){"eng/ci"}, 1, 1, &framework);
    names();
    answers();
    standings();
    time_and_refusals();
    endings();
    fairlot_allocator_free(a);
    TEXT("cpus:8", catalogue_print, kinds, total); // The catalogue may outlive its allocator.
    fairlot_catalogue_free(kinds);
    fairlot_resources_free(total), fairlot_resources_free(task);
    fairlot_resources_free(reserved), fairlot_resources_free(seen);
}
