/* The automatic smoother's members, and a model's claims, in a saved model. */
#include "model/format.h"

enum { MEMBER_NUMBERS = 5, STRETCH_NUMBERS = 3, WANDER_NUMBERS = 2, TREND_NUMBERS = 3 };
enum { MOST_NUMBERS = MEMBER_NUMBERS + STRETCH_NUMBERS * LSM_MAX_FOCI + WANDER_NUMBERS };

json_t *lsm_ensemble_json(const lsm_ensemble *ensemble)
{
    json_t *list = json_array();
    for (const lsm_member *own = ensemble->members; own < ensemble->members + ensemble->count;
         own++) {
        double numbers[MOST_NUMBERS] = {own->kind, own->bandwidth, own->gamma, own->weight,
                                        own->band_weight};
        memcpy(numbers + MEMBER_NUMBERS, own->warp.stretch, sizeof own->warp.stretch);
        const size_t count = MEMBER_NUMBERS + STRETCH_NUMBERS * own->warp.count;
        memcpy(numbers + count, &own->wander, sizeof own->wander);
        list = lsm_json_append(
            list, lsm_json_numbers(count + (own->wander.rho != 0 ? WANDER_NUMBERS : 0), numbers));
    }
    return list;
}

static bool read_member(const json_t *json, lsm_member *member)
{
    double numbers[MOST_NUMBERS] = {0};
    const size_t stretches =
        lsm_min((json_array_size(json) - MEMBER_NUMBERS) / STRETCH_NUMBERS, LSM_MAX_FOCI);
    const size_t count = MEMBER_NUMBERS + STRETCH_NUMBERS * stretches;
    bool valid = lsm_json_read_numbers(
                     json, count + (json_array_size(json) > count ? WANDER_NUMBERS : 0), numbers) &&
                 fabs(numbers[count]) < 1 && numbers[count + 1] >= 0 && numbers[count + 1] < 1 &&
                 numbers[0] >= LSM_LINE && numbers[0] <= LSM_SPLINE && numbers[1] >= 1e-14 &&
                 numbers[2] > 0 && numbers[3] >= 0 && numbers[4] >= 0;

    *member = (lsm_member){valid ? (lsm_kind)numbers[0] : LSM_LINE,
                           {.count = stretches},
                           numbers[1],
                           numbers[2],
                           numbers[3],
                           numbers[4],
                           {numbers[count], numbers[count + 1]}};
    memcpy(member->warp.stretch, numbers + MEMBER_NUMBERS, sizeof member->warp.stretch);
    for (size_t k = 0; k < stretches; k++) {
        valid = valid && member->warp.stretch[k].width > 0 && member->warp.stretch[k].height >= 0;
    }
    return valid;
}

bool lsm_ensemble_read(const json_t *json, lsm_ensemble *ensemble)
{
    bool valid = json_array_size(json) > 0 && json_array_size(json) <= LSM_MAX_MEMBERS;
    for (size_t k = 0; valid && k < json_array_size(json); k++) {
        valid = read_member(json_array_get(json, k), &ensemble->members[ensemble->count++]);
    }
    return valid;
}

json_t *lsm_claims_json(const lsm_claims *claims)
{
    return json_pack(
        "{sb sb so}", "not_flat", claims->not_flat, "not_straight", claims->not_straight, "trends",
        lsm_json_numbers(TREND_NUMBERS * claims->count, (const double *)claims->trends));
}

bool lsm_claims_read(json_t *json, lsm_claims *claims)
{
    int not_flat = 0, not_straight = 0;
    json_t *trends = NULL;
    const bool whole = json_unpack(json, "{sb sb so}", "not_flat", &not_flat, "not_straight",
                                   &not_straight, "trends", &trends) == 0;

    *claims =
        (lsm_claims){true, not_flat != 0, not_straight != 0,
                     .count = lsm_min(json_array_size(trends) / TREND_NUMBERS, LSM_MAX_TRENDS)};
    return whole &&
           lsm_json_read_numbers(trends, TREND_NUMBERS * claims->count, (double *)claims->trends);
}
