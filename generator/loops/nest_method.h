/* How the CPU runs a nest: the order of its loops, or else tiles, and how terms reach their cells.
 */
#ifndef GENERATOR_LOOPS_NEST_METHOD_H
#define GENERATOR_LOOPS_NEST_METHOD_H

#include "generator/model.h"

typedef struct nest_method {
    const model_nest *nest;
    int depth;                  /* one loop for each index */
    int order[HYC_MAX_INDICES]; /* the loops' indices, outermost first */
    unsigned fixed;             /* bit k: index k's range is known before the loops start */
    bool simd;                  /* the innermost loop is likely to vectorise */
    bool gathers;               /* it is not, but may be where gathers are fast */
    bool strided;               /* each of its points has a cache line of its own */
    bool tiled;                 /* the order is then [batch,] [row,] column, reduced */
    bool has_rows;
    /* With either of these the order is the other kept indices, the column, and the reduced ones.
     * A strip has neighbouring cells side by side in vectors, and the reduced loops around them. It
     * is used if the cells are more than the values of the last reduced index. */
    bool strips;
    int unrolled;  /* so many last loops are short, and run within one point of the others */
    bool in_gangs; /* the innermost loop's points take the body's own loop in lockstep */
    bool bundled;  /* the innermost loop takes several rounds of the next, which it reduces along */
} nest_method;

nest_method choose_nest_method(const model *m, int routine);

/* How many of the loops must have begun for this element to be known. */
int loops_around(const nest_method *method, const model_element *element);

/* Whether the loops may come to a cell of this access more than once. */
bool revisits_cells(const nest_method *method, const hyc_routine *routine, int access);

/* Bit k: points that differ in index k reduce into different cells of this access. */
unsigned owners_of_cells(const model *m, int routine, int access);

/* The index of the element's last subscript that has one, or -1. */
int fastest_index(const model *m, int routine, const model_element *element);

#endif
