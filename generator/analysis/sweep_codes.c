/* Finds the sweeps that differ only in their buffers, and so can share their code. */
#include "generator/analysis/stencils.h"

typedef struct key {
    analysis *a;
    int *numbers;
    int count;
} key;

static void add_numbers(key *k, const int *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        *ARENA_APPEND(k->a->arena, k->numbers, k->count) = numbers[i];
}

#define ADD(k, ...) add_numbers(k, (int[]){__VA_ARGS__}, COUNT_OF(((int[]){__VA_ARGS__})))

static void add_type(key *k, int buffer) {
    for (const char *letter = k->a->buffer_details[buffer].type_name; *letter; letter++)
        ADD(k, *letter);
    ADD(k, 0);
}

static void add_level(key *k, const model_level *level) {
    const int accesses = k->a->routines[level->stencil->routine].access_count;
    ADD(k, level->stencil->routine);
    add_numbers(k, level->reads, accesses);
    add_numbers(k, level->writes, accesses);
    add_numbers(k, level->operands, accesses);
}

int find_sweep_code(analysis *a, const model_sweep *sweep, lookup_table *known) {
    const hyc_sweep *table = sweep->table;
    const hyc_step *first = &a->steps[sweep->loop];
    bool sees_round = false;
    for (int i = 0; i < sweep->level_count; i++)
        sees_round |= sweep->levels[i].stencil->source->body_round_count > 0;
    key k = {.a = a};
    ADD(&k, table->repeats, sees_round && first->names_round ? first->round : -1,
        table->first_array, table->first_output, table->first_total, table->operand_count,
        sweep->level_count, sweep->field_count);
    for (int i = 0; i < table->operand_count; i++)
        add_type(&k, table->operands[i].buffer);
    for (int i = 0; i < sweep->level_count; i++)
        add_level(&k, &sweep->levels[i]);
    for (int i = 0; i < sweep->field_count; i++)
        ADD(&k, sweep->fields[i].level, sweep->fields[i].used);
    add_numbers(&k, sweep->outputs, sweep->output_count);
    return table_intern(a->arena, known, k.numbers, k.count * sizeof *k.numbers, sweep->number);
}
