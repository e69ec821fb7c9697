/*
 * Preloaded into the command, this fails allocation number FAILING_ALLOCATION, counted from 1 once
 * the program's libraries have started. With 0 it prints how many there were.
 */
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t nmemb, size_t size);
void *__libc_realloc(void *ptr, size_t size);

static long failing = -1;
static atomic_long made;

__attribute__((constructor)) static void start(void)
{
    const char *number = getenv("FAILING_ALLOCATION");
    failing = number != NULL ? strtol(number, NULL, 10) : -1;
}

__attribute__((destructor)) static void finish(void)
{
    if (failing == 0) {
        fprintf(stderr, "%ld\n", atomic_load(&made));
    }
}

static bool fails(void)
{
    if (failing < 0 || ++made != failing) {
        return false;
    }
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size)
{
    return fails() ? NULL : __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    return fails() ? NULL : __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    return fails() ? NULL : __libc_realloc(ptr, size);
}
