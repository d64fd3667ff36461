#include "graphs/scope.h"

#include "base/limits.h"

#include <string.h>

const Param size_key = {"size", 0, 0, LIMIT_INPUT_BYTES};

struct Scopes {
    const Problem *problem;
    GArray *fields; // Slice
    GHashTable *by_name;
    Scope *whole;
    bool keeps_rows; // half a row would add nothing to a total or a list, or the wrong thing
};

struct Scope {
    Scopes *scopes;
    char *name;
    Problem *part; // made on first use
    // Range: what it has of the field `gapped`, if that has gaps; else NULL
    GArray *passages;
    guint gapped;
    Range ranges[];
};

static void scope_free(Scope *scope) {
    problem_free(scope->part);
    g_clear_pointer(&scope->passages, g_array_unref);
    g_free(scope->name);
    g_free(scope);
}

static const Slice *field_at(const Scopes *scopes, guint index) {
    return &g_array_index(scopes->fields, Slice, index);
}

static gsize scope_size(const Scopes *scopes) {
    return sizeof(Scope) + scopes->fields->len * sizeof(Range);
}

static Slice read_field(const Problem *problem, const char *name, const Spec *spec) {
    const char *text = json_text_at(problem->fields, name);
    g_autoptr(json_t) list = *text == '[' ? json_loads(text, JSON_DECODE_INT_AS_REAL, NULL) : NULL;
    bool has_layout = !list && graph_has(spec, OP_NEEDS_LAYOUT);
    Slice field = {name,
                   text,
                   {list != NULL, strlen(text) - (list != NULL)},
                   list != NULL,
                   tables_find(has_layout ? text : "")};
    const GPtrArray *texts = field.texts = problem_texts_of(problem, name);
    field.text_ends = texts->len > 1 ? g_array_new(FALSE, FALSE, sizeof(gsize)) : NULL;
    for (guint i = 0; field.text_ends && i < texts->len; i++)
        g_array_append_val(field.text_ends, ((InputText *)texts->pdata[i])->end);
    field.headings = has_layout ? headings_find(text, field.tables, field.text_ends) : NULL;
    if (has_layout && (texts->len > 1 || graph_has(spec, OP_RETRIEVES)))
        field.file_names = file_names_to_show(texts);
    return field;
}

static void field_clear(Slice *field) {
    g_clear_pointer(&field->headings, headings_free);
    g_strfreev(field->file_names);
    g_array_unref(field->tables);
    g_ptr_array_unref(field->texts);
    g_clear_pointer(&field->text_ends, g_array_unref);
}

Scopes *scopes_new(const Problem *whole, const Spec *spec) {
    Scopes *scopes = g_new(Scopes, 1);
    *scopes =
        (Scopes){whole, g_array_new(FALSE, FALSE, sizeof(Slice)),
                 g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)scope_free)};
    scopes->keeps_rows = graph_has(spec, OP_ITEMISES);
    g_auto(GStrv) names = task_field_names(whole->task);
    g_array_set_clear_func(scopes->fields, (GDestroyNotify)field_clear);
    for (char **name = names; *name; name++) {
        if (!json_text_at(whole->fields, *name))
            continue;
        Slice field = read_field(whole, task_find_field(whole->task, *name), spec);
        g_array_append_val(scopes->fields, field);
    }
    scopes->whole = g_malloc0(scope_size(scopes));
    scopes->whole->scopes = scopes;
    for (guint i = 0; i < scopes->fields->len; i++)
        scopes->whole->ranges[i] = field_at(scopes, i)->range;
    return scopes;
}

void scopes_free(Scopes *scopes) {
    scope_free(scopes->whole);
    g_hash_table_unref(scopes->by_name);
    g_array_unref(scopes->fields);
    g_free(scopes);
}

Scope *scopes_whole(const Scopes *scopes) {
    return scopes->whole;
}

Scope *scope_of(const Scopes *scopes, const Thought *thought) {
    return thought->scope ? g_hash_table_lookup(scopes->by_name, thought->scope) : scopes->whole;
}

const char *scope_name(const Scope *scope) {
    return scope->name;
}

static Slice slice_at(const Scope *scope, guint field) {
    Slice slice = *field_at(scope->scopes, field);
    slice.range = scope->ranges[field];
    slice.passages = field == scope->gapped ? scope->passages : NULL;
    return slice;
}

static gsize length_of(const Scope *scope, guint field) {
    const GArray *passages = slice_at(scope, field).passages;
    gsize length = passages ? 0 : scope->ranges[field].to - scope->ranges[field].from;
    for (guint i = 0; passages && i < passages->len; i++)
        length += g_array_index(passages, Range, i).to - g_array_index(passages, Range, i).from;
    return length;
}

