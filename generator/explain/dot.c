/* The forecast as a graph: a node for each function, an edge for each buffer that it reads.
 * Labels are C identifiers and integer expressions, so none needs escaping. */
#include "generator/explain/forecast.h"

/* Nodes are named for their first step. */
enum { NO_NODE = -2, CALL = -1 };

typedef struct graph {
    const forecast *f;
    FILE *out;
    int *node_of; /* by step */
    int *writer;  /* by buffer: the node */
    int *drawn;   /* by buffer: the last node that got its edge */
} graph;

static void draw_runs(const graph *g, const hyc_plan *plan) {
    for (const hyc_op *op = plan->ops; op < plan->ops + plan->op_count; op++) {
        if (op->kind != HYC_OP_RUN)
            continue;
        bool gpu = op->run.side == HYC_GPU_SIDE;
        for (int s = op->step; s <= last_step_of(op); s++)
            g->node_of[s] = op->step;
        fprintf(g->out, "    %d [label=\"%s\\n%s%s\", fillcolor=\"%s\"]\n", op->step,
                steps_text(g->f, op->step, last_step_of(op)), gpu ? "GPU" : "CPU",
                describe_pass(g->f, op->step) ? describe_pass(g->f, op->step)
                : op->run.steps > 1           ? ", fused"
                                              : "",
                gpu ? "#c7e9b4" : "#c6dbef");
    }
}

static void draw_nodes(const graph *g) {
    const forecast *f = g->f;
    const hyc_flow *flow = &f->flow;
    fprintf(g->out, "    %d [label=\"call\", shape=oval]\n", CALL);
    for (int b = 0; b < flow->block_count; b++) {
        if (f->plans[b])
            draw_runs(g, f->plans[b]);
        int s = flow->blocks[b].end;
        g->node_of[s] = s;
        if (s == f->algorithm.step_count) {
            fprintf(g->out, "    %d [label=\"return\", shape=oval]\n", s);
            break;
        }
        hyc_step_kind kind = f->algorithm.steps[s].kind;
        if (kind == HYC_BREAK || kind == HYC_IF)
            fprintf(g->out, "    %d [label=\"%s\", shape=hexagon]\n", s, steps_text(f, s, s));
        if (kind == HYC_ELSE || kind == HYC_END)
            fputs("    }\n", g->out);
        if (kind == HYC_REPEAT || kind == HYC_IF || kind == HYC_ELSE)
            fprintf(g->out, "    subgraph cluster_%d { label=\"%s\"\n", s, steps_text(f, s, s));
    }
}

static void draw_edge(const graph *g, int buffer, int node, const hyc_crossing *crossing) {
    if (g->writer[buffer] == NO_NODE || g->writer[buffer] == node || g->drawn[buffer] == node)
        return;
    g->drawn[buffer] = node;
    fprintf(g->out, "    %d -> %d [label=\" %s", g->writer[buffer], node,
            g->f->algorithm.buffers[buffer].name);
    if (crossing)
        fprintf(g->out, "\\n %zu bytes to the %s\", color=\"#cb181d\", penwidth=2]\n",
                g->f->cache.inputs.bytes[buffer], crossing->to == HYC_GPU_SIDE ? "GPU" : "CPU");
    else
        fputs("\"]\n", g->out);
}

static void draw_edges(const graph *g, const hyc_plan *plan) {
    const hyc_algorithm *a = &g->f->algorithm;
    const hyc_block *block = plan->block;
    /* By step of the block: a list of the crossings that are for it. */
    struct arrival {
        const hyc_crossing *crossing;
        int buffer;
        struct arrival *next;
    } **arrivals = ARENA_NEW(g->f->arena, struct arrival *, block->end - block->first + 1);
    for (const hyc_crossing *c = plan->crossings; c < plan->crossings + plan->crossing_count; c++) {
        struct arrival *added = ARENA_NEW(g->f->arena, struct arrival, 1);
        struct arrival **list = &arrivals[reader_of(g->f, plan, c, &added->buffer) - block->first];
        added->crossing = c;
        added->next = *list;
        *list = added;
    }
    for (int s = block->first; s <= block->end; s++) {
        for (const struct arrival *each = arrivals[s - block->first]; each; each = each->next)
            draw_edge(g, each->buffer, g->node_of[s], each->crossing);
        if (s == a->step_count)
            break;
        const hyc_step *step = &a->steps[s];
        if (hyc_tests_flag(step))
            draw_edge(g, step->target, s, nullptr);
        if (step->one_way) {
            g->writer[step->target] = g->writer[step->other];
        } else if (step->kind == HYC_SWAP) {
            int writer = g->writer[step->target];
            g->writer[step->target] = g->writer[step->other];
            g->writer[step->other] = writer;
        }
        for (int k = 0; step->kind == HYC_RUN && k < hyc_routine_of(a, step)->access_count; k++) {
            const hyc_access *access = &hyc_routine_of(a, step)->accesses[k];
            if (hyc_needs_contents(access))
                draw_edge(g, access->buffer, g->node_of[s], nullptr);
            if (hyc_writes(access->mode))
                g->writer[access->buffer] = g->node_of[s];
        }
    }
}

void print_dot(const forecast *f, FILE *out) {
    const hyc_algorithm *a = &f->algorithm;
    graph g = {f, out, ARENA_NEW(f->arena, int, a->step_count + 1),
               ARENA_NEW(f->arena, int, a->buffer_count),
               ARENA_NEW(f->arena, int, a->buffer_count)};
    for (int b = 0; b < a->buffer_count; b++) {
        hyc_role role = a->buffers[b].role;
        g.writer[b] = role == HYC_SCRATCH || role == HYC_OUTPUT ? NO_NODE : CALL;
        g.drawn[b] = NO_NODE;
    }
    fprintf(out,
            "digraph \"%s\" {\n    graph [fontname=Helvetica, labeljust=l]\n"
            "    node [shape=box, style=filled, fillcolor=white, fontname=Helvetica]\n"
            "    edge [fontname=Helvetica, fontsize=11]\n",
            a->name);
    draw_nodes(&g);
    for (int b = 0; b < f->flow.block_count; b++)
        if (f->plans[b])
            draw_edges(&g, f->plans[b]);
    for (int b = 0; b < a->buffer_count; b++)
        if (hyc_is_result(a->buffers[b].role))
            draw_edge(&g, b, a->step_count, nullptr);
    fputs("}\n", out);
}
