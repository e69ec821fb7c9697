#include "table/encoding.h"

#include <cerrno>
#include <cstdio>
#include <memory>
#include <new>
#include <uchardet.h>

bool encoding_guess(const char *bytes, size_t size, char *name, size_t room)
try {
    const std::unique_ptr<uchardet, void (*)(uchardet_t)> detector(uchardet_new(), uchardet_delete);
    errno = 0;
    if (uchardet_handle_data(detector.get(), bytes, size) != 0) {
        return false;
    }
    uchardet_data_end(detector.get());
    std::snprintf(name, room, "%s", uchardet_get_charset(detector.get()));
    /* It passes over some failed allocations, and then guesses on less evidence. */
    return errno != ENOMEM;
} catch (const std::bad_alloc &) {
    return false;
}
