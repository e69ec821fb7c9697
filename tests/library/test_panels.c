#include "support.h"

#include "model/panels.h"

enum { POINTS = 50000 };
static const double SPIKE = 0.31234, SE = 0.01;

/* A wave with a jump, and a spike that lies between the probes of any wide panel. */
static double truth(double x)
{
    return sin(9 * x) + (x > 0.7) + exp(-pow((x - SPIKE) / 2e-4, 2));
}

static size_t evaluations;

static lissom_status evaluate(const lsm_job *job, const void *context, lsm_matrix points,
                              lsm_matrix found)
{
    (void)job;
    (void)context;
    evaluations += points.rows;
    for (size_t i = 0; i < points.rows; i++) {
        LSM_AT(found, i, LSM_PANEL_FIT) = truth(points.values[i]);
        LSM_AT(found, i, LSM_PANEL_SE) = SE;
    }
    return LISSOM_OK;
}

static void few_evaluations_give_every_feature(void **state)
{
    static double x[POINTS], found[POINTS * LSM_PANEL_COLUMNS];
    double nodes[] = {1, SPIKE, 0};
    const lsm_dear_curve curve = {evaluate, NULL, lsm_matrix_over(nodes, 3, 1), 1e-9};

    (void)state;
    for (size_t i = 0; i < POINTS; i++) {
        x[i] = i % 1000 == 0 ? (double)i - 9000 : 0.5 + 0.6 * sin((double)i);
    }
    assert_ok(lsm_panels_evaluate(&(lsm_job){.threads = 2}, &curve, lsm_matrix_over(x, POINTS, 1),
                                  lsm_matrix_over(found, POINTS, LSM_PANEL_COLUMNS)));
    for (size_t i = 0; i < POINTS; i++) {
        assert_near(found[i], truth(x[i]), 0.002 * SE);
        assert_near(found[(size_t)LSM_PANEL_SE * POINTS + i], SE, 1e-12);
    }
    assert_in_range(evaluations, 1, POINTS / 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(few_evaluations_give_every_feature)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
