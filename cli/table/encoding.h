/* Guessing a text's encoding. uchardet throws when memory runs out, which only C++ can catch. */
#ifndef LISSOM_CLI_TABLE_ENCODING_H
#define LISSOM_CLI_TABLE_ENCODING_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Write its iconv name, which is empty if there is no guess. False if memory ran out. */
bool encoding_guess(const char *bytes, size_t size, char *name, size_t room);

#ifdef __cplusplus
}
#endif

#endif
