// Resources and a catalogue, with no allocator.
#include "check.h"

int main(void) {
    fairlot_catalogue *kinds;
    fairlot_kind cpus, ports, disks, found;
    OK(catalogue_new, &kinds);
    OK(catalogue_register, kinds, "cpus", FAIRLOT_TYPE_SCALAR, &cpus);
    OK(catalogue_register, kinds, "ports", FAIRLOT_TYPE_RANGES, &ports);
    OK(catalogue_register, kinds, "disks", FAIRLOT_TYPE_SET, &disks);
    OK(catalogue_find, kinds, "ports", &found);
    CHECK(found == ports);
    TEXT("disks", catalogue_get_name, kinds, disks);

    fairlot_resources *built, *parsed = parse(kinds, "ports:[80-90];cpus(web):2;cpus:0.5;disks:{sda}");
    uint32_t yes;
    OK(resources_new, &built);
    OK(resources_set_scalar, built, cpus, 500);
    OK(resources_add_scalar, built, cpus, "web", 2000);
    OK(resources_add_range, built, ports, NULL, 80, 90);
    OK(resources_add_item, built, disks, "*", "sda");
    OK(resources_equals, built, parsed, &yes);
    CHECK(yes);

    int64_t amount;
    fairlot_scalars sums;
    fairlot_range range;
    size_t count;
    OK(resources_get_scalar, built, cpus, "web", &amount);
    OK(resources_sum_scalars, built, &sums);
    OK(resources_list_ranges, built, ports, NULL, &range, 1, &count);
    CHECK(amount == 2000 && sums.thousandths[cpus] == 2500 && count == 1 && range.last == 90);
    TEXT("sda\n", resources_list_items, built, disks, NULL);
    TEXT("web\n", resources_list_roles, built);

    OK(resources_add, built, built);
    TEXT("cpus:1;cpus(web):4;disks:{sda};ports:[80-90]", catalogue_print, kinds, built);
    OK(resources_contains, parsed, built, &yes);
    CHECK(!yes);
    FAILS(INSUFFICIENT, resources_subtract, parsed, built);
    OK(resources_subtract, built, parsed);
    TEXT("cpus:0.5;cpus(web):2", catalogue_print, kinds, built);
    FAILS(INVALID, resources_take_ports, parsed, ports, NULL, 0, 1, parsed);
    OK(resources_take_ports, parsed, ports, (uint32_t[]){85}, 1, 2, built);
    OK(resources_assign, parsed, built);
    TEXT("ports:[80-81,85-85]", catalogue_print, kinds, parsed);
    OK(resources_clear, built);
    OK(resources_is_empty, built, &yes);
    CHECK(yes);

    fairlot_resources_free(built);
    fairlot_resources_free(parsed);
    fairlot_catalogue_free(kinds);
}
