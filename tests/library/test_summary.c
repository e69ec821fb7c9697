/* A summary must give the same sums of squares as the rows, at every grain. */
#include "sample/frame.h"
#include "sample/interpolate.h"
#include "sample/store.h"
#include "support.h"

static const lsm_job job = {.threads = 2};

/* Of degree 7 in the first input, so that every cell holds it exactly. */
static double polynomial(lsm_matrix x, size_t i)
{
    return 40 * pow(LSM_AT(x, i, 0) - 0.4, 7) + LSM_AT(x, i, 0) * LSM_AT(x, i, x.columns - 1);
}

typedef struct row_check {
    lsm_interpolant interpolant;
    double squares[LSM_MAX_PARTS], worst[LSM_MAX_PARTS];
} row_check;

static lissom_status check_rows(const lsm_job *own, void *context, size_t part,
                                const lsm_rows_block *block, bool *enough)
{
    row_check *self = context;
    double values[LSM_BLOCK_ROWS];
    (void)own;
    (void)enough;
    lsm_interpolate(&self->interpolant, block->x, lsm_matrix_over(values, block->x.rows, 1));
    for (size_t i = 0; i < block->x.rows; i++) {
        const double gap = fabs(values[i] - polynomial(block->x, i));
        self->squares[part] += block->w[i] * pow(block->y[i] - polynomial(block->x, i), 2);
        self->worst[part] = gap <= self->worst[part] ? self->worst[part] : gap;
    }
    return LISSOM_OK;
}

static void check_summary(const lsm_sample *sample, const lsm_summary *summary)
{
    lsm_pool pool = {0};
    const lsm_matrix f = lsm_matrix_new(&pool, summary->nodes.rows, 1);
    row_check rows = {0};
    double expected = 0, found = summary->leftover;

    for (size_t i = 0; i < f.rows; i++) {
        f.values[i] = polynomial(summary->nodes, i);
    }
    assert_ok(lsm_interpolant_build(&job, summary, f, &rows.interpolant));
    assert_ok(lsm_sample_visit(&job, sample, check_rows, &rows));
    assert_ok(lsm_summary_whiten(&job, summary, LSM_AS_IS, 0, f));
    for (size_t i = 0; i < f.rows; i++) {
        found += pow(summary->response[i] - f.values[i], 2);
    }
    for (size_t part = 0; part < LSM_MAX_PARTS; part++) {
        expected += rows.squares[part];
        assert_near(rows.worst[part], 0, 1e-11);
    }
    assert_near(found, expected, 1e-9 * expected);
    assert_near(summary->rows, (double)sample->frame->rows, 0);
    lsm_interpolant_free(&rows.interpolant);
    lsm_pool_free(&pool);
}

static void sums_of_squares_survive(void **state)
{
    static const size_t sizes[][2] = {{30, 1},  {900, 1},   {320000, 1},
                                      {700, 2}, {20000, 2}, {6000, 3}};
    (void)state;
    for (unsigned k = 0; k < sizeof sizes / sizeof sizes[0]; k++) {
        simulated rows = simulate(sizes[k][0], sizes[k][1], k);
        lsm_frame frame;
        const lsm_sample sample = {.data = rows.data, .frame = &frame};
        lsm_store *store = NULL;

        assert_ok(lsm_frame_measure(&job, rows.data, &frame));
        assert_ok(lsm_store_create(&job, &sample, &store));
        for (int level = 0; level < 12; level += 5) {
            const lsm_summary *summary = NULL;
            assert_ok(
                lsm_store_summary(&job, store, (double[]){ldexp(1, -level), 0.5, 1}, &summary));
            check_summary(&sample, summary);
        }
        lsm_store_free(store);
        simulated_free(&rows);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(sums_of_squares_survive)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
