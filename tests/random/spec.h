/* A random spec. The writer prints it for hycuda; the tests invent it again from its seed, and so
 * know its meaning without trusting anything that hycuda made. */
#ifndef TESTS_RANDOM_SPEC_H
#define TESTS_RANDOM_SPEC_H

#include "tests/random/arithmetic.h"

#include <stdbool.h>

enum { MAX_BUFFERS = 64, MAX_ROUTINES = 48, MAX_STEPS = 160, MAX_ACCESSES = 6, MAX_RANK = 4 };
enum { MAX_ELEMENTS = 7, MAX_ROUNDS = 4 };

/* What a spec is mostly made of. Each family has FAMILY_SEEDS seeds, in this order. */
typedef enum family { GENERAL, STENCILS, NESTS, RANKS, LISTS } family;
enum { FAMILY_SEEDS = 10000 };

/* The members of every spec's parameters. */
#define PARAMETERS                                                                                 \
    uint64_t salt;                                                                                 \
    int width;                                                                                     \
    int many;                                                                                      \
    unsigned char few;                                                                             \
    size_t some;

typedef struct parameters {
    PARAMETERS
} parameters;

/* What the plain %cpu routines have seen: all in the order that they ran, and each by itself. */
typedef struct journal {
    uint64_t all, each[MAX_ROUTINES];
} journal;

/* All that a call's sizes depend on. */
typedef struct sizes {
    int64_t n, m;
    parameters params;
    int64_t live; /* the count that the routine at hand reads */
} sizes;

/* X(name, expression), which hycuda reads in the spec and the C compiler in value_of. */
#define MID_EXPRESSION ((n + 1) / 2)
// clang-format off
#define EXTENTS(X) \
    X(ONE, 1) X(THREE, 3) X(CONSTANT, BINS) X(N, n) X(M, m) X(MID, mid) X(WIDTH, width) \
    X(LONGER, n + 1) X(MIXED, n % 5 + (m + 2) * 2 - 3) X(LARGE, m * m * 200) X(SPANNED, SPAN) \
    X(MANY, many) X(FEW, few) X(SOME, some) X(SOME_MORE, some / 2 + 1) \
    X(ROOM, 2 * n + 3) X(COUNTER, 1) X(LIVE, live)
// clang-format on

#define EXTENT_NAME(name, expression) name,
typedef enum extent { EXTENTS(EXTENT_NAME) } extent;

/* X(expression), for %if and %break; t is the innermost named round. */
// clang-format off
#define ORDER_TESTS(X) \
    X(few) X(n > 20) X(many % 2 == 0) X(min(n, m) <= some) X(width << 1 != max(few, 2)) X(n >> 2 >= m)
#define ROUND_TESTS(X) X(t) X(t % 3 == 0) X(t >= few) X(t + 1 < some) X(2 * t > n) X(t != 1)

/* X(expression) of an index i and its extent n. A stencil's tests for the border are folded away
 * in the interior, so some of these only look like one. */
#define INDEX_TESTS(X) \
    X(i > 0) X(i < n - 1) X(i == 0) X(i == n - 1) X(i != 0) X(i >= 2) X(i + 1 < n) X(0 < i) \
    X(n - 2 > i) X(i <= n - 3) X(i == 1) X(i - 1 >= 0) X(i == n - 2) X(i < 9) X(i >= n) \
    X(i > 0 + 4) X(5 - i > 0) X(i < n - 1 - 4) X(i < n - 1 * 6) X(i < n / 2) X(i % 4 == 0) \
    X(2 * i < n - 1) X(i > 1 << 3) X(n - i > 1) X(i + i == n - 1) X(i < n % 32 - 1)
// clang-format on

#define COUNT_TEST(expression) +1 /* NOLINT(bugprone-macro-parentheses) */
enum {
    ORDER_TEST_COUNT = 0 ORDER_TESTS(COUNT_TEST),
    ROUND_TEST_COUNT = 0 ROUND_TESTS(COUNT_TEST),
    INDEX_TEST_COUNT = 0 INDEX_TESTS(COUNT_TEST)
};

#define TYPE_NAME(tag, type, least, greatest) TYPE_##tag,
typedef enum type { ELEMENT_TYPES(TYPE_NAME) TYPE_COUNT } type;

typedef struct shape {
    int rank;
    extent extents[MAX_RANK];
} shape;

typedef enum role { SCRATCH, INPUT, OUTPUT, INOUT, STATE } role;

typedef struct buffer {
    enum role role;
    enum type type;
    struct shape shape;
    int odds; /* not 0 for a flag, whose values are tossed */
    uint64_t rare, usual;
    int count; /* not 0 for a list, which has the extent ROOM: the buffer that counts it */
    int lists; /* not 0 for a count, which has the extent COUNTER: so many lists follow it */
} buffer;

typedef enum mode { READ, WRITE, UPDATE, SUM, MIN, MAX } mode;
typedef enum view { ELEMENT, ROW, SINGLE, WHOLE } view;

typedef struct use {
    int buffer;
    enum mode mode;
    enum view view;
    bool scatters; /* an update of the whole array by hyc_atomic_add */
    bool keeps;
    bool scans, appends;
    int arg_of; /* from 1: the use that this one is the arg of */
    int halo;   /* the rows on each side of its slice that an %over routine reads */
} use;

