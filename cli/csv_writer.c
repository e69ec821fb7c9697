/* Threads each turn a block of rows into text; a batch of blocks is then written in order. */
#include "csv_writer.h"

#include "base/job.h"
#include "base/parallel.h"
#include "failure.h"
#include "shortest.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 400000, BATCH_BLOCKS = 16 };

typedef struct batch {
    const named_column *columns;
    size_t count, rows;
    size_t first_row, block_rows, block_bytes;
    char *text;
    size_t length[BATCH_BLOCKS];
} batch;

/* The most that put_text writes. */
static size_t text_room(const char *text)
{
    return 2 * strlen(text) + sizeof "\"'\"";
}

/* A leading apostrophe keeps a spreadsheet from running the text as a formula; -2.5 is none. */
static char *put_text(char *end, const char *text)
{
    const size_t length = strlen(text);
    const bool negative =
        text[0] == '-' && length > 1 && 1 + strspn(text + 1, "0123456789.") == length;
    const bool quoted =
        length == 0 || strpbrk(text, ",;|#\"\t\r\n") || text[0] == ' ' || text[length - 1] == ' ';
    end = stpcpy(end, quoted ? "\"" : "");
    end = stpcpy(end, strspn(text, "=+-@\t\r") > 0 && !negative ? "'" : "");
    for (const char *letter = text; *letter; letter++) {
        if (*letter == '"') {
            *end++ = '"';
        }
        *end++ = *letter;
    }
    return stpcpy(end, quoted ? "\"" : "");
}

/* The most that a row takes, the row of names too. */
static size_t row_room(const named_column *columns, size_t count)
{
    size_t room = 0;
    for (const named_column *column = columns; column < columns + count; column++) {
        size_t widest = lsm_max(SHORTEST_MAX_LENGTH, text_room(column->name));
        for (size_t g = 0; column->groups && g < lissom_model_groups(column->groups); g++) {
            widest = lsm_max(widest, text_room(lissom_model_group_label(column->groups, g)));
        }
        room += widest + 1;
    }
    return room;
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
            const lissom_model *groups = self->columns[column].groups;
            end = isnan(value) ? stpcpy(end, "NA")
                  : groups     ? put_text(end, lissom_model_group_label(groups, (size_t)value))
                               : shortest_write(end, value);
            *end++ = column + 1 < self->count ? ',' : '\n';
        }
    }
    self->length[block] = (size_t)(end - start);
}

lissom_status write_csv(FILE *stream, const named_column *columns, size_t count, size_t rows,
                        size_t threads, lissom_error *error)
{
    batch self = {.columns = columns, .count = count, .rows = rows};
    const size_t room = row_room(columns, count);
    self.block_rows = BLOCK_BYTES / room + 1;
    self.block_bytes = self.block_rows * room;
    self.text = malloc(BATCH_BLOCKS * self.block_bytes);
    if (!self.text) {
        return FAIL_MEMORY(error);
    }
    for (size_t column = 0; column < count; column++) {
        fwrite(self.text, 1, (size_t)(put_text(self.text, columns[column].name) - self.text),
               stream);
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
