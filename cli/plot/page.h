/* The page: a subtitle, a grid of panels that share their vertical axis, and a key below. */
#ifndef LISSOM_CLI_PLOT_PAGE_H
#define LISSOM_CLI_PLOT_PAGE_H

#include "plot/axis.h"
#include "plot/format.h"

#define PAGE_INK "textcolor rgb '#222222'"
#define PAGE_PALE_INK "textcolor rgb '#555555'"

/* Those before MARK_LINE are drawn at points. */
typedef enum mark {
    MARK_DOT,
    MARK_CROSS,
    MARK_UP,
    MARK_DOWN,
    MARK_LINE,
    MARK_FAINT_LINE,
    MARK_DASHES,
    MARK_SHADE
} mark;

/* How one layer of a panel looks. */
typedef struct layer_style {
    mark mark;
    unsigned colour; /* 0xRRGGBB; a line may have its transparency in the top byte */
    char letter;     /* what stands for it in text */
} layer_style;

/* Rows that a robust fit set aside, and those of them that lie beyond the vertical axis. */
enum { ASIDE_COLOUR = 0xb3205a };
extern const layer_style aside_style, above_style, below_style;

/* One of many curves. */
extern const layer_style faint_style;

typedef struct key_entry {
    const layer_style *style;
    const char *text;
} key_entry;

typedef struct page_plan {
    size_t panels;
    const char *const *x_names; /* one for each panel */
    const char *const *titles;  /* the same, or NULL */
    const char *y_name;
    range y_values;
    const char *subtitle;
    const key_entry *key;
    size_t key_entries;
    bool has_scales; /* The panels are taller, and each has room for a colour bar above it. */
} page_plan;

/* Lengths are in points, or in characters for text, and start at the bottom left. */
typedef struct page {
    FILE *script;
    const plot_format *format;
    const page_plan *plan;
    axis y;
    size_t across, down;
    double letter, line; /* the width of a character and the height of a line */
    double width, height;
    double left, top; /* of the first panel */
    double panel_width, panel_height;
    double gap_across, gap_down;
    double title_lines;
} page;

/* Lay out the page and write the settings that its panels share. */
lissom_status page_begin(page *self, FILE *script, const plot_format *format, const page_plan *plan,
                         lissom_error *error);

double page_left(const page *self, size_t panel);

/* Make a panel the place of the next plot command. */
void page_frame(const page *self, size_t panel);

/* The same with ticks and names; returns its horizontal axis. */
axis page_panel(const page *self, size_t panel, range x_values);

/*
 * Write the part of a plot command that follows the name of a data block. Its rows are "x y",
 * with a colour for a point; an empty line ends a run of a line or an outline.
 */
void page_layer(const page *self, const layer_style *style, double dot_width);

/* What follows the columns "x y colour" of dots that are this many points wide. */
void page_dots(const page *self, double width);

/* (x, y) is the middle of the first line. Both last until the next panel is framed. */
void page_label(const page *self, const char *text, double x, double y, const char *style);
void page_rectangle(const page *self, range x, range y, unsigned colour);

void page_end(const page *self);

#endif
