/* Numbers and missing values as people write them. */
#include "fixture.h"

static void numbers_take_many_forms(void **state)
{
    (void)state;
    expect("x\n+1\n.5\n5.\n1e3\n1.5D-2\n−2\n(3.5)\n4-\n", "x: 1 0.5 5 1000 0.015 -2 -3.5 -4");
    expect("x,y\n$1.50,12%\n-€2,0\n3 £,0.5 %\n", "x: 1.5 -2 3; y: 12 0 0.5");
    expect("x\ninf\n-Infinity\n1e999\n", "x: inf -inf inf");
}

static void a_column_shows_its_decimal_mark(void **state)
{
    (void)state;
    expect("x,y\n\"1,234\",1\n\"1,234.5\",2\n", "x: 1234 1234.5; y: 1 2");
    expect("x;y\n1.234;1\n1.234,5;2\n", "x: 1234 1234.5; y: 1 2");
    expect("x;y\n1 234,5;1'000\n", "x: 1234.5; y: 1000");
    expect("x;y\n1,234;0,5\n", "x: 1.234; y: 0.5");
    expect("x;y\n1.234;0.5\n", "x: 1.234; y: 0.5");
    expect("x,y\n1.234,5\n", "x: 1.234; y: 5");
}

static void ambiguous_numbers_are_refused(void **state)
{
    (void)state;
    expect("x;y\n1.234;5\n", "error, line 2: column 'x': '1.234' may have a decimal mark or");
    expect("x\ty\n1,234\t5\n", "error, line 2: column 'x': '1,234' may have a decimal mark or");
    expect_with((table_settings){.decimal = ','}, "x;y\n1.234;5\n", "x: 1234; y: 5");
    expect_with((table_settings){.decimal = '.'}, "x;y\n1.234;5\n", "x: 1.234; y: 5");
    expect("x;y\n1,5;1\n2,5;2\n3.5;3\n", "error, line 4: column 'x': '3.5' has a decimal point");
    expect("x,y\n10%,1\n20%,2\n0.3,3\n", "error, line 4: column 'x': '0.3' has no percent sign");
}

static void missing_values_become_nan(void **state)
{
    (void)state;
    expect("x,y\n1,\n2,NA\n3,n/a\n4,nan\n5,NULL\n#N/A,.\n7,***\n8,1\n",
           "x: 1 2 3 4 5 NA 7 8; y: NA NA NA NA NA NA NA 1");
    expect_with((table_settings){.missing = "?"}, "x,y\n1,?\n2,3\n", "x: 1 2; y: NA 3");
    expect_with((table_settings){.missing = "-99.9"}, "x,y\n1,-99.90\n2,3\n", "x: 1 2; y: NA 3");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_take_many_forms),
        cmocka_unit_test(a_column_shows_its_decimal_mark),
        cmocka_unit_test(ambiguous_numbers_are_refused),
        cmocka_unit_test(missing_values_become_nan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
