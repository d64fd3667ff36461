// What a piece of mathematics stands for.
#pragma once

#include "read/math/region.h"

typedef enum {
    VALUE_SCALAR,
    VALUE_TUPLE, // or an open interval, which is written the same
    VALUE_SET,
    VALUE_LIST, // in no order, as the roots of a polynomial are given
    VALUE_MATRIX,
    VALUE_REGION,
    VALUE_OPAQUE, // words, or a relation: only its key is known
} ValueKind;

typedef struct Value Value;
struct Value {
    ValueKind kind;
    const Scalar *scalar;
    GPtrArray *items; // Value; a matrix's by rows
    guint columns;    // of a matrix
    char brackets[2]; // of a tuple
    const Region *region;
    const char *key;      // of an opaque one
    const char *subject;  // the variable that it is said of, as in x = 3 or x < 3
    const Value *also[2]; // other readings: the 2x of y = 2x, or the 0.33 of 1/3 ≈ 0.33
};

Value *value_new(Arena *arena, Value value);
Value *value_of_scalar(Arena *arena, const Scalar *scalar);
Value *value_of_region(Arena *arena, const Region *region);
// Takes the key.
Value *value_of_key(Arena *arena, GString *key);
// With no items yet.
Value *value_collection(Arena *arena, ValueKind kind);

const Scalar *value_scalar(Arena *arena, const Value *value);
// NULL, with no fault, unless it can be read as a set of real numbers.
const Region *value_region(Arena *arena, const Value *value);

// `sign` is one of + - * / ^. Matrices take part too.
const Value *value_apply(Arena *arena, const Value *a, char sign, const Value *b);

// The same text for equal values.
char *value_key(Arena *arena, const Value *value);
