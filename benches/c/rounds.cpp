// Offer rounds through fairlot.hpp. rounds.h explains them.
#include "rounds.h"

#include <fairlot.hpp>

using namespace fairlot;
using namespace std::literals;

// Filling the buffers keeps the benchmark's own page faults out of the times.
static std::vector<OfferId> offers(MOST_AGENTS, OfferId{1});
static std::vector<LeaseId> leases(MOST_AGENTS * MOST_ROUNDS, LeaseId{1});
static Offers batch(BATCH, KINDS);

static void run_round(Allocator &allocator, const Resources &task, figures &times) {
    std::uint64_t sum = 0;
    offers.clear();

    double start = now_ns();
    for (std::size_t made = allocator.cycle().value(); offers.size() < made;) {
        allocator.poll(batch).value();
        for (Offer offer : batch) {
            offers.push_back(offer.id);
            sum += std::uint64_t(offer.framework) + std::uint64_t(offer.role) + std::uint64_t(offer.agent);
            for (unsigned kind = 0; kind < KINDS; kind++) sum += offer.amounts[ScalarKind(kind)];
        }
    }
    sink = sum;
    double offered = now_ns();
    for (OfferId offer : offers) allocator.accept_fitting(offer, {task}, leases).value();
    note_round(&times, start, offered, offers.size());
}

int main(int argc, char **argv) {
    open_workload(argc, argv);
    leases.clear();
    Options options;
    options.min_offer = min_offer;
    auto allocator = Allocator::create(options).value();
    auto catalogue = allocator.catalogue();

    figures times{};
    for (line next; next_line(&next);) {
        auto resources = [&] { return catalogue.parse(next.text).value(); };
        if (next.verb == "framework"sv) allocator.add_framework(next.name, {next.text}).value();
        else if (next.verb == "agent"sv) allocator.add_agent(next.name, resources()).value();
        else run_round(allocator, resources(), times);
    }
    double start = now_ns();
    for (LeaseId lease : leases) allocator.release(lease).value();
    times.release = (now_ns() - start) / leases.size();
    print_figures(argv[2], &times);
}
