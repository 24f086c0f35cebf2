#include "tests/numbers/arrays.h"

static struct loan {
    void *array, *copy;
    size_t bytes;
} loans[16];
static int loan_count;

void *lend(void *array, size_t bytes) {
    ck_assert_int_lt(loan_count, COUNT_OF(loans));
    void *copy = caller_allocate(current->memory, bytes);
    caller_copy(current->memory, copy, array, bytes);
    loans[loan_count++] = (struct loan){array, copy, bytes};
    return copy;
}

void take_back() {
    for (; loan_count > 0; loan_count--) {
        const struct loan *loan = &loans[loan_count - 1];
        caller_copy(current->memory, loan->array, loan->copy, loan->bytes);
        caller_free(current->memory, loan->copy);
    }
}
