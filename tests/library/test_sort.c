#include "support.h"

#include "base/vector.h"

#include <string.h>

static int compare(const void *first, const void *second)
{
    const double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

enum { PATTERNS = 7, MOST = 3000 };

static double value_in(size_t pattern, size_t i, size_t count)
{
    const double place = (double)i, noise = sin(place * place);
    const double values[PATTERNS] = {noise,
                                     place,
                                     -place,
                                     round(2 * noise),
                                     1,
                                     fabs(place - (double)count / 2),
                                     fabs(noise) > 0.5 ? noise * INFINITY : noise};
    return values[pattern];
}

static void order_is_that_of_qsort(void **state)
{
    static double given[MOST], sorted[MOST], x[MOST];
    (void)state;
    for (size_t count = 1; count <= MOST; count += 1 + count / 8) {
        const size_t bytes = count * sizeof *x;
        for (size_t pattern = 0; pattern < PATTERNS; pattern++) {
            for (size_t i = 0; i < count; i++) {
                given[i] = sorted[i] = value_in(pattern, i, count);
            }
            qsort(sorted, count, sizeof *sorted, compare);
            lsm_sort(count, memcpy(x, given, bytes));
            for (size_t i = 0; i < count; i++) {
                assert_true(x[i] == sorted[i]);
            }
            for (size_t rank = 0; rank < count; rank += 1 + count / 5) {
                assert_true(lsm_select(count, memcpy(x, given, bytes), rank) == sorted[rank]);
            }
            const double median = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
            assert_true(isnan(median) || lsm_median(count, memcpy(x, given, bytes)) == median);
        }
    }
}

static void rough_order_sorts_and_keeps_ties_in_place(void **state)
{
    static double given[MOST], order[MOST];
    (void)state;
    for (size_t i = 0; i < MOST; i++) {
        given[i] = order[i] = round(50 + 50 * value_in(0, i, MOST)) / 100;
    }
    lsm_rough_order(MOST, order);
    for (size_t i = 1; i < MOST; i++) {
        const double before = given[(size_t)order[i - 1]], own = given[(size_t)order[i]];
        assert_true(before < own || (before == own && order[i - 1] < order[i]));
    }
}

static void no_repeat_is_missed(void **state)
{
    static double x[MOST];
    (void)state;
    for (size_t i = 0; i < MOST; i++) {
        x[i] = value_in(0, i + 1, MOST);
    }
    assert_false(lsm_may_repeat(MOST, x, MOST / 12));
    for (size_t i = 0; i <= MOST / 12; i++) {
        x[7 * i] = i % 2 == 0 ? 0.0 : -0.0;
    }
    assert_true(lsm_may_repeat(MOST, x, MOST / 12));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(order_is_that_of_qsort),
                                       cmocka_unit_test(rough_order_sorts_and_keeps_ties_in_place),
                                       cmocka_unit_test(no_repeat_is_missed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
