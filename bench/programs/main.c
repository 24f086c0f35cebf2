#include "suite.h"

int main(int argc, char **argv) {
    return run_programs(argc, argv, nullptr);
}
