/*
 * Draws are made given that |t| passes c at one point, each point in turn. If S points then pass,
 * the chance that any does is P(|t| > c) times the number of points times the mean of 1 / S.
 * Unlike a count of plain draws, this is as accurate at a level of 0.9999 as at 0.95.
 */
#include "band/maximum.h"

#include "band/direction.h"
#include "base/distribution.h"
#include "base/golden.h"
#include "base/sobol.h"
#include "base/vector.h"

enum { DRAWS = 128, ROUGH_TRIALS = 1024, TRIALS = 8192, TASK_TRIALS = 1024, ROUGH_ROUNDS = 3 };
enum { FEWEST_POINTS = 512, USUAL_LIMIT = 1024, MOST_POINTS = 2048, POINTS_PER_DF = 16 };

/* Added to each variance, so that the correlations of any points have a Cholesky factor. */
static const double JITTER = 1e-8;

/* How far past each face Sobol points are spread before they are put back on it. */
static const double OVERHANG = 0.1;

/* Points that are worth this share of as many separate tests are as good as independent. */
static const double INDEPENDENT = 0.85;

typedef struct simulation {
    double nu, critical;
    lsm_matrix correlation;
    lsm_matrix paths; /* plain draws of the Gaussian process, one a column */
    double chi_squared[DRAWS];
    size_t trials;
    double shares[TRIALS / TASK_TRIALS], weights[TRIALS / TASK_TRIALS];
} simulation;

LSM_VECTORISED static size_t count_passing(size_t count, double scale, const double *path,
                                           double pull, const double *correlation, double critical)
{
    size_t passing = 0;
#pragma omp simd reduction(+ : passing)
    for (size_t i = 0; i < count; i++) {
        passing += fabs(scale * path[i] + pull * correlation[i]) > critical;
    }
    return passing;
}

static lissom_status run_trials(const lsm_job *job, void *context, size_t task)
{
    simulation *self = context;
    const size_t count = self->paths.rows;
    const double nu = self->nu, c = self->critical;
    double shares = 0, weights = 0;

    for (size_t k = task * TASK_TRIALS; k < (task + 1) * TASK_TRIALS; k++) {
        const size_t point = (2 * k + 1) * count / (2 * self->trials), draw = k / 2 % DRAWS;
        const double *path = lsm_column(self->paths, draw);
        /* The radius of a bivariate t has a tail that inverts; the weight makes it that of t. */
        const double u = lsm_golden_fraction((double)k + 0.5);
        const double t = sqrt(c * c + (nu + c * c) * expm1(-2 * log(u) / nu));
        const double weight = sqrt(nu + t * t) / t;
        /* Given t, the noise's scale is a chi on nu + 1 degrees. Each path serves with both signs.
         */
        const double scale = (k % 2 ? -1 : 1) * sqrt((nu + t * t) / self->chi_squared[draw]);
        const size_t passing = count_passing(count, scale, path, t - scale * path[point],
                                             lsm_column(self->correlation, point), c);
        shares += weight / (double)lsm_max(passing, 1);
        weights += weight;
    }
    self->shares[task] = shares;
    self->weights[task] = weights;
    return lsm_job_report(job, "calibrating the band");
}

/* Move c to the Bonferroni value for as many separate tests as the points are worth at c. */
static lissom_status improve(const lsm_job *job, simulation *self, double level, size_t trials)
{
    lissom_status status = LISSOM_OK;
    double shares = 0, weights = 0;

    self->trials = trials;
    LSM_TRY(lsm_job_count(job, "calibrating the band", trials / TASK_TRIALS, run_trials, self));
    for (size_t task = 0; task < trials / TASK_TRIALS; task++) {
        shares += self->shares[task];
        weights += self->weights[task];
    }
    const double tests = fmax(1, (double)self->paths.rows * shares / weights);
    self->critical = lsm_t_critical((1 - level) / tests, self->nu);
out:
    return status;
}

/* The columns that are not NaN, moved to the front. */
static lsm_matrix keep_supported(lsm_matrix unit)
{
    size_t kept = 0;
    for (size_t i = 0; i < unit.columns; i++) {
        if (unit.rows == 0 || !isfinite(LSM_AT(unit, 0, i))) {
            continue;
        }
        if (kept < i) {
            lsm_copy(lsm_columns(unit, i, 1), lsm_columns(unit, kept, 1));
        }
        kept++;
    }
    return lsm_columns(unit, 0, kept);
}

/*
 * The paths come from a factor of the correlations, and not from the process's own, whose basis can
 * turn with a change in the last bit of the data.
 */
