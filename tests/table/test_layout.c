/* Separators, headers and what surrounds a table. */
#include "fixture.h"

#define CLEAN "x: 1.5 3; y: 2 4"
#define UNNAMED "column 1: 1.5 3; column 2: 2 4"

static void separators_are_found(void **state)
{
    (void)state;
    expect("x,y\n1.5,2\n3,4", CLEAN);
    expect("x;y\r\n1,5;2\r\n3;4\r\n", CLEAN);
    expect("x\ty\r1,5\t2\r3\t4\r", CLEAN);
    expect("x | y\n1.5 | 2\n3 | 4\n", CLEAN);
    expect("  x   y\n 1.5 \t2\n 3\t\t4  \n", CLEAN);
    expect("x, y\n1.5, 2\n3, 4\n", CLEAN);
    expect("sep=;\nx;y\n1.5;2\n3;4\n", CLEAN);
    expect("x,y,\n1.5,2,\n3,4,\n,,\n", CLEAN);
    expect("x,y\n1.5,2,\n3,4,\n", CLEAN);
    expect("x,y,\n1.5,2\n3,4\n", CLEAN);
    expect("1,5;2\n3,0;4\n", UNNAMED);
    expect("1,5 2\n3,0 4\n", UNNAMED);
    expect("time (s),y\n1,2\n", "time (s): 1; y: 2");
    expect("x,y,note\n1.5,2,a b c d\n3,4,e;f\n", CLEAN);
    expect("t,y,site name\n1970-01-01 00:01,2,a\n1970-01-01 00:02,4,b\n", "t: 60 120; y: 2 4");
    expect("t;y;a;b;c, d\n1970-01-02;1,5;p;q;r\n1970-01-03;2,5;p;q;r\n",
           "t: 86400 172800; y: 1.5 2.5");
    expect("a\tb\tc\n1\t\t3\n\t5\t6\n", "a: 1 NA; b: NA 5; c: 3 6");
}

static void quotes_hold_separators_and_line_breaks(void **state)
{
    (void)state;
    expect("\"x\",\"y\"\n\"1.5\",\"2\"\n\"3\",\"4\"\n", CLEAN);
    expect("x,n,y\n1.5,\"a,\n\"\"b\"\"\r\n\",2\n3,5\" pipe,4\n", CLEAN);
    expect("\"a \"\"b\"\"\",\"c,\nd\"\n1,2\n", "a \"b\": 1; c,\nd: 2");
    expect("x,n,y\n1,\"a,2\n3,b,4\n5,\"c\",6\n", "error, line 2: a quoted cell is not closed");
}

static void titles_and_comments_are_passed_over(void **state)
{
    (void)state;
    expect("A title\n\nx,y\n1.5,2\n3,4\n", CLEAN);
    expect("Title,\n,\nx,y\n1.5,2\n3,4\n", CLEAN);
    expect("Author,Ann\nRows,2\n\nx,y\n1.5,2\n3,4\n", CLEAN);
    expect("My data\nx y\n1.5 2\n3 4\n", CLEAN);
    expect("# it is, \"odd\nx,y\n1.5,2\n# more\n\n \n3,4\n", CLEAN);
    expect("# made today\n# x y\n1.5 2\n3 4\n", CLEAN);
    expect("#x,y\n1.5,2\n3,4\n", CLEAN);
    expect("x,y\n(m),[s]\n1.5,2\n3,4\n", CLEAN);
    expect("x,y\n-,%\n1.5,2\n3,4\n", CLEAN);
    expect("```csv\nx,y\n1.5,2\n3,4\n```\n", CLEAN);
    expect("Run 7 of 9 today\n1.5 2\n3 4\n", UNNAMED);
    expect_with((table_settings){.has_skip = true, .skip = 2}, "9,9\n8,8\n1.5,2\n3,4\n", UNNAMED);
}

static void numbers_may_name_the_columns(void **state)
{
    (void)state;
    expect("country,2019,2020\na,1,2\nb,3,4\nc,5,7\n", "2019: 1 3 5; 2020: 2 4 7");
    expect("400,410,420\n1,2,3\n3,4,1\n5,7,2\n", "400: 1 3 5; 410: 2 4 7; 420: 3 1 2");
    expect("0,400,410,420\n1,1,2,3\n2,3,4,1\n3,5,7,2\n",
           "0: 1 2 3; 400: 1 3 5; 410: 2 4 7; 420: 3 1 2");
    expect("n,2020-01,2020-02\na,1,2\nb,3,4\nc,5,7\n", "2020-01: 1 3 5; 2020-02: 2 4 7");
    expect("a,2019,2020\nb,2001,2007\n", "column 2: 2019 2001; column 3: 2020 2007");
    expect("0,0\n10,20\n11,22\n12,21\n", "column 1: 0 10 11 12; column 2: 0 20 22 21");
}

