#include "eval/summary_text.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

enum { MOST_COLUMNS = 16 };

// `cells` has a tab between cells and a line feed after each row. The first column is set left.
static void append_aligned(GString *text, const char *cells) {
    int widths[MOST_COLUMNS] = {0};
    g_auto(GStrv) rows = g_strsplit(cells, "\n", -1);
    for (int pass = 0; pass < 2; pass++) {
        for (char **row = rows; *row && **row; row++) {
            g_auto(GStrv) cell = g_strsplit(*row, "\t", MOST_COLUMNS);
            for (int i = 0; cell[i]; i++) {
                int width = (int)g_utf8_strlen(cell[i], -1);
                widths[i] = MAX(widths[i], width);
                int padding = widths[i] - width;
                if (pass)
                    g_string_append_printf(text, "%*s%s%*s", i ? padding + 2 : 0, "", cell[i],
                                           i ? 0 : padding, "");
            }
            g_string_append(text, pass ? "\n" : "");
        }
    }
}

static double number_at(const json_t *object, const char *key) {
    const json_t *number = json_object_get(object, key);
    return json_is_number(number) ? json_number_value(number) : NAN;
}

static void append_number(GString *cells, double number, int decimals, const char *mark) {
    if (isnan(number))
        g_string_append(cells, "\t-");
    else
        g_string_append_printf(cells, "\t%.*f%s", decimals, number, mark);
}

static void append_interval(GString *cells, const json_t *owner, double scale, int decimals) {
    double low = 0;
    double high = 0;
    if (json_unpack((json_t *)owner, "{s[FF]}", "ci95", &low, &high) == 0)
        g_string_append_printf(cells, "\t%.*f to %.*f", decimals, low * scale, decimals,
                               high * scale);
    else
        g_string_append(cells, "\t-");
}

static void append_name(GString *text, const json_t *strategy) {
    g_autofree char *name = text_squeezed(json_text_at(strategy, "name"));
    g_string_append(text, name);
}

static bool used_the_store(const json_t *strategy) {
    return json_count_at(json_object_get(strategy, "usage"), "cached_calls") > 0;
}

static void append_main_table(GString *text, const json_t *strategies) {
    g_autoptr(GString) cells = g_string_new(
        "STRATEGY\tRIGHT\tACCURACY\t95% INTERVAL\tANY RIGHT\tCALLS\tTOKENS\tCOST $\tSECONDS\tLATENCY\tVOLUME\n");
    bool any_stored = false;
    for (size_t i = 0; i < json_array_size(strategies); i++) {
        const json_t *strategy = json_array_get(strategies, i);
        const json_t *mean = json_object_get(strategy, "per_problem");
        g_autofree char *of = g_strdup_printf("/%.0f", number_at(strategy, "problems"));
        append_name(cells, strategy);
        append_number(cells, number_at(strategy, "accuracy") * number_at(strategy, "problems"), 0,
                      of);
        append_number(cells, 100 * number_at(strategy, "accuracy"), 1, "%");
        append_interval(cells, strategy, 100, 1);
        append_number(cells, 100 * number_at(strategy, "any_accuracy"), 1, "%");
        append_number(cells, number_at(mean, "calls"), 1, "");
        append_number(cells, number_at(mean, "tokens"), 0, "");
        append_number(cells, number_at(mean, "cost_usd"), 5, "");
        append_number(cells, number_at(mean, "seconds"), 2, used_the_store(strategy) ? "*" : " ");
        append_number(cells, number_at(mean, "hops"), 1, "");
        append_number(cells, number_at(mean, "volume"), 1, "");
        g_string_append_c(cells, '\n');
        any_stored |= used_the_store(strategy);
    }
    append_aligned(text, cells->str);
    g_string_append(text,
                    "From CALLS on, these are means for a problem, stored replies included.\n");
    if (any_stored)
        g_string_append(text, "* Some replies were reused, and their time may be missing.\n");
}

