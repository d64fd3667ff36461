#include "logic/declaration.h"

#include "base/error.h"
#include "base/pattern.h"
#include "base/text.h"
#include "logic/orders.h"
#include "read/reply/cleanup.h"

#include <string.h>

#define LIST_PREFIX "list of "

static const char *const kind_names[] = {"matching",       "row",       "round table",
                                         "ranking",        "schedule",  "liars",
                                         "who takes part", "equations", NULL};

// What starts the line of each kind of list that has a fixed label.
static const char *const fixed_labels[] = {[LIST_HONESTY] = "honesty",
                                           [LIST_ONLY_ONE] = "only one",
                                           [LIST_ANY] = "any of them",
                                           [LIST_NUMBERS] = "numbers"};

static void list_clear(NameList *list) {
    g_free(list->label);
    g_strfreev(list->names);
    for (int side = 0; side < 2; side++) {
        g_free(list->order.ends[side]);
        g_free(list->order.towards[side]);
    }
}

void declaration_free(Declaration *declaration) {
    if (!declaration)
        return;
    for (guint i = 0; i < declaration->list_count; i++)
        list_clear(&declaration->lists[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(declaration->scale); i++)
        g_free(declaration->scale[i]);
    g_free(declaration);
}

static bool read_scale(Declaration *declaration, const char *text, GError **error) {
    PATTERN(scale, "^\\s*([^()|]+?) \\(([^()|]+)\\) to ([^()|]+?) \\(([^()|]+)\\)$");
    if (*declaration->scale || !pattern_matches(&scale, text))
        return fail(error, ERROR_CALL,
                    "it needs one scale, as in \"oldest (older than) to newest (newer than)\"");
    for (int i = 0; i < 4; i++)
        declaration->scale[i] = pattern_first(&scale, text, i + 1);
    return (!g_str_equal(declaration->scale[0], declaration->scale[2]) &&
            !g_str_equal(declaration->scale[1], declaration->scale[3])) ||
           fail(error, ERROR_CALL, "both ends of the scale have the same word");
}

static bool read_kind(Declaration *declaration, const char *text, GError **error) {
    g_autofree char *name = text_trimmed(text);
    int kind = text_index(name, kind_names);
    declaration->kind = (PuzzleKind)MAX(kind, 0);
    return kind >= 0 || fail(error, ERROR_CALL, "'%s' is no kind of puzzle", name);
}

static bool read_range(NameList *list, const char *text) {
    PATTERN(range, "^(-?\\d{1,12}) to (-?\\d{1,12})$");
    g_autofree char *most = pattern_first(&range, text, 2);
    if (!most || list->kind != LIST_NUMBERS)
        return false;
    list->least = g_ascii_strtoll(text, NULL, 10);
    list->most = g_ascii_strtoll(most, NULL, 10);
    return list->least <= list->most;
}

static bool read_remark(NameList *list, const char *text, GError **error) {
    bool is_spare = g_ascii_strcasecmp(text, "some unused") == 0;
    if (list->kind == LIST_PLAIN && (is_spare || g_ascii_strcasecmp(text, "shared") == 0)) {
        list->kind = is_spare ? LIST_SPARE : LIST_SHARED;
        return true;
    }
    return read_range(list, text) ||
           fail(error, ERROR_CALL, "'%s' cannot be said of the %s", text, list->label);
}

// "Monday to Friday" stands for five names.
static bool add_days(GStrvBuilder *names, const char *text) {
    enum { WEEK = 7 };
    static const char *const days[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                       "Friday", "Saturday", "Sunday",    NULL};
    PATTERN(range, "(?i)^(\\w+day)(?: to | through | ?[-–] ?)(\\w+day)\\b");
    g_autofree char *from = pattern_first(&range, text, 1);
    g_autofree char *to = pattern_first(&range, text, 2);
    int first = from ? text_index(from, days) : -1;
    int last = to ? text_index(to, days) : -1;
    for (int day = 0; first >= 0 && last >= 0 && day <= (last - first + WEEK) % WEEK; day++)
        g_strv_builder_add(names, days[(first + day) % WEEK]);
    return first >= 0 && last >= 0;
}

// "1 to 4" stands for four names.
static bool add_range(GStrvBuilder *names, const char *text) {
    PATTERN(range, "^(\\d{1,4})(?: to |-)(\\d{1,4})(?:$|, (?!\\d))");
    g_autofree char *last = pattern_first(&range, text, 2);
    gint64 first = g_ascii_strtoll(text, NULL, 10);
    for (gint64 i = first; last && i <= MIN(g_ascii_strtoll(last, NULL, 10), first + MOST_NAMES);
         i++) {
        g_autofree char *name = text_from_number((double)i);
        g_strv_builder_add(names, name);
    }
    return last != NULL;
}

static bool read_names(NameList *list, const char *text, GError **error) {
    PATTERN(needless, "(?i)^(?:and )?(?:the )?");
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_auto(GStrv) written = g_strsplit(text, ",", -1);
    bool is_range = list->kind == LIST_PLAIN && (add_range(names, text) || add_days(names, text));
    for (char **name = written; *name && !is_range; name++) {
        g_strstrip(*name);
        pattern_replace(&needless, name, "");
        if (**name)
            g_strv_builder_add(names, *name);
    }
    list->names = g_strv_builder_end(names);
    list->count = g_strv_length(list->names);
    guint least = list->kind <= LIST_HONESTY ? 2 : 1;
    return (list->count >= least && list->count <= MOST_NAMES) ||
           fail(error, ERROR_CALL, "the list of %s must have %u to %d names", list->label, least,
                MOST_NAMES);
}

static bool has_words(const char *text, const char *words) {
    g_autofree char *escaped = g_regex_escape_string(words, -1);
    g_autofree char *whole = g_strdup_printf("(?<!\\w)%s(?!\\w)", escaped);
    return g_regex_match_simple(whole, text, 0, 0);
}

PATTERN(place, "(?i)\\b(?:left|right|middle|end)(?:most)?\\b");

static bool is_of_places_in_a_row(const NameList *list) {
    for (char **name = list->names; *name; name++)
        if (!pattern_matches(&place, *name))
            return false;
    return list->kind == LIST_PLAIN;
}

// Small models go on to list the clues, which are made of earlier names, or the ends of a row. And
// where only one lies, they make that the role of a culprit.
static bool is_no_list(const Declaration *declaration, const NameList *list) {
    PATTERN(honesty, "(?i)^(?:tru|fals|l[iy][aei]|honest|kn[ia]|tell|statement|none)");
    if (list->kind != LIST_PLAIN)
        return list->kind == LIST_ONLY_ONE && *list->names &&
               pattern_matches(&honesty, *list->names);
    for (char **name = list->names; *name; name++) {
        if (declaration->kind == PUZZLE_ROW && list > declaration->lists &&
            pattern_matches(&place, *name))
            return true;
        for (const NameList *earlier = declaration->lists; earlier < list; earlier++)
            for (char **other = earlier->names; *other; other++)
                if (!g_ascii_isdigit(**other) && !g_str_equal(*name, *other) &&
                    has_words(*name, *other))
                    return true;
    }
    return false;
}

static bool read_line(Declaration *declaration, const char *line, GError **error) {
    const char *colon = strchr(line, ':');
    g_autofree char *label = g_ascii_strdown(line, colon ? colon - line : 0);
    if (g_str_equal(label, "kind"))
        return read_kind(declaration, colon + 1, error);
    if (g_str_equal(label, "scale"))
        return read_scale(declaration, colon + 1, error);
    NameList list = {.kind = LIST_PLAIN, .most = 1000000};
    for (ListKind kind = LIST_HONESTY; kind <= LIST_NUMBERS; kind++)
        list.kind = g_strcmp0(label, fixed_labels[kind]) == 0 ? kind : list.kind;
    if (!colon || (list.kind == LIST_PLAIN && !g_str_has_prefix(label, LIST_PREFIX)))
        return true;
    if (declaration->list_count == MOST_LISTS)
        return fail(error, ERROR_CALL, "it has more than %d lists", MOST_LISTS);
    list.label = g_strdup(label + (list.kind == LIST_PLAIN ? strlen(LIST_PREFIX) : 0));
    NameList *added = &declaration->lists[declaration->list_count++];
    *added = list;
    g_auto(GStrv) parts = g_strsplit(colon + 1, "|", -1);
    const char *first = *parts ? g_strstrip(*parts) : "";
    bool is_read = read_names(added, first, error);
    if (is_read && declaration->kind == PUZZLE_MATCHING && is_of_places_in_a_row(added))
        declaration->kind = PUZZLE_ROW;
    if (is_no_list(declaration, added)) {
        list_clear(added);
        declaration->list_count--;
        g_clear_error(error);
        return true;
    }
    for (guint i = 1; is_read && parts[i]; i++)
        is_read = read_remark(added, g_strstrip(parts[i]), error);
    return is_read;
}

// A name that an earlier list has too gets its own list's label before it.
static bool tell_names_apart(Declaration *declaration, GError **error) {
    g_autoptr(GHashTable) homes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < declaration->list_count; i++) {
        NameList *list = &declaration->lists[i];
        for (char **name = list->names; name && *name; name++) {
            char *folded = text_folded(*name);
            const NameList *home = g_hash_table_lookup(homes, folded);
            g_hash_table_insert(homes, folded, list);
            if (home == list)
                return fail(error, ERROR_CALL, "'%s' is listed twice", *name);
            g_autofree char *bare = home ? *name : NULL;
            *name = bare ? g_strdup_printf("%s %s", list->label, bare) : *name;
        }
    }
    return true;
}

