#include "eval/tally.h"

#include "base/text.h"
#include "eval/coverage.h"
#include "eval/distinct_questions.h"

#include <math.h>
#include <string.h>

static const double NOISE = 0.05; // a gap whose p is at least this is within noise

enum { EXCERPT_CHARACTERS = 300, MOST_DISAGREEMENTS = 1000 };

static const char *const figure_names[FIRST_METRIC] = {"correct",
                                                       "any_correct",
                                                       "seconds",
                                                       "thoughts",
                                                       "visited",
                                                       "hops",
                                                       "volume",
                                                       "calls",
                                                       "cached_calls",
                                                       "prompt_tokens",
                                                       "completion_tokens",
                                                       "reasoning_tokens",
                                                       "reused_prompt_tokens",
                                                       "new_tokens",
                                                       "estimated",
                                                       "cost_usd",
                                                       "new_cost_usd"};

// From the most agreement down.
typedef enum { NO_VOTE, ALL_AGREE, MOST_AGREE, SOME_AGREE, ONE_AGREES, LEVEL_COUNT } Level;

static const char *const level_names[LEVEL_COUNT] = {NULL, "all", "most", "some", "one"};

typedef struct {
    Level level;
    bool is_spoilt;
    double agreement; // 0 until it has run, and NAN where it has none
} Circumstances;

typedef struct {
    json_t *failures, *first_wrong_steps; // each name or step to the number of its trials
    guint escalated;
    RunFacts facts; // the models, and what each has spent over all trials
} StrategyCounts;

struct Tally {
    const Study *study;
    guint width;
    Questions questions;
    Circumstances *circumstances; // by trial
    double *figures;              // by trial, then TrialFigure; NAN for unknown
    StrategyCounts *counts;       // by strategy
    bool is_whole;                // no trial was left out or cut short
    bool has_result;              // some trial has ended with a status other than `error`
    json_t **answers;             // by trial; NULL unless they are kept
};

Tally *tally_new(const Study *study, bool keeps_answers) {
    Tally *tally = g_new(Tally, 1);
    size_t trials = study_trials(study);
    *tally = (Tally){study,
                     FIRST_METRIC + (guint)json_array_size(study->metrics),
                     questions_find(study->data, study->repeats),
                     g_new0(Circumstances, trials),
                     .counts = g_new(StrategyCounts, study->configs->len),
                     .answers = keeps_answers ? g_new0(json_t *, trials + 1) : NULL};
    tally->figures = g_new(double, trials * tally->width);
    for (size_t i = 0; i < trials * tally->width; i++)
        tally->figures[i] = i % tally->width <= ANY_CORRECT ? 0 : NAN;
    for (size_t i = 0; i < trials; i++)
        tally->circumstances[i].is_spoilt = true; // until it has run
    for (guint i = 0; i < study->configs->len; i++)
        tally->counts[i] = (StrategyCounts){json_object(), json_object()};
    return tally;
}

void tally_free(Tally *tally) {
    for (guint i = 0; tally->answers && i < study_trials(tally->study); i++)
        json_decref(tally->answers[i]);
    g_free(tally->answers);
    g_free(tally->figures);
    g_free(tally->circumstances);
    questions_clear(&tally->questions);
    for (guint i = 0; i < tally->study->configs->len; i++) {
        json_decref(tally->counts[i].failures);
        json_decref(tally->counts[i].first_wrong_steps);
    }
    g_free(tally->counts);
    g_free(tally);
}

static const char *name_of(const Tally *tally, guint figure) {
    return figure < FIRST_METRIC
               ? figure_names[figure]
               : json_string_value(json_array_get(tally->study->metrics, figure - FIRST_METRIC));
}

static void count(json_t *counts, const char *key) {
    if (key)
        json_object_set_new(counts, key, json_integer(json_count_at(counts, key) + 1));
}

static json_t *excerpt(const json_t *row, const char *key) {
    const char *text = json_text_at(row, key);
    g_autofree char *cut = text ? text_excerpt(text, EXCERPT_CHARACTERS) : NULL;
    return json_text_or_null(cut);
}

