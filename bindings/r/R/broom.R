# Methods for broom's generics. They are registered when that package is loaded.

as_tidy <- function(frame) {
  if (!requireNamespace("tibble", quietly = TRUE)) return(frame)
  tibble::as_tibble(frame, .name_repair = "minimal")
}

with_groups <- function(object, frame, each = 1) {
  if (is.null(object$by)) return(as_tidy(frame))
  groups <- factor(rep(object$groups, each = each), object$groups)
  as_tidy(list2DF(c(setNames(list(groups), object$by), frame)))
}

glance.lissom <- function(x, ...) {
  fits <- each_summary(ask(x, "summary")$fields)
  word <- function(...) pluck(fits, c(...), NA_character_)
  with_groups(x, data.frame(
    smoother = word("smoother"), df = pluck(fits, "df"), sigma = pluck(fits, "sigma"),
    gamma = pluck(fits, "gamma"), criterion = word("criterion", "name"),
    criterion.value = pluck(fits, c("criterion", "value")), variance = word("noise", "variance"),
    correlation = word("noise", "correlation"), robust = word("noise", "robust"),
    df.residual = unname(df.residual(x)), nobs = as.integer(pluck(fits, "rows"))
  ))
}

tidy.lissom <- function(x, conf.level = NULL, ...) {
  fields <- ask(x, "summary", band = x$additive,
                options = band_options(x, list(level = conf.level)))$fields
  inputs <- seq_along(x$inputs)
  rows <- lapply(each_summary(fields), function(fit) {
    terms <- fit[["terms"]] %||% vector("list", length(inputs))
    if (length(inputs) == 1 && !x$additive) {
      terms <- list(list(df = fit[["df"]], effect = fit[["shape"]]$rules_out_flat))
    }
    data.frame(term = x$inputs, bandwidth = (fit[["bandwidth"]] %||% NA_real_)[inputs],
               df = pluck(terms, "df"), effect = pluck(terms, "effect", NA))
  })
  with_groups(x, do.call(rbind, rows), each = length(inputs))
}

# Whether the fitted rows must be found in `table` by name. A table of their number with no names of
# its own, such as a tibble, is in their order unless `subset` has changed that.
needs_matching <- function(object, table) {
  fitted <- row.names(object$model)
  if (nrow(table) != length(fitted) || !is.null(object$call$subset)) return(TRUE)
  .row_names_info(table) > 0 && setequal(row.names(table), fitted)
}

augment.lissom <- function(x, data = NULL, newdata = NULL, se_fit = FALSE, interval = "none",
                           conf.level = NULL, ...) {
  unpadded <- x
  if (!is.null(x$model)) unpadded$model <- structure(x$model, na.action = NULL)
  found <- predict(unpadded, newdata, se.fit = se_fit, interval = interval, level = conf.level, ...)
  fit <- as.matrix(if (se_fit) found$fit else found)
  added <- setNames(as.data.frame(fit), c(".fitted", ".lower", ".upper")[seq_len(ncol(fit))])
  if (se_fit) added$.se.fit <- unname(found$se.fit)
  if (is.null(newdata) || has_columns(newdata, x$variables[[1]])) {
    added$.resid <- outputs(lissom_residuals(x, newdata))$residual
  }

  # Rows of `data` that were not fitted get NA.
  table <- as.data.frame(newdata %||% data %||% structure(x$model, terms = NULL))
  if (is.null(newdata) && !is.null(data) && needs_matching(x, table)) {
    added <- added[match(row.names(table), row.names(x$model)), , drop = FALSE]
  }
  table[names(added)] <- added
  as_tidy(table)
}
