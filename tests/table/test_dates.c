/* Dates and times, against the C library's calendar. */
#include "fixture.h"

#include "base/instant.h"

#include <time.h>

#define DMY ((table_settings){.dates = DATES_DMY})

static double random_share(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (double)(*state >> 11) / 9007199254740992.0;
}

static void the_calendar_is_that_of_gmtime(void **state)
{
    (void)state;
    const time_t first = timegm(&(struct tm){.tm_year = -1900, .tm_mday = 1});
    const time_t end = timegm(&(struct tm){.tm_year = 8100, .tm_mday = 1});
    assert_true(lsm_instant_is_valid((double)first) && !lsm_instant_is_valid((double)first - 1));
    assert_true(lsm_instant_is_valid((double)end - 1) && !lsm_instant_is_valid((double)end));
    for (time_t at = first; at < end; at += 11 * LSM_DAY + 1237) {
        struct tm parts;
        char expected[80];
        gmtime_r(&at, &parts);
        const lsm_date date = {parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday};
        (void)snprintf(expected, sizeof expected, "%04d-%02d-%02dT%02d:%02d:%02dZ", date.year,
                       date.month, date.day, parts.tm_hour, parts.tm_min, parts.tm_sec);
        assert_string_equal(lsm_instant_show((double)at, LISSOM_TIME_UTC, LSM_TO_SECOND).text,
                            expected);
        parts.tm_hour = parts.tm_min = parts.tm_sec = 0;
        assert_int_equal(lsm_date_start(date), timegm(&parts));
    }
}

/* The first column of the text, which is freed, holds these values exactly. */
static void expect_column(char *text, table_settings settings, size_t rows, const double *expected)
{
    table *opened = NULL;
    lissom_error error;
    if (open_bytes(text, strlen(text), settings, &opened, &error) != LISSOM_OK ||
        table_read(opened, (size_t[]){0}, 1, &error) != LISSOM_OK) {
        fail_msg("%s in\n%.80s", error.message, text);
    }
    assert_int_equal(table_rows(opened), rows);
    for (size_t row = 0; row < rows; row++) {
        if (table_values(opened, 0)[row] != expected[row]) {
            fail_msg("row %zu is %.17g, not %.17g, in\n%.80s", row, table_values(opened, 0)[row],
                     expected[row], text);
        }
    }
    table_free(opened);
    free(text);
}

static void every_form_reads_as_timegm_has_it(void **state)
{
    (void)state;
    enum { ROWS = 300, MONTH = 0 };
    static const struct {
        const char *format;
        int step, offset;
    } forms[] = {{"%F", LSM_DAY, 0},
                 {"%FT%T", 1, 0},
                 {"%F %T", 1, 0},
                 {"%FT%TZ", 1, 0},
                 {"%FT%R", 60, 0},
                 {"%FT%T+02:00", 1, 7200},
                 {"%F %T -0330", 1, -12600},
                 {"%F %T.000 UTC", 1, 0},
                 {"%Y%m%dT%H%M%SZ", 1, 0},
                 {"%Y-%m", MONTH, 0},
                 {"%YM%m", MONTH, 0},
                 {"%m/%Y", MONTH, 0},
                 {"%b %Y", MONTH, 0},
                 {"%b-%y", MONTH, 0},
                 {"%Y %^B", MONTH, 0},
                 {"%Y/%-m/%-d", LSM_DAY, 0},
                 {"%-d %B %Y", LSM_DAY, 0},
                 {"%B %-d, %Y", LSM_DAY, 0},
                 {"%d-%^b-%y", LSM_DAY, 0},
                 {"%d%b%Y:%T", 1, 0},
                 {"%a, %d %b %Y %T GMT", 1, 0},
                 {"%d/%m/%Y", LSM_DAY, 0},
                 {"%d.%m.%y %R", 60, 0},
                 {"%-m/%-d/%y", LSM_DAY, 0},
                 {"%-m/%-d/%Y %-I:%M:%S %p", 1, 0}};
    uint64_t seed = 1;
    for (size_t k = 0; k < 2 * sizeof forms / sizeof *forms; k++) {
        double expected[ROWS];
        char *text = NULL;
        size_t size = 0;
        FILE *out = open_memstream(&text, &size);
        (void)fputs(k % 2 ? "when,y\n" : "when;y\n", out);
        for (size_t row = 0; row < ROWS; row++) {
            time_t at = (time_t)(random_share(&seed) * 60 * LSM_YEAR);
            struct tm parts;
            char cell[80];
            at -= at % (forms[k / 2].step == MONTH ? LSM_DAY : forms[k / 2].step);
            gmtime_r(&at, &parts);
            parts.tm_mday = forms[k / 2].step == MONTH ? 1 : parts.tm_mday;
            at = timegm(&parts) - forms[k / 2].offset;
            expected[row] = (double)at;
            assert_true(strftime(cell, sizeof cell, forms[k / 2].format, &parts) > 0);
            (void)fprintf(out, k % 2 ? "\"%s\",1\n" : "%s;1\n", cell);
        }
        (void)fclose(out);
        expect_column(text, (table_settings){0}, ROWS, expected);
    }
}

