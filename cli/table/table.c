#include "table/table.h"

#include "table/date_column.h"
#include "table/guard.h"
#include "table/scan.h"
#include "table/store.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct table {
    source input;
    layout layout;
    size_t threads;
    bool head_is_all;
    selection chosen;
    label_set labels;
    store store;
};

lissom_status table_open(const char *path, const table_settings *settings, table **self,
                         lissom_error *error)
{
    table *opened = calloc(1, sizeof *opened);
    *self = NULL;
    if (opened == NULL) {
        return TABLE_NO_MEMORY(error, path);
    }
    lissom_status status = source_open(&opened->input, path, settings->encoding, error);
    if (status == LISSOM_OK) {
        status = layout_read(&opened->layout, &opened->input, settings, error);
    }
    if (status != LISSOM_OK) {
        table_free(opened);
        return status;
    }
    opened->threads = settings->threads;
    opened->input.progress = settings->progress;
    opened->chosen = (selection){
        .layout = &opened->layout, .label_column = NOT_CHOSEN, .labels = &opened->labels};
    opened->head_is_all = source_ended(&opened->input);
    *self = opened;
    return LISSOM_OK;
}

void table_free(table *self)
{
    if (self != NULL) {
        store_free(&self->store);
        label_set_free(&self->labels);
        free(self->chosen.slots);
        layout_free(&self->layout);
        source_close(&self->input);
        free(self);
    }
}

size_t table_columns(const table *self)
{
    return self->layout.count;
}

const char *table_name(const table *self, size_t column)
{
    return self->layout.columns[column].name;
}

bool table_usable(const table *self, size_t column)
{
    const column_facts *about = &self->layout.columns[column];
    if (column > 0 && about[-1].dates.takes_clock) {
        return false;
    }
    /* A column that is empty in the head may hold numbers further down. */
    return !about->is_row_names && about->kind != CELL_WORD &&
           (about->kind != CELL_MISSING || !self->head_is_all);
}

lissom_time table_time(const table *self, size_t column)
{
    return self->layout.columns[column].dates.kind;
}

typedef enum likeness { SAME_NAME, SAME_BUT_CASE, SAME_ALIAS, SAME_GUARDED, LIKENESSES } likeness;

static bool is_named(const column_facts *about, span wanted, likeness how)
{
    switch (how) {
    case SAME_NAME:
        return span_matches(wanted, about->name) &&
               memcmp(wanted.start, about->name, span_size(wanted)) == 0;
    case SAME_BUT_CASE:
        return span_is_ascii(wanted) ? span_matches(wanted, about->name)
                                     : span_matches_letters(wanted, about->name);
    case SAME_GUARDED:
        return behind_guard(about->name) != NULL && span_matches(wanted, behind_guard(about->name));
    default:
        return about->alias != NULL && span_matches(wanted, about->alias);
    }
}

bool table_has(const table *self, const char *name)
{
    bool found = false;
    for (size_t j = 0; j < self->layout.count; j++) {
        for (likeness how = SAME_NAME; how < LIKENESSES; how++) {
            found = found || is_named(&self->layout.columns[j], span_trim(span_of(name)), how);
        }
    }
    return found;
}

/* The column number that the text spells, or 0. */
static size_t column_number(span text)
{
    size_t number = 0;
    for (; text.start < text.end && is_digit(*text.start) && number <= MAX_COLUMNS; text.start++) {
        number = 10 * number + (size_t)(*text.start - '0');
    }
    return text.start == text.end ? number : 0;
}

static lissom_status no_such_column(const table *self, span wanted, lissom_error *error)
{
    enum { ENOUGH = 180 };
    char list[ENOUGH + 2 * sizeof(excerpt)] = "";
    size_t used = 0;
    size_t listed = 0;
    for (; listed < self->layout.count && used < ENOUGH; listed++) {
        used += (size_t)snprintf(list + used, sizeof list - used, "%s'%s'", listed > 0 ? ", " : "",
                                 span_excerpt(span_of(table_name(self, listed))).text);
    }
    if (listed < self->layout.count) {
        (void)snprintf(list + used, sizeof list - used, " and %zu more",
                       self->layout.count - listed);
    }
    return TABLE_BAD_DATA(error, self->input.name, 0, "no column '%s'; the columns are %s",
                          span_excerpt(wanted).text, list);
}

