/* The tube around a flat torus, whose constants are those of a brick. */
#include "support.h"

#include "band/maximum.h"
#include "band/tube.h"
#include "base/distribution.h"
#include "base/sobol.h"

enum { NODES = 40, MOST_INPUTS = 5 };

/* T is the tensor product of circles, each run at its own speed. It is NaN past `end`. */
typedef struct torus {
    lsm_process process;
    lsm_summary summary;
    double nodes[NODES * MOST_INPUTS];
    const double *speed;
    double end, phase; /* the phase turns the basis, and leaves the correlations */
} torus;

static const lsm_job job = {.threads = 2};

static lissom_status evaluate(const lsm_job *caller, const lsm_process *process, lsm_matrix points,
                              int slope, const lsm_errors *out)
{
    const torus *self = (const torus *)process;
    (void)caller;
    (void)slope;
    for (size_t i = 0; i < points.rows; i++) {
        for (size_t k = 0; k < process->size; k++) {
            double value = LSM_AT(points, i, 0) > self->end ? NAN : 1 + LSM_AT(points, i, 0);
            for (size_t j = 0; j < points.columns; j++) {
                value *= cos(self->phase + self->speed[j] * LSM_AT(points, i, j) -
                             (k >> j & 1 ? M_PI_2 : 0));
            }
            LSM_AT(out->factor, k, i) = value;
        }
    }
    return LISSOM_OK;
}

static void start(torus *self, size_t inputs, const double *speed, double end)
{
    *self = (torus){.process = {.evaluate = evaluate,
                                .size = (size_t)1 << inputs,
                                .df = 10,
                                .nu = 30,
                                .summary = &self->summary},
                    .summary = {.nodes = lsm_matrix_over(self->nodes, NODES, inputs)},
                    .speed = speed,
                    .end = end};
    assert_ok(lsm_sobol_points(&job, NODES, inputs, self->nodes));
}

static lsm_tube measure(size_t inputs, const double *speed, double end, int terms)
{
    torus shape;
    lsm_tube tube = {.terms = terms};
    start(&shape, inputs, speed, end);
    assert_ok(lsm_tube_measure(&job, &shape.process, LSM_NO_SLOPE, 0.95, 1, &tube));
    return tube;
}

static void constants_are_those_of_a_brick(void **state)
{
    static const double speed[] = {2, 3, 1.5, 2.5};
    /* The sums of products of 0 to `inputs` different speeds. */
    double products[MOST_INPUTS] = {1, speed[0]};
    (void)state;
    for (size_t inputs = 2; inputs <= 4; inputs++) {
        for (size_t k = inputs; k > 0; k--) {
            products[k] += speed[inputs - 1] * products[k - 1];
        }
        const lsm_tube tube = measure(inputs, speed, 1, 3);
        const double volume = products[inputs];
        assert_near(tube.kappa0, volume, 0.01 * volume);
        assert_near(tube.zeta0 / (2 * products[inputs - 1]), 1, 0.01);
        assert_near(tube.kappa2 / volume, -(double)(inputs * (inputs - 1)) / 2, 0.05);
        assert_near(tube.zeta1, 0, 0.01 * volume);
        assert_near(tube.m0 / (2 * M_PI * products[inputs - 2]), 1, 0.01);
        assert_true(tube.critical >= measure(inputs, speed, 1, 0).critical - 0.005);
    }
}

static void idle_inputs_change_nothing(void **state)
{
    static const double speed[MOST_INPUTS] = {2}, still[MOST_INPUTS] = {0};
    const double path = measure(1, speed, 1, 0).critical, point = lsm_t_critical(0.05, 30);
    (void)state;
    for (size_t inputs = 2; inputs <= MOST_INPUTS; inputs++) {
        const lsm_tube tube = measure(inputs, speed, 1, 0);
        assert_int_equal(tube.simulated, inputs > 3);
        assert_near(tube.critical, path, 0.02);
        assert_near(measure(inputs, speed, 1, 3).critical, path, 0.02);
        assert_near(measure(inputs, still, 1, 0).critical, point, 0.005);
    }
}

