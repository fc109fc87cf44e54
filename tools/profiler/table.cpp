#include "table.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <iomanip>
#include <sstream>

namespace {

struct Unit {
  const char* name;
  double size;
};

// The largest unit that leaves a figure of at least 1, unless one is asked for by name.
Unit unit_for(double value, const std::string& wanted, std::initializer_list<Unit> units) {
  Unit chosen = *units.begin();
  for (const Unit& unit : units) {
    if (wanted.empty() ? value >= unit.size : wanted == unit.name) chosen = unit;
  }
  return chosen;
}

// A column of CSV has one unit, which its second row names.
Unit unit_of(Column::Type type, double value, const Options& options) {
  const auto in_csv = [&](const char* name) { return options.csv ? name : ""; };
  switch (type) {
    case Column::percent: return {"%", 1};
    case Column::nanoseconds:
      return unit_for(value, options.time_unit.empty() ? in_csv("us") : options.time_unit,
                      {{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}});
    case Column::bytes:
      return unit_for(value, in_csv("B"), {{"B", 1}, {"KB", 1 << 10}, {"MB", 1 << 20}, {"GB", 1 << 30}});
    case Column::bytes_per_second: return unit_for(value, in_csv("GB/s"), {{"MB/s", 1e6}, {"GB/s", 1e9}});
    default: return {"", 1};
  }
}

int decimals(Column::Type type, double figure, const Unit& unit, const Options& options) {
  if (type == Column::percent) return options.csv ? 6 : 2;
  if (unit.size == 1) return 0;
  if (options.csv || (type == Column::nanoseconds && !options.time_unit.empty()))
    return unit.size == 1e9 ? 9 : 6;
  // Five significant digits, also where rounding carries into a new one.
  const double rounded = std::max(figure * 1.000005, 1.0);
  return std::max(0, 4 - static_cast<int>(std::log10(rounded)));
}

std::string csv_text(std::string text) {
  // A spreadsheet would take these for the start of a formula.
  if (text.find_first_of("=+-@") == 0) text.insert(0, "'");
  std::ostringstream quoted;
  quoted << std::quoted(text, '"', '"');
  return quoted.str();
}

std::string cell_text(const Cell& cell, Column::Type type, const Options& options) {
  if (const auto* text = std::get_if<std::string>(&cell))
    return options.csv ? csv_text(on_one_line(*text)) : on_one_line(*text);
  const double* value = std::get_if<double>(&cell);
  if (value == nullptr) return options.csv ? "" : "-";
  const Unit unit = unit_of(type, *value, options);
  const double figure = *value / unit.size;
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals(type, figure, unit, options)) << figure
       << (options.csv ? "" : unit.name);
  return text.str();
}

}  // namespace

std::string on_one_line(std::string text) {
  std::replace_if(text.begin(), text.end(), [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
  return text;
}

void print_table(std::ostream& out, const Table& table, const Options& options) {
  const auto print_line = [&](auto text_of) {
    for (size_t i = 0; i < table.columns.size(); ++i) {
      if (i > 0) out << (options.csv ? "," : "  ");
      out << std::setw(options.csv ? 0 : table.columns[i].width) << text_of(table.columns[i], i);
    }
    out << '\n';
  };
  print_line([&](const Column& column, size_t) { return cell_text(column.title, Column::text, options); });
  if (options.csv)
    print_line([&](const Column& column, size_t) { return unit_of(column.type, 0, options).name; });
  for (const std::vector<Cell>& row : table.rows) {
    print_line([&](const Column& column, size_t i) { return cell_text(row[i], column.type, options); });
  }
}
