#include "dataset.h"

#include "base/job.h"
#include "base/random.h"
#include "failure.h"
#include "table/guard.h"

#include <stdlib.h>
#include <string.h>

const char *input_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

lissom_status dataset_open(dataset *self, const char *path, const table_settings *settings,
                           lissom_error *error)
{
    *self =
        (dataset){.file = input_name(path), .has_date_order = settings->dates != DATES_UNSTATED};
    return table_open(path, settings, &self->table, error);
}

/* One column may play two parts, but it is read once. */
static size_t add_once(size_t *list, size_t count, size_t column)
{
    for (size_t i = 0; i < count; i++) {
        if (list[i] == column) {
            return count;
        }
    }
    list[count] = column;
    return count + (column != NO_COLUMN);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* A label that the model lacks may be one of its own, as a curve wrote it. */
static lissom_status attach_groups(dataset *self, lissom_error *error)
{
    const size_t known = self->model ? lissom_model_groups(self->model) : 0;
    size_t count = 0;
    const char *const *read = table_labels(self->table, &count);
    const char **labels = (const char **)calloc(count + known + 1, sizeof *labels);
    if (!labels) {
        return FAIL_MEMORY(error);
    }
    const char **sorted = labels + count;
    for (size_t g = 0; g < known; g++) {
        sorted[g] = lissom_model_group_label(self->model, g);
    }
    qsort((void *)sorted, known, sizeof *sorted, by_text);
    for (size_t k = 0; k < count; k++) {
        const char *bare = behind_guard(read[k]);
        const bool guarded = bare && bsearch(&bare, sorted, known, sizeof *sorted, by_text) &&
                             !bsearch(&read[k], sorted, known, sizeof *sorted, by_text);
        labels[k] = guarded ? bare : read[k];
    }
    const size_t column = self->columns.groups;
    const lissom_status status =
        lissom_data_set_groups(self->view, table_name(self->table, column), labels, count,
                               dataset_values(self, column), 1, error);
    free((void *)labels);
    return status;
}

lissom_status dataset_attach(dataset *self, lissom_error *error)
{
    const table *source = self->table;
    const columns *chosen = &self->columns;
    lissom_data_free(self->view);
    lissom_status status = lissom_data_create(self->rows, chosen->inputs, &self->view, error);
    for (size_t i = 0; i < chosen->inputs && !status; i++) {
        status = lissom_data_set_input(self->view, i, table_name(source, chosen->input[i]),
                                       dataset_values(self, chosen->input[i]), 1, error);
        if (!status) {
            status =
                lissom_data_set_time(self->view, i, table_time(source, chosen->input[i]), error);
        }
    }
    if (!status && chosen->response != NO_COLUMN) {
        status = lissom_data_set_response(self->view, table_name(source, chosen->response),
                                          dataset_values(self, chosen->response), 1, error);
    }
    if (!status && chosen->weights != NO_COLUMN) {
        status = lissom_data_set_weights(self->view, table_name(source, chosen->weights),
                                         dataset_values(self, chosen->weights), 1, error);
    }
    return !status && chosen->groups != NO_COLUMN ? attach_groups(self, error) : status;
}

static lissom_status check_times(const dataset *self, lissom_error *error)
{
    const columns *chosen = &self->columns;
    const struct {
        size_t column;
        const char *part;
    } numeric[] = {{chosen->response, "the response"},
                   {chosen->weights, "the weights"},
                   {chosen->truth, "the true curve"}};
    for (size_t i = 0; i < sizeof numeric / sizeof *numeric; i++) {
        if (numeric[i].column != NO_COLUMN && table_time(self->table, numeric[i].column)) {
            return FAIL(error, LISSOM_ERROR_DATA,
                        "%s: column '%s' holds dates or times, which can be an input (-x) but not "
                        "%s",
                        self->file, table_name(self->table, numeric[i].column), numeric[i].part);
        }
    }
    bool has_times = false;
    for (size_t i = 0; i < chosen->inputs; i++) {
        has_times = has_times || table_time(self->table, chosen->input[i]);
    }
    return self->has_date_order && !has_times
               ? FAIL(error, LISSOM_ERROR_USAGE,
                      "--dates does not apply: no input of %s holds dates", self->file)
               : LISSOM_OK;
}

lissom_status dataset_read(dataset *self, lissom_error *error)
{
    size_t *wanted = self->wanted;
    size_t count = 0;
    for (size_t i = 0; i < self->columns.inputs; i++) {
        count = add_once(wanted, count, self->columns.input[i]);
    }
    count = add_once(wanted, count, self->columns.response);
    count = add_once(wanted, count, self->columns.weights);
    count = add_once(wanted, count, self->columns.truth);
    count = add_once(wanted, count, self->columns.groups);
    if (self->columns.groups != NO_COLUMN) {
        table_take_labels(self->table, self->columns.groups);
    }
    lissom_status status = check_times(self, error);
    if (!status) {
        status = table_read(self->table, wanted, count, error);
    }
    self->wanted_count = count;
    self->rows = status || table_is_spooled(self->table) ? 0 : table_rows(self->table);
    return status ? status : dataset_blame(self, dataset_attach(self, error), error);
}

void dataset_free(dataset *self)
{
    lissom_data_free(self->view);
    table_free(self->table);
}

dataset dataset_part(const dataset *whole)
{
    dataset part = *whole;
    part.view = NULL;
    return part;
}

void dataset_free_part(dataset *part)
{
    lissom_data_free(part->view);
    free(part->loaded);
}

/* Take so many rows in hand, whose values are yet to be fetched. */
static lissom_status make_room(dataset *self, size_t first, size_t rows, lissom_error *error)
{
    if (rows > self->room) {
        free(self->loaded);
        self->loaded = reallocarray(NULL, rows, self->wanted_count * sizeof *self->loaded);
        self->room = self->loaded ? rows : 0;
    }
    self->first_row = first;
    self->rows = rows;
    return self->loaded ? dataset_attach(self, error) : FAIL_MEMORY(error);
}

static lissom_status fetch(dataset *self, size_t first, size_t count, size_t place,
                           lissom_error *error)
{
    lissom_status status = LISSOM_OK;
    for (size_t k = 0; k < self->wanted_count && !status; k++) {
        status = table_fetch(self->table, self->wanted[k], first, count,
                             self->loaded + k * self->room + place, error);
    }
    return status;
}

lissom_status dataset_load(dataset *part, size_t first, size_t count, lissom_error *error)
{
    const lissom_status status = make_room(part, first, count, error);
    return status ? status : fetch(part, first, count, 0, error);
}

/* One row at random from each stretch, since even steps would beat against a cycle. */
lissom_status dataset_load_thinned(dataset *part, size_t most, lissom_error *error)
{
    const size_t rows = table_rows(part->table), step = lsm_pieces(rows, most);
    lissom_status status = make_room(part, 0, rows / step, error);
    for (size_t i = 0; i < part->rows && !status; i++) {
        status = fetch(part, i * step + (size_t)(lsm_random_bits(0, i) % step), 1, i, error);
    }
    return status;
}

const double *dataset_values(const dataset *self, size_t column)
{
    if (column == NO_COLUMN || self->rows == 0) {
        return NULL;
    }
    size_t k = 0;
    while (self->wanted[k] != column) {
        k++;
    }
    return self->loaded ? self->loaded + k * self->room : table_values(self->table, column);
}

lissom_status dataset_blame(const dataset *self, lissom_status status, lissom_error *error)
{
    if (status != LISSOM_ERROR_DATA && status != LISSOM_ERROR_NUMERIC) {
        return status;
    }
    if (error->row == LISSOM_NO_ROW) {
        locate_failure(error, self->file);
        return status;
    }
    const lissom_error cause = *error;
    return FAIL(error, status, "%s, line %zu, %s", self->file,
                table_line(self->table, self->first_row + cause.row),
                cause.message + cause.after_row);
}
