/* Stopping long work from another thread, or from a signal handler. */
#ifndef LISSOM_STOP_H
#define LISSOM_STOP_H

#include <lissom/options.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Calls that take these options end with LISSOM_ERROR_CANCELLED soon after *flag becomes non-zero.
 * The flag is read atomically, and must outlive those calls. It replaces the progress callback, and
 * suits an interpreter for which each callback would mean waiting for a lock.
 */
LISSOM_API void lissom_options_set_stop_flag(lissom_options *options, int *flag);

#ifdef __cplusplus
}
#endif

#endif
