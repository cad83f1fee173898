#include "segments/karyotyped.h"
#include "segments/measured.h"
#include "support/support.h"

static const double PHI[] = {0.3, 0.7, 0.6, 0.4};
static const int STATES[][2] = {{1, 1}, {1, 0}, {2, 1}, {2, 0}, {2, 2}};

/* Errors over their stated SDs, in many chromosomes of one state each. */
START_TEST(measurements_are_unbiased_and_their_variances_right)
{
    struct stretch stretches[30];
    for (size_t i = 0; i < COUNT_OF(stretches); i++)
        stretches[i] = (struct stretch){(int32_t)i, 400, {{STATES[i % 5][0], STATES[i % 5][1]}}};
    double sum[2] = {0}, squares[2] = {0}, count = 0;
    for (uint64_t seed = 1; seed <= 4; seed++) {
        struct karyotyped tumour;
        struct segments segments;
        karyotyped_init(&tumour, "",
                        (struct sketch){STRETCHES(stretches), .clones = 1, .samples = 2, .phi = PHI,
                                        .bias = 0.1, .precision = 300, .seed = seed});
        ASSERT_OK(measure_all(&segments, &tumour.problem));
        for (size_t i = 0; i < 2 * COUNT_OF(stretches); i++, count++) {
            const size_t contig = i / 2, sample = i % 2;
            const int *copies = stretches[contig].copies[0];
            const double purity = PHI[2 * sample + 1];
            const double total = 2 * (1 - purity) + purity * (copies[0] + copies[1]);
            const double d = purity * (copies[0] - copies[1]) / (2 * total);
            const struct measurement *m = measured_at(
                &segments, (int32_t)contig, 100000 * (400 * (int64_t)contig + 200), sample);
            const double z[] = {
                (m->log_ratio - 0.3 - log2(total / 2)) / sqrt(m->log_ratio_variance),
                (m->imbalance - sqrt(d * d + segments.noise[sample].imbalance_shift)) /
                    sqrt(m->imbalance_variance)};
            for (size_t j = 0; j < 2; j++) {
                sum[j] += z[j];
                squares[j] += z[j] * z[j];
            }
        }
        segments_release(&segments);
        pool_release(&tumour.pool);
    }
    for (size_t j = 0; j < 2; j++) {
        ck_assert_double_eq_tol(sum[j] / count, 0, 0.35);
        ck_assert_double_eq_tol(sqrt(squares[j] / count), 1, 0.25);
    }
}
END_TEST

START_TEST(like_segments_of_one_chromosome_share_a_unit_and_focal_ones_keep_their_own)
{
    static const struct stretch stretches[] = {{0, 500, {{1, 1}}}, {0, 5, {{20, 1}}},
                                               {0, 500, {{1, 1}}}, {0, 300, {{2, 0}}},
                                               {2, 500, {{1, 1}}}, {CONTIG_OF_Y, 50, {{1, 0}}}};
    struct karyotyped tumour;
    struct segments segments;
    karyotyped_init(&tumour, "", (struct sketch){STRETCHES(stretches), .clones = 1, .phi = PHI});
    ASSERT_OK(measure_all(&segments, &tumour.problem));
    const struct measurement *flank = measured_at(&segments, 0, 20000000, 0);
    ck_assert_ptr_eq(flank, measured_at(&segments, 0, 80000000, 0));
    ck_assert_ptr_ne(flank, measured_at(&segments, 0, 120000000, 0));
    ck_assert_ptr_ne(flank, measured_at(&segments, 2, 150000000, 0));
    ck_assert_double_eq_tol(measured_at(&segments, 0, 50300000, 0)->log_ratio - flank->log_ratio,
                            log2((0.6 + 0.7 * 21) / 2), 0.3);
    ck_assert_uint_eq(segments_find(&segments, 0, 1), 0);
    ck_assert_uint_eq(segments_find(&segments, 1, 1), segments.count);
    ck_assert_uint_eq(segments_find(&segments, CONTIG_OF_Y, 1), segments.count); /* A woman. */
    segments_release(&segments);
    pool_release(&tumour.pool);
}
END_TEST

START_TEST(waves_are_measured_and_make_no_units)
{
    struct stretch stretches[20];
    for (size_t i = 0; i < COUNT_OF(stretches); i++)
        stretches[i] = (struct stretch){(int32_t)i, 1000, {{1, 1}}};
    for (int wavy = 0; wavy < 2; wavy++) {
        struct karyotyped tumour;
        struct segments segments;
        karyotyped_init(&tumour, "",
                        (struct sketch){STRETCHES(stretches), .clones = 1, .phi = PHI,
                                        .waves = 0.1 * wavy, .even_depth = true});
        ASSERT_OK(measure_all(&segments, &tumour.problem));
        ck_assert_double_eq_tol(segments.noise[0].wave, 0.06 * wavy, 0.025);
        ck_assert_uint_le(segments.unit_count, COUNT_OF(stretches) + 4);
        segments_release(&segments);
        pool_release(&tumour.pool);
    }
}
END_TEST

START_TEST(another_persons_sample_is_set_aside)
{
    static const struct stretch stretches[] = {{0, 1000, {{1, 1}}}, {1, 1000, {{1, 0}}}};
    for (int swapped = 0; swapped < 2; swapped++) {
        struct karyotyped tumour;
        struct segments segments;
        karyotyped_init(
            &tumour, "",
            (struct sketch){STRETCHES(stretches), .clones = 1, .samples = 2, .phi = PHI});
        for (size_t site = 0; swapped && site < tumour.tumour.germline.count; site += 2) {
            struct reading *reading = &tumour.tumour.germline.reading[2 * site + 1];
            *(site % 4 ? &reading->ref : &reading->alt) = 0;
        }
        ASSERT_OK(measure_all(&segments, &tumour.problem));
        ck_assert(segments_has_sample(&segments, 0));
        ck_assert(segments_has_sample(&segments, 1) == !swapped);
        segments_release(&segments);
        pool_release(&tumour.pool);
    }
}
END_TEST

SUITE("units", another_persons_sample_is_set_aside,
      measurements_are_unbiased_and_their_variances_right,
      like_segments_of_one_chromosome_share_a_unit_and_focal_ones_keep_their_own,
      waves_are_measured_and_make_no_units)
