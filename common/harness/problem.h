// How a problem.cpp describes its problem to the harness. docs/extending.md goes through an example.
#pragma once

#include <cstddef>
#include <new>
#include <vector>

#include "harness/real.h"

// PolyBench's two scalars, the same in every problem that has them.
inline constexpr real alpha = static_cast<real>(1.5);
inline constexpr real beta = static_cast<real>(1.2);

// Kernels index with int, so an array has under 2^31 elements. A dimension leaves room to round it up.
inline constexpr int longest_dimension = 1 << 30;

// A grid has at most 65535 blocks in y, and the first rungs put 8 rows in a block.
inline constexpr int most_grid_rows = 65535 * 8;

struct Dimension {
  const char* name;
  int minimum = 1;
  int maximum = longest_dimension;
  const char* not_above = nullptr;  // another dimension that this one may not pass
};

struct Size {
  std::vector<int> dims;
  int steps = 0;

  bool operator==(const Size& other) const { return dims == other.dims && steps == other.steps; }
};

enum class Role {
  input,      // only read
  in_place,   // read, then overwritten by a result
  output,     // only written
  temporary,  // room for intermediate values; never checked
};

struct Array {
  const char* name;
  const char* shape;  // dimensions (or "steps", or "1") separated by spaces, the slowest first
  Role role;

  // Generated values are uniform in [low, high), plus `diagonal` * sqrt(columns) on the diagonal.
  double low = -1;
  double high = 1;
  double diagonal = 0;

  // Elements at another scale than the rest of the array, which therefore get an error bound of their own.
  bool (*judged_apart)(int i, int j, int rows, int columns) = nullptr;

  bool is_given() const { return role == Role::input || role == Role::in_place; }
  bool is_result() const { return role == Role::output || role == Role::in_place; }
};

// The struct that a problem's rungs get, whatever its type.
struct RungArguments {
  template <class Arguments>
  void hold(const Arguments& arguments) {
    static_assert(sizeof arguments <= sizeof bytes);
    new (bytes) Arguments(arguments);
  }

  alignas(std::max_align_t) unsigned char bytes[256];
};

template <class T>
struct Arrays;

struct Problem {
  const char* name = "";
  const char* summary = "";
  std::vector<Dimension> dimensions;
  std::vector<Array> arrays;
  Size mini, standard, large;
  std::vector<Size> awkward;  // shapes for `make check` that its rungs need beside the usual ones

  // PROBLEM fills in the rest.
  const char* file = "";
  void (*rung_arguments)(const Arrays<real>&, RungArguments&) = nullptr;
  double (*count_operations)(const Arrays<real>&) = nullptr;
  void (*solve)(const Arrays<real>&) = nullptr;
  void (*solve_wide)(const Arrays<wide>&) = nullptr;

  bool has_steps() const { return standard.steps > 0; }
  int dimension_index(const char* dimension) const;
  int array_index(const char* array) const;
  int extent(const char* dimension, const Size& size) const;
  std::vector<int> shape(const Array& array, const Size& size) const;
  size_t count(const Array& array, const Size& size) const;

  double operations(const Size& size) const;
  // The least that must cross the memory bus: each input once, each result once.
  double bytes_read(const Size& size) const;
  double bytes_written(const Size& size) const;
};

// A problem's arrays at one size, on the host or on the device, looked up by name.
template <class T>
struct Arrays {
  const Problem& problem;
  const Size& size;
  std::vector<T*> pointers;

  int operator()(const char* dimension) const { return problem.extent(dimension, size); }
  T* operator[](const char* array) const { return pointers[problem.array_index(array)]; }
};

// For the CPU loops, when the data has no answer: "<what> <index> <why>". The program exits with status 2.
[[noreturn]] void refuse_data(const char* what, int index, const char* why);

// Enters a problem into the harness's list, under the name of its folder.
struct ProblemEntry {
  explicit ProblemEntry(void (*describe)(Problem&));
};

// PROBLEM(problem) { problem.name = ...; } ends a problem.cpp, after these three functions:
//   arguments(Arrays<T>)    the struct that the rungs get
//   plain_loops(arguments)  the reference, in any precision T
//   operations(arguments)   how many floating-point operations the problem takes
#define PROBLEM(problem)                                                                          \
  static void describe(Problem&);                                                                 \
  static const ProblemEntry problem_entry([](Problem& p) {                                        \
    p.file = __FILE__;                                                                            \
    p.rung_arguments = [](const Arrays<real>& a, RungArguments& out) { out.hold(arguments(a)); }; \
    p.count_operations = [](const Arrays<real>& a) { return operations(arguments(a)); };          \
    p.solve = [](const Arrays<real>& a) { plain_loops(arguments(a)); };                           \
    p.solve_wide = [](const Arrays<wide>& a) { plain_loops(arguments(a)); };                      \
    describe(p);                                                                                  \
  });                                                                                             \
  static void describe(Problem& problem)
