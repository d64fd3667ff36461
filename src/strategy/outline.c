#include "strategy/outline.h"

Outline outline_of(const Problem *problem, const Spec *spec) {
    Outline outline = {problem, spec, g_string_new(NULL)};
    spec->strategy->outline(&outline);
    if (problem->task->ratings) {
        outline_say(&outline, "have the judge rate the answer");
        outline_count(&outline, 1, spec->values[KEY_VOTES]);
    }
    return outline;
}

void outline_clear(Outline *outline) {
    if (outline->text)
        g_string_free(outline->text, TRUE);
    g_clear_error(&outline->error);
}

void outline_say(Outline *outline, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(outline->text, format, arguments);
    va_end(arguments);
    g_string_append_c(outline->text, '\n');
}

void outline_count(Outline *outline, double calls, double samples_each) {
    outline->most.calls += calls;
    outline->most.samples += calls * samples_each;
}

void outline_count_judging(Outline *outline, double times, double thoughts, bool of_states) {
    const Spec *spec = outline->spec;
    const Rules *rules = spec->task->rules;
    double aspects = of_states && rules && rules->aspects ? rules->most_aspects : 1;
    if (spec->values[KEY_EVALUATE] == EVALUATE_VOTE)
        outline_count(outline, thoughts > 1 ? times : 0, spec->values[KEY_VOTES]);
    else
        outline_count(outline, times * thoughts * aspects, spec->values[KEY_VOTES]);
}

void outline_count_choosing(Outline *outline, Scorer by, double times, double thoughts) {
    bool check_decides = by == BY_CHECK && problem_has_exact_check(outline->problem);
    if (by != BY_PERSON && !check_decides)
        outline_count_judging(outline, times, thoughts, false);
}

const char *scorer_phrase(Scorer by) {
    static const char *const phrases[] = {"the check", "the judge", "a person"};
    return phrases[by];
}
