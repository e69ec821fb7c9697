/* Ctrl-C and the progress bar. */
#ifndef LISSOM_MEX_INTERRUPTS_H
#define LISSOM_MEX_INTERRUPTS_H

#include "call.h"

#include <signal.h>
#include <unistd.h>

static const double WATCH_SECONDS = 0.1;

/* The host would unwind through the library on Ctrl-C, so the signal is held until the end. */
static volatile sig_atomic_t interrupted;

/* Octave's own count of interrupts, which its window raises without a signal. MATLAB has none. */
extern volatile sig_atomic_t octave_interrupt_state __attribute__((weak));

static bool octave_is_interrupted(void)
{
    return &octave_interrupt_state != NULL && octave_interrupt_state > 0;
}

static void note_interrupt(int number)
{
    (void)number;
    interrupted = 1;
}

/* The bar goes past the host, so that neither evalc nor a diary keeps it. */
static void watch(lissom_progress *progress, void *context)
{
    (void)context;
    if (interrupted || octave_is_interrupted()) {
        lissom_progress_stop(progress);
    }
    fputs(lissom_progress_draw(progress, STDERR_FILENO), stderr);
}

#endif