static void append_verdict(GString *text, const json_t *paired) {
    double p = number_at(paired, "p");
    if (isnan(p))
        g_string_append(text, "untested: too few rows, or unfinished");
    else
        g_string_append_printf(text, "p %s %.3f, %s noise", p < 0.001 ? "<" : "=", MAX(p, 0.001),
                               json_is_true(json_object_get(paired, "within_noise")) ? "within"
                                                                                     : "beyond");
}

static void append_metric(GString *text, const json_t *strategies, const char *name) {
    g_autofree char *squeezed = text_squeezed(name);
    g_autofree char *title = g_utf8_strup(squeezed, -1);
    g_autoptr(GString) cells = g_string_new(title);
    g_string_append(cells, "\tROWS\tMEAN\t95% INTERVAL\tMEDIAN\tAGAINST THE FIRST\n");
    bool is_known = false;
    for (size_t i = 0; i < json_array_size(strategies); i++) {
        const json_t *metric =
            json_object_get(json_object_get(json_array_get(strategies, i), "metrics"), name);
        append_name(cells, json_array_get(strategies, i));
        append_number(cells, number_at(metric, "rows"), 0, "");
        append_number(cells, number_at(metric, "mean"), 2, "");
        append_interval(cells, metric, 1, 2);
        append_number(cells, number_at(metric, "median"), 2, "");
        if (i)
            append_verdict(g_string_append_c(cells, '\t'), json_object_get(metric, "paired"));
        g_string_append_c(cells, '\n');
        is_known |= json_count_at(metric, "rows") > 0;
    }
    if (is_known)
        append_aligned(g_string_append_c(text, '\n'), cells->str);
}

static void append_comparisons(GString *text, const json_t *strategies, gint64 rows) {
    for (size_t i = 1; i < json_array_size(strategies); i++) {
        const json_t *paired = json_object_get(json_array_get(strategies, i), "paired");
        if (!json_is_object(paired))
            return;
        if (i == 1) {
            append_name(g_string_append(text, "\nAccuracy against "),
                        json_array_get(strategies, 0));
            g_string_append(text, ", row by row:\n");
        }
        append_name(g_string_append(text, "  "), json_array_get(strategies, i));
        gint64 tested = json_count_at(paired, "rows");
        g_string_append(text, ": ");
        if (tested)
            g_string_append_printf(text, "%+.1f points, better on %.0f and worse on %.0f; ",
                                   100 * number_at(paired, "difference"),
                                   number_at(paired, "better"), number_at(paired, "worse"));
        append_verdict(text, paired);
        if (tested < rows)
            g_string_append_printf(text,
                                   " (on %" G_GINT64_FORMAT
                                   " of the rows: the rest repeat a question, or had a call fail)",
                                   tested);
        g_string_append_c(text, '\n');
    }
}

static void append_agreement(GString *text, const json_t *strategies) {
    g_autoptr(GString) cells =
        g_string_new("STRATEGY\tSAMPLES THAT AGREE\tPROBLEMS\tACCURACY\t95% INTERVAL\n");
    gsize header = cells->len;
    for (size_t i = 0; i < json_array_size(strategies); i++) {
        const json_t *levels = json_object_get(json_array_get(strategies, i), "by_agreement");
        for (size_t j = 0; j < json_array_size(levels); j++) {
            const json_t *level = json_array_get(levels, j);
            append_name(cells, json_array_get(strategies, i));
            g_string_append_printf(cells, "\t%s", json_text_at(level, "level"));
            append_number(cells, number_at(level, "problems"), 0, "");
            append_number(cells, 100 * number_at(level, "accuracy"), 1, "%");
            append_interval(cells, level, 100, 1);
            g_string_append_c(cells, '\n');
        }
    }
    if (cells->len > header)
        append_aligned(g_string_append_c(text, '\n'), cells->str);
}

