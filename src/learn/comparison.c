#include "learn/comparison.h"

#include "base/text.h"
#include "eval/statistics.h"

#include <math.h>

static const char *const player_keys[] = {"learned", "unseen", "model", "random",
                                          "plain",   "counts", NULL};
static const char *const player_phrases[] = {"the learned judge",     "  on unseen states alone",
                                             "the model's own judge", "random scores",
                                             "a plain vote",          "a head on counts of words"};

static guint row_count(const Comparison *comparison) {
    return comparison->results[PLAYER_LEARNED]->len;
}

static const TrialResult *result_of(const Comparison *comparison, guint row, Player player) {
    return comparison->results[player]->pdata[row];
}

static double total_of(const Comparison *comparison, Player player, TrialFigure figure) {
    double total = 0;
    for (guint row = 0; row < row_count(comparison); row++)
        total += fmax(trial_figure(result_of(comparison, row, player), figure), 0);
    return total;
}

// Under a score, a player is right where none scores more.
static bool is_right(const Comparison *comparison, guint row, Player player) {
    double own = trial_figure(result_of(comparison, row, player), comparison->merit);
    if (comparison->merit == CORRECT)
        return own > 0;
    for (Player other = 0; other < PLAYER_COUNT; other++)
        if (comparison->results[other] &&
            trial_figure(result_of(comparison, row, other), comparison->merit) > own)
            return false;
    return !isnan(own);
}

static guint rows_right(const Comparison *comparison, Player player) {
    guint count = 0;
    for (guint row = 0; row < row_count(comparison); row++)
        count += is_right(comparison, row, player);
    return count;
}

// The learned judge against another, row by row.
typedef struct {
    guint better, worse;
} Duel;

// By who is right; or, where both are, by who visited fewer states.
static Duel duel_with(const Comparison *comparison, Player rival, TrialFigure figure) {
    Duel duel = {0};
    for (guint row = 0; row < row_count(comparison); row++) {
        const TrialResult *own = result_of(comparison, row, PLAYER_LEARNED);
        const TrialResult *other = result_of(comparison, row, rival);
        bool is_own_right = is_right(comparison, row, PLAYER_LEARNED);
        bool is_other_right = is_right(comparison, row, rival);
        if (own->is_spoilt || other->is_spoilt ||
            (figure == VISITED && !(is_own_right && is_other_right)))
            continue;
        double lead = figure == CORRECT ? is_own_right - is_other_right
                                        : trial_figure(other, VISITED) - trial_figure(own, VISITED);
        duel.better += lead > 0;
        duel.worse += lead < 0;
    }
    return duel;
}

static bool is_clear(Duel duel) {
    return duel.better > duel.worse && sign_test(duel.better, duel.worse) < 0.05;
}

// It gets more rows right, or as many with clearly less searching.
static bool beats(const Comparison *comparison, Player rival) {
    Duel duel = duel_with(comparison, rival, CORRECT);
    return duel.better != duel.worse ? duel.better > duel.worse
                                     : comparison->subject == JUDGES_STATES &&
                                           is_clear(duel_with(comparison, rival, VISITED));
}

// Of those that need no learning: one that it does not beat, or else the one that comes closest.
static Player hardest_rival(const Comparison *comparison) {
    Player hardest = PLAYER_OWN;
    for (Player rival = PLAYER_RANDOM; rival <= PLAYER_PLAIN && comparison->results[rival];
         rival++) {
        bool is_beaten = beats(comparison, rival);
        bool is_harder = is_beaten == beats(comparison, hardest)
                             ? rows_right(comparison, rival) >= rows_right(comparison, hardest)
                             : !is_beaten;
        if (is_harder)
            hardest = rival;
    }
    return hardest;
}

static json_t *verdict_of(const Comparison *comparison, Player rival) {
    if (!row_count(comparison))
        return json_string(
            "The budget left no room to measure the judge, so it is not known whether learning helped.");
    Duel duel = duel_with(comparison, rival, CORRECT);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(
        text,
        "Learning %s: of %u problem%s that took no part, the learned judge gets %u right, against %u for %s",
        !beats(comparison, rival)                     ? "did not help"
        : duel.better == duel.worse || is_clear(duel) ? "helped"
                                                      : "may have helped",
        row_count(comparison), text_plural(row_count(comparison)),
        rows_right(comparison, PLAYER_LEARNED), rows_right(comparison, rival),
        player_phrases[rival]);
    if (duel.better > duel.worse)
        g_string_append_printf(text, "%s (p = %.2g)",
                               is_clear(duel) ? "" : ", a gap that could be chance",
                               sign_test(duel.better, duel.worse));
    else if (beats(comparison, rival))
        g_string_append(text, ", and it visits fewer states");
    g_string_append_c(text, '.');
    if (comparison->merit != CORRECT)
        g_string_append(text, " An answer counts as right if no judge found one that scores more.");
    if (comparison->results[PLAYER_UNSEEN] && duel.better > duel.worse &&
        rows_right(comparison, PLAYER_UNSEEN) <= rows_right(comparison, rival))
        g_string_append(
            text,
            " The gain comes from states that it has met in other problems, and may not carry over to new ones.");
    if (!beats(comparison, PLAYER_COUNTS))
        g_string_append(
            text,
            " The model adds nothing here: a head on plain counts of the words does as well.");
    return json_string(text->str);
}