static void written_instants_read_back_exactly(void **state)
{
    (void)state;
    enum { ROWS = 500 };
    uint64_t seed = 2;
    for (lissom_time kind = LISSOM_TIME_CIVIL; kind <= LISSOM_TIME_OF_DAY; kind++) {
        for (lsm_detail detail = LSM_TO_DAY; detail <= LSM_TO_NANOSECOND; detail++) {
            double expected[ROWS];
            char *text = calloc(ROWS + 1, LSM_INSTANT_LENGTH + 1);
            char *end = stpcpy(text, "when\n");
            for (size_t row = 0; row < ROWS; row++) {
                const double share = random_share(&seed);
                expected[row] = lsm_instant_round(
                    kind == LISSOM_TIME_OF_DAY ? share * LSM_DAY : 6e10 * pow(2 * share - 1, 7),
                    detail);
                assert_true(lsm_detail_of(expected[row], LSM_TO_DAY) <= detail);
                end = stpcpy(lsm_instant_write(end, expected[row], kind, detail), "\n");
            }
            expect_column(text, (table_settings){0}, ROWS, expected);
        }
    }
}

static void the_last_of_many_rows_settles_the_order(void **state)
{
    (void)state;
    enum { ROWS = 80000 };
    static double expected[ROWS];
    for (size_t threads = 1; threads <= 4; threads++) {
        const bool day_first = threads % 2;
        char *text = calloc(ROWS + 1, sizeof "01/02/1970,1");
        char *end = stpcpy(text, "when,y\n");
        for (size_t row = 0; row + 1 < ROWS; row++) {
            end = stpcpy(end, "01/02/1970,1\n");
            expected[row] = (day_first ? 31 : 1) * LSM_DAY;
        }
        (void)stpcpy(end, day_first ? "13/01/1970,1\n" : "01/13/1970,1\n");
        expected[ROWS - 1] = 12 * LSM_DAY;
        expect_column(text, (table_settings){.threads = threads}, ROWS, expected);
    }
}

static void an_open_order_is_refused_until_it_is_given(void **state)
{
    (void)state;
    expect("t,y\n01/02/1970,1\n", "error: column 't': no date shows whether the day or the month");
    expect_with(DMY, "t,y\n01/02/1970,1\n", "t: 2678400; y: 1");
    expect_with((table_settings){.dates = DATES_MDY}, "t,y\n01/02/1970,1\n", "t: 86400; y: 1");
    expect_with((table_settings){.dates = DATES_YMD}, "t,y\n70/01/02,1\n", "t: 86400; y: 1");
    expect("t,y\n01/01/1970,1\nNA,2\n", "t: 0 NA; y: 1 2");
    expect("t,y\n1970-01-02,1\n13/01/1970,2\n", "t: 86400 1036800; y: 1 2");
    expect("t,y\n13/01/1970,1\n01/01/1970,1\n01/13/1970,2\n",
           "error, line 4: column 't': this date cannot have the day first, and that of line 2");
    expect_with(DMY, "t,y\n01/13/1970,1\n",
                "error, line 2: column 't': '01/13/1970' is not a possible");
    expect("t,y\n21/03/01,1\n21/03/02,2\n", "error: column 't': no date shows whether the year");
    /* A slip must not turn the whole column into years, months and days. */
    expect("t,y\n28/02/21,1\n30/02/21,2\n",
           "error, line 3: column 't': this date is possible only");
    expect("t,y\n31/12/68,1\n01/01/69,2\n", "error: column 't': years of two digits");
}

