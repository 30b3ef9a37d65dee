// Two frameworks share one machine, each launching a task from every offer until it is full.
#include <fairlot.hpp>
#include <iostream>

int main() {
    auto allocator = fairlot::Allocator::create().value();
    auto catalogue = allocator.catalogue();
    auto task = catalogue.parse("cpus:2;mem:4096").value();
    allocator.add_agent("n1", catalogue.parse("cpus:8;mem:16384").value()).value();
    allocator.add_framework("spark", {"analytics"}).value();
    allocator.add_framework("nginx", {"web"}).value();

    fairlot::Offers offers;
    while (allocator.cycle().value() > 0) {
        while (allocator.poll(offers).value() > 0) {  // A cycle can make more than one batch holds.
            for (fairlot::Offer offer : offers) {
                allocator.accept(offer.id, task).value();
                std::cout << allocator.name(offer.framework).value() << " launches a task\n";
            }
        }
    }
}
