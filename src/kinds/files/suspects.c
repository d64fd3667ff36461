// Ranks the lines that may be the cause of a failure. A line's score adds up three kinds of
// evidence.
//
// Coverage: failing tests ran the line, and few passing ones did. A condition shares the score of
// the lines that it leads to. A constant is set before any test, so it shares that of its uses.
// Mentions: the check's output names the line or its function. The innermost frame counts most.
// Names: the failing test or the instruction names the line's function, or one that leads to it by
// calls. Each call halves the weight, and a name that several definitions share is spread among
// them.
#include "base/pattern.h"
#include "base/text.h"
#include "kinds/files/source_files.h"
#include "kinds/files/survey.h"
#include "kinds/files/workspace.h"

#include <math.h>
#include <string.h>

enum {
    MOST_TAGGED_FILES = 150,
    MOST_UNCOVERED_FILES = 20,
    MOST_CALL_DEPTH = 5,
    MOST_SUSPECTS = 400
};

static const struct {
    double covered, beside_covered; // the second for a line of the same function
    double guard;                   // a condition's share of the score of a line under it
    double used_constant;           // its share of the score of a covered line that names it
    double compile_error, frame, frames_function; // of the innermost frame
    double next_frame, next_call;                 // what is left of a weight one step on
    double failing_line, test_name, instruction, test_code, test_file; // for the names in each
    double has_operator;
} weights = {4, 0.4, 0.9, 0.7, 6, 1, 0.7, 0.6, 0.5, 1, 1, 3, 0.6, 0.3, 0.15};

typedef struct {
    const Source *source;
    double *covered, *mentioned, *named; // for each line
} ScoredSource;

typedef struct {
    Search *search;
    const Survey *survey;
    GArray *sources;   // ScoredSource
    GHashTable *names; // a name to its weight
    GHashTable *used;  // a name to the best score of a covered line that has it
} Ranking;

static void scored_source_clear(ScoredSource *scored) {
    g_free(scored->covered);
    g_free(scored->mentioned);
    g_free(scored->named);
}

// Adds it if need be. The result is good until the next is added, and may be NULL.
static ScoredSource *scored_source(Ranking *ranking, const ProjectFile *file) {
    for (guint i = 0; i < ranking->sources->len; i++)
        if (g_array_index(ranking->sources, ScoredSource, i).source->file == file)
            return &g_array_index(ranking->sources, ScoredSource, i);
    const Source *source = file ? survey_source(ranking->search, ranking->survey, file) : NULL;
    if (!source)
        return NULL;
    guint count = source->count + 1;
    ScoredSource added = {source, g_new0(double, count), g_new0(double, count),
                          g_new0(double, count)};
    g_array_append_val(ranking->sources, added);
    return &g_array_index(ranking->sources, ScoredSource, ranking->sources->len - 1);
}

static void raise_lines(double *scores, Range lines, double score) {
    for (gsize line = lines.from; line < lines.to; line++)
        scores[line] = fmax(scores[line], score);
}

static GHashTable *names_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static double weight_of(GHashTable *names, const char *name) {
    const double *weight = g_hash_table_lookup(names, name);
    return weight ? *weight : 0;
}

static void add_names(GHashTable *names, const char *text, double weight) {
    PATTERN(identifier, "[\\pL_]\\w*+");
    pattern_foreach(&identifier, text, match) {
        g_autofree char *name = g_match_info_fetch(match, 0);
        if (weight > weight_of(names, name))
            g_hash_table_insert(names, g_steal_pointer(&name), g_memdup2(&weight, sizeof weight));
    }
}

// The nearest line above that stands further left, and each earlier branch if that is an `else`.
static void raise_guards(ScoredSource *scored, guint line, double score) {
    PATTERN(branch, "^[\\s}]*(?:else|elif|if|while|for)\\b");
    PATTERN(later_branch, "^[\\s}]*(?:else|elif)\\b");
    char **lines = scored->source->lines;
    size_t margin = strspn(lines[line], " \t");
    while (line-- > 0) {
        if (text_is_blank(lines[line]) || strspn(lines[line], " \t") >= margin)
            continue;
        if (pattern_matches(&branch, lines[line]))
            raise_lines(scored->covered, (Range){line, line + 1}, score);
        if (!pattern_matches(&later_branch, lines[line]))
            return;
        margin = strspn(lines[line], " \t") + 1;
    }
}

