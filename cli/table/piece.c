#include "table/piece.h"

#include "table/decimal.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const total_labels[] = {"total", "totals", "total:", "grand total",
                                           "sum",   "summe",  "gesamt", NULL};

/* The mark of the numbers that can be taken as they stand. A digit admits whole ones only. */
static char plain_mark(number_style style, char separator)
{
    if (style.mark == MARK_POINT || style.mark == MARK_LIKELY_POINT) {
        return '.';
    }
    return style.mark == MARK_COMMA && separator != ',' ? ',' : '0';
}

static const char *skip_spaces(const char *at)
{
    while (*at == ' ') {
        at++;
    }
    return at;
}

/* The end of a cell without quotes; it stops at a quote too, and among blanks at a tab. */
static const char *skip_text(const char *at, char separator)
{
    int other = separator == BLANKS ? '\t' : separator;
    while (*at != separator && *at != other && *at != '"' && !is_line_end(*at)) {
        at++;
    }
    return at;
}

/* Step over a cell that is not read. Gives NULL for quotes that hold a quote or a line break. */
static const char *skip_cell(const char *at, char separator)
{
    if (*at != '"') {
        return skip_text(at, separator);
    }
    at = skip_text(at + 1, '"');
    return *at == '"' ? at + 1 : NULL;
}

/* Read a chosen cell without quotes. Gives its end, or NULL if it holds no value. */
static const char *read_cell(const char *at, const char *end, const layout *shape,
                             number_style style, double *value)
{
    char separator = shape->separator;
    const char *after = decimal_parse(at, end, plain_mark(style, separator), value);
    if (after != NULL && (*after == separator || is_line_end(*after)) && !style.is_percent &&
        !isnan(*value) && *value != shape->missing.value) {
        return after;
    }
    after = skip_text(at, separator);
    span text = span_trim((span){at, after});
    return cell_value(text, style, &shape->missing, value) == NULL ? after : NULL;
}

/* A label counts as 0 until it is numbered. Its end is NULL if it needs unquoting. */
static const char *read_label(const char *at, const layout *shape, span *label, double *value)
{
    const char *after = skip_cell(at, shape->separator);
    if (after != NULL) {
        *label = span_trim(*at == '"' ? (span){at + 1, after - 1} : (span){at, after});
        *value = label_is_missing(*label, &shape->missing) ? NAN : 0;
    }
    return after;
}

/* The same for a cell of dates. */
static const char *read_date_cell(const char *at, const char *end, const layout *shape,
                                  const date_style *style, double *values)
{
    const bool may_be_marked = shape->missing.text != NULL && *at == *shape->missing.text;
    const char *after =
        may_be_marked ? NULL : date_value_quickly((span){at, end}, shape->separator, style, values);
    if (after != NULL) {
        return after;
    }
    after = skip_text(at, shape->separator);
    return date_value(span_trim((span){at, after}), style, &shape->missing, values) == NULL ? after
                                                                                            : NULL;
}

/*
 * Read an ordinary line in one pass and without copying, several times faster than splitting it.
 * Gives its line end, or NULL to leave the line to read_record. The text has a line end at `end`.
 */
static const char *read_plain_line(const char *at, const char *end, const selection *chosen,
                                   double *row, span *label)
{
    const layout *shape = chosen->layout;
    char separator = shape->separator;
    at = skip_spaces(at);
    if ((unsigned char)*at <= ' ' || *at == separator || *at == '#' || *at == '`') {
        return NULL; /* It may be an empty row or a comment. */
    }
    bool has_value = false;
    for (size_t j = 0;; j++) {
        size_t slot = chosen->slots[j];
        if (separator == BLANKS && (is_line_end(*at) || *at == '\t')) {
            return NULL;
        }
        if (slot == NOT_CHOSEN) {
            at = skip_cell(at, separator);
        } else if (j == chosen->label_column) {
            at = read_label(at, shape, label, &row[slot]);
        } else {
            const column_facts *about = &shape->columns[j];
            at = about->kind == CELL_DATE
                     ? read_date_cell(at, end, shape, &about->dates, &row[slot])
                     : read_cell(at, end, shape, about->style, &row[slot]);
            has_value |= at != NULL && !isnan(row[slot]);
        }
        if (at == NULL) {
            return NULL;
        }
        if (j + 1 == shape->count) {
            break;
        }
        if (*at != separator) {
            return NULL;
        }
        at = skip_spaces(at + 1);
    }
    while (*at == separator) {
        at++;
    }
    return has_value && is_line_end(*at) ? at : NULL;
}

static lissom_status blame_cell(piece *self, const column_facts *about, span text,
                                const char *cause, lissom_status status)
{
    (void)snprintf(self->fault, sizeof self->fault, "column '%s': '%s' %s",
                   span_excerpt(span_of(about->name)).text, span_excerpt(text).text, cause);
    return status;
}

static lissom_status read_cells(piece *self, const selection *chosen, double *row)
{
    const layout *shape = chosen->layout;
    const cells *found = &self->scratch;
    if (found->filled > shape->count || (found->filled > 0 && found->count < shape->count)) {
        size_t count = found->filled > shape->count ? found->filled : found->count;
        (void)snprintf(self->fault, sizeof self->fault,
                       "the row starting '%s' has %zu cell%s, but the table has %zu column%s",
                       span_excerpt(cells_at(found, 0)).text, count, count == 1 ? "" : "s",
                       shape->count, shape->count == 1 ? "" : "s");
        return LISSOM_ERROR_DATA;
    }
    for (size_t j = 0; j < shape->count; j++) {
        if (chosen->slots[j] == NOT_CHOSEN) {
            continue;
        }
        const column_facts *about = &shape->columns[j];
        span text = cells_at(found, j);
        if (j == chosen->label_column) {
            self->label = text;
            row[chosen->slots[j]] = label_is_missing(text, &shape->missing) ? NAN : 0;
            continue;
        }
        double *value = &row[chosen->slots[j]];
        const char *cause = about->kind == CELL_DATE
                                ? date_value(text, &about->dates, &shape->missing, value)
                                : cell_value(text, about->style, &shape->missing, value);
        if (cause != NULL) {
            return blame_cell(self, about, text, cause, LISSOM_ERROR_DATA);
        }
    }
    return LISSOM_OK;
}

