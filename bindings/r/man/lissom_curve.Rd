\name{lissom_curve}
\alias{lissom_curve}
\alias{lissom_terms}
\alias{lissom_residuals}
\alias{lissom_rows}
\alias{coef.lissom}
\title{Curves, Terms, Residuals and Smoother Rows as Tables}
\description{The tables that the \command{lissom} command writes, and the smoother's matrix.}
\usage{
lissom_curve(object, newdata = NULL, ...)
lissom_terms(object, newdata = NULL, ...)
lissom_residuals(object, data = NULL)
lissom_rows(object, newdata = NULL, data = NULL, ...)
\method{coef}{lissom}(object, data = NULL, ...)
}
\arguments{
\item{object}{A model.}
\item{newdata}{The points: by default a grid, or for \code{lissom_rows} the rows of \code{data}.
  Points that lack the column of groups are evaluated in each group in turn.}
\item{data}{Rows with their responses; the fitted ones by default.}
\item{...}{\link[=lissom_options]{Options} of the band, which is simultaneous by default.}
}
\value{
\code{lissom_curve} gives a data frame of the inputs, \code{fit}, \code{se}, \code{lower},
\code{upper} and the flags \code{outside} and \code{unsupported}. \code{lissom_terms} gives each input
of an additive model, followed by those four numbers for its term. \code{lissom_residuals} gives
\code{fit}, \code{residual}, the final \code{weight} and, for a robust model, the flag \code{aside}.
With groups, each starts with the group.

\code{lissom_rows} gives a matrix with a row for each point, whose product with the responses is the
fit. For \code{smoother = "lssvm"}, \code{coef} gives the intercept \eqn{b}, then each row's
\eqn{\alpha}.
}
\examples{
model <- lissom(dist ~ speed, data = cars, smoother = "local-poly")
lissom_curve(model, grid = 5)
sum(diag(lissom_rows(model)))
}
