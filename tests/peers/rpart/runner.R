# Fits, exports, predicts and times each job that runner.py has put in a folder.
arguments <- commandArgs(trailingOnly = TRUE)
source(arguments[1])
setwd(arguments[2])

# Numbers travel as bytes, since R does not always read a decimal as the nearest double.
read_table <- function(path, rows, job) {
  cells <- matrix(readBin(path, "double", rows * length(job$names)), rows)
  columns <- lapply(seq_along(job$names), function(j) {
    x <- ifelse(is.nan(cells[, j]), NA_real_, cells[, j])
    levels <- job$levels[[j]]
    if (is.null(levels)) return(x)
    if (is.logical(levels)) levels[x + 1] else factor(levels[x + 1], levels, ordered = job$names[j] %in% job$ordered)
  })
  data.frame(setNames(columns, job$names), check.names = FALSE)
}

jobs <- source("jobs.R")$value
for (i in seq_along(jobs)) {
  job <- jobs[[i]]
  file <- function(suffix) paste0(i - 1, suffix)
  train <- read_table(file(".train"), job$rows, job)
  targets <- readBin(file(".targets"), "double", job$rows)
  train$.y <- if (length(job$classes)) factor(job$classes[targets + 1], job$classes) else targets
  .weights <- readBin(file(".weights"), "double", job$rows)
  if (all(.weights == 1)) .weights <- NULL
  test <- read_table(file(".test"), job$test_rows, job)
  control <- do.call(rpart::rpart.control, c(job$control, xval = 0))

  started <- Sys.time()
  fit <- rpart::rpart(.y ~ ., train, .weights, parms = job$parms, control = control)
  if (length(job$prune)) fit <- rpart::prune(fit, job$prune)
  fitted <- Sys.time()
  # type = "matrix" fails on a single row, and type = "prob" if the last class has no rows.
  answers <- cbind(predict(fit, test[c(1, seq_len(nrow(test))), , drop = FALSE], type = "matrix"))[-1, , drop = FALSE]
  seconds <- as.numeric(c(fitted, Sys.time())) - as.numeric(c(started, fitted))

  seen <- max(0, ncol(answers) / 2 - 1)
  shares <- cbind(answers[, 1 + seen + seq_len(seen), drop = FALSE], matrix(0, nrow(test), length(job$classes) - seen))
  leaves <- (nrow(fit$frame) + 1) / 2
  writeBin(as.double(c(seconds, leaves, answers[, 1], t(shares))), file(".answers"))
  tryCatch(writeLines(ptree_json(fit), file(".json")), error = function(e) writeLines(conditionMessage(e), file(".refusal")))
}
