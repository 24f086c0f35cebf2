/* Square sparse matrices in compressed rows. Errors stop the program. */
#ifndef EXAMPLES_MATRIX_H
#define EXAMPLES_MATRIX_H

typedef struct matrix {
    int n, entries;
    int *starts; /* row i has the entries from starts[i] to just before starts[i + 1] */
    int *columns;
    double *values;
} matrix;

/* The five-point Laplacian on a square grid. */
matrix poisson_matrix(int side);

/* Ones at random places. */
matrix random_pattern(int n, int entries);

/* A Matrix Market file: coordinate; real or integer; general or symmetric. */
matrix read_matrix(const char *path);

/* Ones where a Matrix Market file in coordinate form has entries, whatever their values. */
matrix read_pattern(const char *path);

void free_matrix(matrix a);

#endif
