// The rules of sorting and of set intersection. A list is a GArray of gint64.
#include "base/error.h"
#include "base/pattern.h"
#include "base/text.h"
#include "papers/papers.h"

#include <errno.h>
#include <string.h>

enum { DEFAULT_LENGTH = 32 }; // of a generated list

#define SEPARATORS " \t\n,;[]{}()\"'"

// Returns where it had to stop, or NULL at the end.
static const char *parse_into(const char *text, GArray *numbers) {
    for (char *end; *(text += strspn(text, SEPARATORS)); text = end) {
        errno = 0;
        gint64 number = g_ascii_strtoll(text, &end, 10);
        if (errno || end == text || !strchr(SEPARATORS, *end))
            return text;
        g_array_append_val(numbers, number);
    }
    return NULL;
}

// Numbers between any usual separators, up to the first thing that is neither. `text` may be NULL.
static GArray *integers_parse(const char *text) {
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(gint64));
    parse_into(text ? text : "", numbers);
    return numbers;
}

static char *integers_write(const GArray *numbers) {
    GString *text = g_string_new("[");
    for (guint i = 0; i < numbers->len; i++)
        g_string_append_printf(text, "%s%" G_GINT64_FORMAT, i ? ", " : "",
                               g_array_index(numbers, gint64, i));
    return g_string_free(g_string_append_c(text, ']'), FALSE);
}

// The first item whose comma may be part of the number, as in "1,250 20" or "2,5; 3".
static char *find_doubtful_item(const char *text) {
    PATTERN(joined, "(?<!\\d)\\d+(?:,\\d+){1,6}");
    PATTERN(not_thousands, "\\d{4},\\d|\\d,(?:\\d\\d?(?!\\d)|\\d{4})");
    PATTERN(separated_otherwise, "\\d,?\\s+-?\\d|\\d,0\\d\\d");
    bool is_doubtful = strchr(text, ';') || (!pattern_matches(&not_thousands, text) &&
                                             pattern_matches(&separated_otherwise, text));
    return is_doubtful ? pattern_first(&joined, text, 0) : NULL;
}

// Rewrites that field as "[3, 1, 2]".
static bool integers_tidy(const RulesInput *problem, guint field, GError **error) {
    g_autofree char *doubtful = find_doubtful_item(rules_input_field(problem, field));
    if (doubtful)
        return fail(error, ERROR_USAGE,
                    "'%.40s' in %s could be one number or several; write numbers without commas "
                    "in them, and put a space after each comma between them",
                    doubtful, problem->names[field]);
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(gint64));
    const char *stray = parse_into(rules_input_field(problem, field), numbers);
    if (!stray) {
        rules_input_set_field(problem, field, integers_write(numbers));
        return true;
    }
    g_autofree char *item = g_strndup(stray, strcspn(stray, SEPARATORS));
    g_autofree char *shown = text_excerpt(item, 30);
    return fail(error, ERROR_USAGE, "item %u of %s is '%s', not a whole number of at most 64 bits",
                numbers->len + 1, problem->names[field], shown);
}

static void take_if_list(const char *text, size_t length, char **list) {
    g_autofree char *piece = g_strndup(text, length);
    g_autoptr(GArray) numbers = integers_parse("");
    if (!parse_into(piece, numbers)) {
        g_free(*list);
        *list = integers_write(numbers);
    }
}

// The list in a reply, written the same way: the first if `is_marked`, else the last.
static char *integers_read(const char *text, bool is_marked) {
    char *list = NULL;
    for (const char *at = text; (at = strpbrk(at, "[{")) && !(list && is_marked);) {
        size_t length = strcspn(++at, "[]{}");
        if (!at[length]) // it broke off
            g_clear_pointer(&list, g_free);
        else if (strchr("]}", at[length]))
            take_if_list(at, length, &list);
    }
    if (strpbrk(text, "[{"))
        return list;
    for (const char *at = text; *(at += strspn(at, " \n")) && !(list && is_marked);) {
        size_t length = strcspn(at, ":\n");
        if (length > 0 && at[length] != ':')
            take_if_list(at, length - (at[length - 1] == '.'), &list);
        at += length + (at[length] != '\0');
    }
    return list;
}

static int rising(const void *a, const void *b) {
    return (*(const gint64 *)a > *(const gint64 *)b) - (*(const gint64 *)a < *(const gint64 *)b);
}

static void integers_sort(GArray *numbers) {
    g_array_sort(numbers, rising);
}

static void integers_drop_repeats(GArray *sorted) {
    gint64 *values = (gint64 *)sorted->data;
    guint kept = 0;
    for (guint i = 0; i < sorted->len; i++)
        if (!kept || values[i] != values[kept - 1])
            values[kept++] = values[i];
    g_array_set_size(sorted, kept);
}

static guint take_run(const GArray *sorted, guint *position, gint64 value) {
    guint from = *position;
    while (*position < sorted->len && g_array_index(sorted, gint64, *position) == value)
        ++*position;
    return *position - from;
}

