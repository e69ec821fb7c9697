test_that("models survive serialisation, once and again", {
  for (smoother in list("auto", gaussian_rows)) {
    model <- lissom(y ~ log(x), wave(), smoother = smoother)
    for (version in 2:3) {
      copy <- unserialize(serialize(model, NULL, version = version))
      again <- unserialize(serialize(copy, NULL))
      expect_identical(band_of(copy), band_of(model))
      expect_identical(residuals(again), residuals(model))
    }
  }
})

test_that("models go into forked processes and come back", {
  model <- lissom(y ~ x, wave(3000))
  found <- parallel::mclapply(1:2, mc.cores = 2, function(seed) {
    list(band = band_of(model), own = lissom(y ~ x, wave(3000, seed)))
  })
  expect_identical(found[[2]]$band, band_of(model))
  expect_identical(band_of(found[[1]]$own), band_of(model))
})

test_that("a function serves as a smoother", {
  data <- wave()
  model <- lissom(y ~ x, data, w, smoother = gaussian_rows, bandwidth = 0.4)
  gc()
  expect_equal(unname(predict(model, places)),
               drop(gaussian_rows(data$x, places$x, 0.4, data$w) %*% data$y))
  file <- tempfile()
  lissom_save(model, file)
  expect_error(lissom_load(file), "plug-in")
  expect_equal(band_of(lissom_load(file, gaussian_rows)), band_of(model))

  first_input <- function(x, at, h, weights) gaussian_rows(x[, 1], at[, 1], h[1], weights)
  expect_equal(predict(lissom(y ~ x + z, data, w, smoother = first_input, bandwidth = 0.4), places),
               predict(model, places))
})

test_that("a smoother's errors reach the caller as they are", {
  failing <- function(...) stop(errorCondition("no", class = "own_error"))
  expect_error(lissom(y ~ x, wave(), smoother = failing), class = "own_error")
  expect_error(lissom(y ~ x, wave(), smoother = failing, by = site), class = "own_error")
  expect_error(lissom(y ~ x, wave(), smoother = function(...) 1), "numeric matrix")
})

test_that("a long fit can be interrupted", {
  data <- wave(3000)
  finished <- FALSE
  outcome <- tryCatch(interrupt = function(condition) "interrupted", {
    system(sprintf("(sleep 0.3; kill -INT %d)", Sys.getpid()), wait = FALSE)
    lissom(y ~ x + z + w, data, kernel = "matern32", tune = "cv", search = "csa")
    finished <- TRUE
  })
  expect_identical(outcome, "interrupted")
  expect_false(finished)
  expect_identical(nobs(lissom(y ~ x, data)), 3000L)
})

test_that("a terminal shows a bar that Ctrl-C erases, but not while a document is knitted", {
  skip_if(Sys.getenv("LISSOM_CHECKOUT") == "", "LISSOM_CHECKOUT does not name the checkout")
  on_terminal <- function(...) {
    code <- c("d <- data.frame(matrix(runif(12000), ncol = 4))",
              "slow <- function() lissom::lissom(X1 ~ ., d, tune = 'cv', search = 'csa')",
              ...)
    writeLines(code, script <- tempfile())
    system2("python3", c(file.path(Sys.getenv("LISSOM_CHECKOUT"), "tests", "terminal.py"),
                         file.path(R.home("bin"), "Rscript"), script), stdout = TRUE)
  }
  screen <- on_terminal("options(knitr.in.progress = TRUE)", "setTimeLimit(elapsed = 1.5)",
                        "try(slow(), silent = TRUE)", "cat('knitted\\n')",
                        "options(knitr.in.progress = NULL)", "slow()")
  expect_null(attr(screen, "status"))
  expect_identical(screen[1], "knitted")
})

test_that("saving replaces a file of any length, through its link", {
  model <- lissom(y ~ x, wave())
  file <- tempfile()
  link <- tempfile()
  file.symlink(file, link)
  for (before in c(0, 10, 1e6)) {
    writeBin(raw(before), file)
    Sys.chmod(file, "640")
    lissom_save(model, link)
    expect_identical(readBin(file, "raw", 2e6), charToRaw(model$saved))
    expect_identical(format(file.mode(file)), "640")
  }
})

test_that("a failed save is an error, and changes nothing", {
  folder <- tempfile()
  dir.create(folder)
  writeLines("kept", file.path(folder, "old"))
  script <- tempfile()
  writeLines(c(
    "model <- lissom::lissom(dist ~ speed, cars)",
    "for (file in file.path(commandArgs(TRUE), c('old', 'new'))) {",
    "  tryCatch(lissom::lissom_save(model, file), lissom_error = function(e) cat('refused\\n'))",
    "}"
  ), script)
  rscript <- file.path(R.home("bin"), "Rscript")
  limited <- paste("trap '' XFSZ; ulimit -f 1;", rscript, script, folder)
  expect_identical(system(limited, intern = TRUE), rep("refused", 2))
  expect_identical(dir(folder, all.files = TRUE, no.. = TRUE), "old")
  expect_identical(readLines(file.path(folder, "old")), "kept")
})
