/*
 * The cubic smoothing spline on one input: LS-SVM with the limit of the Matern 3/2 kernel. Its
 * bandwidth is only the spacing of its knots; gamma does the smoothing. It serves as a band's
 * pilot.
 */
#include "smoother/lssvm/paths.h"

static lissom_status check(const lsm_job *job, lsm_spec *spec, const lsm_frame *frame)
{
    (void)spec;
    return frame->inputs == 1 ? LISSOM_OK
                              : lsm_fail(job->error, LISSOM_ERROR_USAGE, "a spline has one input");
}

static double gamma_unit(const lsm_spec *spec, const lsm_frame *frame)
{
    (void)spec;
    return frame->weight_unit;
}

static bool gamma_is_cheap(const lsm_spec *spec, const lsm_store *store)
{
    (void)spec;
    (void)store;
    return true;
}

static lissom_status open_fit(const lsm_job *job, const lsm_spec *spec, lsm_store *store,
                              const lsm_setting *setting, lsm_accuracy accuracy, lsm_fit **fit)
{
    lissom_status status = LISSOM_OK;
    const lsm_summary *summary = NULL;

    (void)spec;
    (void)accuracy;
    *fit = NULL;
    LSM_TRY(lsm_store_summary(job, store, setting->bandwidth, &summary));
    LSM_TRY(lsm_lssvm_open_banded(job, true, summary, setting, 0, fit));
out:
    return status;
}

const lsm_smoother lsm_spline = {.name = "spline",
                                 .title = "cubic spline",
                                 .criterion = "reml",
                                 .check = check,
                                 .gamma_unit = gamma_unit,
                                 .gamma_is_cheap = gamma_is_cheap,
                                 .open = open_fit};
