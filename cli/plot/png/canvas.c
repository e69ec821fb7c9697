#include "plot/png/canvas.h"

#include "plot/png/libraries.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20, MOST_PIXELS_A_SIDE = 32767, BLOCK = 3 };

/* A symbol is painted once for each of PHASES by PHASES places within a pixel, and then copied. */
enum { PHASES = 4, STAMP_SIDE = 32 };

typedef struct stamps {
    symbol kind;
    double radius, line_width;
    bool ready[PHASES][PHASES];
    uint8_t cover[PHASES][PHASES][STAMP_SIDE * STAMP_SIDE];
} stamps;

struct canvas {
    raster page;
    cairo_t *cairo; /* in pixels, so that glyphs are cached at one scale */
    PangoLayout *layout;
    bool failed;
    stamps last; /* Symbols come in long runs of one kind. */
};

/* 252 dots an inch. */
static const double ZOOM = 252.0 / 96, POINT = 96.0 / 72;

static const double FONT_PIXELS = 31.5; /* 9 points */

/* Text is lowered by this share of its size, which centres gnuplot's numbers on their ticks. */
static const double DROP = 0.1;

static cairo_t *paint_on(void *pixels, cairo_format_t format, size_t width, size_t height)
{
    cairo_surface_t *surface = libraries.cairo_image_surface_create_for_data(
        pixels, format, (int)width, (int)height,
        libraries.cairo_format_stride_for_width(format, (int)width));
    cairo_t *cairo = libraries.cairo_create(surface);
    libraries.cairo_surface_destroy(surface);
    libraries.cairo_set_line_cap(cairo, CAIRO_LINE_CAP_ROUND);
    libraries.cairo_set_line_join(cairo, CAIRO_LINE_JOIN_ROUND);
    return cairo;
}

static void end_painting(canvas *self, cairo_t *cairo)
{
    self->failed = self->failed || libraries.cairo_status(cairo) != CAIRO_STATUS_SUCCESS;
    libraries.cairo_destroy(cairo);
}

static void dip(cairo_t *cairo, ink with)
{
    libraries.cairo_set_source_rgba(cairo, (with.colour >> 16U & 255U) / 255.0,
                                    (with.colour >> 8U & 255U) / 255.0,
                                    (with.colour & 255U) / 255.0, with.opacity);
}

/*
 * Grey and unhinted whatever the desktop's settings, since a picture is seen at any size. Pango
 * searches the fonts for each size and language, so there is one of each, and text is scaled.
 */
static PangoLayout *create_layout(cairo_t *cairo)
{
    PangoLayout *layout = libraries.pango_cairo_create_layout(cairo);
    PangoContext *context = libraries.pango_layout_get_context(layout);
    libraries.pango_context_set_language(context, libraries.pango_language_from_string("en"));

    cairo_font_options_t *options = libraries.cairo_font_options_create();
    libraries.cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    libraries.cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    libraries.cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    libraries.pango_cairo_context_set_font_options(context, options);
    libraries.cairo_font_options_destroy(options);

    PangoFontDescription *font = libraries.pango_font_description_from_string("sans-serif");
    libraries.pango_font_description_set_absolute_size(font, PANGO_SCALE * FONT_PIXELS);
    libraries.pango_layout_set_font_description(layout, font);
    libraries.pango_font_description_free(font);
    return layout;
}

canvas *canvas_create(void)
{
    canvas *self = libraries_open() ? calloc(1, sizeof *self) : NULL;
    if (!self) {
        return NULL;
    }
    /* A trial loads the font while gnuplot starts. */
    uint32_t pixel = 0;
    self->cairo = paint_on(&pixel, CAIRO_FORMAT_RGB24, 1, 1);
    self->layout = create_layout(self->cairo);
    canvas_text(self, "0", 0, 0, &(lettering){.size = FONT_PIXELS / ZOOM}, (ink){0, 1});
    end_painting(self, self->cairo);
    self->cairo = NULL;
    return self;
}

void canvas_free(canvas *self)
{
    if (self) {
        libraries.cairo_destroy(self->cairo);
        libraries.g_object_unref(self->layout);
        free(self->page.pixels);
        free(self);
    }
}

/* Up to a whole point, since gnuplot has cut the page down to whole units. */
static size_t count_pixels(double length)
{
    return (size_t)(ZOOM * POINT * ceil(length / POINT - 1e-6) + 1e-6);
}

