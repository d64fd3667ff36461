#include "model/supplied.h"

#include "base/error.h"
#include "base/workers.h"

typedef struct {
    Backend backend;
    Supplier supplier;
    Workers *workers;
} Supplied;

typedef struct {
    const Supplier *supplier;
    Call *call;
} Work;

static bool admit(Call *call, guint *samples) {
    Admission admission = ADMIT_LATER;
    while (!call->cancelled && (admission = call->reserve(call, samples)) == ADMIT_LATER)
        g_usleep(ADMIT_AGAIN_USEC);
    return admission == ADMIT_LATER ? fail(&call->error, ERROR_CANCELLED, "cancelled")
                                    : admission == ADMIT_NOW;
}

// Each sample is a request of its own.
static void serve(void *payload) {
    g_autofree Work *work = payload;
    Call *call = work->call;
    for (guint i = 0, one = 1; i < call->reply->count && !call->error; i++) {
        Sample *sample = &call->reply->samples[i];
        Usage usage = {.calls = 1};
        if (sample->finish != FINISH_MISSING || !admit(call, &one))
            continue;
        if (work->supplier->write(work->supplier->self, call->request, i, sample, &usage,
                                  &call->error) &&
            request_cut_at_stop(call->request, sample->text))
            sample->finish = FINISH_STOP;
        call->settle(call, 1, &usage, call->error != NULL);
    }
    call->finished(call);
}

static void supplied_submit(Backend *backend, Call *const *calls, guint count) {
    Supplied *supplied = (Supplied *)backend;
    for (guint i = 0; i < count; i++)
        workers_push(supplied->workers, serve,
                     g_memdup2(&(Work){&supplied->supplier, calls[i]}, sizeof(Work)));
}

static void supplied_close(Backend *backend) {
    workers_free(((Supplied *)backend)->workers);
    g_free(backend);
}

Backend *supplied_open(const Supplier *supplier, guint concurrency) {
    Supplied *supplied = g_new(Supplied, 1);
    *supplied =
        (Supplied){{supplied_submit, NULL, supplied_close}, *supplier, workers_new(concurrency)};
    return &supplied->backend;
}
