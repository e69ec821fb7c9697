#include "plot/png/style.h"

#include "table/decimal.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

const style initial_style = {
    .stroke = NO_COLOUR, .opacity = 1, .fill_opacity = 1, .nib.width = 1, .scale = 1};

ink style_ink(const style *self, unsigned colour, double opacity)
{
    const unsigned own = colour == CURRENT_COLOUR ? self->colour : colour;
    return (ink){own & 0xffffffU, own == NO_COLOUR ? 0 : opacity * self->opacity};
}

static const char *pass_gaps(const char *text)
{
    while (text && (*text == ' ' || *text == ',')) {
        text++;
    }
    return text;
}

const char *style_number(const char *text, double *number)
{
    enum { LONGEST = 24 };
    return text ? pass_gaps(decimal_parse(text, text + strnlen(text, LONGEST), '.', number)) : NULL;
}

/* What follows the word and any gaps; NULL if the text is, or does not start so. */
static const char *after(const char *text, const char *word)
{
    return text && strncmp(text, word, strlen(word)) == 0 ? pass_gaps(text + strlen(word)) : NULL;
}

static bool is_end(const char *text)
{
    return text && *text == '\0';
}

static bool read_number(const char *text, void *number)
{
    return is_end(style_number(text, number));
}

static bool read_share(const char *text, void *share)
{
    return read_number(text, share) && *(double *)share >= 0 && *(double *)share <= 1;
}

static bool read_pair(const char *text, void *pair)
{
    return read_number(style_number(text, pair), (double *)pair + 1);
}

static bool read_text(const char *text, void *kept)
{
    *(const char **)kept = text;
    return true;
}

static bool read_colour(const char *text, void *found)
{
    static const struct {
        const char *name;
        unsigned colour;
    } named[] = {{"none", NO_COLOUR},
                 {"currentColor", CURRENT_COLOUR},
                 {"black", 0},
                 {"white", 0xffffff},
                 {"#FFFFFF", 0xffffff}};
    unsigned *colour = found;
    const char *rest = after(text, "rgb(");
    for (size_t i = 0; !rest && i < sizeof named / sizeof *named; i++) {
        if (strcmp(text, named[i].name) == 0) {
            *colour = named[i].colour;
            return true;
        }
    }
    *colour = 0;
    for (int channel = 0; rest && channel < 3; channel++) {
        char *end = NULL;
        *colour = *colour << 8U | (strtoul(rest, &end, 10) & 255U);
        rest = pass_gaps(end);
    }
    return is_end(after(rest, ")"));
}

static bool read_anchor(const char *text, void *share)
{
    static const char *const names[] = {"start", "middle", "end"};
    for (int i = 0; i < 3; i++) {
        if (strcmp(text, names[i]) == 0) {
            *(double *)share = i / 2.0;
            return true;
        }
    }
    return false;
}

/* gnuplot places text by a move and a turn, and a symbol by a move and a scale. */
static bool read_transform(const char *text, void *whole)
{
    style *self = whole;
    text = after(style_number(style_number(after(text, "translate("), &self->x), &self->y), ")");
    const char *turn = after(text, "rotate("), *scale = after(text, "scale(");
    if (turn || scale) {
        text = after(
            style_number(turn ? turn : scale, turn ? &self->letters.degrees : &self->scale), ")");
    }
    return is_end(text);
}

typedef struct attribute {
    const char *name;
    bool (*read)(const char *text, void *member); /* NULL if it does not change the painting */
    size_t member;
} attribute;

/* Those of a dot come first. */
static const attribute known[] = {
    {"xlink:href", read_text, offsetof(style, link)},
    {"transform", read_transform, 0},
    {"color", read_colour, offsetof(style, colour)},
    {"opacity", read_share, offsetof(style, opacity)},
    {"fill", read_colour, offsetof(style, fill)},
    {"fill-opacity", read_share, offsetof(style, fill_opacity)},
    {"stroke", read_colour, offsetof(style, stroke)},
    {"stroke-width", read_number, offsetof(style, nib.width)},
    {"stroke-dasharray", read_pair, offsetof(style, nib.dash)},
    {"d", read_text, offsetof(style, points)},
    {"points", read_text, offsetof(style, points)},
    {"font-size", read_number, offsetof(style, letters.size)},
    {"text-anchor", read_anchor, offsetof(style, letters.anchor)},
    {"x", read_number, offsetof(style, x)},
    {"y", read_number, offsetof(style, y)},
    {"width", read_number, offsetof(style, width)},
    {"height", read_number, offsetof(style, height)},
    {.name = "stroke-linecap"},
    {.name = "stroke-linejoin"},
    {.name = "shape-rendering"},
    {.name = "font-family"},
    {.name = "preserveAspectRatio"},
    {.name = "class"},
    {.name = "id"},
    {.name = "viewBox"},
    {.name = "xml:space"},
    {.name = "xmlns"},
    {.name = "xmlns:xlink"},
    {0},
};

bool style_read(style *self, const char **attributes)
{
    self->points = self->link = "";
    for (; attributes[0]; attributes += 2) {
        const attribute *own = known;
        while (own->name && strcmp(own->name, attributes[0]) != 0) {
            own++;
        }
        if (!own->name || (own->read && !own->read(attributes[1], (char *)self + own->member))) {
            return false;
        }
    }
    return true;
}
