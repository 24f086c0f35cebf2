/* What the inventors of the families share. A spec is made up step by step, and buffers and
 * routines are added as its order needs them. */
#ifndef TESTS_RANDOM_INVENTOR_H
#define TESTS_RANDOM_INVENTOR_H

#include "tests/random/dice.h"
#include "tests/random/spec.h"

typedef uint64_t buffer_set;

typedef struct inventor {
    spec *spec;
    dice *dice;
    shape main;               /* most arrays have this shape, so that most routines can fuse */
    buffer_set readable;      /* holds an input or state, or may have been written by now */
    buffer_set unread;        /* nothing has read its latest contents */
    buffer_set listed;        /* lists and counts, which only invent_lists uses */
    int loops, depth, rounds; /* round the next step; `rounds` counts the loops that name theirs */
    int ranks;                /* the scans, sorts and args so far, which come in turn */
} inventor;

void invent_stencils(inventor *self);
void invent_nests(inventor *self);
void invent_ranks(inventor *self);
void invent_lists(inventor *self);

static const shape single = {1, {ONE}};

static inline buffer_set only(int buffer) {
    return (buffer_set)1 << buffer;
}

static inline subscript plain_subscript(int variable, int offset) {
    return (subscript){variable, .scale = 1, .offset = offset, .divisor = 1};
}

/* The element whose subscripts are the loop's indices, in order. */
static inline element own_element() {
    element own;
    for (int axis = 0; axis < MAX_RANK; axis++)
        own.at[axis] = plain_subscript(axis, 0);
    return own;
}

static inline element only_element() {
    return (element){{plain_subscript(LITERAL, 0)}};
}

/* Buffers. */

bool same_shape(const shape *a, const shape *b);
role any_role(inventor *self, mode mode);
type any_type(inventor *self, mode mode);
int any_of(inventor *self, buffer_set set);
int add_buffer(inventor *self, role role, type type, shape shape);
int find_buffer(inventor *self, const routine *routine, shape shape, mode mode);
int twin_of(inventor *self, int b);

/* Buffers 0 and 1, which give n and m their values. The first has this type. */
void add_first_buffers(inventor *self, type type);

/* Routines. */

routine *add_routine(inventor *self, form form, shape loop);
void add_use(inventor *self, routine *routine, int b, mode mode, bool whole);

/* It starts with ranges that cover the loop's extents. */
routine *add_subscripted(inventor *self, shape loop);

/* These add a use of one element to such a routine. `keeps` is a percentage. */
pattern *add_pattern(inventor *self, routine *routine, int b, mode mode, element element);
void add_reduction(inventor *self, routine *routine, shape shape, element element, int keeps);

/* Reads a buffer of any shape through any subscripts, with a rule for what falls outside it. */
void add_loose_read(inventor *self, routine *routine, int b);

static inline edge any_edge(inventor *self) {
    return ONE_OF(self->dice, CLAMP, CLAMP, WRAP, WRAP, MIRROR, ZERO, GUARDED);
}

/* Steps. */

step *add_step(inventor *self, step_kind kind, int target);
void add_run(inventor *self, const routine *routine);
void add_swap(inventor *self, int first, int second);
step *add_test(inventor *self, step_kind kind, int odds, int stubs);
step *add_expression_test(inventor *self, step_kind kind);
void add_branches(inventor *self, step *test, void (*add_steps)(inventor *, int));
step *open_loop(inventor *self, extent count, bool named);
void close_loop(inventor *self, step *loop);
void any_swap(inventor *self);
void any_steps(inventor *self, int count);
void chain(inventor *self, int length);

#endif
