\name{augment.lissom}
\alias{augment.lissom}
\alias{glance.lissom}
\alias{tidy.lissom}
\title{Tidy Tables of a Model}
\description{Methods for the generics of \pkg{broom}.}
\usage{
\method{augment}{lissom}(x, data = NULL, newdata = NULL, se_fit = FALSE, interval = "none",
        conf.level = NULL, ...)
\method{glance}{lissom}(x, ...)
\method{tidy}{lissom}(x, conf.level = NULL, ...)
}
\arguments{
\item{x}{A model.}
\item{data}{The table that was fitted; the model frame by default. Rows left out get \code{NA}.}
\item{newdata}{Other rows to evaluate.}
\item{se_fit, interval, conf.level}{As \code{se.fit}, \code{interval} and \code{level} of
  \code{\link{predict.lissom}}.}
\item{...}{For \code{augment}, further options of the band.}
}
\value{
\code{augment} adds \code{.fitted}, \code{.resid} if the response is there, and if asked
\code{.lower}, \code{.upper} and \code{.se.fit}. \code{glance} gives a row for each fit. \code{tidy}
gives a row for each input: its \code{bandwidth}, its \code{df}, and as \code{effect} whether its band
rules out a flat curve, each \code{NA} if the model has no such thing.
}
\examples{
if (requireNamespace("generics")) generics::glance(lissom(dist ~ speed, data = cars))
}
