/*
 * gnuplot writes only a few kinds of element, and each is painted as it arrives. A renderer for all
 * of SVG is no substitute: librsvg takes 0.3 s for 200 rows, and 5 s for 10,000.
 */
#include "plot/png/svg.h"

#include "plot/png/libraries.h"
#include "plot/png/style.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEEPEST = 16 };

typedef struct reader {
    canvas *sheet;
    style styles[DEEPEST + 1]; /* of the open elements, after the initial style */
    size_t depth;
    size_t unseen; /* the open elements that are not painted, or lie within one such */
    FILE *words;   /* collects `text` while such an element is open */
    char *text;
    size_t length;
    bool failed, ended;
} reader;

static bool open_svg(reader *self, const style *own)
{
    return canvas_begin(self->sheet, own->width, own->height);
}

static bool open_group(reader *self, const style *own)
{
    (void)self;
    return own->opacity == 1;
}

/* The only one is the background, which is left clear. */
static bool open_rectangle(reader *self, const style *own)
{
    (void)self;
    return own->fill == NO_COLOUR && own->stroke == NO_COLOUR;
}

/* Pairs of numbers. In a path each follows M, which starts a run, or L; Z closes a run. */
static bool trace(canvas *sheet, const char *text)
{
    for (bool first = true; *text; first = false) {
        const bool joined = !first && *text != 'M';
        double x = 0, y = 0;
        text = style_number(style_number(text + (*text == 'M' || *text == 'L'), &x), &y);
        if (!text) {
            return false;
        }
        canvas_trace(sheet, x, y, joined);
        if (*text == 'Z') {
            canvas_close(sheet);
            text += 1 + strspn(text + 1, " ");
        }
    }
    return true;
}

static bool open_path(reader *self, const style *own)
{
    const bool traced = trace(self->sheet, own->points + strspn(own->points, " "));
    canvas_stroke(self->sheet, style_ink(own, own->stroke, 1), &own->nib);
    return traced && own->fill == NO_COLOUR;
}

static bool open_polygon(reader *self, const style *own)
{
    const bool traced = trace(self->sheet, own->points + strspn(own->points, " "));
    canvas_fill(self->sheet, style_ink(own, own->fill, own->fill_opacity));
    return traced && own->stroke == NO_COLOUR;
}

static bool open_use(reader *self, const style *own)
{
    static const char *const links[] = {[SYMBOL_DISC] = "#gpPt6",
                                        [SYMBOL_CROSS] = "#gpPt1",
                                        [SYMBOL_UP] = "#gpPt8",
                                        [SYMBOL_DOWN] = "#gpPt10"};
    for (symbol kind = 0; kind < sizeof links / sizeof *links; kind++) {
        if (strcmp(own->link, links[kind]) == 0) {
            canvas_symbol(self->sheet, kind, own->x, own->y, own->scale, own->nib.width,
                          style_ink(own, CURRENT_COLOUR, 1));
            return true;
        }
    }
    return false;
}

static bool open_image(reader *self, const style *own)
{
    static const char start[] = "data:image/png;base64,";
    if (strncmp(own->link, start, sizeof start - 1) != 0) {
        return false;
    }
    canvas_image(self->sheet, own->link + sizeof start - 1, own->x, own->y, own->width,
                 own->height);
    return true;
}

static bool open_text(reader *self, const style *own)
{
    (void)own;
    self->words = open_memstream(&self->text, &self->length);
    return self->words != NULL;
}

static void take_text(void *context, const char *text, int length)
{
    reader *self = context;
    if (self->words) {
        fwrite(text, 1, (size_t)length, self->words);
    }
}

static void close_text(reader *self, const style *own)
{
    self->failed = ferror(self->words) | fclose(self->words) || self->failed;
    if (!self->failed) {
        canvas_text(self->sheet, self->text, own->x, own->y, &own->letters,
                    style_ink(own, own->fill, own->fill_opacity));
    }
    free(self->text);
    self->words = NULL;
}

typedef struct element {
    const char *name;
    bool (*open)(reader *self, const style *own); /* NULL if it is not painted */
} element;

static const element elements[] = {
    {"use", open_use},   {"g", open_group},     {"path", open_path},      {"polygon", open_polygon},
    {"text", open_text}, {"image", open_image}, {"rect", open_rectangle}, {"svg", open_svg},
    {"title", NULL},     {"desc", NULL},        {"defs", NULL},           {0}};

static void open_element(void *context, const char *name, const char **attributes)
{
    reader *self = context;
    const element *kind = elements;
    while (kind->name && strcmp(kind->name, name) != 0) {
        kind++;
    }
    if (self->failed || self->unseen > 0 || (kind->name && !kind->open)) {
        self->unseen++;
    } else if (!kind->name || self->words || self->depth == DEEPEST ||
               (self->depth == 0) != (kind->open == open_svg)) {
        self->failed = true;
    } else {
        style *own = &self->styles[++self->depth];
        *own = own[-1];
        self->failed = !style_read(own, attributes) || !kind->open(self, own);
    }
}

static void close_element(void *context, const char *name)
{
    reader *self = context;
    (void)name;
    if (self->unseen > 0) {
        self->unseen--;
    } else if (!self->failed) {
        if (self->words) {
            close_text(self, &self->styles[self->depth]);
        }
        self->ended = --self->depth == 0;
    }
}

/* It stops at the last tag, and so does not wait for gnuplot to exit. */
static void parse(reader *self, XML_Parser parser, int drawing)
{
    libraries.XML_SetUserData(parser, self);
    libraries.XML_SetElementHandler(parser, open_element, close_element);
    libraries.XML_SetCharacterDataHandler(parser, take_text);
    char piece[1 << 16];
    for (ssize_t length = 1; length > 0 && !self->ended && !self->failed;) {
        length = read(drawing, piece, sizeof piece);
        if (length < 0 ||
            libraries.XML_Parse(parser, piece, (int)length, length == 0) != XML_STATUS_OK) {
            self->failed = true;
        }
    }
    if (self->words) {
        close_text(self, &self->styles[self->depth]);
    }
}

bool svg_to_png(int drawing, size_t threads, FILE *png)
{
    reader self = {.sheet = canvas_create(), .styles = {initial_style}};
    XML_Parser parser = self.sheet ? libraries.XML_ParserCreate(NULL) : NULL;
    if (parser) {
        parse(&self, parser, drawing);
        libraries.XML_ParserFree(parser);
    }
    const raster *image = self.ended && !self.failed ? canvas_result(self.sheet) : NULL;
    const bool written = image && encode_png(image, threads, png);
    canvas_free(self.sheet);
    return written;
}
