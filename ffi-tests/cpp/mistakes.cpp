// Each line that ends in a comment must draw an error from the compiler.
#include <fairlot.hpp>

using namespace fairlot;

bool mistakes(Allocator &direct, SharedAllocator &shared, OfferId offer) {
    direct.decline(offer);                      // The result is dropped.
    direct.accept(offer);                       // So is this one.
    direct.release(offer).value();              // An offer is no lease.
    shared.cycle().value();                     // The runtime runs the cycles.
    Allocator copy = direct;                    // An owner is not copied.
    return has_ports({}, {}, 1) && copy.raw();  // Success, or the answer?
}
