\name{grnbridge_python}
\alias{grnbridge_python}
\alias{grnbridge}
\title{Find the Python That Does the Work}
\description{
Each call starts the Python package \code{grnbridge}, and exchanges files with it in \code{tempdir()}.
The option \code{grnbridge.python}, or else the variable \env{GRNBRIDGE_PYTHON}, names the Python to use. Without them,
the one beside the command \command{grnbridge} is tried, then \command{python3} and \command{python}.

Python's errors and warnings become conditions of the classes \code{grnbridge_error} and \code{grnbridge_warning}.
}
\usage{
grnbridge_python()
}
\value{
The path of that Python. If there is none, an error says how to install the package.
}
\examples{
grnbridge_python()
}
