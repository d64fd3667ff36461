#include "kinds/files/trials.h"

#include "base/json.h"
#include "kinds/files/test_command.h"
#include "read/rewrite/line_change.h"
#include "read/rewrite/mutations.h"

#include <stdlib.h>

enum { TRIED_SUSPECTS = 80, MOST_TRIALS = 1500, MOST_SECONDS = 30 };

// The changes to one line.
typedef struct {
    GPtrArray *lines;       // the likeliest first
    TrialVerdict *verdicts; // for each of those
} LineTrials;

typedef struct {
    const SuspectLine *suspect;
    LineTrials *of_line;
    guint index;    // among that line's changes
    guint distance; // the larger, the later it is tried
} Trial;

static void line_trials_free(LineTrials *trials) {
    g_ptr_array_unref(trials->lines);
    g_free(trials->verdicts);
    g_free(trials);
}

static GPtrArray *changes_of(const SuspectLine *suspect) {
    const Source *source = suspect->source;
    g_autoptr(GString) around = g_string_new(NULL);
    Range lines = source_lines_around(source, suspect->line);
    for (gsize line = lines.from; line < lines.to; line++)
        g_string_append(around, source->is_code[line] ? source->lines[line] : "");
    return mutations_of(source->file->name, source->lines[suspect->line], around->str,
                        source->text);
}

// The line's own text, whose address tells it from every other line.
static char *key_of(const SuspectLine *suspect) {
    return suspect->source->lines[suspect->line];
}

static const LineTrials *trials_of(const Survey *survey, const SuspectLine *suspect) {
    return survey->trials ? g_hash_table_lookup(survey->trials, key_of(suspect)) : NULL;
}

static int nearest_first(const void *first, const void *second) {
    return (int)((const Trial *)first)->distance - (int)((const Trial *)second)->distance;
}

// A likely change to an unlikely line comes about as early as the reverse.
static GArray *plan_trials(Survey *survey) {
    enum { HEAD_START = 4 };
    const double least_score = 0.01; // below it, nothing at all points to a line
    GArray *trials = g_array_new(FALSE, FALSE, sizeof(Trial));
    survey->trials = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)line_trials_free);
    for (guint rank = 0; rank < MIN(survey->suspects->len, TRIED_SUSPECTS); rank++) {
        const SuspectLine *suspect = &g_array_index(survey->suspects, SuspectLine, rank);
        if (suspect->score < least_score || !g_str_has_suffix(suspect->source->file->name, ".py"))
            continue;
        LineTrials *of_line = g_new(LineTrials, 1);
        of_line->lines = changes_of(suspect);
        of_line->verdicts = g_new0(TrialVerdict, of_line->lines->len);
        g_hash_table_insert(survey->trials, key_of(suspect), of_line);
        for (guint i = 0; i < of_line->lines->len; i++) {
            Trial trial = {suspect, of_line, i, (rank + HEAD_START) * (i + HEAD_START)};
            g_array_append_val(trials, trial);
        }
    }
    g_array_sort(trials, nearest_first); // stable
    return g_array_set_size(trials, MIN(trials->len, MOST_TRIALS));
}

static const char *line_of(const Trial *trial) {
    return trial->of_line->lines->pdata[trial->index];
}

static Pattern verdict_line = {.source = "(?m)^reckon-trial (\\d+) ([0-4])$"};

// A digit for each trial that was made, in their order.
static void keep_only_verdicts(SubprocessResult *result) {
    g_autofree char *all = g_strjoin("\n", result->output, result->errors, NULL);
    GString *kept = g_string_new(NULL);
    pattern_foreach(&verdict_line, all, match) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        if (g_ascii_strtoull(parts[1], NULL, 10) == kept->len)
            g_string_append(kept, parts[2]);
    }
    g_free(result->output);
    result->output = g_string_free(kept, FALSE);
    *result->errors = '\0';
}

static const SubprocessResult *run_trials(Search *search, const Survey *survey,
                                          const GArray *trials) {
    g_autoptr(json_t) changes = json_array();
    for (guint i = 0; i < trials->len; i++) {
        const Trial *trial = &g_array_index(trials, Trial, i);
        json_array_append_new(changes, json_pack("[sis]", trial->suspect->source->file->name,
                                                 (int)trial->suspect->line + 1, line_of(trial)));
    }
    Subprocess *command = check_subprocess(search->problem, survey->diff);
    test_command_watch_python(command, WATCH_TRIALS, &survey->failures,
                              (guint)CLAMP(command->timeout / 2, 1, MOST_SECONDS));
    g_free(command->input);
    command->input = json_to_text(changes, 0);
    g_autofree char *question = command->question;
    command->question = g_strconcat(question, command->input, NULL);
    command->condense = keep_only_verdicts;
    return test_command_wait(search, scheduler_command(search->calls, command));
}

TrialVerdict trials_best_verdict(const Survey *survey, const SuspectLine *suspect) {
    const LineTrials *trials = trials_of(survey, suspect);
    TrialVerdict best = TRIAL_UNKNOWN;
    for (guint i = 0; trials && i < trials->lines->len; i++)
        best = MAX(best, trials->verdicts[i]);
    return best;
}

// A way round the test is no evidence.
static TrialVerdict honest_verdict(const Search *search, const Survey *survey, const Trial *trial,
                                   TrialVerdict verdict) {
    bool is_objected =
        verdict >= TRIAL_FURTHER &&
        change_objection(trial->suspect->source->file->name, key_of(trial->suspect), line_of(trial),
                         survey->test_code, json_text_at(search->problem->fields, "instruction"));
    return is_objected ? TRIAL_OTHER : verdict;
}

void trials_run(Search *search, Survey *survey) {
    static const double weights[] = {[TRIAL_UNKNOWN] = 1,
                                     [TRIAL_SAME] = 0.6,
                                     [TRIAL_OTHER] = 1,
                                     [TRIAL_FURTHER] = 1.4,
                                     [TRIAL_PASSES] = 8};
    survey_suspects(search, survey);
    if (!survey->failures.files->len || search->stop) // only pytest names a test by its file
        return;
    g_autoptr(GArray) trials = plan_trials(survey);
    const SubprocessResult *result = trials->len ? run_trials(search, survey, trials) : NULL;
    guint ruled_out = 0;
    for (guint i = 0; result && i < trials->len && result->output[i]; i++) {
        const Trial *trial = &g_array_index(trials, Trial, i);
        TrialVerdict verdict = honest_verdict(search, survey, trial, result->output[i] - '0');
        trial->of_line->verdicts[trial->index] = verdict;
        ruled_out += verdict == TRIAL_SAME || verdict == TRIAL_OTHER;
    }
    survey->ruled_out = ruled_out;
    for (guint i = 0; i < survey->suspects->len; i++) {
        SuspectLine *suspect = &g_array_index(survey->suspects, SuspectLine, i);
        suspect->score *= weights[trials_best_verdict(survey, suspect)];
    }
    suspects_sort(survey->suspects);
}

GPtrArray *trials_changes_left(const Survey *survey, const SuspectLine *suspect) {
    static const TrialVerdict order[] = {TRIAL_PASSES, TRIAL_FURTHER, TRIAL_UNKNOWN};
    const LineTrials *trials = trials_of(survey, suspect);
    if (!trials)
        return changes_of(suspect);
    GPtrArray *lines = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
        for (guint j = 0; j < trials->lines->len; j++)
            if (trials->verdicts[j] == order[i])
                g_ptr_array_add(lines, trials->lines->pdata[j]);
    return lines;
}
