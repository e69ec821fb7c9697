\name{predict.lissom}
\alias{predict.lissom}
\alias{fitted.lissom}
\alias{residuals.lissom}
\alias{weights.lissom}
\title{Predictions, Bands and Residuals}
\description{Evaluates a model, in the shapes of \code{\link{predict.lm}}.}
\usage{
\method{predict}{lissom}(object, newdata = NULL, se.fit = FALSE,
        interval = c("none", "confidence", "simultaneous", "pointwise", "prediction"),
        level = NULL, type = c("response", "terms"), na.action = na.pass, ...)
\method{fitted}{lissom}(object, ...)
\method{residuals}{lissom}(object, type = "response", ...)
\method{weights}{lissom}(object, type = c("prior", "working"), ...)
}
\arguments{
\item{object}{A model.}
\item{newdata}{The points, with their groups if the model has any; the fitted rows by default.}
\item{se.fit}{Whether to give standard errors.}
\item{interval}{A band that holds the whole curve at once (\code{"simultaneous"}), each point on its
  own (\code{"pointwise"}), or a new row of weight 1 (\code{"prediction"}). \code{"confidence"} is
  simultaneous, unless the model was fitted with \code{interval = "pointwise"}.}
\item{level}{The band's level; 0.95 unless the model was fitted with another.}
\item{type}{\code{"terms"} gives the centred terms of an additive model. The \code{"working"} weights
  are those left after any robust reweighting.}
\item{na.action}{What to do with missing values in \code{newdata}; by default they give \code{NA}.}
\item{...}{For \code{predict}, further \link[=lissom_options]{options} of the band, such as
  \code{deriv = 1} for the slope.}
}
\value{
A vector, or with an interval a matrix with the columns \code{fit}, \code{lwr} and \code{upr}. With
\code{se.fit}, a list of that as \code{fit}, \code{se.fit}, \code{df} and \code{residual.scale}.
Terms come as a matrix with a column each, and their bands as a list of such matrices.
}
\examples{
model <- lissom(dist ~ speed, data = cars)
predict(model, data.frame(speed = 15), interval = "prediction", level = 0.9)
predict(model, data.frame(speed = 15), interval = "simultaneous", deriv = 1)
}
