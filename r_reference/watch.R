# Run a script and write down its calls to the reference packages, for `grnbridge migrate`.
#
# Only the script's view of the packages is wrapped: their attached exports, and `::`. Their namespaces stay
# as they are. A package that finds a wrapper on the search path is passed straight through.

local({
  setting <- function(name) Sys.getenv(paste0("GRNBRIDGE_", name))
  script <- setting("SCRIPT")
  packages <- strsplit(setting("PACKAGES"), " ")[[1]]
  replayable <- strsplit(setting("FUNCTIONS"), " ")[[1]]
  translated <- strsplit(setting("TRANSLATED"), " ")[[1]]
  is_replayable <- function(name) chartr(".", "_", name) %in% replayable
  pairwise <- strsplit(setting("PAIRWISE"), " ")[[1]]
  sent <- new.env()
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
  text <- function(code) paste(trimws(deparse(code, 500L, nlines = 4L)), collapse = " ")

  place <- function() {
    for (call in rev(sys.calls())) {
      where <- attr(call, "srcref")
      if (!is.null(where) && file.exists(file <- attr(where, "srcfile")$filename)) return(list(file = file, line = where[[1]], source = where))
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
    if (is.character(code) && length(code) == 1) return(list(string = code, text = text(code)))
    list(text = text(code), name = is.name(code))
  }

  # The variables that a Python line can use. Other calls are not entered, as R may never have needed their arguments.
  variable_names <- function(code) {
    if (is.name(code)) return(as.character(code))
    if (!is.call(code)) return(character())
    head <- text(code[[1]])
    if (!head %in% translated && !chartr(".", "_", sub(".*::", "", head)) %in% sub(".*::", "", replayable)) return(character())
    unlist(lapply(if (head %in% c("$", "@")) as.list(code)[2] else as.list(code)[-1], variable_names))
  }

  changed_variables <- function(site, call, caller) {
    key <- paste(Sys.getpid(), site)
    before <- sent[[key]]
    names <- if (is.null(before)) setdiff(unlist(lapply(as.list(call)[-1], variable_names)), c("", "...", "T", "F", "pi")) else before$names
    now <- lapply(stats::setNames(nm = as.character(names)), function(name) tryCatch(get(name, caller), error = function(e) NULL))
    now <- Filter(function(value) !is.null(value) && !is.function(value) && !is.environment(value), now)
    sent[[key]] <- list(names = names, values = now)
    now[!vapply(names(now), function(name) identical(now[[name]], before$values[[name]]), TRUE)]
  }

  # A loop may name its two columns first, so that the call itself does not mention their table.
  global_tables <- function(size) {
    Filter(function(value) (is.matrix(value) || is.data.frame(value)) && size %in% dim(value), as.list(globalenv()))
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
      caller <- parent.frame()
      # With sapply(x, f) and its like, a package makes the call on the script's behalf, under another name.
      in_package <- isNamespace(topenv(caller))
      by_own_name <- identical(call[[1]], as.name(sub(".*::", "", name)))
      if (in_package && (by_own_name || environmentName(topenv(caller)) %in% packages)) return(original(...))
      where <- place()
      site <- paste(where$file, where$line, name, text(call))
      count <- counts[[site]] <- 1 + if (is.null(counts[[site]])) 0 else counts[[site]]
      if (count == 1) {
        written <- tryCatch(as.list(match.call(original, call, envir = parent.frame()))[-1], error = function(e) list())
        written <- lapply(written, if (in_package) function(code) list(text = text(code), name = TRUE) else tree)
        save_to("sites", list(file = where$file, line = where$line, statement = paste(as.character(where$source), collapse = " "),
                              site = site, name = name, code = text(call), written = written))
      }
      writeLines(site, output("counts"), useBytes = TRUE)
      flush(output("counts"))
      if (!is_replayable(name) || count > most) return(original(...))
      # Arguments may draw random numbers themselves, so the state is read before and after them.
      if (is.null(globalenv()$.Random.seed)) stats::runif(1)
      first_seed <- globalenv()$.Random.seed
      values <- lapply(list(...), unwrapped)
      seed <- globalenv()$.Random.seed
      variables <- if (!in_package) changed_variables(site, call, caller)
      start <- Sys.time()
      result <- withVisible(if (any(vapply(values, is.function, TRUE))) do.call(original, values) else original(...))
      seconds <- as.numeric(Sys.time() - start, units = "secs")
      arguments <- as.list(match.call(original, as.call(c(quote(f), values))))[-1]
      if (count == 1 && !in_package && name %in% pairwise) {
        tables <- global_tables(length(arguments$x))
        variables <- c(variables, tables[setdiff(names(tables), names(variables))])
      }
      if (is.function(test <- arguments$indepTest)) {
        known <- Filter(function(each) is_replayable(each) && identical(unwrapped(wrappers[[each]]), test), ls(wrappers))
        arguments$indepTest <- if (length(known)) known[[1]] else self_contained(test)
      }
      seeds <- lapply(list(first_seed, seed), function(state) if (!identical(state, globalenv()$.Random.seed)) state)
      save_to("calls", list(site = site, arguments = arguments, variables = variables, seeds = seeds, seconds = seconds, result = result$value, packages = .packages()))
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
