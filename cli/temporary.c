#include "temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_TEMPORARIES = 8 };

struct temporary {
    atomic_bool exists;
    char path[PATH_MAX];
};

/* The handler's state. It may run on any thread, so a signal mask could not hold it back. */
static temporary temporaries[MOST_TEMPORARIES];
static atomic_bool held;
static atomic_int pending_signal;
static _Atomic pid_t doomed_group;
static void (*_Atomic also_tidy)(void);

static void on_interrupt(int number)
{
    pending_signal = number;
    if (held) {
        return;
    }
    for (size_t i = 0; i < MOST_TEMPORARIES; i++) {
        if (temporaries[i].exists) {
            unlink(temporaries[i].path);
        }
    }
    const pid_t group = doomed_group;
    if (group) {
        kill(-group, SIGKILL);
    }
    if (also_tidy) {
        also_tidy();
    }
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_interrupts(void)
{
    const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU};
    const struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction before;
        /* A signal that the caller ignores, as nohup does, stays ignored. */
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL) {
            sigaction(numbers[i], &action, NULL);
        }
    }
}

void interrupts_catch(void (*tidy)(void))
{
    also_tidy = tidy;
    catch_interrupts();
}

void interrupts_kill(pid_t group)
{
    doomed_group = group;
    catch_interrupts();
}

void interrupts_hold(void)
{
    held = true;
}

void interrupts_release(void)
{
    held = false;
    if (pending_signal) {
        on_interrupt(pending_signal);
    }
}

temporary *temporary_create(const char *target, int *descriptor)
{
    temporary *self = temporaries;
    while (self->exists) {
        if (++self == temporaries + MOST_TEMPORARIES) {
            errno = EMFILE;
            return NULL;
        }
    }
    const int folder_length = (int)(strrchr(target, '/') - target);
    if (snprintf(self->path, PATH_MAX, "%.*s/.lissom-XXXXXX", folder_length, target) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return NULL;
    }
    catch_interrupts();
    interrupts_hold();
    *descriptor = mkostemp(self->path, O_CLOEXEC);
    self->exists = *descriptor >= 0;
    interrupts_release();
    return self->exists ? self : NULL;
}

bool temporary_swap(temporary *self, const char *target)
{
    struct stat old;
    if (lstat(target, &old) != 0 || !S_ISREG(old.st_mode) ||
        renameat2(AT_FDCWD, self->path, AT_FDCWD, target, RENAME_EXCHANGE) != 0) {
        return temporary_rename(self, target);
    }
    temporary_remove(self);
    return true;
}

bool temporary_rename(temporary *self, const char *target)
{
    self->exists = rename(self->path, target) != 0;
    return !self->exists;
}

void temporary_remove(temporary *self)
{
    if (self) {
        unlink(self->path);
        self->exists = false;
    }
}
