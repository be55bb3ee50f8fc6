# Find Python, and run one call in it. The other side is grnbridge/cli/exchange.py.

exchange_module <- "grnbridge.cli.exchange"
found <- new.env()

fail <- function(...) stop(errorCondition(paste0(...), class = "grnbridge_error"))

python_candidates <- function() {
  chosen <- getOption("grnbridge.python", Sys.getenv("GRNBRIDGE_PYTHON"))
  if (nzchar(chosen)) return(path.expand(chosen))
  # pipx links the command into the PATH, away from its Python.
  command <- Sys.which("grnbridge")
  beside <- if (nzchar(command)) file.path(dirname(normalizePath(command)), "python")
  c(beside, "python3", "python")
}

has_grnbridge <- function(python) {
  probe <- sprintf("import importlib.util as u; raise SystemExit(not u.find_spec('%s'))", exchange_module)
  nzchar(Sys.which(python)) && system2(python, c("-P", "-c", shQuote(probe)), stdout = FALSE, stderr = FALSE) == 0
}

grnbridge_python <- function() {
  candidates <- python_candidates()
  if (!identical(found$candidates, candidates)) {
    python <- Find(has_grnbridge, candidates)
    if (is.null(python)) {
      fail(
        "The Python package grnbridge is missing or too old in: ", toString(candidates), ".\n",
        "In a checkout of grnbridge, with Python 3.11 or later, run\n",
        "  python3 -m venv ~/grnbridge-env && ~/grnbridge-env/bin/pip install .\n",
        "and then, in R,\n",
        "  options(grnbridge.python = \"~/grnbridge-env/bin/python\")"
      )
    }
    found$python <- unname(Sys.which(python))
    found$candidates <- candidates
  }
  found$python
}

# R puts the system's folders first, where a Python of pyenv or conda would load the system's libpython for its own.
python_environment <- function() {
  folders <- strsplit(Sys.getenv("LD_LIBRARY_PATH"), ":", fixed = TRUE)[[1]]
  is_system <- grepl("^(/usr)?/lib(64)?(/[^/]+-linux-gnu)?/?$", folders)
  if (!any(is_system)) return(character())
  paste0("LD_LIBRARY_PATH=", shQuote(paste(folders[!is_system], collapse = ":")))
}

run_python <- function(folder, progress) {
  log <- file.path(folder, "log.txt")
  output <- if (progress) "" else log
  # -P keeps the user's own .py files in the working directory from being imported.
  words <- c("-P", "-m", exchange_module, shQuote(folder))
  status <- system2(grnbridge_python(), words, stdout = output, stderr = output, env = python_environment())
  if (status != 0) {
    said <- if (!progress) utils::tail(readLines(log, warn = FALSE), 1)
    fail("Python stopped with status ", status, ". ", said)
  }
}

read_reply <- function(folder, verbose) {
  reply <- jsonlite::read_json(
    file.path(folder, "reply.json"),
    simplifyVector = TRUE, simplifyDataFrame = FALSE, simplifyMatrix = FALSE
  )
  if (verbose) for (text in reply$notes) message(text)
  for (text in reply$warnings) warning(warningCondition(text, class = "grnbridge_warning"))
  if (!is.null(reply$error)) fail(reply$error)
  value <- reply$value
  if (file.exists(table <- file.path(folder, "table.rds"))) value$table <- readRDS(table)
  if (file.exists(cells <- file.path(folder, "matrix.bin"))) {
    names <- lapply(unname(value[c("rows", "columns")]), as.character)
    size <- lengths(names)
    value$matrix <- structure(readBin(cells, "double", prod(size)), dim = size, dimnames = names)
  }
  value
}

# Only the folder's name is on the command line; all that the user gave travels in files.
call_python <- function(command, arguments, x = NULL, verbose = FALSE) {
  if (!all(nzchar(names(arguments))) || anyDuplicated(names(arguments))) {
    fail("Each further argument needs a name of its own.")
  }
  arguments <- Filter(Negate(is.null), arguments)
  request <- list(command = command, arguments = Map(encode, arguments, names(arguments)))
  dir.create(folder <- tempfile("grnbridge", tempdir(check = TRUE)))
  on.exit(unlink(folder, recursive = TRUE))
  saveRDS(request, file.path(folder, "request.rds"), compress = FALSE)
  if (!is.null(x)) saveRDS(x, file.path(folder, "x.rds"), compress = FALSE)
  run_python(folder, isTRUE(arguments[["progress"]]))
  read_reply(folder, verbose)
}
