\name{lissom_save}
\alias{lissom_save}
\alias{lissom_load}
\alias{lissom_group}
\title{Save, Load and Divide Models}
\description{
Writes and reads the JSON that every front end of Lissom opens, and takes one group out of a model.

The file holds neither the rows nor the formula: an input \code{log(x)} is then a column of that very
name. \code{\link{saveRDS}} keeps both.
}
\usage{
lissom_save(object, file)
lissom_load(file, smoother = NULL)
lissom_group(object, group)
}
\arguments{
\item{object}{A model.}
\item{file}{A path. If the writing fails, a file that was there is left as it was.}
\item{smoother}{The function or plug-in that the model was fitted with, if any.}
\item{group}{A group's label.}
}
\value{A model; from \code{lissom_save}, invisibly.}
\examples{
file <- tempfile(fileext = ".json")
lissom_save(lissom(dist ~ speed, data = cars), file)
predict(lissom_load(file), data.frame(speed = 15))
}
