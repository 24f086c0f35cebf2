/* Groups neighbouring bodies into chains, which the runtime may run as one loop. */
#include "generator/analysis/analysis.h"
#include "generator/team_model.h"

#include <string.h>

enum { MAX_FUSED_OPERANDS = 64, MAX_LOOP_CASES = 64 };

/* A chain while it grows. */
typedef struct draft {
    const hyc_routine *members[HYC_MAX_MEMBERS]; /* with their steps' arguments */
    int member_count;
    int served_by[HYC_MAX_MEMBERS][HYC_MAX_ACCESSES]; /* the operand, by member and access */
    hyc_access named[HYC_MAX_ACCESSES];    /* each first use, with the routine's own buffer */
    hyc_access operands[HYC_MAX_ACCESSES]; /* with the mode of the first use */
    hyc_access summary[HYC_MAX_ACCESSES];  /* the same, but writing if any member writes */
    int uses[HYC_MAX_ACCESSES];
    int operand_count;
} draft;

static const hyc_routine *body_run_by(const analysis *a, int step) {
    if (step == a->step_count || a->steps[step].kind != HYC_RUN)
        return nullptr;
    const hyc_routine *routine = routine_run_by(a, &a->steps[step]);
    return routine->flags & (HYC_CPU_BODY | HYC_GPU_BODY) ? routine : nullptr;
}

/* A nest's code finds its operands by access, and an operand has room for one window. */
static bool needs_own_operands(const hyc_routine *routine) {
    for (int k = 0; k < routine->access_count; k++)
        if (routine->accesses[k].window.scale && shares_buffer(routine, k))
            return true;
    return !routine->original || routine->flags & HYC_NEST;
}

static bool may_fuse(const hyc_routine *routine) {
    return routine && routine->flags & HYC_CPU_BODY && routine->flags & HYC_GPU_BODY &&
           !(routine->flags & HYC_NEST) && !(routine->original && needs_own_operands(routine));
}

/* Gives operand_count for one that the chain does not have. */
static int find_operand(const draft *chain, hyc_access access) {
    int k = 0;
    while (k < chain->operand_count &&
           (chain->operands[k].buffer != access.buffer || chain->operands[k].view != access.view))
        k++;
    return k;
}

static bool may_join(const draft *chain, const hyc_routine *next) {
    hyc_routine members = *chain->members[0];
    if (!may_fuse(&members) || !may_fuse(next) || chain->member_count == HYC_MAX_MEMBERS ||
        !hyc_have_same_sizes(&members, next))
        return false;
    int operands = chain->operand_count;
    for (int i = 0; i < next->access_count && operands <= MAX_FUSED_OPERANDS; i++)
        operands += find_operand(chain, next->accesses[i]) == chain->operand_count;
    members.accesses = chain->summary;
    members.flags |= chain->members[chain->member_count - 1]->flags & HYC_LISTS;
    members.access_count = chain->operand_count;
    return operands <= MAX_FUSED_OPERANDS && hyc_obstacle(&members, next) == HYC_NO_OBSTACLE;
}

static void join(draft *chain, const hyc_routine *routine) {
    const hyc_routine *original = routine->original ? routine->original : routine;
    const bool searches = chain->member_count > 0 || !needs_own_operands(routine);
    for (int i = 0; i < routine->access_count; i++) {
        hyc_access access = routine->accesses[i];
        int k = chain->served_by[chain->member_count][i] =
            searches ? find_operand(chain, access) : i;
        if (k == chain->operand_count) {
            chain->named[k] = original->accesses[i];
            chain->operands[chain->operand_count++] = chain->summary[k] = access;
            chain->uses[k] = 0;
        }
        if (hyc_writes(access.mode))
            chain->summary[k] = access;
        chain->uses[k]++;
    }
    chain->members[chain->member_count++] = routine;
}

/* Whether the chain has an element that the routine has too, so that fusing them spares its load.
 */
static bool shares_element(const draft *chain, const hyc_routine *routine) {
    for (int i = 0; i < routine->access_count; i++)
        if (routine->accesses[i].view == HYC_ELEMENT &&
            find_operand(chain, routine->accesses[i]) < chain->operand_count)
            return true;
    return false;
}

/* Makes the chain of the steps from `first` on, up to `limit` at most, and gives their end. */
static int grow(const analysis *a, draft *chain, int first, int limit) {
    int end = first;
    chain->member_count = chain->operand_count = 0;
    do
        join(chain, body_run_by(a, end++));
    while (end < limit && may_join(chain, body_run_by(a, end)));
    return end;
}

/* A chain is as long as can be, but leaves its last member to the next chain if only there it
 * shares an element. */
