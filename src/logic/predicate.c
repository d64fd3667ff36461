#include "logic/predicate.h"

#include "logic/phrases.h"

enum { ANY_DISTANCE = G_MAXINT8 };

// How the subject stands to the name that follows.
typedef struct {
    enum { RELATION_MATCH, RELATION_NO_MATCH, RELATION_OFFSET, RELATION_DISTANCE } kind;
    Offset offset;           // of the last two kinds; a distance is that offset either way
    const NameList *matched; // the list of the name that the subject was last said to have, or NULL
} Relation;

static const NameList *order_of(const PhraseReader *reader) {
    return reader->variables->declaration->order;
}

bool bounds_read(PhraseReader *reader, int *least, int *most) {
    PhraseReader ahead = *reader;
    bool has_no_least = phrase_read(&ahead, "at most");
    bool has_no_most = !has_no_least && phrase_read(&ahead, "at least");
    int count = 0;
    if (!(has_no_least || has_no_most || phrase_read(&ahead, "exactly")) ||
        !phrase_read_count(&ahead, &count))
        return false;
    *least = has_no_least ? 0 : count;
    *most = has_no_most ? ANY_DISTANCE : count;
    *reader = ahead;
    return true;
}

// Reads the longer phrase, where both sides have one that fits.
static bool read_either(PhraseReader *reader, char *const phrases[2], int *side) {
    PhraseReader after[2] = {*reader, *reader};
    for (int i = 0; i < 2 && phrases[i]; i++)
        phrase_read(&after[i], phrases[i]);
    *side = after[1].at > after[0].at;
    bool is_read = after[*side].at > reader->at;
    *reader = after[*side];
    return is_read;
}

bool end_read(PhraseReader *reader, int *side) {
    PhraseReader ahead = *reader;
    phrase_read(&ahead, "the");
    if (!read_either(&ahead, order_of(reader)->order.ends, side))
        return false;
    *reader = ahead;
    return true;
}

// "2 seats", "two days", "30 minutes". Units of time and other measures count by the places'
// values.
static bool read_distance(PhraseReader *reader, Offset *distance) {
    const NameOrder *order = &order_of(reader)->order;
    PhraseReader ahead = *reader;
    int count = 0;
    if (!phrase_read_count(&ahead, &count) || !count)
        return false;
    bool is_hours = order->is_of_times && phrase_is_next(ahead, "hour|hours");
    bool is_by_value = order->is_of_times ? is_hours || phrase_is_next(ahead, "minutes")
                                          : !phrase_is_next(ahead, "place|places|slot|slots");
    bool has_no_unit =
        phrase_is_next(ahead, order->towards[0]) || phrase_is_next(ahead, order->towards[1]);
    if (!has_no_unit && (phrase_is_next(ahead, "and|or|nor") || !phrase_read_word(&ahead)))
        return false;
    count *= is_hours ? 60 : 1;
    *distance = (Offset){count, count, is_by_value};
    *reader = ahead;
    return true;
}

// `distance` is what came before the direction. In a circle, a direction alone means next door.
static bool read_direction(PhraseReader *reader, Offset distance, Relation *relation) {
    const NameOrder *order = &order_of(reader)->order;
    int side = 0;
    if (!read_either(reader, order->towards, &side))
        return false;
    phrase_read(reader, "than|of");
    if (!distance.least)
        distance = (Offset){1, order->shape == ORDER_CIRCLE ? 1 : ANY_DISTANCE};
    *relation = (Relation){RELATION_OFFSET,
                           side ? distance
                                : (Offset){-distance.most, -distance.least, distance.is_by_value}};
    return true;
}

// "before", "right after", "2 seats to the left of", "3 places from".
static bool read_offset(PhraseReader *reader, Relation *relation) {
    PhraseReader ahead = *reader;
    Offset distance = {1, 1};
    bool is_read = phrase_read(&ahead, AT_ONCE) && read_direction(&ahead, distance, relation);
    if (!is_read) {
        ahead = *reader;
        bool has_distance = read_distance(&ahead, &distance);
        is_read = read_direction(&ahead, has_distance ? distance : (Offset){0}, relation);
        if (!is_read && has_distance && (is_read = phrase_read(&ahead, "from|away from")))
            *relation = (Relation){RELATION_DISTANCE, distance};
    }
    *reader = is_read ? ahead : *reader;
    return is_read;
}

