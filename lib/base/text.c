#include "base/text.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIGNIFICANT_DIGITS = 7, LEAST_DECIMALS = 4, EXACT_DIGITS = 15, LONGEST_NUMBER = 400 };

static const double POWERS_OF_TEN[EXACT_DIGITS + 1] = {
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

/* glibc and musl answer this with a static object, so it is cheap and cannot fail. */
static locale_t c_locale(void)
{
#ifdef __APPLE__
    return _c_locale;
#else
    return newlocale(LC_ALL_MASK, "C", (locale_t)0);
#endif
}

static bool parse_any_decimal(const char *text, size_t length, double *value)
{
    char copy[LONGEST_NUMBER + 1], *end;
    if (length == 0 || length > LONGEST_NUMBER)
        return false;
    memcpy(copy, text, length);
    copy[length] = '\0';
    if (strspn(copy, "0123456789+-.eE") != length)
        return false;
    const locale_t locale = c_locale();
    *value = strtod_l(copy, &end, locale);
    freelocale(locale);
    return end == copy + length && isfinite(*value);
}

/* Up to 15 digits and their power of ten are exact, so one division rounds correctly. */
bool text_to_real(const char *text, size_t length, double *value)
{
    const bool negative = length && *text == '-';
    size_t at = negative, digits = 0, decimals = 0;
    uint64_t mantissa = 0;
    for (; at < length && is_digit(text[at]); at++, digits++)
        mantissa = 10 * mantissa + (uint64_t)(text[at] - '0');
    if (at < length && text[at] == '.')
        for (at++; at < length && is_digit(text[at]); at++, digits++, decimals++)
            mantissa = 10 * mantissa + (uint64_t)(text[at] - '0');
    if (at < length || digits == 0 || digits > EXACT_DIGITS)
        return parse_any_decimal(text, length, value);
    const double size = (double)(int64_t)mantissa / POWERS_OF_TEN[decimals];
    *value = negative ? -size : size;
    return true;
}

bool text_to_integer(const char *text, size_t length, int64_t *value)
{
    size_t at = 0;
    uint64_t whole = 0;
    for (; at < length && is_digit(text[at]); at++)
        whole = 10 * whole + (uint64_t)(text[at] - '0');
    if (at == length && length > 0 && length <= EXACT_DIGITS) {
        *value = (int64_t)whole;
        return true;
    }
    double real;
    if (!text_to_real(text, length, &real) || fabs(real) > 0x1p53 || real != floor(real))
        return false;
    *value = (int64_t)real;
    return true;
}

/* Writes value / 10^decimals, without trailing zeros. The value is below 10^19. */
static char *write_fixed(char *out, uint64_t value, int decimals)
{
    for (; decimals > 0 && value % 10 == 0; decimals--)
        value /= 10;
    int digits = 1;
    for (uint64_t bound = 10; value >= bound || digits <= decimals; bound *= 10)
        digits++;
    char *const end = out + digits + (decimals > 0), *at = end;
    for (int place = 0; place < digits; place++, value /= 10) {
        if (place == decimals && place > 0)
            *--at = '.';
        *--at = (char)('0' + value % 10);
    }
    return end;
}

char *text_from_integer(char *out, int64_t value)
{
    if (value < 0)
        *out++ = '-';
    return write_fixed(out, value < 0 ? -(uint64_t)value : (uint64_t)value, 0);
}

static char *write_scientific(char *out, double size)
{
    const double exponent = floor(log10(size));
    const double mantissa = size * pow(10, SIGNIFICANT_DIGITS - 1 - exponent);
    out = write_fixed(out, (uint64_t)llrint(mantissa), SIGNIFICANT_DIGITS - 1);
    *out++ = 'e';
    return text_from_integer(out, (int64_t)exponent);
}

char *text_from_real(char *out, double value)
{
    const double size = fabs(value);
    if (isnan(value))
        return mempcpy(out, "NA", 2);
    if (size < 1e-300)
        return mempcpy(out, "0", 1);
    if (value < 0)
        *out++ = '-';
    if (isinf(value))
        return mempcpy(out, "Inf", 3);
    if (size < 1e-4 || size >= 1e13)
        return write_scientific(out, size);
    int decimals = LEAST_DECIMALS;
    while (size * POWERS_OF_TEN[decimals] < POWERS_OF_TEN[SIGNIFICANT_DIGITS - 1])
        decimals++;
    return write_fixed(out, (uint64_t)llrint(size * POWERS_OF_TEN[decimals]), decimals);
}

int text_vformat(char *out, size_t size, const char *format, va_list arguments)
{
    const locale_t locale = c_locale(), hosts = uselocale(locale);
    const int length = vsnprintf(out, size, format, arguments);
    uselocale(hosts);
    freelocale(locale);
    return length;
}

int text_format(char *out, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = text_vformat(out, size, format, arguments);
    va_end(arguments);
    return length;
}

/* As glibc's strverscmp. Digits after a leading zero are a fraction, and come before the rest. */
int text_compare_natural(const char *a, const char *b)
{
    size_t at = 0, number = 0; /* Where the texts differ, and where the digits before that start. */
    for (; a[at] && a[at] == b[at]; at++)
        number = is_digit(a[at]) ? number : at + 1;
    const int bytes = (unsigned char)a[at] - (unsigned char)b[at];
    size_t more_a = 0, more_b = 0;
    while (is_digit(a[at + more_a]))
        more_a++;
    while (is_digit(b[at + more_b]))
        more_b++;
    const bool whole =
        is_digit(a[number]) && is_digit(b[number]) && a[number] != '0' && b[number] != '0';
    if (whole && more_a != more_b)
        return more_a < more_b ? -1 : 1;
    if (number < at && strspn(a + number, "0") >= at - number && !more_a != !more_b)
        return more_a ? -1 : 1;
    return bytes;
}
