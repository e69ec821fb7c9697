# The library's summary, as text and as a list.

summary.lissom <- function(object, ...) {
  forms <- ask(object, "summary", band = TRUE, options = band_options(object, list(...)))
  structure(forms$fields, text = forms$text, call = object$call, omitted = object$na.action,
            class = "summary.lissom")
}

print_summary <- function(call, text, omitted) {
  if (!is.null(call)) cat("Call:", deparse(call, nlines = 5), "", sep = "\n")
  cat(text)
  if (!is.null(omitted)) cat("(", naprint(omitted), ")\n", sep = "")
}

print.summary.lissom <- function(x, ...) {
  print_summary(attr(x, "call"), attr(x, "text"), attr(x, "omitted"))
  invisible(x)
}

print.lissom <- function(x, ...) {
  print_summary(x$call, ask(x, "summary")$text, x$na.action)
  invisible(x)
}

# The summary of each group, or of the only fit.
each_summary <- function(fields) fields[["groups"]] %||% list(fields)

# One value from each of several lists, found by a path of names; `absent` gives its type too.
pluck <- function(lists, path, absent = NA_real_) {
  vapply(lists, function(fields) Reduce(`[[`, path, fields) %||% absent, absent)
}

per_fit <- function(object, value) {
  fits <- each_summary(ask(object, "summary")$fields)
  setNames(value(fits), if (!is.null(object$by)) object$groups)
}

nobs.lissom <- function(object, ...) as.integer(ask(object, "summary")$fields$rows)

sigma.lissom <- function(object, ...) per_fit(object, function(fits) pluck(fits, "sigma"))

df.residual.lissom <- function(object, ...) {
  per_fit(object, function(fits) pluck(fits, "rows") - pluck(fits, "df"))
}
