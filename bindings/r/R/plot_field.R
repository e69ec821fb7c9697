# Plots of two inputs: maps of the fit and of its band's half-width, or a surface.

max_field_rows <- 1000

draw_field <- function(object, scene, options, style, graphical) {
  options[["grid"]] <- options[["grid"]] %||% if (style == "surface") "41" else "81"
  result <- curve_at(object, NULL, options)
  found <- outputs(result)
  axes <- lapply(result[1:2], unique)
  on_grid <- function(values) matrix(values, length(axes[[1]]))
  field <- list(x = axes[[1]], y = axes[[2]], xlab = object$inputs[1], ylab = object$inputs[2])
  fit <- on_grid(found$fit)
  half_width <- on_grid((found$upper - found$lower) / 2)
  if (style == "surface") return(draw_surface(field, fit, half_width, scene, graphical))

  before <- par(mfrow = c(1, 1 + !is.null(scene$band)), oma = c(0, 0, 2, 0),
                mar = c(3.5, 3.5, 2, 1), mgp = c(2.2, 0.7, 0))
  on.exit(par(before))
  draw_map(field, fit, scene$label, hcl.colors(64), scene, graphical)
  if (!is.null(scene$band)) {
    draw_map(field, half_width, "half-width of the band", width_colours(), scene, graphical)
  }
  draw_caption(scene, outer = TRUE)
}

width_colours <- function() hcl.colors(64, "YlOrBr", rev = TRUE)[1:48]

# The rows to draw, spread evenly over the table.
some_rows <- function(scene) {
  count <- NROW(scene$rows)
  round(seq(1, count, length.out = min(count, max_field_rows)))
}

draw_map <- function(field, values, title, colours, scene, graphical) {
  own <- c(field, list(z = values, main = title, col = adjustcolor(colours, offset = pale),
                       font.main = 1, cex.main = 1))
  do.call(image, utils::modifyList(own, graphical), quote = TRUE)
  rows <- some_rows(scene)
  if (length(rows) > 0) {
    aside <- scene$rows$aside[rows]
    points(scene$inputs[[1]][rows], scene$inputs[[2]][rows], pch = ifelse(aside, 4, 16),
           cex = ifelse(aside, 0.8, 0.35), col = ifelse(aside, aside_colour, "#00000060"))
  }
  contour(as.double(field$x), as.double(field$y), values, add = TRUE, labcex = 0.75)
  box()
}

# Lightens a map, so that black contours show on all of it.
pale <- c(0.15, 0.15, 0.15, 0)

# The colour is the band's half-width.
draw_surface <- function(field, fit, half_width, scene, graphical) {
  facets <- half_width[-1, -1]
  banded <- any(is.finite(facets))
  colours <- width_colours()
  field[c("x", "y")] <- lapply(field[c("x", "y")], as.double)
  own <- c(field, list(
    z = fit, zlab = paste0("\n", scene$label), theta = -35, phi = 25,
    ticktype = "detailed", cex.axis = 0.7,
    col = if (banded) colours[cut(facets, length(colours))] else "white", border = "#00000040"
  ))
  do.call(persp, utils::modifyList(own, graphical), quote = TRUE)
  if (banded) {
    legend("topright", format(range(facets, finite = TRUE), digits = 2), title = "half-width",
           fill = colours[c(1, length(colours))], cex = 0.8, bty = "n", xpd = TRUE)
  }
  draw_caption(scene, outer = FALSE)
}
