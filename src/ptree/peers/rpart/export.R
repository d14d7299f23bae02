# A tree from rpart as JSON in ptree's format, and a table as CSV with every digit. Needs nothing but base R.
#
#   fit <- rpart::rpart(Species ~ ., iris)
#   writeLines(ptree_json(fit), "tree.json")
#   ptree_csv(iris, "iris.csv")

# write.csv keeps 15 digits, which can merge two numbers that rpart tells apart. A missing value is an empty cell.
ptree_csv <- function(table, file) {
  quoted <- function(x) paste0('"', gsub('"', '""', enc2utf8(as.character(x)), fixed = TRUE), '"')
  cells <- lapply(table, function(x) {
    if (NCOL(x) > 1) stop("ptree_csv does not support a column that is a matrix", call. = FALSE)
    is_number <- !is.factor(x) && typeof(x) %in% c("double", "integer")  # rpart takes a date for its number too
    ifelse(is.na(x), "", if (is_number) sprintf("%.17g", as.double(x)) else quoted(x))
  })
  lines <- c(paste(quoted(names(table)), collapse = ","), do.call(paste, c(unname(cells), sep = ",")))
  writeLines(lines, file, useBytes = TRUE)
}

ptree_json <- function(fit) {
  refuse <- function(what) stop("ptree_json does not support ", what, call. = FALSE)
  if (!inherits(fit, "rpart")) refuse("anything but a fit of rpart")
  if (!fit$method %in% c("class", "anova")) refuse(paste0('method = "', fit$method, '"'))
  if (fit$control$usesurrogate != 2) refuse(paste("usesurrogate =", fit$control$usesurrogate))
  if (fit$control$surrogatestyle != 0) refuse(paste("surrogatestyle =", fit$control$surrogatestyle))
  frame <- fit$frame
  if (any(frame$n == 0)) refuse("a node without rows, which rpart makes between numbers that differ in the last bit")
  if (any(frame$wt == 0)) refuse("a node whose rows all have weight 0")

  text <- function(x) vapply(enc2utf8(as.character(x)), function(one) {  # ASCII, so no locale can break it
    points <- if (is.na(one)) NA else utf8ToInt(one)
    if (anyNA(points)) refuse("a name or level that is NA or not valid text")
    units <- unlist(lapply(points, function(p) if (p < 65536) p else c(55232 + p %/% 1024, 56320 + p %% 1024)))
    plain <- units >= 32 & units < 127 & !units %in% c(34, 92)
    paste0('"', paste(ifelse(plain, intToUtf8(units, TRUE), sprintf("\\u%04x", units)), collapse = ""), '"')
  }, "", USE.NAMES = FALSE)
  number <- function(x) if (all(is.finite(x))) sprintf("%.17g", x) else refuse("numbers so large that they overflow")
  array <- function(items, between = ", ") paste0("[", paste(items, collapse = between), "]")
  object <- function(...) paste0("{", paste0('"', names(c(...)), '": ', c(...), collapse = ", "), "}")

  # What the nodes say. ptree's counts are in proportion to rpart's probabilities, and its costs then give the labels.
  anova <- fit$method == "anova"
  if (anova) {
    counts <- cbind(frame$wt)
    labels <- number(frame$yval)
    target <- c(criterion = '"squared_error"')
  } else {
    classes <- text(attr(fit, "ylevels"))
    seen <- seq_along(fit$parms$prior)  # rpart leaves out the classes after the last one with rows
    counts <- matrix(0, nrow(frame), length(classes))
    counts[, seen] <- frame$yval2[, 1 + seen]
    totals <- counts[1, ]
    prior <- replace(0 * totals, seen, fit$parms$prior)
    if (any(prior == 0 & totals > 0)) refuse("a prior of 0 for a class that has rows")
    own_prior <- any(abs(prior * sum(totals) - totals) > 1e-12 * totals)
    light <- ifelse(totals > 0, pmin(totals, 1), 1)  # in rpart's probabilities, no class weighs under 1
    counts <- t(t(counts) * ifelse(own_prior & totals > 0, prior * sum(totals) / totals, 1) * light)
    costs <- max(fit$parms$loss) * (1 - diag(length(classes)))
    costs[seen, seen] <- fit$parms$loss
    costs <- costs / light
    labels <- classes[frame$yval]
    target <- c(classes = array(classes))
    if (any(costs != 1 - diag(length(classes)))) target["costs"] <- array(apply(costs, 1, function(x) array(number(x))))
  }
  figures <- function(i, weight = 1) {
    c(counts = array(number(weight * counts[i, ])), impurity = if (anova) number(weight * frame$dev[i] / frame$wt[i]))
  }
  leaf <- function(i, weight = 1) object(kind = '"leaf"', label = labels[i], figures(i, weight))

  features <- names(fit$ordered)
  logical <- attr(fit$terms, "dataClasses")[features] %in% "logical"
  levels <- lapply(seq_along(features), function(j) {
    if (logical[j]) c("false", "true") else text(attr(fit, "xlevels")[[features[j]]])
  })
  feature <- function(j) {
    if (!length(levels[[j]])) return(object(name = text(features[j]), kind = '"continuous"'))
    object(name = text(features[j]), kind = '"discrete"', values = array(levels[[j]]),
           ordered = if (fit$ordered[[j]]) "true")
  }

  # Row r of fit$splits as a test, with rpart's side for each branch: 0 for left and 1 for right. Low values come first,
  # or else the levels on the side `first`.
  test <- function(r, first = 0) {
    j <- match(rownames(fit$splits)[r], features)
    ncat <- fit$splits[r, "ncat"]
    cut <- fit$splits[r, "index"]
    asks <- function(kind, ...) c(kind = kind, feature = text(features[j]), ...)
    if (ncat > 1) {
      side <- (fit$csplit[cut, seq_along(levels[[j]])] - 1) / 2  # a half for a level that is absent
      if (fit$ordered[[j]]) first <- side[1]
    } else {
      first <- as.numeric(ncat == 1)
      side <- c(first, 1 - first)
    }
    sides <- c(first, 1 - first)
    if (length(levels[[j]])) {
      groups <- lapply(sides, function(each) levels[[j]][side == each])
      by_values <- function(groups) asks('"discrete"', values = array(vapply(groups, array, "")))
      return(list(sides = sides, json = by_values(groups), guard = by_values(list(unlist(groups), NULL))))
    }
    at <- function(threshold) asks('"threshold"', threshold = number(threshold))
    below <- cut - max(abs(cut) * (2^-53 + 2^-105), 2^-1074)  # x < cut is x <= the double just before cut
    list(sides = sides, json = at(below), guard = at(.Machine$double.xmax))
  }

  id <- as.numeric(rownames(frame))
  sons <- cbind(match(2 * id, id), match(2 * id + 1, id))
  inner <- !is.na(sons[, 1])
  # Each split owns some rows of fit$splits: its own, then its competitors', then its surrogates'.
  row <- cumsum(c(1, (1 + frame$ncompete + frame$nsurrogate) * inner))
  # If the children have as many rows, a row that no test can send stays at the node. A guard above the split leads it
  # to an empty leaf, unless blending two leaves gives the same answer.
  guarded <- vapply(seq_along(id), function(i) {
    if (!inner[i] || frame$n[sons[i, 1]] != frame$n[sons[i, 2]]) return(FALSE)
    if (anova || any(inner[sons[i, ]]) || sum(frame$n[sons[i, ]]) < frame$n[i]) return(TRUE)
    expected <- counts[i, ] %*% costs
    frame$yval[i] != which.max(expected <= min(expected) * (1 + 1e-12))
  }, NA)
  place <- cumsum(c(0, 1 + 2 * guarded))

  node <- function(i) {
    if (!inner[i]) return(leaf(i))
    own <- test(row[i])
    others <- lapply(row[i] + frame$ncompete[i] + seq_len(frame$nsurrogate[i]), test, first = own$sides[1])
    split <- function(json, children, missing, to) {
      surrogates <- vapply(others, function(each) object(each$json, branches = array(to[1 + each$sides])), "")
      object(json, children = array(number(children)), missing = missing, figures(i), value = if (anova) labels[i],
             surrogates = if (length(others)) array(surrogates))
    }
    children <- sons[i, 1 + own$sides]
    n <- frame$n[children]
    c(if (guarded[i]) c(split(own$guard, place[i] + 2:1, 1, c(0, 0)), leaf(i, weight = 0)),
      split(own$json, place[children], if (n[1] != n[2]) which.max(n) - 1, own$sides))
  }

  plain <- !anova && !"costs" %in% names(target) && !any(frame$nsurrogate[inner] > 0)
  object(format = if (plain) '"ptree-tree/1"' else '"ptree-tree/2"',
         features = array(vapply(seq_along(features), feature, "")), target,
         reading = object(target = text(names(attr(fit$terms, "dataClasses"))[1])),
         rpart = object(maxsurrogate = number(fit$control$maxsurrogate),
                        prior = if (!anova && own_prior) array(number(prior))),
         nodes = array(unlist(lapply(seq_along(id), node)), ",\n "))
}
