/* In a table that is written, a leading apostrophe keeps a spreadsheet from running a text. */
#ifndef LISSOM_CLI_TABLE_GUARD_H
#define LISSOM_CLI_TABLE_GUARD_H

#include <stdbool.h>
#include <string.h>

/* Whether it could be taken for a formula; -2.5 is none. */
static inline bool needs_guard(const char *text)
{
    const bool negative =
        text[0] == '-' && text[1] != '\0' && text[1 + strspn(text + 1, "0123456789.")] == '\0';
    return strspn(text, "=+-@\t\r") > 0 && !negative;
}

/* The text that is written so with its guard, or NULL. */
static inline const char *behind_guard(const char *written)
{
    return written[0] == '\'' && needs_guard(written + 1) ? written + 1 : NULL;
}

#endif
