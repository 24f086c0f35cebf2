/* An instance's `user` pointer, through which a test watches and steers the mill's stubs. */
#ifndef TESTS_STREAMS_HANDS_H
#define TESTS_STREAMS_HANDS_H

#include <hycuda/hycuda.h>

enum { SIFT, WEIGH };

typedef struct hand {
    _Atomic int begun;   /* calls */
    _Atomic int held_at; /* the call, from 1, that does not go on until this changes */
    int fails_at;
    int handles; /* that it has made */
    void (*also)(void);
} hand;

#endif