static bool choose_items(Declaration *declaration, GError **error) {
    bool needs_items = !declaration->list_count;
    for (guint i = 0; i < declaration->list_count; i++) {
        const NameList *list = &declaration->lists[i];
        needs_items |= list->kind != LIST_NUMBERS;
        if (list->kind == LIST_PLAIN &&
            (!declaration->items || list->count > declaration->items->count))
            declaration->items = list;
    }
    if (needs_items && !declaration->items)
        return fail(error, ERROR_CALL, "it lists no people or things");
    for (guint i = 0; i < declaration->list_count; i++) {
        NameList *list = &declaration->lists[i];
        if (list->kind == LIST_SPARE && list->count <= declaration->items->count)
            list->kind = LIST_PLAIN;
    }
    if (declaration->items)
        orders_find(declaration, declaration->items->count);
    return !needs_items || declaration->list_count > 1 ||
           fail(error, ERROR_CALL, "it has one list, and nothing to match that with");
}

// Swaps the first later name that matches into that position, unless the name there matches.
static void move_name(const NameList *list, Pattern *wanted, guint position) {
    guint found = position;
    while (found < list->count && !pattern_matches(wanted, list->names[found]))
        found++;
    if (found == list->count)
        return;
    char *name = list->names[found];
    list->names[found] = list->names[position];
    list->names[position] = name;
}