static bool is_cut(const Scope *scope, guint field) {
    return length_of(scope, field) < length_of(scope->scopes->whole, field);
}

gsize scope_bytes(const Scope *scope) {
    gsize bytes = 0;
    for (guint i = 0; i < scope->scopes->fields->len; i++)
        bytes += length_of(scope, i);
    return bytes;
}

// The copy has no gaps.
static Scope *scope_copy(const Scope *scope) {
    Scope *copy = g_memdup2(scope, scope_size(scope->scopes));
    copy->name = NULL;
    copy->part = NULL;
    copy->passages = NULL;
    return copy;
}

// Takes the copy, and returns the one scope with its ranges.
static Scope *intern(Scope *copy) {
    Scopes *scopes = copy->scopes;
    GString *name = g_string_new(NULL);
    for (guint i = 0; i < scopes->fields->len; i++) {
        if (!is_cut(copy, i))
            continue;
        g_autoptr(GArray) ranges = slice_ranges(slice_at(copy, i));
        g_string_append_printf(name, "%s%s", name->len ? ", " : "", field_at(scopes, i)->field);
        for (guint j = 0; j < ranges->len; j++)
            g_string_append_printf(name, "%s %zu-%zu", j ? " +" : "",
                                   g_array_index(ranges, Range, j).from + 1,
                                   g_array_index(ranges, Range, j).to);
    }
    copy->name = g_string_free(name, FALSE);
    Scope *known = *copy->name ? g_hash_table_lookup(scopes->by_name, copy->name) : scopes->whole;
    if (known)
        scope_free(copy);
    else
        g_hash_table_insert(scopes->by_name, copy->name, copy);
    return known ? known : copy;
}

static json_t *slice_to_json(Slice slice) {
    g_autofree char *shown = slice_show(slice);
    return json_string(shown);
}

const Problem *scope_problem(Scope *scope) {
    const Scopes *scopes = scope->scopes;
    if (!scope->name)
        return scopes->problem;
    if (!scope->part) {
        json_t *fields = json_copy(scopes->problem->fields);
        for (guint i = 0; i < scopes->fields->len; i++)
            if (is_cut(scope, i))
                json_object_set_new(fields, field_at(scopes, i)->field,
                                    slice_to_json(slice_at(scope, i)));
        scope->part = problem_part(scopes->problem, fields);
    }
    return scope->part;
}

Scope *scope_join(Scope *first, Scope *second) {
    if (!first || first == second)
        return second;
    Scope *both = scope_copy(first);
    for (guint i = 0; i < first->scopes->fields->len; i++)
        both->ranges[i] = (Range){MIN(first->ranges[i].from, second->ranges[i].from),
                                  MAX(first->ranges[i].to, second->ranges[i].to)};
    return intern(both);
}

Scope *scope_of_all(const Scopes *scopes, const GPtrArray *thoughts) {
    Scope *scope = NULL;
    for (guint i = 0; i < thoughts->len; i++)
        scope = scope_join(scope, scope_of(scopes, thoughts->pdata[i]));
    return scope;
}

char *scopes_uncut(const Scopes *scopes, const GPtrArray *thoughts) {
    g_autoptr(json_t) fields = json_copy(scopes->problem->fields);
    for (guint i = 0; i < thoughts->len; i++)
        for (guint field = 0; field < scopes->fields->len; field++)
            if (is_cut(scope_of(scopes, thoughts->pdata[i]), field))
                json_object_del(fields, field_at(scopes, field)->field);
    return json_object_size(fields) == scopes->fields->len
               ? g_strdup(scopes->problem->text)
               : fields_to_text(scopes->problem->task, fields, NULL);
}

GPtrArray *thoughts_by_scope(const GPtrArray *thoughts) {
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < thoughts->len; i++) {
        Thought *thought = thoughts->pdata[i];
        char *name = thought->scope ? thought->scope : "";
        GPtrArray *group = g_hash_table_lookup(by_name, name);
        if (!group) {
            g_ptr_array_add(groups, group = g_ptr_array_new());
            g_hash_table_insert(by_name, name, group);
        }
        g_ptr_array_add(group, thought);
    }
    return groups;
}

// The one that the operation names, or else the longest.
static guint field_to_cut(const Scope *scope, const SplitSettings *split) {
    const Scopes *scopes = scope->scopes;
    for (guint i = 0; !split && i < scopes->fields->len; i++)
        if (is_cut(scope, i))
            return i;
    const char *named =
        split && split->field ? task_find_field(scopes->problem->task, split->field) : NULL;
    guint longest = 0;
    for (guint i = 0; i < scopes->fields->len; i++) {
        if (field_at(scopes, i)->field == named)
            return i;
        if (length_of(scopes->whole, i) > length_of(scopes->whole, longest))
            longest = i;
    }
    return longest;
}

