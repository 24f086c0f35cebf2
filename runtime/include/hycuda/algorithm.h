/* The tables that describe an algorithm, and the untyped calls behind the generated API.
 * Generated code is the only intended user; it may change with HYC_TABLES. */
#ifndef HYCUDA_ALGORITHM_H
#define HYCUDA_ALGORITHM_H

#include <hycuda/hycuda.h>
#include <hycuda/kit/report_slot.h>

/* The version of this interface. Generated code checks it, and the linker checks hyc_create's. */
#define HYC_TABLES 2
#define hyc_create hyc_create_tables_2

#ifdef __cplusplus
extern "C" {
#endif

enum {
    HYC_MAX_RANK = 8,       /* extents of a buffer */
    HYC_MAX_DEPTH = 64,     /* constructs of the order within each other */
    HYC_MAX_ROUNDS = 64,    /* names of rounds */
    HYC_MAX_INDICES = 4,    /* indices of a %for */
    HYC_MAX_GRID_RANK = 3,  /* indices of a stencil */
    HYC_MAX_ACCESSES = 256, /* buffers of a routine, and operands of a chain */
    HYC_MAX_MEMBERS = 32    /* routines of a chain */
};

/* What the runtime needs to know of an element type, beside its size. */
typedef enum hyc_kind {
    HYC_OPAQUE,
    HYC_SIGNED,
    HYC_UNSIGNED,
    HYC_FLOATING,
    /* float and double */ HYC_COMPLEX,
    /* of either */ HYC_HALF,
    HYC_BFLOAT16
} hyc_kind;

typedef struct hyc_type {
    size_t bytes;
    hyc_kind kind;
} hyc_type;

#ifndef HYC_NARROW_KINDS /* <hycuda/half.h> has them */
#define HYC_NARROW_KINDS
#endif

// clang-format off
#define HYC_KIND_AT(pointer) _Generic((pointer), \
    char *: (char)-1 < 0 ? HYC_SIGNED : HYC_UNSIGNED, \
    signed char *: HYC_SIGNED, short *: HYC_SIGNED, int *: HYC_SIGNED, \
    long *: HYC_SIGNED, long long *: HYC_SIGNED, \
    _Bool *: HYC_UNSIGNED, unsigned char *: HYC_UNSIGNED, unsigned short *: HYC_UNSIGNED, \
    unsigned *: HYC_UNSIGNED, unsigned long *: HYC_UNSIGNED, unsigned long long *: HYC_UNSIGNED, \
    float *: HYC_FLOATING, double *: HYC_FLOATING, \
    float _Complex *: HYC_COMPLEX, double _Complex *: HYC_COMPLEX, HYC_NARROW_KINDS default: HYC_OPAQUE)
#define HYC_IS_INTEGER(kind) ((kind) == HYC_SIGNED || (kind) == HYC_UNSIGNED)
#define HYC_TYPE(T) {sizeof(T), HYC_KIND_AT((T *)0)}
#define HYC_MEMBER_TYPE(T, member) {sizeof(((T *)0)->member), HYC_KIND_AT(&((T *)0)->member)}
// clang-format on

/* Every integer expression of the spec is one entry of a table of sizes, after its operands. Equal
 * expressions share an entry, so two extents are the same exactly when their numbers are. */
typedef enum hyc_size_rule {
    HYC_SIZE_GIVEN,     /* by the caller's arrays, or by written state */
    HYC_SIZE_CONSTANT,  /* `value` */
    HYC_SIZE_PARAMETER, /* the integer of `type` at `offset` in the parameters */
    HYC_SIZE_ROUND,     /* the executor sets it, in each round of a %repeat that names it */
    HYC_SIZE_COUNT,     /* of lists: size `left`, their capacity, or in a frame buffer `right` */
    HYC_SIZE_ADD,       /* sizes `left` and `right`, here and below */
    HYC_SIZE_SUBTRACT,
    HYC_SIZE_MULTIPLY,
    HYC_SIZE_DIVIDE,
    HYC_SIZE_MODULO,
    HYC_SIZE_MIN,
    HYC_SIZE_MAX,
    HYC_SIZE_SHIFT_LEFT,
    HYC_SIZE_SHIFT_RIGHT,
    HYC_SIZE_LESS, /* these two give 0 or 1 */
    HYC_SIZE_EQUAL
} hyc_size_rule;

