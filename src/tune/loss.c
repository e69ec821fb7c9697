/* The table of losses. */
#include "tune/loss.h"

#include "base/vector.h"

#include <string.h>

LSM_VECTORISED static double sum_squares(size_t count, const double *squares, double corner)
{
    double sum = 0;
    (void)corner;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++) {
        sum += squares[i];
    }
    return sum;
}

LSM_VECTORISED static double sum_sizes(size_t count, const double *squares, double corner)
{
    double sum = 0;
    (void)corner;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++) {
        sum += sqrt(squares[i]);
    }
    return sum;
}

/* Half the square up to the corner, and straight from there on. */
LSM_VECTORISED static double sum_huber(size_t count, const double *squares, double corner)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++) {
        const double size = sqrt(squares[i]), inner = size < corner ? size : corner;
        sum += inner * (size - inner / 2);
    }
    return sum;
}

static const lsm_loss losses[] = {
    {.name = "mse", .power = 2, .sum = sum_squares},
    {.name = "mae", .power = 1, .sum = sum_sizes},
    {.name = "huber", .power = 2, .corner = 1.345, .sum = sum_huber},
};

const lsm_loss *lsm_loss_find(const char *name)
{
    for (size_t i = 0; i < sizeof losses / sizeof losses[0]; i++) {
        if (strcmp(losses[i].name, name) == 0) {
            return &losses[i];
        }
    }
    return NULL;
}

const lsm_loss *lsm_loss_of(const lsm_scoring *scoring)
{
    return scoring->loss != NULL ? scoring->loss : &losses[0];
}

bool lsm_loss_is_square(const lsm_scoring *scoring)
{
    return lsm_loss_of(scoring) == &losses[0];
}

double lsm_loss_score(const lsm_scoring *scoring, double rows, double mean_loss)
{
    return rows * log(mean_loss + LSM_TINY_LOSS) * 2 / lsm_loss_of(scoring)->power;
}

double lsm_loss_value(const lsm_scoring *scoring, double score)
{
    const double rows = (double)lsm_store_frame(scoring->store)->rows;
    return exp((score / rows + lsm_log_square_unit(scoring)) * lsm_loss_of(scoring)->power / 2);
}
