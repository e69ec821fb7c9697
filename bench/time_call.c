/*
 * Usage: time_call INPUTS DATA AT BUDGET [OPTION VALUE]...
 *
 * Times a fit and its band with the data in memory. DATA holds rows of raw doubles column by
 * column, the response last; AT holds the inputs alone. Repeats for BUDGET seconds, printing the
 * time of each run on a line.
 */
#include <lissom/lissom.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

enum { FIRST_OPTION = 5 };

static _Noreturn void fail(const char *subject, const char *cause)
{
    fprintf(stderr, "time_call: %s: %s\n", subject, cause);
    exit(EXIT_FAILURE);
}

static void require(lissom_status status, const lissom_error *error)
{
    if (status != LISSOM_OK)
        fail("lissom", error->message);
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double *read_columns(const char *path, size_t columns, size_t *rows)
{
    struct stat facts;
    FILE *file = fopen(path, "rb");
    if (!file || fstat(fileno(file), &facts) != 0)
        fail(path, "cannot be opened");
    *rows = (size_t)facts.st_size / (columns * sizeof(double));
    double *values = malloc((size_t)facts.st_size);
    if (!values || fread(values, columns * sizeof(double), *rows, file) != *rows)
        fail(path, "cannot be read");
    fclose(file);
    return values;
}

static lissom_data *view_inputs(const double *values, size_t rows, size_t inputs)
{
    lissom_data *data;
    lissom_error error;
    require(lissom_data_create(rows, inputs, &data, &error), &error);
    for (size_t input = 0; input < inputs; input++)
        require(lissom_data_set_input(data, input, NULL, values + input * rows, 1, &error), &error);
    return data;
}

static double time_one_run(const lissom_data *data, const lissom_data *at,
                           const lissom_options *options)
{
    lissom_model *model;
    lissom_result *curve;
    lissom_error error;
    const double start = seconds_now();
    require(lissom_fit(data, options, &model, &error), &error);
    require(lissom_model_curve(model, at, options, &curve, &error), &error);
    lissom_result_free(curve);
    lissom_model_free(model);
    return seconds_now() - start;
}

int main(int argc, char **argv)
{
    if (argc < FIRST_OPTION || (argc - FIRST_OPTION) % 2 != 0)
        fail("usage", "INPUTS DATA AT BUDGET [OPTION VALUE]...");

    lissom_error error;
    lissom_options *options;
    require(lissom_options_create(&options, &error), &error);
    for (int name = FIRST_OPTION; name < argc; name += 2)
        require(lissom_options_set(options, argv[name], argv[name + 1], &error), &error);

    const size_t inputs = strtoul(argv[1], NULL, 10);
    size_t rows;
    size_t points;
    double *data_values = read_columns(argv[2], inputs + 1, &rows);
    double *at_values = read_columns(argv[3], inputs, &points);
    lissom_data *data = view_inputs(data_values, rows, inputs);
    lissom_data *at = view_inputs(at_values, points, inputs);
    require(lissom_data_set_response(data, NULL, data_values + inputs * rows, 1, &error), &error);

    const double deadline = seconds_now() + strtod(argv[4], NULL);
    do {
        printf("%.9f\n", time_one_run(data, at, options));
    } while (seconds_now() < deadline);

    lissom_data_free(at);
    lissom_data_free(data);
    free(at_values);
    free(data_values);
    lissom_options_free(options);
    return EXIT_SUCCESS;
}
