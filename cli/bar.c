#include "bar.h"

#include "temporary.h"

#include <string.h>
#include <unistd.h>

static const double REDRAW_SECONDS = 0.1;

static lissom_progress *progress;

/* A bar that cannot be written is no failure of the work. */
static bool show(const char *text)
{
    return text[0] == '\0' || write(STDERR_FILENO, text, strlen(text)) > 0;
}

static void draw(lissom_progress *watched, void *context)
{
    (void)context;
    show(lissom_progress_draw(watched, STDERR_FILENO));
}

lissom_progress *bar_progress(void)
{
    if (!progress && isatty(STDERR_FILENO) && !lissom_progress_create(&progress, NULL)) {
        lissom_progress_watch(progress, draw, NULL, REDRAW_SECONDS);
        interrupts_catch(bar_erase);
    }
    return progress;
}

void bar_erase(void)
{
    if (progress) {
        show(lissom_progress_erase(progress));
    }
}
