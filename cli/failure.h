/* Reporting a failure of the command in the same way as the library does. */
#ifndef LISSOM_CLI_FAILURE_H
#define LISSOM_CLI_FAILURE_H

#include <lissom/status.h>

/* Write the message, with no row at fault. */
__attribute__((format(printf, 2, 3))) void describe_failure(lissom_error *error, const char *format,
                                                            ...);

/* Write the message and yield `status`; a macro, so that static analysis sees the status. */
#define FAIL(error, status, ...) (describe_failure(error, __VA_ARGS__), (lissom_status)(status))
#define FAIL_MEMORY(error) FAIL(error, LISSOM_ERROR_MEMORY, "out of memory")

/* Put the place before a message that is already there: "place: message". */
void locate_failure(lissom_error *error, const char *place);

#endif
