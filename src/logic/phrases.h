// The fixed phrases of the constraint language, with a | between those that mean the same. There
// are many, as a small model errs least where it can copy the sentence's own words. The grammar and
// the readers both go by these.
#pragma once

#define SKIP "skip"

#define POSITIVE_VERBS "is|are|has|have"
#define NEGATIVE_VERBS "is not|are not|is neither|has neither|does not have"
#define VERBS POSITIVE_VERBS "|" NEGATIVE_VERBS
#define MATCHING_WORDS "in|on|at|with"
#define SAME_GROUP "same as|the same as"
#define OTHER_GROUP "different from"
// These are said of two subjects at once.
#define TOGETHER "together|the same|the same kind|the same type|the same role"
#define APART "apart|different|different kinds|different types|different roles"

#define AT_ONCE "immediately|directly|right|straight|just"
#define UNITS \
    "place|position|slot|seat|chair|door|house|floor|period|minute|hour|night|day|week|month|year"
#define NEXT_TO "next to|beside|adjacent to"
#define OPPOSITE "opposite|directly opposite|across from"
#define AT_AN_END "at an end|at either end"
#define IN_THE_MIDDLE "in the middle"
#define DAY_PARTS "in the morning|in the afternoon|in the evening"
#define IN_PLACE "in place|number"
#define PARITIES "even|odd"

// The words of every line whose order is one of place or time. In a list of numbers "higher" means
// a larger one, and in a ranking it means a better place.
#define FIRST_END "first|leftmost|left|earliest|front|start"
#define LAST_END "last|rightmost|right|latest|back|end"
#define TOWARDS_FIRST "before|earlier than|left of|to the left of|ahead of|in front of"
#define TOWARDS_LAST "after|later than|right of|to the right of|behind"
#define HIGH_END "top|highest"
#define LOW_END "bottom|lowest"
#define TOWARDS_HIGH "above|higher than"
#define TOWARDS_LOW "below|lower than"

// Those at a round table face its middle.
#define CLOCKWISE "left of|to the left of|clockwise from"
#define ANTICLOCKWISE "right of|to the right of|anticlockwise from"