// The sum of the differences in how often each value appears. Sorts both lists.
static gint64 integers_compare(GArray *wanted, GArray *given, GPtrArray *messages) {
    integers_sort(wanted);
    integers_sort(given);
    gint64 errors = 0;
    for (guint i = 0, j = 0; i < wanted->len || j < given->len;) {
        gint64 value = MIN(i < wanted->len ? g_array_index(wanted, gint64, i) : G_MAXINT64,
                           j < given->len ? g_array_index(given, gint64, j) : G_MAXINT64);
        guint due = take_run(wanted, &i, value);
        guint found = take_run(given, &j, value);
        errors += ABS((gint64)due - found);
        if (due != found)
            error_list_add(messages, "%" G_GINT64_FORMAT " appears %u time%s, not %u", value, found,
                           text_plural(found), due);
    }
    return errors;
}

static Grade grade(const RulesInput *problem, const char *answer, const char *label,
                   GError **error) {
    g_auto(RulesVerdict) verdict = problem->rules->judge(problem, answer);
    return grade_by_errors((gint64)-verdict.score, answer != NULL);
}

// Sorting. The error is the adjacent descents, plus the difference in how often each value appears.

static bool tidy_sort(const RulesInput *problem, GError **error) {
    return integers_tidy(problem, 0, error);
}

static RulesVerdict judge_sort(const RulesInput *problem, const char *answer) {
    g_autoptr(GArray) input = integers_parse(rules_input_field(problem, 0));
    g_autoptr(GArray) output = integers_parse(answer);
    const gint64 *values = (const gint64 *)output->data;
    GPtrArray *messages = error_list_new();
    gint64 errors = 0;
    for (guint i = 1; i < output->len; i++) {
        if (values[i - 1] <= values[i])
            continue;
        errors++;
        error_list_add(messages, "%" G_GINT64_FORMAT " comes before %" G_GINT64_FORMAT,
                       values[i - 1], values[i]);
    }
    errors += integers_compare(input, output, messages);
    return rules_verdict_by_errors(errors, messages);
}

static GStrv generate_problem_sort(GRand *random, guint size) {
    g_autoptr(GArray) digits = g_array_new(FALSE, FALSE, sizeof(gint64));
    while (digits->len < (size ? size : DEFAULT_LENGTH))
        g_array_append_val(digits, (gint64){g_rand_int_range(random, 0, 10)});
    g_autofree char *list = integers_write(digits);
    return g_strdupv((char *[]){list, NULL});
}

const Rules sort_rules = {
    .name = "sort",
    .judge = judge_sort,
    .tidy = tidy_sort,
    .read_text = integers_read,
    .grade = grade,
    .generate_problem = generate_problem_sort,
    .may_prove_right = true,
};

// Set intersection. The error is the wrong, missing and repeated elements.

static bool tidy_intersect(const RulesInput *problem, GError **error) {
    return integers_tidy(problem, 0, error) && integers_tidy(problem, 1, error);
}

static char *read_text_intersect(const char *text, bool is_marked) {
    PATTERN(nothing, "(?i)^\\W*(?:∅|none|nothing|(?:the |an )?empty(?: set| list)?)\\W*$");
    return pattern_matches(&nothing, text) ? g_strdup("[]") : integers_read(text, is_marked);
}

static GArray *common_elements(const RulesInput *problem) {
    g_autoptr(GArray) both = g_array_new(FALSE, FALSE, sizeof(gint64));
    for (guint field = 0; field < 2; field++) {
        g_autoptr(GArray) set = integers_parse(rules_input_field(problem, field));
        integers_sort(set);
        integers_drop_repeats(set);
        g_array_append_vals(both, set->data, set->len);
    }
    integers_sort(both);
    GArray *common = g_array_new(FALSE, FALSE, sizeof(gint64));
    for (guint i = 1; i < both->len; i++)
        if (g_array_index(both, gint64, i) == g_array_index(both, gint64, i - 1))
            g_array_append_val(common, g_array_index(both, gint64, i));
    return common;
}

static RulesVerdict judge_intersect(const RulesInput *problem, const char *answer) {
    g_autoptr(GArray) common = common_elements(problem);
    g_autoptr(GArray) given = integers_parse(answer);
    GPtrArray *messages = error_list_new();
    return rules_verdict_by_errors(integers_compare(common, given, messages), messages);
}

// From twice as many numbers, so that two such sets share about half.
static char *random_set(GRand *random, guint size) {
    g_autoptr(GArray) pool = g_array_new(FALSE, TRUE, sizeof(gint64));
    gint64 *numbers = (gint64 *)g_array_set_size(pool, 2 * size)->data;
    for (guint i = 0; i < pool->len; i++) {
        int other = g_rand_int_range(random, 0, (int)i + 1);
        numbers[i] = numbers[other];
        numbers[other] = i;
    }
    return integers_write(g_array_set_size(pool, size));
}

static GStrv generate_problem_intersect(GRand *random, guint size) {
    GStrv sets = g_new0(char *, 3);
    for (int i = 0; i < 2; i++)
        sets[i] = random_set(random, size ? size : DEFAULT_LENGTH);
    return sets;
}

const Rules intersect_rules = {
    .name = "intersect",
    .judge = judge_intersect,
    .fields = 2,
    .tidy = tidy_intersect,
    .read_text = read_text_intersect,
    .grade = grade,
    .generate_problem = generate_problem_intersect,
    .may_prove_right = true,
};