static void a_faulty_cell_names_its_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"2021-02-29", "is not a possible date"},
                                           {"1900-02-29", "is not a possible date"},
                                           {"2021-13", "is not a possible date"},
                                           {"2021Q5", "is not a possible date"},
                                           {"2021-01-01T25:00:00", "is not a possible time"},
                                           {"2021-01-01 13:00 PM", "is not a possible time"},
                                           {"2021-01-01 10:00 EST", "has more after its time"},
                                           {"2021-01-01T10:00:00Z", "has a time zone"},
                                           {"10:00", "has no date"},
                                           {"2021-01-0x", "is not a date"},
                                           {"2021", "is not a date"},
                                           {"5 March", "is not a date"},
                                           {"5 March 10:00", "is not a date"},
                                           {"soon", "is not a date"}};
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        char text[128], expected[128];
        (void)snprintf(text, sizeof text, "t,y\n2020-01-01,1\n2020-01-02,1\n%s,2\n", cases[k][0]);
        (void)snprintf(expected, sizeof expected, "error, line 4: column 't': '%s' %s", cases[k][0],
                       cases[k][1]);
        expect(text, expected);
    }
}

static void rarer_forms_are_read(void **state)
{
    (void)state;
    expect("t,y\n1970Q2,1\nQ3 1970,2\n", "t: 7776000 15638400; y: 1 2");
    expect("t,y\n12:00 AM,1\n12:30 pm,2\n9pm,3\n24:00,4\n", "t: 0 45000 75600 86400; y: 1 2 3 4");
    expect("t;y\n0:00:01,25;1\n", "t: 1.25; y: 1");
    expect("t,y\n1970-01-01 00:00:01,25\n", "t: 1; y: 25");
    expect("t,y\n2nd Jan. 1970,1\n", "t: 86400; y: 1");
    expect_with((table_settings){.missing = "1900-01-01"}, "t,y\n1970-01-01,1\n1900-01-01,2\n",
                "t: 0 NA; y: 1 2");
}

static void blanks_do_not_part_a_date_from_its_time(void **state)
{
    (void)state;
    expect("d t y\n1970-01-02 00:01 5\n1970-01-01 00:02 6\n", "d: 86460 120; y: 5 6");
    expect("13/01/1970 00:00:01 5\n", "column 1: 1036801; column 3: 5");
    expect("when\n1970-01-02 00:01\n1970-01-01 1:00 PM\n", "when: 86460 46800");
    expect("when\nJanuary 2, 1970\nJanuary 3, 1970\n", "when: 86400 172800");
    expect("1970-01-02 1:00 PM 5\n1970-01-02 2:00 PM 6\n", "error: column 'column 1' is part of");
    expect("1970-01-02 1:00 +0200 5\n1970-01-02 2:00 +0200 6\n",
           "error: column 'column 1' is part of");
    expect("when y\nJan 2020 5\nFeb 2020 6\n", "error: column 'when' is part of");
    expect("5 March 2021 5\n6 March 2021 6\n", "error: column 'column 1' is part of");
    expect("1 Jan 5\n2 Feb 6\n", "column 1: 1 2; column 3: 5 6");
    expect("month year y\nJan 2020 5\nJan 2021 6\n", "year: 2020 2021; y: 5 6");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_calendar_is_that_of_gmtime),
        cmocka_unit_test(every_form_reads_as_timegm_has_it),
        cmocka_unit_test(written_instants_read_back_exactly),
        cmocka_unit_test(the_last_of_many_rows_settles_the_order),
        cmocka_unit_test(an_open_order_is_refused_until_it_is_given),
        cmocka_unit_test(a_faulty_cell_names_its_line),
        cmocka_unit_test(rarer_forms_are_read),
        cmocka_unit_test(blanks_do_not_part_a_date_from_its_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
