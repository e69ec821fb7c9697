#include "table/store.h"

#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 * 1024 * 1024 };

/* Once there are files, about so many bytes wait in memory between writes. */
enum { WAITING_BYTES = 1024 * 1024 };

bool store_init(store *self, size_t count, size_t file_size)
{
    self->columns = calloc(count + 1, sizeof *self->columns); /* never of size 0 */
    self->count = self->columns != NULL ? count : 0;
    self->file_size = file_size;
    return self->columns != NULL;
}

static void unmap(stored_column *self)
{
    if (self->values != NULL) {
        munmap(self->values, self->bytes);
    }
    self->values = NULL;
    self->bytes = 0;
}

void store_free(store *self)
{
    for (size_t j = 0; j < self->count; j++) {
        unmap(&self->columns[j]);
        spool_close(&self->columns[j].file);
    }
    free(self->columns);
    free(self->row_lines.runs.bytes);
    spool_close(&self->lines);
}

/* Remapping moves pages, not bytes. One huge page costs far less than 512 page faults. */
static bool grow(stored_column *self, size_t bytes)
{
    bool is_large = bytes >= HUGE_PAGE / 2;
    if (is_large) {
        bytes = (bytes + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    }
    void *values = self->values == NULL ? mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                                               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                                        : mremap(self->values, self->bytes, bytes, MREMAP_MAYMOVE);
    if (values == MAP_FAILED) {
        return false;
    }
    if (is_large) {
        (void)madvise(values, bytes, MADV_HUGEPAGE);
    }
    self->values = values;
    self->bytes = bytes;
    return true;
}

/*
 * The rows to make room for: at first as many as the file's size suggests, then half again, but no
 * more than the limit lets stay.
 */
static size_t expected_rows(const store *self, size_t needed)
{
    size_t pieces = self->rows == 0 ? self->file_size / PIECE_BYTES + 1 : 1;
    size_t expected = pieces > 1 ? pieces * needed : needed + needed / 2;
    size_t most = self->limit / sizeof(double) / self->count;
    return self->limit == 0 || expected <= most ? expected : needed > most ? needed : most;
}

static bool succeeds(store *self, int cause)
{
    if (cause != 0) {
        self->failure = cause;
    }
    return cause == 0;
}

/* Move what is in memory to the end of the files. */
static bool spill(store *self)
{
    buffer *runs = &self->row_lines.runs;
    bool written =
        succeeds(self, spool_write(&self->lines, self->lines.size, runs->bytes, runs->size));
    for (stored_column *kept = self->columns; kept < self->columns + self->count; kept++) {
        written =
            written && succeeds(self, spool_write(&kept->file, kept->file.size, kept->values,
                                                  (self->rows - self->spooled) * sizeof(double)));
        if (self->spooled == 0) {
            unmap(kept);
        }
    }
    if (self->spooled == 0) {
        free(runs->bytes);
        *runs = (buffer){0};
    }
    runs->size = 0;
    self->spooled = self->rows;
    return written;
}

bool store_append(void *context, const piece *parsed, size_t first_line)
{
    store *self = context;
    const size_t waiting = self->rows - self->spooled, needed = waiting + parsed->rows;
    if (parsed->rows == 0) {
        return true;
    }
    for (size_t j = 0; j < self->count; j++) {
        stored_column *kept = &self->columns[j];
        if (needed * sizeof(double) > kept->bytes &&
            !grow(kept, expected_rows(self, needed) * sizeof(double))) {
            return false;
        }
        const double *from = piece_values(parsed) + j;
        double *to = kept->values + waiting;
        for (size_t i = 0; i < parsed->rows; i++) {
            to[i] = from[i * self->count];
        }
    }
    if (!line_map_append(&self->row_lines, &parsed->row_lines, self->rows, first_line)) {
        return false;
    }
    bool all_empty = parsed->empty_rows_at_end == parsed->rows;
    self->empty_rows_at_end = (all_empty ? self->empty_rows_at_end : 0) + parsed->empty_rows_at_end;
    self->rows += parsed->rows;

    const size_t held = needed * self->count * sizeof(double) + self->row_lines.runs.size;
    const size_t limit = self->spooled > 0 ? WAITING_BYTES : self->limit;
    return limit == 0 || held <= limit || (self->may_spool && spill(self));
}

void store_finish(store *self)
{
    if (self->spooled > 0 && spill(self)) {
        for (size_t j = 0; j < self->count; j++) {
            unmap(&self->columns[j]);
        }
    }
}

size_t store_rows(const store *self)
{
    return self->rows - self->empty_rows_at_end;
}

static line_run spooled_run(void *context, size_t index)
{
    store *self = context;
    line_run run = {0};
    succeeds(self, spool_read(&self->lines, index * sizeof run, &run, sizeof run));
    return run;
}

size_t store_line(store *self, size_t row)
{
    return self->spooled > 0
               ? line_runs_find(spooled_run, self, self->lines.size / sizeof(line_run), row)
               : line_map_find(&self->row_lines, row);
}

const double *store_view(store *self, size_t column, size_t first, size_t count, double *room)
{
    const stored_column *kept = &self->columns[column];
    if (self->spooled == 0) {
        return kept->values + first;
    }
    if (!succeeds(self,
                  spool_read(&kept->file, first * sizeof *room, room, count * sizeof *room))) {
        for (size_t i = 0; i < count; i++) {
            room[i] = NAN;
        }
    }
    return room;
}

void store_add(store *self, size_t from, size_t to)
{
    for (size_t first = 0; first < self->rows; first += STORE_STRETCH) {
        const size_t count =
            self->rows - first < STORE_STRETCH ? self->rows - first : STORE_STRETCH;
        double room[2][STORE_STRETCH];
        const double *own = store_view(self, to, first, count, room[0]);
        const double *more = store_view(self, from, first, count, room[1]);
        double *sums = self->spooled > 0 ? room[0] : self->columns[to].values + first;
        for (size_t i = 0; i < count; i++) {
            sums[i] = own[i] + more[i];
        }
        if (self->spooled > 0) {
            succeeds(self, spool_write(&self->columns[to].file, first * sizeof *sums, sums,
                                       count * sizeof *sums));
        }
    }
}
