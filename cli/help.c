#include "help.h"

#include "arguments.h"

#include <lissom/lissom.h>
#include <string.h>

enum { HELP_COLUMN = 24, LINE_WIDTH = 80 };

static void print_option(FILE *stream, const lissom_option_info *option)
{
    const int indent = fprintf(stream, "  %s%s%s", option_dashes(option), option->name,
                               option->argument ? " " : "");
    int column = indent;
    for (const char *choice = option->argument; choice && *choice;) {
        int length = (int)strcspn(choice, "|");
        length += choice[length] == '|';
        if (column + length > LINE_WIDTH) {
            column = fprintf(stream, "\n%*s", indent, "") - 1;
        }
        column += fprintf(stream, "%.*s", length, choice);
        choice += length;
    }
    bool first_word = true;
    for (const char *word = option->help; *word; word += strspn(word, " ")) {
        const int length = (int)strcspn(word, " ");
        if (first_word ? column + 2 > HELP_COLUMN : column + 1 + length > LINE_WIDTH) {
            fputc('\n', stream);
            column = 0;
        }
        const int padding = column < HELP_COLUMN ? HELP_COLUMN - column : 1;
        column += fprintf(stream, "%*s%.*s", padding, "", length, word);
        word += length;
        first_word = false;
    }
    fputc('\n', stream);
}

static void print_own(FILE *stream, argument first, argument last)
{
    for (size_t i = first; i <= last; i++) {
        print_option(stream, &command_options[i]);
    }
}

static void print_stage(FILE *stream, lissom_stage stage)
{
    for (size_t i = 0; lissom_option_at(i); i++) {
        if (lissom_option_at(i)->stage == stage) {
            print_option(stream, lissom_option_at(i));
        }
    }
}

void help_print(FILE *stream)
{
    fputs("Usage: lissom fit FILE [OPTION]...\n"
          "  or:  lissom predict MODEL [OPTION]...\n"
          "Fit a smooth curve, with a confidence band, to the columns of a table.\n"
          "\n"
          "FILE is a table such as a CSV file, or - for standard input. MODEL is a file\n"
          "written by --save. Whatever is not fixed by an option is tuned from the data.\n"
          "A summary is printed; with no output option, a terminal also gets the plot.\n"
          "\nData options:\n",
          stream);
    print_own(stream, ARGUMENT_X, ARGUMENT_ENCODING);
    fputs("\nModel options (fit only):\n", stream);
    print_stage(stream, LISSOM_STAGE_FIT);
    fputs("\nBand options:\n", stream);
    print_stage(stream, LISSOM_STAGE_BAND);
    fputs("\nOutput options:\n", stream);
    print_own(stream, ARGUMENT_AT, ARGUMENT_JSON);
    fputs("\nOther options:\n", stream);
    print_stage(stream, LISSOM_STAGE_BOTH);
    print_own(stream, ARGUMENT_HELP, ARGUMENT_VERSION);
    fputs("\nExit status:\n"
          "  0  success\n"
          "  1  the data or a file is at fault\n"
          "  2  a wrong call\n"
          "\nExamples:\n"
          "  Fit a table of two columns and draw the curve with its band:\n"
          "  $ lissom fit data.csv --plot fit.png\n"
          "\n"
          "  Choose the columns, and write the curve as CSV:\n"
          "  $ lissom fit data.csv -x x -y y --curve curve.csv\n"
          "\n"
          "  Save a model, then evaluate it at the rows of a table:\n"
          "  $ lissom fit data.csv --save model.json\n"
          "  $ lissom predict model.json --at data.csv --curve -\n",
          stream);
}

void help_print_version(FILE *stream)
{
    fprintf(stream, "lissom %s\n", lissom_version());
}
