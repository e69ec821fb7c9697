test_that("a linear kernel with little penalty gives lm's answers in lm's shapes", {
  data <- wave()
  data$y[3] <- NA
  data$x[8] <- NA
  for (action in list(na.omit, "na.exclude")) {
    line <- lm(y ~ log(x), data, z > 0.1, w, action)
    model <- lissom(y ~ log(x), data, w, z > 0.1, action, kernel = "linear", gamma = 1e8,
                    variance = "constant", correlation = "none", bias = "none")
    for (method in list(fitted, residuals, predict, weights, nobs, sigma, df.residual, formula)) {
      expect_equal(method(model), method(line), tolerance = 1e-5)
    }
    at <- data.frame(x = c(2, NA, 7), row.names = c("a", "b", "c"))
    expect_equal(predict(model, at, se.fit = TRUE, interval = "pointwise", level = 0.9),
                 predict(line, at, se.fit = TRUE, interval = "confidence", level = 0.9),
                 tolerance = 1e-4)
    expect_equal(predict(model, at, se.fit = TRUE, interval = "prediction"),
                 predict(line, at, TRUE, interval = "prediction", weights = 1), tolerance = 1e-4)
  }
  expect_error(lissom(y ~ x, data, na.action = na.fail), "missing values")
})

test_that("formulas are read as R users write them", {
  data <- wave()
  plain <- band_of(lissom(y ~ x, data))
  expect_identical(band_of(lissom(y ~ . - z - w - site, data), places["x"]), plain)
  expect_identical(band_of(with(data, lissom(y ~ x))), plain)
  expect_identical(band_of(update(lissom(z ~ x, data), y ~ .)), plain)
  expect_equal(band_of(lissom(y ~ scale(x), data)), plain, tolerance = 1e-6)
  spaced <- function(table) setNames(table, sub("^x$", "an x", names(table)))
  expect_identical(band_of(lissom(y ~ `an x`, spaced(data)), spaced(places)), plain)
  expect_equal(unname(predict(lissom(y ~ fit, transform(data, fit = x)), list(fit = places$x))),
               unname(plain[, "fit"]))
})

test_that("bad input is an ordinary error that says what to do", {
  data <- wave()
  model <- lissom(y ~ x, data)
  x <- places$x
  expect_error(lissom(y ~ x + site, data), "use by = site", class = "lissom_data_error")
  expect_error(lissom(y ~ poly(x, 2), data), "2 columns")
  expect_error(lissom(y ~ 1, data), "needs an input")
  expect_error(lissom(y ~ x + offset(z), data), "offset")
  expect_error(lissom(y ~ x, data[0, ]), class = "lissom_error")
  expect_error(lissom(y ~ x, data, span = 1), "no option 'span'", class = "lissom_usage_error")
  expect_error(predict(model, places, kernel = "rbf"), "'kernel' shapes the fit")
  expect_error(predict(model, places["z"]), "no column 'x'")
  expect_error(predict(lissom(data$y ~ data$x), data), "no column 'data'")
  expect_error(lissom_load(csv_of(data)), class = "lissom_model_error")
  data$y[c(2, 9)] <- c(NA, Inf)
  expect_error(lissom(y ~ x, data), "^row 9, column 'y'")
})

test_that("dates and instants keep their meaning", {
  data <- transform(wave(), days = round(30 * x))
  start <- as.Date("2024-01-01")
  midnight <- as.POSIXct("2024-01-01", "Asia/Tokyo")
  expected <- band_of(lissom(y ~ days, data, bandwidth = 40), list(days = 100), deriv = 1)
  for (t in list(start + data$days, midnight + 86400 * data$days)) {
    model <- lissom(y ~ t, data, bandwidth = 40)
    for (at in list(start + 100, midnight + 8640000)) {
      expect_equal(band_of(model, list(t = at), deriv = 1), expected, tolerance = 1e-5)
    }
    expect_equal(range(lissom_curve(model)$t), range(t))
    expect_error(predict(model, list(t = 100)), "holds")
  }
  model <- lissom(y ~ t, transform(data, t = .difftime(days, "days")), bandwidth = 40)
  expect_equal(band_of(model, list(t = .difftime(2400, "hours")), deriv = 1), expected)
})

test_that("each group gets the fit that it would get alone", {
  data <- rbind(wave(), transform(wave(1), site = "lone"))
  expect_warning(model <- lissom(y ~ x, data, by = "site"), "'lone'")
  alone <- lissom(y ~ x, data, subset = site == "south")
  expect_equal(band_of(model, cbind(places, site = "south")), band_of(alone))
  expect_equal(residuals(lissom_group(model, "south")), residuals(alone))
  expect_equal(sigma(model)[c("lone", "south")], c(lone = NA, south = sigma(alone)))
  expect_equal(nrow(lissom_curve(model, places)), 6)
  expect_error(predict(model, places), "no column 'site'")
  expect_error(predict(model, cbind(places, site = "east")), "east")
})

test_that("LS-SVM's coefficients give its fit", {
  data <- wave()
  model <- lissom(y ~ x, data, kernel = "rbf", bandwidth = 2, gamma = 10)
  basis <- cbind(1, exp(-outer(places$x, data$x, "-")^2 / (2 * 2^2)))
  expect_equal(drop(basis %*% coef(model)), unname(predict(model, places)), tolerance = 1e-6)
  expect_error(coef(lissom(y ~ x, data)), "lssvm")
  expect_error(coef(lissom(y ~ x, data, by = site, gamma = 10)), class = "lissom_usage_error")
})

test_that("rows, terms and the summary agree with the fit", {
  data <- wave()
  model <- lissom(y ~ x + z, data, additive = TRUE)
  expect_equal(drop(lissom_rows(model, places) %*% data$y), predict(model, places))
  expect_equal(sum(diag(lissom_rows(model))), summary(model)$df, tolerance = 1e-6)
  expect_lt(sd(fitted(model) - rowSums(predict(model, type = "terms"))), 1e-8)
  expect_type(summary(model)$bandwidth, "double")
  expect_output(print(summary(model, level = 0.9)), "90% simultaneous")
  expect_output(print(model), "y against x, z")
  expect_output(print(lissom_options()), "robust_constant = C")
})

test_that("a bare NA is a missing date", {
  model <- lissom(y ~ day, transform(wave(), day = as.Date("2020-01-01") + round(200 * x)))
  expect_true(is.na(predict(model, data.frame(day = NA))))
})
