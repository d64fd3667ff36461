// Scores a summary with no model: for what it keeps of its material, and for what it invents.
#pragma once

#include "read/summary/points.h"

// What a summary is written from.
typedef struct Material Material;

// Each of the `sections`, which end with NULL, should have its share of the summary. Sentences with
// a Term of `focus`, which may be NULL, count for more. The words of `asked` are no inventions.
Material *material_new(const char *const *sections, const char *asked, const GArray *focus,
                       const TextLanguage *language);
void material_free(Material *material);

bool material_has_focus(const Material *material);

// The first name or number of the text that the material lacks, or NULL. `only_numbers` is for a
// text in another language, which may spell names otherwise.
char *material_find_invention(const Material *material, const char *text, bool only_numbers);

typedef struct {
    double retention; // of the material's weightiest words, in all of its sections; from 0 to 1
    double support;   // the share of the summary's words that the material has
    guint inventions; // points with a name or a number that the material lacks, or few of its words
    char *invention;  // the first such name, number or point; NULL if there is none
    bool misses_length; // it has too little, or a sentence had to be cut short
    double score;       // all of those together, from 0 to 1
} Fidelity;

// Drops the points that invent or repeat, unless no others are left, and then those that keep the
// least until the rest have the length. Returns the score of what is left.
Fidelity points_revise(GPtrArray *points, const Material *material, const SummaryLength *length);
void fidelity_clear(Fidelity *fidelity);

// The sentences of `original` that no sentence of `merged`, together with the next, says again.
GPtrArray *find_lost_sentences(const char *original, const char *merged,
                               const TextLanguage *language);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Material, material_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fidelity, fidelity_clear)
