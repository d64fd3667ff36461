// A search compares only the states of one problem, so their features and worths are taken relative
// to that problem's means. A ridge regression on those fits the differences within every pair, and
// spends no weight on how hard a problem is. Answers are taken relative to the mean of all: a
// problem has few, which often are all right or all wrong, and a vote needs each one's chance of
// being right. Features are scaled to unit variance, and the scales are folded into the weights
// afterwards.
//
// A judge of choices has a head for each choice, fitted to whether that is the right one. Their
// outputs go through a softmax, whose sharpness is the one that best predicts the rows that were
// kept out of the fit.
#include "learn/head.h"

#include "learn/ridge.h"

#include <math.h>

enum { VALIDATION_EVERY = 4 };
static const double USUAL_PENALTY = 300;
static const double OTHER_PENALTIES[] = {3000, 30000, 30, 3};

static const GArray *examples_at(const GPtrArray *lessons, guint index) {
    return ((const Lesson *)lessons->pdata[index])->examples;
}

static const Example *example_at(const GArray *examples, guint index) {
    return &g_array_index(examples, Example, index);
}

static GArray *example_features(const Example *example, FeatureSource source) {
    return features_of(source, example->text, example->hidden, CANDIDATE_DEPTHS);
}

bool lessons_can_teach(const GPtrArray *lessons, JudgeSubject subject) {
    const Example *first = NULL;
    for (guint i = 0; i < lessons->len; i++) {
        const GArray *examples = examples_at(lessons, i);
        for (guint j = 0; j < examples->len; j++) {
            if (!first || (!j && subject == JUDGES_STATES))
                first = example_at(examples, j);
            if (example_at(examples, j)->worth != first->worth ||
                example_at(examples, j)->choice != first->choice)
                return true;
        }
    }
    return false;
}

// The examples as a regression. In its rows, and in `means` and `scales`, the worth follows the
// features.
typedef struct {
    JudgeSubject subject;
    FeatureSource source;
    guint width;    // of the features
    double *means;  // over all examples
    double *scales; // that give each feature unit variance; 0 for one that never varies
    Ridge *ridge;
} Regression;

static void regression_clear(Regression *regression) {
    g_free(regression->means);
    g_free(regression->scales);
    ridge_free(regression->ridge);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Regression, regression_clear)

// Subtracts their mean from `count` rows, and returns it.
static double *centre(double *rows, gsize count, gsize columns) {
    double *means = g_new0(double, columns);
    for (gsize i = 0; i < count * columns; i++)
        means[i % columns] += rows[i];
    for (gsize column = 0; column < columns && count; column++)
        means[column] /= (double)count;
    for (gsize i = 0; i < count * columns; i++)
        rows[i] -= means[i % columns];
    return means;
}

// `choice` is the one whose head this is, and 0 for another kind of judge.
static Regression regression_new(const GPtrArray *lessons, JudgeSubject subject,
                                 FeatureSource source, guint choice) {
    static const double NO_VARIANCE = 1e-16;
    g_autoptr(GArray) table = g_array_new(FALSE, FALSE, sizeof(double));
    guint width = 0;
    for (guint i = 0; i < lessons->len; i++) {
        for (guint j = 0; j < examples_at(lessons, i)->len; j++) {
            const Example *example = example_at(examples_at(lessons, i), j);
            g_autoptr(GArray) features = example_features(example, source);
            width = features->len;
            g_array_set_size(table, table->len + width + 1);
            double *row = &g_array_index(table, double, table->len - width - 1);
            for (guint column = 0; column < width; column++)
                row[column] = g_array_index(features, float, column);
            row[width] = example->choice == choice ? example->worth : 0;
        }
    }
    gsize columns = width + 1;
    gsize count = table->len / columns;
    double *rows = (double *)table->data;
    Regression regression = {
        subject,         source, width, centre(rows, count, columns), g_new0(double, columns),
        ridge_new(width)};
    for (gsize i = 0, first = 0; subject == JUDGES_STATES && i < lessons->len;
         first += examples_at(lessons, (guint)i++)->len)
        g_free(centre(rows + first * columns, examples_at(lessons, (guint)i)->len, columns));
    for (gsize i = 0; i < count * columns; i++)
        regression.scales[i % columns] += rows[i] * rows[i] / (double)count;
    for (gsize column = 0; column < width; column++)
        regression.scales[column] =
            regression.scales[column] > NO_VARIANCE ? 1 / sqrt(regression.scales[column]) : 0;
    for (double *row = rows; row < rows + count * columns; row += columns) {
        for (gsize column = 0; column < width; column++)
            row[column] *= regression.scales[column];
        ridge_add(regression.ridge, row, row[width]);
    }
    return regression;
}