static int draft_chain(const analysis *a, draft *chain, int first) {
    const int end = grow(a, chain, first, a->step_count), last = end - 1;
    if (last == first || !body_run_by(a, end))
        return end;
    grow(a, chain, last, end);
    if (may_join(chain, body_run_by(a, end)) && shares_element(chain, body_run_by(a, end))) {
        grow(a, chain, first, last);
        if (!shares_element(chain, body_run_by(a, last)))
            return last;
    }
    return grow(a, chain, first, end);
}

/* The elements that nothing outside one run of the chain can read, or null if there are none. */
static const bool *find_register_only(analysis *a, const draft *chain, const int *uses,
                                      bool in_loop) {
    bool *register_only = ARENA_NEW(a->arena, bool, chain->operand_count), any = false;
    for (int k = 0; k < chain->operand_count && chain->member_count > 1; k++) {
        hyc_access operand = chain->operands[k];
        hyc_role role = a->buffers[operand.buffer].role;
        register_only[k] = operand.view == HYC_ELEMENT && hyc_writes(chain->summary[k].mode) &&
                           !chain->summary[k].scans && (role == HYC_SCRATCH || role == HYC_INPUT) &&
                           chain->uses[k] == uses[operand.buffer] &&
                           (!in_loop || operand.mode == HYC_WRITE);
        any |= register_only[k];
    }
    return any ? register_only : nullptr;
}

/* Chains in the making, with what tells equal ones apart. */
typedef struct chain_list {
    hyc_chain *tables;
    model_chain *members;
    int count;
    lookup_table known;
} chain_list;

static int original_of(const analysis *a, const hyc_routine *routine) {
    return (int)((routine->original ? routine->original : routine) - a->routines);
}

static model_chain map_members(analysis *a, const draft *chain, int code) {
    model_chain members = {.code = code};
    for (int m = 0; m < chain->member_count; m++) {
        members.routines[m] = original_of(a, chain->members[m]);
        members.operands[m] = hyc_duplicate(a->arena, chain->served_by[m],
                                            chain->members[m]->access_count * sizeof(int));
    }
    return members;
}

static void add_chain(analysis *a, chain_list *list, hyc_chain table, model_chain members) {
    int count = list->count;
    table.operands =
        hyc_duplicate(a->arena, table.operands, table.operand_count * sizeof *table.operands);
    *ARENA_APPEND(a->arena, list->tables, count) = table;
    *ARENA_APPEND(a->arena, list->members, list->count) = members;
}

/* Code depends on the routines, on which accesses share an operand, and on what goes unstored. */
static int find_code(analysis *a, chain_list *codes, const draft *chain, hyc_chain table) {
    int key[HYC_MAX_MEMBERS * (HYC_MAX_ACCESSES + 1) + HYC_MAX_ACCESSES], length = 0;
    for (int m = 0; m < chain->member_count; m++) {
        key[length++] = original_of(a, chain->members[m]);
        for (int i = 0; i < chain->members[m]->access_count; i++)
            key[length++] = chain->served_by[m][i];
    }
    for (int k = 0; table.register_only && k < chain->operand_count; k++)
        key[length++] = -1 - table.register_only[k];
    const int number =
        table_intern(a->arena, &codes->known, key, length * sizeof *key, codes->count);
    table.operands = chain->named;
    if (number == codes->count)
        add_chain(a, codes, table, map_members(a, chain, number));
    return number;
}

/* Whether its steps can use their code's own table. */
static bool is_as_named(const draft *chain) {
    for (int m = 0; m < chain->member_count; m++)
        if (chain->members[m]->original)
            return false;
    return true;
}

/* Gives the number among the codes, or for a chain with arguments, its complement among `bound`. */
static int place_chain(analysis *a, chain_list *codes, chain_list *bound, const draft *chain,
                       const bool *register_only) {
    const hyc_chain table = {chain->operands, chain->operand_count, chain->member_count,
                             .register_only = register_only};
    const int code = find_code(a, codes, chain, table);
    if (is_as_named(chain))
        return code;
    const int number = table_intern(a->arena, &bound->known, chain->members,
                                    chain->member_count * sizeof *chain->members, bound->count);
    if (number == bound->count)
        add_chain(a, bound, table, map_members(a, chain, code));
    return ~number;
}

/* Whether a member without a loop reads an element. Fused, that overlaps the others' arithmetic. */
static bool has_light_reader(const analysis *a, const hyc_chain *table,
                             const model_chain *members) {
    for (int m = 0; m < table->member_count; m++) {
        const hyc_routine *routine = &a->routines[members->routines[m]];
        for (int k = 0; k < routine->access_count && !(routine->flags & HYC_HEAVY); k++)
            if (routine->accesses[k].view == HYC_ELEMENT && hyc_reads(routine->accesses[k].mode))
                return true;
    }
    return false;
}

