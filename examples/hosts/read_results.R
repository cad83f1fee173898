# Reads a result folder of clonal-fit in base R, and draws its tree.
# Usage: Rscript read_results.R FOLDER [TREE.pdf]
arguments <- commandArgs(trailingOnly = TRUE)
if (length(arguments) < 1) stop("usage: Rscript read_results.R FOLDER [TREE.pdf]")

# Names are text whatever they look like: sample 007 is not 7.
read_result <- function(name) {
  table <- read.delim(file.path(arguments[1], paste0(name, ".tsv")), colClasses = "character",
                      na.strings = "", quote = "", encoding = "UTF-8")
  numbers <- setdiff(names(table), c("sample_id", "mutation_id", "tumour_id", "gene", "chrom"))
  table[numbers] <- lapply(table[numbers], type.convert, as.is = TRUE)
  table
}

# The tree: a row for each tumour clone. Clone 0 is the normal cells.
clones <- read_result("clones")
tree <- clones[clones$clone > 0 & !duplicated(clones$clone),
               c("clone", "parent", "edge_probability", "mutations")]
lineage <- function(clone) if (clone == 0) 0 else c(lineage(tree$parent[tree$clone == clone]), clone)
tree$lineage <- sapply(tree$clone, function(clone) paste(lineage(clone), collapse = ">"))

# Each clone's CCF in each sample, and its drivers.
mutations <- read_result("mutations")
on_tree <- mutations[mutations$class == "clone", ]
ccf <- with(on_tree, tapply(cellular_prevalence, list(factor(cluster_id, tree$clone), sample_id), mean))
drivers <- unique(on_tree[on_tree$driver == 1, c("cluster_id", "gene")])
tree$drivers <- sapply(tree$clone, function(clone) toString(drivers$gene[drivers$cluster_id == clone]))
write.table(cbind(tree, round(ccf, 3)), stdout(), sep = "\t", quote = FALSE, row.names = FALSE)

# Edges are as long as their mutations. The folder has the same tree as Newick, in tree.nwk.
if (length(arguments) > 1) {
  tree <- tree[order(paste0(tree$lineage, ">"), method = "radix"), ]
  x <- sapply(tree$clone, function(clone) sum(tree$mutations[tree$clone %in% lineage(clone)]))
  y <- -seq_along(x)
  pdf(arguments[2], width = 7, height = 2 + 0.3 * nrow(tree))
  par(mar = c(4, 1, 1, 1))
  plot(x, y, xlim = c(0, 1.3 * max(x)), pch = 19, yaxt = "n", bty = "n", xlab = "Mutations", ylab = "")
  segments(x - tree$mutations, y, x, y, lty = ifelse(tree$edge_probability < 0.95, 2, 1))
  segments(x - tree$mutations, y, y1 = y[match(tree$parent, tree$clone)])
  text(x, y, paste(tree$clone, tree$drivers), pos = 4)
  invisible(dev.off())
}