/* What a size that varies holds while it overflows or divides by zero. Using it is an error. */
#define HYC_NO_VALUE INT64_MIN

typedef struct hyc_size {
    const char *text; /* its name, or else the expression */
    hyc_size_rule rule;
    int left, right;
    int64_t value;
    size_t offset;
    hyc_type type;
    bool varies; /* it is a round, or is made of one; no extent or routine's bound is */
} hyc_size;

typedef enum hyc_role { HYC_SCRATCH, HYC_INPUT, HYC_OUTPUT, HYC_INOUT, HYC_STATE } hyc_role;

/* A field of the Input or Output structure is laid out like this, with `rank` extents. */
typedef struct hyc_array {
    void *data;
    size_t shape[HYC_MAX_RANK];
} hyc_array;

typedef struct hyc_buffer {
    const char *name;
    hyc_role role;
    hyc_type type;
    int rank;
    int extents[HYC_MAX_RANK]; /* numbers of sizes */
    size_t field;              /* for a caller's buffer: its offset in Input or Output */
    size_t alignment;          /* of its type; 0 if that is not known */
    bool strided;              /* its field has `rank` strides after the extents */
    bool is_count;             /* of the lists whose first extent is size `counted` */
    int counted;
} hyc_buffer;

typedef enum hyc_mode { HYC_READ, HYC_WRITE, HYC_UPDATE, HYC_SUM, HYC_MIN, HYC_MAX } hyc_mode;

/* How much of a buffer one index of a routine's loop touches. */
typedef enum hyc_view {
    HYC_WHOLE,   /* any of it: all of a plain routine's buffers, and reductions into arrays */
    HYC_SINGLE,  /* %for: its only element */
    HYC_ELEMENT, /* %for: this element */
    HYC_ROW      /* %for: this row; %over: the slice */
} hyc_view;

/* So many rows: `rows` + `factor` * the magnitude of the size of that number, or else none. */
typedef struct hyc_reach {
    int64_t rows, factor;
    int size;
} hyc_reach;

/* The rows of a buffer that an access may touch where the loop's first index is i: from `before`
 * ahead of row scale * i / divisor to `after` behind it, cut to the buffer's ends. In a slice, only
 * those have memory. It leaves the operand where the view puts it: at row 0 for HYC_WHOLE, and at
 * the slice's start for HYC_ROW. Only an access that reads has one. */
typedef struct hyc_window {
    int scale, divisor; /* 0 if the view says it all */
    hyc_reach before, after;
    bool wraps; /* rows past one end are those at the other */
} hyc_window;

typedef struct hyc_access {
    int buffer;
    hyc_mode mode;
    hyc_view view;
    /* For reductions. */
    bool keep;   /* the result also folds in the buffer's old contents */
    bool stores; /* the routine stores every element of its operand, so that needs no identity */
    /* For HYC_WRITE of the whole: the runtime fills the buffer with zeros first. */
    bool cleared;
    hyc_window window;
    /* A body appends to this list, or to the lists of this count. HYC_UPDATE keeps the old items.
     */
    bool appends;
    /* A body leaves its terms in these elements, which become the sums before them. As HYC_ROW, the
     * buffer has one more, for the total. */
    bool scans;
} hyc_access;

/* Where one access, or one operand of a chain, finds its data. HYC_ELEMENT and HYC_ROW point at
 * the slice's start. The two are equal except for HYC_ELEMENT in a body, where the old values come
 * `from` one place (NULL: zeros) and the new go `to` another (NULL: nowhere). CPU functions never
 * get a NULL on a side that their accesses use. An operand that no running member uses is NULL. */
typedef struct hyc_operand {
    void *from, *to;
    bool is_only_read; /* by the members that run, if that is known */
} hyc_operand;

