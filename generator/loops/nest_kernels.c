#include "generator/loops/nests.h"

char *write_gpu_nest(loop_writer *writer, int chain) {
    return scope_format(writer->names, "#error no code for the nest of chain %d", chain);
}
