#include "table/store.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 * 1024 * 1024 };

bool store_init(store *self, size_t count, size_t file_size)
{
    self->columns = calloc(count + 1, sizeof *self->columns); /* never of size 0 */
    self->count = self->columns != NULL ? count : 0;
    self->file_size = file_size;
    return self->columns != NULL;
}

void store_free(store *self)
{
    for (size_t j = 0; j < self->count; j++) {
        if (self->columns[j].values != NULL) {
            munmap(self->columns[j].values, self->columns[j].bytes);
        }
    }
    free(self->columns);
    free(self->row_lines.runs.bytes);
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
    *self = (stored_column){values, bytes};
    return true;
}

/* The rows to make room for: at first as many as the file's size suggests, then half again. */
static size_t expected_rows(const store *self, const piece *parsed)
{
    size_t needed = self->rows + parsed->rows;
    size_t pieces = self->rows == 0 ? self->file_size / PIECE_BYTES + 1 : 1;
    return pieces > 1 ? pieces * needed : needed + needed / 2;
}

bool store_append(void *context, const piece *parsed, size_t first_line)
{
    store *self = context;
    if (parsed->rows == 0) {
        return true;
    }
    for (size_t j = 0; j < self->count; j++) {
        stored_column *kept = &self->columns[j];
        if ((self->rows + parsed->rows) * sizeof(double) > kept->bytes &&
            !grow(kept, expected_rows(self, parsed) * sizeof(double))) {
            return false;
        }
        const double *from = piece_values(parsed) + j;
        double *to = kept->values + self->rows;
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
    return true;
}

size_t store_rows(const store *self)
{
    return self->rows - self->empty_rows_at_end;
}
