/* Threads each turn a block of rows into text; a batch of blocks is then written in order. */
#include "csv_writer.h"

#include "base/parallel.h"
#include "failure.h"
#include "shortest.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_CELLS = 16384, BATCH_BLOCKS = 16 };

typedef struct batch {
    const named_column *columns;
    size_t count, rows;
    size_t first_row, block_rows, block_bytes;
    char *text;
    size_t length[BATCH_BLOCKS];
} batch;

/* A leading apostrophe keeps a spreadsheet from running the name as a formula. */
static void write_name(FILE *stream, const char *name)
{
    const size_t length = strlen(name);
    const bool formula = strspn(name, "=+-@\t\r") > 0;
    const bool quoted =
        length == 0 || strpbrk(name, ",;|#\"\t\r\n") || name[0] == ' ' || name[length - 1] == ' ';
    fputs(quoted ? "\"" : "", stream);
    fputs(formula ? "'" : "", stream);
    for (const char *letter = name; *letter; letter++) {
        if (*letter == '"') {
            fputc('"', stream);
        }
        fputc(*letter, stream);
    }
    fputs(quoted ? "\"" : "", stream);
}

static void format_block(void *context, size_t block)
{
    batch *self = context;
    const size_t first = self->first_row + block * self->block_rows;
    char *const start = self->text + block * self->block_bytes;
    char *end = start;
    for (size_t row = first; row < first + self->block_rows && row < self->rows; row++) {
        for (size_t column = 0; column < self->count; column++) {
            const double value = self->columns[column].values[row];
            end = isnan(value) ? stpcpy(end, "NA") : shortest_write(end, value);
            *end++ = column + 1 < self->count ? ',' : '\n';
        }
    }
    self->length[block] = (size_t)(end - start);
}

lissom_status write_csv(FILE *stream, const named_column *columns, size_t count, size_t rows,
                        size_t threads, lissom_error *error)
{
    batch self = {.columns = columns, .count = count, .rows = rows};
    self.block_rows = BLOCK_CELLS / count + 1;
    self.block_bytes = self.block_rows * count * (SHORTEST_MAX_LENGTH + 1);
    self.text = malloc(BATCH_BLOCKS * self.block_bytes);
    if (!self.text) {
        return FAIL_MEMORY(error);
    }
    for (size_t column = 0; column < count; column++) {
        write_name(stream, columns[column].name);
        fputc(column + 1 < count ? ',' : '\n', stream);
    }
    while (self.first_row < rows && !ferror(stream)) {
        const size_t left = (rows - self.first_row - 1) / self.block_rows + 1;
        const size_t blocks = left < BATCH_BLOCKS ? left : BATCH_BLOCKS;
        lsm_parallel_for(threads ? threads : lsm_parallel_cores(), blocks, format_block, &self);
        for (size_t block = 0; block < blocks && !ferror(stream); block++) {
            fwrite(self.text + block * self.block_bytes, 1, self.length[block], stream);
        }
        self.first_row += blocks * self.block_rows;
    }
    free(self.text);
    return LISSOM_OK;
}
