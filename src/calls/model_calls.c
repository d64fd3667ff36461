// A model call's path: the problem's ledger, the store, an identical request in flight, and then
// the back end, which reserves before each attempt and whose samples are committed as they come.
//
// Calls are admitted to the ledger in the order in which they were asked, and one that has to wait
// for a refund holds up those after it. An admitted call takes what samples the store has. If some
// are missing, it follows a request with the same key that any run has in flight, or else goes out
// and becomes the leader that others follow.
#include "base/error.h"
#include "base/invariant.h"
#include "base/text.h"
#include "calls/future.h"
#include "model/reasoning.h"

#include <string.h>

// It changes when a request with this key, or one of a few others, finishes.
static atomic_uint *finishes_of(const Future *future) {
    return &future->calls->runtime->finishes[g_str_hash(future->key) % FINISH_COUNTERS];
}

static bool is_all_journalled(const Future *future) {
    const Reply *reply = future->call.reply;
    for (guint i = 0; i < reply->count; i++)
        if (reply->samples[i].finish != FINISH_MISSING && !future->accounted[i])
            return false;
    return true;
}

// Ends the call's reservation and makes it ready.
static void finish(Future *future, bool was_under_way) {
    INVARIANT(is_all_journalled(future));
    LOG_FUTURE(future, "ledger", "closed, with %u samples missing",
               reply_missing(future->call.reply));
    if (future->admitted) {
        const Reply *reply = future->call.reply;
        Amounts reserved = worst_for(&future->worst, reply->count);
        Amounts used = amounts_of(&reply->usage, &reserved);
        // Counting more than was reserved would make later admissions depend on timing.
        for (Cap cap = 0; cap < CAP_COUNT; cap++)
            used.of[cap] = cap == CAP_CALLS ? 1 : MIN(used.of[cap], reserved.of[cap]);
        budget_settle(&future->calls->ledger, &reserved, &used);
    }
    future_complete(future, was_under_way);
}

static void fail_unsent(Future *future, GError *why) {
    future->call.error = why;
    finish(future, false);
}

// Counts samples that this run did not have to ask for.
static void count_reused(Future *future, const Usage *usage) {
    CallScheduler *calls = future->calls;
    Reply *reply = future->call.reply;
    guint samples = 0;
    for (guint i = 0; i < reply->count; i++) {
        samples += !future->accounted[i] && reply->samples[i].finish != FINISH_MISSING;
        future->accounted[i] = reply->samples[i].finish != FINISH_MISSING;
    }
    if (!samples)
        return;
    usage_add(&reply->usage, usage);
    Amounts worst = worst_for(&future->worst, samples);
    Amounts used = amounts_of(usage, &worst);
    budget_count(&calls->guard, &used);
    HOLDING(&calls->monitor);
    usage_add(&calls->spending.reused, usage);
    usage_add(&calls->spending.by_model[future->role], usage);
}

// Returns whether that has settled the call.
static bool answer_from_store(Future *future) {
    CallScheduler *calls = future->calls;
    Call *call = &future->call;
    bool replay = calls->runtime->replay;
    future->finishes_seen = *finishes_of(future);
    Usage usage = {0};
    GError *failure = NULL;
    if (!journal_load_reply(&calls->journal, future->key, future->request, call->reply,
                            budget_calls_left(&calls->guard), &usage, replay ? &call->error : NULL,
                            &failure)) {
        scheduler_stop(calls, failure);
        return false;
    }
    usage.cost = price_cost(&future->priced->price, &usage);
    count_reused(future, &usage);
    if (reply_missing(call->reply) < call->reply->count || call->error)
        future->is_read = true;
    LOG_FUTURE(future, "store", "has %u of %u samples",
               call->reply->count - reply_missing(call->reply), call->reply->count);
    if (replay && reply_missing(call->reply) && !call->error &&
        budget_has_calls(&calls->guard, &call->error)) {
        g_autofree char *prompt = text_excerpt(request_prompt(future->request), 60);
        fail(
            &call->error, ERROR_STORE,
            "--replay: the store has no reply to \"%s\" for this model, seed and settings; give those of the stored run, or run without --replay",
            prompt);
    }
    return replay || !reply_missing(call->reply);
}

static bool answer_from_pool(Future *future) {
    Usage usage = {0};
    if (!future->pool_key || !reply_pool_take(future->calls->setup.pool, future->pool_key,
                                              future->request, future->call.reply, &usage))
        return false;
    const Price *price = &future->priced->price;
    if (price->known) { // exact, where a share of the cost is not
        usage.cost = 0;
        usage.cost = price_cost(price, &usage);
    }
    count_reused(future, &usage);
    return true;
}

