/* A body that a team of the GPU's lanes can run for each index. <hycuda/loops/team.cuh> says how.
 * Places are those of the body's tokens. */
#ifndef GENERATOR_TEAM_MODEL_H
#define GENERATOR_TEAM_MODEL_H

#include "generator/model.h"

typedef enum carried_kind {
    CARRIED_SUM,
    CARRIED_MIN, /* these two propagate NaN */
    CARRIED_MAX,
    CARRIED_FMIN,
    CARRIED_FMAX,
    CARRIED_CELL, /* the round's own element of a row */
    CARRIED_READ  /* an element that it only reads */
} carried_kind;

/* Something from outside a shared loop that its rounds change, or load ahead. */
typedef struct model_carried {
    carried_kind kind;
    int place;        /* of its name, where it is first assigned or read */
    const char *type; /* of a buffer's elements */
} model_carried;

/* `for (type counter = lower; counter < upper; counter++)`, whose statement is [first, end). */
typedef struct model_shared_loop {
    int keyword, test, step, first, end;
    model_carried *carried;
    int carried_count;
    bool is_sized;   /* its bounds are made of sizes and indices */
    bool is_strided; /* it runs along a row, and neighbouring indices have different rows */
    bool is_checked, may_guess; /* it has checks; a doubt may take their place */
} model_shared_loop;

typedef struct model_team {
    model_shared_loop *loops;
    int *stores; /* the names of rows that are assigned outside those */
    int loop_count, store_count;
    bool *is_filled; /* by access: a row that a loop assigns before anything could read it */
    bool has_real_sum;
} model_team;

#endif
