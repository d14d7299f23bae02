# A classification tree from rpart, as JSON in ptree's tree format. Needs nothing but base R.
#
#   fit <- rpart::rpart(Species ~ ., iris, method = "class")
#   writeLines(ptree_json(fit), "tree.json")
ptree_json <- function(fit) {
  refuse <- function(what) stop("ptree_json does not support ", what, call. = FALSE)
  if (!inherits(fit, "rpart") || fit$method != "class") refuse('anything but rpart(method = "class")')
  frame <- fit$frame
  id <- as.numeric(rownames(frame))
  inner <- (2 * id) %in% id
  # Each split owns some rows of fit$splits: its own, then its competitors', then its surrogates'.
  row <- cumsum(c(1, (1 + frame$ncompete + frame$nsurrogate) * inner))
  seen <- ncol(frame$yval2) / 2 - 1  # classes after the last one with rows have no column
  counts <- frame$yval2[, 1 + seq_len(seen), drop = FALSE]
  classes <- attr(fit, "ylevels")
  features <- names(fit$ordered)
  logical <- attr(fit$terms, "dataClasses")[features] %in% "logical"

  for (name in c("weights", "cost")) if (!is.null(fit$call[[name]])) refuse(name)
  if (any(abs(fit$parms$prior - counts[1, ] / frame$n[1]) > 1e-12)) refuse("parms$prior")
  if (any(fit$parms$loss != 1 - diag(seen))) refuse("parms$loss")
  complete <- vapply(which(inner), function(i) all(fit$splits[row[i] + 0:frame$ncompete[i], "count"] == frame$n[i]), NA)
  if (!is.null(fit$na.action) || !all(complete)) refuse("gaps (NA or Inf), which need surrogate splits")
  if (any(frame$n == 0)) refuse("a node without rows, which rpart makes between numbers that differ in the last bit")

  text <- function(x) vapply(enc2utf8(as.character(x)), function(one) {  # ASCII, so no locale can spoil it
    points <- if (is.na(one)) NA else utf8ToInt(one)
    if (anyNA(points)) refuse("a name or level that is NA or not valid text")
    units <- unlist(lapply(points, function(p) if (p < 65536) p else c(55232 + p %/% 1024, 56320 + p %% 1024)))
    plain <- units >= 32 & units < 127 & !units %in% c(34, 92)
    paste0('"', paste(ifelse(plain, intToUtf8(units, TRUE), sprintf("\\u%04x", units)), collapse = ""), '"')
  }, "", USE.NAMES = FALSE)
  array <- function(items, between = ", ") paste0("[", paste(items, collapse = between), "]")
  object <- function(...) paste0("{", paste0('"', names(c(...)), '": ', c(...), collapse = ", "), "}")
  levels <- lapply(seq_along(features), function(j) {
    if (logical[j]) c("false", "true") else text(attr(fit, "xlevels")[[features[j]]])
  })

  feature <- function(j) {
    if (!length(levels[[j]])) return(object(name = text(features[j]), kind = '"continuous"'))
    object(name = text(features[j]), kind = '"discrete"', values = array(levels[[j]]),
           ordered = if (fit$ordered[[j]]) "true")
  }

  # The levels of feature j that the splits above node i do not turn away.
  may_reach <- function(i, j) {
    open <- TRUE
    for (child in setdiff(id[i] %/% 2^(0:30), 0:1)) {
      above <- row[match(child %/% 2, id)]
      if (rownames(fit$splits)[above] != features[j]) next
      open <- open & fit$csplit[fit$splits[above, "index"], seq_along(levels[[j]])] != 3 - 2 * (child %% 2)
    }
    open
  }

  empty <- character()
  node <- function(i) {
    weights <- array(sprintf("%.0f", c(counts[i, ], numeric(length(classes) - seen))))
    if (!inner[i]) return(object(kind = '"leaf"', label = text(classes[frame$yval[i]]), counts = weights))
    j <- match(rownames(fit$splits)[row[i]], features)
    ncat <- fit$splits[row[i], "ncat"]
    cut <- fit$splits[row[i], "index"]
    children <- match(2 * id[i] + if (ncat == 1) 1:0 else 0:1, id)  # low values first
    n <- frame$n[children]
    missing <- if (n[1] != n[2] && fit$control$usesurrogate == 2) which.max(n) - 1L
    if (ncat > 1) {
      side <- fit$csplit[cut, seq_along(levels[[j]])]
      groups <- c(array(levels[[j]][side == 1]), array(levels[[j]][side == 3]))
      lost <- side == 2 & may_reach(i, j) & frame$nsurrogate[i] > 0 & fit$control$usesurrogate > 0
      if (is.null(missing) && any(side == 2)) {  # an absent level stays at the node, as an empty leaf would answer
        none <- array(numeric(length(classes)))
        empty <<- c(empty, object(kind = '"leaf"', label = text(classes[frame$yval[i]]), counts = none))
        groups <- c(groups, "null")
        children <- c(children, nrow(frame) + length(empty))
        missing <- 2L
      }
      test <- c(kind = '"discrete"', values = array(groups))
    } else if (logical[j]) {
      test <- c(kind = '"discrete"', values = "[[false], [true]]")
    } else {  # x < cut is x <= the double just before cut
      test <- c(kind = '"threshold"', threshold = sprintf("%.17g", cut - max(abs(cut) * (2^-53 + 2^-105), 2^-1074)))
    }
    object(test[1], feature = text(features[j]), test[2], children = array(as.integer(children - 1)), missing = missing,
           counts = weights, by_surrogate = if (ncat > 1 && any(lost)) array(levels[[j]][lost]))
  }

  nodes <- vapply(seq_len(nrow(frame)), node, "")
  object(format = '"ptree-tree/1"', features = array(vapply(seq_along(features), feature, "")),
         classes = array(text(classes)), nodes = array(c(nodes, empty), ",\n "))
}
