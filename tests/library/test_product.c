/* A product basis against the kernel itself, and its sums from moments against sums over rows. */
#include "support.h"

#include "kernel/cover.h"
#include "linalg/convolve.h"
#include "sample/frame.h"

static const lsm_job job = {.threads = 2};
static const double bandwidths[] = {0.7, 1.6, 1.1};

static lsm_product *product_of(lsm_pool *pool, size_t inputs, size_t max_rank)
{
    lsm_product *product = NULL;
    assert_ok(lsm_product_plan(&job, pool, inputs, bandwidths, 1e-13, SIZE_MAX, &product));
    assert_ok(lsm_product_list(&job, pool, max_rank, product));
    return product;
}

static double kernel_between(lsm_matrix x, size_t a, size_t b, size_t widened, double factor)
{
    double squares = 0;
    for (size_t j = 0; j < x.columns && j < LSM_CELL_INPUTS; j++) {
        const double h = bandwidths[j] * (j == widened ? factor : 1);
        squares += pow((LSM_AT(x, a, j) - LSM_AT(x, b, j)) / h, 2);
    }
    return exp(-squares / 2);
}

static void features_give_the_kernel_and_its_change(void **state)
{
    enum { POINTS = 21 };
    (void)state;
    for (size_t inputs = 2; inputs <= 3; inputs++) {
        lsm_pool pool = {0};
        const lsm_product *product = product_of(&pool, inputs, SIZE_MAX);
        const size_t rank = product->rank, widened = inputs - 1;
        const lsm_matrix x = lsm_matrix_new(&pool, POINTS, inputs);
        const lsm_matrix phi = lsm_matrix_new(&pool, rank, POINTS);
        const lsm_matrix moved = lsm_matrix_new(&pool, rank, POINTS);
        const lsm_matrix change = lsm_matrix_new(&pool, rank, rank);

        for (size_t i = 0; i < POINTS * inputs; i++) {
            x.values[i] = fabs(sin((double)(i * i)));
        }
        lsm_product_features(product, x, LSM_NO_SLOPE, LSM_TRANSPOSED, phi);
        assert_ok(lsm_product_change(&job, product, widened, change));
        lsm_multiply(&job, 1, change, LSM_AS_IS, phi, LSM_AS_IS, 0, moved);
        for (size_t a = 0; a < POINTS; a++) {
            for (size_t b = 0; b < POINTS; b++) {
                const double rise = kernel_between(x, a, b, widened, exp(1e-4)) -
                                    kernel_between(x, a, b, widened, exp(-1e-4));
                assert_near(lsm_dot(rank, lsm_column(phi, a), lsm_column(phi, b)),
                            kernel_between(x, a, b, 0, 1), 1e-10);
                assert_near(lsm_dot(rank, lsm_column(phi, a), lsm_column(moved, b)), rise / 2e-4,
                            1e-6);
            }
        }
        lsm_pool_free(&pool);
    }
}

/* A row a row of the data: the features, 1 and the response, times the root of its weight. */
static lsm_matrix design_of(lsm_pool *pool, const lsm_product *product, const simulated *rows,
                            const lsm_frame *frame)
{
    const size_t count = rows->rows, inputs = rows->inputs;
    const lsm_matrix x = lsm_matrix_new(pool, count, inputs),
                     roots = lsm_matrix_new(pool, count, 1);
    const lsm_matrix design = lsm_matrix_new(pool, count, product->rank + 2);
    double *y = lsm_column(design, product->rank + 1);

    lsm_copy(lsm_matrix_over(rows->x, count, inputs), x);
    lsm_add_scaled(count, 1, rows->y, y);
    lsm_add_scaled(count, 1, rows->w, roots.values);
    lsm_rows_rescale(frame, &(lsm_rows_block){x, y, roots.values, NULL});
    for (size_t i = 0; i < count; i++) {
        roots.values[i] = sqrt(roots.values[i]);
    }
    lsm_product_features(product, x, LSM_NO_SLOPE, LSM_AS_IS, design);
    lsm_fill(count, 1, lsm_column(design, product->rank));
    lsm_scale_rows(roots.values, design, design);
    return design;
}

typedef struct tabulation {
    const lsm_basis *basis;
    lsm_matrix nodes;
} tabulation;

static lissom_status features(const lsm_job *own, const void *context, size_t first,
                              lsm_matrix values)
{
    const tabulation *self = context;
    lsm_cover_features(own, self->basis, self->nodes, first, values);
    return LISSOM_OK;
}