// Returns whether there is any.
static bool add_coverage(Ranking *ranking) {
    g_autoptr(GArray) lines = coverage_measure(ranking->search, ranking->survey);
    double highest = 0;
    for (guint i = 0; i < lines->len; i++)
        highest = fmax(highest, g_array_index(lines, CoveredLine, i).score);
    for (guint i = 0; i < lines->len && highest > 0; i++) {
        const CoveredLine *covered = &g_array_index(lines, CoveredLine, i);
        ScoredSource *scored = scored_source(ranking, covered->file);
        if (!scored || covered->line >= scored->source->count)
            continue;
        const Definition *definition = source_definition_at(scored->source, covered->line);
        double score = weights.covered * covered->score / highest;
        raise_lines(scored->covered, (Range){covered->line, covered->line + 1}, score);
        raise_guards(scored, covered->line, score * weights.guard);
        add_names(ranking->used, scored->source->lines[covered->line], score);
        if (definition)
            raise_lines(scored->covered, definition->lines, score * weights.beside_covered);
    }
    return highest > 0;
}

// A compiler often notices an error a line late.
static void add_mentions(Ranking *ranking) {
    const Problem *problem = ranking->search->problem;
    const GArray *mentions = ranking->survey->failures.mentions;
    double share = 1;
    for (guint i = 0; i < mentions->len; i++) {
        const Mention *mention = &g_array_index(mentions, Mention, i);
        ScoredSource *scored =
            scored_source(ranking, changeable_file(problem, listed_name(problem, mention->path)));
        guint line = mention->line - 1;
        if (!scored || line >= scored->source->count || scored->source->is_test[line])
            continue;
        const Definition *definition = source_definition_at(scored->source, line);
        double own = mention->is_compile_error ? weights.compile_error
                                               : weights.frame + weights.frames_function;
        raise_lines(scored->mentioned, (Range){line, line + 1}, share * own);
        raise_lines(scored->mentioned, (Range){line - (line > 0), line}, share * own / 2);
        if (definition)
            raise_lines(scored->mentioned, definition->lines, share * weights.frames_function);
        share *= weights.next_frame;
    }
}

// Where the output names no line of a test, the test's name finds its code: a file that is called
// so, or a definition in any file of tests. With no name, all the tests of a small project count.
static void add_names_of_test_files(Ranking *ranking) {
    enum { MOST_READ = 200, FEW_FILES = 3 };
    const Problem *problem = ranking->search->problem;
    const GPtrArray *failing = ranking->survey->failures.names;
    const GArray *listing = snapshot_listing(((ProjectWorkspace *)problem->state)->snapshot);
    for (guint i = 0, read = 0; i < listing->len && read < (failing->len ? MOST_READ : FEW_FILES);
         i++) {
        const ListedFile *entry = &g_array_index(listing, ListedFile, i);
        if (!S_ISREG(entry->status.st_mode) || entry->is_ignored || !file_is_source(entry->path) ||
            changeable_file(problem, entry->path))
            continue;
        read++;
        g_autofree char *text = listed_text(problem, entry->path);
        g_autofree char *base = g_path_get_basename(entry->path);
        if (!failing->len)
            add_names(ranking->names, text, weights.test_file);
        for (guint j = 0; j < failing->len; j++) {
            const char *name = failing->pdata[j];
            const char *found = strstr(text, name);
            const char *end = found ? strstr(found, "\n}") : NULL;
            g_autofree char *test = end ? g_strndup(found, (gsize)(end - found)) : NULL;
            if (g_str_has_prefix(base, name) && strchr(".", base[strlen(name)]))
                add_names(ranking->names, text, weights.test_code);
            else if (test)
                add_names(ranking->names, test, weights.test_code);
        }
    }
}

