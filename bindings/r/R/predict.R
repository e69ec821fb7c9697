# Curves, bands, terms, residuals and the smoother's rows.

lissom_curve <- function(object, newdata = NULL, ...) {
  curve_at(object, points_view(object, newdata), band_options(object, list(...)))
}

curve_at <- function(object, at, options) {
  result_frame(object, ask(object, "curve", at = at, options = options), seq_along(object$inputs),
               c("outside", "unsupported"))
}

# Each input is followed by its fit, se, lower and upper.
term_columns <- function(object) 5 * seq_along(object$inputs) - 4

lissom_terms <- function(object, newdata = NULL, ...) {
  columns <- ask(object, "terms", at = points_view(object, newdata),
                 options = band_options(object, list(...)))
  result_frame(object, columns, term_columns(object))
}

lissom_residuals <- function(object, data = NULL) {
  view <- rows_view(object, data)
  columns <- ask(object, "residuals", data = view, options = object$options)
  structure(result_frame(object, columns, flags = "aside"), row.names = view$rows)
}

lissom_rows <- function(object, newdata = NULL, data = NULL, ...) {
  view <- rows_view(object, data)
  at <- points_view(object, newdata)
  rows <- t(ask(object, "rows", data = view, at = at, options = band_options(object, list(...))))
  dimnames(rows) <- list((at %||% view)$rows, view$rows)
  rows
}

predict.lissom <- function(object, newdata = NULL, se.fit = FALSE,
                           interval = c("none", "confidence", "simultaneous", "pointwise",
                                        "prediction"),
                           level = NULL, type = c("response", "terms"), na.action = na.pass, ...) {
  interval <- match.arg(interval)
  evaluate <- if (match.arg(type) == "terms") predict_terms else predict_curve
  frame <- if (is.null(newdata)) {
    fitted_frame(object)
  } else {
    without_missing(new_frame(object, newdata), na.action)
  }
  at <- frame_view(object, frame, response = FALSE)
  if (!is.null(object$by) && is.null(at$groups)) {
    refuse("the data have no column '", object$by, "'; lissom_curve() takes each group in turn",
           kind = "data")
  }
  band <- function(interval) {
    options <- band_options(object, list(interval = interval, level = level, ...))
    lapply(evaluate(object, at, options), napredict, omit = attr(frame, "na.action"))
  }
  as_prediction(object, band, interval, se.fit)
}

# The shapes of predict.lm. `band` gives the fit, se, lower and upper for a kind of interval.
as_prediction <- function(object, band, interval, se.fit) {
  found <- band(switch(interval,
    none = if (se.fit) "pointwise" else "none",
    confidence = confidence_band(object),
    interval
  ))
  value <- list(fit = found$fit)
  if (interval != "none" && is.matrix(found$fit)) {
    value[c("lwr", "upr")] <- found[c("lower", "upper")]
  } else if (interval != "none") {
    value$fit <- cbind(fit = found$fit, lwr = found$lower, upr = found$upper)
  }
  if (!se.fit) return(if (length(value) == 1) value$fit else value)

  # The library's standard error for a new row takes in the noise, and predict.lm's does not.
  se <- if (interval == "prediction") band("pointwise")$se else found$se
  c(value, list(se.fit = se, df = df.residual(object), residual.scale = sigma(object)))
}

confidence_band <- function(object) {
  if (identical(tolower(object$options[["interval"]]), "pointwise")) "pointwise" else "simultaneous"
}

band_parts <- c(fit = "fit", se = "se", lower = "lower", upper = "upper")

predict_curve <- function(object, at, options) {
  lapply(outputs(ask(object, "curve", at = at, options = options))[band_parts], setNames, at$rows)
}

predict_terms <- function(object, at, options) {
  columns <- ask(object, "terms", at = at, options = options)
  inputs <- term_columns(object) + !is.null(object$by)
  lapply(setNames(seq_along(band_parts), band_parts), function(part) {
    matrix(unlist(columns[inputs + part], use.names = FALSE), ncol = length(inputs),
           dimnames = list(at$rows, object$inputs))
  })
}

# A column of the residuals, padded as `na.action` asks.
per_row <- function(object, column) {
  rows <- lissom_residuals(object)
  naresid(object$na.action, setNames(outputs(rows)[[column]], attr(rows, "row.names")))
}

fitted.lissom <- function(object, ...) per_row(object, "fit")

residuals.lissom <- function(object, type = "response", ...) {
  match.arg(type)
  per_row(object, "residual")
}

weights.lissom <- function(object, type = c("prior", "working"), ...) {
  if (match.arg(type) == "working") return(per_row(object, "weight"))
  prior <- model.weights(fitted_frame(object))
  if (!is.null(prior)) naresid(object$na.action, prior)
}

coef.lissom <- function(object, data = NULL, ...) {
  view <- rows_view(object, data)
  setNames(ask(object, "dual", data = view, options = object$options), c("(Intercept)", view$rows))
}

model.frame.lissom <- function(formula, ...) fitted_frame(formula)

formula.lissom <- function(x, ...) formula(x$terms)