static LearnedJudge *regression_fit(const Regression *regression, double penalty) {
    LearnedJudge *judge = g_new(LearnedJudge, 1);
    *judge = (LearnedJudge){regression->subject, regression->source,
                            ridge_solve(regression->ridge, penalty),
                            regression->means[regression->width]};
    for (guint i = 0; i < regression->width; i++) {
        g_array_index(judge->weights, double, i) *= regression->scales[i];
        judge->bias -= g_array_index(judge->weights, double, i) * regression->means[i];
    }
    return judge;
}

static LearnedJudge *fit_head(const GPtrArray *lessons, JudgeSubject subject, FeatureSource source,
                              guint choice, double penalty) {
    g_auto(Regression) regression = regression_new(lessons, subject, source, choice);
    return regression_fit(&regression, penalty);
}

static LearnedJudge *fit_judge(const GPtrArray *lessons, const HeadPlan *plan, FeatureSource source,
                               double penalty) {
    if (plan->subject != JUDGES_CHOICES)
        return fit_head(lessons, plan->subject, source, 0, penalty);
    LearnedJudge *judge = g_new(LearnedJudge, 1);
    *judge = (LearnedJudge){JUDGES_CHOICES, source, g_array_new(FALSE, FALSE, sizeof(double)),
                            .choice_biases = g_array_new(FALSE, FALSE, sizeof(double))};
    for (guint choice = 0; choice < plan->choices; choice++) {
        g_autoptr(LearnedJudge) head = fit_head(lessons, JUDGES_CHOICES, source, choice, penalty);
        g_array_append_vals(judge->weights, head->weights->data, head->weights->len);
        g_array_append_val(judge->choice_biases, head->bias);
    }
    return judge;
}

static double *choice_probabilities(const LearnedJudge *judge, const Example *example) {
    g_autoptr(GArray) features = example_features(example, judge->source);
    return learned_judge_weigh(judge, features, judge->choice_biases->len);
}

// The pairs of the right choice and each other.
static void count_choice_pairs(PairCount *count, const LearnedJudge *judge,
                               const Example *example) {
    g_autofree double *weights = choice_probabilities(judge, example);
    for (guint other = 0; other < judge->choice_biases->len; other++) {
        double lead = weights[example->choice] - weights[other];
        count->pairs += other != example->choice;
        count->right += other == example->choice || lead < 0 ? 0 : lead > 0 ? 1 : 0.5;
    }
    count->unseen++;
}

// The log loss if the heads' outputs were multiplied by `sharpness`. As in Platt's scaling, each
// label is taken to be a little doubtful, or a few rows that are all right would ask for certainty.
static double sharpened_loss(const LearnedJudge *judge, const GPtrArray *lessons,
                             double sharpness) {
    guint count = judge->choice_biases->len;
    double doubt = 1.0 / (lessons->len + 2);
    double loss = 0;
    for (guint i = 0; i < lessons->len; i++) {
        const Example *example = example_at(examples_at(lessons, i), 0);
        g_autofree double *weights = choice_probabilities(judge, example);
        double sum = 0;
        for (guint choice = 0; choice < count; choice++) {
            sum += pow(weights[choice], sharpness);
            loss -= sharpness * log(weights[choice]) *
                    (choice == example->choice ? 1 - doubt : doubt / (count - 1));
        }
        loss += log(sum);
    }
    return loss;
}

static double best_sharpness(const LearnedJudge *judge, const GPtrArray *held_out) {
    enum { STEPS = 20 }; // each a quarter more, up to about 90
    double best = 1;
    double least = sharpened_loss(judge, held_out, best);
    for (int step = 1; step <= STEPS; step++) {
        double loss = sharpened_loss(judge, held_out, pow(1.25, step));
        best = loss < least ? pow(1.25, step) : best;
        least = fmin(loss, least);
    }
    return best;
}

static void scale_all(GArray *numbers, double factor) {
    for (guint i = 0; i < numbers->len; i++)
        g_array_index(numbers, double, i) *= factor;
}

static void count_pairs(PairCount *count, const GArray *examples, const double *scores) {
    static const double TIE = 1e-9;
    for (guint better = 0; better < examples->len; better++) {
        for (guint worse = 0; worse < examples->len; worse++) {
            double lead = scores[better] - scores[worse];
            if (isnan(lead) ||
                example_at(examples, better)->worth <= example_at(examples, worse)->worth)
                continue;
            count->pairs++;
            count->right += lead > TIE ? 1 : lead < -TIE ? 0 : 0.5;
        }
    }
}

