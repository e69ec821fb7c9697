/*
 * The libraries that paint and compress a PNG. Loading them takes longer than a small fit, so they
 * are not linked but opened on demand. Call `libraries.NAME` for NAME.
 */
#ifndef LISSOM_CLI_PLOT_PNG_LIBRARIES_H
#define LISSOM_CLI_PLOT_PNG_LIBRARIES_H

#include <expat.h>
#include <isa-l/igzip_lib.h>
#include <pango/pangocairo.h>
#include <stdbool.h>

#define ISAL_FUNCTIONS(F) F(isal_adler32) F(isal_deflate_stateless) F(isal_deflate_stateless_init)

#define EXPAT_FUNCTIONS(F)                                                                         \
    F(XML_Parse)                                                                                   \
    F(XML_ParserCreate)                                                                            \
    F(XML_ParserFree)                                                                              \
    F(XML_SetCharacterDataHandler)                                                                 \
    F(XML_SetElementHandler)                                                                       \
    F(XML_SetUserData)

/* With those of cairo and GLib, which Pango brings. */
#define PANGO_FUNCTIONS(F)                                                                         \
    F(cairo_arc)                                                                                   \
    F(cairo_close_path)                                                                            \
    F(cairo_create)                                                                                \
    F(cairo_destroy)                                                                               \
    F(cairo_fill)                                                                                  \
    F(cairo_fill_preserve)                                                                         \
    F(cairo_font_options_create)                                                                   \
    F(cairo_font_options_destroy)                                                                  \
    F(cairo_font_options_set_antialias)                                                            \
    F(cairo_font_options_set_hint_metrics)                                                         \
    F(cairo_font_options_set_hint_style)                                                           \
    F(cairo_format_stride_for_width)                                                               \
    F(cairo_get_source)                                                                            \
    F(cairo_image_surface_create)                                                                  \
    F(cairo_image_surface_create_for_data)                                                         \
    F(cairo_image_surface_create_from_png_stream)                                                  \
    F(cairo_image_surface_get_height)                                                              \
    F(cairo_image_surface_get_width)                                                               \
    F(cairo_line_to)                                                                               \
    F(cairo_move_to)                                                                               \
    F(cairo_new_path)                                                                              \
    F(cairo_pattern_set_extend)                                                                    \
    F(cairo_pattern_set_filter)                                                                    \
    F(cairo_rectangle)                                                                             \
    F(cairo_restore)                                                                               \
    F(cairo_rotate)                                                                                \
    F(cairo_save)                                                                                  \
    F(cairo_scale)                                                                                 \
    F(cairo_set_dash)                                                                              \
    F(cairo_set_line_cap)                                                                          \
    F(cairo_set_line_join)                                                                         \
    F(cairo_set_line_width)                                                                        \
    F(cairo_set_source_rgba)                                                                       \
    F(cairo_set_source_surface)                                                                    \
    F(cairo_status)                                                                                \
    F(cairo_stroke)                                                                                \
    F(cairo_surface_destroy)                                                                       \
    F(cairo_translate)                                                                             \
    F(g_base64_decode)                                                                             \
    F(g_free)                                                                                      \
    F(g_object_unref)                                                                              \
    F(pango_cairo_context_set_font_options)                                                        \
    F(pango_cairo_create_layout)                                                                   \
    F(pango_cairo_show_layout)                                                                     \
    F(pango_context_set_language)                                                                  \
    F(pango_font_description_free)                                                                 \
    F(pango_font_description_from_string)                                                          \
    F(pango_font_description_set_absolute_size)                                                    \
    F(pango_language_from_string)                                                                  \
    F(pango_layout_get_baseline)                                                                   \
    F(pango_layout_get_context)                                                                    \
    F(pango_layout_get_size)                                                                       \
    F(pango_layout_set_font_description)                                                           \
    F(pango_layout_set_text)

#define LIBRARY_MEMBER(name) __typeof__(name) *(name);

typedef struct library_functions {
    ISAL_FUNCTIONS(LIBRARY_MEMBER)
    EXPAT_FUNCTIONS(LIBRARY_MEMBER)
    PANGO_FUNCTIONS(LIBRARY_MEMBER)
} library_functions;

extern library_functions libraries;

/* False if any is missing. They stay open, since GLib cannot be unloaded. */
bool libraries_open(void);

#endif
