/* A temporary file with no name, which so vanishes however the command ends. */
#ifndef LISSOM_CLI_TABLE_SPOOL_H
#define LISSOM_CLI_TABLE_SPOOL_H

#include <stdbool.h>
#include <stddef.h>

/* Starts as all zeros; the first write creates the file. */
typedef struct spool {
    bool is_open;
    int descriptor;
    size_t size;
} spool;

/* TMPDIR, or else /tmp. */
const char *spool_folder(void);

/* These give 0 or an errno. Threads may read at once. */
int spool_write(spool *self, size_t at, const void *bytes, size_t size);
int spool_read(const spool *self, size_t at, void *bytes, size_t size);
void spool_close(spool *self);

#endif