// Leaves `relation` as it is where none is named, so that "next to A or B" applies it to both.
static void read_relation(PhraseReader *reader, Relation *relation) {
    const NameList *order = order_of(reader);
    int half = order && order->order.shape == ORDER_CIRCLE && order->count % 2 == 0
                   ? (int)order->count / 2
                   : 0;
    if (phrase_read(reader, SAME_GROUP))
        *relation = (Relation){RELATION_MATCH};
    else if (phrase_read(reader, OTHER_GROUP))
        *relation = (Relation){RELATION_NO_MATCH};
    else if (order && phrase_read(reader, NEXT_TO))
        *relation = (Relation){RELATION_DISTANCE, {1, 1}};
    else if (half && phrase_read(reader, OPPOSITE))
        *relation = (Relation){RELATION_OFFSET, {half, half}};
    else if (order)
        read_offset(reader, relation);
}

// Two names of one list never belong to one item, so to match they must share a group.
static Term match(const Variables *variables, Name subject, Name object) {
    if (subject.list != object.list || subject.list->kind >= LIST_ONLY_ONE)
        return variables_match(variables, subject, object);
    const NameList *groups = declaration_groups(variables->declaration);
    if (!groups || groups == subject.list)
        return NULL;
    return subject.index == object.index ? smt_truth(variables->smt, false)
                                         : variables_together(variables, groups, subject, object);
}

static Term relate(const Variables *variables, Relation relation, Name subject, Name object) {
    if (relation.kind <= RELATION_NO_MATCH) {
        Term term = match(variables, subject, object);
        return term && relation.kind == RELATION_NO_MATCH ? smt_not(variables->smt, term) : term;
    }
    Term one_way = variables_offset(variables, subject, object, relation.offset);
    if (relation.kind == RELATION_OFFSET)
        return one_way;
    return smt_or(variables->smt, one_way,
                  variables_offset(variables, object, subject, relation.offset));
}

static bool read_object(PhraseReader *reader, Name subject, Name *object) {
    if (reader->partner && phrase_read(reader, "each other")) {
        *object = *reader->partner;
        return true;
    }
    const char *start = reader->at;
    PhraseReader ahead = *reader;
    phrase_read(&ahead, MATCHING_WORDS);
    PhraseReader after_article = ahead;
    if (phrase_read(&after_article, "the|a|an") && phrase_read_name(&after_article, false, object))
        *reader = after_article;
    else if (phrase_read_name(&ahead, false, object))
        *reader = ahead;
    else if (!phrase_read_name(reader, false, object) && phrase_read(reader, "itself"))
        *object = subject;
    return reader->at > start;
}

static bool read_pair(PhraseReader *reader, Name *first, Name *second) {
    return phrase_read_name(reader, false, first) && phrase_read(reader, "and") &&
           phrase_read_name(reader, false, second);
}

Term gap_read(PhraseReader *reader, int least, int most) {
    Name first;
    Name second;
    if (!order_of(reader) || !read_pair(reader, &first, &second))
        return NULL;
    Offset gap = {least + 1, most + 1};
    if (order_of(reader)->order.shape == ORDER_CIRCLE && most == ANY_DISTANCE)
        gap.most = (int)order_of(reader)->count - gap.least; // "at least" holds both ways round
    return relate(reader->variables, (Relation){RELATION_DISTANCE, gap}, first, second);
}

// In a circle everyone is between any two others one way round, so there it means next to both.
static Term read_between(PhraseReader *reader, Name subject) {
    const Variables *variables = reader->variables;
    PhraseReader ahead = *reader;
    bool is_tight = phrase_read(&ahead, AT_ONCE) || order_of(reader)->order.shape == ORDER_CIRCLE;
    Offset later = {1, is_tight ? 1 : ANY_DISTANCE};
    Name ends[2];
    if (!phrase_read(&ahead, "between") || !read_pair(&ahead, &ends[0], &ends[1]))
        return NULL;
    *reader = ahead;
    Term either_way = smt_truth(variables->smt, false);
    for (int first = 0; first < 2; first++)
        either_way =
            smt_or(variables->smt, either_way,
                   smt_and(variables->smt, variables_offset(variables, subject, ends[first], later),
                           variables_offset(variables, ends[!first], subject, later)));
    return either_way;
}

