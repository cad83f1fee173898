/* exp and log without branches or tables, so that loops which call them vectorise on any compiler
 * and processor. They are within two units in the last place, and treat zero, subnormal numbers,
 * infinities and NaN as libm does. simd.h puts them in place of libm's where there is no libmvec.
 */
#ifndef CLONAL_NUMERIC_ELEMENTARY_H
#define CLONAL_NUMERIC_ELEMENTARY_H

#include <float.h>
#include <math.h>
#include <stdint.h>

#define ELEMENTARY static inline __attribute__((always_inline))

/* ln 2 in two parts. The first has few enough bits that its product with an exponent is exact. */
#define LN2_HIGH 0x1.62e4p-1
#define LN2_LOW 0x1.7f7d1cf79abcap-20

union double_bits {
    double real;
    uint64_t bits;
};

union float_bits {
    float real;
    uint32_t bits;
};

/* Adding one of these rounds to a whole number, and leaves that in the last bits of the sum. */
#define DOUBLE_ROUNDER 0x1.8p52
#define FLOAT_ROUNDER 0x1.8p23F

ELEMENTARY double power_of_two(double whole)
{
    const union double_bits biased = {whole + (DOUBLE_ROUNDER + 1023)};
    return (union double_bits){.bits = biased.bits << 52}.real;
}

ELEMENTARY float float_power_of_two(float whole)
{
    const union float_bits biased = {whole + (FLOAT_ROUNDER + 127)};
    return (union float_bits){.bits = biased.bits << 23}.real;
}

/* e^x = 2^k e^r with |r| < 0.35, by Taylor's series. 2^k is applied in halves, as it may not fit.
 */
ELEMENTARY double elementary_exp(double x)
{
    x = x < -746 ? -746 : x;
    x = x > 710 ? 710 : x;
    const double k = (x * M_LOG2E + DOUBLE_ROUNDER) - DOUBLE_ROUNDER;
    const double half = (k * 0.5 + DOUBLE_ROUNDER) - DOUBLE_ROUNDER;
    const double r = (x - k * LN2_HIGH) - k * LN2_LOW, r2 = r * r, r4 = r2 * r2;
    const double low = (1.0 / 2 + r * (1.0 / 6)) + r2 * (1.0 / 24 + r * (1.0 / 120));
    const double middle = (1.0 / 720 + r * (1.0 / 5040)) + r2 * (1.0 / 40320 + r * (1.0 / 362880));
    const double high =
        (1.0 / 3628800 + r * (1.0 / 39916800)) + r2 * (1.0 / 479001600 + r * (1.0 / 6227020800));
    return (1 + (r + r2 * (low + r4 * (middle + r4 * high)))) * power_of_two(half) *
           power_of_two(k - half);
}

ELEMENTARY float elementary_expf(float x)
{
    x = x < -104 ? -104 : x;
    x = x > 89 ? 89 : x;
    const float k = (x * (float)M_LOG2E + FLOAT_ROUNDER) - FLOAT_ROUNDER;
    const float half = (k * 0.5F + FLOAT_ROUNDER) - FLOAT_ROUNDER;
    const float r = (x - k * (float)LN2_HIGH) - k * (float)LN2_LOW, r2 = r * r;
    const float rest = (1.0F / 2 + r * (1.0F / 6)) + r2 * ((1.0F / 24 + r * (1.0F / 120)) +
                                                           r2 * (1.0F / 720 + r * (1.0F / 5040)));
    return (1 + (r + r2 * rest)) * float_power_of_two(half) * float_power_of_two(k - half);
}

/* x = 2^k (1 + f) with 1 + f within a factor of sqrt(2) of 1, and log(1 + f) = 2 atanh(s) for
 * s = f / (2 + f). Since 2s = f - s f, the first term of that series needs no rounding. */
ELEMENTARY double elementary_log(double x)
{
    const uint64_t one = (union double_bits){1}.bits, root = (union double_bits){M_SQRT1_2}.bits;
    const uint64_t bits = (union double_bits){x * (x < DBL_MIN ? 0x1p54 : 1)}.bits + (one - root);
    const double k =
        (union double_bits){.bits = bits >> 52 | (union double_bits){0x1p52}.bits}.real -
        (x < DBL_MIN ? 0x1p52 + 1023 + 54 : 0x1p52 + 1023);
    const double f = (union double_bits){.bits = (bits << 12 >> 12) + root}.real - 1;
    const double s = f / (2 + f), z = s * s, z2 = z * z, z4 = z2 * z2;
    const double low = (2.0 / 3 + z * (2.0 / 5)) + z2 * (2.0 / 7 + z * (2.0 / 9));
    const double middle = (2.0 / 11 + z * (2.0 / 13)) + z2 * (2.0 / 15 + z * (2.0 / 17));
    const double rest = z * (low + z4 * (middle + z4 * (2.0 / 19 + z * (2.0 / 21))));
    const double value = k * LN2_HIGH + (f - (s * (f - rest) - k * LN2_LOW));
    const double special = x == 0 ? -(double)INFINITY : (double)NAN;
    return (x > 0 ? value : special) + (x > DBL_MAX ? x : 0);
}

ELEMENTARY float elementary_logf(float x)
{
    const uint32_t one = (union float_bits){1}.bits,
                   root = (union float_bits){(float)M_SQRT1_2}.bits;
    const uint32_t bits = (union float_bits){x * (x < FLT_MIN ? 0x1p25F : 1)}.bits + (one - root);
    const float k = (float)(int32_t)(bits >> 23) - (x < FLT_MIN ? 127.0F + 25 : 127.0F);
    const float f = (union float_bits){.bits = (bits << 9 >> 9) + root}.real - 1;
    const float s = f / (2 + f), z = s * s;
    const float rest = z * ((2.0F / 3 + z * (2.0F / 5)) + z * z * (2.0F / 7 + z * (2.0F / 9)));
    const float value = k * (float)LN2_HIGH + (f - (s * (f - rest) - k * (float)LN2_LOW));
    const float special = x == 0 ? -INFINITY : NAN;
    return (x > 0 ? value : special) + (x > FLT_MAX ? x : 0);
}

#endif
