# Plots in base graphics: what to draw, and the panels of curves.

max_overlaid_groups <- 6
max_panels <- 16
max_round_dots <- 5000
curve_colours <- c("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
aside_colour <- "#B2182B"

plot.lissom <- function(x, style = NULL, ...) {
  given <- list(...)
  is_option <- chartr(".", "_", names(given)) %in% lissom_options()$name
  options <- band_options(x, given[is_option])
  graphical <- if (any(is_option)) given[!is_option] else given
  style <- choose_style(x, style)
  scene <- gather_scene(x, options)
  switch(style,
    curve = draw_panels(list(curve_panel(x, scene, options)), scene, graphical),
    terms = draw_panels(term_panels(x, options), scene, graphical),
    slices = draw_panels(slice_panels(x, scene, options), scene, graphical),
    draw_field(x, scene, options, style, graphical)
  )
  invisible(x)
}

choose_style <- function(object, style) {
  inputs <- length(object$inputs)
  styles <- c(
    if (inputs == 1) "curve", if (object$additive) "terms",
    if (inputs == 2 && is.null(object$by)) c("contour", "surface"), if (inputs > 1) "slices"
  )
  if (!is.null(style) && !isTRUE(style %in% styles)) {
    refuse("for this model, 'style' must be one of ", toString(styles))
  }
  style %||% styles[1]
}

# What all panels share: the labels, and the fitted rows unless there are none or a slope is drawn.
gather_scene <- function(object, options) {
  forms <- ask(object, "summary")
  interval <- options[["interval"]] %||% "simultaneous"
  scene <- list(
    caption = trimws(forms$caption), by = object$by, fits = each_summary(forms$fields),
    slope = identical(options[["deriv"]], "1"), label = object$response,
    band = if (interval != "none") {
      sprintf("%g%% %s band", 100 * as.double(options[["level"]] %||% 0.95), interval)
    }
  )
  if (scene$slope) scene$label <- slope_label(object, options, scene$fits)
  if (!is.null(object$model)) {
    view <- rows_view(object)
    rows <- lissom_residuals(object)
    found <- outputs(rows)
    aside <- found[["aside"]] %||% logical(nrow(rows))
    used <- which(found$weight > 0 | aside)
    scene$inputs <- Map(from_input, lapply(view$inputs, `[`, used), object$times, object$classes)
    scene$rows <- list2DF(list(y = view$response[used], aside = aside[used]))
    scene$rows$group <- group_of(object, rows)[used]
  }
  scene
}

slope_label <- function(object, options, fits) {
  along <- options[["along"]] %||% "1"
  input <- match(along, object$inputs, match(along, seq_along(object$inputs), 1))
  fitted_unit <- unlist(lapply(fits, function(fit) fit[["inputs"]][[input]][["time"]]$unit))[1]
  unit <- if (!is.null(fitted_unit)) paste(", per", options[["time-unit"]] %||% fitted_unit)
  paste0("slope of ", object$response, " along ", object$inputs[input], unit)
}

group_of <- function(object, result) {
  if (is.null(object$by)) factor(rep(1, nrow(result))) else result[[1]]
}

# A panel has a `curve` (x, fit, lower, upper, group), perhaps `rows`, and its labels.
new_panel <- function(object, scene, result, input) {
  curve <- list2DF(c(list(x = result[[input + !is.null(object$by)]]), outputs(result)[band_parts]))
  curve$group <- group_of(object, result)
  rows <- if (!scene$slope && !is.null(scene$rows)) cbind(x = scene$inputs[[input]], scene$rows)
  list(curve = curve, rows = rows, xlab = object$inputs[input], ylab = scene$label,
       zero = scene$slope)
}

curve_panel <- function(object, scene, options) {
  options[["grid"]] <- options[["grid"]] %||% "500"
  new_panel(object, scene, curve_at(object, NULL, options), 1)
}

# All on one scale, so that a small term looks small.
term_panels <- function(object, options) {
  terms <- result_frame(object, ask(object, "terms", options = options), term_columns(object))
  panels <- Map(function(first, name) {
    curve <- setNames(terms[first + 0:4], c("x", band_parts))
    curve$group <- group_of(object, terms)
    list(curve = curve, xlab = name, ylab = paste("term of", name), zero = TRUE)
  }, term_columns(object) + !is.null(object$by), object$inputs)
  lapply(panels, c, list(ylim = range(vapply(panels, vertical_range, numeric(2)))))
}

# Along each input, with the others at their means. One call serves all, and calibrates one band.
slice_panels <- function(object, scene, options) {
  steps <- as.integer(options[["grid"]] %||% 200)
  options[["grid"]] <- NULL
  inputs <- seq_along(object$inputs)
  along <- rep(inputs, each = steps)
  fitted <- which(!is.na(pluck(scene$fits, "df")))
  columns <- lapply(inputs, function(j) {
    values <- lapply(scene$fits[fitted], function(fit) {
      axis <- fit[["inputs"]][[j]]
      ifelse(along == j, seq(axis$min, axis$max, length.out = steps), axis$mean)
    })
    unlist(values)
  })
  at <- list(inputs = setNames(columns, object$inputs), times = object$times,
             rows = seq_along(columns[[1]]))
  if (!is.null(object$by)) {
    at$groups <- as_groups(rep(object$groups[fitted], each = length(along)), object$by)
  }
  result <- curve_at(object, at, options)
  lapply(inputs, function(j) new_panel(object, scene, result[along == j, ], j))
}

# Too many groups to tell apart by colour get a panel each.
split_panel <- function(panel, by) {
  lapply(levels(droplevels(panel$curve$group)), function(label) {
    own <- function(table) if (!is.null(table)) droplevels(table[table$group == label, ])
    panel[c("curve", "rows", "main")] <- list(own(panel$curve), own(panel$rows), paste(by, label))
    panel
  })
}

draw_panels <- function(panels, scene, graphical) {
  if (nlevels(panels[[1]]$curve$group) > max_overlaid_groups) {
    panels <- unlist(lapply(panels, split_panel, scene$by), recursive = FALSE)
  }
  several <- length(panels) > 1
  if (several) {
    before <- par(mfrow = rev(n2mfrow(min(length(panels), max_panels))), oma = c(0, 0, 2, 0),
                  mar = c(3.5, 3.5, 2, 1), mgp = c(2.2, 0.7, 0))
    on.exit(par(before))
  }
  for (i in seq_along(panels)) {
    draw_panel(panels[[i]], graphical)
    if ((i - 1) %% max_panels == 0) {
      draw_caption(scene, outer = several)
      draw_key(panels[[i]], scene$by, group_colours(panels[[i]], graphical))
    }
  }
}

draw_caption <- function(scene, outer) {
  text <- paste(c(scene$caption, scene$band), collapse = "; ")
  room <- par(if (outer) "din" else "pin")[1]
  size <- min(0.8, 0.95 * room * par("cex") / strwidth(text, "inches"))
  mtext(text, line = 0.4, outer = outer, cex = size, col = "grey30")
}

# The rows that count are all in view; the band and the rest extend that by at most a third.
vertical_range <- function(panel) {
  curve <- panel$curve
  whole <- range(curve$fit, curve$lower, curve$upper, panel$rows$y, if (panel$zero) 0,
                 finite = TRUE)
  if (is.null(panel$rows)) return(whole)
  most <- extendrange(panel$rows$y[!panel$rows$aside], f = 1 / 3)
  c(max(whole[1], most[1]), min(whole[2], most[2]))
}

group_colours <- function(panel, graphical) {
  rep_len(graphical[["col"]] %||% curve_colours, nlevels(panel$curve$group))
}

draw_panel <- function(panel, graphical) {
  own <- list(x = range(panel$curve$x), y = panel$ylim %||% vertical_range(panel), type = "n",
              xlab = panel$xlab, ylab = panel$ylab, main = panel$main)
  do.call(plot, utils::modifyList(own, graphical[names(graphical) != "col"]), quote = TRUE)
  curves <- split(panel$curve, panel$curve$group)
  colours <- group_colours(panel, graphical)
  if (panel$zero) abline(h = 0, lty = 2, col = "grey50")
  if (!is.null(panel$rows)) {
    draw_rows(panel$rows, if (length(curves) > 1) colours else "grey25")
  }
  for (g in seq_along(curves)) draw_band(curves[[g]], colours[g])
  for (g in seq_along(curves)) {
    lines(curves[[g]]$x, curves[[g]]$fit, col = colours[g], lwd = graphical[["lwd"]] %||% 2)
  }
}

# One polygon for each stretch where the band is available.
draw_band <- function(curve, colour) {
  gap <- !is.finite(curve$lower + curve$upper)
  for (part in split(curve[!gap, ], cumsum(gap)[!gap])) {
    polygon(c(part$x, rev(part$x)), c(part$lower, rev(part$upper)),
            col = adjustcolor(colour, 0.25), border = NA)
  }
}

# Of many rows, one is drawn in each small cell of the page, so that lone rows still show.
visible_rows <- function(x, y, group = 0) {
  if (length(x) <= max_round_dots) return(seq_along(x))
  cells <- 400
  across <- round(cells * grconvertX(as.double(x), to = "npc"))
  up <- round(cells * grconvertY(as.double(y), to = "npc"))
  which(!duplicated(across + (cells + 1) * (up + (cells + 1) * as.integer(group))))
}

draw_rows <- function(rows, colours) {
  kept <- rows[!rows$aside, ]
  many <- nrow(kept) > max_round_dots
  kept <- kept[visible_rows(kept$x, kept$y, kept$group), ]
  points(kept$x, kept$y, pch = 16, cex = if (many) 0.25 else 0.6,
         col = adjustcolor(colours, if (many) 0.2 else 0.5)[kept$group])

  # Rows set aside are crosses, or triangles at the edge if they are off the scale.
  aside <- rows[rows$aside, ]
  edge <- grconvertY(c(0.015, 0.985), "npc")
  side <- findInterval(aside$y, sort(edge)) + 1
  points(aside$x, pmin(pmax(aside$y, min(edge)), max(edge)), pch = c(6, 4, 2)[side], cex = 0.8,
         col = aside_colour)
}

# In the corner that hides the least.
draw_key <- function(panel, by, colours) {
  groups <- if (nlevels(panel$curve$group) > 1) levels(panel$curve$group)
  aside <- any(panel$rows$aside)
  if (is.null(groups) && !aside) return()
  right <- grconvertX(as.double(c(panel$curve$x, panel$rows$x)), to = "npc")
  top <- grconvertY(c(panel$curve$fit, panel$rows$y), to = "npc")
  hidden <- colSums(na.rm = TRUE, cbind(
    topleft = top > 0.7 & right < 0.25, topright = top > 0.7 & right > 0.75,
    bottomleft = top < 0.3 & right < 0.25, bottomright = top < 0.3 & right > 0.75
  ))
  count <- c(length(groups), aside)
  legend(names(which.min(hidden)), c(groups, if (aside) "set aside"), title = if (count[1] > 0) by,
         col = c(colours[seq_along(groups)], aside_colour), lty = rep(c(1, 0), count), lwd = 2,
         pch = rep(c(NA, 4), count), cex = 0.8, inset = 0.03, bg = "#FFFFFFCC", box.col = "grey80")
}