/* Read any record. `is_row` is false for a comment or an empty row. */
static lissom_status read_record(piece *self, record found, const selection *chosen, double *row,
                                 bool *is_row)
{
    const layout *shape = chosen->layout;
    if (found.fault != RECORD_SOUND) {
        (void)snprintf(self->fault, sizeof self->fault, "%s", record_fault_text(found.fault));
        return LISSOM_ERROR_DATA;
    }
    if (!cells_split(&self->scratch, found.text, shape->separator)) {
        return LISSOM_ERROR_MEMORY;
    }
    if (record_is_comment(found.text)) {
        /* "# 5" may be a label in a column of text. */
        *is_row = shape->columns[0].kind == CELL_WORD && shape->separator != BLANKS &&
                  self->scratch.count == shape->count;
    } else {
        /* With one column, an empty line is how a missing value is saved. */
        *is_row = self->scratch.filled > 0 || shape->count == 1;
    }
    return *is_row ? read_cells(self, chosen, row) : LISSOM_OK;
}

static bool keep_label(piece *self, const selection *chosen, const double *row)
{
    if (chosen->label_column == NOT_CHOSEN || isnan(row[chosen->slots[chosen->label_column]])) {
        return true;
    }
    static const char terminator[1] = "";
    const span text = {self->label.start,
                       self->label.start + strnlen(self->label.start, span_size(self->label))};
    return buffer_append(&self->labels, text) &&
           buffer_append(&self->labels, (span){terminator, terminator + 1});
}

/* A group may be called "Total". */
static lissom_status note_total(piece *self, span last_row, const selection *chosen)
{
    if (!cells_split(&self->scratch, last_row, chosen->layout->separator)) {
        return LISSOM_ERROR_MEMORY;
    }
    size_t first = 0;
    while (first < self->scratch.filled && span_size(cells_at(&self->scratch, first)) == 0) {
        first++;
    }
    self->ends_in_total = first != chosen->label_column &&
                          span_matches_any(cells_at(&self->scratch, first), total_labels);
    return LISSOM_OK;
}

lissom_status piece_parse(piece *self, const selection *chosen)
{
    char separator = chosen->layout->separator;
    size_t row_bytes = chosen->count * sizeof(double);
    span rest = buffer_span(&self->text);
    span last_row = span_of("");
    self->text.bytes[self->text.size] = '\n';
    self->rows = self->lines = self->empty_rows_at_end = self->row_lines.runs.size =
        self->labels.size = 0;

    while (rest.start < rest.end) {
        size_t used = self->rows * row_bytes;
        if (used + row_bytes >= self->values.capacity &&
            !buffer_reserve(&self->values, used + row_bytes + PIECE_BYTES)) {
            return LISSOM_ERROR_MEMORY;
        }
        double *row = (double *)(void *)(self->values.bytes + used);
        const char *line_end = read_plain_line(rest.start, rest.end, chosen, row, &self->label);
        record found;
        bool is_row = true;
        bool is_empty = false;
        if (line_end != NULL && line_end - rest.start <= MAX_RECORD_BYTES) {
            found = (record){
                {rest.start, line_end}, skip_line_end(line_end, rest.end), 1, RECORD_SOUND};
        } else {
            found = record_first(rest, separator);
            lissom_status status = read_record(self, found, chosen, row, &is_row);
            if (status != LISSOM_OK) {
                return status;
            }
            is_empty = self->scratch.filled == 0 && !span_matches(found.text, "\"\"");
        }
        if (is_row) {
            if (!line_map_add(&self->row_lines, self->rows++, self->lines) ||
                !keep_label(self, chosen, row)) {
                return LISSOM_ERROR_MEMORY;
            }
            self->empty_rows_at_end = is_empty ? self->empty_rows_at_end + 1 : 0;
            last_row = found.text;
        }
        self->lines += found.lines;
        rest.start = found.next;
    }
    return note_total(self, last_row, chosen);
}

lissom_status piece_number_labels(piece *self, const selection *chosen)
{
    const char *text = self->labels.bytes;
    for (size_t row = 0; chosen->label_column != NOT_CHOSEN && row < self->rows; row++) {
        double *number = (double *)(void *)self->values.bytes + row * chosen->count +
                         chosen->slots[chosen->label_column];
        if (isnan(*number)) {
            continue;
        }
        const char *cause = "";
        const lissom_status status = label_set_add(chosen->labels, text, number, &cause);
        if (status != LISSOM_OK) {
            self->lines = line_map_find(&self->row_lines, row);
            return blame_cell(self, &chosen->layout->columns[chosen->label_column], span_of(text),
                              cause, status);
        }
        text += strlen(text) + 1;
    }
    return LISSOM_OK;
}

void piece_free(piece *self)
{
    free(self->text.bytes);
    free(self->values.bytes);
    free(self->labels.bytes);
    free(self->row_lines.runs.bytes);
    cells_free(&self->scratch);
}