// Small puzzles share states, and a head that had only memorised them must not look good.
PairCount head_rank(const LearnedJudge *judge, const GPtrArray *fitted, const GPtrArray *held_out) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < fitted->len && judge->subject == JUDGES_STATES; i++)
        for (guint j = 0; j < examples_at(fitted, i)->len; j++)
            g_hash_table_add(seen, example_at(examples_at(fitted, i), j)->text);
    PairCount count = {0};
    for (guint i = 0; i < held_out->len; i++) {
        const GArray *examples = examples_at(held_out, i);
        if (judge->subject == JUDGES_CHOICES) {
            count_choice_pairs(&count, judge, example_at(examples, 0));
            continue;
        }
        g_autofree double *scores = g_new(double, examples->len);
        for (guint j = 0; j < examples->len; j++) {
            g_autoptr(GArray) features = example_features(example_at(examples, j), judge->source);
            bool is_seen = g_hash_table_contains(seen, example_at(examples, j)->text);
            scores[j] = is_seen ? NAN : learned_judge_score(judge, features);
            count.seen += is_seen;
            count.unseen += !is_seen;
        }
        count_pairs(&count, examples, scores);
    }
    return count;
}

// The settings that have ranked best so far.
typedef struct {
    const GPtrArray *fitted, *held_out;
    FeatureSource source;
    double penalty;
    double right; // pairs
} HeadChoice;

static void try_settings(HeadChoice *choice, const HeadPlan *plan, FeatureSource source,
                         double penalty) {
    g_autoptr(LearnedJudge) judge = fit_judge(choice->fitted, plan, source, penalty);
    double right = head_rank(judge, choice->fitted, choice->held_out).right;
    if (right > choice->right)
        *choice = (HeadChoice){choice->fitted, choice->held_out, source, penalty, right};
}

// First the source, and then the penalty. Of equal depths the shallower wins, as it costs less.
static void choose_settings(HeadChoice *choice, const HeadPlan *plan) {
    for (guint depth = 1; depth < WHOLE_DEPTH && !plan->counts_words; depth++)
        for (Pooling pooling = 0; pooling < POOLING_COUNT; pooling++)
            if (CANDIDATE_DEPTHS & depth_set_of(depth) && plan->may_go_on(plan->payload))
                try_settings(choice, plan, (FeatureSource){depth, pooling}, USUAL_PENALTY);
    if (plan->counts_words)
        try_settings(choice, plan, choice->source, USUAL_PENALTY);
    for (size_t i = 0; i < G_N_ELEMENTS(OTHER_PENALTIES) && plan->may_go_on(plan->payload); i++)
        try_settings(choice, plan, choice->source, OTHER_PENALTIES[i]);
}

LearnedJudge *head_learn(const GPtrArray *lessons, const HeadPlan *plan, double *penalty) {
    g_autoptr(GPtrArray) fitted = g_ptr_array_new();
    g_autoptr(GPtrArray) held_out = g_ptr_array_new();
    for (guint i = 0; i < lessons->len; i++)
        g_ptr_array_add(i % VALIDATION_EVERY == 1 ? held_out : fitted, lessons->pdata[i]);
    HeadChoice choice = {
        fitted, held_out, {plan->counts_words ? 0 : WHOLE_DEPTH / 2, POOLING_MEAN}, USUAL_PENALTY};
    if (lessons_can_teach(fitted, plan->subject))
        choose_settings(&choice, plan);
    if (penalty)
        *penalty = choice.penalty;
    LearnedJudge *judge = fit_judge(lessons, plan, choice.source, choice.penalty);
    if (plan->subject == JUDGES_CHOICES) {
        g_autoptr(LearnedJudge) trial = fit_judge(fitted, plan, choice.source, choice.penalty);
        double sharpness = best_sharpness(trial, held_out);
        scale_all(judge->weights, sharpness);
        scale_all(judge->choice_biases, sharpness);
    }
    return judge;
}

LearnedJudge *head_refit(const LearnedJudge *judge, double penalty, const GPtrArray *lessons,
                         const GPtrArray *others) {
    g_autoptr(GHashTable) reached = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < others->len; i++) {
        const GPtrArray *texts = ((const Lesson *)others->pdata[i])->reached;
        for (guint j = 0; j < texts->len; j++)
            g_hash_table_add(reached, texts->pdata[j]);
    }
    g_autoptr(GPtrArray) rest = g_ptr_array_new_with_free_func((GDestroyNotify)lesson_free);
    for (guint i = 0; i < lessons->len; i++) {
        const GArray *examples = examples_at(lessons, i);
        Lesson *part = g_new(Lesson, 1); // which borrows its examples
        *part = (Lesson){g_array_new(FALSE, FALSE, sizeof(Example)), g_ptr_array_new()};
        for (guint j = 0; j < examples->len; j++)
            if (!g_hash_table_contains(reached, example_at(examples, j)->text))
                g_array_append_vals(part->examples, example_at(examples, j), 1);
        g_ptr_array_add(rest, part);
    }
    if (lessons_can_teach(rest, judge->subject))
        return fit_head(rest, judge->subject, judge->source, 0, penalty);
    LearnedJudge *blank = g_new(LearnedJudge, 1);
    *blank = (LearnedJudge){
        judge->subject, judge->source,
        g_array_set_size(g_array_new(FALSE, TRUE, sizeof(double)), judge->weights->len)};
    return blank;
}
