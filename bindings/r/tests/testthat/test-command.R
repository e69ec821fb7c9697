test_that("curves, slopes and terms are the command's", {
  data <- wave()
  file <- csv_of(data)
  expect_same_band(lissom_curve(lissom(y ~ x, data)), command("fit", file, "-x x -y y --curve -"))
  expect_same_band(
    lissom_curve(lissom(y ~ x, data, w, smoother = "local-poly", degree = 2), deriv = 1),
    command("fit", file, "-x x -y y -w w --smoother local-poly --degree 2 --deriv 1 --curve -")
  )
  expect_equal(lissom_terms(lissom(y ~ x + z, data, additive = TRUE)),
               command("fit", file, "-x x,z -y y --additive --terms -"), tolerance = 1e-6)
})

test_that("saved models pass both ways, with groups and dates", {
  data <- transform(wave(), day = as.Date("2024-01-01") + round(30 * x))
  at <- data[1:6, c("site", "day")]
  file <- tempfile()
  expected <- command("fit", csv_of(data), "-x day -y y --by site --at", csv_of(at), "--curve -",
                      "--save", file)
  expect_same_band(lissom_curve(lissom_load(file), at), expected)
  lissom_save(lissom(y ~ day, data, by = site), file)
  expect_same_band(command("predict", file, "--at", csv_of(at), "--curve -"), expected)
})

test_that("the examples of the README and the docs run", {
  checkout <- Sys.getenv("LISSOM_CHECKOUT")
  skip_if(checkout == "", "LISSOM_CHECKOUT does not name the checkout")
  before <- setwd(tempdir())
  on.exit(setwd(before))
  pdf(NULL)
  on.exit(dev.off(), add = TRUE)
  for (page in file.path(checkout, c("README.md", "docs/r.md"))) {
    text <- paste(readLines(page), collapse = "\n")
    code <- regmatches(text, gregexpr("(?s)```r\n\\K.*?(?=```)", text, perl = TRUE))[[1]]
    shown <- capture.output(suppressMessages(
      source(exprs = parse(text = code), local = new.env(), print.eval = TRUE)
    ))
    expect_match(shown, "lwr", all = FALSE)
  }
})
