/* Running gnuplot as a child process, with no shell and no file on disk. */
#ifndef LISSOM_CLI_PLOT_GNUPLOT_H
#define LISSOM_CLI_PLOT_GNUPLOT_H

#include <lissom/status.h>
#include <stdio.h>

typedef struct picture {
    char *bytes;
    size_t length;
} picture;

/* An empty script to write to; the caller closes it. */
lissom_status gnuplot_begin(FILE **script, lissom_error *error);

/* Write `text` as a string that gnuplot shows as it is, and of which it runs nothing. */
void gnuplot_quote(FILE *script, const char *text);

/* Run the script and collect what it draws. */
lissom_status gnuplot_run(FILE *script, picture *drawn, lissom_error *error);

#endif