/* Where a CPU function puts the items for one list. It counts those that have no room too. */
typedef struct hyc_sink {
    char *items;
    int64_t count, room;
    size_t item_bytes; /* 0 for an operand that is not appended to */
    int64_t most;      /* it grows to this much room */
    bool has_grown;    /* so its items are from malloc */
} hyc_sink;

/* Makes more room if the sink grows, and says whether it has. */
bool hyc_grow_sink(hyc_sink *sink);

/* As hyc_put_flagged, for items of 4 or 8 bytes. False if it has done nothing, for lack of room or
 * of AVX-512. */
bool hyc_compress(hyc_sink *sink, const void *items, size_t bytes, const unsigned char *flags,
                  int64_t length);

/* A queue's workspace, and after it memory through which a kernel's blocks signal each other. That
 * is all zeros between kernels. */
enum { HYC_WORKSPACE_BYTES = 128 * 1024, HYC_SIGNAL_BYTES = 256 * 1024 };

/* The bytes that one thread of the GPU can load or store at once. */
enum { HYC_WIDEST_ACCESS = 16 };

/* The rounds that a %repeat has left, with the present one; and, if it names them, the number of
 * the one after the last. */
typedef struct hyc_open_loop {
    int64_t left, end;
} hyc_open_loop;

enum { HYC_LOOP_SIZES = 16, HYC_LOOP_DEPTH = 8 };

/* Where the loop kernel is. Once it has left, that is `way` from the end of `block`. */
typedef struct hyc_loop_state {
    int64_t sizes[HYC_LOOP_SIZES];
    hyc_open_loop loops[HYC_LOOP_DEPTH];
    int block, way; /* the way is -1 if a size that decides it has no value */
    bool gives_up;  /* it leaves at the end of this block */
} hyc_loop_state;

enum { HYC_MAX_SCANS = 16 }; /* of a routine */

typedef union hyc_sum {
    uint64_t bits;
    double real;
} hyc_sum;

/* How each slice of a routine that scans hands its sums to the next. */
typedef struct hyc_relay {
    hyc_sum sums[HYC_MAX_SCANS]; /* of the terms before index `reached`, unless that is 0 */
    int64_t reached;
    bool abandoned; /* a slice has failed, and may never take its turn */
} hyc_relay;

/* Words of host memory that kernels read and write while the host waits. */
typedef struct hyc_mailbox {
    uint32_t signal; /* the latest ticket */
    int exit;        /* by which a graph was left */
    int stop;        /* set by the host: loops on the GPU are to end */
    hyc_report_slot report;
    /* A report with no values says that this was to be the count with that size number. */
    int64_t bad_count;
    int bad_size;
    hyc_loop_state loop; /* as the loop kernel left it */
    hyc_relay relay;
} hyc_mailbox;

/* The start of each back end's own structure. */
typedef struct hyc_gpu {
    int number, multiprocessors;
    hyc_mailbox *mailbox;
    unsigned *failed;     /* a word of GPU memory: a body has failed an assertion in this call */
    int64_t *round_bases; /* GPU memory for graphs; see hyc_frame */
    size_t shared_limit;  /* the bytes of shared memory that a block may have */
} hyc_gpu;

/* One run of a routine or chain over indices [first, first + count) of its flattened loop.
 * A body stores its one-element reductions, even if count is 0; every other reduction finds its
 * memory at the identity and folds into it, unless its access `stores`. With `keep`, one into rows
 * finds the old contents there instead; the runtime folds those into any other afterwards. A body
 * sums a whole array of floats in one of doubles, and reduces into floats in place of 16 bits. */
