// The time that an evaluation is said to have left.
#include "harness.h"

#include "cli/eval_progress.h"

static void expect_left(EvalProgressView *view, reckon_progress progress, const char *expected) {
    progress.total = 300;
    g_autofree char *left = eval_progress_time_left(view, &progress);
    assert_string_equal(left, expected);
}

static void runs_that_share_samples_count_towards_the_pace(void **unused) {
    EvalProgressView view = {0};
    expect_left(&view, (reckon_progress){.seconds = 1}, "-:--");
    expect_left(&view, (reckon_progress){.done = 30, .afresh = 10, .seconds = 600}, "1:30:00");
}

static void runs_that_were_resumed_do_not(void **unused) {
    EvalProgressView view = {0};
    expect_left(&view, (reckon_progress){.done = 240, .seconds = 1}, "-:--");
    expect_left(&view, (reckon_progress){.done = 270, .afresh = 10, .seconds = 65}, "1:05");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_that_share_samples_count_towards_the_pace),
        cmocka_unit_test(runs_that_were_resumed_do_not)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