static lissom_status draw_paths(const lsm_job *job, uint64_t seed, simulation *self)
{
    lissom_status status = LISSOM_OK;
    const size_t count = self->paths.rows, panel = 128;
    lsm_pool pool = {0};
    const lsm_matrix root = lsm_matrix_new(&pool, count, count);
    const lsm_matrix normals = lsm_matrix_new(&pool, count, DRAWS);

    LSM_TRY(lsm_pool_check(&pool, job));
    for (size_t k = 0; k < count; k++) {
        lsm_copy(lsm_block(self->correlation, k, k, count - k, 1),
                 lsm_block(root, k, k, count - k, 1));
        LSM_AT(root, k, k) += JITTER;
    }
    if (!lsm_cholesky(job, root)) {
        LSM_TRY(lsm_fail(job->error, LISSOM_ERROR_NUMERIC, "the band's errors have no covariance"));
    }
    LSM_TRY(lsm_student_draws(job, seed, DRAWS, count, self->nu + 1, normals.values,
                              self->chi_squared));
    for (size_t k = 0; k < count; k++) {
        lsm_fill(k % panel, 0, &LSM_AT(root, k - k % panel, k));
    }
    for (size_t first = 0; first < count; first += panel) {
        const size_t rows = lsm_min(panel, count - first);
        lsm_multiply(job, 1, lsm_block(root, first, 0, rows, first + rows), LSM_AS_IS,
                     lsm_rows(normals, 0, first + rows), LSM_AS_IS, 0,
                     lsm_rows(self->paths, first, rows));
    }
out:
    lsm_pool_free(&pool);
    return status;
}

lissom_status lsm_maximum_at(const lsm_job *job, const lsm_maximum *self, lsm_matrix points,
                             double *critical)
{
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};
    lsm_matrix unit = lsm_matrix_new(&pool, self->process->size, points.rows);
    simulation work = {.nu = self->nu};

    *critical = lsm_t_critical(1 - self->level, self->nu);
    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_directions(job, self->process, points, self->slope, unit));
    unit = keep_supported(unit);
    if (unit.columns < 2) {
        goto out;
    }
    work.correlation = lsm_matrix_new(&pool, unit.columns, unit.columns);
    work.paths = lsm_matrix_new(&pool, unit.columns, DRAWS);
    LSM_TRY(lsm_pool_check(&pool, job));
    lsm_add_square(job, 1, unit, LSM_TRANSPOSED, work.correlation);
    lsm_mirror(work.correlation);
    LSM_TRY(draw_paths(job, self->seed, &work));

    /* The number of tests changes slowly with c, so each round takes most of the error away. */
    work.critical = lsm_t_critical((1 - self->level) / (double)unit.columns, self->nu);
    for (int round = 0; round < ROUGH_ROUNDS; round++) {
        LSM_TRY(improve(job, &work, self->level, (size_t)ROUGH_TRIALS << round));
    }
    LSM_TRY(improve(job, &work, self->level, TRIALS));
    *critical = work.critical;
out:
    lsm_pool_free(&pool);
    return status;
}

/* Over `spread` Sobol points, and as many of the nodes. */
static lissom_status simulate_box(const lsm_job *job, const lsm_maximum *self, size_t spread,
                                  double *critical)
{
    lissom_status status = LISSOM_OK;
    const lsm_matrix nodes = self->process->summary->nodes;
    const size_t rows = lsm_min(nodes.rows, spread);
    lsm_pool pool = {0};
    const lsm_matrix sobol = lsm_matrix_new(&pool, spread, nodes.columns);
    const lsm_matrix points = lsm_matrix_new(&pool, rows + spread, nodes.columns);

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_sobol_points(job, spread, nodes.columns, sobol.values));
    for (size_t j = 0; j < nodes.columns; j++) {
        for (size_t i = 0; i < rows; i++) {
            LSM_AT(points, i, j) = LSM_AT(nodes, (2 * i + 1) * nodes.rows / (2 * rows), j);
        }
        /* Maxima lie on the boundary far more often than its volume would have it. */
        for (size_t i = 0; i < spread; i++) {
            LSM_AT(points, rows + i, j) =
                lsm_clamp((1 + 2 * OVERHANG) * LSM_AT(sobol, i, j) - OVERHANG, 0, 1);
        }
    }
    LSM_TRY(lsm_maximum_at(job, self, points, critical));
out:
    lsm_pool_free(&pool);
    return status;
}

static double bonferroni(const lsm_maximum *self, size_t spread, double share)
{
    const size_t points = spread + lsm_min(self->process->summary->nodes.rows, spread);
    return lsm_t_critical((1 - self->level) / (share * (double)points), self->nu);
}

/*
 * In many inputs the points lie so far apart that simulation may only confirm Bonferroni's value,
 * which is never too small. Where it is dear, a quarter of the points are asked first.
 */
lissom_status lsm_maximum_in_box(const lsm_job *job, const lsm_maximum *self, double *critical)
{
    lissom_status status = LISSOM_OK;
    const double affordable = lsm_affordable_points(self->process, 2e9);
    const double limit = lsm_clamp(affordable, USUAL_LIMIT, MOST_POINTS);
    const double wanted = lsm_clamp(POINTS_PER_DF * self->process->df, FEWEST_POINTS, limit);
    const size_t spread = (size_t)exp2(floor(log2(wanted)));

    if (affordable < (double)spread && self->process->summary->nodes.columns > LSM_CELL_INPUTS) {
        LSM_TRY(simulate_box(job, self, spread / 4, critical));
        if (*critical > bonferroni(self, spread / 4, INDEPENDENT)) {
            *critical = bonferroni(self, spread, 1);
            goto out;
        }
    }
    LSM_TRY(simulate_box(job, self, spread, critical));
out:
    return status;
}