static json_t *share_right(PairCount count) {
    return json_number_or_null(count.pairs ? count.right / count.pairs : NAN);
}

json_t *comparison_to_json(const Comparison *comparison) {
    json_t *judges = json_array();
    double rows = row_count(comparison);
    for (Player player = 0; player < PLAYER_COUNT && rows; player++) {
        if (!comparison->results[player])
            continue;
        Duel duel = duel_with(comparison, player, CORRECT);
        json_array_append_new(
            judges,
            json_pack("{ss si sf sf so so}", "name", player_keys[player], "correct",
                      (int)rows_right(comparison, player), "visited",
                      total_of(comparison, player, VISITED) / rows, "tokens",
                      (total_of(comparison, player, PROMPT_TOKENS) +
                       total_of(comparison, player, COMPLETION_TOKENS)) /
                          rows,
                      "pairs_right",
                      player == PLAYER_LEARNED  ? share_right(comparison->learned)
                      : player == PLAYER_COUNTS ? share_right(comparison->counts)
                                                : json_null(),
                      "p",
                      json_number_or_null(
                          player == PLAYER_LEARNED ? NAN : sign_test(duel.better, duel.worse))));
    }
    Player rival = hardest_rival(comparison);
    return json_pack("{so so so s{si si si}}", "verdict", verdict_of(comparison, rival), "helped",
                     rows ? json_boolean(beats(comparison, rival)) : json_null(), "judges", judges,
                     "ranking", "pairs", comparison->learned.pairs, "examples",
                     comparison->learned.unseen, "left_out", comparison->learned.seen);
}

static double figure_at(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static void append_table(GString *text, const json_t *summary) {
    const json_t *judges = json_object_get(summary, "judges");
    const json_t *ranking = json_object_get(summary, "ranking");
    g_autofree char *right =
        g_strdup_printf("right of %.0f", figure_at(json_object_get(summary, "held_out"), "rows"));
    g_string_append_printf(text, "%-26s %12s %8s %8s %12s\n", "", right, "visited", "tokens",
                           "pairs right");
    for (size_t i = 0; i < json_array_size(judges); i++) {
        const json_t *judge = json_array_get(judges, i);
        g_string_append_printf(text, "%-26s %12.0f %8.1f %8.0f",
                               player_phrases[text_index(json_text_at(judge, "name"), player_keys)],
                               figure_at(judge, "correct"), figure_at(judge, "visited"),
                               figure_at(judge, "tokens"));
        if (json_is_number(json_object_get(judge, "pairs_right")))
            g_string_append_printf(text, " %11.1f%%", 100 * figure_at(judge, "pairs_right"));
        g_string_append_c(text, '\n');
    }
    g_string_append_printf(
        text,
        "\nThe last column is of %.0f pairs of a better and a worse example, where chance gets 50%%.\n",
        figure_at(ranking, "pairs"));
    if (figure_at(ranking, "left_out"))
        g_string_append_printf(
            text,
            "It leaves out %.0f of %.0f states, as the judge was fitted to them in other problems.\n",
            figure_at(ranking, "left_out"),
            figure_at(ranking, "left_out") + figure_at(ranking, "examples"));
}

char *learning_text(const json_t *summary) {
    const json_t *judge = json_object_get(summary, "judge");
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s on %s: %.0f rows of %s\n", json_text_at(summary, "task"),
                    json_text_at(judge, "model"), figure_at(summary, "rows"),
                    json_text_at(summary, "data"));
    g_string_append_printf(
        text,
        "The judge was fitted to %.0f %s of %.0f problems. It reads the %s hidden state after %.0f/%d of the layers.\n\n",
        figure_at(judge, "examples"), json_text_at(judge, "judges"), figure_at(judge, "problems"),
        json_text_at(judge, "pooling"), figure_at(judge, "depth"), WHOLE_DEPTH);
    if (json_array_size(json_object_get(summary, "judges")))
        append_table(text, summary);
    g_string_append_printf(text, "%s\nIts strategy is %s.\n", json_text_at(summary, "verdict"),
                           json_text_at(summary, "strategy"));
    return g_string_free(text, FALSE);
}