static Level level_of(const TrialResult *result) {
    if (result->votes <= 1)
        return result->votes ? ONE_AGREES : NO_VOTE;
    if (result->votes == result->voters)
        return ALL_AGREE;
    return 2 * result->votes > result->voters ? MOST_AGREE : SOME_AGREE;
}

void tally_add(Tally *tally, guint trial, const TrialResult *result) {
    tally->circumstances[trial] =
        (Circumstances){level_of(result), result->is_spoilt, result->agreement};
    memcpy(tally->figures + (size_t)trial * tally->width, result->figures->data,
           tally->width * sizeof(double));
    StrategyCounts *counts = &tally->counts[study_trial(tally->study, trial).config];
    g_autofree char *step = text_from_number(result->first_wrong_step);
    count(counts->failures, result->failure);
    count(counts->first_wrong_steps, result->first_wrong_step ? step : NULL);
    counts->escalated += result->is_escalated;
    tally->has_result |= result->status != RECKON_ERROR;
    for (ModelRole role = 0; role < MODEL_ROLE_COUNT; role++) {
        counts->facts.models[role] = result->facts.models[role];
        usage_add(&counts->facts.spending.by_model[role], &result->facts.spending.by_model[role]);
    }
    const json_t *row = result->row;
    if (tally->answers)
        tally->answers[trial] =
            json_pack("[ooooO]", excerpt(row, "input"), excerpt(row, "label"),
                      excerpt(row, "answer"), excerpt(row, "failure"), json_object_get(row, "run"));
}

bool tally_has_only_errors(const Tally *tally) {
    return !tally->has_result;
}

static double figure_at(const Tally *tally, size_t problem, guint config, guint figure) {
    return tally->figures[(problem * tally->study->configs->len + config) * tally->width + figure];
}

typedef struct {
    double sum;
    guint count;
} FigureTotal;

// Over `count` problems, from `first` in steps of `stride`.
static FigureTotal total_over(const Tally *tally, guint config, guint figure, guint first,
                              guint stride, guint count) {
    FigureTotal total = {0};
    for (size_t i = 0; i < count; i++) {
        double value = figure_at(tally, first + i * stride, config, figure);
        total.sum += isnan(value) ? 0 : value;
        total.count += !isnan(value);
    }
    return total;
}

static FigureTotal total_of(const Tally *tally, guint config, guint figure) {
    return total_over(tally, config, figure, 0, 1,
                      tally->study->data->rows->len * tally->study->repeats);
}

static double mean_of(FigureTotal total) {
    return total.count ? total.sum / total.count : NAN;
}

static Circumstances circumstances_at(const Tally *tally, size_t problem, guint config) {
    return tally->circumstances[problem * tally->study->configs->len + config];
}

// For each problem.
static double *values_of(const Tally *tally, guint config, guint figure) {
    double *values = g_new(double, tally->questions.problems);
    for (guint i = 0; i < tally->questions.problems; i++)
        values[i] = figure_at(tally, i, config, figure);
    return values;
}

// For each question, how far the strategy is above the first, on the problems that neither had
// spoilt.
static double *gaps_of(const Tally *tally, guint config, guint figure) {
    g_autofree double *gaps = values_of(tally, config, figure);
    for (guint i = 0; i < tally->questions.problems; i++)
        gaps[i] =
            circumstances_at(tally, i, config).is_spoilt || circumstances_at(tally, i, 0).is_spoilt
                ? NAN
                : gaps[i] - figure_at(tally, i, 0, figure);
    return questions_means(&tally->questions, gaps);
}

// A spoilt run that counts as wrong might have been right, so the interval also covers the
// accuracy without those.
static Interval accuracy_interval(const Tally *tally, guint config) {
    g_autofree double *marks = values_of(tally, config, CORRECT);
    Interval counted = questions_interval(&tally->questions, marks);
    for (guint i = 0; i < tally->questions.problems; i++)
        if (!marks[i] && circumstances_at(tally, i, config).is_spoilt)
            marks[i] = NAN;
    return (Interval){counted.low,
                      fmax(counted.high, questions_interval(&tally->questions, marks).high)};
}

