#include "plot/time_axis.h"

#include "base/instant.h"

#include <math.h>
#include <string.h>

typedef enum step_unit { SECONDS, DAYS_OF_MONTH, MONTHS } step_unit;

typedef struct step {
    step_unit unit;
    double count;
} step;

// clang-format off
static const step steps[] = {
    {SECONDS, 1e-6}, {SECONDS, 2e-6}, {SECONDS, 5e-6}, {SECONDS, 1e-5}, {SECONDS, 2e-5},
    {SECONDS, 5e-5}, {SECONDS, 1e-4}, {SECONDS, 2e-4}, {SECONDS, 5e-4}, {SECONDS, 1e-3},
    {SECONDS, 2e-3}, {SECONDS, 5e-3}, {SECONDS, 0.01}, {SECONDS, 0.02}, {SECONDS, 0.05},
    {SECONDS, 0.1}, {SECONDS, 0.2}, {SECONDS, 0.5},
    {SECONDS, 1}, {SECONDS, 2}, {SECONDS, 5}, {SECONDS, 10}, {SECONDS, 15}, {SECONDS, 30},
    {SECONDS, 60}, {SECONDS, 120}, {SECONDS, 300}, {SECONDS, 600}, {SECONDS, 900}, {SECONDS, 1800},
    {SECONDS, LSM_HOUR}, {SECONDS, 2 * LSM_HOUR}, {SECONDS, 3 * LSM_HOUR}, {SECONDS, 6 * LSM_HOUR},
    {SECONDS, 12 * LSM_HOUR}, {SECONDS, LSM_DAY}, {SECONDS, 2 * LSM_DAY}, {SECONDS, 4 * LSM_DAY},
    {DAYS_OF_MONTH, 7}, {DAYS_OF_MONTH, 14},
    {MONTHS, 1}, {MONTHS, 2}, {MONTHS, 3}, {MONTHS, 6}, {MONTHS, 12}, {MONTHS, 24}, {MONTHS, 60},
    {MONTHS, 120}, {MONTHS, 240}, {MONTHS, 600}, {MONTHS, 1200}, {MONTHS, 2400}, {MONTHS, 6000},
    {MONTHS, 12000}, {MONTHS, 24000}, {MONTHS, 60000}};
// clang-format on

static double start_of_month(double months, int day)
{
    return (double)lsm_date_start((lsm_date){(int)months / 12, (int)months % 12 + 1, day});
}

/* The ticks of a step are numbered. Those of DAYS_OF_MONTH are the 1st, 8th, 15th and 22nd. */
static double tick_at(step by, double number)
{
    if (by.unit == DAYS_OF_MONTH) {
        const double each = 28 / by.count;
        return start_of_month(floor(number / each), 1 + (int)(fmod(number, each) * by.count));
    }
    return by.unit == MONTHS ? start_of_month(number * by.count, 1) : number * by.count;
}

/* The number of a tick shortly before the instant, or at it. */
static double tick_before(step by, double seconds)
{
    const lsm_date date = lsm_date_of(seconds);
    const double months = 12 * date.year + date.month - 1;
    return by.unit == DAYS_OF_MONTH ? months * 28 / by.count
                                    : floor((by.unit == MONTHS ? months : seconds) / by.count);
}

/* False if there are too many. */
static bool place_ticks(axis *self, step by, size_t most_ticks)
{
    const range limits = self->limits;
    const double first = tick_before(by, limits.low);
    self->ticks = 0;
    if (by.unit == SECONDS && (limits.high - limits.low) / by.count > 2 * AXIS_MOST_TICKS) {
        return false;
    }
    for (int k = 0; k < 3 * AXIS_MOST_TICKS && tick_at(by, first + k) <= limits.high; k++) {
        const double tick = tick_at(by, first + k);
        const bool exists = limits.time == LISSOM_TIME_OF_DAY ? tick >= 0 && tick <= LSM_DAY
                                                              : lsm_instant_is_valid(tick);
        if (tick >= limits.low && exists) {
            if (self->ticks == most_ticks) {
                return false;
            }
            self->value[self->ticks++] = tick;
        }
    }
    return true;
}

static void write_date(char *label, double seconds, step by, bool with_year)
{
    static const char *const months[] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                         "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
    const lsm_date date = lsm_date_of(seconds);
    const char *month = months[date.month - 1];
    if (by.unit == MONTHS && by.count >= 12) {
        snprintf(label, AXIS_LABEL_SIZE, "%d", date.year);
    } else if (by.unit == MONTHS) {
        snprintf(label, AXIS_LABEL_SIZE, "%s %d", month, date.year);
    } else {
        snprintf(label, AXIS_LABEL_SIZE, with_year ? "%d %s %d" : "%d %s", date.day, month,
                 date.year);
    }
}

/* With only those decimals that the step has. */
static void write_clock(char *label, double of_day, step by)
{
    const lsm_instant_text clock =
        lsm_instant_show(of_day, LISSOM_TIME_OF_DAY, lsm_detail_within(1.001 * by.count));
    const int length = by.count < 1 ? (int)strlen("00:00:00.") + (int)ceil(-log10(by.count) - 1e-9)
                                    : LSM_INSTANT_LENGTH;
    snprintf(label, AXIS_LABEL_SIZE, "%.*s", length, clock.text);
}

/* The note has what the labels leave out: the year, or the day if no tick is a midnight. */
static void write_labels(axis *self, step by)
{
    const bool by_clock = by.unit == SECONDS && by.count < LSM_DAY;
    const bool has_dates = self->limits.time != LISSOM_TIME_OF_DAY;
    const int year = lsm_date_of(self->value[0]).year;
    const bool spans_years = lsm_date_of(self->value[self->ticks - 1]).year != year;
    bool shows_day = false;
    for (size_t i = 0; i < self->ticks; i++) {
        const double of_day = self->value[i] - floor(self->value[i] / LSM_DAY) * LSM_DAY;
        if (has_dates && (!by_clock || fabs(remainder(of_day, LSM_DAY)) < by.count / 2)) {
            write_date(self->label[i], self->value[i] + (by_clock ? by.count / 2 : 0), by,
                       spans_years);
            shows_day = true;
        } else {
            write_clock(self->label[i], has_dates ? of_day : self->value[i], by);
        }
    }
    if (has_dates && !shows_day) {
        write_date(self->note, self->value[0], by, true);
    } else if (has_dates && by.unit != MONTHS && !spans_years) {
        snprintf(self->note, sizeof self->note, "%d", year);
    }
    const size_t used = strlen(self->note);
    if (by_clock && self->limits.time == LISSOM_TIME_UTC) {
        snprintf(self->note + used, sizeof self->note - used, "%sUTC", used > 0 ? ", " : "");
    }
}

void time_axis_mark(axis *self, size_t most_ticks)
{
    size_t chosen = 0;
    while (!place_ticks(self, steps[chosen], most_ticks) &&
           chosen + 1 < sizeof steps / sizeof *steps) {
        chosen++;
    }
    /* One tick gives no scale: the first and the last of a finer step do. */
    if (self->ticks < 2 && chosen > 0) {
        (void)place_ticks(self, steps[--chosen], AXIS_MOST_TICKS);
        self->value[1] = self->value[self->ticks - 1];
        self->ticks = 2;
    }
    if (self->ticks > 0) {
        write_labels(self, steps[chosen]);
    }
}
