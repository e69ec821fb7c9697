#include "report.h"

#include "bar.h"
#include "base/job.h"
#include "csv_writer.h"
#include "failure.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Of a spooled table: the rows that a plot shows, and the values that go into one part of a file.
 */
enum { PLOTTED_ROWS = 100000, PART_VALUES = 1 << 19 };

static const argument option_of[PRODUCT_COUNT] = {[PRODUCT_CURVE] = ARGUMENT_CURVE,
                                                  [PRODUCT_TERMS] = ARGUMENT_TERMS,
                                                  [PRODUCT_RESIDUALS] = ARGUMENT_RESIDUALS,
                                                  [PRODUCT_MODEL] = ARGUMENT_SAVE,
                                                  [PRODUCT_PLOT] = ARGUMENT_PLOT};

/*
 * All is computed before anything is written, since a pipe cannot take its text back. Only the
 * residuals of a spooled table must wait.
 */
typedef struct contents {
    const lissom_model *source;
    const dataset *rows; /* those of the residuals */
    lissom_result *curve, *terms, *residuals;
    char *model, *summary;
    picture plot;
} contents;

static lissom_status plan_output(report *self, size_t which, const char *path, lissom_error *error)
{
    const char *option = command_options[option_of[which]].name;
    if (path[0] == '\0') {
        return FAIL(error, LISSOM_ERROR_USAGE, "--%s needs a file name", option);
    }
    output *planned = &self->outputs[which];
    const lissom_status status = output_prepare(planned, path, error);
    if (status) {
        return status;
    }
    const char *at = self->call->value[ARGUMENT_AT];
    if (output_overwrites(planned, self->call->file) || (at && output_overwrites(planned, at))) {
        return FAIL(error, LISSOM_ERROR_USAGE, "--%s %s would overwrite an input file", option,
                    path);
    }
    for (size_t other = 0; other < which; other++) {
        if (output_collides(planned, &self->outputs[other])) {
            return FAIL(error, LISSOM_ERROR_USAGE, "--%s and --%s would both write to %s",
                        command_options[option_of[other]].name, option, planned->name);
        }
    }
    return LISSOM_OK;
}

lissom_status report_plan(report *self, const arguments *call, lissom_error *error)
{
    *self = (report){.call = call};
    const bool json = call->value[ARGUMENT_JSON] != NULL;
    bool asked = json;
    const char *paths[PRODUCT_COUNT];
    for (size_t which = 0; which < PRODUCT_COUNT; which++) {
        paths[which] = call->value[option_of[which]];
        asked = asked || paths[which];
    }
    if (!asked && call->value[ARGUMENT_AT]) {
        paths[PRODUCT_CURVE] = "-";
    } else if (!asked && isatty(STDOUT_FILENO)) {
        paths[PRODUCT_PLOT] = "-";
        self->plot_is_unasked = true;
    }
    if (!paths[PRODUCT_PLOT] && (call->value[ARGUMENT_TRUTH] || call->value[ARGUMENT_STYLE])) {
        return FAIL(error, LISSOM_ERROR_USAGE, "--%s applies only to a plot; add --plot FILE",
                    call->value[ARGUMENT_TRUTH] ? "truth" : "style");
    }
    const plot_format *format = NULL;
    lissom_status status = plot_style_check(call, error);
    if (!status && paths[PRODUCT_PLOT]) {
        status = plot_format_find(paths[PRODUCT_PLOT], &format, error);
    }
    const bool plot_is_text = paths[PRODUCT_PLOT] && strcmp(paths[PRODUCT_PLOT], "-") == 0;
    bool stdout_taken = false;
    for (size_t which = 0; which < PRODUCT_COUNT && !status; which++) {
        if (paths[which] && !(which == PRODUCT_PLOT && plot_is_text)) {
            status = plan_output(self, which, paths[which], error);
            stdout_taken = stdout_taken || self->outputs[which].standard == stdout;
        }
    }
    /* What a program reads has standard output to itself. */
    self->summary = output_standard(stdout_taken ? stderr : stdout);
    if (plot_is_text) {
        self->outputs[PRODUCT_PLOT] = output_standard(stdout_taken || json ? stderr : stdout);
    }
    if (!status && format) {
        plot_start(&self->plot, format, call->reading.threads);
    }
    return status;
}

lissom_status report_plan_inputs(report *self, size_t inputs, bool additive, bool grouped,
                                 lissom_error *error)
{
    if (self->outputs[PRODUCT_TERMS].name && !additive) {
        return FAIL(error, LISSOM_ERROR_USAGE, "--terms needs a model fitted with --additive");
    }
    return plot_style_choose(self->call, inputs, additive, grouped, &self->plot.style, error);
}

/*
 * The summary needs a curve for its band. With --terms alone, --grid is meant for the terms, and a
 * full grid of so many steps could have millions of points.
 */