/* What a subscript or a bound is made from. Indices are numbered from 0, and come first. */
enum { ROUND = MAX_RANK, HASH, LAST, LITERAL };

/* (scale * variable + offset) / divisor. HASH is a place along the extent that the data choose, and
 * LAST is the last one. */
typedef struct subscript {
    int variable, scale, offset, divisor;
} subscript;

typedef struct element {
    subscript at[MAX_RANK];
} element;

/* What a read outside its buffer does: it fails the call, is left out, or follows a rule. */
typedef enum edge { FAILS, GUARDED, CLAMP, WRAP, MIRROR, ZERO } edge;

/* How the loops of a window are written. The last two stop at params.few, and promise a `halo`. */
typedef enum window { CENTRED, FROM_ZERO, LITERAL_HALO, VARIABLE_HALO } window;

/* The elements that a SUBSCRIPTED routine touches for one use. */
typedef struct pattern {
    element elements[MAX_ELEMENTS];
    int count;
    int radii[MAX_RANK]; /* of a window round each element, which the body reads in loops */
    enum window window;
    enum edge edge;
    bool bare; /* the buffer's name alone stands for its first element */
} pattern;

/* variable + offset, or that element of a buffer of starts. An end is cut to the loop's extent, and
 * a LITERAL one counts from that. */
typedef struct bound {
    int variable, offset;
    bool is_listed;
} bound;

typedef struct range {
    bound first, end;
    int list;   /* the buffer of starts */
    int margin; /* the body reads nothing this close to either end of the extent */
    int test;   /* from 1, in INDEX_TESTS: it changes the hash */
} range;

/* One on its place holds at every index. One on its data fails in about one call of RARITY, and so
 * would also fail if the body were run on made-up values. */
typedef enum assertion { NO_ASSERTION, ON_PLACE, ON_DATA } assertion;
enum { RARITY = 6 };

/* A routine that sets a face of the grid has no hash, only assignments. Its first pattern has each
 * one's target and then its source, which is in the buffer of its last use. */
typedef enum face { NO_FACE, COPIES, TRANSFORMS } face;

/* A BODY reaches its buffers by name and by pointer, and has the meaning in job.h. A SUBSCRIPTED
 * one has ranges and patterns, and the meaning in subscripted.h. */
typedef enum form { PLAIN, OVER, BODY, SUBSCRIPTED, SORT } form;

typedef struct routine {
    enum form form;
    shape loop; /* for PLAIN, no indices */
    use uses[MAX_ACCESSES];
    int use_count;
    bool cpu_only, replay, cpu_stub, gpu_stub;
    bool skips;         /* returns early from some indices */
    bool spec_says_gpu; /* in %policy */

    int count;   /* unless 0, the buffer that LIVE stands for */
    int percent; /* of the indices, that append */
    bool ragged; /* of a row of THREE, only the first (i0 % 4) run */
    bool unordered;

    /* The rest is for SUBSCRIPTED. */
    range ranges[MAX_RANK];
    pattern patterns[MAX_ACCESSES]; /* by use */
    int round;                      /* from 1: the named round that it sees */
    type blend;                     /* if a real type, the one in which it sums the reals */
    enum assertion assertion;
    enum face face;
    uint64_t spelling; /* seeds the writer's choices among equivalent texts */
} routine;

typedef enum step_kind { RUN, SWAP, REPEAT, BREAK, IF } step_kind;

typedef struct step {
    step_kind kind;
    int target, other; /* a routine, two buffers, an extent or a flag */
    bool negate;
    bool on_expression; /* the target is in ORDER_TESTS, or with a round in ROUND_TESTS */
    int round;          /* from 1: the one that a %repeat names, or that a test uses */
    bound first;        /* of a named round; ROUND is the one that is named next further out */
    int middle, end;    /* the steps inside end at `end`; an %else part starts at `middle` */
} step;

typedef struct spec {
    int seed;
    buffer buffers[MAX_BUFFERS];
    routine routines[MAX_ROUTINES];
    step steps[MAX_STEPS];
    int buffer_count, routine_count, step_count;
} spec;

void invent_spec(spec *spec, int seed);

int64_t value_of(extent extent, const sizes *sizes);
int64_t length_of(const shape *shape, const sizes *sizes);
size_t element_bytes(type type);
size_t bytes_of(const buffer *buffer, const sizes *sizes);

/* The most items that a count can stand for. */
int64_t room_for(const buffer *count, const sizes *sizes);

/* A list has its count's length there. */
const shape *shape_in_body(const buffer *buffer);

/* What a buffer's name means in a routine, unless it is marked `whole`. */
view natural_view(const routine *routine, const shape *shape);

/* How many indices a routine works on. A plain one has as many as its longest buffer. */
int64_t index_count(const spec *spec, const routine *routine, const sizes *sizes);

/* How many elements a pattern has, with all of its windows. */
int element_count(const pattern *pattern);

static inline family family_of(const spec *spec) {
    return (family)(spec->seed / FAMILY_SEEDS);
}

static inline bool is_real(type type) {
    return type == TYPE_real32 || type == TYPE_real64;
}

static inline bool is_single(const shape *shape) {
    return shape->rank == 1 && shape->extents[0] == ONE;
}

static inline bool is_callers(role role) {
    return role == INPUT || role == OUTPUT || role == INOUT;
}

#endif
