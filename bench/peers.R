# The peers in R. Each line of standard input is a request, split by tabs:
#   PEER TASK DATA AT FIT BUDGET
# The answers are an empty line when ready and, after an empty line in return, the median seconds
# from the file and in memory. The fit at the rows of AT goes to FIT as raw doubles.
suppressPackageStartupMessages({
  library(data.table)
  library(KernSmooth)
  library(locfit)
  library(mgcv)
})
setDTthreads(percent = 100)

inputs_of <- function(data) grep("^x", names(data), value = TRUE)

# Bases large enough for every curve in jobs.py. Past three inputs the curves are additive.
splines <- function(data) {
  inputs <- inputs_of(data)
  terms <- switch(min(length(inputs), 4), "s(x1, bs = 'cr', k = 40)", "te(x1, x2, k = 10)",
                  "te(x1, x2, x3, k = 5)", sprintf("s(%s, bs = 'cr')", inputs))
  reformulate(terms, "y")
}

fast_bam <- function(data, formula = splines(data), ...) {
  bam(formula, data = data, discrete = TRUE, ...)
}

# A fixed bandwidth, in standard deviations of each input, tuned by GCV.
tuned_locfit <- function(kern = "gauss", deg = 1) {
  function(data) {
    x <- as.matrix(as.data.frame(data)[inputs_of(data)])
    fit <- function(log_h) {
      locfit.raw(x, data$y, alpha = c(0, exp(log_h)), deg = deg, kern = kern, scale = TRUE,
                 maxk = 2000)
    }
    score <- function(log_h) {
      facts <- fit(log_h)$dp
      -2 * facts[["lk"]] / (nrow(x) - facts[["df1"]])^2
    }
    fit(optimize(score, log(c(0.05, 1.5) * ncol(x)^2), tol = 0.05)$minimum)
  }
}

# Each gives a tuned model.
peers <- list(
  lm = function(data) lm(y ~ x1, data),
  gam = function(data) gam(splines(data), data = data, method = "REML"),
  bam = fast_bam,
  `gam-gcv` = function(data) gam(splines(data), data = data),
  `bam-gcv` = function(data) bam(splines(data), data = data, method = "GCV.Cp"),
  `bam-matern32` = function(data) fast_bam(data, y ~ s(x1, bs = "gp", m = 3, k = 40)),
  `bam-matern52` = function(data) fast_bam(data, y ~ s(x1, bs = "gp", m = 4, k = 40)),
  `bam-scat` = function(data) fast_bam(data, family = scat()),
  `bam-ar1` = function(data) {
    errors <- residuals(fast_bam(data))
    fast_bam(data, rho = cor(errors[-1], errors[-length(errors)]))
  },
  `gam-gaulss` = function(data) {
    gam(list(splines(data), ~ s(x1, bs = "cr")), data = data, family = gaulss())
  },
  locpoly = function(data) locpoly(data$x1, data$y, bandwidth = dpill(data$x1, data$y)),
  `locfit-dpill` = function(data) {
    # Its Gaussian window is 2.5 times narrower than the bandwidth given.
    locfit.raw(data$x1, data$y, alpha = c(0, 2.5 * dpill(data$x1, data$y)), deg = 1, kern = "gauss",
               maxk = 2000)
  },
  locfit = tuned_locfit(),
  `locfit-constant` = tuned_locfit(deg = 0),
  `locfit-cubic` = tuned_locfit(deg = 3),
  `locfit-epan` = tuned_locfit("epan"),
  `locfit-tcub` = tuned_locfit("tcub")
)

# The fit and its standard errors, which locpoly alone does not have.
band <- function(model, at) {
  if (!is.object(model)) return(list(fit = approx(model, xout = at$x1, rule = 2)$y))
  found <- predict(model, if (inherits(model, "locfit")) as.matrix(at) else at, se.fit = TRUE)
  lapply(found[c("fit", "se.fit")], function(values) unname(as.matrix(values))[, 1])
}

now <- function() as.numeric(Sys.time())

# Each gives a function for one run, which passes what is done in memory through `timed`.
tasks <- list(
  fit = function(peer, data_path, at_path) {
    function(timed) {
      data <- fread(data_path, showProgress = FALSE)
      at <- fread(at_path)
      timed({
        groups <- if (is.null(data[["g"]])) list(data) else split(data, by = "g")
        unlist(lapply(groups, function(rows) band(peer(rows), at)$fit), use.names = FALSE)
      })
    }
  },
  plot = function(peer, data_path, at_path) {
    function(timed) {
      data <- fread(data_path, showProgress = FALSE)
      png(tempfile(), width = 1638, height = 1127, res = 252)
      on.exit(dev.off())
      timed(plot(peer(data), residuals = TRUE, shade = TRUE, scheme = 2))
      0
    }
  },
  predict = function(peer, data_path, at_path) {
    model <- peer(fread(data_path, showProgress = FALSE))
    curve <- tempfile()
    function(timed) {
      at <- fread(at_path, showProgress = FALSE)
      found <- timed(band(model, at))
      reach <- qnorm(0.975) * found$se.fit
      fwrite(c(at, found, list(lower = found$fit - reach, upper = found$fit + reach)), curve)
      0
    }
  },
  reload = function(peer, data_path, at_path) {
    model <- peer(fread(data_path, showProgress = FALSE))
    saved <- tempfile()
    at <- fread(at_path)
    function(timed) {
      timed({
        saveRDS(model, saved, compress = FALSE)
        band(readRDS(saved), at)$fit
      })
    }
  }
)

time_once <- function(run) {
  in_memory <- NA
  timed <- function(work) {
    started <- now()
    force(work)
    in_memory <<- now() - started
    work
  }
  started <- now()
  fit <- suppressWarnings(run(timed))
  list(fit = fit, seconds = c(now() - started, in_memory))
}

# A short first run is taken as a warm-up.
serve <- function(run, fit_path, budget) {
  first <- time_once(run)
  runs <- if (first$seconds[1] > 1) rbind(first$seconds)
  while (sum(runs[, 1]) < budget) runs <- rbind(runs, time_once(run)$seconds)
  writeBin(as.double(first$fit), fit_path)
  cat(apply(runs, 2, median), "\n")
}

requests <- file("stdin", "r")
while (length(line <- readLines(requests, 1)) > 0) {
  words <- strsplit(line, "\t")[[1]]
  run <- tasks[[words[2]]](peers[[words[1]]], words[3], words[4])
  gc()
  cat("\n")
  readLines(requests, 1)
  serve(run, words[5], as.numeric(words[6]))
}
