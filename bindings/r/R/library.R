# Calling the library, and its errors.

run <- function(task, ...) .Call(C_run, task, list(...))

# Runs a task on a model. One that came through a file or from another process is reopened first.
ask <- function(object, task, ...) run(task, handle = handle_of(object), ...)

handle_of <- function(object) {
  check_model(object)
  if (!.Call(C_is_open, object$handle)) {
    run("load", handle = object$handle, bytes = charToRaw(object$saved), options = object$plugin)
  }
  object$handle
}

check_model <- function(object) {
  if (!inherits(object, "lissom")) refuse("'object' must be a model from lissom() or lissom_load()")
}

# In the order of lissom_status.
failure_kinds <- c("usage", "data", "model", "numeric", "memory", "cancelled")

refuse <- function(..., kind = "usage") {
  stop(errorCondition(paste0(...), class = c(sprintf("lissom_%s_error", kind), "lissom_error")))
}

# Called from C. A row goes by its name, which `subset` and `na.action` leave as it was.
raise_failure <- function(cause, status, row, request) {
  rows <- (request[["at"]] %||% request[["data"]])$rows
  refuse(if (!is.na(row)) sprintf("row %s, ", rows[row]), cause, kind = failure_kinds[status])
}

# Called from C. A document or a sink would keep every drawing of the progress bar.
place_of_bar <- function() {
  if (isTRUE(getOption("knitr.in.progress")) || sink.number("message") != 2L) return("none")
  if (interactive() && .Platform$GUI == "RStudio") "console" else "terminal"
}

`%||%` <- function(value, other) if (is.null(value)) other else value # nolint: object_name_linter.
