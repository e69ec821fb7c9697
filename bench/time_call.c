/*
 * Usage: time_call TASK INPUTS GROUPS DATA AT BUDGET [OPTION VALUE]...
 *
 * Times a task with the data in memory. Each ends with the band at the points of AT: `fit` starts
 * from the rows, `predict` from a fitted model, and `reload` saves that model and loads it again.
 * DATA holds rows of raw doubles column by column, the response last; AT holds the inputs alone.
 * Row i is in group i mod GROUPS, unless that is 0. Repeats for BUDGET seconds, printing the time
 * of each run on a line.
 */
#include <lissom/lissom.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

enum { TASK = 1, INPUTS, GROUPS, DATA, AT, BUDGET, FIRST_OPTION };
enum { MOST_GROUPS = 1000, LABEL_SIZE = 24 };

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

/* Gives the rows' group numbers, which must outlive the data. */
static double *set_groups(lissom_data *data, size_t rows, size_t groups)
{
    static char texts[MOST_GROUPS][LABEL_SIZE];
    const char *labels[MOST_GROUPS];
    lissom_error error;
    double *numbers = malloc(rows * sizeof *numbers);
    if (!numbers || groups == 0 || groups > MOST_GROUPS)
        fail("groups", "out of range");
    for (size_t group = 0; group < groups; group++) {
        snprintf(texts[group], LABEL_SIZE, "%zu", group);
        labels[group] = texts[group];
    }
    for (size_t row = 0; row < rows; row++)
        numbers[row] = (double)(row % groups);
    require(lissom_data_set_groups(data, NULL, labels, groups, numbers, 1, &error), &error);
    return numbers;
}

static double time_one_run(const char *task, const lissom_data *data, const lissom_model *fitted,
                           const lissom_data *at, const lissom_options *options)
{
    lissom_model *made = NULL;
    lissom_result *curve;
    lissom_error error;
    const double start = seconds_now();
    if (!fitted) {
        require(lissom_fit(data, options, &made, &error), &error);
    } else if (strcmp(task, "reload") == 0) {
        char *text;
        require(lissom_model_save(fitted, NULL, &text, &error), &error);
        require(lissom_model_load(text, strlen(text), options, &made, &error), &error);
        lissom_text_free(text);
    }
    require(lissom_model_curve(made ? made : fitted, at, options, &curve, &error), &error);
    lissom_result_free(curve);
    lissom_model_free(made);
    return seconds_now() - start;
}

int main(int argc, char **argv)
{
    if (argc < FIRST_OPTION || (argc - FIRST_OPTION) % 2 != 0)
        fail("usage", "TASK INPUTS GROUPS DATA AT BUDGET [OPTION VALUE]...");

    lissom_error error;
    lissom_options *options;
    require(lissom_options_create(&options, &error), &error);
    for (int name = FIRST_OPTION; name < argc; name += 2)
        require(lissom_options_set(options, argv[name], argv[name + 1], &error), &error);

    const size_t inputs = strtoul(argv[INPUTS], NULL, 10);
    const size_t groups = strtoul(argv[GROUPS], NULL, 10);
    size_t rows;
    size_t points;
    double *data_values = read_columns(argv[DATA], inputs + 1, &rows);
    double *at_values = read_columns(argv[AT], inputs, &points);
    lissom_data *data = view_inputs(data_values, rows, inputs);
    lissom_data *at = view_inputs(at_values, points, inputs);
    require(lissom_data_set_response(data, NULL, data_values + inputs * rows, 1, &error), &error);
    double *numbers = groups > 0 ? set_groups(data, rows, groups) : NULL;

    lissom_model *fitted = NULL;
    if (strcmp(argv[TASK], "fit") != 0)
        require(lissom_fit(data, options, &fitted, &error), &error);
    const double deadline = seconds_now() + strtod(argv[BUDGET], NULL);
    do {
        printf("%.9f\n", time_one_run(argv[TASK], data, fitted, at, options));
    } while (seconds_now() < deadline);

    lissom_model_free(fitted);
    lissom_data_free(at);
    lissom_data_free(data);
    free(numbers);
    free(at_values);
    free(data_values);
    lissom_options_free(options);
    return EXIT_SUCCESS;
}
