# Run a script and write down its calls to the reference packages, for `grnbridge migrate`.
#
# Only the script's view of the packages is wrapped: their attached exports, and `::`. Their namespaces stay
# as they are, so calls inside and between packages are neither seen nor slowed.

local({
  setting <- function(name) Sys.getenv(paste0("GRNBRIDGE_", name))
  script <- setting("SCRIPT")
  packages <- strsplit(setting("PACKAGES"), " ")[[1]]
  replayable <- strsplit(setting("FUNCTIONS"), " ")[[1]]
  most <- as.numeric(setting("MAX_REPLAYS"))
  counts <- new.env()
  wrappers <- new.env()
  files <- new.env()

  # One file per process, since the script may fork.
  output <- function(kind) {
    name <- paste0(kind, Sys.getpid())
    if (is.null(files[[name]])) files[[name]] <- file(file.path(setting("FOLDER"), name), "wb")
    files[[name]]
  }
  save_to <- function(kind, value) {
    serialize(value, output(kind), xdr = FALSE)
    flush(output(kind))
  }
  text <- function(code) paste(trimws(deparse(code, 500L)), collapse = " ")

  place <- function() {
    for (call in rev(sys.calls())) {
      where <- attr(call, "srcref")
      if (!is.null(where) && file.exists(file <- attr(where, "srcfile")$filename)) return(list(file = file, line = where[[1]]))
    }
    list(file = script, line = 0L)
  }

  # An argument as nested lists, which Python can turn into its own syntax.
  tree <- function(code) {
    if (is.call(code) && !identical(code[[1]], quote(`function`))) {
      parts <- as.list(code)[-1]
      keys <- if (is.null(names(parts))) rep("", length(parts)) else names(parts)
      return(list(call = text(code[[1]]), keys = as.list(keys), parts = unname(lapply(parts, tree)), text = text(code)))
    }
    if (is.character(code)) list(string = code, text = text(code)) else list(text = text(code), name = is.name(code))
  }

  # A copy of the script's own function that carries the globals it uses.
  self_contained <- function(f, home = new.env(parent = environment(f))) {
    for (name in setdiff(all.names(body(f)), ls(home, all.names = TRUE))) {
      if (exists(name, globalenv(), inherits = FALSE) && identical(get(name, environment(f)), value <- get(name, globalenv()))) {
        home[[name]] <- value
        if (is.function(value) && identical(environment(value), globalenv())) home[[name]] <- self_contained(value, home)
      }
    }
    environment(f) <- home
    f
  }

  unwrapped <- function(value) if (is.function(value) && !is.null(attr(value, "watched"))) attr(value, "watched") else value

  watch <- function(name, original) {
    if (!is.function(original) || isS4(original)) return(original)
    if (!is.null(wrappers[[name]])) return(wrappers[[name]])
    wrapper <- function(...) {
      call <- sys.call()
      where <- place()
      site <- paste(where$file, where$line, name, text(call))
      count <- counts[[site]] <- 1 + if (is.null(counts[[site]])) 0 else counts[[site]]
      if (count == 1) {
        written <- tryCatch(as.list(match.call(original, call, envir = parent.frame()))[-1], error = function(e) list())
        save_to("sites", c(where, list(site = site, name = name, code = text(call), written = lapply(written, tree))))
      }
      writeLines(site, output("counts"), useBytes = TRUE)
      flush(output("counts"))
      if (!name %in% replayable || count > most) return(original(...))
      # Arguments may draw random numbers themselves, so the state is read after them.
      values <- lapply(list(...), unwrapped)
      if (is.null(globalenv()$.Random.seed)) stats::runif(1)
      seed <- globalenv()$.Random.seed
      start <- Sys.time()
      result <- withVisible(if (any(vapply(values, is.function, TRUE))) do.call(original, values) else original(...))
      seconds <- as.numeric(Sys.time() - start, units = "secs")
      arguments <- as.list(match.call(original, as.call(c(quote(f), values))))[-1]
      if (is.function(test <- arguments$indepTest)) {
        arguments$indepTest <- if (identical(test, base::`::`(pcalg, gaussCItest))) "gaussCItest" else self_contained(test)
      }
      if (identical(seed, globalenv()$.Random.seed)) seed <- NULL
      save_to("calls", list(site = site, arguments = arguments, seed = seed, seconds = seconds, result = result$value, packages = .packages()))
      if (result$visible) result$value else invisible(result$value)
    }
    wrappers[[name]] <- structure(wrapper, watched = original)
  }

  watch_exports <- function(package, ...) {
    exports <- as.environment(paste0("package:", package))
    for (name in intersect(ls(exports), getNamespaceExports(package))) {
      unlockBinding(name, exports)
      assign(name, watch(paste0(package, "::", name), exports[[name]]), exports)
      lockBinding(name, exports)
    }
  }
  for (package in packages) setHook(packageEvent(package, "attach"), watch_exports)
  for (package in intersect(packages, .packages())) watch_exports(package)

  attach(list(`::` = function(pkg, name) {
    package <- as.character(substitute(pkg))
    name <- as.character(substitute(name))
    value <- getExportedValue(package, name)
    if (package %in% packages) watch(paste0(package, "::", name), value) else value
  }), name = "grnbridge", warn.conflicts = FALSE)

  source(script, print.eval = TRUE, keep.source = TRUE)
  invisible()
})
