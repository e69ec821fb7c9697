# Making a model: by fitting, from a file, or from one group of another.

lissom <- function(formula, data = NULL, weights, subset, na.action = getOption("na.action"), ...,
                   by = NULL) {
  call <- match.call()
  options <- as_options(list(...))
  by <- substitute(by)
  if (is.character(by)) by <- as.name(by)
  if (is.matrix(data)) data <- as.data.frame(data)
  if (!inherits(formula, "formula") && !is.character(formula)) {
    refuse("the first argument must be a formula, as in lissom(y ~ x, data)")
  }
  frame <- call_frame(call, as.formula(formula, parent.frame()), data, by)
  terms <- attr(frame, "terms")
  columns <- input_columns(terms, by, isTRUE(as.logical(options[["additive"]])))
  frame <- without_missing(frame, na.action)
  inputs <- .subset(frame, columns)
  if (is.null(frame[["(by)"]])) by <- NULL

  object <- list(
    call = call, terms = terms, model = frame, na.action = attr(frame, "na.action"),
    response = names(frame)[1], inputs = names(inputs), times = vapply(inputs, time_kind, 0L),
    classes = lapply(inputs, `[`, 0), by = if (!is.null(by)) variable_name(by), by_call = by,
    weights_call = call$weights, variables = needed_variables(terms, columns),
    data_names = names(data), options = options[!shapes_fit(options)], plugin = plugin_of(options)
  )
  object <- new_model(object, run("fit", data = frame_view(object, frame), options = options))
  warn_of_failures(object)
  object
}

variable_name <- function(variable) {
  if (is.name(variable)) as.character(variable) else deparse(variable, 500, nlines = 1)
}

# Adds what the C code made to what R knows of a model.
new_model <- function(object, made) {
  fields <- c(made$outline, made[c("handle", "saved")])
  object[names(fields)] <- fields
  class(object) <- "lissom"
  object
}

warn_of_failures <- function(object) {
  failed <- which(!is.na(object$failures))
  if (length(failed) == 0) return()
  warning(length(failed), " of ", length(object$groups), " groups could not be fitted; ",
          object$failures[failed[1]], call. = FALSE)
}

lissom_save <- function(object, file) {
  check_model(object)
  if (inherits(file, "connection")) {
    writeLines(object$saved, file, sep = "", useBytes = TRUE)
    return(invisible(object))
  }
  if (!is.character(file) || length(file) != 1 || is.na(file)) refuse("'file' must be one path")
  cause <- .Call(C_write_file, path.expand(file), object$saved)
  if (!is.null(cause)) refuse("cannot write '", file, "': ", cause, kind = "model")
  invisible(object)
}

# The names in the file become symbols, and are never parsed as code.
lissom_load <- function(file, smoother = NULL) {
  if (!is.character(file) || length(file) != 1 || !utils::file_test("-f", file)) {
    refuse("there is no file '", toString(file), "'", kind = "model")
  }
  options <- as_options(list(smoother = smoother))
  made <- run("load", bytes = readBin(file, "raw", file.size(file)), options = options)
  outline <- made$outline
  variables <- lapply(c(outline$response, outline$inputs), as.name)
  inputs <- Reduce(function(left, right) call("+", left, right), variables[-1])
  new_model(list(
    call = NULL, terms = terms(as.formula(call("~", variables[[1]], inputs), baseenv())),
    model = NULL, classes = vector("list", length(outline$inputs)),
    by_call = if (!is.null(outline$by)) as.name(outline$by), variables = variables,
    options = list(), plugin = plugin_of(options)
  ), made)
}

lissom_group <- function(object, group) {
  whole <- handle_of(object)
  index <- match(as_groups(group, object$by)$labels, object$groups)
  if (length(index) != 1 || is.na(index)) refuse("the model has no group '", toString(group), "'")
  made <- run("group", whole = whole, group = index - 1L)

  # The new model calls the same smoother function, which the whole model's handle keeps alive.
  own <- c(unclass(object), list(whole = whole))
  own[c("call", "by_call", "na.action")] <- list(NULL)
  if (!is.null(own$model)) {
    own$model <- own$model[which(as_groups(own$model[["(by)"]], own$by)$numbers == index - 1), ]
    own$model[["(by)"]] <- NULL
  }
  new_model(own, made)
}
