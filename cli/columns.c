#include "columns.h"

#include "failure.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* End the message with as many of the columns as fit. */
static void list_columns(const table *source, lissom_error *error)
{
    const size_t kept_for_the_rest = 64;
    size_t used = strlen(error->message);
    for (size_t column = 0; column < table_columns(source); column++) {
        const char *name = table_name(source, column);
        const size_t room = sizeof error->message - used;
        if (strlen(name) + kept_for_the_rest > room) {
            snprintf(error->message + used, room, " and %zu more", table_columns(source) - column);
            return;
        }
        used += (size_t)snprintf(error->message + used, room, "%s %zu '%s'",
                                 column == 0 ? ". The columns are" : ",", column + 1, name);
    }
}

static bool is_input(const columns *self, size_t column)
{
    for (size_t i = 0; i < self->inputs; i++) {
        if (self->input[i] == column) {
            return true;
        }
    }
    return false;
}

static lissom_status add_input(columns *self, const table *source, size_t column,
                               lissom_error *error)
{
    if (column == self->response || is_input(self, column)) {
        return FAIL(error, LISSOM_ERROR_USAGE, "column '%s' is %s", table_name(source, column),
                    column == self->response ? "both an input and the response"
                                             : "given twice as an input");
    }
    if (self->inputs == LISSOM_MAX_INPUTS) {
        return FAIL(error, LISSOM_ERROR_USAGE, "a model has at most %d inputs; choose them with -x",
                    LISSOM_MAX_INPUTS);
    }
    self->input[self->inputs++] = column;
    return LISSOM_OK;
}

static lissom_status add_listed_inputs(columns *self, const table *source, const char *list,
                                       lissom_error *error)
{
    size_t column = 0;
    if (table_find(source, list, &column, error) == LISSOM_OK) { /* A name may hold a comma. */
        return add_input(self, source, column, error);
    }
    char *copy = strdup(list);
    lissom_status status = copy ? LISSOM_OK : FAIL_MEMORY(error);
    for (char *rest = copy; rest && !status;) {
        status = table_find(source, strsep(&rest, ","), &column, error);
        if (!status) {
            status = add_input(self, source, column, error);
        }
    }
    free(copy);
    return status;
}

/* Whether a column holds numbers and has no part yet. */
static bool is_spare(const columns *self, const table *source, size_t column)
{
    return table_usable(source, column) && !is_input(self, column) && column != self->response &&
           column != self->weights && column != self->truth && column != self->groups;
}

/* Of exactly two columns, the one that -x does not name, or else the second; but not
 * the dates, if the other holds numbers. */
static size_t evident_response(const columns *self, const table *source)
{
    size_t candidates = self->inputs;
    size_t last = NO_COLUMN;
    for (size_t column = 0; column < table_columns(source); column++) {
        if (is_spare(self, source, column)) {
            candidates++;
            last = last != NO_COLUMN && table_time(source, column) ? last : column;
        }
    }
    return candidates == 2 ? last : NO_COLUMN;
}

static lissom_status add_spare_inputs(columns *self, const table *source, lissom_error *error)
{
    lissom_status status = LISSOM_OK;
    for (size_t column = 0; column < table_columns(source) && !status; column++) {
        if (is_spare(self, source, column)) {
            status = add_input(self, source, column, error);
        }
    }
    return status;
}

lissom_status columns_choose(columns *self, const table *source, const char *file,
                             const arguments *call, lissom_error *error)
{
    *self = (columns){
        .response = NO_COLUMN, .weights = NO_COLUMN, .truth = NO_COLUMN, .groups = NO_COLUMN};
    const struct {
        argument option;
        size_t *column;
    } parts[] = {{ARGUMENT_Y, &self->response},
                 {ARGUMENT_W, &self->weights},
                 {ARGUMENT_BY, &self->groups},
                 {ARGUMENT_TRUTH, &self->truth}};
    lissom_status status = LISSOM_OK;
    for (size_t i = 0; i < sizeof parts / sizeof *parts && !status; i++) {
        if (call->value[parts[i].option]) {
            status = table_find(source, call->value[parts[i].option], parts[i].column, error);
        }
    }
    if (!status && call->value[ARGUMENT_X]) {
        status = add_listed_inputs(self, source, call->value[ARGUMENT_X], error);
    }
    if (status) {
        return status;
    }
    if (self->groups != NO_COLUMN &&
        (is_input(self, self->groups) || self->groups == self->response ||
         self->groups == self->weights || self->groups == self->truth)) {
        return FAIL(error, LISSOM_ERROR_USAGE,
                    "column '%s' gives the groups, and can play no other part",
                    table_name(source, self->groups));
    }
    if (self->response == NO_COLUMN) {
        self->response = evident_response(self, source);
    }
    if (self->response != NO_COLUMN && self->inputs == 0) {
        status = add_spare_inputs(self, source, error);
    }
    if (!status && (self->response == NO_COLUMN || self->inputs == 0)) {
        status = FAIL(error, LISSOM_ERROR_USAGE, "%s: %s", file,
                      self->response == NO_COLUMN
                          ? "there are not exactly two columns of numbers, so choose the response "
                            "with -y and the inputs with -x"
                          : "no other column of numbers can be the input; choose one with -x");
        list_columns(source, error);
    }
    return status;
}

/* As table_find, but a name such as "2" is never taken for a position. */
static lissom_status find_by_name(const table *source, const char *file, const char *name,
                                  size_t *column, lissom_error *error)
{
    const bool numeric = name[strspn(name, "0123456789")] == '\0';
    if (table_find(source, name, column, error) == LISSOM_OK &&
        (!numeric || strcmp(table_name(source, *column), name) == 0)) {
        return LISSOM_OK;
    }
    describe_failure(error, "%s: the model needs one column named '%s'", file, name);
    list_columns(source, error);
    return LISSOM_ERROR_DATA;
}

lissom_status columns_match(columns *self, const table *source, const char *file,
                            const lissom_model *model, bool with_response, lissom_error *error)
{
    *self = (columns){.inputs = lissom_model_inputs(model),
                      .response = NO_COLUMN,
                      .weights = NO_COLUMN,
                      .truth = NO_COLUMN,
                      .groups = NO_COLUMN};
    lissom_status status = LISSOM_OK;
    for (size_t i = 0; i < self->inputs && !status; i++) {
        status =
            find_by_name(source, file, lissom_model_input_name(model, i), &self->input[i], error);
    }
    if (!status && with_response) {
        status =
            find_by_name(source, file, lissom_model_response_name(model), &self->response, error);
    }
    const char *groups = lissom_model_groups_name(model);
    if (!status && groups && (with_response || table_has(source, groups))) {
        status = find_by_name(source, file, groups, &self->groups, error);
    }
    return status;
}