bool canvas_begin(canvas *self, double width, double height)
{
    if (self->cairo || !(width >= 1 && height >= 1) ||
        ZOOM * fmax(width, height) > MOST_PIXELS_A_SIDE) {
        return false;
    }
    raster *page = &self->page;
    *page = (raster){.width = count_pixels(width), .height = count_pixels(height)};
    const size_t bytes = page->width * page->height * sizeof *page->pixels;
    const size_t room = (bytes / HUGE_PAGE + 1) * HUGE_PAGE;
    page->pixels = aligned_alloc(HUGE_PAGE, room);
    if (!page->pixels) {
        return false;
    }
    madvise(page->pixels, room, MADV_HUGEPAGE); /* Small pages cost more than the painting. */
    memset(page->pixels, 0xff, bytes);
    self->cairo = paint_on(page->pixels, CAIRO_FORMAT_RGB24, page->width, page->height);
    return true;
}

void canvas_trace(canvas *self, double x, double y, bool joined)
{
    (joined ? libraries.cairo_line_to : libraries.cairo_move_to)(self->cairo, ZOOM * x, ZOOM * y);
}

void canvas_close(canvas *self)
{
    libraries.cairo_close_path(self->cairo);
}

void canvas_fill(canvas *self, ink with)
{
    dip(self->cairo, with);
    libraries.cairo_fill(self->cairo);
}

void canvas_stroke(canvas *self, ink with, const pen *nib)
{
    const double dash[] = {ZOOM * nib->dash[0], ZOOM * nib->dash[1]};
    dip(self->cairo, with);
    libraries.cairo_set_line_width(self->cairo, ZOOM * nib->width);
    libraries.cairo_set_dash(self->cairo, dash, dash[0] > 0 ? 2 : 0, 0);
    libraries.cairo_stroke(self->cairo);
}

/* Around (x, y), in pixels. The shapes are gnuplot's. */
static void paint_symbol(cairo_t *cairo, const stamps *shape, double x, double y)
{
    const double radius = ZOOM * shape->radius;
    if (shape->kind == SYMBOL_CROSS) {
        for (int way = -1; way <= 1; way += 2) {
            libraries.cairo_move_to(cairo, x - radius, y - way * radius);
            libraries.cairo_line_to(cairo, x + radius, y + way * radius);
        }
    } else if (shape->kind == SYMBOL_DISC) {
        libraries.cairo_arc(cairo, x, y, radius, 0, 2 * M_PI);
    } else {
        const double rise = shape->kind == SYMBOL_UP ? radius : -radius;
        libraries.cairo_move_to(cairo, x, y - rise);
        libraries.cairo_line_to(cairo, x - sqrt(0.75) * radius, y + rise / 2);
        libraries.cairo_line_to(cairo, x + sqrt(0.75) * radius, y + rise / 2);
        libraries.cairo_close_path(cairo);
    }
    libraries.cairo_set_line_width(cairo, ZOOM * shape->line_width);
    libraries.cairo_fill_preserve(cairo);
    libraries.cairo_stroke(cairo);
}

/* How much of each pixel the last symbol covers, when it is centred just past pixel `reach`. */
static const uint8_t *find_stamp(canvas *self, long reach, long phase_x, long phase_y)
{
    uint8_t *cover = self->last.cover[phase_y][phase_x];
    if (!self->last.ready[phase_y][phase_x]) {
        memset(cover, 0, sizeof **self->last.cover);
        cairo_t *cairo = paint_on(cover, CAIRO_FORMAT_A8, STAMP_SIDE, STAMP_SIDE);
        paint_symbol(cairo, &self->last, (double)reach + ((double)phase_x + 0.5) / PHASES,
                     (double)reach + ((double)phase_y + 0.5) / PHASES);
        end_painting(self, cairo);
        self->last.ready[phase_y][phase_x] = true;
    }
    return cover;
}

/* `share` is out of 256. Red and blue go through one product. */
static uint32_t blend(uint32_t under, uint32_t over, uint32_t share)
{
    const uint32_t ends = (over & 0xff00ffU) * share + (under & 0xff00ffU) * (256 - share);
    const uint32_t green = (over & 0xff00U) * share + (under & 0xff00U) * (256 - share);
    return ((ends + 0x800080U) >> 8U & 0xff00ffU) | ((green + 0x8000U) >> 8U & 0xff00U);
}

