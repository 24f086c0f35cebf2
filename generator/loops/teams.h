/* Writes a body again for a team of the GPU's lanes, with the macros of <hycuda/loops/team.cuh>. */
#ifndef GENERATOR_LOOPS_TEAMS_H
#define GENERATOR_LOOPS_TEAMS_H

#include "generator/loops/subscripts.h"

/* For skeletons/loops/team.h.in. */
void describe_team(loop_writer *writer, scope *item, int routine);
token_edit *rewrite_for_team(loop_writer *writer, int routine, const code *body);

/* Whether a chain has a kernel with teams. Each lane runs its other members too. */
bool has_teams(const model *m, int chain);

#endif