// "third", "second from the left", "second-oldest", "last", "in place 3", "3". Counts from 0.
static bool read_place(PhraseReader *reader, int *place) {
    const NameList *order = order_of(reader);
    int rank = 0;
    int side = 0;
    PhraseReader numbered = *reader;
    phrase_read(&numbered, IN_PLACE);
    if (!order->names && phrase_read_count(&numbered, &rank)) {
        *reader = numbered;
        *place = rank - 1;
        return !order->order.is_scale;
    }
    phrase_read(reader, "the");
    bool has_rank = phrase_read_ordinal(reader, &rank);
    rank = has_rank ? rank : 0;
    PhraseReader ahead = *reader;
    if (has_rank)
        phrase_read(&ahead, "from|to|-to-|-");
    if (end_read(&ahead, &side))
        *reader = ahead;
    else if (!has_rank || order->order.is_scale)
        return false;
    *place = side ? (int)order->count - 1 - rank : rank;
    return true;
}

static Term at_either(const Variables *variables, Name subject, int place) {
    int mirrored = (int)variables->declaration->order->count - 1 - place;
    return smt_or(variables->smt, variables_at(variables, subject, place),
                  variables_at(variables, subject, mirrored));
}

static Term read_day_part(PhraseReader *reader, Name subject) {
    static const gint64 starts[] = {0, 12, 17, 24}; // hours
    g_auto(GStrv) parts = g_strsplit(DAY_PARTS, "|", -1);
    const NameList *times = order_of(reader);
    Smt *smt = reader->variables->smt;
    for (size_t part = 0; part + 1 < G_N_ELEMENTS(starts); part++) {
        if (!phrase_read(reader, parts[part]))
            continue;
        Term any = smt_truth(smt, false);
        for (int place = 0; place < (int)times->count; place++) {
            gint64 hour = times->order.values[place] / 60;
            if (hour >= starts[part] && hour < starts[part + 1])
                any = smt_or(smt, any, variables_at(reader->variables, subject, place));
        }
        return any;
    }
    return NULL;
}

// Places that have no names count from 1.
static Term read_parity(PhraseReader *reader, Name subject) {
    const NameList *order = order_of(reader);
    Smt *smt = reader->variables->smt;
    bool is_odd = phrase_is_next(*reader, "odd");
    phrase_read(reader, PARITIES);
    Term any = smt_truth(smt, false);
    for (int place = 0; place < (int)order->count; place++)
        if ((order->order.values[place] + !order->names) % 2 == is_odd)
            any = smt_or(smt, any, variables_at(reader->variables, subject, place));
    return any;
}

// A declared name that is at least as long as the words for a place comes first.
static Term read_position(PhraseReader *reader, Name subject) {
    if (order_of(reader)->order.is_of_times && phrase_is_next(*reader, DAY_PARTS))
        return read_day_part(reader, subject);
    if (order_of(reader)->order.is_numbered && phrase_is_next(*reader, PARITIES))
        return read_parity(reader, subject);
    if (phrase_read(reader, AT_AN_END))
        return at_either(reader->variables, subject, 0);
    if (phrase_read(reader, IN_THE_MIDDLE))
        return at_either(reader->variables, subject, (int)order_of(reader)->count / 2);
    PhraseReader ahead = *reader;
    PhraseReader as_name = *reader;
    int place = 0;
    if (!read_place(&ahead, &place) ||
        (read_object(&as_name, subject, &(Name){0}) && as_name.at >= ahead.at))
        return NULL;
    *reader = ahead;
    return variables_at(reader->variables, subject, place);
}