static json_t *interval_to_json(Interval interval) {
    return isnan(interval.low) ? json_null() : json_pack("[ff]", interval.low, interval.high);
}

static json_t *comparison(const Tally *tally, double difference, double p) {
    p = tally->is_whole ? p : NAN;
    return json_pack("{sososb}", "difference", json_number_or_null(difference), "p",
                     json_number_or_null(p), "within_noise", !(p < NOISE));
}

static json_t *compare_accuracy(const Tally *tally, guint config) {
    guint rows = tally->questions.count;
    g_autofree double *gaps = gaps_of(tally, config, CORRECT);
    guint better = 0;
    guint worse = 0;
    for (guint row = 0; row < rows; row++) {
        better += gaps[row] > 0;
        worse += gaps[row] < 0;
    }
    // Over seeds, gaps have sizes as well as signs. But no test of so few rows can pass this floor.
    Estimate gap = estimate_mean(gaps, rows);
    double p = !gap.count                   ? NAN
               : tally->study->repeats == 1 ? sign_test(better, worse)
                                            : fmax(gap.p, sign_test(better + worse, 0));
    json_t *paired = comparison(tally, gap.mean, p);
    json_object_update_new(
        paired, json_pack("{sisisi}", "rows", (int)gap.count, "better", better, "worse", worse));
    return paired;
}

static json_t *accuracy_to_json(const Tally *tally, guint config) {
    const Study *study = tally->study;
    guint rows = study->data->rows->len;
    if (!study->can_grade)
        return json_pack("{si sn sn sn sn sn sn}", "correct", 0, "accuracy", "ci95", "any_correct",
                         "any_accuracy", "accuracy_by_seed", "paired");
    FigureTotal correct = total_of(tally, config, CORRECT);
    FigureTotal any = total_of(tally, config, ANY_CORRECT);
    json_t *by_seed = json_array();
    for (guint repeat = 0; repeat < study->repeats; repeat++)
        json_array_append_new(by_seed, json_real(mean_of(total_over(tally, config, CORRECT, repeat,
                                                                    study->repeats, rows))));
    return json_pack("{si sf so si sf so so}", "correct", (int)correct.sum, "accuracy",
                     mean_of(correct), "ci95", interval_to_json(accuracy_interval(tally, config)),
                     "any_correct", (int)any.sum, "any_accuracy", mean_of(any), "accuracy_by_seed",
                     by_seed, "paired", config ? compare_accuracy(tally, config) : json_null());
}

static json_t *metric_to_json(const Tally *tally, guint config, guint figure) {
    guint rows = tally->questions.count;
    g_autofree double *values = values_of(tally, config, figure);
    g_autofree double *means = questions_means(&tally->questions, values);
    g_autofree double *gaps = gaps_of(tally, config, figure);
    Estimate own = estimate_mean(means, rows);
    Estimate gap = estimate_mean(gaps, rows);
    return json_pack("{si so so so so}", "rows", (int)own.count, "mean",
                     json_number_or_null(own.mean), "median", json_number_or_null(own.median),
                     "ci95", interval_to_json(own.interval), "paired",
                     config ? comparison(tally, gap.mean, gap.p) : json_null());
}

static json_t *usage_to_json(const Tally *tally, guint config, guint ran) {
    json_t *usage = json_object();
    for (TrialFigure figure = CALLS; figure < FIRST_METRIC; figure++) {
        FigureTotal total = total_of(tally, config, figure);
        json_object_set_new(usage, figure_names[figure],
                            figure == ESTIMATED ? json_boolean(total.sum > 0)
                            : figure < COST
                                ? json_integer((json_int_t)total.sum)
                                : json_number_or_null(ran && total.count ? total.sum : NAN));
    }
    return usage;
}

static double mean_tokens(const Tally *tally, guint config) {
    return mean_of(total_of(tally, config, PROMPT_TOKENS)) +
           mean_of(total_of(tally, config, COMPLETION_TOKENS));
}