/* cairo takes 5 microseconds to fill a dot, and a scatter has many thousands. */
void canvas_symbol(canvas *self, symbol kind, double x, double y, double radius, double line_width,
                   ink with)
{
    stamps *last = &self->last;
    const double extent = radius + line_width / 2;
    if (!(extent >= 0 && ZOOM * extent < STAMP_SIDE / 2.0 - 1 && fabs(x) + fabs(y) < 1e6)) {
        self->failed = true;
        return;
    }
    if (kind != last->kind || radius != last->radius || line_width != last->line_width) {
        last->kind = kind;
        last->radius = radius;
        last->line_width = line_width;
        memset(last->ready, 0, sizeof last->ready);
    }
    const long reach = (long)(ZOOM * extent) + 1;
    const long across = lround(floor(ZOOM * x * PHASES)), down = lround(floor(ZOOM * y * PHASES));
    const long phase_x = across & (PHASES - 1), phase_y = down & (PHASES - 1);
    const long left = (across - phase_x) / PHASES - reach, top = (down - phase_y) / PHASES - reach;
    const long width = (long)self->page.width, height = (long)self->page.height;
    const uint8_t *cover = find_stamp(self, reach, phase_x, phase_y);
    const uint32_t strength = (uint32_t)(258 * with.opacity);
    for (long j = MAX(0, -top); j < MIN(2 * reach + 1, height - top); j++) {
        uint32_t *row = self->page.pixels + (top + j) * width;
        for (long i = MAX(0, -left); i < MIN(2 * reach + 1, width - left); i++) {
            row[left + i] =
                blend(row[left + i], with.colour, cover[j * STAMP_SIDE + i] * strength >> 8U);
        }
    }
}

void canvas_text(canvas *self, const char *text, double x, double y, const lettering *how, ink with)
{
    cairo_t *cairo = self->cairo;
    const double scale = ZOOM * how->size / FONT_PIXELS;
    int width = 0;
    libraries.pango_layout_set_text(self->layout, text, -1);
    libraries.pango_layout_get_size(self->layout, &width, NULL);
    libraries.cairo_save(cairo);
    libraries.cairo_translate(cairo, ZOOM * x, ZOOM * y);
    libraries.cairo_rotate(cairo, how->degrees * M_PI / 180);
    libraries.cairo_scale(cairo, scale, scale);
    libraries.cairo_move_to(cairo, -how->anchor * width / PANGO_SCALE,
                            DROP * FONT_PIXELS -
                                (double)libraries.pango_layout_get_baseline(self->layout) /
                                    PANGO_SCALE);
    dip(cairo, with);
    libraries.pango_cairo_show_layout(cairo, self->layout);
    libraries.cairo_new_path(cairo);
    libraries.cairo_restore(cairo);
}

typedef struct unread {
    const unsigned char *bytes;
    size_t length;
} unread;

static cairo_status_t take_bytes(void *context, unsigned char *bytes, unsigned length)
{
    unread *rest = context;
    if (length > rest->length) {
        return CAIRO_STATUS_READ_ERROR;
    }
    memcpy(bytes, rest->bytes, length);
    *rest = (unread){rest->bytes + length, rest->length - length};
    return CAIRO_STATUS_SUCCESS;
}

/* Cover a rectangle of pixels with an image. */
static void stretch(cairo_t *cairo, cairo_surface_t *image, cairo_filter_t filter, double x,
                    double y, double width, double height)
{
    libraries.cairo_save(cairo);
    libraries.cairo_translate(cairo, x, y);
    libraries.cairo_rectangle(cairo, 0, 0, width, height);
    libraries.cairo_scale(cairo, width / libraries.cairo_image_surface_get_width(image),
                          height / libraries.cairo_image_surface_get_height(image));
    libraries.cairo_set_source_surface(cairo, image, 0, 0);
    libraries.cairo_pattern_set_filter(libraries.cairo_get_source(cairo), filter);
    libraries.cairo_pattern_set_extend(libraries.cairo_get_source(cairo), CAIRO_EXTEND_PAD);
    libraries.cairo_fill(cairo);
    libraries.cairo_restore(cairo);
}

/* It is blended down to blocks too small to see. A new colour in every pixel would double the file.
 */
void canvas_image(canvas *self, const char *base64, double x, double y, double width, double height)
{
    gsize length = 0;
    unsigned char *file = libraries.g_base64_decode(base64, &length);
    cairo_surface_t *image =
        libraries.cairo_image_surface_create_from_png_stream(take_bytes, &(unread){file, length});
    const double across = ceil(ZOOM * width / BLOCK), down = ceil(ZOOM * height / BLOCK);
    cairo_surface_t *blocks =
        libraries.cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)across, (int)down);
    cairo_t *blending = libraries.cairo_create(blocks);
    stretch(blending, image, CAIRO_FILTER_BILINEAR, 0, 0, across, down);
    end_painting(self, blending);
    stretch(self->cairo, blocks, CAIRO_FILTER_NEAREST, round(ZOOM * x), round(ZOOM * y),
            round(ZOOM * width), round(ZOOM * height));
    self->page.has_gradients = true;
    libraries.cairo_surface_destroy(blocks);
    libraries.cairo_surface_destroy(image);
    libraries.g_free(file);
}

const raster *canvas_result(canvas *self)
{
    const bool good =
        self->cairo && !self->failed && libraries.cairo_status(self->cairo) == CAIRO_STATUS_SUCCESS;
    return good ? &self->page : NULL;
}
