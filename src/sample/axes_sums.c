/* The pass that fills the tally of an additive model. */
#include "base/vector.h"
#include "sample/axes.h"

/* So many rows' polynomials for two inputs stay in the first cache. */
enum { CHUNK = 128 };

/* The sums of an answer, and its room to work. */
typedef struct share {
    double *pairs, *responses;
    double *totals;      /* the rows, and the sum of w y^2 */
    double *polynomials; /* by input, row of the chunk and degree; times the root of the weight */
    size_t *segments;    /* by input and row of the chunk */
} share;

static bool start_sums(const void *layout, size_t inputs, lsm_answer *answer)
{
    const size_t segments = ((const lsm_axes *)layout)->segments.count;
    const size_t pairs = lsm_pair_index(segments, 0) * LSM_PAIR_SIZE;
    share *self = answer->room = LSM_NEW(&answer->pool, share, 1);

    if (self == NULL || !lsm_answer_start_sums(answer, pairs + segments * LSM_ORDER + 2)) {
        return false;
    }
    *self = (share){answer->sums, answer->sums + pairs, answer->sums + answer->size - 2,
                    lsm_answer_take(answer, inputs * CHUNK * LSM_ORDER),
                    LSM_NEW(&answer->pool, size_t, inputs * CHUNK)};
    return !answer->pool.failed;
}

LSM_VECTORISED static void add_pairs(size_t count, const size_t *a, const double *restrict of_a,
                                     const size_t *b, const double *restrict of_b,
                                     double *restrict pairs)
{
    for (size_t i = 0; i < count; i++, of_a += LSM_ORDER, of_b += LSM_ORDER) {
        lsm_quad *pair = (lsm_quad *)(pairs + lsm_pair_index(a[i], b[i]) * LSM_PAIR_SIZE);
        const lsm_quad low = ((const lsm_quad *)of_a)[0], high = ((const lsm_quad *)of_a)[1];
#pragma GCC unroll 8
        for (size_t k = 0; k < LSM_ORDER; k++) {
            pair[2 * k] += of_b[k] * low;
            pair[2 * k + 1] += of_b[k] * high;
        }
    }
}

LSM_VECTORISED static void expand(size_t count, const size_t *segment, const double *place,
                                  const double *root, const double *y, double *polynomials,
                                  double *responses)
{
    for (size_t i = 0; i < count; i++) {
        double t[LSM_ORDER2];
        lsm_chebyshev_values(place[i], t);
        for (size_t half = 0; half < 2; half++) {
            const lsm_quad values = root[i] * ((const lsm_quad *)t)[half];
            ((lsm_quad *)polynomials)[2 * i + half] = values;
            ((lsm_quad *)responses)[2 * segment[i] + half] += y[i] * values;
        }
    }
}

static bool all_located(size_t count, const size_t *segment)
{
    size_t bits = 0;
    for (size_t i = 0; i < count; i++) {
        bits |= segment[i];
    }
    return bits != LSM_ABSENT;
}

static lissom_status add_block(const lsm_job *job, const void *layout, const lsm_rows_block *block,
                               lsm_answer *answer)
{
    const share *self = answer->room;
    for (size_t first = 0; first < block->x.rows; first += CHUNK) {
        const size_t count = lsm_min(CHUNK, block->x.rows - first);
        double root[CHUNK], y[CHUNK], place[CHUNK];
        for (size_t i = 0; i < count; i++) {
            root[i] = sqrt(block->w[first + i]);
            y[i] = root[i] * block->y[first + i];
        }
        self->totals[0] += (double)count;
        self->totals[1] += lsm_dot(count, y, y);
        for (size_t j = 0; j < block->x.columns; j++) {
            size_t *segment = self->segments + j * CHUNK;
            double *own = self->polynomials + j * CHUNK * LSM_ORDER;
            lsm_axes_locate(layout, j, count, &LSM_AT(block->x, first, j), segment, place);
            if (!all_located(count, segment)) {
                return lsm_fail(job->error, LISSOM_ERROR_DATA, "the rows changed during the fit");
            }
            expand(count, segment, place, root, y, own, self->responses);
            for (size_t k = 0; k <= j; k++) {
                add_pairs(count, segment, own, self->segments + k * CHUNK,
                          self->polynomials + k * CHUNK * LSM_ORDER, self->pairs);
            }
        }
    }
    return LISSOM_OK;
}

const lsm_question lsm_ask_axes = {lsm_axes_archive_layout, start_sums, .add = add_block};

lissom_status lsm_axes_fill(const lsm_job *job, const lsm_sample *sample, lsm_axes *self)
{
    lissom_status status = LISSOM_OK;
    lsm_answer answer;

    LSM_TRY(lsm_sample_ask(job, sample, &lsm_ask_axes, self, &answer));
    const share *sums = answer.room;
    self->count = sums->totals[0];
    self->squares = sums->totals[1];
    memcpy(self->pairs.items, sums->pairs, self->pairs.count * self->pairs.size);
    for (size_t a = 0; a < self->segments.count; a++) {
        lsm_segment *segment = lsm_list_at(&self->segments, a);
        memcpy(segment->responses, sums->responses + a * LSM_ORDER, sizeof segment->responses);
    }
out:
    lsm_answer_free(&answer);
    return status;
}
