/* Finds the bodies whose long loops a team of lanes can share. All lanes run the rest of the body,
 * so it may have no effect but on its variables and its rows. */
#ifndef GENERATOR_ANALYSIS_TEAMS_H
#define GENERATOR_ANALYSIS_TEAMS_H

#include "generator/analysis/subscripts.h"
#include "generator/team_model.h"

/* Null for any other body. Its accesses must be settled. `declares` is by token. */
const model_team *find_team(const body_uses *found, const bool *declares);

/* The rest is shared by teams.c and shared_loops.c. */

/* What a name in the body stands for. */
typedef struct meaning {
    int declaration;     /* of a local; else -1 */
    const symbol *named; /* or null */
    int access;          /* of a buffer; else -1 */
    bool is_assigned;    /* here */
} meaning;

typedef struct team_reader {
    const body_uses *found;
    const code *body;
    const hyc_routine *table;
    const model_routine *source;
    meaning *meanings; /* by token */
    model_team team;
} team_reader;

/* The token after the statement that starts here. */
int after_statement(const code *body, int place);

bool is_statement_start(const code *body, int place);
bool is_written_row(const team_reader *r, int place);

/* Whether a loop starts here, and is not known to be short. */
bool is_long_loop(const team_reader *r, int place);

/* shared_loops.c. Adds the loop that starts here to the team's, if its rounds can be shared. */
bool share_loop(team_reader *r, int keyword);

#endif
