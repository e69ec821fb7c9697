/*
 * gnuplot's three streams are files in memory. No pipe can then fill and block, and the picture
 * reaches the disk through our own writes: gnuplot does not report a full disk.
 */
#include "plot/gnuplot.h"

#include "failure.h"

#include <ctype.h>
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static lissom_status cannot_run(int cause, lissom_error *error)
{
    if (cause == ENOENT) {
        return FAIL(error, LISSOM_ERROR_DATA,
                    "plots need gnuplot, which is not on the PATH (on Debian: apt install "
                    "gnuplot-nox)");
    }
    return FAIL(error, LISSOM_ERROR_DATA, "cannot run gnuplot: %s", strerror(cause));
}

lissom_status gnuplot_begin(FILE **script, lissom_error *error)
{
    const int descriptor = memfd_create("script", MFD_CLOEXEC);
    if (descriptor < 0) {
        return cannot_run(errno, error);
    }
    *script = fdopen(descriptor, "w");
    if (!*script) {
        close(descriptor);
        return FAIL_MEMORY(error);
    }
    return LISSOM_OK;
}

/*
 * Punctuation goes in octal, which gnuplot decodes only after it has looked for backquotes and
 * macros. After "\0" it reads three more digits. Other controls could command a terminal.
 */
void gnuplot_quote(FILE *script, const char *text)
{
    fputc('"', script);
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
        if (ispunct(*byte) || *byte == '\n') {
            fprintf(script, "\\0%03o", *byte);
        } else {
            fputc(iscntrl(*byte) ? ' ' : *byte, script);
        }
    }
    fputc('"', script);
}

/* Run gnuplot on these standard streams to its end. Returns 0 or an errno value. */
static int spawn_and_wait(const int streams[3], int *ending)
{
    char program[] = "gnuplot";
    char without_startup_files[] = "--default-settings";
    char script[] = "/dev/stdin"; /* Unless it is named, gnuplot reads it a byte at a time. */
    char *words[] = {program, without_startup_files, script, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGXFSZ); /* If it stayed ignored, a picture could be cut unnoticed. */
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_init(&actions);
    signal(SIGCHLD, SIG_DFL); /* Inherited as ignored, it would discard the child's status. */
    int cause = 0;
    for (int standard = 0; standard < 3 && !cause; standard++) {
        cause = posix_spawn_file_actions_adddup2(&actions, streams[standard], standard);
    }
    pid_t child = 0;
    if (!cause) {
        cause = posix_spawnp(&child, program, &actions, &attributes, words, environ);
    }
    if (!cause && waitpid(child, ending, 0) < 0) {
        cause = errno;
    }
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return cause;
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

lissom_status gnuplot_run(FILE *script, picture *drawn, lissom_error *error)
{
    const int image = memfd_create("picture", MFD_CLOEXEC);
    const int messages = memfd_create("messages", MFD_CLOEXEC);
    lissom_status status = LISSOM_OK;
    if (image < 0 || messages < 0 || ferror(script) || fflush(script) != 0 ||
        lseek(fileno(script), 0, SEEK_SET) != 0) {
        status = cannot_run(errno, error);
        goto out;
    }
    int ending = 0;
    const int cause = spawn_and_wait((const int[]){fileno(script), image, messages}, &ending);
    if (cause) {
        status = cannot_run(cause, error);
        goto out;
    }
    const off_t length = lseek(image, 0, SEEK_END);
    if (ending != 0 || length <= 0) {
        status = explain(messages, ending, error);
        goto out;
    }
    drawn->bytes = malloc((size_t)length);
    if (!drawn->bytes) {
        status = FAIL_MEMORY(error);
    } else if (pread(image, drawn->bytes, (size_t)length, 0) != length) {
        status = cannot_run(EIO, error);
    } else {
        drawn->length = (size_t)length;
    }
out:
    if (image >= 0) {
        close(image);
    }
    if (messages >= 0) {
        close(messages);
    }
    return status;
}
