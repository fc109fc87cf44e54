#include "harness/check/reference.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "harness/check/nearby.h"
#include "harness/check/neighbours.h"
#include "harness/cli/bad_input.h"
#include "harness/cli/text.h"
#include "harness/cpu_loops.h"
#include "harness/data/numbers.h"
#include "harness/run/stopwatch.h"

namespace {

// An element may be wrong by 16 times the plain loops' error, or by 32 roundings of its terms.
constexpr double plain_errors = 16;
constexpr double roundings = 32.0 * std::numeric_limits<real>::epsilon() / 2;

// The reference of a result that is stored as a half has been rounded to one too, perhaps the other way.
constexpr double half_step = 0x1p-10, smallest_half = 0x1p-14;

// Such as "C[3][17]".
std::string element_name(const Problem& problem, const Array& array, const Size& size, size_t index) {
  const std::vector<int> shape = problem.shape(array, size);
  std::string subscripts;
  for (auto extent = shape.rbegin(); extent != shape.rend(); index /= *extent++) {
    subscripts.insert(0, formatted("[%zu]", index % *extent));
  }
  return array.name + subscripts;
}

// Those that are empty are left out.
void require_finite(const Problem& problem, const Size& size, const HostArrays<real>& values,
                    const char* what) {
  for (size_t a = 0; a < values.size(); ++a) {
    const Array& array = problem.arrays[a];
    if (array.is_integer()) continue;
    const size_t count = values[a].size();
    const auto number = [&](size_t i) {
      return array.type == Type::real ? values[a][i] : number_at(array.type, values[a].data(), i);
    };
    size_t first = count;
#pragma omp parallel for reduction(min : first) if (count > worth_threads)
    for (size_t i = 0; i < count; ++i) {
      if (array.may_be_infinite ? std::isnan(number(i)) : !std::isfinite(number(i)))
        first = std::min(first, i);
    }
    if (first == count) continue;
    throw BadInput(
        formatted("%s %s is %g as a %s, so results cannot be checked; --no-check runs all the same", what,
                  element_name(problem, array, size, first).c_str(), number(first),
                  array.type == Type::real ? real_name : "half"));
  }
}

// A copy of an input with its `real` elements as T, or zeros if there is no input.
template <class T>
HostArray<T> working_copy(const Problem& problem, const Array& array, const Size& size, const real* input) {
  HostArray<T> copy = allocate<T>(problem, array, size);
  const size_t count = copy.size();
  if (array.type == Type::real) {
#pragma omp parallel for if (count > worth_threads)
    for (size_t i = 0; i < count; ++i) copy[i] = input != nullptr ? input[i] : 0;
  } else if (input != nullptr) {
    std::memcpy(copy.data(), input, copy.bytes());
  } else {
    std::memset(copy.data(), 0, copy.bytes());
  }
  return copy;
}

// Runs the plain loops, on copies of the inputs that they change or need in another precision. Only the
// results are kept.
template <class T>
HostArrays<T> solve(const Problem& problem, const Size& size, const HostArrays<real>& inputs,
                    void (*plain_loops)(const Arrays<T>&), double* microseconds = nullptr) {
  HostArrays<T> values(inputs.size());
  Arrays<T> arrays{problem, size, {}};
  for (size_t a = 0; a < inputs.size(); ++a) {
    const Array& array = problem.arrays[a];
    const bool as_it_is = array.role == Role::input && (std::is_same_v<T, real> || array.type != Type::real);
    if (!as_it_is) values[a] = working_copy<T>(problem, array, size, inputs[a].data());
    arrays.pointers.push_back(as_it_is ? reinterpret_cast<T*>(inputs[a].data()) : values[a].data());
  }
  const Stopwatch clock;
  plain_loops(arrays);
  if (microseconds != nullptr) *microseconds = clock.microseconds();
  for (size_t a = 0; a < inputs.size(); ++a) {
    if (!problem.arrays[a].is_result()) values[a] = {};
  }
  return values;
}

// The elements of an array of that type, as T.
template <class T>
HostArray<T> converted(Type type, const void* elements, size_t count) {
  HostArray<T> numbers(count);
#pragma omp parallel for if (count > worth_threads)
  for (size_t i = 0; i < count; ++i) numbers[i] = static_cast<T>(number_at(type, elements, i));
  return numbers;
}

// Turns results that are integers or halves into T too.
template <class T>
HostArrays<T> as_numbers(const Problem& problem, HostArrays<T> results) {
  for (size_t a = 0; a < results.size(); ++a) {
    const Type type = problem.arrays[a].type;
    if (type != Type::real) results[a] = converted<T>(type, results[a].data(), results[a].size());
  }
  return results;
}

// Whether a run of the plain loops takes more than about a tenth of a second of one core.
bool is_slow(const Problem& problem, const Size& size) {
  constexpr double most_operations = 3e8, operations_per_byte = 25;
  const double bytes = problem.bytes_read(size) + problem.bytes_written(size);
  return problem.operations(size) + operations_per_byte * bytes > most_operations;
}

real as_bound(double bound) {
  return static_cast<real>(std::clamp<double>(bound, least_bound, std::numeric_limits<real>::max()));
}

}  // namespace

