#include "harness/cpu_loops.h"

#include <algorithm>

#include "harness/real.h"
#include "harness/vectorised.h"

template <class T>
VECTORISED static void add_terms(T* y, int n, const T* a, const T* x, size_t stride, int terms) {
  int k = 0;
  for (; k + 4 <= terms; k += 4, x += 4 * stride) {  // four terms for one load and store of y
    const T a0 = a[k], a1 = a[k + 1], a2 = a[k + 2], a3 = a[k + 3];
#pragma omp simd
    for (int j = 0; j < n; ++j) {
      y[j] = y[j] + a0 * x[j] + a1 * x[stride + j] + a2 * x[2 * stride + j] + a3 * x[3 * stride + j];
    }
  }
  for (; k < terms; ++k, x += stride) {
    const T a0 = a[k];
#pragma omp simd
    for (int j = 0; j < n; ++j) y[j] += a0 * x[j];
  }
}

template <class T>
void add_multiples(T* y, int n, const T* a, const T* x, size_t stride, int terms) {
  add_terms(y, n, a, x, stride, terms);
}

// Works out A B a tile at a time, and hands each element to `store`. With `upper`, tiles that lie wholly
// below the diagonal are left out.
template <class T, class Store>
static void for_each_product(int ni, int nj, int nk, const T* A, const T* B, bool upper, Store store) {
  constexpr int height = 32, width = 256, depth = 8;
#pragma omp parallel for collapse(2) schedule(dynamic) if (1.0 * ni * nj * nk > 16 * worth_threads)
  for (int left = 0; left < nj; left += width) {
    for (int top = 0; top < ni; top += height) {
      if (upper && left + width <= top) continue;
      const int rows = std::min(height, ni - top), columns = std::min(width, nj - left);
      alignas(64) T sums[height][width] = {}, slab[depth][width];
      for (int k = 0; k < nk; k += depth) {
        // Rows of B that lie a power of two apart would push each other out of the cache.
        const int terms = std::min(depth, nk - k);
        for (int t = 0; t < terms; ++t) std::copy_n(&B[(k + t) * nj + left], columns, slab[t]);
        for (int i = 0; i < rows; ++i)
          add_terms(sums[i], columns, &A[(top + i) * nk + k], slab[0], width, terms);
      }
      for (int i = 0; i < rows; ++i) {
        for (int j = 0; j < columns; ++j) store(top + i, left + j, sums[i][j]);
      }
    }
  }
}

template <class T>
void multiply(int ni, int nj, int nk, const T* A, const T* B, T* C, T alpha, T beta) {
  for_each_product(ni, nj, nk, A, B, false, [=](int i, int j, T sum) {
    C[i * nj + j] = beta == 0 ? alpha * sum : alpha * sum + beta * C[i * nj + j];
  });
}

template <class T>
void multiply_by_own_transpose(int rows, int columns, const T* A, T* C) {
  for_each_product(columns, columns, rows, transposed(rows, columns, A).data(), A, true,
                   [=](int i, int j, T sum) {
                     if (i <= j) C[i * columns + j] = C[j * columns + i] = sum;
                   });
}

template <class T>
void transpose(int rows, int columns, const T* from, T* to) {
  constexpr int tile = 32;
#pragma omp parallel for collapse(2) if (rows * columns > worth_threads)
  for (int left = 0; left < columns; left += tile) {
    for (int top = 0; top < rows; top += tile) {
      for (int j = left; j < std::min(columns, left + tile); ++j) {
        for (int i = top; i < std::min(rows, top + tile); ++i) to[j * rows + i] = from[i * columns + j];
      }
    }
  }
}

template <class T>
void multiply_vector(int rows, int columns, const T* A, const T* x, T* y, T alpha, T beta) {
#pragma omp parallel for if (rows * columns > worth_threads)
  for (int i = 0; i < rows; ++i) {
    T sum = 0;
    for (int j = 0; j < columns; ++j) sum += A[i * columns + j] * x[j];
    y[i] = beta == 0 ? alpha * sum : alpha * sum + beta * y[i];
  }
}

template <class T>
void multiply_vector_transposed(int rows, int columns, const T* A, const T* x, T* y, T alpha, T beta) {
  multiply(1, columns, rows, x, A, y, alpha, beta);
}

#define INSTANTIATE(T)                                                   \
  template void add_multiples(T*, int, const T*, const T*, size_t, int); \
  template void multiply(int, int, int, const T*, const T*, T*, T, T);   \
  template void multiply_by_own_transpose(int, int, const T*, T*);       \
  template void transpose(int, int, const T*, T*);                       \
  template void multiply_vector(int, int, const T*, const T*, T*, T, T); \
  template void multiply_vector_transposed(int, int, const T*, const T*, T*, T, T);

INSTANTIATE(real)
INSTANTIATE(wide)
