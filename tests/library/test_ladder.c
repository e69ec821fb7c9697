#include "support.h"

#include "linalg/ladder.h"

/* The sums of a regression on rows that each touch `width` neighbouring features. */
static lsm_banded simulate_system(lsm_pool *pool, size_t size, size_t width, bool with_prior)
{
    lsm_banded self = lsm_banded_new(pool, size, width);
    lsm_banded_equip(pool, &self);
    self.prior = with_prior ? lsm_banded_room(pool, &self, width) : NULL;
    for (size_t row = 0; row < 3 * size; row++) {
        const size_t first = row % (size - width + 1);
        const double y = sin(1.7 * (double)row);
        for (size_t a = 0; a < width; a++) {
            const double own = cos((double)(row * row + 7 * a));
            self.sums[first + a] += own;
            self.target[first + a] += own * y;
            for (size_t b = a; b < width; b++) {
                self.gram[(first + a) * width + b - a] += own * cos((double)(row * row + 7 * b));
            }
        }
        self.weight++;
        self.total += y;
        self.squares += y * y;
    }
    for (size_t j = 0; with_prior && j < size; j++) {
        self.prior[j * width] = 3;
        self.prior[j * width + 1] = j + 1 < size ? -1 : 0;
    }
    return self;
}

static void each_rung_is_a_factorisation(void **state)
{
    (void)state;
    for (size_t width = 4; width <= LSM_WIDEST_BAND; width += 12) {
        lsm_pool pool = {0};
        lsm_banded system = simulate_system(&pool, 301, width, width % 8 == 4);
        lsm_ladder ladder = {.gamma = {1e-3, 1, -1e-3, 1e4}};
        lsm_ladder_climb(&system, &ladder);
        for (size_t rung = 0; rung < LSM_RUNGS; rung++) {
            const bool definite = lsm_banded_factorise(&system, ladder.gamma[rung]);
            assert_int_equal(definite, rung != 2);
            assert_int_equal(isfinite(ladder.log_det[rung]) != 0, definite);
            if (definite) {
                assert_near(ladder.log_det[rung], system.log_det, 1e-6);
                assert_near(ladder.penalised[rung], system.penalised, 1e-6);
            }
        }
        lsm_pool_free(&pool);
    }
}

/* The trace from the band of the inverse, against the slope of the determinant. */
static void both_ways_give_the_same_df(void **state)
{
    (void)state;
    for (size_t width = 4; width <= 36; width += 4) {
        for (size_t size = width; size < 200; size += 101) {
            lsm_pool pool = {0};
            lsm_banded system = simulate_system(&pool, size, width, size > width);
            const lsm_ladder ladder = {.gamma = {1e-3, 0.1, 1, 100}};
            double df[LSM_RUNGS];
            lsm_ladder_df(&system, &ladder, df);
            for (size_t rung = 0; rung < LSM_RUNGS; rung++) {
                assert_true(lsm_banded_factorise(&system, ladder.gamma[rung]));
                lsm_banded_solve(&system);
                assert_near(df[rung], system.df, 1e-4 * system.df);
            }
            lsm_pool_free(&pool);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_rung_is_a_factorisation),
                                       cmocka_unit_test(both_ways_give_the_same_df)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
