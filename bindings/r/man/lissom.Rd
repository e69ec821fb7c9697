\name{lissom}
\alias{lissom}
\title{Fit a Smooth Curve with an Honest Band}
\description{
Fits a curve or surface with nothing to tune. By default it finds for itself whether the noise
varies, is correlated or has outliers.
}
\usage{
lissom(formula, data = NULL, weights, subset, na.action = getOption("na.action"), ...,
       by = NULL)
}
\arguments{
\item{formula}{The response and the inputs, such as \code{y ~ x} or \code{log(y) ~ sqrt(a) + b}.
  Several inputs are smoothed jointly, unless \code{additive = TRUE}. Inputs are numbers, dates
  (\code{Date}), instants (\code{POSIXct}), times of day (\code{hms}) or durations. A factor belongs
  in \code{by}.}
\item{data}{A data frame, list or environment that holds the variables.}
\item{weights}{Precisions: a row's noise variance is \eqn{\sigma^2 / w}.}
\item{subset, na.action}{As for \code{\link{lm}}.}
\item{...}{Options by name, such as \code{smoother}, \code{kernel}, \code{bandwidth},
  \code{additive} and \code{robust}; \code{\link{lissom_options}()} lists them all. Options of the
  band, such as \code{level}, become the model's defaults.}
\item{by}{A variable, found as \code{weights} is, or its name in quotes. Each of its groups gets a
  fit of its own. A group that fails gives a warning and does not stop the others.}
}
\value{
A model of class \code{"lissom"}. It survives \code{\link{saveRDS}} and passes between processes.
}
\section{A smoother of your own}{
\code{smoother} may be a \code{function(x, at, bandwidth, weights)}. It returns a matrix with a row
for each place of \code{at} and a column for each point of \code{x}, whose product with the responses
is the fit. \code{x} and \code{at} are vectors for one input and matrices for several, with times in
seconds. Rows at one \code{x} come as one point with the sum of their weights. \code{NA} marks a place
that the data do not support. The function's attribute \code{name}, if any, names it in summaries and
saved models.
}
\section{Errors}{
Errors have the class \code{lissom_error}, and one of \code{lissom_usage_error},
\code{lissom_data_error}, \code{lissom_model_error}, \code{lissom_numeric_error} and
\code{lissom_memory_error}.
}
\seealso{\code{\link{predict.lissom}}, \code{\link{summary.lissom}}, \code{\link{plot.lissom}},
\code{\link{lissom_curve}}, \code{\link{lissom_save}}, \code{\link{augment.lissom}}}
\examples{
model <- lissom(dist ~ speed, data = cars)
summary(model)
predict(model, data.frame(speed = c(10, 20)), interval = "simultaneous")

lissom(uptake ~ log(conc), data = CO2, by = Type, smoother = "local-poly")
}
