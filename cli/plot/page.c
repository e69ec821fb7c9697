#include "plot/page.h"

#include "failure.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define SHADE "fillstyle transparent solid 0.28 noborder"

const layer_style aside_style = {MARK_CROSS, ASIDE_COLOUR, 'x'};
const layer_style above_style = {MARK_UP, ASIDE_COLOUR, '^'};
const layer_style below_style = {MARK_DOWN, ASIDE_COLOUR, 'v'};

const layer_style faint_style = {MARK_FAINT_LINE, 0xa00b4a8f, '*'};

static const int point_types[] = {
    [MARK_DOT] = 7, [MARK_CROSS] = 2, [MARK_UP] = 9, [MARK_DOWN] = 11};

static double count_lines(const char *text)
{
    double lines = 1;
    for (; *text; text++) {
        lines += *text == '\n';
    }
    return lines;
}

/* Turn spaces into line breaks so that lines stay within `width` characters where they can. */
static void wrap(char *text, double width)
{
    char *space = NULL;
    for (char *start = text, *letter = text; *letter; letter++) {
        if (*letter == '\n') {
            start = letter + 1;
            space = NULL;
        } else if (*letter == ' ') {
            space = letter;
        } else if (space && (double)(letter - start) >= width) {
            *space = '\n';
            start = space + 1;
            space = NULL;
        }
    }
}

static double terminal_width(void)
{
    struct winsize window = {0};
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) != 0 || window.ws_col == 0) {
        return 79;
    }
    return fmin(fmax(window.ws_col - 1, 40), 120);
}

/* Everything but the height, which depends on how the subtitle wraps. */
static void lay_out_across(page *self)
{
    const page_plan *plan = self->plan;
    const bool alone = plan->panels == 1;
    if (self->format->is_text) {
        self->letter = self->line = 1;
        self->width = terminal_width();
        self->across = alone || (self->width < 70 && !plan->has_scales) ? 1 : 2;
        self->panel_height = plan->has_scales ? (alone ? 22 : 16) : alone ? 16 : 10;
        self->y = axis_create(plan->y_values, alone ? 6 : 5);
        self->left = (double)self->y.widest_label + 2;
    } else {
        self->letter = 5.8;
        self->line = 12;
        self->across = plan->panels == 3 ? 3 : (size_t)ceil(sqrt((double)plan->panels));
        self->width = fmax(468, 135 * (double)self->across + 50);
        self->panel_height = plan->has_scales    ? (alone ? 280 : 190)
                             : alone             ? 230
                             : self->across == 2 ? 160
                                                 : 120;
        self->y = axis_create(plan->y_values, alone ? 8 : 6);
        self->left = self->letter * ((double)self->y.widest_label + 1.5) +
                     self->line * (count_lines(plan->y_name) + 0.7);
    }
    self->down = (plan->panels - 1) / self->across + 1;
    self->gap_across = 4 * self->letter;
    self->panel_width = (self->width - self->left) / (double)self->across - self->gap_across;
}

static double key_entry_width(const page *self, const key_entry *entry)
{
    return self->letter * ((self->format->is_text ? 1 : 0.9) * (double)strlen(entry->text) + 7);
}

/* Where the line of the key that starts at entry `first` ends. */
static size_t fill_key_line(const page *self, size_t first, double *width)
{
    const page_plan *plan = self->plan;
    size_t end = first + 1;
    *width = key_entry_width(self, &plan->key[first]);
    while (end < plan->key_entries &&
           *width + key_entry_width(self, &plan->key[end]) <= self->width) {
        *width += key_entry_width(self, &plan->key[end++]);
    }
    return end;
}

static double count_key_lines(const page *self)
{
    double lines = 0, width = 0;
    for (size_t i = 0; i < self->plan->key_entries; i = fill_key_line(self, i, &width)) {
        lines++;
    }
    return fmax(lines, 1);
}

static void lay_out_down(page *self, const char *subtitle)
{
    double name_lines = 1;
    for (size_t panel = 0; panel < self->plan->panels; panel++) {
        name_lines = fmax(name_lines, count_lines(self->plan->x_names[panel]));
        if (self->plan->titles) {
            self->title_lines = fmax(self->title_lines, count_lines(self->plan->titles[panel]));
        }
    }
    /* Text cannot be turned, so there the response is named above the panels. */
    const double above =
        count_lines(subtitle) + 1 + (self->format->is_text ? count_lines(self->plan->y_name) : 0.2);
    self->gap_down =
        self->line * (name_lines + self->title_lines + (self->format->is_text ? 3 : 2.4));
    self->top = (double)self->down * (self->panel_height + self->gap_down) +
                self->line * (count_key_lines(self) - self->title_lines +
                              (self->format->is_text ? -1 : 0.4));
    self->height =
        self->top + (above + self->title_lines + (self->plan->has_scales ? 4 : 0)) * self->line;
}