typedef struct hyc_frame {
    const hyc_operand *operands;
    /* By number. A count that the routine only reads has its value, or for a body's kernel minus
     * its address; any other has the capacity. */
    const int64_t *sizes;
    const void *params;
    int64_t first, count;
    int rounds; /* that a sweep is to run */
    /* NULL, or GPU memory with a value to add to each round in `sizes`, in their order there. */
    const int64_t *round_bases;
    /* Operands whose window wraps have a copy of the last rows just before row 0, and of the first
     * ones after the last, and must be read there. Only a slice on the GPU has this. */
    bool unwrapped;

    /* The rest is for chains on the GPU. */
    uint32_t members; /* bit k: run the k-th routine */
    uint32_t ticket;  /* unless 0, goes to the mailbox's signal after all other stores */
    hyc_gpu *gpu;
    int queue;
    void *workspace; /* GPU memory, this queue's own; word 0 is 0 between kernels, 1 is taken */
    bool recording;  /* it goes into a graph */

    /* For appends. The CPU's functions use the sinks, and neither the lists nor their counts. */
    hyc_sink *sinks; /* by operand */
    int sink_count;
    const struct hyc_routine *appender; /* on the GPU: the last that runs, if it has lists */
    bool own_lists; /* the slice has empty lists to itself, with room for all, and int64_t counts */

    /* For scans; NULL for the whole loop. On the GPU, the slice before has finished. */
    hyc_relay *relay;
} hyc_frame;

/* A launch of one of hycuda's own kernels. */
typedef struct hyc_kernel {
    const void *function;
    const void *const *arguments;
    unsigned blocks[2], threads;
    size_t shared_bytes;
    bool early;    /* it may start before the previous kernel has ended, and then waits by itself */
    bool together; /* its blocks wait for each other, so all must run at once */
} hyc_kernel;

/* Launches it, or adds it to the graph that the queue is recording. */
hyc_status hyc_launch_kernel(hyc_gpu *gpu, int queue, const hyc_kernel *kernel);

/* How many of its blocks the GPU runs at one time; 0 if not even one has the shared memory. */
unsigned hyc_resident_blocks(hyc_gpu *gpu, const hyc_kernel *kernel);

/* Lets a kernel have all the shared memory. Gives the part that is dynamic; 0 if CUDA fails. */
size_t hyc_raise_shared_limit(hyc_gpu *gpu, const void *function);

typedef hyc_status hyc_function(const hyc_frame *frame, hyc_call *call);

/* For nests on the CPU. The second deals tasks 0 to count - 1 to those threads in turn, and their
 * false assertions are the routine's. Tasks that have not begun are left out after a failure. */
int hyc_thread_count(const hyc_call *call);
hyc_status hyc_run_tasks(hyc_call *call, int count, void (*run)(void *context, int task),
                         void *context);

/* For scans on the CPU, once the frame's indices have left their terms. */
typedef struct hyc_scan {
    void *terms;
    hyc_type type;
    bool has_total; /* it goes after these */
} hyc_scan;
void hyc_finish_scans(const hyc_frame *frame, const hyc_scan *scans, int count);

/* For sweeps on the CPU: whether an assertion has failed. If that was on this thread, it is blamed
 * on the first routine that asks. */
bool hyc_point_has_failed(int routine);

enum {
    HYC_CPU_ONLY = 1 << 0, /* %cpu */
    HYC_GPU_ONLY = 1 << 1, /* %gpu */
    HYC_REPLAY = 1 << 2,   /* %replay */
    HYC_OVER = 1 << 3,     /* %over: bounds[0] is the size */
    HYC_CPU_BODY = 1 << 4, /* `cpu` runs a %for body */
    HYC_GPU_BODY = 1 << 5, /* the GPU runs a %for body, through the step's chain; `gpu` is NULL */
    HYC_HEAVY = 1 << 6,    /* the body's text has a loop; only the generator reads this */
    /* Its functions run all of its loops, so it is a chain by itself. To the runtime it has at most
     * its first index, and on the CPU it shares its work among the threads by itself. */
    HYC_NEST = 1 << 7,
    HYC_SEES_ROUND = 1 << 8, /* it may use a size that varies */
    HYC_COSTLY = 1 << 9,     /* the body may take far longer than its loads and stores */
    HYC_MAY_LOOP = 1 << 10,  /* it has a loop, or a helper that might, so any time is possible */
    HYC_LISTS = 1 << 11,     /* it has the count of a list among its buffers */
    HYC_ONE_PIECE = 1 << 12, /* it has a result that slices could not share, so is never sliced */
    HYC_SORT = 1 << 13,      /* %sort: it is like a hand-written routine, with hycuda's functions */
    HYC_UNORDERED = 1 << 14, /* %unordered */
    HYC_SCANS = 1 << 16,     /* some access scans */
    HYC_SWEEP = 1 << 15      /* the runtime has made it up, for one pass of a sweep */
};