// Beyond this, an answer has too few digits right to be vouched for, however wrong the plain loops are.
double Reference::Largest::believable_error(size_t count) const {
  const double scale = count == 1 ? terms : value;  // a lone sum is now and then near zero by chance
  return std::max({scale / 100, roundings * terms, 16.0 * std::numeric_limits<real>::denorm_min()});
}

Reference::Reference(const Problem& problem, const Size& size, const HostArrays<real>& inputs)
    : problem_(problem), size_(size), inputs_(inputs) {
  require_finite(problem, size, inputs, "the input");
  const bool nothing_rounds =
      std::all_of(problem.arrays.begin(), problem.arrays.end(),
                  [](const Array& array) { return !array.is_result() || array.is_exact(); });
  if (!nothing_rounds) exact_ = as_numbers(problem, solve(problem, size, inputs, problem.solve_wide));
  bounds_ = solve(problem, size, inputs, problem.solve, &cpu_us_);  // each result then gives way to its bound
  require_finite(problem, size, bounds_, "with this input, the result");
  for (size_t a = 0; nothing_rounds && a < bounds_.size(); ++a)
    exact_.push_back(converted<wide>(problem.arrays[a].type, bounds_[a].data(), bounds_[a].size()));
  bounds_ = as_numbers(problem, std::move(bounds_));

  for (size_t a = 0; a < exact_.size(); ++a) {
    const Array& array = problem.arrays[a];
    const size_t count = exact_[a].size();
    double value = 0, plain_error = 0;
#pragma omp parallel for reduction(max : value, plain_error) if (count > worth_threads)
    for (size_t i = 0; i < count; ++i) {
      const auto magnitude = static_cast<double>(std::abs(exact_[a][i]));
      const auto error = static_cast<double>(std::abs(bounds_[a][i] - exact_[a][i]));
      const double stored = array.type == Type::half ? half_step * std::max(magnitude, smallest_half) : 0;
      bounds_[a][i] =
          array.is_exact() ? 0 : as_bound(std::max({plain_errors * error, roundings * magnitude, stored}));
      value = std::max(value, magnitude);
      plain_error = std::max(plain_error, error);
    }
    largest_.push_back({value, plain_error, value});
    if (count > 0 && !array.is_exact() && is_slow(problem, size))
      borrow_from_neighbours(bounds_[a], array, problem.shape(array, size));
  }
}

void Reference::learn_from_nearby_input() {
  const Nearby nearby(problem_, size_, nearby_runs_++);
  const HostArrays<real> inputs = nearby.inputs(inputs_);
  HostArrays<wide> exact;
  HostArrays<real> plain;
  try {
    exact = as_numbers(problem_, solve(problem_, size_, inputs, problem_.solve_wide));
    plain = as_numbers(problem_, solve(problem_, size_, inputs, problem_.solve));
  } catch (const BadInput&) {
    return;  // this input happens to be singular
  }
  nearby.mirror(exact);
  nearby.mirror(plain);

  for (size_t a = 0; a < exact_.size(); ++a) {
    if (problem_.arrays[a].is_exact()) continue;
    const size_t count = exact_[a].size();
    Largest& largest = largest_[a];
    // Jitter also moves counts, and the covariance of columns with a large mean, though neither is hard to
    // get right. So in an array long enough to show its scale, terms may not take a bound beyond that scale.
    const double most_for_terms =
        count < 64 ? HUGE_VAL : std::max(roundings * largest.value, 4 * plain_errors * largest.plain_error);
    double plain_error = largest.plain_error, largest_terms = largest.terms;
#pragma omp parallel for reduction(max : plain_error, largest_terms) if (count > worth_threads)
    for (size_t i = 0; i < count; ++i) {
      const auto error = static_cast<double>(std::abs(plain[a][i] - exact[a][i]));
      const auto moved = static_cast<double>(std::abs(exact[a][i] - exact_[a][i]));
      // A mirrored input tells something only where it has the same answer, as a sum does and a scan does
      // not.
      if (!std::isfinite(error) || (nearby.is_mirrored() && moved > std::abs(exact_[a][i]) / 128)) continue;
      // Jitter moves an element in proportion to its terms, even if they cancel.
      const double terms = nearby.is_mirrored() ? 0 : 2 * moved / largest_jitter;
      const double bound = std::max(plain_errors * error, std::min(roundings * terms, most_for_terms));
      bounds_[a][i] = std::max(bounds_[a][i], as_bound(bound));
      plain_error = std::max(plain_error, error);
      // Where rounding alone moves it as far, the loops are unstable, and the move says nothing of its terms.
      if (count == 1 || error < moved / 16) largest_terms = std::max(largest_terms, terms);
    }
    largest = {largest.value, plain_error, largest_terms};
  }
}