const char *scope_text_to_cut(Scope *scope, const SplitSettings *split) {
    return json_text_at(scope_problem(scope)->fields, scope_slice(scope, split).field);
}

Thought *scope_add_part(Scope *scope, const SplitSettings *split, Search *search,
                        const GPtrArray *parents, const Ask *ask) {
    Thought *part = thought_new(KIND_PART, scope_text_to_cut(scope, split), NULL);
    for (guint i = 0; i < parents->len; i++)
        thought_add_parent(part, parents->pdata[i]);
    part->scope = g_strdup(scope->name);
    part->made_by = ask ? search_exchange(search, ask) : NULL;
    return graph_add(search->graph, part);
}

char *scope_text_without_headings(const Scope *scope) {
    Slice slice = scope_slice(scope, NULL);
    const TextTable *table = table_with_row_at(slice.tables, slice.range.from);
    Range header = table ? table->header : (Range){0};
    return g_strchomp(
        g_strdup_printf("%.*s%.*s", (int)(header.to - header.from), slice.text + header.from,
                        (int)(slice.range.to - slice.range.from), slice.text + slice.range.from));
}

// `ends` count from the start of the slice.
static GPtrArray *parts_ending_at(const Scope *scope, const SplitSettings *split,
                                  const GArray *ends) {
    GPtrArray *parts = g_ptr_array_new();
    gsize offset = scope_slice(scope, split).range.from;
    Range range = {offset, offset};
    for (guint i = 0; i < ends->len; i++) {
        range = (Range){range.to, offset + g_array_index(ends, gsize, i)};
        g_ptr_array_add(parts, scope_with_range(scope, split, range));
    }
    return parts;
}

// Where the texts of a field that holds several end within the slice; NULL for another field.
static GArray *item_ends_within(Slice slice) {
    if (!slice.text_ends)
        return NULL;
    GArray *ends = g_array_new(FALSE, FALSE, sizeof(gsize));
    for (guint i = 0; i < slice.text_ends->len; i++) {
        gsize end = g_array_index(slice.text_ends, gsize, i);
        if (end > slice.range.from && end < slice.range.to)
            g_array_append_val(ends, (gsize){end - slice.range.from});
    }
    return g_array_append_val(ends, (gsize){slice.range.to - slice.range.from});
}

static GPtrArray *cut(const Scope *scope, const SplitSettings *split, const TextSplit *cutting) {
    g_autoptr(GArray) ranges = slice_ranges(scope_slice(scope, split));
    GPtrArray *parts = g_ptr_array_new();
    for (guint i = 0; i < ranges->len; i++) {
        const Scope *passage = scope_with_range(scope, split, g_array_index(ranges, Range, i));
        Slice slice = scope_slice(passage, split);
        g_autofree char *text = slice_copy(slice, slice.range);
        g_autoptr(GArray) item_ends = item_ends_within(slice);
        g_autoptr(GArray) ends = cut_text(text, slice.is_list, item_ends, cutting);
        g_ptr_array_extend_and_steal(parts, parts_ending_at(passage, split, ends));
    }
    return parts;
}

char *scope_long_field_first(Scope *scope) {
    const Problem *problem = scope_problem(scope);
    g_autoptr(json_t) others = json_copy(problem->shown ? problem->shown : problem->fields);
    if (json_object_size(others) < 2)
        return g_strdup(problem->text);
    Slice slice = scope_slice(scope, NULL);
    const char *name = slice.field;
    g_autofree char *first =
        !scope->name && slice.file_names ? slice_show(slice) : g_strdup(json_text_at(others, name));
    json_object_del(others, name);
    g_autofree char *rest = fields_to_text(problem->task, others, NULL);
    return g_strdup_printf("%s: %s\n\n%s", name, first, rest);
}

char *scope_other_fields(Scope *scope) {
    const Problem *problem = scope_problem(scope);
    g_autoptr(json_t) others = json_copy(problem->shown ? problem->shown : problem->fields);
    json_object_del(others, scope_slice(scope, NULL).field);
    return json_object_size(others) == 1
               ? g_strdup(json_string_value(json_object_iter_value(json_object_iter(others))))
               : fields_to_text(problem->task, others, NULL);
}

Slice scope_slice(const Scope *scope, const SplitSettings *split) {
    return slice_at(scope, field_to_cut(scope, split));
}

GArray *scope_other_slices(const Scope *scope) {
    const Task *task = scope->scopes->problem->task;
    g_auto(GStrv) names = task_field_names(task);
    const char *first = task_find_field(task, *names);
    GArray *others = g_array_new(FALSE, FALSE, sizeof(Slice));
    for (guint i = 0; !scope->name && i < scope->scopes->fields->len; i++)
        if (i != field_to_cut(scope, NULL) && field_at(scope->scopes, i)->field != first)
            g_array_append_vals(others, field_at(scope->scopes, i), 1);
    return others;
}

