// A run's record in the store: listed first, brought up to date as it goes, and completed.
#include "solve/handles.h"
#include "solve/verified.h"

enum { CHECKPOINT_USEC = 500000, CHECKPOINT_SPACING = 100 };

RunFacts run_facts(const reckon_run *run) {
    const Runtime *runtime = &run->engine->runtime;
    RunFacts facts = {.id = run->id,
                      .seed = run->settings.seed,
                      .has_prices = true,
                      .spending = scheduler_spending(run->calls),
                      .seconds = (double)(g_get_monotonic_time() - run->started) / G_USEC_PER_SEC};
    for (ModelRole role = 0; role < MODEL_ROLE_COUNT; role++) {
        facts.has_prices &= runtime->models[role]->price.known;
        if (runtime_has(runtime, role))
            facts.models[role] = model_name(runtime->models[role]->model);
    }
    return facts;
}

// NULL when nothing is to be written.
static Store *store_of(const reckon_run *run) {
    const Runtime *runtime = &run->engine->runtime;
    return runtime->store && !run->settings.stores_nothing &&
                   !(runtime->replay && store_is_read_only(runtime->store))
               ? runtime->store
               : NULL;
}

static bool repeats_others(const reckon_run *run) {
    return run->problem->task->kind->takes_messages || run->conversation;
}

// A result may quote a credential, as a diff does in the lines around its change.
static json_t *masked_result(const Secrets *secrets, const json_t *result) {
    g_autofree char *text = json_to_text(result, json_precision_of(result));
    secrets_mask_prompt(secrets, &text);
    return json_loads(text, 0, NULL);
}

static bool record(reckon_run *run, StoredRun stored, GError **error) {
    const Secrets *secrets = scheduler_secrets(run->calls);
    g_autoptr(json_t) result = secrets ? masked_result(secrets, stored.result) : NULL;
    g_autofree char *graph = secrets ? g_strdup(stored.graph) : NULL;
    if (secrets) {
        secrets_mask_prompt(secrets, &graph);
        stored.result = result;
        stored.graph = graph;
    }
    stored.id = run->id;
    stored.deadline = scheduler_deadline(run->calls);
    stored.repeats_others = repeats_others(run);
    run->is_listed = true;
    return store_put_run(store_of(run), &stored, error);
}

// The run is listed before its first call, so that a store that cannot be written costs nothing.
// Of many runs, one proves that; the others are listed at their first checkpoint or their end.
bool record_start(reckon_run *run, GError **error) {
    run->next_checkpoint = run->started + CHECKPOINT_USEC;
    if (!store_of(run) ||
        (run->settings.is_batch_run && atomic_exchange(&run->engine->has_listed_a_run, true)))
        return true;
    RunFacts facts = run_facts(run);
    g_autoptr(json_t) question = question_to_json(run->search, &facts);
    return record(run, (StoredRun){.result = question}, error);
}

void record_progress(reckon_run *run) {
    gint64 now = g_get_monotonic_time();
    guint thoughts = run->search->graph->thoughts->len;
    if (!store_of(run) || now < run->next_checkpoint || thoughts == run->checkpointed)
        return;
    RunFacts facts = run_facts(run);
    g_autoptr(json_t) question = question_to_json(run->search, &facts);
    json_object_set_new(question, "usage", spending_to_json(&facts));
    g_autofree char *graph = graph_to_text(run->search, NULL);
    record(run, (StoredRun){.result = question, .graph = graph}, NULL);
    run->checkpointed = thoughts;
    run->next_checkpoint =
        now + MAX(CHECKPOINT_USEC, CHECKPOINT_SPACING * (g_get_monotonic_time() - now));
}

// MD5 is GLib's fastest hash, and this guards against accidents, not forgery.
static char *digest_of(reckon_run *run, const char *graph) {
    g_autoptr(json_t) lasting = json_copy((json_t *)outcome_document(run->outcome));
    json_object_del(lasting, "run");
    json_object_del(lasting, "seconds");
    json_object_del(lasting, "usage");
    json_object_del(lasting, "models");
    g_autofree char *result = json_to_text(lasting, JSON_RESULT_PRECISION);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    g_checksum_update(checksum, (const guchar *)run->settings.row, -1);
    g_checksum_update(checksum, (const guchar *)result, -1);
    g_checksum_update(checksum, (const guchar *)graph, -1);
    return g_strdup(g_checksum_get_string(checksum));
}

void record_end(reckon_run *run, GPtrArray *keys, bool has_written) {
    Store *store = store_of(run);
    if (!store)
        return;
    GError *error = NULL;
    // A conversation's contexts grow with each turn, so they stay in the graph, which is shared.
    g_autoptr(json_t) contexts = repeats_others(run) ? NULL : json_object();
    g_autoptr(json_t) extra =
        json_pack("{so}", VERIFIED_MEMBER,
                  verified_to_json(run->search, run->outcome, run->label.text, contexts));
    g_autofree char *graph = graph_to_text(run->search, extra);
    g_autofree char *digest = run->settings.row ? digest_of(run, graph) : NULL;
    char *twin = digest && !has_written ? store_find_twin(store, digest) : NULL;
    if (twin && run->is_listed)
        store_unlist_run(store, run->id, &error);
    if (twin)
        outcome_rename(run->outcome, twin);
    else
        record(run,
               (StoredRun){.result = outcome_document(run->outcome),
                           .graph = graph,
                           .has_ended = true,
                           .keys = keys,
                           .shared = contexts,
                           .digest = digest},
               &error);
    outcome_fail(run->outcome, error);
}
