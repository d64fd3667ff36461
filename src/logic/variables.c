#include "logic/variables.h"

static gsize position_of(const Variables *variables, const NameList *list) {
    return (gsize)(list - variables->declaration->lists);
}

static guint item_count(const Variables *variables) {
    return variables->declaration->items->count;
}

static void add_numbers(Variables *variables, const NameList *list) {
    Smt *smt = variables->smt;
    for (guint i = 0; i < list->count; i++) {
        Term number = smt_integer_variable(smt);
        variables->numbers[position_of(variables, list)][i] = number;
        smt_require(smt, smt_less(smt, smt_integer(smt, list->least - 1), number));
        smt_require(smt, smt_less(smt, number, smt_integer(smt, list->most + 1)));
    }
}

static void add_names(Variables *variables, const NameList *list) {
    Smt *smt = variables->smt;
    Term(*has)[MOST_NAMES] = variables->has[position_of(variables, list)];
    guint items = item_count(variables);
    bool names_items = list == variables->declaration->items;
    for (guint name = 0; name < list->count; name++)
        for (guint item = 0; item < items; item++)
            has[name][item] =
                names_items ? smt_truth(smt, name == item) : smt_boolean_variable(smt);
    if (names_items || list->kind == LIST_ANY)
        return;
    guint least_holders = list->kind == LIST_ONLY_ONE || list->count == items;
    for (guint name = 0; name < list->count && !list_is_shared(variables->declaration, list);
         name++)
        smt_require(smt, smt_count_between(smt, has[name], items, least_holders, 1));
    for (guint item = 0; item < items && list->kind != LIST_ONLY_ONE; item++) {
        Term names[MOST_NAMES];
        for (guint name = 0; name < list->count; name++)
            names[name] = has[name][item];
        smt_require(smt, smt_count_between(smt, names, list->count, 1, 1));
    }
}

Variables *variables_new(const Declaration *declaration) {
    Variables *variables = g_new0(Variables, 1);
    variables->smt = smt_new();
    variables->declaration = declaration;
    for (guint i = 0; i < declaration->list_count; i++) {
        if (declaration->lists[i].kind == LIST_NUMBERS)
            add_numbers(variables, &declaration->lists[i]);
        else
            add_names(variables, &declaration->lists[i]);
    }
    return variables;
}

void variables_free(Variables *variables) {
    if (variables)
        smt_free(variables->smt);
    g_free(variables);
}

const Term *variables_holders(const Variables *variables, Name name) {
    return variables->has[position_of(variables, name.list)][name.index];
}

Term variables_number(const Variables *variables, Name name) {
    return variables->numbers[position_of(variables, name.list)][name.index];
}

Term variables_match(const Variables *variables, Name first, Name second) {
    Smt *smt = variables->smt;
    Term any = smt_truth(smt, false);
    for (guint item = 0; item < item_count(variables); item++)
        any = smt_or(smt, any,
                     smt_and(smt, variables_holders(variables, first)[item],
                             variables_holders(variables, second)[item]));
    return any;
}

Term variables_together(const Variables *variables, const NameList *groups, Name first,
                        Name second) {
    Smt *smt = variables->smt;
    Term any = smt_truth(smt, false);
    for (guint group = 0; group < groups->count; group++)
        any = smt_or(smt, any,
                     smt_and(smt, variables_match(variables, first, (Name){groups, group}),
                             variables_match(variables, second, (Name){groups, group})));
    return any;
}

// A name of the order's own list has its place even when no item has the name.
Term variables_at(const Variables *variables, Name name, int place) {
    const NameList *order = variables->declaration->order;
    if (place < 0 || place >= (int)order->count)
        return smt_truth(variables->smt, false);
    if (name.list == order)
        return smt_truth(variables->smt, (int)name.index == place);
    return variables_match(variables, name, (Name){order, (guint)place});
}

static bool is_within(const NameList *list, int to, int from, Offset offset) {
    if (list->order.shape == ORDER_CIRCLE) {
        int count = (int)list->count;
        int ahead = (to - from + count) % count;
        return (ahead >= offset.least && ahead <= offset.most) ||
               (ahead - count >= offset.least && ahead - count <= offset.most);
    }
    gint64 ahead =
        offset.is_by_value ? list->order.values[to] - list->order.values[from] : to - from;
    return ahead >= offset.least && ahead <= offset.most;
}

Term variables_offset(const Variables *variables, Name first, Name second, Offset offset) {
    Smt *smt = variables->smt;
    const NameList *order = variables->declaration->order;
    Term any = smt_truth(smt, false);
    for (int from = 0; from < (int)order->count; from++) {
        Term reached = smt_truth(smt, false);
        for (int to = 0; to < (int)order->count; to++)
            if (is_within(order, to, from, offset))
                reached = smt_or(smt, reached, variables_at(variables, first, to));
        any = smt_or(smt, any, smt_and(smt, variables_at(variables, second, from), reached));
    }
    return any;
}
