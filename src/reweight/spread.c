#include "reweight/spread.h"

#include "base/vector.h"
#include "sample/glimpse.h"

enum { MOST_KEPT = 8192 };

/* On each side of 0 the bins run from 2^-40 to 2^24, and the first and last take all beyond. */
enum { FINE_BITS = 7, LOWEST_OCTAVE = -40, SIDE = 64 << FINE_BITS, BINS = 2 * SIDE };

/* The sums are the rows set aside and then, unless the residuals are kept, the bins. */
typedef struct terms {
    bool keeps;
    lsm_robust robust; /* may have no function */
} terms;

static const uint64_t FIRST_PLACE = (uint64_t)(1023 + LOWEST_OCTAVE) << FINE_BITS;

/* The bits of |r| hold its octave and its place there. */
static size_t bin_of(double r)
{
    const double size = fabs(r);
    uint64_t bits;
    memcpy(&bits, &size, sizeof bits);
    const size_t place =
        lsm_min(lsm_max(bits >> (52 - FINE_BITS), FIRST_PLACE) - FIRST_PLACE, SIDE - 1);
    return SIDE + (place ^ -(size_t)(r < 0));
}

static double lower_edge(size_t bin)
{
    const size_t place = bin < SIDE ? SIDE - bin : bin - SIDE;
    const uint64_t bits = place > 0 ? (place + FIRST_PLACE) << (52 - FINE_BITS) : 0;
    double size;
    memcpy(&size, &bits, sizeof size);
    return bin < SIDE ? -size : size;
}

static const void *archive_terms(lsm_archive *archive, const lsm_setup *setup, const void *given)
{
    terms *self = lsm_archive_thing(archive, given, sizeof *self);
    (void)setup;
    if (self != NULL) {
        self->keeps = lsm_archive_flag(archive, self->keeps);
        if (lsm_archive_flag(archive, self->robust.function != NULL)) {
            lsm_robust_archive(archive, &self->robust);
        }
    }
    return self;
}

static bool start(const void *asked, size_t inputs, lsm_answer *self)
{
    (void)inputs;
    self->records.size = sizeof(double);
    return lsm_answer_start_sums(self, ((const terms *)asked)->keeps ? 1 : 1 + BINS);
}

static lissom_status add(const lsm_job *job, const void *context, const lsm_rows_block *block,
                         lsm_answer *self)
{
    const terms *asked = context;
    for (size_t i = 0; asked->robust.function != NULL && i < block->x.rows; i++) {
        self->sums[0] += lsm_robust_weight(&asked->robust, block->y[i]) < LSM_ASIDE;
    }
    for (size_t i = 0; !asked->keeps && i < block->x.rows; i++) {
        self->sums[1 + bin_of(block->y[i])] += 1;
    }
    return !asked->keeps || lsm_list_append(&self->records, block->y, block->x.rows)
               ? LISSOM_OK
               : lsm_fail_memory(job->error);
}

const lsm_question lsm_ask_spread = {archive_terms, start, .add = add};

/* The rows below r, taken as even within a bin. `upto` counts those to the end of each bin. */
static double rows_below(const double *upto, double r)
{
    const size_t bin = bin_of(r);
    const double low = lower_edge(bin), before = bin > 0 ? upto[bin - 1] : 0;
    return before + (upto[bin] - before) * lsm_clamp((r - low) / (lower_edge(bin + 1) - low), 0, 1);
}

/* Where half of the rows lie below r or, given a centre, within r of it. */
static double find_half(const double *upto, const double *centre)
{
    double high = 2 * lower_edge(BINS), low = -high;
    for (int step = 0; step < 100; step++) {
        const double r = (low + high) / 2;
        const double rows = centre == NULL
                                ? rows_below(upto, r)
                                : rows_below(upto, *centre + r) - rows_below(upto, *centre - r);
        *(2 * rows < upto[BINS - 1] ? &low : &high) = r;
    }
    return high;
}

static void read_bins(double *counts, lsm_spread *self)
{
    for (size_t bin = 0; bin < BINS; bin++) {
        if (counts[bin] > 0) {
            self->r[self->count] = (lower_edge(bin) + lower_edge(bin + 1)) / 2;
            self->times[self->count++] = counts[bin];
        }
        counts[bin] += bin > 0 ? counts[bin - 1] : 0;
    }
    const double median = find_half(counts, NULL);
    self->deviation = find_half(counts, &median);
}

lissom_status lsm_spread_measure(const lsm_job *job, const lsm_sample *residuals,
                                 const lsm_robust *robust, lsm_spread *self)
{
    lissom_status status = LISSOM_OK;
    const terms asked = {residuals->frame->rows <= MOST_KEPT,
                         robust != NULL ? *robust : (lsm_robust){0}};
    lsm_answer answer;

    *self = (lsm_spread){0};
    LSM_TRY(lsm_sample_ask(job, residuals, &lsm_ask_spread, &asked, &answer));
    const size_t room = asked.keeps ? answer.records.count : BINS;
    self->r = LSM_NEW(&self->pool, double, room);
    self->times = LSM_NEW(&self->pool, double, room);
    self->aside = answer.sums[0];
    LSM_TRY(lsm_pool_check(&self->pool, job));
    if (!asked.keeps) {
        read_bins(answer.sums + 1, self);
    } else if (room > 0) {
        self->count = room;
        memcpy(self->r, answer.records.items, room * sizeof *self->r);
        lsm_fill(room, 1, self->times);
        LSM_TRY(lsm_median_deviation(job, room, self->r, &self->deviation));
    }
out:
    lsm_answer_free(&answer);
    return status;
}