lissom_status table_find(const table *self, const char *wanted, size_t *column, lissom_error *error)
{
    span name = span_trim(span_of(wanted));
    for (likeness how = SAME_NAME; how < LIKENESSES; how++) {
        bool found = false;
        for (size_t j = 0; j < self->layout.count; j++) {
            if (!is_named(&self->layout.columns[j], name, how)) {
                continue;
            }
            if (found) {
                return TABLE_BAD_DATA(error, self->input.name, 0,
                                      "columns %zu and %zu are both named '%s'; choose one by "
                                      "its number",
                                      *column + 1, j + 1, span_excerpt(name).text);
            }
            found = true;
            *column = j;
        }
        if (found) {
            return LISSOM_OK;
        }
    }
    size_t number = column_number(name);
    if (number == 0 || number > self->layout.count) {
        return no_such_column(self, name, error);
    }
    *column = number - 1;
    return LISSOM_OK;
}

static lissom_status choose(table *self, const size_t *columns, size_t count, lissom_error *error)
{
    size_t *slots = malloc(self->layout.count * sizeof *slots);
    if (slots == NULL) {
        return TABLE_NO_MEMORY(error, self->input.name);
    }
    self->chosen.slots = slots;
    for (size_t j = 0; j < self->layout.count; j++) {
        slots[j] = NOT_CHOSEN;
    }
    for (size_t i = 0; i < count; i++) {
        const column_facts *about = &self->layout.columns[columns[i]];
        if (columns[i] == self->chosen.label_column) {
            self->layout.columns[columns[i]].dates = (date_style){0};
        }
        if (about->dates.is_torn) {
            return TABLE_BAD_DATA(error, self->input.name, 0,
                                  "column '%s' is part of a date or time that spaces cut into "
                                  "several cells; put each in quotes, or divide the columns by "
                                  "commas or tabs",
                                  span_excerpt(span_of(about->name)).text);
        }
        for (size_t j = columns[i]; j <= columns[i] + about->dates.takes_clock; j++) {
            if (slots[j] == NOT_CHOSEN) {
                slots[j] = self->chosen.count;
                self->chosen.count += date_width(&self->layout.columns[j].dates);
            }
        }
    }
    return LISSOM_OK;
}

void table_limit_memory(table *self, size_t bytes, bool may_spool)
{
    self->store.limit = bytes;
    self->store.may_spool = may_spool;
}

bool table_is_spooled(const table *self)
{
    return self->store.spooled > 0;
}

/* A failure of the temporary files comes before whatever followed from it. */
static lissom_status check_spool(const table *self, lissom_status status, lissom_error *error)
{
    const int cause = self->store.failure;
    if (cause == 0) {
        return status;
    }
    return TABLE_BAD_DATA(error, self->input.name, 0,
                          "cannot keep its columns in a temporary file in %s: %s; set TMPDIR to a "
                          "folder with room, or raise --memory",
                          spool_folder(), strerror(cause));
}

lissom_status table_fetch(table *self, size_t column, size_t first, size_t count, double *values,
                          lissom_error *error)
{
    store_view(&self->store, self->chosen.slots[column], first, count, values);
    return check_spool(self, LISSOM_OK, error);
}

lissom_status table_read(table *self, const size_t *columns, size_t count, lissom_error *error)
{
    lissom_status status = choose(self, columns, count, error);
    if (status != LISSOM_OK) {
        return status;
    }
    if (!store_init(&self->store, self->chosen.count, self->input.file_size)) {
        return TABLE_NO_MEMORY(error, self->input.name);
    }
    status =
        scan_rows(&self->input, &self->chosen, self->threads, store_append, &self->store, error);
    if (status == LISSOM_OK) {
        store_finish(&self->store);
    }
    status = check_spool(self, status, error);
    if (status == LISSOM_OK && table_rows(self) == 0) {
        return TABLE_BAD_DATA(error, self->input.name, 0, "no data below the header");
    }
    for (size_t j = 0; status == LISSOM_OK && j < self->layout.count; j++) {
        if (self->chosen.slots[j] != NOT_CHOSEN && table_time(self, j) != LISSOM_TIME_NONE) {
            status = date_column_settle(&self->store, &self->chosen, j, self->input.name, error);
        }
    }
    const size_t labelled = self->chosen.label_column;
    if (status == LISSOM_OK && labelled != NOT_CHOSEN &&
        !label_set_sort(&self->labels, table_rows(self),
                        self->store.columns[self->chosen.slots[labelled]].values)) {
        return TABLE_NO_MEMORY(error, self->input.name);
    }
    return check_spool(self, status, error);
}

void table_take_labels(table *self, size_t column)
{
    self->chosen.label_column = column;
}

const char *const *table_labels(const table *self, size_t *count)
{
    *count = self->labels.count;
    return self->labels.texts;
}

size_t table_rows(const table *self)
{
    return store_rows(&self->store);
}

const double *table_values(const table *self, size_t column)
{
    return self->store.columns[self->chosen.slots[column]].values;
}

size_t table_line(table *self, size_t row)
{
    return store_line(&self->store, row);
}
