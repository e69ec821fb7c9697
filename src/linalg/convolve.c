#include "linalg/convolve.h"

#include "base/pool.h"
#include "base/vector.h"

/* So many quads of a line stay in registers while the taps go by. */
enum { HELD = 8, TASK_WORK = 1000000 };

/* Quads `first` up to `end` of a line gain `weight` times those at `shift` further on in `from`. */
typedef struct tap {
    ptrdiff_t shift;
    size_t first, end;
    double weight;
} tap;

size_t lsm_convolution_taps(const lsm_convolution *self)
{
    size_t taps = 1;
    for (size_t j = 0; j < LSM_LATTICE_AXES; j++) {
        taps *= lsm_min(2 * self->reach[j] + 1, self->sites[j]);
    }
    return taps;
}

static size_t lines_a_task(const lsm_convolution *self)
{
    return 1 + TASK_WORK / (lsm_convolution_taps(self) * self->sites[0] * self->width);
}

static size_t distance(size_t a, size_t b)
{
    return a > b ? a - b : b - a;
}

/* Gives their number. */
static size_t list_taps(const lsm_convolution *self, size_t line, tap *taps)
{
    const size_t *sites = self->sites, *reach = self->reach;
    const size_t own_b = line % sites[1], own_c = line / sites[1];
    const size_t quads = self->width / 4, length = sites[0] * quads;
    size_t count = 0;

    for (size_t c = own_c - lsm_min(own_c, reach[2]); c < lsm_min(sites[2], own_c + reach[2] + 1);
         c++) {
        for (size_t b = own_b - lsm_min(own_b, reach[1]);
             b < lsm_min(sites[1], own_b + reach[1] + 1); b++) {
            const size_t offset = distance(c, own_c) * (reach[1] + 1) + distance(b, own_b);
            const double *window = self->window + offset * (reach[0] + 1);
            const ptrdiff_t start = (ptrdiff_t)((c * sites[1] + b) * length);
            for (size_t a = 0; a <= reach[0] && window[a] != 0; a++) {
                const size_t away = a * quads;
                taps[count++] = (tap){start + (ptrdiff_t)away, 0, length - away, window[a]};
                if (a > 0) {
                    taps[count++] = (tap){start - (ptrdiff_t)away, away, length, window[a]};
                }
            }
        }
    }
    return count;
}

LSM_VECTORISED static void sum_line(const lsm_quad *from, const tap *taps, size_t count,
                                    size_t length, lsm_quad *to)
{
    for (size_t first = 0; first < length; first += HELD) {
        lsm_quad sums[HELD] = {{0}};
        for (const tap *next = taps; next < taps + count; next++) {
            const ptrdiff_t place = next->shift + (ptrdiff_t)first;
            const double weight = next->weight;
            if (first >= next->first && first + HELD <= next->end) {
#pragma GCC unroll 8
                for (ptrdiff_t k = 0; k < HELD; k++) {
                    sums[k] += weight * from[place + k];
                }
            } else if (first + HELD > next->first && first < next->end) {
#pragma GCC unroll 8
                for (size_t k = 0; k < HELD; k++) {
                    if (first + k >= next->first && first + k < next->end) {
                        sums[k] += weight * from[place + (ptrdiff_t)k];
                    }
                }
            }
        }
#pragma GCC unroll 8
        for (size_t k = 0; k < HELD; k++) {
            if (first + k < length) {
                to[first + k] = sums[k];
            }
        }
    }
}

static lissom_status sum_lines(const lsm_job *job, void *context, size_t task)
{
    lissom_status status = LISSOM_OK;
    const lsm_convolution *self = context;
    const size_t batch = lines_a_task(self), length = self->sites[0] * self->width / 4;
    lsm_pool pool = {0};
    tap *taps = LSM_NEW(&pool, tap, 2 * lsm_convolution_taps(self));

    LSM_TRY(lsm_pool_check(&pool, job));
    for (size_t line = task * batch;
         line < lsm_min(self->sites[1] * self->sites[2], (task + 1) * batch); line++) {
        sum_line((const lsm_quad *)self->from, taps, list_taps(self, line, taps), length,
                 (lsm_quad *)self->to + line * length);
    }
out:
    lsm_pool_free(&pool);
    return status;
}

lissom_status lsm_convolve(const lsm_job *job, const lsm_convolution *self)
{
    lsm_convolution work = *self;
    return lsm_job_for(job, lsm_pieces(self->sites[1] * self->sites[2], lines_a_task(self)),
                       sum_lines, &work);
}
