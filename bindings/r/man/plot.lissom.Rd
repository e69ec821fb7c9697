\name{plot.lissom}
\alias{plot.lissom}
\title{Plot a Model}
\description{
Draws the data, the curve and its band. Rows that a robust fit sets aside are crosses, or triangles at
the edge if they are off the scale. Up to six groups share a panel, and more get one each.
}
\usage{
\method{plot}{lissom}(x, style = NULL, ...)
}
\arguments{
\item{x}{A model.}
\item{style}{By default the first that applies of \code{"curve"} (one input), \code{"terms"} (an
  additive model), \code{"contour"} and \code{"surface"} (two inputs, no groups), and \code{"slices"}
  (along each input, with the others at their means).}
\item{...}{\link[=lissom_options]{Options} of the band, such as \code{deriv = 1}, and graphical
  parameters, such as \code{main}, \code{xlim} and \code{col}.}
}
\value{The model, invisibly.}
\examples{
plot(lissom(dist ~ speed, data = cars), main = "Stopping distance")
}
