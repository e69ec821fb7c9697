/*
 * gnuplot takes longer to start than most fits do, so it starts first and waits for its script on a
 * pipe. A thread reads the drawing from another pipe as it comes, so neither can fill and block.
 * The picture reaches the disk through our own writes: gnuplot does not report a full disk.
 */
#include "plot/gnuplot.h"

#include "failure.h"
#include "temporary.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { READ_END, WRITE_END };

/* Room for a whole script, which can then be written before gnuplot is ready to read it. */
enum { PIPE_BYTES = 1 << 20 };

static lissom_status cannot_run(int cause, lissom_error *error)
{
    if (cause == ENOENT) {
        return FAIL(error, LISSOM_ERROR_DATA,
                    "plots need gnuplot, which is not on the PATH (on Debian: apt install "
                    "gnuplot-nox)");
    }
    return FAIL(error, LISSOM_ERROR_DATA, "cannot run gnuplot: %s", strerror(cause));
}

/* NULL, with errno set and the descriptor closed, on failure. */
static FILE *as_stream(int descriptor, const char *mode)
{
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, mode);
    if (!stream && descriptor >= 0) {
        close(descriptor);
    }
    return stream;
}

static void close_stream(FILE **stream)
{
    if (*stream) {
        fclose(*stream);
        *stream = NULL;
    }
}

static bool open_pipe(FILE **read_end, FILE **write_end)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return false;
    }
    fcntl(ends[WRITE_END], F_SETPIPE_SZ, PIPE_BYTES); /* If refused, it is only slower. */
    *read_end = as_stream(ends[READ_END], "r");
    *write_end = as_stream(ends[WRITE_END], "w");
    return *read_end && *write_end;
}

/*
 * Returns 0 or an errno value. In a group of its own, gnuplot gets no Ctrl-C that we ignore, and
 * can be killed along with any script that wraps it.
 */
static int spawn(FILE *const streams[3], pid_t *child)
{
    char program[] = "gnuplot";
    char without_startup_files[] = "--default-settings";
    char script[] = "/dev/stdin"; /* Unless it is named, gnuplot reads it a byte at a time. */
    char *words[] = {program, without_startup_files, script, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE); /* It ends gnuplot if we are killed outright. */
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);
    posix_spawn_file_actions_init(&actions);
    signal(SIGCHLD, SIG_DFL); /* Inherited as ignored, it would discard the child's status. */
    int cause = 0;
    for (int standard = 0; standard < 3 && !cause; standard++) {
        cause = posix_spawn_file_actions_adddup2(&actions, fileno(streams[standard]), standard);
    }
    if (!cause) {
        interrupts_hold();
        cause = posix_spawnp(child, program, &actions, &attributes, words, environ);
        interrupts_kill(cause ? 0 : *child);
        interrupts_release();
    }
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return cause;
}

bool gnuplot_copy(int drawing, size_t threads, FILE *bytes)
{
    (void)threads;
    char piece[1 << 16];
    ssize_t length = 0;
    while ((length = read(drawing, piece, sizeof piece)) > 0) {
        if (bytes) {
            fwrite(piece, 1, (size_t)length, bytes);
        }
    }
    return length == 0;
}

static void *read_drawing(void *context)
{
    gnuplot *self = context;
    FILE *bytes = open_memstream(&self->drawn.bytes, &self->drawn.length);
    const bool whole =
        bytes && self->read(fileno(self->drawing), self->threads, bytes) && !ferror(bytes);
    self->unreadable = (bytes && fclose(bytes) != 0) || !whole;
    gnuplot_copy(fileno(self->drawing), 1, NULL); /* so that gnuplot can come to its own end */
    return NULL;
}

void gnuplot_start(gnuplot *self, gnuplot_reader read, size_t threads)
{
    FILE *input = NULL, *output = NULL;
    const bool opened = open_pipe(&input, &self->script) && open_pipe(&self->drawing, &output) &&
                        (self->messages = as_stream(memfd_create("messages", MFD_CLOEXEC), "r"));
    int cause = opened ? spawn((FILE *[]){input, output, self->messages}, &self->child) : errno;
    close_stream(&input);
    close_stream(&output);
    if (!cause) {
        __fsetlocking(self->script, FSETLOCKING_BYCALLER);
        self->read = read;
        self->threads = threads;
        cause = pthread_create(&self->reading, NULL, read_drawing, self);
        self->is_reading = !cause;
    }
    if (cause) {
        gnuplot_stop(self);
        self->cause = cause;
    }
}

lissom_status gnuplot_check(const gnuplot *self, lissom_error *error)
{
    return self->script ? LISSOM_OK : cannot_run(self->cause, error);
}

/* Wait for the reader and the child. Returns how that ended, as waitpid tells it. */
static int await(gnuplot *self)
{
    int ending = 0;
    close_stream(&self->script);
    if (self->is_reading) {
        pthread_join(self->reading, NULL);
        self->is_reading = false;
    }
    if (self->child) {
        interrupts_kill(0); /* Its number may soon be another's. */
        waitpid(self->child, &ending, 0);
        self->child = 0;
    }
    return ending;
}

/* gnuplot gives the cause on the last line of its messages. */
static lissom_status explain(int messages, int ending, lissom_error *error)
{
    if (WIFSIGNALED(ending)) {
        return FAIL(error, LISSOM_ERROR_DATA, "gnuplot failed: %s", strsignal(WTERMSIG(ending)));
    }
    char tail[400] = {0};
    const off_t start = lseek(messages, 0, SEEK_END) - (off_t)(sizeof tail - 1);
    ssize_t length = pread(messages, tail, sizeof tail - 1, start > 0 ? start : 0);
    while (length > 0 && isspace((unsigned char)tail[length - 1])) {
        tail[--length] = '\0';
    }
    const char *last_break = strrchr(tail, '\n');
    const char *line = last_break ? last_break + 1 : tail;
    return FAIL(error, LISSOM_ERROR_DATA, "gnuplot failed: %s",
                length > 0 ? line + strspn(line, " \t") : "it gave no picture and no reason");
}

lissom_status gnuplot_finish(gnuplot *self, picture *drawn, lissom_error *error)
{
    const int ending = await(self);
    if (ending == 0 && self->unreadable) {
        return FAIL_MEMORY(error);
    }
    if (ending != 0 || self->drawn.length == 0) {
        return explain(fileno(self->messages), ending, error);
    }
    *drawn = self->drawn;
    self->drawn = (picture){0};
    return LISSOM_OK;
}

void gnuplot_stop(gnuplot *self)
{
    if (self->child) {
        kill(-self->child, SIGKILL);
    }
    await(self);
    close_stream(&self->drawing);
    close_stream(&self->messages);
    free(self->drawn.bytes);
    *self = (gnuplot){0};
}