static void append_coverage(GString *text, const json_t *strategies) {
    g_autoptr(GString) cells =
        g_string_new("STRATEGY\tAGREEMENT AT LEAST\tCOVERAGE\tPROBLEMS\tACCURACY\n");
    gsize header = cells->len;
    for (size_t i = 0; i < json_array_size(strategies); i++) {
        const json_t *curve = json_object_get(json_array_get(strategies, i), "by_coverage");
        for (size_t j = 0; j < json_array_size(curve); j++) {
            const json_t *point = json_array_get(curve, j);
            append_name(cells, json_array_get(strategies, i));
            // Rounded down, so that it can be given as --min-agreement.
            append_number(cells, floor(1e4 * number_at(point, "min_agreement") + 1e-6) / 1e4, 4,
                          "");
            append_number(cells, 100 * number_at(point, "coverage"), 1, "%");
            append_number(cells, number_at(point, "problems"), 0, "");
            append_number(cells, 100 * number_at(point, "accuracy"), 1, "%");
            g_string_append_c(cells, '\n');
        }
    }
    if (cells->len > header)
        append_aligned(g_string_append_c(text, '\n'), cells->str);
}

static void append_frontier(GString *text, const json_t *strategies) {
    const char *joint = "\nNothing here beats these on both accuracy and tokens: ";
    gsize before = text->len;
    for (size_t i = 0; json_array_size(strategies) > 2 && i < json_array_size(strategies); i++) {
        if (!json_is_true(json_object_get(json_array_get(strategies, i), "on_frontier")))
            continue;
        append_name(g_string_append(text, joint), json_array_get(strategies, i));
        joint = "; ";
    }
    g_string_append(text, text->len > before ? "\n" : "");
}

static void append_models(GString *text, const json_t *strategies) {
    g_autoptr(GString) cells = g_string_new("STRATEGY\tESCALATED\tMODEL\tCALLS\tTOKENS\tCOST $\n");
    gsize header = cells->len;
    for (size_t i = 0; i < json_array_size(strategies); i++) {
        const json_t *strategy = json_array_get(strategies, i);
        const json_t *models = json_object_get(strategy, "models");
        for (size_t j = 0; j < json_array_size(models); j++) {
            const json_t *model = json_array_get(models, j);
            g_autofree char *file = g_path_get_basename(json_text_at(model, "model"));
            append_name(cells, strategy);
            append_number(cells, 100 * number_at(strategy, "escalated"), 1, "%");
            g_string_append_printf(cells, "\t%s", g_strdelimit(file, "\t\n", ' '));
            append_number(cells, number_at(model, "calls"), 0, "");
            append_number(cells,
                          number_at(model, "prompt_tokens") + number_at(model, "completion_tokens"),
                          0, "");
            append_number(cells, number_at(model, "cost_usd"), 5, "");
            g_string_append_c(cells, '\n');
        }
    }
    if (cells->len == header)
        return;
    append_aligned(g_string_append_c(text, '\n'), cells->str);
    g_string_append(text, "These are totals over all problems.\n");
}

static void append_failures(GString *text, const json_t *strategies) {
    const char *title = "\nFailures:\n";
    bool has_truncated = false;
    for (size_t i = 0; i < json_array_size(strategies); i++) {
        const json_t *strategy = json_array_get(strategies, i);
        g_autoptr(json_t) failures = json_copy(json_object_get(strategy, "failures"));
        if (json_count_at(strategy, "not_run"))
            json_object_set(failures, "not_run", json_object_get(strategy, "not_run"));
        if (!json_object_size(failures))
            continue;
        append_name(g_string_append(g_string_append(text, title), "  "), strategy);
        title = "";
        has_truncated |= json_count_at(failures, "truncated") > 0;
        const char *joint = ": ";
        const char *kind;
        json_t *count;
        json_object_foreach(failures, kind, count) {
            g_autofree char *words = g_strdelimit(g_strdup(kind), "_", ' ');
            g_string_append_printf(text, "%s%.0f %s", joint, json_number_value(count), words);
            joint = ", ";
        }
        g_string_append_c(text, '\n');
    }
    if (has_truncated)
        g_string_append(text, "A truncated reply ran into its limit, which --max-tokens raises.\n");
}

