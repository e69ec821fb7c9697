#include "table/layout.h"

#include "table/header.h"
#include "table/profile.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const row_name_headings[] = {"Unnamed: 0", "rownames", "row.names", NULL};

/* The whole lines that have been read. */
static span whole_lines(const source *input)
{
    span text = buffer_span(&input->text);
    if (!source_ended(input)) {
        text.end = record_last_line_end(text);
    }
    return text;
}

/* Read until the text holds a few lines, which takes more than one piece only if they are long. */
static lissom_status read_head(const layout *self, source *input, lissom_error *error)
{
    enum { FEW_LINES = 4 };
    for (;;) {
        span rest = buffer_span(&input->text);
        size_t lines = 0;
        for (; lines <= FEW_LINES && rest.start < rest.end; lines++) {
            record line = record_first_line(rest);
            if (line.fault != RECORD_SOUND) {
                return TABLE_BAD_DATA(error, input->name, self->first_line + lines, "%s",
                                      record_fault_text(line.fault));
            }
            rest.start = line.next;
        }
        if (lines > FEW_LINES || source_ended(input)) {
            return LISSOM_OK;
        }
        lissom_status status = source_fill(input, input->text.size + PIECE_BYTES, error);
        if (status != LISSOM_OK) {
            return status;
        }
    }
}

static lissom_status skip_lines(layout *self, source *input, size_t count, lissom_error *error)
{
    lissom_status status = read_head(self, input, error);
    while (status == LISSOM_OK && count > 0 && input->text.size > 0) {
        span rest = whole_lines(input);
        for (; count > 0 && rest.start < rest.end; count--) {
            rest.start = record_first_line(rest).next;
            self->first_line++;
        }
        buffer_drop_to(&input->text, rest.start);
        status = source_fill(input, PIECE_BYTES, error);
        if (status == LISSOM_OK) {
            status = read_head(self, input, error);
        }
    }
    return status;
}

/* The separator that a first line such as sep=; names for Excel, or 0. */
static char stated_separator(span text)
{
    span line = record_first_line(text).text;
    if (!span_take_prefix(&line, (const char *const[]){"sep=", "SEP=", "\"sep=", NULL}) ||
        span_size(line) == 0 || strchr(",;\t|: ", *line.start) == NULL) {
        return 0;
    }
    return *line.start;
}

/* A copy of a cell as a name, or NULL for an empty one. False when memory runs out. */
static bool copy_name(span text, char **name)
{
    /* In "#x,y" the sign only hides the header from programs that read no names. */
    if (span_size(text) > 1 && text.start[0] == '#' && text.start[1] != ' ') {
        text.start++;
    }
    *name = span_size(text) > 0 ? strndup(text.start, span_size(text)) : NULL;
    return span_size(text) == 0 || *name != NULL;
}

static bool name_columns(layout *self, const header *found, size_t width, cells *scratch)
{
    size_t shift = found->omits_first;
    if (!cells_split(scratch, found->names, self->separator)) {
        return false;
    }
    bool has_names = scratch->filled > 0;
    size_t count = has_names ? scratch->count + shift : width;
    self->columns = calloc(count, sizeof *self->columns);
    if (self->columns == NULL) {
        return false;
    }
    self->count = count;
    bool done = true;
    for (size_t j = shift; done && j < count; j++) {
        done = copy_name(cells_at(scratch, j - shift), &self->columns[j].name);
    }
    const char *first = self->columns[0].name;
    self->columns[0].is_row_names =
        has_names && (first == NULL || span_matches_any(span_of(first), row_name_headings));

    done = done && cells_split(scratch, found->aliases, self->separator);
    for (size_t j = shift; done && j < count; j++) {
        done = copy_name(cells_at(scratch, j - shift), &self->columns[j].alias);
    }
    return done;
}

/* Drop the columns that only trailing separators made, and number those without a name. */
static bool finish_columns(layout *self)
{
    while (self->count > 1 && self->columns[self->count - 1].name == NULL &&
           self->columns[self->count - 1].kind == CELL_MISSING) {
        free(self->columns[--self->count].alias);
    }
    for (size_t j = 0; j < self->count; j++) {
        column_facts *about = &self->columns[j];
        if (about->name == NULL && asprintf(&about->name, "column %zu", j + 1) < 0) {
            about->name = NULL;
            return false;
        }
    }
    return true;
}

static lissom_status check_sample(const layout *self, const sample *records, const char *file,
                                  lissom_error *error)
{
    if (records->count == 0) {
        return TABLE_BAD_DATA(error, file, 0, "no data%s",
                              self->first_line > 1 ? " below the skipped lines" : " in it");
    }
    for (size_t i = 0; i < records->count; i++) {
        if (records->records[i].count > MAX_COLUMNS) {
            return TABLE_BAD_DATA(error, file, self->first_line + records->records[i].line,
                                  "more columns than the limit of %d", MAX_COLUMNS);
        }
    }
    return LISSOM_OK;
}

static bool has_no_rows(span rows, char separator)
{
    while (rows.start < rows.end &&
           (is_line_end(*rows.start) || is_blank(*rows.start) || *rows.start == separator)) {
        rows.start++;
    }
    return rows.start == rows.end;
}

lissom_status layout_read(layout *self, source *input, const table_settings *settings,
                          lissom_error *error)
{
    cells scratch = {0};
    sample records;
    header found;
    self->first_line = 1;
    if (!missing_mark_set(&self->missing, settings->missing)) {
        return TABLE_NO_MEMORY(error, input->name);
    }
    char separator = stated_separator(buffer_span(&input->text));
    size_t skip = settings->has_skip && settings->skip > 0 ? settings->skip : separator != 0;
    lissom_status status = skip_lines(self, input, skip, error);
    if (status != LISSOM_OK) {
        goto out;
    }
    span head = whole_lines(input);
    if (!sample_take(&records, head, separator, &self->missing, &scratch)) {
        status = TABLE_NO_MEMORY(error, input->name);
        goto out;
    }
    status = check_sample(self, &records, input->name, error);
    if (status != LISSOM_OK) {
        goto out;
    }
    self->separator = records.separator;
    if (!header_find(&found, &records, settings->header, &self->missing, &scratch) ||
        !name_columns(self, &found, records.width, &scratch) ||
        !profile_columns(self, (span){found.rows, head.end}, settings, &scratch) ||
        !finish_columns(self)) {
        status = TABLE_NO_MEMORY(error, input->name);
        goto out;
    }
    if (source_ended(input) && has_no_rows((span){found.rows, head.end}, self->separator)) {
        status = TABLE_BAD_DATA(error, input->name, 0, "no data below the header");
        goto out;
    }
    if (found.is_doubtful) {
        status =
            TABLE_BAD_DATA(error, input->name, self->first_line + found.lines,
                           "'%s' may be the names of the columns or a row; give --header yes "
                           "or --header no",
                           span_excerpt(record_first_line((span){found.rows, head.end}).text).text);
        goto out;
    }
    self->first_line += found.lines;
    buffer_drop_to(&input->text, found.rows);
out:
    cells_free(&scratch);
    return status;
}

void layout_free(layout *self)
{
    for (size_t j = 0; j < self->count; j++) {
        free(self->columns[j].name);
        free(self->columns[j].alias);
    }
    free(self->columns);
    free(self->missing.text);
}
