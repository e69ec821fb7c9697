#include "model_file.h"

#include "dataset.h"
#include "failure.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { FIRST_BYTES = 64 * 1024 };

static lissom_status cannot_read(lissom_error *error)
{
    return errno == ENOMEM
               ? FAIL_MEMORY(error)
               : FAIL(error, LISSOM_ERROR_DATA, "cannot read the model: %s", strerror(errno));
}

static lissom_status too_large(lissom_error *error)
{
    return FAIL(error, LISSOM_ERROR_MODEL, "the model is larger than the limit of %d MiB",
                LISSOM_MAX_MODEL_BYTES >> 20);
}

/* A model opens with a brace, after any byte-order mark and space, and holds no zero byte. */
static bool may_be_model(const char *text, size_t length)
{
    const size_t first = strspn(text, "\xEF\xBB\xBF \t\r\n");
    return text[first] == '{' && strlen(text) == length;
}

/* It stops early at what is plainly no model, and leaves the library to say why. */
static lissom_status read_stream(FILE *stream, char **text, size_t *length, lissom_error *error)
{
    struct stat file;
    if (fstat(fileno(stream), &file) == 0 && file.st_size > LISSOM_MAX_MODEL_BYTES) {
        return too_large(error);
    }
    for (size_t size = FIRST_BYTES; *length <= LISSOM_MAX_MODEL_BYTES; size *= 2) {
        const size_t room = size < LISSOM_MAX_MODEL_BYTES ? size : LISSOM_MAX_MODEL_BYTES + 1;
        char *grown = realloc(*text, room + 1);
        if (grown == NULL) {
            return FAIL_MEMORY(error);
        }
        *text = grown;
        *length += fread(grown + *length, 1, room - *length, stream);
        grown[*length] = '\0';
        if (ferror(stream)) {
            return cannot_read(error);
        }
        if (*length < room || !may_be_model(grown, *length)) {
            return LISSOM_OK;
        }
    }
    return too_large(error);
}

/* Free `text`, also after a failure. */
static lissom_status read_file(const char *path, char **text, size_t *length, lissom_error *error)
{
    FILE *stream = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    *text = NULL;
    *length = 0;
    if (stream == NULL) {
        return cannot_read(error);
    }
    const lissom_status status = read_stream(stream, text, length, error);
    if (stream != stdin) {
        fclose(stream);
    }
    return status;
}

lissom_status model_file_load(const char *path, const lissom_options *options, lissom_model **model,
                              lissom_error *error)
{
    char *text = NULL;
    size_t length = 0;
    lissom_status status = read_file(path, &text, &length, error);
    if (!status) {
        status = lissom_model_load(text, length, options, model, error);
    }
    if (status) {
        locate_failure(error, input_name(path));
    }
    free(text);
    return status;
}
