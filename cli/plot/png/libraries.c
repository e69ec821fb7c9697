#include "plot/png/libraries.h"

#include <dlfcn.h>
#include <string.h>

library_functions libraries;

typedef struct wanted_function {
    const char *name;
    void *member;
} wanted_function;

static bool open_library(const char *file, const wanted_function *wanted)
{
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    void *found = library;
    for (; found && wanted->name; wanted++) {
        found = dlsym(library, wanted->name);
        memcpy(wanted->member, &found, sizeof found);
    }
    return found != NULL;
}

#define WANTED(name) {#name, &libraries.name},

bool libraries_open(void)
{
    return open_library("libisal.so.2", (wanted_function[]){ISAL_FUNCTIONS(WANTED){0}}) &&
           open_library("libexpat.so.1", (wanted_function[]){EXPAT_FUNCTIONS(WANTED){0}}) &&
           open_library("libpangocairo-1.0.so.0", (wanted_function[]){PANGO_FUNCTIONS(WANTED){0}});
}