// Calls, tokens and cost count stored replies, so that sharing a store flatters no strategy.
static json_t *means_to_json(const Tally *tally, guint config) {
    double means[FIRST_METRIC];
    for (TrialFigure figure = 0; figure < FIRST_METRIC; figure++)
        means[figure] = mean_of(total_of(tally, config, figure));
    json_t *json =
        json_pack("{sososo}", "calls", json_number_or_null(means[CALLS] + means[CACHED_CALLS]),
                  "tokens", json_number_or_null(mean_tokens(tally, config)), "cost_usd",
                  json_number_or_null(means[COST]));
    for (TrialFigure figure = SECONDS; figure <= VOLUME; figure++)
        json_object_set_new(json, figure_names[figure], json_number_or_null(means[figure]));
    return json;
}

static json_t *sorted_by_key(const json_t *object) {
    g_autofree char *text = json_to_text(object, JSON_SORT_KEYS);
    return json_loads(text, 0, NULL);
}

static json_t *agreement_to_json(const Tally *tally, guint config) {
    json_t *list = json_array();
    for (Level level = ALL_AGREE; tally->study->can_grade && level < LEVEL_COUNT; level++) {
        g_autofree double *marks = values_of(tally, config, CORRECT);
        FigureTotal correct = {0};
        for (guint i = 0; i < tally->questions.problems; i++) {
            bool is_at_level = circumstances_at(tally, i, config).level == level;
            correct.sum += is_at_level ? marks[i] : 0;
            correct.count += is_at_level;
            marks[i] = is_at_level ? marks[i] : NAN;
        }
        if (correct.count)
            json_array_append_new(
                list,
                json_pack("{ss si si sf so}", "level", level_names[level], "problems",
                          correct.count, "correct", (int)correct.sum, "accuracy", mean_of(correct),
                          "ci95", interval_to_json(questions_interval(&tally->questions, marks))));
    }
    return list;
}

static json_t *coverage_to_json(const Tally *tally, guint config) {
    guint count = tally->study->can_grade ? tally->questions.problems : 0;
    g_autofree RatedAnswer *answers = g_new(RatedAnswer, count);
    for (guint i = 0; i < count; i++)
        answers[i] = (RatedAnswer){circumstances_at(tally, i, config).agreement,
                                   figure_at(tally, i, config, CORRECT) > 0};
    return coverage_curve(answers, count);
}

// Whether no other strategy beats it on both accuracy and tokens; null where either is unknown.
static json_t *frontier_to_json(const Tally *tally, guint config) {
    double accuracy = mean_of(total_of(tally, config, CORRECT));
    double tokens = mean_tokens(tally, config);
    if (!tally->study->can_grade || isnan(tokens))
        return json_null();
    for (guint other = 0; other < tally->study->configs->len; other++) {
        double gain = mean_of(total_of(tally, other, CORRECT)) - accuracy;
        double saving = tokens - mean_tokens(tally, other);
        if (gain >= 0 && saving >= 0 && (gain > 0 || saving > 0))
            return json_false();
    }
    return json_true();
}

static json_t *config_to_json(const Tally *tally, guint index) {
    const Study *study = tally->study;
    const StrategyConfig *config = &g_array_index(study->configs, StrategyConfig, index);
    const StrategyCounts *counts = &tally->counts[index];
    guint problems = study->data->rows->len * study->repeats;
    guint ran = total_of(tally, index, SECONDS).count;
    g_autofree char *spec = spec_to_text(&config->spec);
    json_t *json =
        json_pack("{ss so si sI si}", "strategy", spec, "name", json_text_or_null(config->name),
                  "problems", problems, "errors",
                  (json_int_t)json_count_at(counts->failures, "error"), "not_run", problems - ran);
    json_object_update_new(json, accuracy_to_json(tally, index));
    json_t *metrics = json_object();
    for (guint figure = FIRST_METRIC; figure < tally->width; figure++) {
        json_t *metric = metric_to_json(tally, index, figure);
        json_object_set(json, name_of(tally, figure), json_object_get(metric, "mean"));
        json_object_set_new(metrics, name_of(tally, figure), metric);
    }
    json_object_update_new(json, json_pack("{sososo}", "metrics", metrics, "usage",
                                           usage_to_json(tally, index, ran), "per_problem",
                                           means_to_json(tally, index)));
    json_object_set_new(json, "by_agreement", agreement_to_json(tally, index));
    json_object_set_new(json, "by_coverage", coverage_to_json(tally, index));
    json_object_set_new(json, "failures", sorted_by_key(counts->failures));
    json_object_set_new(json, "first_wrong_step", sorted_by_key(counts->first_wrong_steps));
    if (runtime_has(&study->engine->runtime, ROLE_ESCALATION)) {
        json_object_set_new(json, "models", models_to_json(&counts->facts));
        json_object_set_new(json, "escalated", json_real((double)counts->escalated / MAX(ran, 1)));
    }
    if (config->family)
        json_object_set_new(json, "sweep",
                            json_pack("{so so so}", "of", json_text_or_null(config->family), "key",
                                      json_text_or_null(study->sweep.key), "value",
                                      json_text_or_null(config->value)));
    json_object_set_new(json, "on_frontier", frontier_to_json(tally, index));
    return json;
}

