// For a search that found nothing better: what it tried where, and why that failed.
#include "kinds/files/workspace.h"

#include "base/pattern.h"
#include "base/text.h"
#include "kinds/files/survey.h"
#include "search/answers.h"

// The candidates that changed one place.
typedef struct {
    char *place;        // as it is told
    GPtrArray *reasons; // one for each candidate
} PlaceTried;

static void place_tried_free(PlaceTried *tried) {
    g_free(tried->place);
    g_ptr_array_unref(tried->reasons);
    g_free(tried);
}

// The file and the line of a diff's first change.
static char *place_of(const char *diff) {
    PATTERN(first_hunk, "(?m)^\\+\\+\\+ (?:b/)?(.*)\\n@@ -(\\d+).*\\n((?: .*\\n)*)");
    g_autoptr(GMatchInfo) match = pattern_search(&first_hunk, diff);
    if (!g_match_info_matches(match))
        return g_strdup("the files");
    g_autofree char *name = g_match_info_fetch(match, 1);
    g_autofree char *number = g_match_info_fetch(match, 2);
    g_autofree char *context = g_match_info_fetch(match, 3);
    guint64 line = MAX(g_ascii_strtoull(number, NULL, 10), 1);
    for (const char *at = context; *at; at++)
        line += *at == '\n';
    return g_strdup_printf("%s:%" G_GUINT64_FORMAT, name, line);
}

char *telling_line(const char *feedback) {
    enum { CHARACTERS = 120 };
    static Pattern kinds[] = {
        {.source =
             "(?m)^(?:\\S+:\\d+(?::\\d+)?: (?:fatal )?error|error\\[E\\d+\\]|\\S+\\.go:\\d+:\\d+):.*"},
        {.source = "(?m)^(?:SUMMARY: \\w+Sanitizer|\\[ERROR\\] +\\S+:\\[?\\d).*"},
        {.source = "(?m)^E +\\K\\S.*"},
        {.source = "(?m)^\\s*\\K[\\w.]*(?:Error|Exception)\\b.*"},
        {.source = "(?m)panicked at .*\\n\\K.+|^ +\\K\\S+_test\\.go:\\d+: .*"},
        {.source = "(?m)^.*(?:\\bFAIL|\\bnot ok\\b|[Aa]ssert|\\b[Ee]rror\\b).*"},
        {.source = "\\S.*"},
    };
    for (size_t i = 0; feedback && i < G_N_ELEMENTS(kinds); i++) {
        g_autofree char *line = pattern_first(&kinds[i], feedback, 0);
        if (line)
            return text_excerpt(line, CHARACTERS);
    }
    return g_strdup("the check failed, and printed nothing");
}

static char *reason_of(const Thought *thought, const Check *check) {
    if (!check)
        return telling_line(thought->remark   ? thought->remark
                            : thought->reason ? thought->reason
                                              : thought_status_name(thought->status));
    if (check->outcome == CHECK_UNFINISHED)
        return g_strdup("the check did not finish");
    return check->outcome == CHECK_FAILED ? telling_line(check->feedback)
                                          : g_strdup("it passed, with no better score");
}

// Takes both texts.
static void add_attempt(GPtrArray *places, char *place, char *reason) {
    guint i = 0;
    while (i < places->len && !g_str_equal(((PlaceTried *)places->pdata[i])->place, place))
        i++;
    if (i == places->len) {
        PlaceTried *tried = g_new(PlaceTried, 1);
        *tried = (PlaceTried){g_strdup(place), g_ptr_array_new_with_free_func(g_free)};
        g_ptr_array_add(places, tried);
    }
    g_ptr_array_add(((PlaceTried *)places->pdata[i])->reasons, reason);
    g_free(place);
}

// The earliest of those that are commonest.
static const char *commonest(const GPtrArray *texts, guint *most) {
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    const char *best = NULL;
    for (guint i = 0; i < texts->len; i++) {
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, texts->pdata[i])) + 1;
        g_hash_table_insert(counts, texts->pdata[i], GUINT_TO_POINTER(count));
        best = count > *most ? texts->pdata[i] : best;
        *most = MAX(*most, count);
    }
    return best;
}

static void tell_of_place(json_t *notes, const PlaceTried *tried) {
    guint count = tried->reasons->len;
    guint alike = 0;
    const char *reason = commonest(tried->reasons, &alike);
    g_autofree char *share = alike < count ? g_strdup_printf(", %u with", alike) : g_strdup("");
    json_append_printf(notes, "%u %s%s: %s", count, tried->place, share, reason);
}

static bool names_a_file(const Project *project) {
    for (guint i = 0; i < project->files->len; i++)
        if (project_file(project, i)->is_named)
            return true;
    return false;
}

void attempts_tell(Search *search, const Check *start) {
    enum { MOST_PLACES = 6 };
    json_t *notes = search->report.notes;
    g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func((GDestroyNotify)place_tried_free);
    for (guint id = 1; id < search->graph->thoughts->len; id++) {
        const Thought *thought = search->graph->thoughts->pdata[id];
        const Check *check = answer_check(search, thought);
        if (thought->answer && (check || thought->status == THOUGHT_INVALID)) {
            g_autofree char *place = place_of(thought->answer);
            add_attempt(places, g_strconcat("tried at ", place, NULL), reason_of(thought, check));
        } else if (thought->status >= THOUGHT_TRUNCATED) {
            add_attempt(places, g_strdup("gave no change to check"), reason_of(thought, NULL));
        }
    }
    if (start->outcome == CHECK_FAILED) {
        g_autofree char *line = telling_line(start->feedback);
        json_append_printf(notes, "at the start: %s", line);
    }
    guint others = 0;
    for (guint i = 0; i < places->len; i++) {
        const PlaceTried *tried = places->pdata[i];
        if (i < MOST_PLACES)
            tell_of_place(notes, tried);
        else
            others += tried->reasons->len;
    }
    guint ruled_out = survey_of(search, graph_root(search->graph))->ruled_out;
    if (ruled_out)
        json_append_printf(notes, "%u small change%s failed a quick trial", ruled_out,
                           text_plural(ruled_out));
    if (others)
        json_append_printf(notes, "%u more failed elsewhere; `reckon show` has them all", others);
    if (places->len > 1 && !names_a_file(search->task->state))
        json_append_printf(notes, "if you know the place, give FILE or FILE:FUNCTION after the "
                                  "instruction, so that only it is tried");
}
