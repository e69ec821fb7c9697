/* Running gnuplot as a child process, with no shell and no file on disk. */
#ifndef LISSOM_CLI_PLOT_GNUPLOT_H
#define LISSOM_CLI_PLOT_GNUPLOT_H

#include <lissom/status.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

typedef struct picture {
    char *bytes;
    size_t length;
} picture;

/* Turn what is read from the descriptor into the bytes of a picture; false if it cannot. */
typedef bool (*gnuplot_reader)(int drawing, size_t threads, FILE *bytes);

/* All zeros before its start and after its stop. It must not move in between. */
typedef struct gnuplot {
    FILE *script; /* NULL if it did not start */
    int cause;    /* the errno value in that case */
    pid_t child;
    FILE *drawing, *messages;
    gnuplot_reader read;
    size_t threads; /* that the reader may use; 0 for all */
    pthread_t reading;
    bool is_reading;
    atomic_bool unreadable; /* The reader has given up, perhaps before any script is written. */
    picture drawn;
} gnuplot;

/* Set gnuplot and the reader going, and return at once. A failure is told by gnuplot_check. */
void gnuplot_start(gnuplot *self, gnuplot_reader read, size_t threads);

/* Whether there is a script to write to. */
lissom_status gnuplot_check(const gnuplot *self, lissom_error *error);

/* End the script and collect the picture, whose bytes the caller frees. */
lissom_status gnuplot_finish(gnuplot *self, picture *drawn, lissom_error *error);

/* End whatever still runs, and free the rest. */
void gnuplot_stop(gnuplot *self);

/* The reader that takes the drawing as it is. */
bool gnuplot_copy(int drawing, size_t threads, FILE *bytes);

#endif
