#include "logic/smt.h"

#include "base/error.h"

#include <dlfcn.h>

enum {
    MOST_WORK = 2000000,      // for one check, in Z3's own units; a fraction of a second
    MOST_MILLISECONDS = 3000, // for one check that has integer variables
    MOST_HARD_CHECKS = 4,
};

// The functions of Z3's C API that are used, without their prefix. Its handles are all pointers.
#define Z3_FUNCTIONS(EACH)                                           \
    EACH(void *, mk_config, void)                                    \
    EACH(void, del_config, void *)                                   \
    EACH(void *, mk_context, void *)                                 \
    EACH(void, del_context, void *)                                  \
    EACH(void, set_error_handler, void *, void *)                    \
    EACH(void *, mk_string_symbol, void *, const char *)             \
    EACH(void *, mk_params, void *)                                  \
    EACH(void, params_inc_ref, void *, void *)                       \
    EACH(void, params_dec_ref, void *, void *)                       \
    EACH(void, params_set_bool, void *, void *, void *, bool)        \
    EACH(void, params_set_uint, void *, void *, void *, unsigned)    \
    EACH(void *, mk_simple_solver, void *)                           \
    EACH(void, solver_inc_ref, void *, void *)                       \
    EACH(void, solver_dec_ref, void *, void *)                       \
    EACH(void, solver_set_params, void *, void *, void *)            \
    EACH(void, solver_assert, void *, void *, Term)                  \
    EACH(void, solver_push, void *, void *)                          \
    EACH(void, solver_pop, void *, void *, unsigned)                 \
    EACH(int, solver_check, void *, void *)                          \
    EACH(void *, solver_get_model, void *, void *)                   \
    EACH(void, model_inc_ref, void *, void *)                        \
    EACH(void, model_dec_ref, void *, void *)                        \
    EACH(bool, model_eval, void *, void *, Term, bool, Term *)       \
    EACH(bool, get_numeral_int64, void *, Term, int64_t *)           \
    EACH(void *, mk_bool_sort, void *)                               \
    EACH(void *, mk_int_sort, void *)                                \
    EACH(Term, mk_fresh_const, void *, const char *, void *)         \
    EACH(Term, mk_true, void *)                                      \
    EACH(Term, mk_false, void *)                                     \
    EACH(Term, mk_int64, void *, int64_t, void *)                    \
    EACH(Term, mk_not, void *, Term)                                 \
    EACH(Term, mk_and, void *, unsigned, const Term *)               \
    EACH(Term, mk_or, void *, unsigned, const Term *)                \
    EACH(Term, mk_atmost, void *, unsigned, const Term *, unsigned)  \
    EACH(Term, mk_atleast, void *, unsigned, const Term *, unsigned) \
    EACH(Term, mk_ite, void *, Term, Term, Term)                     \
    EACH(Term, mk_add, void *, unsigned, const Term *)               \
    EACH(Term, mk_sub, void *, unsigned, const Term *)               \
    EACH(Term, mk_mul, void *, unsigned, const Term *)               \
    EACH(Term, mk_mod, void *, Term, Term)                           \
    EACH(Term, mk_lt, void *, Term, Term)                            \
    EACH(Term, mk_eq, void *, Term, Term)

#define DECLARE(result, name, ...) result (*(name))(__VA_ARGS__);
static struct { Z3_FUNCTIONS(DECLARE) } z3;

static GMutex contexts_lock; // Z3 sets up its globals with the first context

struct Smt {
    void *context, *solver;
    void *solution; // of the last satisfiable check, or NULL
    Term yes, no;
    guint hard_checks; // that ran into a limit
};

static const char *library_name(void) {
    return g_getenv("RECKON_Z3") ? g_getenv("RECKON_Z3") : "libz3.so.4";
}

