# Options, which go by name to the library's table.

lissom_options <- function() {
  table <- list2DF(.Call(C_option_table))
  table$name <- chartr("-", "_", table$name)
  structure(table, class = c("lissom_options", class(table)))
}

print.lissom_options <- function(x, ...) {
  if (!all(c("name", "values", "help") %in% names(x))) return(NextMethod())
  for (i in seq_len(nrow(x))) {
    writeLines(c(paste(x$name[i], "=", x$values[i]), strwrap(x$help[i], indent = 4, exdent = 4)))
  }
  invisible(x)
}

# Whether each option shapes the fit alone. An unknown name is left for the library to refuse.
shapes_fit <- function(options) {
  table <- .Call(C_option_table)
  names(options) %in% table$name[table$stage == "fit"]
}

# The library's names and texts for a list of R's arguments. NULL stands for the default.
as_options <- function(given) {
  given <- given[!vapply(given, is.null, NA)]
  if (length(given) == 0) return(list())
  if (is.null(names(given)) || !all(nzchar(names(given)))) refuse("every option needs a name")
  names(given) <- chartr("._", "--", names(given))
  twice <- anyDuplicated(names(given))
  if (twice > 0) refuse("option '", names(given)[twice], "' is given twice")
  Map(option_text, given, names(given))
}

option_text <- function(value, name) {
  if (name == "smoother" && is.function(value)) return(as_plugin(value))
  if (is.factor(value)) value <- as.character(value)
  if (is.numeric(value)) value <- number_text(value)
  if (!is.character(value) && !is.logical(value)) {
    refuse("option '", name, "' takes numbers, text, TRUE or FALSE, not a ", class(value)[1])
  }
  paste(value, collapse = ",")
}

# Short where that reads back exactly.
number_text <- function(numbers) {
  numbers <- as.double(numbers)
  short <- sprintf("%.15g", numbers)
  ifelse(is.na(numbers) | suppressWarnings(as.double(short)) == numbers,
         short, sprintf("%.17g", numbers))
}

# The options of a band: those given, then those that the model was fitted with.
band_options <- function(object, given) {
  check_model(object)
  given <- as_options(given)
  late <- names(given)[shapes_fit(given)]
  if (length(late) > 0) refuse("option '", late[1], "' shapes the fit, so it belongs in lissom()")
  kept <- object$options
  if (identical(given[["deriv"]], "0")) kept[["along"]] <- NULL
  if ((given[["interval"]] %||% "simultaneous") != "simultaneous") kept[["tube-terms"]] <- NULL
  kept[names(given)] <- given
  kept
}

# The library lays out points and rows one after another, which is the transpose of R's way.
as_plugin <- function(smoother) {
  rows <- function(x, at, bandwidth, weights) {
    inputs <- length(bandwidth)
    shape <- c(length(at), length(x)) / inputs
    as_points <- function(flat) if (inputs == 1) flat else matrix(flat, ncol = inputs, byrow = TRUE)
    answer <- smoother(as_points(x), as_points(at), bandwidth, weights)
    if (!is.numeric(answer) || !is.matrix(answer) || any(dim(answer) != shape)) {
      refuse("the smoother must return a numeric matrix with a row for each of the ", shape[1],
             " places and a column for each of the ", shape[2], " points")
    }
    as.double(t(unclass(answer)))
  }
  list(name = as.character(attr(smoother, "name") %||% "function"), rows = rows)
}

# The options that reopen a saved model: its smoother, if that is a function or a plug-in's path.
plugin_of <- function(options) {
  smoother <- options[["smoother"]]
  if (is.list(smoother)) return(list(smoother = smoother))
  if (!is.null(smoother) && grepl("/|[.](so|dylib)$", smoother)) {
    list(smoother = normalizePath(smoother, mustWork = FALSE))
  }
}