static lissom_status find_curve(const report *self, const findings *found, lissom_result **curve,
                                lissom_error *error)
{
    const arguments *call = self->call;
    const bool spared =
        call->grid && self->outputs[PRODUCT_TERMS].name && !self->outputs[PRODUCT_CURVE].name;
    lissom_status status =
        spared ? lissom_options_set(call->options, "grid", "2", error) : LISSOM_OK;
    if (!status) {
        status = lissom_model_curve(found->model, found->at ? found->at->view : NULL, call->options,
                                    curve, error);
    }
    return spared && !status ? lissom_options_set(call->options, "grid", call->grid, error)
                             : status;
}

static lissom_status compute(const report *self, const findings *found, contents *made,
                             lissom_error *error)
{
    const lissom_options *options = self->call->options;
    lissom_status status = find_curve(self, found, &made->curve, error);
    if (!status && self->outputs[PRODUCT_TERMS].name) {
        status = lissom_model_terms(found->model, found->at ? found->at->view : NULL, options,
                                    &made->terms, error);
    }
    if (found->at) {
        status = dataset_blame(found->at, status, error);
    }
    if (!status) {
        const bool json = self->call->value[ARGUMENT_JSON] != NULL;
        status = lissom_model_summary(found->model, made->curve,
                                      json ? LISSOM_FORMAT_JSON : LISSOM_FORMAT_TEXT, options,
                                      &made->summary, error);
    }
    made->rows = found->fitted ? found->fitted : found->at;
    if (!status && made->rows && self->outputs[PRODUCT_RESIDUALS].name &&
        !table_is_spooled(made->rows->table)) {
        status = lissom_model_residuals(found->model, made->rows->view, options, &made->residuals,
                                        error);
        status = dataset_blame(made->rows, status, error);
    }
    if (!status && self->outputs[PRODUCT_MODEL].name) {
        status = lissom_model_save(found->model, options, &made->model, error);
    }
    return status;
}

/* The result's columns, after its groups and, unless it is NULL, the inputs and response of
 * `beside`, whose times get at least the given `details`. */
static lissom_status write_result(FILE *stream, const lissom_model *model, const dataset *beside,
                                  const lsm_detail *details, const lissom_result *result,
                                  size_t threads, lissom_error *error)
{
    const size_t grouped = lissom_model_groups(model) > 0;
    const size_t given = beside ? beside->columns.inputs + 1 : 0;
    const size_t count = given + lissom_result_columns(result);
    named_column *list = calloc(count, sizeof *list);
    if (!list) {
        return FAIL_MEMORY(error);
    }
    for (size_t i = 0; i < given; i++) {
        const size_t column = i + 1 < given ? beside->columns.input[i] : beside->columns.response;
        list[grouped + i] = (named_column){.name = table_name(beside->table, column),
                                           .values = dataset_values(beside, column),
                                           .time = table_time(beside->table, column),
                                           .detail = details ? details[i] : LSM_TO_DAY};
    }
    for (size_t i = 0; i < count - given; i++) {
        list[i < grouped ? i : given + i] =
            (named_column){.name = lissom_result_name(result, i),
                           .values = lissom_result_values(result, i),
                           .time = lissom_result_time(result, i),
                           .groups = i < grouped ? model : NULL};
    }
    const lissom_status status = write_csv(stream, list, count, lissom_result_rows(result),
                                           !beside || beside->first_row == 0, threads, error);
    free(list);
    return status;
}

/* One detail serves a whole column of times, so all of it is read before any is written. */
static lissom_status find_details(dataset *part, size_t step, lsm_detail *details,
                                  lissom_error *error)
{
    const size_t rows = table_rows(part->table);
    lissom_status status = LISSOM_OK;
    for (size_t i = 0; i < part->columns.inputs; i++) {
        const size_t column = part->columns.input[i];
        named_column times = {.time = table_time(part->table, column)};
        for (size_t first = 0; times.time && first < rows && !status; first += step) {
            status = dataset_load(part, first, lsm_min(step, rows - first), error);
            times.values = dataset_values(part, column);
            details[i] = times.detail = csv_detail(&times, status ? 0 : part->rows);
        }
    }
    return status;
}

static lissom_status write_spooled_residuals(FILE *stream, const contents *made,
                                             const arguments *call, lissom_error *error)
{
    dataset part = dataset_part(made->rows);
    const size_t rows = table_rows(part.table), step = PART_VALUES / part.wanted_count;
    lsm_detail details[LISSOM_MAX_INPUTS + 1] = {0};
    lissom_progress *counted = csv_begin_writing(stream, rows);
    lissom_status status = find_details(&part, step, details, error);

    for (size_t first = 0; first < rows && !status && !ferror(stream); first += step) {
        lissom_result *residuals = NULL;
        status = dataset_load(&part, first, lsm_min(step, rows - first), error);
        if (!status) {
            status =
                lissom_model_residuals(made->source, part.view, call->options, &residuals, error);
            status = dataset_blame(&part, status, error);
        }
        if (!status) {
            status = write_result(stream, made->source, &part, details, residuals,
                                  call->reading.threads, error);
        }
        lissom_result_free(residuals);
        lissom_progress_advance(counted, part.rows);
    }
    lissom_progress_end(counted);
    dataset_free_part(&part);
    return status;
}