static void *load_functions(void *unused) {
    void *library = dlopen(library_name(), RTLD_NOW | RTLD_LOCAL);
    bool is_whole = library != NULL;
#define LOAD(result, name, ...) \
    is_whole = is_whole && (*(void **)&z3.name = dlsym(library, "Z3_" #name)) != NULL;
    Z3_FUNCTIONS(LOAD)
    return is_whole ? library : NULL;
}

bool smt_load(GError **error) {
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, load_functions, NULL) ||
           fail(error, ERROR_USAGE,
                "constraints needs the Z3 solver, and %s cannot be loaded; install the package "
                "libz3-4, or set RECKON_Z3 to the library's path",
                library_name());
}

// Left to itself, Z3 would take over Ctrl-C during a check. G_MAXUINT sets no limit on time.
static void set_parameters(Smt *smt, guint milliseconds) {
    void *context = smt->context;
    void *parameters = z3.mk_params(context);
    z3.params_inc_ref(context, parameters);
    z3.params_set_bool(context, parameters, z3.mk_string_symbol(context, "ctrl_c"), false);
    z3.params_set_uint(context, parameters, z3.mk_string_symbol(context, "rlimit"), MOST_WORK);
    z3.params_set_uint(context, parameters, z3.mk_string_symbol(context, "timeout"), milliseconds);
    z3.solver_set_params(context, smt->solver, parameters);
    z3.params_dec_ref(context, parameters);
}

Smt *smt_new(void) {
    g_mutex_lock(&contexts_lock);
    Smt *smt = g_new0(Smt, 1);
    void *config = z3.mk_config();
    smt->context = z3.mk_context(config);
    z3.del_config(config);
    z3.set_error_handler(smt->context, NULL); // its own ends the process
    smt->solver = z3.mk_simple_solver(smt->context);
    z3.solver_inc_ref(smt->context, smt->solver);
    set_parameters(smt, G_MAXUINT);
    smt->yes = z3.mk_true(smt->context);
    smt->no = z3.mk_false(smt->context);
    g_mutex_unlock(&contexts_lock);
    return smt;
}

static void drop_solution(Smt *smt) {
    if (smt->solution)
        z3.model_dec_ref(smt->context, g_steal_pointer(&smt->solution));
}

void smt_free(Smt *smt) {
    if (!smt)
        return;
    g_mutex_lock(&contexts_lock);
    drop_solution(smt);
    z3.solver_dec_ref(smt->context, smt->solver);
    z3.del_context(smt->context);
    g_mutex_unlock(&contexts_lock);
    g_free(smt);
}

Term smt_boolean_variable(Smt *smt) {
    return z3.mk_fresh_const(smt->context, "b", z3.mk_bool_sort(smt->context));
}

Term smt_truth(Smt *smt, bool is_true) {
    return is_true ? smt->yes : smt->no;
}

Term smt_not(Smt *smt, Term term) {
    return z3.mk_not(smt->context, term);
}

// Most of what is joined is a constant, so folding those keeps the terms small.
Term smt_and(Smt *smt, Term first, Term second) {
    if (first == smt->yes || second == smt->no)
        return second;
    if (second == smt->yes || first == smt->no)
        return first;
    return z3.mk_and(smt->context, 2, (Term[]){first, second});
}

Term smt_or(Smt *smt, Term first, Term second) {
    if (first == smt->no || second == smt->yes)
        return second;
    if (second == smt->no || first == smt->yes)
        return first;
    return z3.mk_or(smt->context, 2, (Term[]){first, second});
}

Term smt_count_between(Smt *smt, const Term *terms, guint count, guint least, guint most) {
    if (least > count)
        return smt->no;
    return smt_and(smt, least ? z3.mk_atleast(smt->context, count, terms, least) : smt->yes,
                   most < count ? z3.mk_atmost(smt->context, count, terms, most) : smt->yes);
}

// Products of variables can lead to huge numbers, and Z3 does not count its work on those.
Term smt_integer_variable(Smt *smt) {
    set_parameters(smt, MOST_MILLISECONDS);
    return z3.mk_fresh_const(smt->context, "i", z3.mk_int_sort(smt->context));
}

Term smt_integer(Smt *smt, gint64 value) {
    return z3.mk_int64(smt->context, value, z3.mk_int_sort(smt->context));
}

Term smt_one_if(Smt *smt, Term condition) {
    return z3.mk_ite(smt->context, condition, smt_integer(smt, 1), smt_integer(smt, 0));
}

Term smt_arithmetic(Smt *smt, Term first, char sign, Term second) {
    const Term both[] = {first, second};
    switch (sign) {
    case '+':
        return z3.mk_add(smt->context, 2, both);
    case '-':
        return z3.mk_sub(smt->context, 2, both);
    case '*':
        return z3.mk_mul(smt->context, 2, both);
    default:
        return z3.mk_mod(smt->context, first, second);
    }
}

Term smt_less(Smt *smt, Term first, Term second) {
    return z3.mk_lt(smt->context, first, second);
}

Term smt_equal(Smt *smt, Term first, Term second) {
    return z3.mk_eq(smt->context, first, second);
}

void smt_require(Smt *smt, Term term) {
    z3.solver_assert(smt->context, smt->solver, term);
}

SmtVerdict smt_check(Smt *smt, Term term) {
    if (smt->hard_checks == MOST_HARD_CHECKS)
        return SMT_TOO_HARD;
    z3.solver_push(smt->context, smt->solver);
    smt_require(smt, term);
    SmtVerdict verdict = z3.solver_check(smt->context, smt->solver);
    if (verdict == SMT_SATISFIABLE) {
        drop_solution(smt);
        smt->solution = z3.solver_get_model(smt->context, smt->solver);
        if (smt->solution)
            z3.model_inc_ref(smt->context, smt->solution);
        else
            verdict = SMT_TOO_HARD;
    }
    z3.solver_pop(smt->context, smt->solver, 1);
    smt->hard_checks += verdict == SMT_TOO_HARD;
    return verdict;
}

bool smt_value(Smt *smt, Term term, gint64 *value) {
    Term numeral = NULL;
    return z3.model_eval(smt->context, smt->solution, term, true, &numeral) &&
           z3.get_numeral_int64(smt->context, numeral, value);
}
