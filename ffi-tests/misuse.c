// Bad arguments get a status, and change nothing.
#include "check.h"

static void bad_options(void) {
    fairlot_allocator *a;
    struct { fairlot_options known; uint64_t later; } newer = {{.struct_size = sizeof newer}, 1};
    FAILS(INVALID, allocator_new, &(fairlot_options){.struct_size = 8}, &a);
    FAILS(INVALID, allocator_new, &newer.known, &a);
    newer.later = 0;
    OK(allocator_new, &newer.known, &a);
    fairlot_allocator_free(a);
    newer.known.fairness = 2;
    FAILS(INVALID, allocator_new, &newer.known, &a);
}

int main(void) {
    CHECK(fairlot_abi_version() == FAIRLOT_ABI_VERSION);
    bad_options();
    fairlot_allocator_free(NULL), fairlot_catalogue_free(NULL);
    fairlot_resources_free(NULL), fairlot_sorter_free(NULL);
    CHECK(fairlot_allocator_audit(NULL, NULL) == FAIRLOT_INVALID);

    fairlot_allocator *a;
    fairlot_catalogue *kinds;
    fairlot_holding offer;
    uint64_t agent, framework, leases[2];
    size_t count;
    char endless[FAIRLOT_MAX_NAME_BYTES + 1], small[2] = "x";
    memset(endless, 'x', sizeof endless);
    OK(allocator_new, NULL, &a);
    OK(allocator_open_catalogue, a, &kinds);
    fairlot_resources *total = parse(kinds, "cpus:1");
    FAILS(INVALID, resources_set_scalar, total, FAIRLOT_TYPE_RANGES, 1);
    FAILS(INVALID, agent_add, a, "n\xff", total, NULL, &agent);
    CHECK(strcmp(error.message, "`name` is not UTF-8 at byte 1") == 0);
    FAILS(LIMIT, agent_add, a, endless, total, NULL, &agent);
    FAILS(INVALID, agent_add, a, "n1", total, NULL, NULL);
    FAILS(INVALID, agent_add, a, "n1", total, NULL, (uint64_t *)((uintptr_t)leases + 1));
    OK(agent_add, a, "n1", total, NULL, &agent);
    FAILS(INVALID, agent_set_active, a, agent, 2);
    FAILS(INVALID, agent_get_resources, a, agent, 5, total);
    FAILS(BUFFER_TOO_SMALL, agent_get_name, a, agent, small, sizeof small, &count);
    CHECK(count == 2 && small[0] == 'x');
    FAILS(INVALID, framework_add, a, "f", (const char *[]){NULL}, 1, 1, &framework);
    OK(framework_add, a, "f", (const char *[]){"*"}, 1, 1, &framework);
    FAILS(UNKNOWN, agent_remove, a, framework);

    OK(allocator_cycle, a, &count);
    FAILS(LIMIT, offer_poll, a, 0, &offer, NULL, SIZE_MAX, &count);
    FAILS(INVALID, offer_poll, a, 1, &offer, NULL, 1, &count);
    OK(offer_poll, a, 0, NULL, NULL, 0, &count);
    OK(offer_poll, a, 0, &offer, NULL, 1, &count);
    CHECK(count == 1);
    FAILS(UNKNOWN, lease_release, a, offer.id);
    FAILS(INVALID, offer_accept, a, offer.id, (const fairlot_resources *[]){NULL}, 1, 0, leases, 2, &count);
    FAILS(BUFFER_TOO_SMALL, offer_accept, a, offer.id, NULL, 0, 0, NULL, 0, &count);
    OK(offer_accept, a, offer.id, NULL, 0, 0, leases, 2, &count);
    FAILS(UNKNOWN, offer_decline, a, offer.id, 0);
    OK(allocator_audit, a);
    fairlot_resources_free(total);
    fairlot_catalogue_free(kinds);
    fairlot_allocator_free(a);
}