static void unsupported_regions_are_left_out(void **state)
{
    static const double speed[MOST_INPUTS] = {2, 1}, halved[MOST_INPUTS] = {1, 1};
    const double half = measure(2, halved, 1, 0).critical;
    (void)state;
    for (size_t inputs = 2; inputs <= 4; inputs++) {
        assert_near(measure(inputs, speed, 0.5, 0).critical, half, 0.03);
        assert_near(measure(inputs, speed, -1, 0).critical, lsm_t_critical(0.05, 30), 1e-9);
    }
}

/* The corners are independent when each circle turns a quarter, so Sidak's value is exact. */
static void simulation_is_sidaks_for_independent_points(void **state)
{
    static const double speed[] = {M_PI_2, M_PI_2, M_PI_2, M_PI_2, M_PI_2};
    static const double levels[] = {0.8, 0.95, 0.99999};
    double corners[32 * MOST_INPUTS], critical = 0;
    torus shape;
    (void)state;
    start(&shape, MOST_INPUTS, speed, 1);
    for (size_t k = 0; k < sizeof corners / sizeof corners[0]; k++) {
        corners[k] = (double)(k % 32 >> k / 32 & 1);
    }
    for (size_t k = 0; k < sizeof levels / sizeof levels[0]; k++) {
        const lsm_maximum maximum = {&shape.process, LSM_NO_SLOPE, levels[k], 1e6, k};
        assert_ok(
            lsm_maximum_at(&job, &maximum, lsm_matrix_over(corners, 32, MOST_INPUTS), &critical));
        assert_near(critical, lsm_t_critical(1 - pow(levels[k], 1.0 / 32), 1e6), 0.015);
    }
}

/* Over half a circle, the largest t^2 is twice an F on 2 degrees of freedom. */
static void simulation_is_scheffes_on_a_circle_in_any_basis(void **state)
{
    enum { MOST = 900 };
    static const double speed[] = {M_PI}, levels[] = {0.5, 0.95, 0.999};
    double x[MOST], critical = 0, turned = 0;
    torus shape;
    (void)state;
    for (size_t count = MOST / 9; count <= MOST; count *= 9) {
        const lsm_matrix points = lsm_matrix_over(x, count, 1);
        for (size_t i = 0; i < count; i++) {
            x[i] = (double)i / (double)count;
        }
        for (size_t k = 0; k < sizeof levels / sizeof levels[0]; k++) {
            const lsm_maximum maximum = {&shape.process, LSM_NO_SLOPE, levels[k], 30, k};
            const double exact = sqrt(30 * (pow(1 - levels[k], -2.0 / 30) - 1));
            start(&shape, 1, speed, 1);
            assert_ok(lsm_maximum_at(&job, &maximum, points, &critical));
            assert_near(critical, exact, 0.02);
            shape.phase = 1;
            assert_ok(lsm_maximum_at(&job, &maximum, points, &turned));
            assert_near(turned, critical, 1e-6);
            shape.process.steady = true;
            assert_ok(lsm_maximum_at(&job, &maximum, points, &critical));
            assert_near(critical, exact, 0.02);
        }
    }
}

static void points_fill_every_input(void **state)
{
    enum { COUNT = 512 };
    static double points[COUNT * LISSOM_MAX_INPUTS];
    (void)state;
    assert_ok(lsm_sobol_points(&job, COUNT, LISSOM_MAX_INPUTS, points));
    for (size_t j = 0; j < LISSOM_MAX_INPUTS; j++) {
        double mean = 0;
        for (size_t i = 0; i < COUNT; i++) {
            mean += points[j * COUNT + i] / COUNT;
        }
        assert_near(mean, 0.5, 0.015);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(constants_are_those_of_a_brick),
        cmocka_unit_test(idle_inputs_change_nothing),
        cmocka_unit_test(unsupported_regions_are_left_out),
        cmocka_unit_test(simulation_is_sidaks_for_independent_points),
        cmocka_unit_test(simulation_is_scheffes_on_a_circle_in_any_basis),
        cmocka_unit_test(points_fill_every_input),
    };
    lsm_gsl_start();
    lsm_blas_hold();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
