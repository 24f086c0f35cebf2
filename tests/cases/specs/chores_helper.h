#ifndef TESTS_CHORES_HELPER_H
#define TESTS_CHORES_HELPER_H

/* Its number in the team, from 1. */
int this_thread(void);

#endif
