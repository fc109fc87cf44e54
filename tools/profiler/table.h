// A table that prints as nvprof's aligned columns or as its CSV.
#pragma once

#include <iosfwd>
#include <string>
#include <variant>
#include <vector>

#include "options.h"

struct Column {
  enum Type : char { text, count, percent, nanoseconds, bytes, bytes_per_second };
  const char* title;
  Type type;
  int width;
};

// Nothing, text, or a number in its column's unit.
using Cell = std::variant<std::monostate, std::string, double>;

struct Table {
  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows;
};

void print_table(std::ostream& out, const Table& table, const Options& options);

// Control characters become spaces, so that a name cannot break the line that it is on.
std::string on_one_line(std::string text);
