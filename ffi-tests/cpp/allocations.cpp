// Warm offer rounds allocate nothing, in C++ or in Rust. It is linked statically, with `--wrap` for malloc.
#include "check.hpp"

static std::size_t allocations;

extern "C" {
void *__real_malloc(std::size_t), *__real_calloc(std::size_t, std::size_t);
void *__real_realloc(void *, std::size_t);
void *__wrap_malloc(std::size_t size) { return allocations++, __real_malloc(size); }
void *__wrap_calloc(std::size_t count, std::size_t size) { return allocations++, __real_calloc(count, size); }
void *__wrap_realloc(void *block, std::size_t size) { return allocations++, __real_realloc(block, size); }
}

constexpr int warm_up = 10, rounds = 100;

template <class Work>
static std::size_t allocations_of(Work work) {
    std::size_t before = allocations;
    work();
    return allocations - before;
}

/// Adds a framework and three agents, and gives a task.
static Resources populate(BasicAllocator &allocator) {
    Texts text{allocator.catalogue()};
    OK(allocator.add_framework("spark", {"eng"}));
    for (auto name : {"n1", "n2", "n3"}) OK(allocator.add_agent(name, text("cpus:8;ports:[80-89]")));
    return text("cpus:2;ports:[80]");
}

static void direct_rounds() {
    auto allocator = Allocator::create().value();
    Resources task = populate(allocator);
    Offers offers;
    std::vector<LeaseId> leases;
    for (int round = 0; round < rounds; round++) {
        std::size_t count = allocations_of([&] {
            CHECK(allocator.cycle().value() == 3 && allocator.poll(offers).value() == 3);
            OK(allocator.accept(offers[0].id, {task}, leases));
            leases.push_back(allocator.accept(offers[1].id, task).value());
            OK(allocator.decline(offers[2].id));
            for (LeaseId lease : leases) OK(allocator.release(lease));
            leases.clear();
        });
        CHECK(round < warm_up || count == 0);
    }
}

static void rounds_on_a_runtime() {
    auto runtime = Runtime::create().value();
    auto allocator = runtime.allocator();
    Resources task = populate(allocator);
    auto queue = allocator.open_queue(allocator.find_framework("spark").value()).value();
    Events events;
    for (int round = 0; round < rounds; round++) {
        OK(runtime.pump(0s));
        std::size_t count = allocations_of([&] {
            CHECK(queue.poll(events).value() >= 3);
            for (Event event : events) {
                if (event.kind == EventKind::Lease) OK(allocator.release(event.lease));
                else OK(allocator.accept(event.offer, {}, 0s));
            }
        });
        CHECK(round < warm_up || count == 0);
    }
}

int main() {
    CHECK(allocations_of([] { Resources in_rust; }) > 0 && allocations_of([] { Offers in_cpp; }) > 0);
    direct_rounds();
    rounds_on_a_runtime();
}
