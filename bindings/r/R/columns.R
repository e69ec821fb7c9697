# Between R's columns and the library's, which are all doubles.

# The values of lissom_time.
no_time <- 0L
civil_time <- 1L
utc_time <- 2L
time_of_day <- 3L
day_seconds <- 86400

time_kind <- function(column) {
  if (inherits(column, "Date")) return(civil_time)
  if (inherits(column, "POSIXt")) return(utc_time)
  if (inherits(column, "hms")) time_of_day else no_time
}

# Plain doubles are passed on as they are, without a copy.
as_numbers <- function(column, name, hint = NULL) {
  if (NCOL(column) != 1) {
    refuse("'", name, "' has ", NCOL(column), " columns, and must have one", kind = "data")
  }
  if (!is.numeric(column) && !is.logical(column) && !inherits(column, "difftime")) {
    refuse("'", name, "' must be numeric, not ", class(column)[1], hint, kind = "data")
  }
  if (is.double(column) && !is.object(column)) column else as.double(column)
}

zone_of <- function(instants) attr(instants, "tzone")[1] %||% ""

clock_seconds <- function(instants) {
  clock <- as.POSIXlt(instants)
  as.double(as.Date(clock)) * day_seconds + clock$hour * 3600 + clock$min * 60 + clock$sec
}

# An input as the model's kind of time, where it can be; the library refuses any other kind.
# `like` is an empty column of the class that was fitted, or NULL. A bare NA suits any kind.
as_input <- function(column, name, kind, like) {
  if (inherits(column, "Date")) return(as_day(column, kind, like))
  if (inherits(column, "POSIXt")) return(as_instant(column, kind))
  if (inherits(column, "difftime")) return(as_duration(column, name, kind, like))
  if (is.logical(column) && all(is.na(column))) return(list(as_numbers(column, name), kind))
  hint <- sprintf("; for one curve in each of its groups, use by = %s", name)
  list(as_numbers(column, name, if (is.factor(column) || is.character(column)) hint), no_time)
}

as_day <- function(column, kind, like) {
  if (kind != utc_time) return(list(as.double(column) * day_seconds, civil_time))
  list(as.double(as.POSIXct(format(column), zone_of(like), format = "%F")), kind)
}

as_instant <- function(column, kind) {
  if (kind == civil_time) list(clock_seconds(column), kind) else list(as.double(column), utc_time)
}

as_duration <- function(column, name, kind, like) {
  if (kind == time_of_day) return(list(as.double(column, units = "secs"), kind))
  if (!inherits(like, "difftime")) {
    refuse("'", name, "' holds durations, but the model was not fitted to them", kind = "data")
  }
  list(as.double(column, units = units(like)), no_time)
}

from_input <- function(values, kind, like) {
  if (kind == utc_time) return(.POSIXct(values, zone_of(like)))
  if (kind == civil_time) {
    dates <- inherits(like, "Date") || all(values %% day_seconds == 0, na.rm = TRUE)
    return(if (dates) .Date(values / day_seconds) else .POSIXct(values, "UTC"))
  }
  if (inherits(like, "difftime")) return(.difftime(values, units(like), class(like)))
  if (kind == time_of_day) .difftime(values, "secs") else values
}

# A whole number has one label, be it an integer or a double.
as_groups <- function(column, name) {
  if (NCOL(column) != 1) refuse("'by' must be one column", kind = "data")
  values <- sort(unique(column))
  labels <- if (is.numeric(values)) number_text(values) else as.character(values)
  list(name = name, labels = as.character(labels), numbers = match(column, values) - 1)
}

# What the C code takes as data or points. `inputs` is a list of columns in the model's order.
view_of <- function(object, inputs, rows, by = NULL) {
  converted <- Map(as_input, inputs, object$inputs, object$times, object$classes)
  list(
    inputs = setNames(lapply(converted, `[[`, 1), object$inputs),
    times = vapply(converted, `[[`, 0L, 2),
    groups = if (!is.null(by)) as_groups(by, object$by),
    rows = rows
  )
}

# The view of a frame, whose columns go by the model's names.
frame_view <- function(object, frame, response = TRUE) {
  columns <- unclass(frame)
  view <- view_of(object, columns[object$inputs], attr(frame, "row.names"), columns[["(by)"]])
  if (response) {
    view$response <- as_numbers(columns[[1]], object$response)
    view$response_name <- object$response
    weights <- columns[["(weights)"]]
    if (!is.null(weights)) view$weights <- as_numbers(weights, "weights")
  }
  view
}

# A result as a data frame. The model's inputs are the columns `inputs`, not counting the group's.
result_frame <- function(object, columns, inputs = integer(), flags = character()) {
  grouped <- !is.null(object$by)
  inputs <- inputs + grouped
  columns[inputs] <- Map(from_input, columns[inputs], object$times[seq_along(inputs)],
                         object$classes[seq_along(inputs)])
  is_flag <- names(columns) %in% flags & seq_along(columns) > max(inputs, grouped)
  columns[is_flag] <- lapply(columns[is_flag], as.logical)
  if (grouped) columns[[1]] <- factor(object$groups[columns[[1]] + 1], object$groups)
  list2DF(columns)
}

# A result's own columns by name, even if an input or the groups have the same name.
outputs <- function(columns) rev(as.list(columns))