/* gnuplot rounds a position down to a character, so text is aimed at the middle of one. */
static double screen_x(const page *self, double x)
{
    return self->format->is_text ? (floor(x) + 0.25) / (self->width - 1) : x / self->width;
}

static double screen_y(const page *self, double y)
{
    return self->format->is_text ? (floor(y) + 0.25) / (self->height - 1) : y / self->height;
}

/*
 * A string that gnuplot shows as it is, and of which it runs nothing. Punctuation goes in octal,
 * which gnuplot decodes only after it has looked for backquotes and macros. So do digits, since
 * some versions would add one to the code before it. Other controls could command a terminal.
 */
static void write_quoted(const page *self, const char *text)
{
    fputc('"', self->script);
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
        if (*byte == '&' && self->format->is_xml) {
            fputs("&#x26;", self->script);
        } else if (ispunct(*byte) || isdigit(*byte) || *byte == '\n') {
            fprintf(self->script, "\\%03o", *byte);
        } else {
            fputc(iscntrl(*byte) ? ' ' : *byte, self->script);
        }
    }
    fputc('"', self->script);
}

void page_label(const page *self, const char *text, double x, double y, const char *style)
{
    fputs("set label ", self->script);
    write_quoted(self, text);
    fprintf(self->script, " at screen %.5f, %.5f %s noenhanced\n", screen_x(self, x),
            screen_y(self, y), style);
}

void page_rectangle(const page *self, range x, range y, unsigned colour)
{
    fprintf(self->script,
            "set object rectangle from screen %.5f, %.5f to screen %.5f, %.5f "
            "fillcolor rgb '#%06x' fillstyle solid 1 noborder\n",
            screen_x(self, x.low), screen_y(self, y.low), screen_x(self, x.high),
            screen_y(self, y.high), colour);
}

static void write_stroke(const page *self, const layer_style *style)
{
    fprintf(self->script, "%s linecolor rgb '#%06x'",
            style->mark == MARK_DASHES       ? "linewidth 1.2 dashtype (3, 3)"
            : style->mark == MARK_FAINT_LINE ? "linewidth 0.7"
                                             : "linewidth 1.5",
            style->colour);
}

/* A sample of a layer, three letters wide from `x`. */
static void write_sample(const page *self, const layer_style *style, double x, double y)
{
    FILE *script = self->script;
    const double left = screen_x(self, x);
    const double right = screen_x(self, x + 3 * self->letter);
    if (self->format->is_text) {
        const char letters[] = {style->letter, style->letter, style->letter, '\0'};
        page_label(self, letters, x, y, "left");
    } else if (style->mark < MARK_LINE) {
        fprintf(script,
                "set label '' at screen %.5f, %.5f point pointtype %d pointsize %.3f "
                "linecolor rgb '#%06x'\n",
                screen_x(self, x + 2.5 * self->letter), screen_y(self, y), point_types[style->mark],
                (style->mark == MARK_DOT ? 3.5 : 4.5) * self->format->dot_scale, style->colour);
    } else if (style->mark == MARK_SHADE) {
        fprintf(script,
                "set object rectangle from screen %.5f, %.5f to screen %.5f, %.5f "
                "fillcolor rgb '#%06x' " SHADE "\n",
                left, screen_y(self, y - 4), right, screen_y(self, y + 4), style->colour);
    } else {
        fprintf(script, "set arrow from screen %.5f, %.5f to screen %.5f, %.5f nohead ", left,
                screen_y(self, y), right, screen_y(self, y));
        write_stroke(self, style);
        fputc('\n', script);
    }
}

/* gnuplot's own key cannot be wider than one panel. */
static void write_key(const page *self)
{
    const page_plan *plan = self->plan;
    double y = self->line * (count_key_lines(self) - (self->format->is_text ? 1 : 0));
    for (size_t i = 0; i < plan->key_entries; y -= self->line) {
        double width = 0;
        const size_t end = fill_key_line(self, i, &width);
        double x = fmax(fmin((self->width + self->left - width) / 2, self->width - width), 0);
        for (; i < end; i++) {
            write_sample(self, plan->key[i].style, x, y);
            page_label(self, plan->key[i].text, x + 4 * self->letter, y, "left " PAGE_INK);
            x += key_entry_width(self, &plan->key[i]);
        }
    }
}

static void write_style(const page *self)
{
    FILE *script = self->script;
    const plot_format *format = self->format;
    fprintf(script, "set encoding utf8\nset terminal %s noenhanced size %.6g, %.6g\n",
            format->terminal, self->width * format->scale, self->height * format->scale);
    fputs("set xrange [0:1]\nset yrange [0:1]\nset clip two\nunset key\n"
          "set border 3 linewidth 0.6 linecolor rgb '#555555'\n",
          script);
    if (format->is_text) {
        fputs("set tics nomirror scale 0\n", script);
    } else {
        /* Unless it is named, gnuplot writes to it a line at a time. */
        fputs("set output '/dev/stdout'\n", script);
        fputs("set tics out nomirror scale 0.5 " PAGE_PALE_INK "\n"
              "set xtics offset 0, 0.2\nset ytics offset 0.4, 0\n"
              "set grid back linetype 1 linewidth 0.4 linecolor rgb '#e6e6e6'\n",
              script);
    }
    fputs("set multiplot\n", script);
}

