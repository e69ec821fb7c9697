/* Fits a noisy sine wave, then prints the summary and the curve with its band at a few points. */
#include <lissom/lissom.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 500 };

static void simulate(double *x, double *y)
{
    for (size_t row = 0; row < ROWS; row++) {
        const double noise = 0.4 * ((double)rand() / RAND_MAX - 0.5);
        x[row] = 6.0 * (double)row / (ROWS - 1);
        y[row] = sin(x[row]) + noise;
    }
}

static void print_curve(const lissom_result *curve)
{
    const double *x = lissom_result_find(curve, "x");
    const double *fit = lissom_result_find(curve, "fit");
    const double *lower = lissom_result_find(curve, "lower");
    const double *upper = lissom_result_find(curve, "upper");

    printf("%8s %8s %8s %8s\n", "x", "fit", "lower", "upper");
    for (size_t row = 0; row < lissom_result_rows(curve); row++)
        printf("%8.3f %8.3f %8.3f %8.3f\n", x[row], fit[row], lower[row], upper[row]);
}

int main(void)
{
    double x[ROWS];
    double y[ROWS];
    simulate(x, y);

    lissom_data *data = NULL;
    lissom_options *options = NULL;
    lissom_model *model = NULL;
    lissom_result *curve = NULL;
    char *summary = NULL;
    lissom_error error;

    /* LISSOM_OK is 0, so the chain stops at the first call that fails. */
    const int failed =
        lissom_data_create(ROWS, 1, &data, &error) ||
        lissom_data_set_input(data, 0, "x", x, 1, &error) ||
        lissom_data_set_response(data, "y", y, 1, &error) ||
        lissom_options_create(&options, &error) ||
        lissom_options_set(options, "level", "0.99", &error) ||
        lissom_options_set(options, "grid", "7", &error) ||
        lissom_fit(data, options, &model, &error) ||
        lissom_model_curve(model, NULL, options, &curve, &error) ||
        lissom_model_summary(model, curve, LISSOM_FORMAT_TEXT, NULL, &summary, &error);
    if (failed) {
        fprintf(stderr, "fit_curve: %s\n", error.message);
    } else {
        puts(summary);
        print_curve(curve);
    }

    lissom_text_free(summary);
    lissom_result_free(curve);
    lissom_model_free(model);
    lissom_options_free(options);
    lissom_data_free(data);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
