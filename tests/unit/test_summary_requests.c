// Which wordings ask for a summary, and what they ask of it.
#include "harness.h"

#include "read/summary/summary_request.h"

#include <string.h>

static const char *language_name(const TextLanguage *language) {
    return language ? language->name : "unknown";
}

static void a_request_is_known_in_the_ways_that_people_ask(void **state) {
    static const char *const cases[][2] = {
        {"Summarise this", "English"},
        {"summarize", "English"},
        {"Could you please summarize the attached report?", "English"},
        {"Read this and sum it up.", "English"},
        {"How would you summarise it?", "English"},
        {"tl;dr", "English"},
        {"TLDR please", "English"},
        {"What's the tl;dr?", "English"},
        {"Summary", "English"},
        {"A 100-word executive summary, please", "English"},
        {"I need a quick overview of this paper", "English"},
        {"Can I get a short recap?", "English"},
        {"main points", "English"},
        {"What are the three main points of the talk?", "English"},
        {"List the key takeaways", "English"},
        {"Give me the gist", "English"},
        {"What is this about?", "English"},
        {"Tell me what this document is about", "English"},
        {"What happened in the meeting?", "English"},
        {"Summarise this in Spanish", "Spanish"},
        {"Resume este documento", "Spanish"},
        {"¿De qué trata este texto?", "Spanish"},
        {"Résume ce texte", "French"},
        {"Peux-tu me faire un résumé ?", "French"},
        {"Résume ce texte en anglais", "English"},
        {"Fasse den Text kurz zusammen", "German"},
        {"Kannst du das zusammenfassen?", "German"},
        {"Worum geht es hier?", "German"},
        {"Riassumi questo documento", "Italian"},
        {"Resuma este texto em um parágrafo", "Portuguese"},
        {"Vat dit samen", "Dutch"},
        {"Podsumuj ten tekst", "Polish"},
        {"Bu metni özetle", "Turkish"},
        {"Сделай краткое содержание", "Russian"},
        {"لخص هذا النص", "Arabic"},
        {"इसका सारांश लिखें", "Hindi"},
        {"总结一下这篇文章", "Chinese"},
        {"この文書を要約してください", "Japanese"},
        {"이 문서를 요약해 주세요", "Korean"},
    };
    int failures = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        SummaryRequest request = summary_request_read(cases[i][0]);
        const char *found = asks_for_summary(cases[i][0]) ? language_name(request.language) : "no";
        failures += differs(cases[i][0], found, cases[i][1]);
        failures += differs(cases[i][0], request.names_topic ? "a topic" : "none", "none");
        summary_request_clear(&request);
    }
    assert_int_equal(failures, 0);
}

static void a_question_that_only_holds_the_word_is_no_request(void **state) {
    static const char *const cases[] = {
        "What does the summary table say about X?",
        "Who wrote the executive summary?",
        "Does the report have a summary?",
        "Do we have a summary of the costs in section 2?",
        "Is there an abstract?",
        "Give me the summary statistics for 2020",
        "Which function summarizes a column?",
        "How do I summarise a data frame?",
        "What is the summary judgment standard?",
        "In the summary, what is the budget?",
        "What is the dispute about?",
        "What does the report say about fees?",
        "What is the main point of contact?",
        "What do the key findings say about sleep?",
        "Sum up the payments",
        "Resume the download with which flag?",
        "Was steht in der Zusammenfassung über Kosten?",
        "¿Qué dice el resumen sobre el precio?",
        "Que dit le résumé sur le prix ?",
        "摘要中提到了谁？",
    };
    int failures = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        failures += differs(cases[i], asks_for_summary(cases[i]) ? "yes" : "no", "no");
    assert_int_equal(failures, 0);
}

static void lengths_are_read(void **state) {
    static const char *const cases[][2] = {
        {"Summarise this", ""},
        {"Summarise in three bullet points", "3 points"},
        {"in 5 bullets of 10 words each", "5 points 50 words"},
        {"3 bullets, one sentence each", "3 points"},
        {"in a single sentence", "1 points"},
        {"a one-line summary", "1 points"},
        {"in a few sentences", "3 points"},
        {"in 100-150 words", "150 words"},
        {"in no more than two hundred words", "200 words"},
        {"in at least 300 words", "300 least"},
        {"under 280 characters", "280 characters"},
        {"in a paragraph", "1 paragraphs"},
        {"a one-page summary", "450 words"},
        {"Summarise this 40-page report", ""},
        {"Summarise the first two paragraphs", ""},
        {"Summarise what it says about a point of law", ""},
        {"Summarise this in your own words", ""},
        {"in 99999999999999999999 words", "10000 words"},
        {"en tres frases", "3 points"},
        {"in einem Satz", "1 points"},
        {"用100字总结", "100 characters"},
        {"3行で要約して", "3 points"},
    };
    int failures = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        SummaryRequest request = summary_request_read(cases[i][0]);
        const SummaryLength *length = &request.length;
        const guint counts[] = {length->points, length->limits_words ? length->words : 0,
                                length->least_words, length->characters, length->paragraphs};
        const char *const units[] = {"points", "words", "least", "characters", "paragraphs"};
        g_autoptr(GString) found = g_string_new(NULL);
        for (size_t j = 0; j < G_N_ELEMENTS(counts); j++)
            if (counts[j])
                g_string_append_printf(found, "%s%u %s", found->len ? " " : "", counts[j],
                                       units[j]);
        failures += differs(cases[i][0], found->str, cases[i][1]);
        summary_request_clear(&request);
    }
    assert_int_equal(failures, 0);
}

static void the_language_of_a_text_is_told(void **state) {
    static const char *const cases[][2] = {
        {"The council met on Monday and approved the budget for a new bridge.", "English"},
        {"El consejo se reunió el lunes y aprobó el presupuesto para un puente.", "Spanish"},
        {"Le conseil s'est réuni lundi et a approuvé le budget pour un pont.", "French"},
        {"Der Rat traf sich am Montag und billigte das Budget für eine Brücke.", "German"},
        {"O conselho reuniu-se na segunda e aprovou o orçamento para uma ponte.", "Portuguese"},
        {"議会は月曜日に橋の予算を承認しました。", "Japanese"},
        {"Valtuusto kokoontui maanantaina ja hyväksyi uuden sillan talousarvion.", "unknown"},
        {"id,name,price\n1,bolt,4\n2,nut,3", "unknown"},
    };
    int failures = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        failures += differs(
            cases[i][0], language_name(language_of(cases[i][0], strlen(cases[i][0]))), cases[i][1]);
    assert_int_equal(failures, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_request_is_known_in_the_ways_that_people_ask),
        cmocka_unit_test(a_question_that_only_holds_the_word_is_no_request),
        cmocka_unit_test(lengths_are_read),
        cmocka_unit_test(the_language_of_a_text_is_told),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