static Admission reserve_attempt(Call *call, Reservation *reservation) {
    Future *future = call->owner;
    WorstCase worst = priced_model_worst(future->priced, future->request, reservation->allowance);
    CallScheduler *calls = future->calls;
    g_autoptr(GError) why = NULL;
    HOLDING(&calls->monitor);
    const GError *closed = calls->stop ? calls->stop : calls->guard_closed;
    Admission admission =
        closed ? ADMIT_NEVER : budget_reserve(&calls->guard, &worst, &reservation->samples, &why);
    // Once one call is refused, no later and smaller one may slip past it.
    if (admission == ADMIT_NEVER && !closed)
        closed = calls->guard_closed = g_steal_pointer(&why);
    if (admission == ADMIT_NEVER && !call->error)
        call->error = g_error_copy(closed);
    if (admission == ADMIT_NOW && !calls->attempts++ && !calls->began)
        calls->began = g_get_monotonic_time();
    if (admission != ADMIT_LATER)
        LOG_FUTURE(future, "backend", "an attempt at %u samples %s", reservation->samples,
                   admission == ADMIT_NOW ? "goes out" : "is refused by a budget");
    return admission;
}

static void commit_new_samples(Future *future, const Usage *reported, const Usage *priced) {
    Reply *reply = future->call.reply;
    g_autoptr(GArray) positions = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < reply->count; i++) {
        if (!future->accounted[i] && reply->samples[i].finish != FINISH_MISSING)
            g_array_append_val(positions, i);
        future->accounted[i] = reply->samples[i].finish != FINISH_MISSING;
    }
    if (!positions->len)
        return;
    usage_add(&reply->usage, priced);
    LOG_FUTURE(future, "store", "commits %u samples", positions->len);
    GError *failure = NULL;
    if (!journal_save_samples(&future->calls->journal, future->key, future->request, reply,
                              positions, reported, &failure))
        scheduler_stop(future->calls, failure);
}

static void charge_attempt(Call *call, Reservation reservation, const Usage *usage,
                           bool may_have_cost_more) {
    Future *future = call->owner;
    CallScheduler *calls = future->calls;
    Usage priced = *usage;
    priced.cost = price_cost(&future->priced->price, usage);
    LOG_FUTURE(future, "backend",
               "the attempt took %" G_GINT64_FORMAT " + %" G_GINT64_FORMAT " tokens",
               usage->prompt_tokens, usage->completion_tokens);
    commit_new_samples(future, usage, &priced);
    WorstCase worst = priced_model_worst(future->priced, future->request, reservation.allowance);
    Amounts reserved = worst_for(&worst, reservation.samples);
    Amounts used = may_have_cost_more ? reserved : amounts_of(&priced, &reserved);
    budget_settle(&calls->guard, &reserved, &used);
    monitor_enter(&calls->runtime->monitor);
    usage_add(&calls->runtime->sent, &priced);
    monitor_leave(&calls->runtime->monitor);
    HOLDING(&calls->monitor);
    calls->attempts--;
    calls->ended = g_get_monotonic_time();
    usage_add(&calls->spending.sent, &priced);
    usage_add(&calls->spending.by_model[future->role], &priced);
}

static double calls_left(Call *call) {
    return budget_calls_left_in_all(&((Future *)call->owner)->calls->guard);
}

static void queue_notice(Call *call, NoticeTopic topic, const char *text) {
    scheduler_notify(((Future *)call->owner)->calls, topic, text);
}

static void queue_for_sending(Future *future, bool was_under_way) {
    CallScheduler *calls = future->calls;
    HOLDING(&calls->monitor);
    g_queue_push_tail(&calls->unsent, future);
    calls->under_way -= was_under_way;
    calls->changes++;
    monitor_notify(&calls->monitor);
}

// What the leader could not get for reasons of its own, such as its budget, the follower asks for.
static void pass_on(const Future *leader, Future *follower) {
    const Reply *from = leader->call.reply;
    Reply *to = follower->call.reply;
    const GError *error = leader->call.error;
    follower->leader = NULL;
    for (guint i = 0; i < MIN(from->count, to->count); i++)
        if (to->samples[i].finish == FINISH_MISSING)
            sample_copy(&to->samples[i], &from->samples[i], leader->request);
    to->overflow = from->overflow;
    count_reused(follower, &from->usage);
    if (reply_missing(to) && error_is_one_calls(error))
        follower->call.error = g_error_copy(error);
    if (reply_missing(to) && !follower->call.error)
        queue_for_sending(follower, true);
    else
        finish(follower, true);
}

static void call_finished(Call *call) {
    Future *future = call->owner;
    CallScheduler *calls = future->calls;
    GError *failure = NULL;
    if (error_is(call->error, ERROR_MODEL))
        scheduler_stop(calls, g_error_copy(call->error));
    if (!journal_save_failure(&calls->journal, future->key, call->error, call->reply->overflow,
                              &failure))
        scheduler_stop(calls, failure);
    monitor_enter(&calls->runtime->monitor);
    g_hash_table_remove(calls->runtime->in_flight, future->key);
    ++*finishes_of(future);
    for (GSList *link = future->followers; link; link = link->next)
        pass_on(future, link->data);
    g_slist_free(g_steal_pointer(&future->followers));
    monitor_leave(&calls->runtime->monitor);
    finish(future, true);
}

static bool identify(Future *future) {
    GError *failure = NULL;
    if (reply_key_choose(future, &failure))
        return true;
    scheduler_stop(future->calls, failure);
    return false;
}

