// Each level of the tree is a sentence, and a node picks one of its readings. The weight of a
// reading is its share of the samples, relative to the commonest reading, and the weight of a node
// is the product along its path. Nodes are taken heaviest first. A node whose constraints cannot
// hold together is pruned with all below it. A leaf that leaves exactly one answer votes for that
// answer with its weight. Sentences with only one reading come first, and form the trunk.
//
// Where the model is at a loss, its samples scatter, and among their many combinations some leave
// one answer by luck. So the winner also needs a fair share of all the combinations that were
// drawn.
#include "logic/translation_tree.h"

enum {
    MOST_NODES = 400,
    LEAST_WEIGHT_ONE_IN = 40, // a less likely branch would fit more by luck than by sense
    WINNING_RATIO = 2,        // of the winner's weight to that of all other answers
    LEAST_SHARE_ONE_IN = 5,   // of the winner, among all combinations of the samples
};

typedef struct TranslationNode TranslationNode;
struct TranslationNode {
    const TranslationNode *parent; // NULL for the root, which picks nothing
    guint depth;                   // how many sentences have a reading on its path
    const Reading *reading;
    double weight;
    Term facts;       // what its path says
    Thought *thought; // its own, or the nearest on its path; set when it is taken
};

typedef struct {
    Search *search;
    const Variables *variables;
    const WordProblem *problem;
    const GPtrArray *readings;
    GArray *levels;   // guint: the sentences that have a reading, in the order of the tree
    GPtrArray *nodes; // all of them, to be freed
    GQueue open;      // those not yet taken, heaviest first
    GArray *voters;   // Branch, heaviest first
} TranslationTree;

static void branch_clear(Branch *branch) {
    g_free(branch->translations);
    deduction_clear(&branch->deduction);
}

void tree_result_clear(TreeResult *result) {
    branch_clear(&result->likeliest);
    branch_clear(&result->winner);
}

static const Reading *commonest(const GArray *readings) {
    const Reading *best = NULL;
    for (guint i = 0; i < readings->len; i++)
        if (!best || g_array_index(readings, Reading, i).samples > best->samples)
            best = &g_array_index(readings, Reading, i);
    return best;
}

static guint sentence_at(const TranslationTree *tree, guint level) {
    return g_array_index(tree->levels, guint, level);
}

// Of two equally heavy nodes the deeper goes first, so that leaves are reached.
static int heaviest_first(const void *first, const void *second, void *unused) {
    const TranslationNode *queued = first;
    const TranslationNode *added = second;
    bool stays_ahead = queued->weight > added->weight ||
                       (queued->weight == added->weight && queued->depth >= added->depth);
    return stays_ahead ? -1 : 1;
}

static void add_children(TranslationTree *tree, const TranslationNode *node) {
    guint sentence = sentence_at(tree, node->depth);
    const GArray *readings = tree->readings->pdata[sentence];
    for (guint i = 0; i < readings->len; i++) {
        const Reading *reading = &g_array_index(readings, Reading, i);
        Term said =
            sentence < tree->problem->first_option ? reading->translation->constraint : NULL;
        TranslationNode child = {node, node->depth + 1, reading,
                                 node->weight * reading->samples / commonest(readings)->samples,
                                 said ? smt_and(tree->variables->smt, node->facts, said)
                                      : node->facts};
        if (child.weight * LEAST_WEIGHT_ONE_IN < 1)
            continue;
        g_ptr_array_add(tree->nodes, g_memdup2(&child, sizeof child));
        g_queue_insert_sorted(&tree->open, tree->nodes->pdata[tree->nodes->len - 1], heaviest_first,
                              NULL);
    }
}

static Branch branch_to(const TranslationTree *tree, const TranslationNode *leaf) {
    Branch branch = {g_new0(const Translation *, tree->readings->len), .weight = leaf->weight,
                     .last = leaf->thought};
    for (const TranslationNode *node = leaf; node->parent; node = node->parent)
        branch.translations[sentence_at(tree, node->depth - 1)] = node->reading->translation;
    branch.deduction = deduce(tree->variables, tree->problem, branch.translations);
    return branch;
}