// A command's scores are on no known scale, so a run without one gets the lowest there is, or 0.
static void fill_in_scores(Tally *tally, guint figure) {
    size_t count = (size_t)study_trials(tally->study) * tally->width;
    double least = NAN;
    for (size_t i = figure; i < count; i += tally->width)
        least = fmin(least, tally->figures[i]);
    for (size_t i = figure; i < count && !isnan(least); i += tally->width)
        if (isnan(tally->figures[i]))
            tally->figures[i] = fmin(least, 0);
}

json_t *tally_summary(Tally *tally, bool is_whole) {
    tally->is_whole = is_whole;
    for (guint figure = FIRST_METRIC; figure < tally->width; figure++)
        if (strcmp(name_of(tally, figure), "score") == 0)
            fill_in_scores(tally, figure);
    json_t *strategies = json_array();
    for (guint i = 0; i < tally->study->configs->len; i++)
        json_array_append_new(strategies, config_to_json(tally, i));
    return strategies;
}

// By whether they are right; where none is, or nothing can tell, by the first metric.
static bool disagree(const Tally *tally, guint problem) {
    guint configs = tally->study->configs->len;
    bool differ = false;
    for (guint i = 0; i < configs; i++) {
        if (!tally->answers[problem * configs + i])
            return false;
        differ |= figure_at(tally, problem, i, CORRECT) != figure_at(tally, problem, 0, CORRECT);
        differ |=
            tally->width > FIRST_METRIC && fabs(figure_at(tally, problem, i, FIRST_METRIC) -
                                                figure_at(tally, problem, 0, FIRST_METRIC)) > 0;
    }
    return differ;
}

static json_t *disagreement(const Tally *tally, guint problem) {
    enum { INPUT, LABEL, ANSWER, FAILURE, RUN };
    guint configs = tally->study->configs->len;
    json_t *const *kept = tally->answers + (size_t)problem * configs;
    json_t *answers = json_array();
    for (guint i = 0; i < configs; i++)
        json_array_append_new(
            answers,
            json_pack("{sO sO sO sb so}", "answer", json_array_get(kept[i], ANSWER), "failure",
                      json_array_get(kept[i], FAILURE), "run", json_array_get(kept[i], RUN),
                      "correct", figure_at(tally, problem, i, CORRECT) > 0, "metric",
                      json_number_or_null(tally->width > FIRST_METRIC
                                              ? figure_at(tally, problem, i, FIRST_METRIC)
                                              : NAN)));
    Trial trial = study_trial(tally->study, problem * configs);
    return json_pack("{si si sO sO so}", "row", trial.row->number, "repeat", trial.repeat, "input",
                     json_array_get(kept[0], INPUT), "label", json_array_get(kept[0], LABEL),
                     "answers", answers);
}

json_t *tally_disagreements(const Tally *tally) {
    json_t *rows = json_array();
    guint found = 0;
    for (guint problem = 0; problem < tally->study->data->rows->len * tally->study->repeats;
         problem++)
        if (disagree(tally, problem) && found++ < MOST_DISAGREEMENTS)
            json_array_append_new(rows, disagreement(tally, problem));
    return json_pack("{siso}", "count", found, "rows", rows);
}
