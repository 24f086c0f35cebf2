#ifndef TALLY_BINS_H
#define TALLY_BINS_H

#define BINS 4
#define SCALED(value) ((value) * n2 * params.rounds)

#endif
