#include "table/source.h"

#include "table/encoding.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static lissom_status open_file(source *self, const char *path, lissom_error *error)
{
    bool is_input = strcmp(path, "-") == 0;
    self->name = strdup(is_input ? "standard input" : path);
    if (self->name == NULL) {
        return TABLE_NO_MEMORY(error, path);
    }
    int descriptor =
        is_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return TABLE_BAD_DATA(error, self->name, 0, "cannot open it: %s", strerror(errno));
    }
    struct stat facts;
    if (fstat(descriptor, &facts) == 0 && S_ISREG(facts.st_mode)) {
        self->file_size = (size_t)facts.st_size;
    }
    /* zlib passes an uncompressed file through, straight into the caller's buffer. */
    self->file = gzdopen(descriptor, "rb");
    if (self->file == NULL) {
        close(descriptor);
        return TABLE_NO_MEMORY(error, self->name);
    }
    return LISSOM_OK;
}

static lissom_status read_bytes(source *self, buffer *into, size_t count, lissom_error *error)
{
    if (!buffer_reserve(into, into->size + count)) {
        return TABLE_NO_MEMORY(error, self->name);
    }
    size_t got = gzfread(into->bytes + into->size, 1, count, self->file);
    int cause = errno;
    into->size += got;
    self->file_ended = got < count;

    int code = Z_OK;
    gzerror(self->file, &code);
    switch (code) {
    case Z_OK:
        return LISSOM_OK;
    case Z_MEM_ERROR:
        return TABLE_NO_MEMORY(error, self->name);
    case Z_ERRNO:
        return TABLE_BAD_DATA(error, self->name, 0, "cannot read it: %s", strerror(cause));
    default:
        return TABLE_BAD_DATA(error, self->name, 0, "the gzip data is cut short or damaged");
    }
}

/* Move `raw` into `text`, but for a last character that is not yet whole. */
static lissom_status convert(source *self, lissom_error *error)
{
    enum { MAX_GROWTH = 4 };
    size_t left = self->raw.size;
    size_t room = MAX_GROWTH * left;
    if (!buffer_reserve(&self->text, self->text.size + room)) {
        return TABLE_NO_MEMORY(error, self->name);
    }
    char *from = self->raw.bytes;
    char *to = self->text.bytes + self->text.size;
    if (iconv(self->converter, &from, &left, &to, &room) == (size_t)-1 &&
        (errno != EINVAL || self->file_ended)) {
        return TABLE_BAD_DATA(error, self->name, 0,
                              "it is not valid %s text; name its encoding with --encoding",
                              self->encoding.text);
    }
    self->text.size = (size_t)(to - self->text.bytes);
    buffer_drop_to(&self->raw, from);
    return LISSOM_OK;
}

bool is_utf8(buffer text)
{
    if (span_is_ascii(buffer_span(&text))) {
        return true;
    }
    iconv_t checker = iconv_open("UTF-8", "UTF-8");
    if ((intptr_t)checker == -1) {
        return false;
    }
    int cause = E2BIG;
    while (cause == E2BIG) {
        char unused[4096];
        char *to = unused;
        size_t room = sizeof unused;
        cause = iconv(checker, &text.bytes, &text.size, &to, &room) == (size_t)-1 ? errno : 0;
    }
    iconv_close(checker);
    return cause != EILSEQ;
}

static lissom_status detect_encoding(source *self, lissom_error *error)
{
    if (!encoding_guess(self->text.bytes, self->text.size, self->encoding.text,
                        sizeof self->encoding.text)) {
        return TABLE_NO_MEMORY(error, self->name);
    }
    if (self->encoding.text[0] == '\0') {
        return TABLE_BAD_DATA(error, self->name, 0,
                              "it is not text in a known encoding; save it as CSV, or name "
                              "the encoding with --encoding");
    }
    return LISSOM_OK;
}

/* Treat what has been read, and all that follows, as text in `encoding`. */
static lissom_status start_converting(source *self, lissom_error *error)
{
    self->converter = iconv_open("UTF-8", self->encoding.text);
    if ((intptr_t)self->converter == -1) {
        return errno == ENOMEM
                   ? TABLE_NO_MEMORY(error, self->name)
                   : TABLE_BAD_DATA(error, self->name, 0,
                                    "the encoding '%s' is unknown; --encoding takes the names "
                                    "that 'iconv -l' lists",
                                    self->encoding.text);
    }
    self->converts = true;
    self->raw = self->text;
    self->text = (buffer){0};
    return convert(self, error);
}

lissom_status source_open(source *self, const char *path, const char *encoding, lissom_error *error)
{
    lissom_status status = open_file(self, path, error);
    if (status == LISSOM_OK) {
        status = read_bytes(self, &self->text, PIECE_BYTES, error);
    }
    if (status != LISSOM_OK) {
        return status;
    }
    span head = buffer_span(&self->text);
    if (span_take_prefix(&head, (const char *const[]){"PK\3\4", "\xd0\xcf\x11\xe0", NULL})) {
        return TABLE_BAD_DATA(error, self->name, 0,
                              "it is a workbook or an archive; save the table as CSV");
    }
    self->encoding = span_excerpt(span_of(encoding != NULL ? encoding : "UTF-8"));
    if (encoding == NULL && !is_utf8(self->text)) {
        status = detect_encoding(self, error);
    }
    if (status == LISSOM_OK && !span_matches(span_of(self->encoding.text), "UTF-8")) {
        status = start_converting(self, error);
    }
    if (status != LISSOM_OK) {
        return status;
    }
    head = buffer_span(&self->text);
    if (span_take_prefix(&head, (const char *const[]){"\ufeff", NULL})) {
        buffer_drop_to(&self->text, head.start);
    }
    if (self->text.size >= 2 && memchr(self->text.bytes, '\0', 2) != NULL) {
        return TABLE_BAD_DATA(error, self->name, 0,
                              "it starts with NUL bytes; if it is UTF-16 text, give "
                              "--encoding UTF-16LE or UTF-16BE");
    }
    return LISSOM_OK;
}

void source_close(source *self)
{
    if (self->file != NULL) {
        gzclose(self->file);
    }
    if (self->converts) {
        iconv_close(self->converter);
    }
    free(self->raw.bytes);
    free(self->text.bytes);
    free(self->name);
}

lissom_status source_fill(source *self, size_t size, lissom_error *error)
{
    lissom_status status = LISSOM_OK;
    while (status == LISSOM_OK && self->text.size < size && !self->file_ended) {
        buffer *into = self->converts ? &self->raw : &self->text;
        status = read_bytes(self, into, size - self->text.size, error);
        if (status == LISSOM_OK && self->converts) {
            status = convert(self, error);
        }
    }
    return status;
}

bool source_ended(const source *self)
{
    return self->file_ended;
}
