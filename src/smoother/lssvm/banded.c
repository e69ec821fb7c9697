/* LS-SVM on one input as ridge regression on local features: time and memory linear in the rank. */
#include "base/vector.h"
#include "kernel/local.h"
#include "smoother/lssvm/paths.h"

typedef struct banded {
    lsm_fit fit;
    lsm_pool pool;
    lsm_local_basis basis;
    lsm_local_design design;
    lsm_banded system;
} banded;

static void close_fit(lsm_fit *fit)
{
    lsm_pool_free_owner(&((banded *)fit)->pool);
}

static void set_gamma(lsm_fit *fit, double gamma, bool needs_df)
{
    lsm_banded *system = &((banded *)fit)->system;
    const bool solved = lsm_banded_factorise(system, gamma);
    if (solved && needs_df) {
        lsm_banded_solve(system);
    }
    fit->setting.gamma = gamma;
    fit->rss = !solved ? INFINITY : needs_df ? system->rss : system->penalised;
    fit->df = needs_df ? system->df : 0;
    fit->penalised = system->penalised;
    fit->log_det = system->log_det;
}

static lissom_status at_nodes(const lsm_job *job, lsm_fit *fit, double *fitted, double *leverage)
{
    const banded *self = (const banded *)fit;
    (void)job;
    lsm_local_combine(&self->design, self->system.coefficients, self->system.intercept, fitted);
    lsm_local_leverage(&self->design, &self->system, leverage);
    return LISSOM_OK;
}

/* With s the smoother's eigenvalues, df is their sum and its slope in log gamma that of s (1 - s).
 */
static lissom_status finish(const lsm_job *job, lsm_fit *fit)
{
    const double gamma = fit->setting.gamma, step = 0.01;
    (void)job;
    set_gamma(fit, gamma * exp(step), true);
    const double above = fit->df;
    set_gamma(fit, gamma * exp(-step), true);
    const double slope = (above - fit->df) / (2 * step);
    set_gamma(fit, gamma, true);
    fit->df_squared = fit->df - lsm_clamp(slope, 0, fit->df - 1);
    fit->span_size = fit->summary->nodes.rows;
    return LISSOM_OK;
}

static lissom_status evaluate(const lsm_job *job, const lsm_fit *fit, lsm_matrix points, int slope,
                              const lsm_evaluation *out)
{
    lissom_status status = LISSOM_OK;
    const banded *self = (const banded *)fit;
    const lsm_local_basis *basis = &self->basis;
    const lsm_banded *system = &self->system;
    const bool sloped = slope != LSM_NO_SLOPE;
    lsm_pool pool = {0};
    double *row = lsm_banded_room(&pool, system, 1), phi[LSM_WIDEST_BAND];

    LSM_TRY(lsm_pool_check(&pool, job));
    for (size_t i = 0; i < points.rows; i++) {
        const double x = points.values[i];
        const size_t first = basis->first(basis, x);
        const double missed = lsm_local_values(basis, first, x, sloped, phi);
        if (out->values != NULL) {
            out->values[i] = (sloped ? 0 : system->intercept) +
                             lsm_dot(basis->width, phi, system->coefficients + first);
        }
        if (out->rows.values == NULL) {
            continue;
        }
        lsm_local_row(&self->design, system, first, phi, sloped, row, lsm_column(out->rows, i));
        if (out->doubt != NULL) {
            out->doubt[i] =
                lsm_banded_roughness(system, row) / system->gamma + system->gamma * missed;
        }
    }
out:
    lsm_pool_free(&pool);
    return status;
}

static void posterior(const lsm_fit *fit, const lsm_query *query, lsm_posterior *found)
{
    const banded *self = (const banded *)fit;
    lsm_local_posterior(&self->basis, &self->system, query, found);
}

static const lsm_fit_methods methods = {.close = close_fit,
                                        .set_gamma = set_gamma,
                                        .at_nodes = at_nodes,
                                        .finish = finish,
                                        .evaluate = evaluate,
                                        .posterior = posterior};

lissom_status lsm_lssvm_open_banded(const lsm_job *job, bool spline, const lsm_summary *summary,
                                    const lsm_setting *setting, double strength, lsm_fit **fit)
{
    lissom_status status = LISSOM_OK;
    const double *x = summary->nodes.values;
    banded *self = LSM_NEW_OWNER(banded);

    *fit = (lsm_fit *)self;
    if (self == NULL) {
        return lsm_fail_memory(job->error);
    }
    self->fit = (lsm_fit){.methods = &methods, .summary = summary, .setting = *setting};
    LSM_TRY(spline
                ? lsm_hermite_knots(job, &self->pool, summary, setting->bandwidth[0], &self->basis)
                : lsm_gaussian_grid(job, &self->pool, summary, x, setting->bandwidth[0], strength,
                                    &self->basis));
    LSM_TRY(lsm_local_design_fill(job, &self->pool, &self->basis, summary, x, &self->design));
    LSM_TRY(
        lsm_local_gather(job, &self->pool, &self->basis, summary, &self->design, &self->system));
    lsm_banded_equip(&self->pool, &self->system);
    LSM_TRY(lsm_pool_check(&self->pool, job));
    if (spline) {
        self->system.prior = lsm_banded_room(&self->pool, &self->system, self->system.width);
        LSM_TRY(lsm_pool_check(&self->pool, job));
        /* Next to flat: the line under a spline is as good as free. */
        lsm_hermite_prior(&self->basis, 1e-6 * self->basis.scale, &self->system);
    }
    self->fit.rank = self->basis.size;
    set_gamma(&self->fit, setting->gamma, true);
out:
    return status;
}
