// Intervals and paired tests. Intervals are at 95% and tests two-sided.
#pragma once

#include <stddef.h>

typedef struct {
    double low, high;
} Interval;

// Wilson's, for a share of `count` problems.
Interval wilson_interval(double share, size_t count);

// The exact sign test, which on right-or-wrong pairs is McNemar's. Returns p.
double sign_test(size_t better, size_t worse);

typedef struct {
    size_t count;
    double mean, median;
    Interval interval; // Student's
    double p;          // of Student's test that the mean is 0
} Estimate;

// Values that are NAN are left out. What too few values cannot tell is NAN.
Estimate estimate_mean(const double *values, size_t count);