// "Tax is wrong" names the function `tax`. The words that any instruction has name nothing.
static void add_names_of_instruction(Ranking *ranking) {
    PATTERN(usual, "(?i)\\b(?:fix|mend|make|get|find|run|check|tests?|pass|fail|it|is)\\b(?![(`])");
    g_autofree char *text = g_strdup(json_text_at(ranking->search->problem->fields, "instruction"));
    pattern_replace(&usual, &text, "");
    g_autofree char *lower = g_utf8_strdown(text, -1);
    add_names(ranking->names, text, weights.instruction);
    add_names(ranking->names, lower, weights.instruction);
}

static void add_first_names(Ranking *ranking) {
    PATTERN(affix, "(?i)^(?:test|check)[_-]?|[_-]?test$");
    const Survey *survey = ranking->survey;
    for (guint i = 0; i < survey->failures.names->len; i++) {
        g_autofree char *name = g_strdup(survey->failures.names->pdata[i]);
        pattern_replace(&affix, &name, "");
        add_names(ranking->names, name, weights.test_name);
    }
    add_names_of_instruction(ranking);
    add_names(ranking->names, survey->failing_line, weights.failing_line);
    add_names(ranking->names, survey->test_code, weights.test_code);
    add_names(ranking->names, survey->failures.message, weights.test_file);
    if (!*survey->test_code)
        add_names_of_test_files(ranking);
}

typedef struct {
    const ProjectFile *file;
    guint names; // how many of the first names it holds
} FileMatch;

static int most_names_first(const void *first, const void *second) {
    return (int)((const FileMatch *)second)->names - (int)((const FileMatch *)first)->names;
}

// Tagging takes time, so in a large project only the files with most of the names are tagged.
static void add_files(Ranking *ranking, bool has_coverage) {
    const Project *project = ranking->search->task->state;
    g_autoptr(GArray) matches = g_array_new(FALSE, FALSE, sizeof(FileMatch));
    for (guint i = 0; i < project->files->len; i++) {
        FileMatch match = {project_file(project, i)};
        GHashTableIter each;
        g_hash_table_iter_init(&each, has_coverage ? ranking->used : ranking->names);
        for (void *name; g_hash_table_iter_next(&each, &name, NULL);)
            match.names += strstr(match.file->text, name) != NULL;
        if (match.file->is_named)
            scored_source(ranking, match.file);
        else
            g_array_append_val(matches, match);
    }
    g_array_sort(matches, most_names_first);
    for (guint i = 0;
         i < MIN(matches->len, has_coverage ? MOST_UNCOVERED_FILES : MOST_TAGGED_FILES); i++)
        scored_source(ranking, g_array_index(matches, FileMatch, i).file);
}

static GHashTable *count_definitions(const Ranking *ranking) {
    GHashTable *counts = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < ranking->sources->len; i++) {
        const GArray *definitions =
            g_array_index(ranking->sources, ScoredSource, i).source->definitions;
        for (guint j = 0; j < definitions->len; j++) {
            char *name = g_array_index(definitions, Definition, j).name;
            guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, name));
            g_hash_table_insert(counts, name, GUINT_TO_POINTER(count + 1));
        }
    }
    return counts;
}

// The lines of a long table share its score.
static void add_constants(Ranking *ranking, GHashTable *counts) {
    for (guint i = 0; i < ranking->sources->len; i++) {
        ScoredSource *scored = &g_array_index(ranking->sources, ScoredSource, i);
        const GArray *definitions = scored->source->definitions;
        for (guint j = 0; j < definitions->len; j++) {
            const Definition *definition = &g_array_index(definitions, Definition, j);
            double namesakes = GPOINTER_TO_UINT(g_hash_table_lookup(counts, definition->name));
            double length = (double)(definition->lines.to - definition->lines.from);
            if (!definition->is_function && !definition->is_container)
                raise_lines(scored->covered, definition->lines,
                            weights.used_constant * weight_of(ranking->used, definition->name) /
                                sqrt(namesakes * sqrt(length)));
        }
    }
}