/* In some step, the size numbered `size` has the value of the one numbered `by`. */
typedef struct hyc_replacement {
    int size, by;
} hyc_replacement;

typedef struct hyc_routine {
    const char *name;
    const hyc_access *accesses;
    int access_count;
    unsigned flags;
    int rank;                    /* indices of its %for; 1 with %over; else 0 */
    int bounds[HYC_MAX_INDICES]; /* numbers of sizes */
    /* The upper bounds of a nest's indices, where they are sizes. They hint at its work. */
    int upper_count, uppers[HYC_MAX_INDICES];
    hyc_function *cpu, *gpu; /* operands are its accesses; NULL where there is none */
    /* 0 if only a body reads rounds on the GPU. Else its launches depend on them, and this has a
     * bit for each that it uses, in their order among the sizes. */
    uint64_t held_rounds;

    /* A variant is a routine as a step with arguments runs it: the members above have the step's
     * buffers and sizes. The functions are the original's, so their frame's sizes are replaced, and
     * those made of them follow. The members of a chain have the same replacements. */
    const struct hyc_routine *original;  /* NULL unless it is a variant */
    const hyc_replacement *replacements; /* by rising `size` */
    int replacement_count;
} hyc_routine;

/* Neighbouring steps with bodies, of which no two have an hyc_obstacle. Each step that has a body
 * on either device is in one, if only by itself. One by itself may instead have an operand for each
 * access, even if two are the same buffer; see hyc_operand_of. */
typedef struct hyc_chain {
    const hyc_access *operands; /* one for each buffer and view, with the mode of its first use */
    int operand_count;
    int member_count;
    hyc_function *gpu;         /* runs any neighbouring members; NULL if none is HYC_GPU_BODY */
    hyc_function *cpu;         /* runs all members as one loop; may be NULL */
    const bool *register_only; /* by operand, or NULL: elements that `cpu` never stores, as none is
                                  read later */
    int loop_case; /* its number, from 1, in the algorithm's loop kernel; 0 if not there */
} hyc_chain;

typedef enum hyc_step_kind {
    HYC_RUN,    /* routine `target`; with a body, member `member` of `chain` */
    HYC_SWAP,   /* buffers `target` and `other` */
    HYC_REPEAT, /* size `target` times, up to the matching HYC_END */
    HYC_BREAK,  /* if buffer `target` is not 0; with `negate`, if it is */
    HYC_IF,     /* likewise, up to the matching HYC_ELSE or HYC_END */
    HYC_ELSE,
    HYC_END
} hyc_step_kind;

/* Neighbouring chains, whose steps go along the same rows and need only their own row of each
 * other's results. One function runs them all on the GPU. Its frame counts those rows, and has the
 * chains' operands in turn. */
typedef struct hyc_train {
    hyc_function *gpu;
    int place, steps; /* this step's, among so many; 0 if it is in no train */
} hyc_train;

typedef struct hyc_step {
    hyc_step_kind kind;
    int target, other;
    bool negate;
    const hyc_chain *chain;
    int member;
    bool on_size;     /* HYC_BREAK, HYC_IF: `target` is a size, not a buffer */
    bool names_round; /* HYC_REPEAT: size `round` counts up from size `other` */
    int round;
    int variant; /* HYC_RUN with arguments: its place among the variants, from 1 */
    /* HYC_SWAP: `target` gets a copy of `other`, which keeps its contents. If the two are one
     * buffer, it becomes as if nothing had written it. An imported order may start with these. */
    bool one_way;
    hyc_train train;
} hyc_step;