static void judge_leaf(TranslationTree *tree, const TranslationNode *leaf) {
    static const char *const reasons[] = {
        [DEDUCED_SEVERAL_ANSWERS] = "this translation leaves several answers",
        [DEDUCED_CLASH] = "this translation cannot hold",
        [DEDUCED_NO_FIT] = "nothing answers the question under this translation",
        [DEDUCED_NO_QUESTION] = "this translation has no question",
        [DEDUCED_TOO_HARD] = "this translation is too hard for the solver"};
    Branch branch = branch_to(tree, leaf);
    if (branch.deduction.kind == DEDUCED_ONE_ANSWER) {
        g_array_append_val(tree->voters, branch);
        return;
    }
    thought_mark(leaf->thought, THOUGHT_PRUNED, reasons[branch.deduction.kind]);
    branch_clear(&branch);
}

static void take(TranslationTree *tree, TranslationNode *node) {
    const Reading *reading = node->reading;
    Thought *step = thought_new(KIND_STEP, reading->translation->text, node->parent->thought);
    step->scores.value = node->weight;
    node->thought = search_add(tree->search, step, reading->ask, reading->sample);
    if (node->facts != node->parent->facts &&
        smt_check(tree->variables->smt, node->facts) == SMT_UNSATISFIABLE)
        thought_mark(step, THOUGHT_PRUNED, "it cannot hold with the steps before it");
    else if (node->depth == tree->levels->len)
        judge_leaf(tree, node);
    else
        add_children(tree, node);
}

static const char *answer_of(const Branch *branch) {
    return branch->deduction.answers->pdata[0];
}

// The share of all combinations of the samples that a branch of weight 1 stands for.
static double share_of_likeliest(const TranslationTree *tree, guint samples) {
    double share = 1;
    for (guint level = 0; level < tree->levels->len; level++)
        share *=
            (double)commonest(tree->readings->pdata[sentence_at(tree, level)])->samples / samples;
    return share;
}

static void count_votes(GArray *voters, double least_weight, TreeResult *result) {
    result->voters = voters->len;
    for (guint i = 0; i < voters->len; i++) {
        Branch *leader = &g_array_index(voters, Branch, i);
        double weights[2] = {0}; // of the other answers, and of the leader's
        result->votes = 0;
        for (guint j = 0; j < voters->len; j++) {
            const Branch *other = &g_array_index(voters, Branch, j);
            bool agrees = g_str_equal(answer_of(leader), answer_of(other));
            weights[agrees] += other->weight;
            result->votes += agrees;
        }
        if (weights[true] >= MAX(WINNING_RATIO * weights[false], least_weight)) {
            result->winner = *leader;
            *leader = (Branch){0};
            return;
        }
    }
}

static Branch likeliest_branch(const TranslationTree *tree) {
    Branch branch = {g_new0(const Translation *, tree->readings->len), .weight = 1};
    for (guint i = 0; i < tree->readings->len; i++) {
        const Reading *reading = commonest(tree->readings->pdata[i]);
        branch.translations[i] = reading ? reading->translation : NULL;
    }
    branch.deduction = deduce(tree->variables, tree->problem, branch.translations);
    return branch;
}

static GArray *order_levels(const GPtrArray *readings) {
    GArray *levels = g_array_new(FALSE, FALSE, sizeof(guint));
    for (int is_branching = 0; is_branching < 2; is_branching++)
        for (guint i = 0; i < readings->len; i++) {
            guint count = ((GArray *)readings->pdata[i])->len;
            if (count && (count > 1) == is_branching)
                g_array_append_val(levels, i);
        }
    return levels;
}

TreeResult translation_tree_search(Search *search, Thought *declared, const Variables *variables,
                                   const WordProblem *problem, const GPtrArray *readings,
                                   guint samples) {
    g_autoptr(GArray) levels = order_levels(readings);
    g_autoptr(GPtrArray) nodes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) voters = g_array_new(FALSE, FALSE, sizeof(Branch));
    g_array_set_clear_func(voters, (GDestroyNotify)branch_clear);
    TranslationTree tree = {search, variables, problem,      readings,
                            levels, nodes,     G_QUEUE_INIT, voters};
    TranslationNode root = {
        .weight = 1, .facts = smt_truth(variables->smt, true), .thought = declared};
    if (levels->len)
        add_children(&tree, &root);
    for (guint taken = 0; taken < MOST_NODES && !g_queue_is_empty(&tree.open); taken++) {
        g_autoptr(GError) stop = NULL;
        if (taken >= levels->len && !scheduler_may_go_on(search->calls, &stop)) {
            search_note_error(search, stop);
            break;
        }
        take(&tree, g_queue_pop_head(&tree.open));
    }
    g_queue_clear(&tree.open);
    TreeResult result = {likeliest_branch(&tree)};
    count_votes(voters, 1 / (LEAST_SHARE_ONE_IN * share_of_likeliest(&tree, samples)), &result);
    return result;
}