static Term read_complement(PhraseReader *reader, Name subject, Relation *relation) {
    const NameList *order = order_of(reader);
    relation->matched = NULL;
    Term term = order ? read_between(reader, subject) : NULL;
    if (term)
        return term;
    const char *start = reader->at;
    read_relation(reader, relation);
    bool has_relation = reader->at > start;
    if (!has_relation && reader->partner && phrase_read(reader, TOGETHER))
        return match(reader->variables, subject, *reader->partner);
    if (!has_relation && reader->partner && phrase_read(reader, APART))
        return relate(reader->variables, (Relation){RELATION_NO_MATCH}, subject, *reader->partner);
    if (!has_relation && order && order->order.shape == ORDER_LINE)
        term = read_position(reader, subject);
    Name object;
    if (term || !read_object(reader, subject, &object))
        return term;
    if (reader->partner && object.list == subject.list && object.index == subject.index)
        return NULL; // "Ann and Bob are left of Ann"
    if (relation->kind == RELATION_MATCH && object.list != subject.list)
        relation->matched = object.list;
    return relate(reader->variables, *relation, subject, object);
}

// Whether the subject can have only one name of the list.
static bool has_only_one(const PhraseReader *reader, Name subject, const NameList *list) {
    return list && list->kind <= LIST_SHARED && subject.list->kind != LIST_ANY &&
           !list_is_shared(reader->variables->declaration, subject.list);
}

// Joins what follows each "or", "and" and comma, unless that starts another claim. A comma means
// what the word that ends its list means, and otherwise "or". After a negative verb all of them
// mean "nor". "Monday and Friday" offers a choice too, where the subject can have only one day.
static Term read_complements(PhraseReader *reader, Name subject, bool is_negative) {
    Smt *smt = reader->variables->smt;
    Relation relation = {RELATION_MATCH};
    Term any = read_complement(reader, subject, &relation);
    Term all = any; // they differ only within a list that has had just commas so far
    while (any) {
        PhraseReader ahead = *reader;
        const NameList *matched = relation.matched;
        phrase_read(&ahead, ",");
        bool is_or = phrase_read(&ahead, "or|nor");
        bool is_and = !is_or && phrase_read(&ahead, "and");
        Term next = ahead.at > reader->at ? read_complement(&ahead, subject, &relation) : NULL;
        if (!next || phrase_is_next(ahead, VERBS "|says"))
            break;
        any = smt_or(smt, any, next);
        all = smt_and(smt, all, next);
        if (is_or || is_negative ||
            (matched == relation.matched && has_only_one(reader, subject, matched)))
            all = any;
        else if (is_and)
            any = all;
        *reader = ahead;
    }
    return any;
}

// "only Monday or Friday": wherever the subject is, one of those is too. That says more than
// "Monday or Friday" of a name that repeats.
static Term read_only(PhraseReader *reader, Name subject) {
    const Variables *variables = reader->variables;
    Smt *smt = variables->smt;
    guint items = variables->declaration->items->count;
    Term fits[MOST_NAMES];
    for (guint item = 0; item < items; item++)
        fits[item] = smt_not(smt, variables_holders(variables, subject)[item]);
    do {
        Name object;
        if (!read_object(reader, subject, &object) || object.list == subject.list)
            return NULL;
        for (guint item = 0; item < items; item++)
            fits[item] = smt_or(smt, fits[item], variables_holders(variables, object)[item]);
    } while (phrase_read(reader, "or|and|,|, or|, and"));
    return smt_count_between(smt, fits, items, items, items);
}

Term predicate_read(PhraseReader *reader, Name subject) {
    const Variables *variables = reader->variables;
    bool is_negative = phrase_read(reader, NEGATIVE_VERBS);
    if (!is_negative && !phrase_read(reader, POSITIVE_VERBS))
        return NULL;
    int least = 0;
    int most = 0;
    PhraseReader counting = *reader;
    Term term = NULL;
    if (bounds_read(&counting, &least, &most) &&
        (phrase_read_label(&counting) || phrase_is_at_end(counting))) {
        *reader = counting;
        term = smt_count_between(variables->smt, variables_holders(variables, subject),
                                 variables->declaration->items->count, (guint)least, (guint)most);
    } else if (phrase_read(reader, "only")) {
        term = read_only(reader, subject);
    } else {
        phrase_read(reader, "exactly");
        term = read_complements(reader, subject, is_negative);
    }
    return term && is_negative ? smt_not(variables->smt, term) : term;
}
