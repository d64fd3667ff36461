// The slices of the input that thoughts cover: a range of bytes in each field. In one field, the
// range may have gaps, and is then a set of passages.
#pragma once

#include "graphs/operation.h"
#include "graphs/slice.h"
#include "read/documents/text_split.h"
#include "read/documents/token_split.h"

typedef struct Scopes Scopes; // of one problem; it owns them, and equal scopes are one

typedef struct {
    const char *field; // the one to cut; NULL for the longest
    TextSplit cutting;
    bool by_model;
} SplitSettings;

// The units to a part, by the spec or else by the split itself; 0 if neither says.
guint split_size(const SplitSettings *split, const Spec *spec);

// Under a graph that splits by tokens, a slice has the headings and the table's header above it.
Scopes *scopes_new(const Problem *whole, const Spec *spec);
void scopes_free(Scopes *scopes);
Scope *scopes_whole(const Scopes *scopes);
Scope *scope_of(const Scopes *scopes, const Thought *thought);

// Such as "text 1-240", counting bytes from 1, or "text 1-240 + 901-990". NULL for the whole input.
const char *scope_name(const Scope *scope);
gsize scope_bytes(const Scope *scope);
const Problem *scope_problem(Scope *scope);

// The least scope that covers both. The first may be NULL.
Scope *scope_join(Scope *first, Scope *second);
// The least scope that covers these thoughts; NULL if there are none.
Scope *scope_of_all(const Scopes *scopes, const GPtrArray *thoughts);

// Adds a thought for that part of the input. `ask` is the call that chose the part, or NULL.
Thought *scope_add_part(Scope *scope, const SplitSettings *split, Search *search,
                        const GPtrArray *parents, const Ask *ask);

// The fields that none of these thoughts has a mere slice of, as prompts show them.
char *scopes_uncut(const Scopes *scopes, const GPtrArray *thoughts);

// Its input with the long field first, as a small model forgets a question that comes before that.
char *scope_long_field_first(Scope *scope);

// All but the long field. One alone, such as a question, comes without its name.
char *scope_other_fields(Scope *scope);

// The thoughts in a GPtrArray for each scope, in order of first appearance.
GPtrArray *thoughts_by_scope(const GPtrArray *thoughts);

// The text of the field that a `split` cuts.
const char *scope_text_to_cut(Scope *scope, const SplitSettings *split);

// The long field's slice, with a table's header but no headings.
char *scope_text_without_headings(const Scope *scope);

// What the scope has of the field that a `split` cuts; with NULL, of one that is cut, or the
// longest.
Slice scope_slice(const Scope *scope, const SplitSettings *split);
// Where else to look for a quotation. With nothing cut, the longest field may be the question,
// which comes first, so this is a GArray of the later fields' Slices. For a part, it is empty.
GArray *scope_other_slices(const Scope *scope);
// The scope with another range of that field. Any gaps that it has within that range stay.
Scope *scope_with_range(const Scope *scope, const SplitSettings *split, Range range);
// The scope with just these Ranges of its long field, in any order. It sorts them.
Scope *scope_with_passages(const Scope *scope, GArray *passages);
// The ranges of its parts. This fills in what `how` says of the text.
GArray *scope_cut_by_tokens(const Scope *scope, const SplitSettings *split, TokenSplit how);

// These return the parts' scopes. The first cuts as the operation and the spec say, the second in
// two, and the third as `texts` do; it returns NULL unless they are that text, word for word.
GPtrArray *scope_split(Scope *scope, const SplitSettings *split, const Spec *spec);
GPtrArray *scope_halve(Scope *scope, const SplitSettings *split);
GPtrArray *scope_split_as_given(Scope *scope, const SplitSettings *split, char *const *texts);
// A scope for each sentence or row of the long field.
GPtrArray *scope_sentences(const Scope *scope);

// The parts of a split by tokens, and how large they can be. `split` has SplitSettings.
typedef struct {
    GPtrArray *scopes;   // NULL if the search had to stop
    GPtrArray *overlaps; // those of them that are what two others have in common
    guint size;          // of the first
} TokenParts;

// With `size` 0, it is the given one, or what is known to fit.
TokenParts token_parts(Search *search, Scope *scope, const Op *split, guint size);
// The same with no model at hand.
TokenParts token_parts_estimate(const Spec *spec, Scope *scope, const Op *split);
void token_parts_clear(TokenParts *parts);

// The size to try after a service has refused that scope, or 0 if there is no sense in trying.
guint token_size_after_refusal(Search *search, Scope *refused, const Op *split, Overflow said);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TokenParts, token_parts_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scopes, scopes_free)
