library(testthat)
library(lissom)

test_check("lissom")