lissom_status page_begin(page *self, FILE *script, const plot_format *format, const page_plan *plan,
                         lissom_error *error)
{
    *self = (page){.script = script, .format = format, .plan = plan};
    char *subtitle = strdup(plan->subtitle);
    if (!subtitle) {
        return FAIL_MEMORY(error);
    }
    lay_out_across(self);
    wrap(subtitle, (self->width - self->left) / (format->is_text ? 1 : 0.76 * self->letter) - 2);
    lay_out_down(self, subtitle);
    write_style(self);
    page_label(self, subtitle, self->left, self->height - self->line,
               "left font ',8' " PAGE_PALE_INK);
    if (format->is_text) {
        char room[AXIS_TITLE_SIZE];
        page_label(self, axis_title(&self->y, plan->y_name, room), 0,
                   self->top + self->title_lines + count_lines(plan->y_name), "left");
    }
    write_key(self);
    free(subtitle);
    return LISSOM_OK;
}

double page_left(const page *self, size_t panel)
{
    return self->left + (double)(panel % self->across) * (self->panel_width + self->gap_across);
}

static double panel_top(const page *self, size_t panel)
{
    const size_t row = panel / self->across;
    return self->top - (double)row * (self->panel_height + self->gap_down);
}

void page_frame(const page *self, size_t panel)
{
    FILE *script = self->script;
    const double left = page_left(self, panel), top = panel_top(self, panel);
    const double bottom = top - self->panel_height;
    fputs(panel == 0 ? "" : "unset label\nunset object\nunset arrow\n", script);
    fprintf(script, "set margins screen %.5f, screen %.5f, screen %.5f, screen %.5f\n",
            screen_x(self, left), screen_x(self, left + self->panel_width), screen_y(self, bottom),
            screen_y(self, top));
}

axis page_panel(const page *self, size_t panel, range x_values)
{
    FILE *script = self->script;
    const double left = page_left(self, panel), top = panel_top(self, panel);
    const double bottom = top - self->panel_height;
    page_frame(self, panel);

    const axis x = axis_create_across(x_values, self->panel_width / self->letter);
    axis y = self->y;
    char room[AXIS_TITLE_SIZE];
    if (panel % self->across > 0) {
        memset(y.label, 0, sizeof y.label);
    } else if (!self->format->is_text) {
        page_label(self, axis_title(&y, self->plan->y_name, room), self->line, (top + bottom) / 2,
                   "center rotate by 90 " PAGE_INK);
    }
    axis_write_ticks(&x, 'x', script);
    axis_write_ticks(&y, 'y', script);
    page_label(self, axis_title(&x, self->plan->x_names[panel], room), left + self->panel_width / 2,
               bottom - 2 * self->line, "center " PAGE_INK);
    if (self->plan->titles) {
        page_label(self, self->plan->titles[panel], left + self->panel_width / 2,
                   top + self->line * (self->title_lines - (self->format->is_text ? 0 : 0.4)),
                   "center " PAGE_INK);
    }
    return x;
}

void page_dots(const page *self, double width)
{
    fprintf(self->script,
            " with points pointtype 7 pointsize %.3f linewidth 0.01 linecolor rgb variable",
            width * self->format->dot_scale);
}

void page_layer(const page *self, const layer_style *style, double dot_width)
{
    FILE *script = self->script;
    if (self->format->is_text) {
        fprintf(script, " using 1:2 with points pointtype '%c'", style->letter);
    } else if (style->mark == MARK_DOT) {
        fputs(" using 1:2:3", script);
        page_dots(self, dot_width);
    } else if (style->mark < MARK_LINE) {
        fprintf(script,
                " using 1:2:3 with points pointtype %d pointsize %.3f linewidth 0.9 "
                "linecolor rgb variable",
                point_types[style->mark], dot_width * self->format->dot_scale);
    } else if (style->mark == MARK_SHADE) {
        fprintf(script, " with filledcurves closed fillcolor rgb '#%06x' " SHADE, style->colour);
    } else {
        fputs(" with lines ", script);
        write_stroke(self, style);
    }
}

void page_end(const page *self)
{
    fputs("unset multiplot\n", self->script);
    if (self->format->is_text) {
        fputs("set print '-'\nprint \"\\n\"\n", self->script); /* The last line has no end. */
    } else {
        fputs("unset output\n", self->script);
    }
}
