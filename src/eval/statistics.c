#include "eval/statistics.h"

#include <glib.h>
#include <math.h>

static const double Z_95 = 1.959963984540054;

Interval wilson_interval(double share, size_t count) {
    if (!count)
        return (Interval){0, 1};
    double pull = Z_95 * Z_95 / (double)count;
    double centre = (share + pull / 2) / (1 + pull);
    double reach = sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull);
    return (Interval){share > 0 ? centre - reach : 0, share < 1 ? centre + reach : 1};
}

// The regularised incomplete beta function, by its hypergeometric series (DLMF 8.17.8), whose
// terms are positive and, below the mean, falling.
static double incomplete_beta(double x, double a, double b) {
    if (x <= 0)
        return 0;
    if (x > (a + 1) / (a + b + 2))
        return 1 - incomplete_beta(1 - x, b, a);
    double sum = 0;
    double term = 1;
    for (size_t n = 0; term > sum * 1e-17; n++) {
        sum += term;
        term *= x * (a + b + (double)n) / (a + 1 + (double)n);
    }
    return exp(a * log(x) + b * log1p(-x) + lgamma(a + b) - lgamma(a + 1) - lgamma(b)) * sum;
}

double sign_test(size_t better, size_t worse) {
    if (better == worse)
        return 1;
    return fmin(
        1, 2 * incomplete_beta(0.5, (double)MAX(better, worse), (double)MIN(better, worse) + 1));
}

static double student_tails(double t, double freedom) {
    return incomplete_beta(freedom / (freedom + t * t), freedom / 2, 0.5);
}

static double student_95(double freedom) {
    enum { HALVINGS = 50 };
    Interval range = {Z_95, 13};
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (range.low + range.high) / 2;
        *(student_tails(middle, freedom) > 0.05 ? &range.low : &range.high) = middle;
    }
    return range.low;
}

static int rising(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

Estimate estimate_mean(const double *values, size_t count) {
    g_autofree double *known = g_new(double, count);
    Estimate estimate = {0, NAN, NAN, {NAN, NAN}, NAN};
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i]))
            sum += known[estimate.count++] = values[i];
    if (!estimate.count)
        return estimate;
    double n = (double)estimate.count;
    qsort(known, estimate.count, sizeof *known, rising);
    estimate.mean = sum / n;
    estimate.median = (known[(estimate.count - 1) / 2] + known[estimate.count / 2]) / 2;
    if (estimate.count == 1)
        return estimate;
    double squares = 0;
    for (size_t i = 0; i < estimate.count; i++)
        squares += pow(known[i] - estimate.mean, 2);
    double error = sqrt(squares / (n - 1) / n);
    double reach = student_95(n - 1) * error;
    estimate.interval = (Interval){estimate.mean - reach, estimate.mean + reach};
    estimate.p = estimate.mean == 0 ? 1 : student_tails(estimate.mean / error, n - 1);
    return estimate;
}
