wave <- function(rows = 120, seed = 1) {
  set.seed(seed)
  x <- runif(rows, 1, 10)
  data.frame(x = x, z = runif(rows), y = sin(x) + rnorm(rows, sd = 0.2), w = runif(rows, 0.5, 2),
             site = rep_len(c("north", "south"), rows))
}

places <- data.frame(x = c(2, 5.5, 9), z = 0.5)

band_of <- function(model, at = places, ...) predict(model, at, interval = "simultaneous", ...)

gaussian_rows <- function(x, at, bandwidth, weights) {
  kernel <- exp(-outer(at, x, "-")^2 / (2 * bandwidth^2)) * rep(weights, each = length(at))
  kernel / rowSums(kernel)
}

csv_of <- function(data) {
  path <- tempfile(fileext = ".csv")
  write.csv(data, path, row.names = FALSE)
  path
}

# The table that the command writes to standard output.
command <- function(...) {
  skip_if(Sys.getenv("LISSOM") == "", "LISSOM does not name the command")
  read.csv(text = system2(Sys.getenv("LISSOM"), c(...), stdout = TRUE, stderr = FALSE))
}

expect_same_band <- function(actual, expected) {
  parts <- c("fit", "se", "lower", "upper")
  expect_equal(as.list(actual[parts]), as.list(expected[parts]), tolerance = 1e-6)
}
