#include "eval/frontier.h"

#include <math.h>

typedef struct {
    double accuracy, tokens;
} Point;

static Point point_of(const json_t *strategy) {
    Point point = {NAN, NAN};
    json_unpack((json_t *)strategy, "{sF s{sF}}", "accuracy", &point.accuracy, "per_problem",
                "tokens", &point.tokens);
    return point;
}

static bool beats(Point first, Point second) {
    return first.accuracy >= second.accuracy && first.tokens <= second.tokens &&
           (first.accuracy > second.accuracy || first.tokens < second.tokens);
}

void frontier_mark(const json_t *strategies) {
    for (size_t i = 0; i < json_array_size(strategies); i++) {
        Point own = point_of(json_array_get(strategies, i));
        bool is_beaten = false;
        for (size_t j = 0; j < json_array_size(strategies); j++)
            is_beaten |= beats(point_of(json_array_get(strategies, j)), own);
        json_object_set_new(json_array_get(strategies, i), "on_frontier",
                            isnan(own.tokens) ? json_null() : json_boolean(!is_beaten));
    }
}
