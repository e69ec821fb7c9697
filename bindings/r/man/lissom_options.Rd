\name{lissom_options}
\alias{lissom_options}
\alias{print.lissom_options}
\title{The Options of a Fit and Its Band}
\description{
Lists every option with its values, meaning and default. A dot may stand for an underscore in a name.
Several values go in a vector, and \code{NULL} means the default.
}
\usage{
lissom_options()
}
\value{
A data frame of \code{name}, \code{values}, \code{stage} and \code{help}. \code{\link{lissom}} takes
all of them. Functions that evaluate a model take those whose stage is \code{"band"} or \code{"both"}.
}
\examples{
lissom_options()
}