// Returns false when the call must wait for a refund.
static bool admit(Future *future) {
    CallScheduler *calls = future->calls;
    const PricedModel *priced = future->priced;
    guint samples = future->request->samples;
    g_autoptr(GError) stop = scheduler_stop_reason(calls);
    bool refused = stop || calls->ledger_closed;
    // What a back end has learned must not change which calls the ledger admits.
    future->worst =
        priced_model_worst(priced, future->request, reasoning_allowance(future->request, false));
    Admission admission =
        refused ? ADMIT_NEVER
                : budget_reserve(&calls->ledger, &future->worst, &samples, &calls->ledger_closed);
    if (admission == ADMIT_LATER)
        return false;
    future->admitted = admission == ADMIT_NOW;
    LOG_FUTURE(future, "ledger", "%s %u samples", future->admitted ? "admits" : "refuses", samples);
    future->accounted = g_new0(bool, samples);
    future->call = (Call){.request = future->request,
                          .reply = reply_new(samples),
                          .last_turn = &calls->last_turns[future->role],
                          .run_state = &calls->run_states[future->role],
                          .is_for_client = calls->setup.is_for_client,
                          .counts = &calls->counts,
                          .reserve = reserve_attempt,
                          .charge = charge_attempt,
                          .calls_left = calls_left,
                          .notice = queue_notice,
                          .finished = call_finished,
                          .owner = future};
    if (!future->admitted) {
        fail_unsent(future, g_error_copy(stop ? stop : calls->ledger_closed));
        return true;
    }
    future->shortfall = calls->ledger_closed ? g_error_copy(calls->ledger_closed) : NULL;
    if (!identify(future))
        fail_unsent(future, scheduler_stop_reason(calls));
    else if (answer_from_pool(future) || answer_from_store(future))
        finish(future, false);
    else
        queue_for_sending(future, false);
    return true;
}

void model_calls_admit(CallScheduler *calls) {
    while (calls->unadmitted.length && admit(g_queue_peek_head(&calls->unadmitted)))
        g_queue_pop_head(&calls->unadmitted);
}

static Future *next_unsent(CallScheduler *calls) {
    HOLDING(&calls->monitor);
    return g_queue_pop_head(&calls->unsent);
}

// Returns whether the future's own request must go out.
static bool lead_or_follow(Future *future) {
    Runtime *runtime = future->calls->runtime;
    HOLDING(&runtime->monitor);
    Future *leader = g_hash_table_lookup(runtime->in_flight, future->key);
    // A leader commits before it leaves, so one that has just finished is found in the store.
    if (!leader && future->finishes_seen != *finishes_of(future) && answer_from_store(future)) {
        finish(future, false);
        return false;
    }
    LOG_FUTURE(future, "backend", "%s", leader ? "follows an identical request" : "queued");
    future_set_under_way(future);
    if (leader) {
        future->leader = leader;
        leader->followers = g_slist_prepend(leader->followers, future);
        future->is_read = true;
    } else {
        g_hash_table_insert(runtime->in_flight, future->key, future);
    }
    return !leader;
}

// Each run asks for itself, as a server may have been started again with another context.
static bool set_window(Future *future, GError **error) {
    CallScheduler *calls = future->calls;
    Model *model = future->priced->model;
    if (!calls->has_window[future->role] && model->type->may_truncate &&
        model->type->may_truncate(model, future->request)) {
        if (!model->type->ask_window(model, &calls->observer, &calls->windows[future->role], error))
            return false;
        calls->has_window[future->role] = true;
    }
    future->call.window = calls->windows[future->role];
    return true;
}

void model_calls_send(CallScheduler *calls) {
    g_autoptr(GPtrArray) batch = g_ptr_array_new();
    Backend *backend = NULL;
    for (Future *future; (future = next_unsent(calls));) {
        GError *why = scheduler_stop_reason(calls);
        Backend *wanted = why ? NULL : model_open(future->priced->model, &calls->observer, &why);
        if (!wanted || !set_window(future, &why)) {
            scheduler_stop(calls, why);
            fail_unsent(future, scheduler_stop_reason(calls));
            continue;
        }
        if (backend && wanted != backend) {
            backend->submit(backend, (Call **)batch->pdata, batch->len);
            g_ptr_array_set_size(batch, 0);
        }
        backend = wanted;
        if (lead_or_follow(future))
            g_ptr_array_add(batch, &future->call);
    }
    if (backend)
        backend->submit(backend, (Call **)batch->pdata, batch->len);
}

void model_calls_cancel(CallScheduler *calls) {
    monitor_enter(&calls->runtime->monitor);
    for (guint i = 0; i < calls->futures->len; i++) {
        Future *future = calls->futures->pdata[i];
        if (!future->leader)
            continue;
        future->leader->followers = g_slist_remove(future->leader->followers, future);
        future->leader = NULL;
        fail(&future->call.error, ERROR_CANCELLED, "cancelled");
        finish(future, true);
    }
    monitor_leave(&calls->runtime->monitor);
    for (ModelRole role = 0; role < MODEL_ROLE_COUNT; role++)
        model_wake(calls->runtime->models[role]->model);
}
