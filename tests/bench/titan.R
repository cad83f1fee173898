# TITAN's usual six runs (ploidy 2 or 4; 1 to 3 clusters) on a one-sample table of sites.
# Usage: Rscript titan.R SITES.tsv. Prints each run's start and the purity that it found.
suppressMessages(library(TitanCNA))
sites <- read.delim(commandArgs(trailingOnly = TRUE)[1], colClasses = c(chrom = "character"))
data <- loadAlleleCounts(data.frame(sites$chrom, sites$pos, "A", sites$ref_counts, "B", sites$alt_counts))
data$logR <- log(2) * sites$log_ratio[match(paste(data$chr, data$posn), paste(sites$chrom, sites$pos))]
data <- filterData(data, minDepth = 10, maxDepth = 1000)

for (ploidy in c(2, 4)) {
    for (clusters in 1:3) {
        start <- loadDefaultParameters(copyNumber = 5, numberClonalClusters = clusters, data = data)
        start$ploidyParams$phi_0 <- ploidy
        fit <- runEMclonalCN(data, start, verbose = FALSE)
        viterbiClonalCN(data, fit)
        cat(ploidy, clusters, 1 - tail(fit$n, 1), "\n")
    }
}
