/*
 * LS-SVM regression (equation 3 of De Brabanter, Suykens and De Moor 2013): the choice of a path,
 * and of how fine a summary and how full a factor each accuracy needs.
 */
#include "base/vector.h"
#include "kernel/cover.h"
#include "smoother/additive/additive.h"
#include "smoother/lssvm/paths.h"

enum { MAX_RANK = 2000, FIXED_TUNING_RANK = 640 };

/* The multiplications that one pass of a fixed-size fit may take. */
static const double FIXED_WORK = 2.5e11;

/* Below this bandwidth, doubles cannot tell the points of a grid apart. */
static const double NARROWEST_GRID = 1e-13;

static lissom_status check(const lsm_job *job, lsm_spec *spec, const lsm_frame *frame)
{
    (void)frame;
    return lsm_kernel_find(spec->kernel) != NULL
               ? LISSOM_OK
               : lsm_fail(job->error, LISSOM_ERROR_USAGE, "kernel '%s' is not one of LS-SVM's",
                          spec->kernel);
}

static double gamma_unit(const lsm_spec *spec, const lsm_frame *frame)
{
    return lsm_kernel_find(spec->kernel)->peak(frame->additive ? 1 : frame->inputs) *
           frame->weight_unit;
}

static bool is_linear(const lsm_spec *spec)
{
    return lsm_kernel_find(spec->kernel) == &lsm_linear;
}

bool lsm_lssvm_is_scattered(const lsm_spec *spec, const lsm_store *store)
{
    const lsm_frame *frame = lsm_store_frame(store);
    return spec->smoother == &lsm_lssvm && lsm_frame_is_scattered(frame) && !is_linear(spec) &&
           lsm_store_exact(store)->carry == NULL;
}

/* A rough kernel's factor leaves out too much of its derivative. */
bool lsm_lssvm_has_derivatives(const lsm_spec *spec, const lsm_store *store)
{
    const lsm_frame *frame = lsm_store_frame(store);
    return lsm_lssvm_is_scattered(spec, store) ||
           (spec->smoother == &lsm_lssvm && frame->inputs > 1 && frame->inputs <= LSM_CELL_INPUTS &&
            !frame->additive && !is_linear(spec) && !lsm_kernel_find(spec->kernel)->rough);
}

/* With many inputs the kernel matrix has full rank, and a factor of it saves nothing. */
static bool gamma_is_cheap(const lsm_spec *spec, const lsm_store *store)
{
    return !lsm_lssvm_is_scattered(spec, store) ||
           lsm_store_exact(store)->points > LSM_EXACT_POINTS;
}

void lsm_lssvm_inform(const lsm_fit *fit, const double *pulls, lsm_derivatives *out)
{
    const double freedom = fit->summary->rows - 1, squares = fmax(fit->penalised, 1e-150);
    for (size_t j = 0; j < out->information.rows; j++) {
        double *column = lsm_column(out->information, j);
        out->gradient[j] -= freedom * pulls[j] / squares;
        lsm_add_scaled(out->information.rows, -pulls[j] / squares, pulls, column);
        lsm_scale(out->information.rows, freedom / squares, column);
    }
}

static bool own_bandwidths(const lsm_spec *spec, const lsm_frame *frame, bool gamma_is_fixed,
                           double *bandwidth)
{
    for (size_t j = 0; is_linear(spec) && j < frame->inputs; j++) {
        const lsm_axis *axis = &frame->input[j];
        bandwidth[j] =
            gamma_is_fixed ? lsm_axis_unit(axis) / lsm_axis_range(axis) : lsm_axis_spread(axis);
    }
    return is_linear(spec);
}

/*
 * A stronger signal lets the fit use finer detail of the kernel, and shows smaller errors; those of
 * a cell go as its width^8.
 */
double lsm_lssvm_cell_share(const lsm_kernel *kernel, size_t inputs, double strength,
                            lsm_accuracy accuracy)
{
    if (kernel->rough) {
        const double detail = pow(1 + strength, -1 / (3 + (double)inputs));
        return fmin(1, (accuracy == LSM_EXACT ? 2 : 8) * (double)inputs * detail);
    }
    const double enough = fmin(2.5, 5 * pow(strength, -1.0 / 16));
    return accuracy == LSM_EXACT ? fmin(0.55, 0.35 * enough) : enough;
}

static lissom_status choose_summary(const lsm_job *job, const lsm_kernel *kernel, lsm_store *store,
                                    const lsm_setting *setting, double strength,
                                    lsm_accuracy accuracy, const lsm_summary **summary)
{
    /* Where the rank is capped, cells finer than this add cost and no detail. */
    static const double rough_floor[] = {0, 1.0 / 16, 1.0 / 2};
    const size_t inputs = lsm_min(lsm_store_frame(store)->inputs, LSM_CELL_INPUTS);
    const double share = lsm_lssvm_cell_share(kernel, inputs, strength, accuracy);
    double width[LSM_CELL_INPUTS];

    /*
     * Cells fine enough to be exact in several inputs would hold hardly fewer nodes. And a strong
     * signal carries into a gap even what rounding leaves of the rows beside it.
     */
    *summary = lsm_store_exact(store);
    if (*summary != NULL && (inputs > 1 || strength > 1e6) && accuracy == LSM_EXACT &&
        kernel != &lsm_linear) {
        return LISSOM_OK;
    }
    for (size_t j = 0; j < inputs; j++) {
        const double h = setting->bandwidth[j];
        width[j] = kernel == &lsm_linear ? 1
                   : kernel->rough       ? fmax(share * h, fmin(h, rough_floor[inputs - 1]))
                                         : share * h;
    }
    /* However wide the kernel, the cells must follow a changing noise, and the edge of a gap. */
    for (size_t j = 0; j < inputs && accuracy == LSM_EXACT; j++) {
        static const double widest[] = {1.0 / 64, 1.0 / 4, 1};
        width[j] = fmin(width[j], widest[inputs - 1]);
    }
    return lsm_store_outline(job, store, width, summary);
}

