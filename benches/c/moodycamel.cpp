// moodycamel's ConcurrentQueue, by the method of benches/budgets/queues.rs. It gets a producer token, the
// dequeue for a known producer, and bulk calls whose iterators write and read the records in place.
#pragma GCC diagnostic push
#ifndef __clang__
// GCC reports this inside the library once it is inlined, although it is a system header.
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#endif
#include <concurrentqueue.h>
#pragma GCC diagnostic pop
#include <sched.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

constexpr size_t CAPACITY = 256, LAP = 4096, OFFERS = 32 * LAP;

template <size_t KINDS> struct Record {
    uint64_t id, agent, role;
    uint32_t ports[2];
    int64_t scalars[KINDS];

    uint64_t digest() const { return id + agent + role + ports[0] + ports[1] + scalars[0] + scalars[1] + scalars[2]; }
};

// Yields copies of a record under ascending ids.
template <class R> struct Numberer {
    const R *record;
    uint64_t id;

    R operator*() const {
        R copy = *record;
        copy.id = id;
        return copy;
    }
    Numberer &operator++() { return ++id, *this; }
    Numberer operator++(int) { return {record, id++}; }
};

// Adds up the records that are assigned to it.
template <class R> struct Adder {
    uint64_t *sum;

    void operator=(const R &record) { *sum += record.digest(); }
    Adder &operator*() { return *this; }
    Adder &operator++() { return *this; }
    Adder operator++(int) { return *this; }
};

template <size_t BLOCK> struct Traits : moodycamel::ConcurrentQueueDefaultTraits {
    static const size_t BLOCK_SIZE = BLOCK;
};

// Binds this thread to the first or second processor that the process may use.
static void pin(int rank) {
    static const cpu_set_t allowed = [] {
        cpu_set_t set;
        sched_getaffinity(0, sizeof set, &set);
        return set;
    }();
    cpu_set_t only;
    CPU_ZERO(&only);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &allowed) && rank-- == 0) CPU_SET(cpu, &only);
    if (sched_setaffinity(0, sizeof only, &only) != 0) std::abort();
}

static void back_off(unsigned failures) {
    if (failures >= 2000) return std::this_thread::sleep_for(std::chrono::microseconds(20));
#ifdef __x86_64__
    for (int spin = 0; spin < 4; spin++) __builtin_ia32_pause();
#endif
}

// Takes steps until all offers have moved, and returns the nanoseconds an offer of the median lap.
template <class Step> double median_lap(Step step) {
    std::vector<double> laps;
    laps.reserve(OFFERS / LAP);
    for (size_t moved = 0; moved < OFFERS;) {
        auto start = std::chrono::steady_clock::now();
        size_t first = moved, count;
        for (; moved < std::min(OFFERS, first + LAP); moved += count)
            for (unsigned failures = 1; (count = step(moved)) == 0; failures++) back_off(failures);
        std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
        laps.push_back(time.count() / (moved - first));
    }
    std::sort(laps.begin(), laps.end());
    return laps[laps.size() / 2];
}

template <size_t KINDS, size_t BLOCK> void trial(const char *width, size_t batch) {
    using R = Record<KINDS>;
    R record{0, 1, 1, {31000, 32000}, {32000, 131072000, 500000000}};
    const R *volatile source = &record;
    moodycamel::ConcurrentQueue<R, Traits<BLOCK>> queue(CAPACITY);
    moodycamel::ProducerToken token(queue);

    std::thread consumer([&, batch] {
        pin(1);
        alignas(128) uint64_t sum = 0;
        double lap =
            median_lap([&](size_t) { return queue.try_dequeue_bulk_from_producer(token, Adder<R>{&sum}, batch); });
        if (sum != OFFERS * record.digest() + OFFERS * (OFFERS - 1) / 2) {
            std::fputs("moodycamel changed or lost an offer\n", stderr);
            std::abort();
        }
        std::printf("moodycamel/%s/%zu, in blocks of %zu\t%f\n", width, batch, BLOCK, lap);
    });
    median_lap([&](size_t next) { return queue.try_enqueue_bulk(token, Numberer<R>{source, next}, batch) ? batch : 0; });
    consumer.join();
}

template <size_t KINDS> void trials(const char *width) {
    for (size_t batch : {1, 16, 32, 64, 128, 256}) {
        trial<KINDS, 32>(width, batch);
        trial<KINDS, 64>(width, batch);
        trial<KINDS, 128>(width, batch);
    }
}

int main() {
    pin(0);
    trials<4>("narrow");
    trials<16>("wide");
}