void Reference::judge(const HostArrays<real>& outputs, Result& result) {
  constexpr int most_runs = 64;
  const Timing timing = result.timing;
  for (;;) {
    result.timing = timing;  // a miss clears it, and the wider bounds may yet forgive that miss
    const double miss = compare(outputs, result);
    if (miss <= 1 || std::isinf(miss) || nearby_runs_ == most_runs) return;
    // The odds that a run leaves a bound `miss` times too small are about 1 in `miss`.
    const int fewest_runs = is_slow(problem_, size_) ? 4 : 16;
    if (nearby_runs_ >= fewest_runs && std::pow(miss, nearby_runs_) > 1e12) return;
    learn_from_nearby_input();
  }
}

size_t Reference::judged_count(size_t a) const {
  const char* const length = problem_.arrays[a].judged_up_to;
  if (length == nullptr) return exact_[a].size();
  return std::min(exact_[a].size(), static_cast<size_t>(exact_[problem_.array_index(length)][0]));
}

double Reference::compare(const HostArrays<real>& outputs, Result& result) const {
  std::vector<std::string> faults;
  const char* beyond_judging = nullptr;
  double miss = 0;
  result.error = result.tolerance = result.mismatches = 0;
  for (size_t a = 0; a < outputs.size(); ++a) {
    const Type type = problem_.arrays[a].type;
    const size_t count = judged_count(a);
    double error = 0, widest = 0, mismatches = 0;
#pragma omp parallel for reduction(max : error, widest, miss) \
    reduction(+ : mismatches) if (count > worth_threads)
    for (size_t i = 0; i < count; ++i) {
      const double bound = bounds_[a][i];
      const double value = type == Type::real ? outputs[a][i] : number_at(type, outputs[a].data(), i);
      const double difference = value == exact_[a][i]  ? 0
                                : std::isfinite(value) ? std::abs(value - exact_[a][i])
                                                       : HUGE_VAL;
      error = std::max(error, difference);
      widest = std::max(widest, bound);
      if (difference <= bound) continue;
      ++mismatches;
      miss = std::max(miss, difference / bound);
    }

    const Largest& largest = largest_[a];
    if (error > 0) result.error = std::max(result.error, error / largest.value);
    if (largest.value > 0) result.tolerance = std::max(result.tolerance, widest / largest.value);
    result.mismatches += mismatches;
    if (mismatches > 0) faults.push_back(describe_mismatches(a, outputs[a], mismatches));
    if (error > largest.believable_error(count)) {
      beyond_judging = problem_.arrays[a].name;
      miss = std::max(miss, error / largest.believable_error(count));
    }
  }

  if (faults.empty() && beyond_judging != nullptr) {
    result.conclude(Status::unchecked,
                    formatted("%s is off by over 1%%, but on this input rounding to %s can do as much, so no "
                              "digit of %s is vouched for",
                              beyond_judging, real_name, beyond_judging));
  } else {
    result.conclude(faults.empty() ? Status::pass : Status::fail, joined(faults, ". "));
  }
  return miss;
}

std::string Reference::describe_mismatches(size_t a, const HostArray<real>& output, double count) const {
  const Array& array = problem_.arrays[a];
  const int digits = array.is_integer() ? 10 : std::numeric_limits<real>::max_digits10;
  std::vector<std::string> examples;
  for (size_t i = 0; i < judged_count(a) && examples.size() < 2; ++i) {
    const double value = number_at(array.type, output.data(), i), bound = bounds_[a][i];
    if (value == exact_[a][i] || std::abs(value - exact_[a][i]) <= bound) continue;
    examples.push_back(formatted("%s is %.*g, expected %.*g%s",
                                 element_name(problem_, array, size_, i).c_str(), digits, value, digits,
                                 static_cast<double>(exact_[a][i]),
                                 array.is_exact() ? "" : formatted(" (bound %.2g)", bound).c_str()));
  }
  return formatted("%.0f of %zu elements of %s are wrong: %s", count, judged_count(a), array.name,
                   joined(examples, "; ").c_str());
}

int cpu_threads() {
  int threads = 0;
#pragma omp parallel reduction(+ : threads)
  ++threads;
  return threads;
}
