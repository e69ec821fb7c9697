/* The shortest decimal text that reads back as the same double. */
#ifndef LISSOM_CLI_SHORTEST_H
#define LISSOM_CLI_SHORTEST_H

#ifdef __cplusplus
extern "C" {
#endif

/* The length of "-2.2250738585072014e-308". */
enum { SHORTEST_MAX_LENGTH = 24 };

/* Write the text at `text`, with no terminator, and return its end. The locale has no say. */
char *shortest_write(char *text, double value);

#ifdef __cplusplus
}
#endif

#endif
