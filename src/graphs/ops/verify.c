// `verify`: strikes out the findings that the text does not bear out. One with no source goes at
// once. A small model also quotes sentences that are beside the point, so where calls are cheap the
// judge sees each source among its neighbours, and says whether it gives that answer.
#include "base/text.h"
#include "graphs/scheduler.h"

enum { SENTENCES_BEFORE = 2, SENTENCES_AFTER = 1, MOST_SOURCES = 3 };

// Far below a half, as a right answer that is struck out is lost for good.
static const double LEAST_YES = 0.1;

static bool parse(Op *op, const Task *task, GError **error) {
    op->traits = OP_READS_FINDINGS | OP_NEEDS_LAYOUT | OP_NEEDS_SOURCES;
    return op_read_prompt(op->source, "verify", task, op, error);
}

static bool asks_judge(const Spec *spec) {
    return spec->can.judge.call_cheaply || graph_sifts(spec);
}

static void add_with_neighbours(GArray *ranges, const GPtrArray *sentences, Range source) {
    for (guint i = 0; i < sentences->len; i++) {
        Range own = scope_slice(sentences->pdata[i], NULL).range;
        if (own.to <= source.from || own.from >= source.to)
            continue;
        guint last = MIN(i + SENTENCES_AFTER, sentences->len - 1);
        for (guint j = i - MIN(i, SENTENCES_BEFORE); j <= last; j++) {
            Range near = scope_slice(sentences->pdata[j], NULL).range;
            g_array_append_val(ranges, near);
        }
    }
}

// The scope itself where the sources are in another field.
static Scope *around_sources(Scope *scope, const GPtrArray *sentences, const Finding *finding) {
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(Range));
    for (guint i = 0; i < MIN(finding->sources->len, MOST_SOURCES); i++) {
        const SourceRange *source = &g_array_index(finding->sources, SourceRange, i);
        if (source->field == scope_slice(scope, NULL).field)
            add_with_neighbours(ranges, sentences, source->range);
    }
    return ranges->len ? scope_with_passages(scope, ranges) : scope;
}

static void read_verdicts(Job *job) {
    for (guint i = job->calls->len; i-- > 0;) {
        const double *weights =
            search_wait(job->run->search, job->calls->pdata[i])->samples->weights;
        if (weights && weights[0] + weights[1] > 0 && weights[0] < LEAST_YES)
            findings_strike(job->run->findings, job->input->pdata[0], i,
                            "the judge found that its source does not give its answer");
    }
    job_pass_on(job);
}

static void ask_judge(Job *job, const GArray *list) {
    Search *search = job->run->search;
    g_autoptr(GPtrArray) sentences = scope_sentences(job_scope(job));
    for (guint i = 0; i < list->len; i++) {
        const Finding *finding = &g_array_index(list, Finding, i);
        Scope *shown = around_sources(job_scope(job), sentences, finding);
        g_autofree char *part = job_show_part(job, shown);
        g_autofree char *answer = finding_answer(job->run->findings, finding);
        job_ask_yes_or_no(job, read_verdicts,
                          search_request(search, scope_problem(shown), job->op->prompt,
                                         &(Bindings){.part = part, .draft = answer}, 1));
    }
}

// A reply that is held to JSON has no place for a quotation.
static void verify_one(Job *job) {
    GraphRun *run = job->run;
    Thought *thought = job->input->pdata[0];
    const GArray *list = findings_of(run->findings, thought);
    bool can_quote = run->search->task->answer.reader.type != ANSWER_JSON;
    for (guint i = list && can_quote ? list->len : 0; i-- > 0;) {
        const Finding *finding = &g_array_index(list, Finding, i);
        if (finding->sources->len)
            continue;
        run->findings->unsourced_count++;
        findings_strike(run->findings, thought, i, "its answer has no source in the text");
    }
    if (list && list->len && can_quote && asks_judge(&run->search->spec))
        ask_judge(job, list);
    else
        job_pass_on(job);
}

static void start(Job *job) {
    job_for_each_thought(job, verify_one);
}

// A reply mostly has one finding, but may have any number.
static void estimate(FlowWalk *walk, const Op *op, const GArray *input, GArray *output) {
    for (guint i = 0; i < input->len && asks_judge(walk->spec); i++)
        estimate_count(walk->estimate, flow_at(input, i).count, 1);
    flow_append(output, input);
}

static void describe(GString *line, const Op *op, const Spec *spec) {
    g_string_append_printf(line, "strike out each answer that has no source%s",
                           asks_judge(spec) ? ", or that the judge does not find in its source"
                                            : "");
}

const Operation verify_operation = {"verify", parse, start, estimate, describe};
