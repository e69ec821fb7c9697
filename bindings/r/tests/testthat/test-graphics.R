test_that("geom_smooth draws each group's weighted band", {
  skip_if_not_installed("ggplot2")
  data <- wave()
  base <- ggplot2::ggplot(data, ggplot2::aes(x, y, weight = w, colour = site))
  drawn <- function(...) {
    layer <- ggplot2::layer_data(base + ggplot2::geom_smooth(method = lissom, formula = y ~ x, ...))
    layer[layer$group == 2, ]
  }
  model <- lissom(y ~ x, data, w, site == "south")
  whole <- drawn(level = 0.9)
  expect_equal(as.matrix(whole[c("y", "ymin", "ymax")]), band_of(model, whole, level = 0.9),
               ignore_attr = TRUE)
  expect_equal(drawn(method.args = list(interval = "pointwise"))$ymin,
               lissom_curve(model, whole, interval = "pointwise")$lower)
  expect_equal(drawn(se = FALSE)$y, whole$y)
})

test_that("broom's tables line up with the data", {
  skip_if_not_installed("broom")
  data <- wave()
  data$y[4] <- NA
  model <- lissom(y ~ x + z, data, na.action = na.exclude, additive = TRUE)
  table <- broom::augment(model, data, se_fit = TRUE, interval = "confidence")
  expect_equal(table$.resid, unname(residuals(model)))
  expect_equal(table$.upper, unname(band_of(model, NULL)[, "upr"]))
  expect_equal(nrow(broom::augment(model)), 119)
  expect_named(broom::augment(model, newdata = places), c("x", "z", ".fitted"))
  expect_equal(broom::glance(model)$nobs, 119)
  expect_equal(broom::tidy(model)$effect, c(TRUE, FALSE))
  grouped <- lissom(y ~ x, data, by = site)
  expect_equal(broom::glance(grouped)$sigma, unname(sigma(grouped)))
  expect_equal(as.character(broom::tidy(grouped)$site), c("north", "south"))
})

test_that("augment finds rows that are in another order", {
  skip_if_not_installed("broom")
  data <- wave()
  backwards <- data[120:1, ]
  expect_aligned <- function(model, table) {
    expect_equal(broom::augment(model, table)$.fitted, unname(predict(model, table)))
  }
  expect_aligned(lissom(y ~ x, data), backwards)
  expect_aligned(lissom(y ~ x, data, subset = order(x)), data)
  expect_aligned(lissom(y ~ x, backwards), data.frame(backwards, row.names = NULL))
})

# The strings on the pages of a plot, which must leave the layout as it found it.
words_drawn <- function(...) {
  file <- tempfile()
  pdf(file, compress = FALSE, useKerning = FALSE)
  expect_silent(plot(...))
  expect_equal(par("mfrow"), c(1, 1))
  dev.off()
  sub(".*?\\((.*)\\) Tj$", "\\1", grep("Tj$", readLines(file), value = TRUE, useBytes = TRUE))
}

test_that("each kind of model has its plot", {
  data <- transform(wave(), day = as.Date("2020-01-01") + round(200 * x))
  expect_drawn <- function(text, ...) expect_match(words_drawn(...), text, all = FALSE)
  both <- lissom(y ~ x + z, data, additive = TRUE)
  expect_drawn("Own title", lissom(y ~ x, data), main = "Own title")
  expect_drawn("per year", lissom(y ~ day, data), deriv = 1, time_unit = "year")
  expect_drawn("south", lissom(y ~ x + z, data, by = site))
  expect_drawn("part 7", lissom(y ~ x, transform(data, part = 1:8), by = part))
  expect_drawn("term of z", both)
  expect_drawn("half-width", both, "contour")
  expect_drawn("half-width", both, "surface")
  expect_drawn("90% pointwise", both, "slices", level = 0.9, interval = "pointwise")
  expect_error(plot(both, "curve"), "terms, contour")
  data$y[5] <- 40
  model <- lissom(y ~ x, data)
  expect_drawn("set aside", model)
  file <- tempfile()
  lissom_save(model, file)
  expect_drawn("simultaneous", lissom_load(file))
})
