\name{summary.lissom}
\alias{summary.lissom}
\alias{print.lissom}
\alias{print.summary.lissom}
\alias{nobs.lissom}
\alias{sigma.lissom}
\alias{df.residual.lissom}
\title{Describe a Model}
\description{
What was fitted, the noise that was found, and the band. \code{nobs} counts the complete rows with a
weight above 0. \code{sigma} and \code{df.residual} give a value for each group.
}
\usage{
\method{summary}{lissom}(object, ...)
}
\arguments{
\item{object}{A model.}
\item{...}{\link[=lissom_options]{Options} of the band to describe.}
}
\value{
A list that prints as text. It has the fields of the command's JSON summary, such as \code{rows},
\code{smoother}, \code{bandwidth}, \code{df}, \code{sigma}, \code{criterion}, \code{noise} and
\code{tube}. A field that does not apply is left out. With groups, \code{groups} holds one such list
for each.
}
\examples{
summary(lissom(dist ~ speed, data = cars))$noise
}
