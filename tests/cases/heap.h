/* Watches malloc and its kin, which the linker sends here from all of the program but libc. */
#ifndef TESTS_HEAP_H
#define TESTS_HEAP_H

/* Makes the k-th of all threads' coming allocations fail, from 1; 0 for none.
 * Returns how far off the previous failure still was: 0 once it has happened. */
int fail_allocation(int k);

/* Only differences between these mean anything. */
long heap_bytes(void);
long heap_allocations(void);

#endif
