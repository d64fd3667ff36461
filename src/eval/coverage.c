#include "eval/coverage.h"

#include <math.h>

enum { STEPS = 10 };

static double rank_of(const RatedAnswer *answer) {
    return isnan(answer->agreement) ? 0 : answer->agreement;
}

static int surest_first(const void *a, const void *b) {
    return (rank_of(a) < rank_of(b)) - (rank_of(a) > rank_of(b));
}

// Answers of equal agreement are never parted, since no bar could do that.
json_t *coverage_curve(RatedAnswer *answers, guint count) {
    json_t *curve = json_array();
    if (count)
        qsort(answers, count, sizeof *answers, surest_first);
    guint correct = 0;
    guint64 steps_done = 0;
    for (guint kept = 1; kept <= count && rank_of(answers) > 0; kept++) {
        const RatedAnswer *last = &answers[kept - 1];
        correct += last->is_correct;
        guint64 steps = (guint64)kept * STEPS / count;
        if (steps == steps_done || (kept < count && rank_of(last + 1) == rank_of(last)))
            continue;
        steps_done = steps;
        json_array_append_new(curve,
                              json_pack("{sf sf si si sf}", "min_agreement", rank_of(last),
                                        "coverage", (double)kept / count, "problems", kept,
                                        "correct", correct, "accuracy", (double)correct / kept));
    }
    return curve;
}
