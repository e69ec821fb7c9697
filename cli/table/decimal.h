/* Decimal text to the nearest double, in any locale. */
#ifndef LISSOM_CLI_TABLE_DECIMAL_H
#define LISSOM_CLI_TABLE_DECIMAL_H

#ifdef __cplusplus
extern "C" {
#endif

/* Read a number such as -1.5e3, inf or nan, with `mark` as its point. Gives its end, or NULL. */
const char *decimal_parse(const char *start, const char *end, char mark, double *value);

#ifdef __cplusplus
}
#endif

#endif
