// The data's centred columns, as an operand for a product on tensor cores.
#pragma once

#include "adjusted_copy.h"

class CentredColumns {
 public:
  CentredColumns(Setup& setup, int rows, int columns, const real* data, real* room, Scaling scaling)
      : statistics_(setup, rows, columns, data, scaling),
        rows_(rows),
        columns_(columns),
        data_(data),
        room_(room) {}

  Operand operand() const {
    return copies_ ? columns_of(room_, columns_) : columns_of(data_, columns_, statistics_.adjustments());
  }

  // Queues what must run before the product.
  void prepare() const {
    statistics_.measure();
    if (copies_) launch_adjusted_copy(rows_, columns_, data_, statistics_.adjustments(), room_);
  }

 private:
  // Values are centred by the pass that splits them. Where there is none, as for doubles, a pass of its own
  // costs less than centring each value again for every tile that loads it.
  bool copies_ = !splits_floats_here();

  ColumnStatistics statistics_;
  int rows_, columns_;
  const real* data_;
  real* room_;
};