// Puts the truthful first and the liars second. Whether or not the puzzle turns out to have a
// culprit, there is no harm in a word for one.
static bool complete_honesty(Declaration *declaration, GError **error) {
    PATTERN(truthful, "(?i)^(?:tru|honest|knight)");
    PATTERN(lying, "(?i)^(?:l[iy][aei]|fals|dishonest|knave)");
    const NameList *honesty = declaration_find(declaration, LIST_HONESTY);
    if (honesty) {
        move_name(honesty, &truthful, 0);
        move_name(honesty, &lying, 1);
    }
    return !honesty || !g_str_equal(honesty->names[1], "lying") ||
           declaration_find(declaration, LIST_ONLY_ONE) ||
           read_line(declaration, "only one: guilty", error);
}

Declaration *declaration_read(const char *reply, GError **error) {
    PATTERN(list_mark, "^[-*`\\s]+|[.`\\s]+$");
    g_autoptr(Declaration) declaration = g_new0(Declaration, 1);
    g_autofree char *spoken = strip_reasoning(reply);
    g_auto(GStrv) lines = g_strsplit(spoken, "\n", -1);
    for (char **line = lines; *line; line++) {
        pattern_replace(&list_mark, line, "");
        if (!read_line(declaration, *line, error))
            return NULL;
    }
    return complete_honesty(declaration, error) && choose_items(declaration, error) &&
                   tell_names_apart(declaration, error)
               ? g_steal_pointer(&declaration)
               : NULL;
}

static void append_list(GString *text, const NameList *list) {
    g_string_append_printf(text, "%s%s: ", list->kind <= LIST_SHARED ? LIST_PREFIX : "",
                           list->label);
    for (char **name = list->names; *name; name++)
        g_string_append_printf(text, "%s%s", *name, name[1] ? ", " : "");
    if (list->kind == LIST_SPARE || list->kind == LIST_SHARED)
        g_string_append(text, list->kind == LIST_SPARE ? " | some unused" : " | shared");
    if (list->kind == LIST_NUMBERS)
        g_string_append_printf(text, " | %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT, list->least,
                               list->most);
}

char *declaration_to_text(const Declaration *declaration) {
    GString *text = g_string_new(NULL);
    g_string_printf(text, "kind: %s", kind_names[declaration->kind]);
    for (guint i = 0; i < declaration->list_count; i++)
        if (declaration->lists[i].names)
            append_list(g_string_append_c(text, '\n'), &declaration->lists[i]);
    char *const *scale = declaration->scale;
    if (*scale)
        g_string_append_printf(text, "\nscale: %s (%s) to %s (%s)", scale[0], scale[1], scale[2],
                               scale[3]);
    return g_string_free(text, FALSE);
}

const NameList *declaration_find(const Declaration *declaration, ListKind kind) {
    for (guint i = 0; i < declaration->list_count; i++)
        if (declaration->lists[i].kind == kind)
            return &declaration->lists[i];
    return NULL;
}

bool list_is_shared(const Declaration *declaration, const NameList *list) {
    return list->kind == LIST_SHARED || list->kind == LIST_HONESTY ||
           (list->kind <= LIST_SPARE && list->count < declaration->items->count);
}

const NameList *declaration_groups(const Declaration *declaration) {
    for (guint i = 0; i < declaration->list_count; i++)
        if (list_is_shared(declaration, &declaration->lists[i]))
            return &declaration->lists[i];
    return NULL;
}

const char *name_synonym(Name name) {
    static const char *const words[] = {"truthful", "lying"};
    return name.list->kind == LIST_HONESTY && name.index < 2 ? words[name.index] : "";
}
