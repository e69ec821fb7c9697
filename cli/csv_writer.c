/* Threads each turn a block of rows into text; a batch of blocks is then written in order. */
#include "csv_writer.h"

#include "bar.h"
#include "base/instant.h"
#include "base/job.h"
#include "base/parallel.h"
#include "failure.h"
#include "shortest.h"
#include "table/guard.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { BLOCK_BYTES = 400000, BATCH_BLOCKS = 16 };

typedef struct batch {
    const named_column *columns;
    size_t count, rows;
    size_t first_row, block_rows, block_bytes;
    lsm_detail *details; /* of each column of times */
    char *text;
    size_t length[BATCH_BLOCKS];
} batch;

/* The most that put_text writes. */
static size_t text_room(const char *text)
{
    return 2 * strlen(text) + sizeof "\"'\"";
}

static char *put_text(char *end, const char *text)
{
    const size_t length = strlen(text);
    const bool quoted =
        length == 0 || strpbrk(text, ",;|#\"\t\r\n") || text[0] == ' ' || text[length - 1] == ' ';
    end = stpcpy(end, quoted ? "\"" : "");
    end = stpcpy(end, needs_guard(text) ? "'" : "");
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
        size_t widest = lsm_max(column->time ? LSM_INSTANT_LENGTH : SHORTEST_MAX_LENGTH,
                                text_room(column->name));
        for (size_t g = 0; column->groups && g < lissom_model_groups(column->groups); g++) {
            widest = lsm_max(widest, text_room(lissom_model_group_label(column->groups, g)));
        }
        room += widest + 1;
    }
    return room;
}

/* One detail serves a whole column. A clock always shows its seconds, as other programs expect. */
lsm_detail csv_detail(const named_column *column, size_t rows)
{
    lsm_detail detail = column->time == LISSOM_TIME_CIVIL || column->detail > LSM_TO_SECOND
                            ? column->detail
                            : LSM_TO_SECOND;
    for (size_t row = 0; column->time && row < rows; row++) {
        detail = isnan(column->values[row]) ? detail : lsm_detail_of(column->values[row], detail);
    }
    return detail > LSM_TO_DAY && detail < LSM_TO_SECOND ? LSM_TO_SECOND : detail;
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
            const lissom_time time = self->columns[column].time;
            end = isnan(value) ? stpcpy(end, "NA")
                  : time       ? lsm_instant_write(end, value, time, self->details[column])
                  : groups     ? put_text(end, lissom_model_group_label(groups, (size_t)value))
                               : shortest_write(end, value);
            *end++ = column + 1 < self->count ? ',' : '\n';
        }
    }
    self->length[block] = (size_t)(end - start);
}

/* Only for a file: a terminal, or a pager at the end of a pipe, would mix the bar with the rows. */
lissom_progress *csv_begin_writing(FILE *stream, size_t rows)
{
    struct stat found;
    const bool is_file = fstat(fileno(stream), &found) == 0 && S_ISREG(found.st_mode);
    return lissom_progress_begin(is_file ? bar_progress() : NULL, "writing", rows);
}

lissom_status write_csv(FILE *stream, const named_column *columns, size_t count, size_t rows,
                        bool with_header, size_t threads, lissom_error *error)
{
    batch self = {.columns = columns, .count = count, .rows = rows};
    const size_t room = row_room(columns, count);
    self.block_rows = BLOCK_BYTES / room + 1;
    self.block_bytes = self.block_rows * room;
    self.text = malloc(lsm_min(BATCH_BLOCKS, rows / self.block_rows + 1) * self.block_bytes);
    self.details = calloc(count, sizeof *self.details);
    if (!self.text || !self.details) {
        free(self.text);
        free(self.details);
        return FAIL_MEMORY(error);
    }
    for (size_t column = 0; column < count; column++) {
        self.details[column] = csv_detail(&columns[column], rows);
    }
    for (size_t column = 0; with_header && column < count; column++) {
        fwrite(self.text, 1, (size_t)(put_text(self.text, columns[column].name) - self.text),
               stream);
        fputc(column + 1 < count ? ',' : '\n', stream);
    }
    lissom_progress *counted = csv_begin_writing(stream, rows);
    while (self.first_row < rows && !ferror(stream)) {
        const size_t left = (rows - self.first_row - 1) / self.block_rows + 1;
        const size_t blocks = left < BATCH_BLOCKS ? left : BATCH_BLOCKS;
        lsm_parallel_for(threads ? threads : lsm_parallel_cores(), blocks, format_block, &self);
        for (size_t block = 0; block < blocks && !ferror(stream); block++) {
            fwrite(self.text + block * self.block_bytes, 1, self.length[block], stream);
        }
        self.first_row += blocks * self.block_rows;
        lissom_progress_advance(counted, blocks * self.block_rows);
    }
    lissom_progress_end(counted);
    free(self.text);
    free(self.details);
    return LISSOM_OK;
}
