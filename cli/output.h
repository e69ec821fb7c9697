/*
 * A destination that is written whole or not at all. A regular file is written under a temporary
 * name and takes its place on commit. Pipes, devices and open descriptors are written directly.
 */
#ifndef LISSOM_CLI_OUTPUT_H
#define LISSOM_CLI_OUTPUT_H

#include "temporary.h"

#include <lissom/status.h>
#include <stdio.h>
#include <sys/stat.h>

typedef struct output {
    const char *name; /* as messages name it; NULL for an output that is not wanted */
    FILE *standard;   /* stdout or stderr, when the path leads to one */
    char *target;     /* the absolute path to replace, links followed; NULL to write directly */
    bool exists;
    struct stat found;
    temporary *draft;
    bool abandoned; /* the reader closed the pipe, which is no failure */
} output;

/* Find where `path` ("-" is standard output) leads, and check that it can be written. */
lissom_status output_prepare(output *self, const char *path, lissom_error *error);
output output_standard(FILE *stream);

/* Whether writing would destroy an input ("-" is standard input), or mix with another output. */
bool output_overwrites(const output *self, const char *input);
bool output_collides(const output *self, const output *other);

/* Begin and end the writing. output_close reports any write that failed in between. */
lissom_status output_open(output *self, FILE **stream, lissom_error *error);
lissom_status output_close(output *self, FILE *stream, lissom_error *error);

/* Only a precious file keeps the file system's guard against a power cut, which takes time. */
lissom_status output_commit(output *self, bool precious, lissom_error *error);

/* Discard whatever is not committed. */
void output_free(output *self);

/* Whether two paths lead to one existing file. */
bool same_file(const char *path, const char *other);

#endif