/* A body with a loop is slow to compile, and gains little from sharing a loop while its data is in
 * the cache anyway. So the CPU compiles one at most twice, and one that runs in lockstep is always
 * by itself. */
static void choose_fused_loops(analysis *a, chain_list *all, int codes) {
    int *chains_of = ARENA_NEW(a->arena, int, a->spec->routine_count);
    for (int c = 0; c < codes; c++)
        for (int m = 0; m < all->tables[c].member_count; m++)
            chains_of[all->members[c].routines[m]]++;
    for (int c = 0; c < all->count; c++) {
        const hyc_chain *table = &all->tables[c];
        model_chain *members = &all->members[c];
        const int most_copies = has_light_reader(a, table, members) ? 2 : 1;
        members->fused_on_cpu = table->member_count > 1;
        for (int m = 0; m < table->member_count; m++) {
            const int routine = members->routines[m];
            if (a->routine_details[routine].lockstep ||
                (a->routines[routine].flags & HYC_HEAVY && chains_of[routine] > most_copies &&
                 !table->register_only))
                members->fused_on_cpu = false;
        }
    }
}

void form_chains(analysis *a) {
    const int *uses = count_buffer_uses(a);
    int *chain_of = ARENA_NEW(a->arena, int, a->step_count);
    chain_list all = {}, bound = {};
    draft *chain = ARENA_NEW(a->arena, draft, 1);
    for (int first = 0, end; first < a->step_count; first = end) {
        end = first + 1;
        if (!body_run_by(a, first))
            continue;
        end = draft_chain(a, chain, first);
        const int number =
            place_chain(a, &all, &bound, chain,
                        find_register_only(a, chain, uses, a->step_loops[first] != NOT_FOUND));
        for (int i = first; i < end; i++) {
            chain_of[i] = number;
            a->steps[i].member = i - first;
        }
    }
    const int codes = a->model->chain_count = all.count;
    for (int k = 0; k < bound.count; k++)
        add_chain(a, &all, bound.tables[k], bound.members[k]);
    choose_fused_loops(a, &all, codes);
    for (int i = 0; i < a->step_count; i++)
        if (body_run_by(a, i))
            a->steps[i].chain = &all.tables[chain_of[i] < 0 ? codes + ~chain_of[i] : chain_of[i]];
    a->model->chains = a->chains = all.tables;
    a->model->chain_members = all.members;
    a->model->bound_chain_count = bound.count;
}

static bool fits_loop_kernel(const analysis *a, const hyc_step *step) {
    const hyc_routine *routine = routine_run_by(a, step);
    for (int i = 0; i < routine->access_count; i++) {
        const hyc_access *access = &routine->accesses[i];
        if ((hyc_reduces(access->mode) && access->view != HYC_SINGLE) || access->keep ||
            access->cleared)
            return false;
    }
    /* A team rounds each term, so its sum would depend on which kernel proved faster. */
    const model_team *team = a->routine_details[step->target].team;
    if (team && team->has_real_sum)
        return false;
    /* The kernel has one set of sizes for all its steps. */
    return routine->flags & HYC_GPU_BODY &&
           !(routine->flags & (HYC_NEST | HYC_LISTS | HYC_SCANS)) && !routine->replacement_count;
}

/* The end of a loop in which the loop kernel can run every step outside an %if; else 0. */
static int end_of_kernel_loop(const analysis *a, int repeat) {
    int depth = 0, branch = 0; /* the depth inside the outermost %if */
    for (int s = repeat;; s++) {
        const hyc_step *step = &a->steps[s];
        if (step->kind == HYC_RUN && !branch && !fits_loop_kernel(a, step))
            return 0;
        depth += step->kind == HYC_REPEAT || step->kind == HYC_IF;
        if (step->kind == HYC_IF && !branch)
            branch = depth;
        if (step->kind == HYC_END && --depth == 0)
            return s;
        if (depth < branch)
            branch = 0;
    }
}

void number_loop_cases(analysis *a) {
    int *count = &a->model->loop_case_count;
    for (int loop = 0; loop < a->step_count; loop++) {
        const int end = a->steps[loop].kind == HYC_REPEAT ? end_of_kernel_loop(a, loop) : 0;
        for (int first = loop + 1; first < end; first++) {
            const hyc_chain *chain = a->steps[first].chain;
            if (!chain || a->steps[first].member > 0)
                continue;
            hyc_chain *code = &a->chains[a->model->chain_members[chain - a->chains].code];
            bool fits = true;
            for (int k = 0; k < chain->member_count; k++)
                fits &= fits_loop_kernel(a, &a->steps[first + k]);
            if (fits && !code->loop_case && *count < MAX_LOOP_CASES)
                code->loop_case = ++*count;
            if (fits)
                a->chains[chain - a->chains].loop_case = code->loop_case;
        }
    }
}