// To name a class is to call its constructor, and perhaps its operators.
static double definition_weight(GHashTable *names, GHashTable *counts,
                                const Definition *definition) {
    guint namesakes = GPOINTER_TO_UINT(g_hash_table_lookup(counts, definition->name));
    double own = weight_of(names, definition->name) / sqrt(namesakes);
    bool is_implied = definition->scope && (g_str_has_prefix(definition->name, "__") ||
                                            g_str_equal(definition->name, "constructor"));
    if (is_implied)
        own = fmax(own, weights.next_call * weight_of(names, definition->scope));
    return definition->is_container ? 0 : definition->is_function ? own : own * weights.next_call;
}

// Scores the definitions of those names, and returns the names that they use in turn.
static GHashTable *follow_names(Ranking *ranking, GHashTable *names, GHashTable *counts) {
    GHashTable *next = names_new();
    for (guint i = 0; i < ranking->sources->len; i++) {
        ScoredSource *scored = &g_array_index(ranking->sources, ScoredSource, i);
        const GArray *definitions = scored->source->definitions;
        for (guint j = 0; j < definitions->len; j++) {
            const Definition *definition = &g_array_index(definitions, Definition, j);
            double weight = definition_weight(names, counts, definition);
            if (weight <= scored->named[definition->lines.from])
                continue;
            raise_lines(scored->named, definition->lines, weight);
            g_autofree char *code = source_text_of(scored->source, definition->lines);
            add_names(next, code, weight * weights.next_call);
        }
    }
    return next;
}

static int highest_first(const void *first, const void *second) {
    double difference = ((const SuspectLine *)second)->score - ((const SuspectLine *)first)->score;
    return (difference > 0) - (difference < 0);
}

void suspects_sort(GArray *suspects) {
    g_array_sort(suspects, highest_first); // stable
}

// Slips are commonest where something is compared or computed, and rarest in a function's head.
static double own_weight(const Source *source, guint line) {
    PATTERN(telling,
            "[<>=!]=|[^-=]>|[<+*/%&|^]|-[^>]|\\b(?:\\d+|if|while|not|and|or|[Tt]rue|[Ff]alse)\\b");
    PATTERN(inner_head, "^\\s+(?:async )?def .*:\\s*$");
    const Definition *definition = source_definition_at(source, line);
    bool is_head = definition && definition->is_function && definition->lines.from == line &&
                   definition->lines.to > line + 1;
    if (is_head || pattern_matches(&inner_head, source->lines[line]))
        return weights.beside_covered;
    return 1 + weights.has_operator * pattern_matches(&telling, source->lines[line]);
}

static GArray *best_lines(const Ranking *ranking) {
    const double least = 0.001;
    GArray *suspects = g_array_new(FALSE, FALSE, sizeof(SuspectLine));
    for (guint i = 0; i < ranking->sources->len; i++) {
        const ScoredSource *scored = &g_array_index(ranking->sources, ScoredSource, i);
        for (guint line = 0; line < scored->source->count; line++) {
            if (!scored->source->is_place[line])
                continue;
            double score =
                least + scored->covered[line] + scored->mentioned[line] + scored->named[line];
            SuspectLine suspect = {scored->source, line, score * own_weight(scored->source, line)};
            g_array_append_val(suspects, suspect);
        }
    }
    suspects_sort(suspects);
    return g_array_set_size(suspects, MIN(suspects->len, MOST_SUSPECTS));
}

const GArray *survey_suspects(Search *search, Survey *survey) {
    if (survey->suspects)
        return survey->suspects;
    g_autoptr(GArray) sources = g_array_new(FALSE, FALSE, sizeof(ScoredSource));
    g_array_set_clear_func(sources, (GDestroyNotify)scored_source_clear);
    g_autoptr(GHashTable) used = names_new();
    Ranking ranking = {search, survey, sources, names_new(), used};
    bool has_coverage = add_coverage(&ranking);
    add_mentions(&ranking);
    add_first_names(&ranking);
    add_files(&ranking, has_coverage);
    g_autoptr(GHashTable) counts = count_definitions(&ranking);
    add_constants(&ranking, counts);
    g_autoptr(GHashTable) names = ranking.names;
    for (guint depth = 0; depth < MOST_CALL_DEPTH; depth++) {
        g_autoptr(GHashTable) followed = names;
        names = follow_names(&ranking, followed, counts);
    }
    return survey->suspects = best_lines(&ranking);
}
