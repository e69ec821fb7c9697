# Usage: Rscript peers.R PEER DATA AT [BUDGET]
# Prints the peer's fit at the rows of AT. Given BUDGET, it repeats the job for that many seconds
# instead and prints the median times as JSON; starting R and loading packages are left out.
suppressPackageStartupMessages({
  library(data.table)
  library(KernSmooth)
  library(mgcv)
})
setDTthreads(percent = 100)

# Bases large enough for every curve in jobs.py. Past two inputs the curves are additive.
spline_formula <- function(at) {
  if (ncol(at) > 2) return(reformulate(sprintf("s(%s, bs = 'cr')", names(at)), "y"))
  if (ncol(at) == 1) y ~ s(x1, bs = "cr", k = 40) else y ~ te(x1, x2, k = 10)
}

predict_with_errors <- function(model, at) predict(model, at, se.fit = TRUE)$fit

peers <- list(
  locpoly = function(data, at) {
    curve <- locpoly(data$x1, data$y, bandwidth = dpill(data$x1, data$y))
    approx(curve$x, curve$y, at$x1, rule = 2)$y
  },
  gam = function(data, at) {
    predict_with_errors(gam(spline_formula(at), data = data, method = "REML"), at)
  },
  bam = function(data, at) {
    predict_with_errors(bam(spline_formula(at), data = data, discrete = TRUE), at)
  }
)

now <- function() as.numeric(Sys.time())

run_once <- function(peer, data_path, at_path) {
  started <- now()
  data <- fread(data_path, showProgress = FALSE)
  at <- fread(at_path)
  loaded <- now()
  fit <- peer(data, at)
  finished <- now()
  list(fit = fit, seconds = c(from_file = finished - started, in_memory = finished - loaded))
}

arguments <- commandArgs(trailingOnly = TRUE)
run <- function() run_once(peers[[arguments[1]]], arguments[2], arguments[3])

# When timing, this first run is the warm-up.
fit <- run()$fit
if (length(arguments) == 3) {
  cat(sprintf("%.17g\n", fit), sep = "")
} else {
  runs <- rbind(run()$seconds)
  while (sum(runs[, "from_file"]) < as.numeric(arguments[4])) runs <- rbind(runs, run()$seconds)
  medians <- apply(runs, 2, median)
  cat(sprintf('{"from_file": %g, "in_memory": %g}\n', medians["from_file"], medians["in_memory"]))
}
