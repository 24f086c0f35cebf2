#pragma once
#define BINS 4
#define SCALED(value) ((value) * n2 * params.rounds)