static size_t tuning_rank(const lsm_kernel *kernel, size_t inputs)
{
    return kernel->rough ? 400 : inputs == 1 ? 1000 : 800;
}

/* Whether a factor of a rank that can be afforded is exact, judged on some of the points. */
static lissom_status has_low_rank(const lsm_job *job, const lsm_kernel *kernel,
                                  const lsm_summary *summary, const lsm_setting *setting, bool *low)
{
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};
    lsm_basis basis = {0};
    const lsm_matrix candidates = lsm_basis_candidates(&pool, summary->nodes, LSM_EXACT_POINTS);

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_basis_build(job, kernel, setting->bandwidth, candidates, LSM_EXACT_TOLERANCE,
                            MAX_RANK, &basis));
    *low = basis.missed <= LSM_EXACT_TOLERANCE;
out:
    lsm_basis_free(&basis);
    lsm_pool_free(&pool);
    return status;
}

/* A pass over the points costs their number times the square of the rank. */
static size_t affordable_rank(size_t points, lsm_accuracy accuracy)
{
    const double rank = lsm_clamp(sqrt(FIXED_WORK / (double)points), MAX_RANK / 2.0, MAX_RANK);
    return (size_t)(accuracy == LSM_FOR_TUNING ? fmin(rank / 2, FIXED_TUNING_RANK) : rank);
}

static lissom_status open_fit(const lsm_job *job, const lsm_spec *spec, lsm_store *store,
                              const lsm_setting *setting, lsm_accuracy accuracy, lsm_fit **fit)
{
    lissom_status status = LISSOM_OK;
    const lsm_kernel *kernel = lsm_kernel_find(spec->kernel);
    const lsm_frame *frame = lsm_store_frame(store);
    const lsm_summary *exact = lsm_store_exact(store), *summary = NULL;
    const bool may_be_dense = exact != NULL && exact->carry == NULL &&
                              exact->points <= LSM_EXACT_POINTS && accuracy != LSM_FOR_TUNING &&
                              kernel != &lsm_linear;

    *fit = NULL;
    if (frame->additive) {
        return lsm_additive_open(job, kernel, store, setting, accuracy, fit);
    }
    if (!gamma_is_cheap(spec, store) || (may_be_dense && kernel->rough && accuracy == LSM_EXACT)) {
        return lsm_lssvm_open_dense(job, kernel, exact, setting, accuracy, fit);
    }
    if (exact != NULL && lsm_lssvm_is_scattered(spec, store)) {
        bool low = false;
        if (accuracy == LSM_EXACT && !kernel->rough && spec->sums == NULL) {
            LSM_TRY(has_low_rank(job, kernel, exact, setting, &low));
        }
        if (!low) {
            return lsm_lssvm_open_fixed(job, kernel, exact, setting,
                                        affordable_rank(exact->points, accuracy), spec->sums, fit);
        }
    }
    /* What the factor leaves out counts in proportion to the strength of the signal. */
    const double strength = setting->gamma * (double)frame->rows;
    const double slack = kernel->rough ? (accuracy == LSM_EXACT ? 1e-3 : 0.5) : 0.01;
    const double tolerance = (accuracy == LSM_EXACT && !kernel->rough) || kernel == &lsm_linear
                                 ? LSM_EXACT_TOLERANCE
                                 : lsm_clamp(slack / strength, LSM_EXACT_TOLERANCE, 1e-4);
    const size_t max_rank = accuracy == LSM_FOR_TUNING ? tuning_rank(kernel, frame->inputs)
                            : may_be_dense  ? lsm_max(300, lsm_min(MAX_RANK, exact->points / 2))
                            : kernel->rough ? MAX_RANK / 2
                                            : MAX_RANK;

    LSM_TRY(choose_summary(job, kernel, store, setting, strength, accuracy, &summary));
    if (frame->inputs == 1 && kernel->profile == lsm_gauss.profile &&
        setting->bandwidth[0] > NARROWEST_GRID) {
        return lsm_lssvm_open_banded(job, false, summary, setting,
                                     accuracy == LSM_EXACT ? fmax(1e13, 1e9 * strength) : strength,
                                     fit);
    }
    if (accuracy == LSM_FOR_TUNING && !spec->many_gammas &&
        lsm_lssvm_has_derivatives(spec, store)) {
        return lsm_lssvm_open_covered(job, kernel, summary, setting, tolerance, max_rank, fit);
    }
    LSM_TRY(lsm_lssvm_open_factored(job, kernel, 1, summary, setting, tolerance, max_rank, fit));
    if ((*fit)->approximate && may_be_dense) {
        lsm_fit_close(*fit);
        LSM_TRY(lsm_lssvm_open_dense(job, kernel, exact, setting, accuracy, fit));
    } else if (kernel->rough && accuracy == LSM_EXACT) {
        (*fit)->approximate = true;
    }
out:
    return status;
}

const lsm_smoother lsm_lssvm = {.name = "lssvm",
                                .title = "LS-SVM",
                                .criterion = "reml",
                                .check = check,
                                .gamma_unit = gamma_unit,
                                .gamma_is_cheap = gamma_is_cheap,
                                .own_bandwidths = own_bandwidths,

                                .open = open_fit};
