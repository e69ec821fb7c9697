# Usage: Rscript time_call.R INPUTS DATA AT BUDGET [OPTION VALUE]...
# As time_call.c, through the R package: prints the time of each fit and band on a line.
library(lissom)

arguments <- commandArgs(trailingOnly = TRUE)
if (length(arguments) < 4 || length(arguments) %% 2 != 0) {
  stop("usage: INPUTS DATA AT BUDGET [OPTION VALUE]...")
}

read_columns <- function(path, names) {
  rows <- file.size(path) / 8 / length(names)
  connection <- file(path, "rb")
  on.exit(close(connection))
  list2DF(sapply(names, function(name) readBin(connection, "double", rows), simplify = FALSE))
}

inputs <- paste0("x", seq_len(as.integer(arguments[1])))
data <- read_columns(arguments[2], c(inputs, "y"))
at <- read_columns(arguments[3], inputs)
pairs <- matrix(arguments[-(1:4)], nrow = 2)
options <- setNames(as.list(pairs[2, ]), pairs[1, ])
fit <- as.call(c(quote(lissom), reformulate(inputs, "y"), quote(data), options))

now <- function() as.double(Sys.time())

time_one_run <- function() {
  started <- now()
  lissom_curve(eval(fit), at)
  now() - started
}

deadline <- now() + as.double(arguments[4])
repeat {
  cat(sprintf("%.9f\n", time_one_run()))
  if (now() >= deadline) break
}
