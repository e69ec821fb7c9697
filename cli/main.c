/* The command: fit or load a model, then report on it. */
#include "bar.h"
#include "failure.h"
#include "heap.h"
#include "help.h"
#include "model_file.h"
#include "report.h"
#include "streaming.h"

#include <signal.h>
#include <stdlib.h>

enum { EXIT_WRONG_CALL = 2 };

static lissom_status fit_model(const arguments *call, report *planned, dataset *data,
                               lissom_model **model, lissom_error *error)
{
    lissom_status status = dataset_open(data, call->file, &call->reading, error);
    if (!status) {
        status = columns_choose(&data->columns, data->table, data->file, call, error);
    }
    if (!status) {
        status = report_plan_inputs(planned, data->columns.inputs, call->is_additive,
                                    data->columns.groups != NO_COLUMN, error);
    }
    return status ? status : read_and_fit(data, call, model, error);
}

/* --skip, --decimal and --encoding describe one file: the fitted table, or for `predict` this. */
static lissom_status open_points(const arguments *call, dataset *at, lissom_error *error)
{
    const char *path = call->value[ARGUMENT_AT];
    table_settings settings = call->reading;
    if (call->command == COMMAND_FIT && !same_file(path, call->file)) {
        settings = (table_settings){.threads = settings.threads,
                                    .progress = settings.progress,
                                    .missing = settings.missing,
                                    .dates = settings.dates,
                                    .header = settings.header};
    }
    return dataset_open(at, path, &settings, error);
}

static lissom_status read_points(const arguments *call, const lissom_model *model, dataset *at,
                                 lissom_error *error)
{
    const bool with_response = call->command == COMMAND_PREDICT && call->value[ARGUMENT_RESIDUALS];
    at->model = model;
    const lissom_status status =
        columns_match(&at->columns, at->table, at->file, model, with_response, error);
    return status ? status : dataset_read(at, error);
}

/* Name each group that has no fit. The rest of the report stands. */
static lissom_status name_failed_groups(const lissom_model *model, const dataset *data,
                                        lissom_error *error)
{
    const size_t groups = lissom_model_groups(model);
    size_t failed = 0;
    for (size_t g = 0; g < groups; g++) {
        if (lissom_model_group_status(model, g, error)) {
            dataset_blame(data, LISSOM_ERROR_DATA, error);
            fprintf(stderr, "lissom: %s\n", error->message);
            failed++;
        }
    }
    return failed == 0 ? LISSOM_OK
                       : FAIL(error, LISSOM_ERROR_DATA,
                              "%zu of %zu groups could not be fitted; the others are written",
                              failed, groups);
}

static lissom_status run(const arguments *call, lissom_error *error)
{
    const bool fitting = call->command == COMMAND_FIT;
    const bool has_points = call->value[ARGUMENT_AT] != NULL;
    dataset data = {0};
    dataset at = {0};
    lissom_model *model = NULL;
    report planned;
    lissom_status status = report_plan(&planned, call, error);
    if (!status && has_points) {
        status = open_points(call, &at, error);
    }
    if (!status) {
        status = fitting ? fit_model(call, &planned, &data, &model, error)
                         : model_file_load(call->file, call->options, &model, error);
    }
    if (!status && !fitting) {
        status = report_plan_inputs(&planned, lissom_model_inputs(model),
                                    lissom_model_is_additive(model), lissom_model_groups(model) > 0,
                                    error);
    }
    if (!status && has_points) {
        status = read_points(call, model, &at, error);
    }
    if (!status) {
        const findings found = {model, fitting ? &data : NULL, has_points ? &at : NULL};
        status = report_write(&planned, &found, error);
    }
    if (!status && fitting) {
        status = name_failed_groups(model, &data, error);
    }
    report_free(&planned);
    lissom_model_free(model);
    dataset_free(&at);
    dataset_free(&data);
    return status;
}

static lissom_status inform(void (*print)(FILE *), lissom_error *error)
{
    output screen = output_standard(stdout);
    print(stdout);
    return output_close(&screen, stdout, error);
}

int main(int count, char **words)
{
    /* A closed pipe or a limit on file size then fails the write, and can be cleaned up after. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    lissom_error error;
    arguments call;
    lissom_status status = arguments_parse(&call, count, words, &error);
    const bool understood = status == LISSOM_OK;
    if (understood && call.command == COMMAND_HELP) {
        status = inform(help_print, &error);
    } else if (understood && call.command == COMMAND_VERSION) {
        status = inform(help_print_version, &error);
    } else if (understood) {
        heap_prepare();
        status = run(&call, &error);
    }
    bar_erase();
    arguments_free(&call);
    if (status == LISSOM_OK) {
        return EXIT_SUCCESS;
    }
    fprintf(stderr, "lissom: %s\n%s", error.message, understood ? "" : "Try 'lissom --help'.\n");
    return status == LISSOM_ERROR_USAGE ? EXIT_WRONG_CALL : EXIT_FAILURE;
}
