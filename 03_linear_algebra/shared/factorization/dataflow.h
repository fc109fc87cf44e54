// The tuned form of lu/3_dataflow.cu: a blocked factorization or solve in one launch. A block takes a 64x64
// tile, and waits only for the next few steps that it needs, not for whole tiles.
// dataflow.cu hands out the tiles, and worker.h is what a block does with one.
#pragma once

#include <initializer_list>

#include "packed_factor.h"

enum class Kind {
  lu,        // input = L U. The output holds both
  cholesky,  // input = R'R, from its upper triangle, in double precision. The output is R
  solve,     // input = X R, for a given upper triangle R. The output is X
};

template <Kind kind>
using ValueOf = std::conditional_t<kind == Kind::cholesky, double, real>;

struct Extent {
  int rows;
  int steps;  // all the columns, or a multiple of 64 to finish only a panel
};

template <Kind kind>
struct TileJob {
  Submatrix<const ValueOf<kind>> input;
  Submatrix<real> output;  // it may be the input
  int steps;
  PackedFactor<real> r = {};  // what a solve is given
};

// Launches such jobs, one at a time, and owns their packed factors.
template <Kind kind>
class Dataflow {
 public:
  // No job may need more memory than one of these.
  Dataflow(Setup& setup, std::initializer_list<Extent> largest);

  // Before each launch, this fills the packed factors with the sentinel.
  void clear(Extent extent, cudaStream_t stream) const;

  // Cholesky's launch gives its R, which lasts until the next job. A solve that is launched right after it
  // runs beside it, from sm_90 on, and takes R as it comes. Any other launch must come right after a `clear`.
  PackedFactor<real> launch(TileJob<kind> job, cudaStream_t stream) const;

 private:
  char* memory_;
};