static void append_candidates(GString *text, const json_t *candidates) {
    g_autoptr(GString) cells = g_string_new("CANDIDATE\tROWS\tACCURACY\tTOKENS\tCOST $\tOUTCOME\n");
    for (size_t i = 0; i < json_array_size(candidates); i++) {
        const json_t *candidate = json_array_get(candidates, i);
        append_name(cells, candidate);
        append_number(cells, number_at(candidate, "rows"), 0, "");
        append_number(cells, 100 * number_at(candidate, "accuracy"), 1, "%");
        append_number(cells, number_at(candidate, "tokens"), 0, "");
        append_number(cells, number_at(candidate, "cost_usd"), 5, "");
        g_string_append_printf(cells, "\t%s\n", json_text_at(candidate, "outcome"));
    }
    append_aligned(text, cells->str);
    g_string_append(text, "Tokens and cost are means for a problem. These rows made the choice, so "
                          "they flatter it.\n");
}

char *tuning_text(const json_t *summary) {
    const json_t *held_out = json_object_get(summary, "held_out");
    const json_t *paired = json_object_get(held_out, "paired");
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s on %s: %.0f rows of %s\n\n", json_text_at(summary, "task"),
                    json_text_at(summary, "model"), number_at(summary, "rows"),
                    json_text_at(summary, "data"));
    append_candidates(text, json_object_get(summary, "candidates"));
    g_string_append_printf(text, "\n%s\n", json_text_at(summary, "verdict"));
    if (!json_is_object(held_out))
        return g_string_free(text, FALSE);
    const json_t *interval = json_object_get(held_out, "ci95");
    g_string_append_printf(
        text,
        "On %.0f rows that took no part in the choice, it gets %.1f%% right (95%% interval %.1f to "
        "%.1f), for %.0f tokens a problem.\n",
        number_at(held_out, "rows"), 100 * number_at(held_out, "accuracy"),
        100 * json_number_value(json_array_get(interval, 0)),
        100 * json_number_value(json_array_get(interval, 1)),
        number_at(json_object_get(held_out, "per_problem"), "tokens"));
    if (json_count_at(paired, "rows")) {
        g_string_append_printf(text, "That is %+.1f points against %s; ",
                               100 * number_at(paired, "difference"),
                               json_text_at(held_out, "against"));
        append_verdict(text, paired);
        g_string_append(text, ".\n");
    }
    return g_string_free(text, FALSE);
}

char *summary_text(const json_t *summary) {
    const json_t *strategies = json_object_get(summary, "strategies");
    gint64 rows = json_count_at(summary, "rows");
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s on %s: %" G_GINT64_FORMAT " row%s of %s",
                    json_text_at(summary, "task"), json_text_at(summary, "model"), rows,
                    text_plural(rows), json_text_at(summary, "data"));
    if (json_count_at(summary, "repeats") > 1)
        g_string_append_printf(text, ", %.0f seeds each", number_at(summary, "repeats"));
    if (json_count_at(summary, "equal_budget"))
        g_string_append_printf(text, ", %.0f tokens a problem", number_at(summary, "equal_budget"));
    append_main_table(g_string_append(text, "\n\n"), strategies);
    const char *name;
    json_t *unused;
    json_object_foreach(json_object_get(json_array_get(strategies, 0), "metrics"), name, unused) {
        append_metric(text, strategies, name);
    }
    append_agreement(text, strategies);
    append_coverage(text, strategies);
    append_models(text, strategies);
    append_comparisons(text, strategies, rows);
    append_frontier(text, strategies);
    append_failures(text, strategies);
    return g_string_free(text, FALSE);
}