// Takes the passages, which are in order and apart.
static Scope *with_passages(const Scope *scope, guint field, GArray *passages) {
    Scope *other = scope_copy(scope);
    other->ranges[field] = (Range){g_array_index(passages, Range, 0).from,
                                   g_array_index(passages, Range, passages->len - 1).to};
    other->gapped = field;
    if (passages->len > 1)
        other->passages = passages;
    else
        g_array_unref(passages);
    return intern(other);
}

Scope *scope_with_range(const Scope *scope, const SplitSettings *split, Range range) {
    const GArray *all = scope_slice(scope, split).passages;
    GArray *within = g_array_new(FALSE, FALSE, sizeof(Range));
    for (guint i = 0; all && i < all->len; i++) {
        Range passage = g_array_index(all, Range, i);
        passage = (Range){MAX(passage.from, range.from), MIN(passage.to, range.to)};
        if (passage.from < passage.to)
            g_array_append_val(within, passage);
    }
    if (!within->len)
        g_array_append_val(within, range);
    return with_passages(scope, field_to_cut(scope, split), within);
}

static int compare_starts(const void *a, const void *b) {
    const Range *first = a;
    const Range *second = b;
    return (first->from > second->from) - (first->from < second->from);
}

Scope *scope_with_passages(const Scope *scope, GArray *passages) {
    GArray *apart = g_array_new(FALSE, FALSE, sizeof(Range));
    g_array_sort(passages, compare_starts);
    for (guint i = 0; i < passages->len; i++) {
        Range passage = g_array_index(passages, Range, i);
        Range *last = apart->len ? &g_array_index(apart, Range, apart->len - 1) : NULL;
        if (last && passage.from <= last->to)
            last->to = MAX(last->to, passage.to);
        else
            g_array_append_val(apart, passage);
    }
    return with_passages(scope, field_to_cut(scope, NULL), apart);
}

GArray *scope_cut_by_tokens(const Scope *scope, const SplitSettings *split, TokenSplit how) {
    how.keeps_rows = scope->scopes->keeps_rows;
    return slice_cut_by_tokens(scope_slice(scope, split), how);
}

static GPtrArray *scopes_with_ranges(const Scope *scope, const SplitSettings *split,
                                     const GArray *ranges) {
    GPtrArray *parts = g_ptr_array_new();
    for (guint i = 0; i < ranges->len; i++)
        g_ptr_array_add(parts, scope_with_range(scope, split, g_array_index(ranges, Range, i)));
    return parts;
}

GPtrArray *scope_sentences(const Scope *scope) {
    Slice slice = scope_slice(scope, NULL);
    g_autoptr(GArray) passages = slice_ranges(slice);
    GPtrArray *sentences = g_ptr_array_new();
    for (guint i = 0; i < passages->len; i++) {
        g_autoptr(GArray) ranges =
            cut_into_sentences(slice.text, g_array_index(passages, Range, i), slice.tables);
        g_ptr_array_extend_and_steal(sentences, scopes_with_ranges(scope, NULL, ranges));
    }
    return sentences;
}

// In two or so, with no overlap.
static GPtrArray *halve_by_tokens(const Scope *scope, const SplitSettings *split) {
    guint size = MAX(slice_tokens(scope_slice(scope, split)) * 3 / 5, 1);
    g_autoptr(GArray) ranges = scope_cut_by_tokens(scope, split, (TokenSplit){size, size});
    return scopes_with_ranges(scope, split, ranges);
}

guint split_size(const SplitSettings *split, const Spec *spec) {
    return spec_count(spec, &size_key) ? spec_count(spec, &size_key) : split->cutting.size;
}

GPtrArray *scope_split(Scope *scope, const SplitSettings *split, const Spec *spec) {
    TextSplit resized = {spec_count(spec, &size_key), 0, split->cutting.unit,
                         split->cutting.separator};
    return cut(scope, split, resized.size ? &resized : &split->cutting);
}

GPtrArray *scope_halve(Scope *scope, const SplitSettings *split) {
    if (split->cutting.unit == UNIT_TOKEN)
        return halve_by_tokens(scope, split);
    TextSplit cutting = split->cutting;
    cutting.count = 2;
    return cut(scope, split, &cutting);
}

GPtrArray *scope_split_as_given(Scope *scope, const SplitSettings *split, char *const *texts) {
    Slice slice = scope_slice(scope, split);
    g_autofree char *text = slice_copy(slice, slice.range);
    g_autoptr(GArray) ends = cut_as_given(text, texts);
    return ends ? parts_ending_at(scope, split, ends) : NULL;
}
