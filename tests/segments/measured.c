#include "segments/measured.h"

#include "support/support.h"

clonal_status measure_all(struct segments *segments, const struct problem *problem)
{
    *segments = (struct segments){0};
    ASSERT_OK(segments_init(segments, problem));
    clonal_status status = CLONAL_CONTINUE;
    while (status == CLONAL_CONTINUE)
        status = segments_step(segments);
    return status;
}

const struct measurement *measured_at(const struct segments *segments, int32_t contig, int64_t pos,
                                      size_t sample)
{
    const size_t span = segments_find(segments, contig, pos);
    ck_assert_uint_lt(span, segments->count);
    return &segments->measurement[segments->span[span].unit * segments->samples + sample];
}

double imbalance_at(const struct segments *segments, int32_t contig, int64_t pos)
{
    const double y = measured_at(segments, contig, pos, 0)->imbalance;
    return sqrt(fmax(y * y - segments->noise[0].imbalance_shift, 0));
}