static void a_doubtful_first_line_is_left_to_the_user(void **state)
{
    (void)state;
    static const char years[] = "Sales\n\nn,2019,2020\na,900,800\nb,3000,4000\n";
    const table_settings yes = {.header = HEADER_YES};
    const table_settings no = {.header = HEADER_NO};
    expect(years, "error, line 3: 'n,2019,2020' may be the names of the columns or a row; give");
    expect_with(yes, years, "2019: 900 3000; 2020: 800 4000");
    expect_with(no, years, "column 2: 2019 900 3000; column 3: 2020 800 4000");
    expect("254,280\n1,2\n3,4\n5,7\n", "error, line 1: '254,280' may be the names");
    expect_with(yes, "7,y\n1.5,2\n3,4\n", "7: 1.5 3; y: 2 4");
    expect_with(yes, "x,y\n1.5,2\n3,4\n", CLEAN);
    expect_with(no, "x,y\n1.5,2\n3,4\n", "error, line 1: column 'column 1': 'x'");
}

static void row_names_are_not_usable(void **state)
{
    (void)state;
    expect("\"\",\"x\",\"y\"\n\"1\",1.5,2\n\"2\",3,4\n", CLEAN);
    expect("\"x\" \"y\"\n\"1\" 1.5 2\n\"2\" 3 4\n", CLEAN);
    expect(",x,y\n0,1.5,2\n1,3,4\n", CLEAN);
    expect("x\ty\nann\t1.5\t2\nbob\t3\t4\n", CLEAN);
    expect(",0,1\n0,1.5,2\n1,3,4\n", "0: 1.5 3; 1: 2 4");
}

static void an_empty_line_of_one_column_is_missing(void **state)
{
    (void)state;
    expect("x\n1\n\n3\n\n\n", "x: 1 NA 3");
    expect("x\n1\n\"\"\n", "x: 1 NA");
    expect("x\nnan\n2\n", "x: NA 2");
    expect("x\n7", "x: 7");
    expect("x\n1,5\n2\n", "x: 1.5 2");
}

static void no_row_is_passed_over(void **state)
{
    (void)state;
    expect("x,y\n1,oops\n2,3\n4,5\n", "error, line 2: column 'y': 'oops' is not a number");
    expect("1.5,oops\n2,3\n4,5\n", "error, line 1: column 'column 2': 'oops'");
    expect("x,y\n1\n2,3\n4,5\n", "error, line 2: the row starting '1' has 1 cell,");
    expect("x,y\n2,3\n4,5\n6,7,8\n", "error, line 4: the row starting '6' has 3 cells");
    expect("x,y\n3,5,2,5\n4,5,1,5\n", "error, line 2: the row starting '3' has 4 cells");
    expect("x,y\n1,2\n#DIV/0!,3\n", "error, line 3: column 'x': '#DIV/0!'");
    expect("NA,NA\n1,2\n", "column 1: NA 1; column 2: NA 2");
    expect("n,x,y\na,1.5,2\n# 2,3,4\n", CLEAN);
    expect("n,x\na,1\nb,2\nTotal,3\n\n", "error, line 4: the last row is labelled as a total");
}

static void a_table_needs_rows(void **state)
{
    (void)state;
    expect("", "error: no data");
    expect("x,y\n", "error: no data");
    expect("Title\nx,y\n,\n\n", "error: no data");
    expect_with((table_settings){.has_skip = true, .skip = 9}, "x,y\n1,2\n", "error: no data");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(separators_are_found),
        cmocka_unit_test(quotes_hold_separators_and_line_breaks),
        cmocka_unit_test(titles_and_comments_are_passed_over),
        cmocka_unit_test(numbers_may_name_the_columns),
        cmocka_unit_test(a_doubtful_first_line_is_left_to_the_user),
        cmocka_unit_test(row_names_are_not_usable),
        cmocka_unit_test(an_empty_line_of_one_column_is_missing),
        cmocka_unit_test(no_row_is_passed_over),
        cmocka_unit_test(a_table_needs_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