static void check_sums(size_t count, const lsm_product *product, lsm_grain grain)
{
    simulated rows = simulate(count, product->inputs, 3);
    const lsm_basis basis = {.rank = product->rank, .product = product};
    lsm_pool pool = {0};
    lsm_frame frame = {0};
    lsm_tally tally = lsm_tally_start(product->inputs, grain);
    lsm_summary summary;
    const lsm_matrix expected = lsm_matrix_new(&pool, product->rank + 2, product->rank + 2);

    assert_ok(lsm_frame_measure(&job, rows.data, &frame));
    assert_ok(lsm_tally_rows(&job, &(lsm_sample){.data = rows.data, .frame = &frame}, &tally));
    assert_ok(lsm_summary_outline(&job, &tally, &summary));
    assert_true(tally.cells.count > 0 && tally.points.count > 0);
    lsm_add_square(&job, 1, design_of(&pool, product, &rows, &frame), LSM_TRANSPOSED, expected);
    /* All from moments, and then with the points summed however is cheaper. */
    for (int way = 0; way < 2; way++) {
        const lsm_matrix found = lsm_matrix_new(&pool, expected.rows, expected.rows);
        const lsm_stage stage = {features, &(tabulation){&basis, summary.nodes}};
        assert_ok(way == 0 ? lsm_product_gram(&job, product, &tally, found)
                           : lsm_cover_gram(&job, &basis, &summary, stage, found));
        for (size_t k = 0; k < found.rows * found.rows; k++) {
            assert_near(found.values[k], expected.values[k], 1e-8 * (double)rows.rows);
        }
    }
    assert_null(summary.blocks.values);
    lsm_summary_free(&summary);
    lsm_tally_free(&tally);
    lsm_pool_free(&pool);
    simulated_free(&rows);
}

static void moments_give_the_sums_over_cells_and_points(void **state)
{
    lsm_pool pool = {0};
    (void)state;
    for (size_t inputs = 2; inputs <= 3; inputs++) {
        const lsm_product *product = product_of(&pool, inputs, 60);
        assert_true(product->rank <= 60);
        check_sums(inputs == 2 ? 900 : 3000, product,
                   (lsm_grain){.form = LSM_CELLS, .level = {2, 1, inputs > 2}});
    }
    lsm_pool_free(&pool);
}

static void a_narrow_input_is_summed_in_strips(void **state)
{
    lsm_pool pool = {0};
    (void)state;
    for (size_t narrow = 0; narrow < 2; narrow++) {
        double widths[] = {30, 30};
        lsm_grain grain = {.form = LSM_CELLS};
        lsm_product *product = NULL;

        widths[narrow] = 0.04;
        grain.level[narrow] = 8;
        assert_ok(lsm_product_plan(&job, &pool, 2, widths, 1e-13, SIZE_MAX, &product));
        assert_ok(lsm_product_list(&job, &pool, SIZE_MAX, product));
        check_sums(15000, product, grain);
    }
    lsm_pool_free(&pool);
}

static void a_lattice_is_convolved_up_to_its_edges(void **state)
{
    enum { A = 7, B = 3, C = 4, WIDTH = 12, SITES = A * B * C };
    static double from[SITES * WIDTH], to[SITES * WIDTH], window[4 * 3 * 2];
    (void)state;
    for (size_t k = 0; k < sizeof from / sizeof *from; k++) {
        from[k] = cos((double)(k * k));
        window[k % 24] = 1 / (double)(1 + k % 24);
    }
    assert_ok(
        lsm_convolve(&job, &(lsm_convolution){{A, B, C}, WIDTH, {3, 2, 1}, window, from, to}));
    for (int k = 0; k < SITES * WIDTH; k++) {
        double sum = 0;
        for (int site = 0, own = k / WIDTH; site < SITES; site++) {
            const int a = abs(site % A - own % A), b = abs(site / A % B - own / A % B),
                      c = abs(site / (A * B) - own / (A * B));
            sum +=
                a <= 3 && c <= 1 ? window[a + 4 * (b + 3 * c)] * from[site * WIDTH + k % WIDTH] : 0;
        }
        assert_near(to[k], sum, 1e-12);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(features_give_the_kernel_and_its_change),
        cmocka_unit_test(moments_give_the_sums_over_cells_and_points),
        cmocka_unit_test(a_narrow_input_is_summed_in_strips),
        cmocka_unit_test(a_lattice_is_convolved_up_to_its_edges)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