/* How one device runs a sweep. */
typedef struct hyc_sweep_runner {
    hyc_function *run;
    int depth; /* the rounds of a pass over a large grid; 0 if it must not be used */
    int (*depth_for)(const int64_t *sizes); /* or NULL; the best depth for these sizes */
} hyc_sweep_runner;

/* Steps over one grid that can run as one pass over memory: a run of stencils and swaps, which
 * may be the round of a loop. A runner does frame->rounds rounds of them, for the frame's range of
 * the grid's first axis; no extent is 0. On the CPU it shares its work among the threads by itself.
 *
 * Its operands are the input fields, then the arrays, the output fields and the totals. Outputs
 * lie apart from inputs, and totals are those of the last round over the range. A field's pointer
 * is at the range's start, and rounds * halo more rows of an input may be read on each side, where
 * the grid has them. Its steps all replace the same sizes, and a runner gets them replaced. */
typedef struct hyc_sweep {
    int first, end;         /* steps */
    bool repeats;           /* one round may follow another at once */
    bool leaves_last_round; /* to the steps, since more than its outputs is read afterwards */
    int rank, extents[HYC_MAX_GRID_RANK];
    const hyc_access *operands;
    int first_array, first_output, first_total, operand_count;
    int halo;
    int least_extent; /* in a thinner grid, routines that set its two sides would meet */
    bool wraps;       /* some tap goes round the ends of the first axis */
    const hyc_sweep_runner *runners[2]; /* the CPU's and the GPU's, or NULL */
} hyc_sweep;

/* The step at the end of a block, which decides the way on. Its other members number sizes. */
typedef struct hyc_turn {
    uint8_t kind; /* a hyc_step_kind */
    int8_t depth; /* of the loop that it opens or ends, among all constructs; else -1 */
    bool negate;  /* as in hyc_step */
    bool varies;  /* `size` or `first` does */
    int size;     /* a count or a condition; else -1 */
    int round;    /* that the loop names; else -1 */
    int first;    /* its first value */
} hyc_turn;

enum { HYC_LOOP_AREAS = 32, HYC_LOOP_BLOCKS = 32, HYC_LOOP_STEPS = 40, HYC_LOOP_OPERANDS = 160 };

/* The ways through the loop kernel's steps, from block 0. It has its own numbers for sizes, with
 * the rounds first, and counts depths from its outermost loop. */
typedef struct hyc_loop_course {
    struct hyc_loop_block {
        hyc_turn turn;
        uint8_t first_step, end_step; /* it has at least one */
        uint8_t next[2];              /* by way; HYC_LOOP_BLOCKS leaves the kernel */
        uint8_t flag, flag_bytes;     /* the area that the turn tests, or 0 */
        /* Depths of the loops around it whose rounds have no name, or -1: one with no loop inside,
         * and one with only such loops inside. The kernel counts these in registers. */
        int8_t counted[2];
    } blocks[HYC_LOOP_BLOCKS];
    struct {
        uint8_t rule, left, right; /* the rule is 0 unless the kernel works the size out */
    } sizes[HYC_LOOP_SIZES];
    int size_count;
} hyc_loop_course;

/* Small loops of bodies, for one kernel of one block to run. Areas are numbered from 1; 0 stands
 * for NULL. No step reduces into an array. */
typedef struct hyc_loop_kernel {
    struct {
        void *data; /* GPU memory */
        size_t bytes;
        bool written;
        bool blank; /* it holds nothing when the kernel starts */
    } areas[HYC_LOOP_AREAS + 1];
    struct {
        uint8_t from, to;
    } operands[HYC_LOOP_OPERANDS];
    struct hyc_loop_step {
        int loop_case; /* the chain to run; 0 for none */
        uint32_t members;
        int count;         /* indices */
        int first_operand; /* of the chain's, in `operands` */
    } steps[HYC_LOOP_STEPS];
    int area_count, operand_count, step_count;
    hyc_loop_course course;
    hyc_loop_state start;
    unsigned step_nanoseconds; /* unless 0, it gives up if its steps take longer on average */
} hyc_loop_kernel;

