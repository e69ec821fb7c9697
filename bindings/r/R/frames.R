# From formulas and data to model frames.

# The frame of a call of lissom(), before any missing values are dealt with.
call_frame <- function(call, formula, data, by) {
  call <- call[c(1, match(c("weights", "subset"), names(call), 0))]
  call[[1]] <- quote(stats::model.frame)
  call$formula <- quote(formula)
  call$data <- quote(data)
  call$by <- by
  call["na.action"] <- list(NULL)
  eval(call)
}

# na.omit copies every column even if it drops nothing, so the usual actions are spared then.
without_missing <- function(frame, action) {
  if (is.null(action)) return(frame)
  action <- match.fun(action)
  usual <- identical(action, na.omit) || identical(action, na.exclude) || identical(action, na.pass)
  if (usual && !any(vapply(frame, anyNA, NA))) frame else action(frame)
}

# Which of the frame's columns are inputs. In `y ~ .`, the groups' column is not one.
input_columns <- function(terms, by, additive) {
  if (attr(terms, "response") == 0) refuse("the formula needs a response, as in y ~ x")
  if (!is.null(attr(terms, "offset"))) refuse("subtract the offset from the response instead")
  if (attr(terms, "intercept") == 0) refuse("a smooth curve cannot do without its intercept")
  if (additive && any(attr(terms, "order") > 1)) refuse("an additive model has no interactions")
  factors <- attr(terms, "factors")
  used <- if (length(factors) > 0) which(rowSums(factors) > 0, useNames = FALSE)
  variables <- as.list(attr(terms, "variables"))[-1]
  used <- used[used > 1 & !vapply(variables[used], identical, NA, by)]
  if (length(used) == 0) refuse("the formula needs an input, as in y ~ x")
  unname(used)
}

# Leaves the response and the inputs, so that new data need nothing that the formula took out.
needed_variables <- function(terms, columns) {
  variables <- as.list(attr(terms, "predvars") %||% attr(terms, "variables"))[-1]
  variables[c(1, columns)]
}

fitted_frame <- function(object) {
  check_model(object)
  object$model %||% refuse("a model from lissom_load() has no rows of its own: give the data")
}

# As all.vars, except that the x of d$x is not a variable.
variables_in <- function(expression) {
  if (!is.call(expression)) return(all.vars(expression))
  parts <- if (identical(expression[[1]], quote(`$`))) expression[2] else expression[-1]
  as.character(unlist(lapply(as.list(parts), variables_in)))
}

# A variable that new data lack would be found in the formula's environment, and silently misread.
check_present <- function(object, variables, data) {
  for (variable in variables) {
    needed <- variables_in(variable)
    absent <- !needed %in% names(data)
    lacking <- needed[absent & (all(absent) | needed %in% object$data_names)]
    if (length(lacking) > 0) refuse("the data have no column '", lacking[1], "'", kind = "data")
  }
}

has_columns <- function(data, expression) {
  !is.null(expression) && all(variables_in(expression) %in% names(data))
}

# New data as a frame of the response (if asked), the inputs, then any groups and weights.
new_frame <- function(object, data, response = FALSE) {
  check_model(object)
  if (is.matrix(data)) data <- as.data.frame(data)
  if (!is.list(data)) refuse("the data must be a data frame or a list", kind = "data")
  variables <- if (response) object$variables else object$variables[-1]
  check_present(object, variables, data)
  names(variables) <- c(if (response) object$response, object$inputs)
  if (has_columns(data, object$by_call)) variables[["(by)"]] <- object$by_call
  if (response && has_columns(data, object$weights_call)) {
    variables[["(weights)"]] <- object$weights_call
  }
  columns <- lapply(variables, eval, data, environment(object$terms))
  rows <- if (is.data.frame(data)) attr(data, "row.names") else seq_len(NROW(columns[[1]]))
  if (any(vapply(columns, NROW, 0) != length(rows))) {
    refuse("the variables do not all have a value for each row of the data", kind = "data")
  }
  columns <- lapply(columns, function(column) {
    if (inherits(column, "POSIXlt")) as.POSIXct(column) else column
  })
  structure(columns, class = "data.frame", row.names = rows)
}

# The points of `newdata`, or NULL for the library's grid.
points_view <- function(object, newdata) {
  if (!is.null(newdata)) frame_view(object, new_frame(object, newdata), response = FALSE)
}

# The rows of `data`, or else those that were fitted.
rows_view <- function(object, data = NULL) {
  frame_view(object, if (is.null(data)) fitted_frame(object) else new_frame(object, data, TRUE))
}
