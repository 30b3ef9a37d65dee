// It is compiled twice, with and without exceptions, and linked into one program.
#include "check.hpp"

#ifdef __cpp_exceptions
int main() {
    try {
        Catalogue().find("gpus").value();
    } catch (const Error &) {
        return 0;
    }
    return 1;
}
#else
void uses_the_same_members() { Catalogue().find("gpus").value(); }
#endif