/* What X_kernels.cu has beside the chains. */
typedef struct hyc_kernels {
    /* Launches the one-block kernel, with the frame's sizes and parameters. May be NULL. */
    hyc_status (*loop)(const hyc_loop_kernel *loop, const hyc_frame *frame, hyc_call *call);
    bool asserts;           /* some body has an assertion */
    bool per_thread_stream; /* built with --default-stream per-thread */
    bool (*asserts_in)(int routine);
} hyc_kernels;

typedef struct hyc_backend hyc_backend;
extern const hyc_backend hyc_cuda_backend;

/* The address of something that exists only in builds with CUDA. */
#ifdef HYC_WITH_CUDA
#define HYC_CUDA_SYMBOL(name) (&(name))
#else
#define HYC_CUDA_SYMBOL(name) NULL
#endif

typedef struct hyc_algorithm {
    const char *name;     /* the class name */
    uint64_t fingerprint; /* of the spec's meaning; keys the tuning file */
    bool is_static;       /* %memory: %static */
    const hyc_size *sizes;
    const hyc_buffer *buffers;
    const hyc_routine *routines;
    const hyc_step *steps;
    const hyc_sweep *sweeps; /* in the order of their steps, which they do not share */
    int size_count, buffer_count, routine_count, step_count, sweep_count;
    const hyc_device *policy; /* the spec's, by routine; never HYC_DEFAULT */
    const void *default_params;
    size_t params_bytes;
    const hyc_backend *backend; /* HYC_CUDA_SYMBOL(hyc_cuda_backend) */
    const hyc_kernels *kernels; /* likewise NULL without CUDA */
    const hyc_routine *variants;
    int variant_count;
} hyc_algorithm;

typedef struct hyc_instance hyc_instance;

/* A policy is one hyc_device for each routine. NULL parameters, policy or options are defaults. */
hyc_status hyc_create(hyc_instance **self, const hyc_algorithm *algorithm, const void *params,
                      const hyc_device *policy, const hyc_options *options);
void hyc_destroy(hyc_instance *self);
hyc_status hyc_process(hyc_instance *self, const void *in, const void *out);
hyc_status hyc_submit(hyc_instance *self, const void *in, const void *out, hyc_ticket *ticket);
hyc_status hyc_wait_for_call(hyc_instance *self, hyc_ticket ticket);
bool hyc_call_is_done(hyc_instance *self, hyc_ticket ticket);
hyc_status hyc_enqueue_call(hyc_instance *self, const void *in, const void *out, hyc_stream stream);
void hyc_cancel(hyc_instance *self);
hyc_status hyc_set_params(hyc_instance *self, const void *params);
hyc_status hyc_set_policy(hyc_instance *self, const hyc_device *policy);
hyc_status hyc_parse_policy(const hyc_algorithm *algorithm, hyc_device *policy, const char *text);
hyc_status hyc_write_state(hyc_instance *self, int buffer, const void *data, const size_t *shape);
hyc_status hyc_read_state(hyc_instance *self, int buffer, void *data, const size_t *shape);
hyc_status hyc_reset(hyc_instance *self);
hyc_stats hyc_get_stats(const hyc_instance *self);
hyc_status hyc_report(hyc_instance *self, FILE *file);
hyc_status hyc_verify(hyc_instance *self, const void *in, const void *out,
                      const hyc_verify_options *options);
hyc_status hyc_tune(hyc_instance *self, const void *in, const void *out,
                    const hyc_tune_options *options);

/* The value of every size, by number, for a call with these inputs and (io) arrays; (o) arrays with
 * NULL data are left out. A size that they do not determine is -1. Bindings use it to make outputs.
 */
hyc_status hyc_infer_sizes(hyc_instance *self, const void *in, const void *out, int64_t *sizes);

/* For bindings: in the following calls a caller's buffer has these strides, in bytes, whatever its
 * field says. One of 0 repeats an element. NULL ends that. */
hyc_status hyc_set_strides(hyc_instance *self, int buffer, const ptrdiff_t *strides);

#ifdef __cplusplus
}
#endif

#endif
