#include "tune/space.h"

#include "base/vector.h"

/* In spreads: wide enough to switch an input off. */
static const double WIDEST = 1e4;

lsm_space lsm_space_of(const lsm_tuning *tuning, const double *narrowest, bool own_gamma)
{
    const lsm_frame *frame = lsm_store_frame(tuning->scoring.store);
    lsm_space self = {.tuning = *tuning, .frame = frame};

    self.size = self.bandwidths = !tuning->tune_bandwidths ? 0 : tuning->shared ? 1 : frame->inputs;
    lsm_fill(self.size, -INFINITY, self.lower);
    lsm_fill(self.size, log(frame->additive ? LSM_FLAT_TERM : WIDEST), self.upper);
    for (size_t j = 0; self.bandwidths > 0 && j < frame->inputs; j++) {
        double *lower = &self.lower[self.bandwidths > 1 ? j : 0];
        *lower = fmax(*lower, log(narrowest[j] / lsm_axis_spread(&frame->input[j])));
    }
    if (tuning->tune_gamma && (own_gamma || !lsm_profiles_gamma(tuning))) {
        self.tuning.tune_gamma = false;
        self.lower[self.size] = log(LSM_WEAKEST / (double)frame->rows);
        self.upper[self.size++] = log(LSM_STRONGEST / (double)frame->rows);
    }
    return self;
}

void lsm_space_locate(const lsm_space *self, const lsm_setting *setting, double *at)
{
    for (size_t j = 0; j < self->bandwidths; j++) {
        at[j] = log(setting->bandwidth[j] / lsm_axis_spread(&self->frame->input[j]));
    }
    if (self->size > self->bandwidths) {
        at[self->bandwidths] = log(setting->gamma);
    }
}

void lsm_space_setting(const lsm_space *self, const double *at, lsm_setting *setting)
{
    for (size_t j = 0; self->bandwidths > 0 && j < self->frame->inputs; j++) {
        setting->bandwidth[j] =
            exp(at[self->bandwidths > 1 ? j : 0]) * lsm_axis_spread(&self->frame->input[j]);
    }
    if (self->size > self->bandwidths) {
        setting->gamma = exp(at[self->bandwidths]);
    }
}
