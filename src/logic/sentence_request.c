// A sentence is shown on its own, with the names that it mentions. Shown the whole problem, a small
// model translates the other sentences too, or starts to solve it.
#include "logic/sentence_request.h"

#include "logic/declaration_grammar.h"
#include "logic/grammar.h"
#include "logic/mentions.h"

// Takes the grammar.
static Ask *ask_in_language(Search *search, const char *prompt_name, const Bindings *bindings,
                            char *grammar, TranslationDraw draw) {
    PromptId prompt = task_prompt(search->task, prompt_name);
    Request *request = search_request(search, search->problem, prompt, bindings, draw.samples);
    if (search->spec.can.generator.follow_grammar)
        request->grammar = g_steal_pointer(&grammar);
    g_free(grammar);
    if (draw.is_first)
        search_make_greedy(search, request);
    else if (search_may_choose_temperature(search))
        request->temperature = 1; // so that a reading's share of the samples is its probability
    return search_ask(search, ROLE_GENERATOR, prompt, request, draw.is_first ? "" : "others");
}

Ask *ask_for_declaration(Search *search, const char *story, TranslationDraw draw) {
    return ask_in_language(search, "declare", &(Bindings){.part = story},
                           declaration_grammar(story), draw);
}

// Each prompt has examples of the part of the language that such a declaration needs.
static const char *prompt_for(const Declaration *declaration, SentenceRole role) {
    if (!declaration->items)
        return "translate_numbers";
    if (role != SENTENCE_STATES)
        return "translate_question";
    if (declaration_find(declaration, LIST_HONESTY))
        return "translate_liars";
    if (!declaration->order)
        return "translate_matching";
    return declaration->order->names ? "translate_slots" : "translate_order";
}

// A question is shown every list, as it has to name the one that it asks about.
static char *shown_names(const Declaration *declaration, const SentenceFacts *facts) {
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < declaration->list_count; i++) {
        const NameList *list = &declaration->lists[i];
        if (!list->names || (facts->role == SENTENCE_STATES && !list_needs_no_mention(list)))
            continue;
        g_autofree char *names = g_strjoinv(", ", list->names);
        g_string_append_printf(text, "%s: %s\n", list->label, names);
    }
    for (guint i = 0; facts->role == SENTENCE_STATES && i < facts->names->len; i++) {
        Name name = g_array_index(facts->names, Name, i);
        g_string_append_printf(text, "%s%s%s", i ? "" : "names: ", name.list->names[name.index],
                               i + 1 < facts->names->len ? ", " : "\n");
    }
    return g_string_free(text, FALSE);
}

Ask *ask_for_translation(Search *search, const WordProblem *problem, const Declaration *declaration,
                         guint sentence, TranslationDraw draw) {
    g_auto(SentenceFacts) facts = sentence_facts(declaration, problem, sentence);
    if (facts.is_introduction)
        return NULL;
    // A small model skips many a real clue if it may, and a skipped clue could hide a clash. So
    // only its later tries may skip a sentence with a name, and only one like "Tom is my brother".
    bool is_slight = facts.role == SENTENCE_STATES && facts.names->len == 1 && !facts.is_negative;
    bool may_be_skipped = facts.may_say_nothing || (!draw.is_first && is_slight);
    g_autofree char *shown = shown_names(declaration, &facts);
    return ask_in_language(search, prompt_for(declaration, facts.role),
                           &(Bindings){.state = shown, .part = problem->sentences->pdata[sentence]},
                           translation_grammar(declaration, &facts, may_be_skipped), draw);
}
