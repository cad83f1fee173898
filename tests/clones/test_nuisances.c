/* Under each nuisance of real studies, default settings find the purities, the clones and their
 * CCFs, and tell the mutations of clones from the other classes. */
#include "base/text.h"
#include "clones/fitted.h"

enum { TUMOURS = 5, LEAST_RIGHT = 4 };

/* Over the tumours: the sites that are truly clones' or not, and those of each that were found so.
 */
struct outcome {
    size_t right;
    double in_clones, kept, strays, named;
};

/* `class` is what a stray should be called; NULL accepts any but `clone`. */
static void tally(struct fitted *fitted, const char *class, struct outcome *outcome)
{
    outcome->right += fitted_is_right(fitted);
    for (size_t site = 0; site < fitted->sites; site++) {
        const bool in_clone = fitted_is(fitted, site, "clone");
        if (fitted->origin[site]) {
            outcome->in_clones++;
            outcome->kept += in_clone;
        } else {
            outcome->strays++;
            outcome->named += class ? fitted_is(fitted, site, class) : !in_clone;
        }
    }
}

static void expect_recovery(const char *settings, const char *class)
{
    struct outcome outcome = {0};
    for (int tumour = 0, seed = 0; tumour < TUMOURS; tumour++) {
        struct fitted fitted;
        fitted_simulate_distinct(&fitted, settings, &seed);
        fitted_run(&fitted, "");
        tally(&fitted, class, &outcome);
        fitted_release(&fitted);
    }
    ck_assert_uint_ge(outcome.right, LEAST_RIGHT);
    ck_assert_double_ge(outcome.kept, 0.95 * outcome.in_clones);
    ck_assert_double_ge(outcome.named, 0.8 * outcome.strays);
}

#define RECOVERY(name, settings, class)                                                            \
    START_TEST(name)                                                                               \
    {                                                                                              \
        expect_recovery(settings, class);                                                          \
    }                                                                                              \
    END_TEST

#define BIOPSIES REGIONS "clone-count=2 sample-count=2 mutation-count=600 coverage=150 "

RECOVERY(clean_regions, REGIONS, NULL)
RECOVERY(site_bias, REGIONS "site-bias=0.12 coverage=1000", NULL)
RECOVERY(tails, BIOPSIES "tail-count=2500 least-reads=4", "tail")
RECOVERY(tails_in_several_regions, REGIONS "tail-count=1000", NULL)
RECOVERY(recurrent_artefacts, REGIONS "artefact-count=50", "artefact")
RECOVERY(private_artefacts, REGIONS "private-artefact-count=60", NULL)
RECOVERY(both_kinds_of_artefact, REGIONS "artefact-count=30 private-artefact-count=30", NULL)
RECOVERY(germline_leaks, REGIONS "germline-count=15 lowest-purity=0.25 highest-purity=0.7",
         "germline")
RECOVERY(samples_called_apart, REGIONS "calling=apart least-reads=4 least-vaf=0.015", NULL)
RECOVERY(subclonal_copies_as_the_majority, REGIONS "later-events=0.5", NULL)
RECOVERY(subclonal_copies_as_the_mean, REGIONS "later-events=0.5 stated-copies=mean", NULL)
RECOVERY(no_stated_copies, REGIONS "stated-copies=none event-count=8", NULL)
RECOVERY(a_wrong_stated_purity, REGIONS "stated-purity=yes purity-error=0.15", NULL)
RECOVERY(plasma, REGIONS "sample-count=2 clone-count=3 plasma-count=4", NULL)
RECOVERY(a_doubled_impure_trunk,
         BIOPSIES
         "doubling=yes doubling-time=0.6 coverage=250 lowest-purity=0.25 highest-purity=0.5",
         NULL)
RECOVERY(a_later_doubling,
         BIOPSIES "snp-count=4000 later-events=1 doubling=yes doubled-clone=2 doubling-time=0.5",
         NULL)
RECOVERY(many_clones, REGIONS "clone-count=12 sample-count=12 absent-share=0.85", NULL)

/* A fifth of its mutations go uncalled, which raises the others' mean CCF by about 0.05. The limit
 * changes no draw of the reads. */
START_TEST(a_clone_that_the_detection_limit_cuts_into)
{
    static const char SETTINGS[] = BIOPSIES "sample-count=1 mutation-count=3000 event-count=0 "
                                            "coverage=200 lowest-purity=0.3 highest-purity=0.3";
    double error = 0;
    for (int tumour = 0, seed = 0; tumour < TUMOURS; tumour++) {
        struct fitted fitted;
        char limited[512];
        fitted_simulate_distinct(&fitted, SETTINGS, &seed);
        text_format(limited, sizeof limited, "%s least-vaf=%g", SETTINGS,
                    0.8 * 0.15 * fitted.ccf[2][0]);
        fitted_release(&fitted);
        fitted_simulate(&fitted, limited, seed);
        fitted_run(&fitted, "clones=2");
        error +=
            fitted_reals(&fitted, "clones", "subtree_prevalence")[2] / fitted_purity(&fitted, 0) -
            fitted.ccf[2][0];
        fitted_release(&fitted);
    }
    ck_assert_double_eq_tol(error / TUMOURS, 0, 0.02);
}
END_TEST

SUITE("nuisances", clean_regions, site_bias, tails, tails_in_several_regions, recurrent_artefacts,
      private_artefacts, both_kinds_of_artefact, germline_leaks,
      a_clone_that_the_detection_limit_cuts_into, samples_called_apart,
      subclonal_copies_as_the_majority, subclonal_copies_as_the_mean, no_stated_copies,
      a_wrong_stated_purity, plasma, a_doubled_impure_trunk, a_later_doubling, many_clones)
