# Usage: Rscript time_call.R TASK INPUTS GROUPS DATA AT BUDGET [OPTION VALUE]...
# As time_call.c, through the R package: prints the time of each run on a line.
library(lissom)

arguments <- commandArgs(trailingOnly = TRUE)
if (length(arguments) < 6 || length(arguments) %% 2 != 0) {
  stop("usage: TASK INPUTS GROUPS DATA AT BUDGET [OPTION VALUE]...")
}

read_columns <- function(path, names) {
  rows <- file.size(path) / 8 / length(names)
  connection <- file(path, "rb")
  on.exit(close(connection))
  list2DF(sapply(names, function(name) readBin(connection, "double", rows), simplify = FALSE))
}

task <- arguments[1]
inputs <- paste0("x", seq_len(as.integer(arguments[2])))
groups <- as.integer(arguments[3])
data <- read_columns(arguments[4], c(inputs, "y"))
at <- read_columns(arguments[5], inputs)
pairs <- matrix(arguments[-(1:6)], nrow = 2)
options <- setNames(as.list(pairs[2, ]), pairs[1, ])
band_options <- options[names(options) == "interval"]
if (groups > 0) {
  data$g <- gl(groups, 1, nrow(data))
  options$by <- "g"
}
fit <- as.call(c(quote(lissom), reformulate(inputs, "y"), quote(data), options))
fitted <- eval(fit)
saved <- tempfile()

now <- function() as.double(Sys.time())

time_one_run <- function() {
  started <- now()
  if (task == "reload") lissom_save(fitted, saved)
  model <- switch(task, fit = eval(fit), predict = fitted, reload = lissom_load(saved))
  do.call(lissom_curve, c(list(model, at), band_options))
  now() - started
}

deadline <- now() + as.double(arguments[6])
repeat {
  cat(sprintf("%.9f\n", time_one_run()))
  if (now() >= deadline) break
}
