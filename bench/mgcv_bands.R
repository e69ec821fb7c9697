# Usage: Rscript mgcv_bands.R DATA AT OUT
# DATA and AT hold many samples, told apart by the column `sample`. OUT gets, for each row of AT,
# mgcv's REML fit and the half-width of its 95% simultaneous band, which comes from posterior draws
# with the correction for the choice of smoothness.
suppressPackageStartupMessages({
  library(data.table)
  library(mgcv)
})
set.seed(1)
arguments <- commandArgs(trailingOnly = TRUE)

band <- function(data, at) {
  inputs <- setdiff(names(at), "sample")
  basis <- min(40, nrow(data) %/% 2)
  terms <- switch(min(length(inputs), 3),
    sprintf("s(x1, bs = 'cr', k = %d)", basis),
    "te(x1, x2, k = 8)",
    sprintf("s(%s, bs = 'cr')", inputs)
  )
  model <- if (nrow(data) > 5000) {
    bam(reformulate(terms, "y"), data = data, discrete = TRUE)
  } else {
    gam(reformulate(terms, "y"), data = data, method = "REML")
  }
  covariance <- vcov(model, unconditional = TRUE)
  design <- predict(model, at, type = "lpmatrix")
  se <- sqrt(rowSums(design %*% covariance * design))
  errors <- tcrossprod(design, rmvn(1000, numeric(ncol(design)), covariance)) / se
  critical <- quantile(apply(abs(errors), 2, max), 0.95)
  data.table(fit = drop(design %*% coef(model)), half = critical * se)
}

samples <- lapply(arguments[1:2], function(path) split(fread(path), by = "sample"))
fwrite(rbindlist(Map(band, samples[[1]], samples[[2]])), arguments[3])
