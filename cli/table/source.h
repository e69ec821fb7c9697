/* A file or standard input as a stream of UTF-8 text, whatever its compression and encoding. */
#ifndef LISSOM_CLI_TABLE_SOURCE_H
#define LISSOM_CLI_TABLE_SOURCE_H

#include "table/text.h"

#include <iconv.h>
#include <lissom/progress.h>
#include <zlib.h>

/* Text is read in pieces that stay in a core's cache while they are parsed. */
enum { PIECE_BYTES = 256 * 1024 };

typedef struct source {
    char *name;       /* for messages */
    size_t file_size; /* 0 when unknown */
    gzFile file;
    bool file_ended;
    bool converts;
    iconv_t converter;
    excerpt encoding;
    buffer raw;                /* read, not yet converted */
    buffer text;               /* converted, not yet taken */
    lissom_progress *progress; /* told of the bytes that are scanned; may be NULL */
} source;

/* Open the file and read its first piece. Call source_close even after a failure. */
lissom_status source_open(source *self, const char *path, const char *encoding,
                          lissom_error *error);
void source_close(source *self);

/* Read on until `text` holds at least `size` bytes, or the rest of the file. */
lissom_status source_fill(source *self, size_t size, lissom_error *error);

/* Whether `text` holds all that is left. */
bool source_ended(const source *self);

/* Whether text is UTF-8, the default: uchardet, given one or two accents in it, may name a code
 * page. */
bool is_utf8(buffer text);

#endif