static void write_lines(FILE *stream, const char *text)
{
    fputs(text, stream);
    if (text[0] != '\0' && text[strlen(text) - 1] != '\n') {
        fputc('\n', stream);
    }
}

static lissom_status write_product(report *self, product which, const contents *made,
                                   lissom_error *error)
{
    FILE *stream = NULL;
    lissom_status status = output_open(&self->outputs[which], &stream, error);
    if (status) {
        return status;
    }
    const size_t threads = self->call->reading.threads;
    if (which == PRODUCT_CURVE) {
        status = write_result(stream, made->source, NULL, NULL, made->curve, threads, error);
    } else if (which == PRODUCT_TERMS) {
        status = write_result(stream, made->source, NULL, NULL, made->terms, threads, error);
    } else if (which == PRODUCT_RESIDUALS && !made->residuals) {
        status = write_spooled_residuals(stream, made, self->call, error);
    } else if (which == PRODUCT_RESIDUALS) {
        status =
            write_result(stream, made->source, made->rows, NULL, made->residuals, threads, error);
    } else if (which == PRODUCT_MODEL && made->model) {
        write_lines(stream, made->model);
    } else if (which == PRODUCT_PLOT && made->plot.bytes) {
        fwrite(made->plot.bytes, 1, made->plot.length, stream);
    }
    const lissom_status closed = output_close(&self->outputs[which], stream, error);
    return closed ? closed : status;
}

/* Drafts come first: if the disk is full, nothing has yet gone down a pipe. */
static lissom_status write_products(report *self, const contents *made, lissom_error *error)
{
    lissom_status status = LISSOM_OK;
    for (product which = 0; which < PRODUCT_COUNT && !status; which++) {
        if (self->outputs[which].target) {
            status = write_product(self, which, made, error);
        }
    }
    bool reader_left = false;
    for (product which = 0; which < PRODUCT_COUNT && !status; which++) {
        const output *direct = &self->outputs[which];
        if (direct->name && !direct->target) {
            bar_erase();
            status = write_product(self, which, made, error);
            reader_left = reader_left || (direct->abandoned && direct->standard);
        }
    }
    bar_erase();
    if (status || reader_left) {
        return status;
    }
    write_lines(self->summary.standard, made->summary);
    return output_close(&self->summary, self->summary.standard, error);
}

static lissom_status commit(report *self, lissom_error *error)
{
    lissom_status status = LISSOM_OK;
    interrupts_hold();
    for (size_t which = 0; which < PRODUCT_COUNT && !status; which++) {
        status = output_commit(&self->outputs[which], which == PRODUCT_MODEL, error);
    }
    interrupts_release();
    return status;
}

static lissom_status draw(report *self, const findings *found, picture *plot, lissom_error *error)
{
    const bool thins = found->fitted && table_is_spooled(found->fitted->table);
    dataset part = thins ? dataset_part(found->fitted) : (dataset){0};
    lissom_status status = thins ? dataset_load_thinned(&part, PLOTTED_ROWS, error) : LISSOM_OK;
    if (!status) {
        status = plot_draw(&self->plot, found->model, thins ? &part : found->fitted,
                           self->call->options, plot, error);
    }
    dataset_free_part(&part);
    return status;
}

lissom_status report_write(report *self, const findings *found, lissom_error *error)
{
    contents made = {.source = found->model};
    lissom_status drawn = LISSOM_OK;
    lissom_error why_not_drawn;
    lissom_status status = compute(self, found, &made, error);
    if (status) {
        goto out;
    }
    if (self->plot.format) {
        drawn = draw(self, found, &made.plot, &why_not_drawn);
    }
    if (drawn && !self->plot_is_unasked) {
        *error = why_not_drawn;
        status = drawn;
        goto out;
    }
    status = write_products(self, &made, error);
    if (status) {
        goto out;
    }
    if (drawn) {
        fprintf(stderr, "No plot: %s.\n", why_not_drawn.message);
    }
    if (found->at && !self->outputs[PRODUCT_CURVE].name && !made.terms &&
        (found->fitted || !made.residuals)) {
        fputs("lissom: note: add --curve FILE to get the values at the rows of --at\n", stderr);
    }
    status = commit(self, error);
out:
    lissom_result_free(made.curve);
    lissom_result_free(made.terms);
    lissom_result_free(made.residuals);
    lissom_text_free(made.model);
    lissom_text_free(made.summary);
    free(made.plot.bytes);
    return status;
}

void report_free(report *self)
{
    plot_stop(&self->plot);
    for (size_t which = 0; which < PRODUCT_COUNT; which++) {
        output_free(&self->outputs[which]);
    }
}
