#include "table/record.h"

#include <stdlib.h>
#include <string.h>

static const char *find_line_end(const char *at, const char *end)
{
    while (at < end && !is_line_end(*at)) {
        at++;
    }
    return at;
}

static record record_up_to(span text, const char *end, size_t lines)
{
    record found = {{text.start, end}, skip_line_end(end, text.end), lines, RECORD_SOUND};
    if (span_size(found.text) > MAX_RECORD_BYTES) {
        found.fault = RECORD_TOO_LONG;
    }
    return found;
}

record record_first_line(span text)
{
    return record_up_to(text, find_line_end(text.start, text.end), 1);
}

bool record_is_comment(span text)
{
    if (span_size(text) > 0 && text.start[0] == '#') {
        return span_size(text) == 1 || text.start[1] == ' ' || is_line_end(text.start[1]);
    }
    return span_size(text) >= 3 && memcmp(text.start, "```", 3) == 0;
}

static bool separates(char c, char separator)
{
    return separator == BLANKS ? is_blank(c) : c == separator;
}

static const char *skip_padding(const char *at, const char *end, char separator)
{
    while (at < end && is_blank(*at) && !separates(*at, separator)) {
        at++;
    }
    return at;
}

/* Just past the quote that closes the cell opened at `at`, or NULL. Counts the line breaks. */
static const char *skip_quoted(const char *at, const char *end, size_t *lines)
{
    for (at++; at < end; at++) {
        if (*at == '"') {
            if (at + 1 == end || at[1] != '"') {
                return at + 1;
            }
            at++;
        } else if (*at == '\r' || (*at == '\n' && at[-1] != '\r')) {
            ++*lines;
        }
    }
    return NULL;
}

/* As record_first; `unclosed` tells whether more text might mend a bad quote. */
static record scan_record(span text, char separator, bool *unclosed)
{
    if (record_is_comment(text)) {
        return record_first_line(text);
    }
    size_t lines = 1;
    for (const char *at = text.start;; at++) {
        at = skip_padding(at, text.end, separator);
        /* Only a quote that starts a cell opens one: 5" is five inches. */
        bool quoted = at < text.end && *at == '"';
        if (quoted) {
            at = skip_quoted(at, text.end, &lines);
            *unclosed = at == NULL;
            if (*unclosed) {
                break;
            }
            at = skip_padding(at, text.end, separator);
        }
        const char *rest = at;
        while (at < text.end && !is_line_end(*at) && !separates(*at, separator)) {
            at++;
        }
        if (quoted && at != rest) {
            break;
        }
        if (at == text.end || is_line_end(*at)) {
            return record_up_to(text, at, lines);
        }
    }
    record found = record_first_line(text);
    found.fault = RECORD_BAD_QUOTE;
    return found;
}

record record_first(span text, char separator)
{
    bool unclosed = false;
    return scan_record(text, separator, &unclosed);
}

const char *record_last_line_end(span text)
{
    if (span_size(text) > 0 && text.end[-1] == '\r') {
        text.end--; /* Its LF may follow. */
    }
    while (text.end > text.start && !is_line_end(text.end[-1])) {
        text.end--;
    }
    return text.end;
}

const char *record_last_boundary(span text, char separator)
{
    text.end = record_last_line_end(text);
    /* Without quotes every line end is a boundary, and the text need not be walked. */
    for (;;) {
        const char *line = memchr(text.start, '"', span_size(text));
        if (line == NULL) {
            return text.end;
        }
        while (line > text.start && !is_line_end(line[-1])) {
            line--;
        }
        bool unclosed = false;
        text.start = scan_record((span){line, text.end}, separator, &unclosed).next;
        if (unclosed) {
            return line;
        }
    }
}

const char *record_fault_text(record_fault fault)
{
    return fault == RECORD_TOO_LONG
               ? "the line is longer than the limit of 1 MiB"
               : "a quoted cell is not closed, or text follows its closing quote";
}

static void take_cell(void *bytes, size_t size, void *context)
{
    cells *self = context;
    /* libcsv gives NULL for an empty cell without quotes; past the limit one more is enough. */
    if ((bytes == NULL && self->drops_gaps) || self->count > MAX_COLUMNS) {
        return;
    }
    span cell = bytes == NULL ? span_of("") : span_trim((span){bytes, (char *)bytes + size});
    size_t end = self->text.size + span_size(cell);
    if (!buffer_append(&self->text, cell) ||
        !buffer_append(&self->ends, (span){(char *)&end, (char *)(&end + 1)})) {
        self->out_of_memory = true;
        return;
    }
    self->count++;
    if (span_size(cell) > 0) {
        self->filled = self->count;
    }
}

static void feed(cells *self, span text)
{
    size_t size = span_size(text);
    if (csv_parse(&self->parser, text.start, size, take_cell, NULL, self) != size) {
        self->out_of_memory = true;
    }
}

bool cells_split(cells *self, span text, char separator)
{
    if (!self->has_parser) {
        self->has_parser = csv_init(&self->parser, CSV_EMPTY_IS_NULL) == 0;
        csv_set_blk_size(&self->parser, 4096);
    }
    csv_set_delim(&self->parser, (unsigned char)separator);
    self->count = self->filled = self->text.size = self->ends.size = 0;
    self->drops_gaps = separator == BLANKS;

    /* libcsv knows one separator, so among blanks a tab goes in as a space. */
    while (separator == BLANKS) {
        const char *tab = memchr(text.start, '\t', span_size(text));
        if (tab == NULL) {
            break;
        }
        feed(self, (span){text.start, tab});
        feed(self, span_of(" "));
        text.start = tab + 1;
    }
    feed(self, text);
    csv_fini(&self->parser, take_cell, NULL, self);
    return !self->out_of_memory;
}

span cells_at(const cells *self, size_t index)
{
    if (index >= self->count) {
        return span_of("");
    }
    const size_t *ends = (const size_t *)(const void *)self->ends.bytes;
    const char *text = self->text.bytes;
    return (span){text + (index == 0 ? 0 : ends[index - 1]), text + ends[index]};
}

void cells_free(cells *self)
{
    if (self->has_parser) {
        csv_free(&self->parser);
    }
    free(self->text.bytes);
    free(self->ends.bytes);
}
