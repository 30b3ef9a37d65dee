// The sorter, the one-call sort and port partitioning.
#include "check.h"

static void sorter_follows_charges(void) {
    fairlot_sorter *sorter;
    uint64_t a, b, client, order[2];
    int64_t task[] = {3, 1}, held[2];
    size_t count;
    double share;
    OK(sorter_new, 2, &sorter);
    FAILS(UNKNOWN, sorter_charge_poorest, sorter, task, 2, &client);
    OK(sorter_set_totals, sorter, (int64_t[]){12, 18}, 2);
    OK(sorter_add, sorter, "a", &a);
    OK(sorter_add, sorter, "b", &b);
    OK(sorter_charge, sorter, a, task, 2);
    OK(sorter_charge_poorest, sorter, task, 2, &client);
    OK(sorter_set_weight, sorter, "b", 2);
    OK(sorter_list_order, sorter, order, 2, &count);
    OK(sorter_get_share, sorter, b, &share);
    CHECK(client == b && count == 2 && order[0] == b && order[1] == a && share == 0.125);
    OK(sorter_credit, sorter, a, (int64_t[]){2, 0}, 2);
    OK(sorter_get_held, sorter, a, held, 2, &count);
    OK(sorter_set_active, sorter, a, 0);
    OK(sorter_find, sorter, "b", &client);
    CHECK(held[0] == 1 && client == b);
    TEXT("b", sorter_get_path, sorter, b);
    OK(sorter_remove, sorter, b);
    OK(sorter_get_poorest, sorter, &client);
    CHECK(client == FAIRLOT_NO_ID);
    fairlot_sorter_free(sorter);
}

static void sort_breaks_ties_by_charges(void) {
    int64_t totals[] = {9, 18}, held[] = {3, 12, 6, 2, 1, 1};
    uint32_t order[3];
    OK(drf_sort, totals, 2, held, 3, NULL, (uint64_t[]){3, 2, 1}, order);
    CHECK(order[0] == 2 && order[1] == 1 && order[2] == 0);
    FAILS(INVALID, drf_sort, totals, 2, held, 3, NULL, NULL, (uint32_t *)held);
    FAILS(LIMIT, drf_sort, totals, 2, held, SIZE_MAX, NULL, NULL, order);
}

static void ports_are_split(void) {
    fairlot_port_range range = {80, 90, 7}, taken[2], left[2];
    fairlot_port_counts counts;
    uint32_t exact = 85, yes;
    OK(ports_check, &range, 1, &exact, 1, 11, &yes);
    OK(ports_take, &range, 1, &exact, 1, 2, taken, 2, left, 2, &counts);
    CHECK(!yes && counts.taken == 2 && taken[0].last == 81 && left[1].first == 86 && left[1].role == 7);
    FAILS(BUFFER_TOO_SMALL, ports_take, &range, 1, &exact, 1, 2, taken, 1, left, 2, &counts);
    FAILS(INVALID, ports_take, &range, 1, &exact, 1, 2, taken, 2, taken + 1, 1, &counts);
    FAILS(INVALID, ports_take, &range, 1, NULL, 0, 2, taken, 2, &range, 1, &counts);
}

int main(void) {
    sorter_follows_charges();
    sort_breaks_ties_by_charges();
    ports_are_split();
}
