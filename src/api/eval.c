#include "api/api.h"
#include "base/error.h"
#include "batch/batch.h"
#include "batch/batch_summary.h"
#include "eval/summary_text.h"
#include "learn/comparison.h"
#include "learn/learning.h"
#include "render/render.h"
#include "tune/tuning.h"

#include <string.h>

reckon_eval *reckon_eval_new(const reckon_task *task) {
    return evaluation_for(task->task);
}

reckon_code reckon_eval_set(reckon_eval *eval, const char *name, const char *value,
                            reckon_error **error) {
    GError *failure = NULL;
    evaluation_set(eval, name, value, &failure);
    return report_error(failure, error);
}

reckon_code reckon_eval_use(reckon_eval *eval, const reckon_observer_table *observer,
                            reckon_error **error) {
    GError *failure = NULL;
    if (!table_check_version(observer->version, &failure))
        return report_error(failure, error);
    if (eval->observer.destroy)
        eval->observer.destroy(eval->observer.payload);
    eval->observer = *observer;
    return RECKON_OK;
}

static reckon_code read_data(reckon_eval *eval, const char *path, const char *text,
                             reckon_error **error) {
    GError *failure = NULL;
    if (eval->is_batch)
        batch_read(eval, path, text, &failure);
    else
        evaluation_read(eval, path, text, &failure);
    return report_error(failure, error);
}

reckon_code reckon_eval_read(reckon_eval *eval, const char *path, reckon_error **error) {
    return read_data(eval, path, NULL, error);
}

reckon_code reckon_eval_read_text(reckon_eval *eval, const char *name, const char *text,
                                  reckon_error **error) {
    return read_data(eval, name, text, error);
}

reckon_code reckon_eval_prepare(reckon_eval *eval, reckon_engine *engine, reckon_error **error) {
    GError *failure = NULL;
    if (eval->is_batch)
        batch_prepare(eval, engine, &failure);
    else if (eval->learns)
        learning_prepare(eval, engine, &failure);
    else if (eval->tunes)
        tuning_prepare(eval, engine, &failure);
    else
        evaluation_prepare(eval, engine, &failure);
    return report_error(failure, error);
}

reckon_code reckon_eval_plan(reckon_eval *eval, bool as_json, const char **report,
                             reckon_error **error) {
    GError *failure = NULL;
    g_free(eval->text);
    *report = eval->text = eval->is_batch ? batch_plan(eval, as_json, &failure)
                                          : evaluation_plan(eval, as_json, &failure);
    return report_error(failure, error);
}

reckon_code reckon_eval_run(reckon_eval *eval, reckon_error **error) {
    GError *failure = NULL;
    if (eval->is_batch)
        batch_run(eval, &failure);
    else
        evaluation_run(eval,
                       eval->learns  ? learning_run
                       : eval->tunes ? tuning_run
                                     : evaluation_compare,
                       &failure);
    return report_error(failure, error);
}

void reckon_eval_cancel(reckon_eval *eval) {
    eval->cancelled = true;
}

const reckon_progress *reckon_eval_progress(const reckon_eval *eval) {
    return &eval->progress;
}

const char *reckon_eval_summary(reckon_eval *eval, const char *format) {
    g_clear_pointer(&eval->text, g_free);
    if (!eval->summary)
        return NULL;
    if (strcmp(format, "text") == 0) {
        eval->text = eval->is_batch ? batch_text(eval->summary)
                     : eval->learns ? learning_text(eval->summary)
                     : eval->tunes  ? tuning_text(eval->summary)
                                    : summary_text(eval->summary);
    } else if (strcmp(format, "json") == 0) {
        eval->text = json_to_text(eval->summary, JSON_RESULT_PRECISION);
    } else if (strcmp(format, "html") == 0 && eval->tally) {
        g_autoptr(json_t) report = json_copy(eval->summary);
        json_object_set_new(report, "disagreements",
                            eval->keeps_answers ? tally_disagreements(eval->tally)
                                                : json_pack("{sis[]}", "count", 0, "rows"));
        eval->text = page_render("report", report);
    }
    return eval->text;
}

reckon_code reckon_eval_save_judge(const reckon_eval *eval, const char *path,
                                   reckon_error **error) {
    GError *failure = NULL;
    if (eval->judge)
        learned_judge_write(eval->judge, path, &failure);
    else
        fail(&failure, ERROR_USAGE, "the evaluation has learned no judge");
    return report_error(failure, error);
}

void reckon_eval_free(reckon_eval *eval) {
    if (!eval)
        return;
    batch_free(eval->batch);
    evaluation_close(eval);
}
