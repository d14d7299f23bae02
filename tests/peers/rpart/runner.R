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
    if (is.null(levels)) x else factor(levels[x + 1], levels, ordered = job$names[j] %in% job$ordered)
  })
  data.frame(setNames(columns, job$names), check.names = FALSE)
}

jobs <- source("jobs.R")$value
for (i in seq_along(jobs)) {
  job <- jobs[[i]]
  file <- function(suffix) paste0(i - 1, suffix)
  train <- read_table(file(".train"), job$rows, job)
  train$.class <- factor(job$classes[readBin(file(".targets"), "double", job$rows) + 1], job$classes)
  test <- read_table(file(".test"), job$test_rows, job)
  control <- do.call(rpart::rpart.control, c(job$control, xval = 0))

  started <- Sys.time()
  fit <- rpart::rpart(.class ~ ., train, method = "class", parms = list(split = job$split), control = control)
  fitted <- Sys.time()
  # type = "matrix" fails on a single row, and type = "prob" if the last class has no rows.
  answers <- predict(fit, test[c(1, seq_len(nrow(test))), , drop = FALSE], type = "matrix")[-1, , drop = FALSE]
  seconds <- as.numeric(c(fitted, Sys.time())) - as.numeric(c(started, fitted))

  seen <- ncol(answers) / 2 - 1
  shares <- cbind(answers[, 1 + seen + seq_len(seen), drop = FALSE], matrix(0, nrow(test), length(job$classes) - seen))
  leaves <- (nrow(fit$frame) + 1) / 2
  writeBin(as.double(c(seconds, leaves, answers[, 1] - 1, t(shares))), file(".answers"))
  tryCatch(writeLines(ptree_json(fit), file(".json")), error = function(e) writeLines(conditionMessage(e), file(".refusal")))
}
