/* Following long work, showing it as a bar, and stopping it. */
#ifndef LISSOM_PROGRESS_H
#define LISSOM_PROGRESS_H

#include <lissom/options.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * How far a piece of work has come, and whether it is to stop. Its clock starts when it is created.
 * Any thread may use it while the work goes on.
 */
typedef struct lissom_progress lissom_progress;

LISSOM_API lissom_status lissom_progress_create(lissom_progress **progress, lissom_error *error);
LISSOM_API void lissom_progress_free(lissom_progress *progress);

/** Calls that take these options report to `progress`, which must outlive them. NULL for none. */
LISSOM_API void lissom_options_set_progress(lissom_options *options, lissom_progress *progress);

/**
 * End the calls that report here, now or later, with LISSOM_ERROR_CANCELLED. All their threads
 * leave off within a fraction of a second. A signal handler may call this.
 */
LISSOM_API void lissom_progress_stop(lissom_progress *progress);

typedef void (*lissom_watcher)(lissom_progress *progress, void *context);

/**
 * Before the work: have `watcher` called during it, on the present thread alone and at most once in
 * so many seconds. It suits a host that can draw, or learn of an interrupt, on just one thread.
 */
LISSOM_API void lissom_progress_watch(lissom_progress *progress, lissom_watcher watcher,
                                      void *context, double seconds);

typedef struct lissom_progress_state {
    char step[48];  /**< "tuning" */
    double share;   /**< Of that step, from 0 to 1; NaN if its length is not known. */
    double seconds; /**< Since the progress was created. */
} lissom_progress_state;

LISSOM_API lissom_progress_state lissom_progress_read(lissom_progress *progress);

/** In place of a descriptor: a console that is no terminal, but obeys a carriage return. */
#define LISSOM_CONSOLE (-1)

/**
 * The text that draws the bar afresh, for the caller to write to `descriptor`. It is empty during
 * the first second, unless that is a terminal with this process in its foreground, and if the
 * environment has LISSOM_PROGRESS=0. One thread at a time draws; the text lasts until it next does.
 */
LISSOM_API const char *lissom_progress_draw(lissom_progress *progress, int descriptor);

/** The text that erases the bar; empty if none is showing. A signal handler may call this. */
LISSOM_API const char *lissom_progress_erase(lissom_progress *progress);

/**
 * Begin a step of the caller's own, such as reading a file, of `total` units; 0 if that is unknown.
 * Give the result to the next two. It is NULL within another such step, which alone is shown.
 * All three do nothing with NULL.
 */
LISSOM_API lissom_progress *lissom_progress_begin(lissom_progress *progress, const char *step,
                                                  size_t total);
LISSOM_API void lissom_progress_advance(lissom_progress *begun, size_t units);
LISSOM_API void lissom_progress_end(lissom_progress *begun);

#ifdef __cplusplus
}
#endif

#endif
