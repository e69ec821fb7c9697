/* The progress bar as text, which each front end writes for itself. It needs no escape codes. */
#include "base/job.h"
#include "base/progress.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { STEP_LETTERS = 24, TRACK_LETTERS = 22, MARKER_LETTERS = 3 };
enum { ECHO_LETTERS = sizeof "^C" - 1 }; /* which a terminal adds to the line */

static const double QUIET_SECONDS = 1, MARKER_SPEED = 10;

/* How many letters the bar may take there: none where it is not welcome. */
static size_t room_in(int descriptor)
{
    const char *wish = getenv("LISSOM_PROGRESS");
    if (wish != NULL && strcmp(wish, "0") == 0) {
        return 0;
    }
    if (descriptor == LISSOM_CONSOLE) {
        return LSM_BAR_LETTERS;
    }
    struct winsize size;
    const pid_t foreground = tcgetpgrp(descriptor);
    if (ioctl(descriptor, TIOCGWINSZ, &size) != 0 || (foreground > 0 && foreground != getpgrp())) {
        return 0;
    }
    /* A line that wraps cannot be drawn over. A terminal that has no size gives 0. */
    const size_t columns = size.ws_col;
    return columns == 0 ? LSM_BAR_LETTERS
                        : lsm_min(LSM_BAR_LETTERS, columns - lsm_min(columns, ECHO_LETTERS + 1));
}

/* Filled up to the share; without one, a marker goes to and fro. */
static void write_track(const lissom_progress_state *state, char *track)
{
    memset(track, ' ', TRACK_LETTERS);
    if (isnan(state->share)) {
        const double way = TRACK_LETTERS - MARKER_LETTERS;
        const double place = fabs(fmod(MARKER_SPEED * state->seconds, 2 * way) - way);
        memset(track + (size_t)place, '-', MARKER_LETTERS);
    } else {
        memset(track, '#', (size_t)(state->share * TRACK_LETTERS));
    }
}

const char *lissom_progress_draw(lissom_progress *progress, int descriptor)
{
    const lissom_progress_state state = lissom_progress_read(progress);
    const size_t room = state.seconds < QUIET_SECONDS ? 0 : room_in(descriptor);
    if (room == 0) {
        return "";
    }
    char track[TRACK_LETTERS + 1] = "", share[16] = "", line[4 * LSM_BAR_LETTERS];
    const long seconds = (long)state.seconds;
    write_track(&state, track);
    if (!isnan(state.share)) {
        snprintf(share, sizeof share, "%d%%", (int)(100 * state.share));
    }
    /* A narrow terminal loses the track first. */
    snprintf(line, sizeof line, "%ld:%02ld %-*s %4s [%s]", seconds / 60, seconds % 60, STEP_LETTERS,
             state.step, share, track);
    snprintf(progress->drawing, sizeof progress->drawing, "\r%-*.*s", (int)room,
             (int)lsm_whole_letters(line, room), line);
    progress->letters_shown = room;
    return progress->drawing;
}

const char *lissom_progress_erase(lissom_progress *progress)
{
    const size_t shown = atomic_exchange(&progress->letters_shown, 0);
    if (shown == 0) {
        return "";
    }
    char *text = progress->erasure;
    text[0] = '\r';
    memset(text + 1, ' ', shown + ECHO_LETTERS);
    memcpy(text + 1 + shown + ECHO_LETTERS, "\r", sizeof "\r");
    return text;
}
