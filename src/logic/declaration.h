// What a word problem is about: its kind, its names, and how they are matched up. A model writes
// it, with a line for the kind and then any of these:
//
//   kind: schedule
//   list of people: Ann, Bob, Cy
//   list of days: Monday, Tuesday, Wednesday, Thursday | some unused
//   scale: shortest (shorter than) to tallest (taller than)
//   honesty: knight, knave
//   only one: guilty
//   any of them: invited
//   numbers: age, year | 0 to 100
//
// The longest list that is used in full names the problem's *items*, and each item gets one name
// from every other list. So a list of the same length pairs off with the items, and the names of a
// shorter one repeat. A list of days, times or numbers is in order by itself. Where the kind has an
// order and no list is, each item gets an unnamed place.
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { MOST_LISTS = 8, MOST_NAMES = 16 }; // the second is for one list

typedef enum {
    PUZZLE_MATCHING,
    PUZZLE_ROW,
    PUZZLE_ROUND_TABLE,
    PUZZLE_RANKING,
    PUZZLE_SCHEDULE,
    PUZZLE_LIARS,
    PUZZLE_WHO_TAKES_PART,
    PUZZLE_EQUATIONS,
} PuzzleKind;

typedef enum {
    LIST_PLAIN,    // each item gets one name, and no two the same unless there are too few
    LIST_SPARE,    // the same, but it has more names than there are items
    LIST_SHARED,   // each item gets one name, which others may have too
    LIST_HONESTY,  // the same; the first name tells the truth, the second lies, a third does either
    LIST_PLACES,   // the unnamed places of an order; each item has one to itself
    LIST_ONLY_ONE, // each name is true of exactly one item
    LIST_ANY,      // each name is true of any number of items
    LIST_NUMBERS,  // each name is an integer, and has nothing to do with the items
} ListKind;

typedef enum { ORDER_NONE, ORDER_LINE, ORDER_CIRCLE } OrderShape;

typedef struct {
    OrderShape shape;
    // Phrases with a | between them, for its start and for its end. NULL where there are none.
    char *ends[2];             // that end of a line
    char *towards[2];          // being nearer to that end, or going that way round a circle
    bool is_scale;             // it has only the problem's own words, and no "first" or "before"
    bool is_numbered;          // its places are numbers, or have no names and no scale
    bool is_of_times;          // the values are minutes
    gint64 values[MOST_NAMES]; // of its places, in which distances are counted
} NameOrder;

typedef struct {
    ListKind kind;
    char *label;
    GStrv names; // NULL for LIST_PLACES
    guint count; // of its names or places
    NameOrder order;
    gint64 least, most; // of LIST_NUMBERS
} NameList;

typedef struct {
    const NameList *list;
    guint index;
} Name;

typedef struct {
    PuzzleKind kind;
    NameList lists[MOST_LISTS + 1]; // with room for the places
    guint list_count;
    const NameList *items; // one of the lists; NULL where there are only numbers
    const NameList *order; // the list that "next to" and "before" are about, or NULL
    char *scale[4];        // an end, its comparative, the other end and its; all NULL without one
} Declaration;

// Lines of another form, such as a model's remarks, are passed over.
Declaration *declaration_read(const char *reply, GError **error);
void declaration_free(Declaration *declaration);

// In the form above.
char *declaration_to_text(const Declaration *declaration);

// The first such list, or NULL.
const NameList *declaration_find(const Declaration *declaration, ListKind kind);
// The first list whose names several items may share, or NULL.
const NameList *declaration_groups(const Declaration *declaration);
bool list_is_shared(const Declaration *declaration, const NameList *list);
// "truthful" and "lying" stand for the first two names of honesty, whatever those are. Else "".
const char *name_synonym(Name name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Declaration, declaration_free)
