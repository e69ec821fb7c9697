/* The progress bar on standard error. There is one for the process, as there is one terminal. */
#ifndef LISSOM_CLI_BAR_H
#define LISSOM_CLI_BAR_H

#include <lissom/progress.h>

/* What work reports to; NULL, and no bar, if standard error is no terminal. */
lissom_progress *bar_progress(void);

/* Call this before anything else is written to the terminal. A signal handler may. */
void bar_erase(void);

#endif
