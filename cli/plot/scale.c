#include "plot/scale.h"

#include <math.h>

enum { STOPS = 5, BAR_STEPS = 96, LONGEST_BAR = 220 };

static const unsigned stops[][STOPS] = {
    [PALETTE_FIT] = {0xfbeb9a, 0xaedca4, 0x5fbfc0, 0x4590c6, 0x5560ad},
    [PALETTE_BAND] = {0xfde4bf, 0xf9bd85, 0xee9068, 0xd2676c, 0xa04e7c}};

static const char letters[] = ".:-=+*#%@";

static double bar_length(const page *sheet)
{
    return fmin(sheet->panel_width, sheet->format->is_text ? 54 : LONGEST_BAR);
}

scale scale_create(const page *sheet, palette colours, range values)
{
    return (scale){colours, axis_create_across(values, 1.15 * bar_length(sheet) / sheet->letter)};
}

static double share_of(const scale *self, double value)
{
    return fmin(fmax(axis_position(&self->axis, value), 0), 1 - 1e-9);
}

unsigned scale_colour(const scale *self, double value, double strength)
{
    const double along = share_of(self, value) * (STOPS - 1), past = along - floor(along);
    const unsigned *pair = &stops[self->palette][(size_t)along];
    unsigned colour = 0;
    for (unsigned shift = 0; shift < 24; shift += 8) {
        const double part =
            (1 - past) * (pair[0] >> shift & 255U) + past * (pair[1] >> shift & 255U);
        colour |= (unsigned)lround(255 - strength * (255 - part)) << shift;
    }
    return colour;
}

char scale_letter(const scale *self, double value)
{
    return letters[(size_t)(share_of(self, value) * (sizeof letters - 1))];
}

void scale_write_bar(const scale *self, const page *sheet, size_t panel, const char *name)
{
    const bool text = sheet->format->is_text;
    const double length = bar_length(sheet);
    const double left = page_left(sheet, panel) + (text ? 0 : (sheet->panel_width - length) / 2);
    const double y = sheet->top + (text ? 3 : 2) * sheet->line;
    const size_t steps = text ? (size_t)length : BAR_STEPS;
    const range limits = self->axis.limits;

    page_label(sheet, name, text ? left : left + length / 2, y + (text ? 1 : 11),
               text ? "left" : "center " PAGE_INK);
    for (size_t k = 0; k < steps; k++) {
        const double x = left + length * (double)k / (double)steps;
        const double value =
            limits.low + (limits.high - limits.low) * ((double)k + 0.5) / (double)steps;
        if (text) {
            page_label(sheet, (const char[]){scale_letter(self, value), '\0'}, x, y, "left");
        } else { /* Each step runs on under the next, so that no seam shows. */
            page_rectangle(
                sheet, (range){.low = x, .high = fmin(x + 2 * length / BAR_STEPS, left + length)},
                (range){.low = y - 3, .high = y + 3}, scale_colour(self, value, 1));
        }
    }
    for (size_t k = 0; k < self->axis.ticks; k++) {
        const double x = left + length * axis_position(&self->axis, self->axis.value[k]);
        if (!text) {
            page_rectangle(sheet, (range){.low = x - 0.25, .high = x + 0.25},
                           (range){.low = y - 5, .high = y + 3}, 0x333333);
        }
        page_label(sheet, self->axis.label[k], x, y - (text ? 1 : 11),
                   "center font ',8' " PAGE_PALE_INK);
    }
}
