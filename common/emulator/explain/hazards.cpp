#include "emulator/explain/hazards.h"

#include <algorithm>

namespace explain {

using emulator::format;
using emulator::to_text;

constexpr size_t word_bytes = 4;

void Hazards::begin_block() {
  block_phase_ = ++phase_;
  variables_.clear();
}

void Hazards::add_variable(const emulator::SharedVariable& variable) {
  std::vector<Word>& words = words_[variable.start];
  words.resize(max(words.size(), variable.bytes / word_bytes + 1));
  variables_.push_back({variable, words.data()});
}

const emulator::SharedVariable* Hazards::variable_near(const void* address) const {
  for (const Variable& variable : variables_) {
    const size_t offset =
        static_cast<const unsigned char*>(address) - variable.start + emulator::shared_reach;
    if (offset < variable.bytes + 2 * emulator::shared_reach) return &variable;
  }
  return nullptr;
}

void Hazards::pass_barrier() {
  settle_double_store();
  ++phase_;
}

void Hazards::synchronise_warp(unsigned warp, unsigned lanes) {
  auto* clocks = &clocks_[warp * warpSize];
  std::array<uint32_t, warpSize> joined{};
  for (int lane = 0; lane < warpSize; ++lane) {
    if ((lanes >> lane & 1) == 0) continue;
    ++clocks[lane][lane];
    for (int other = 0; other < warpSize; ++other) joined[other] = max(joined[other], clocks[lane][other]);
  }
  for (int lane = 0; lane < warpSize; ++lane) {
    if ((lanes >> lane & 1) != 0) clocks[lane] = joined;
  }
}

bool Hazards::is_unordered(const Visit& earlier, const Visit& now) const {
  if (earlier.phase != now.phase || earlier.thread == now.thread || (earlier.bytes & now.bytes) == 0)
    return false;
  return earlier.thread / warpSize != now.thread / warpSize ||
         clocks_[now.thread][earlier.thread % warpSize] <= earlier.clock;
}

void Hazards::settle_double_store() {
  if (!double_store_) return;
  const DoubleStore& store = *double_store_;
  if (memcmp(store.address, store.before.data(), store.before.size()) != 0) {
    findings_.emplace(store.key, store.finding);
  }
  double_store_.reset();
}

void Hazards::check(unsigned thread, const Access& access) {
  if (access.action != Action::load) settle_double_store();
  const auto& variable = static_cast<const Variable&>(*variable_near(access.address));
  const size_t begin = static_cast<const unsigned char*>(access.address) - variable.start;
  const size_t end = begin + access.bytes;
  Visit now{phase_, clocks_[thread][thread % warpSize], access.place, static_cast<uint16_t>(thread), 0};
  for (size_t start = begin / word_bytes * word_bytes; start < end; start += word_bytes) {
    now.bytes = (1U << min(end - start, word_bytes)) - (1U << (max(begin, start) - start));
    check_word(variable, start / word_bytes, now, access);
  }
}

void Hazards::check_word(const Variable& variable, size_t number, const Visit& now, const Access& access) {
  Word& word = variable.words[number];
  const auto where = [&] {
    return format("byte %zu of `%s`, in block %s", number * word_bytes + __builtin_ctz(now.bytes),
                  variable.name, to_text(blockIdx).c_str());
  };

  for (const Action action : {Action::store, Action::atomic, Action::load}) {
    if (action == access.action && action != Action::store) continue;
    const History& history = word.by_action[static_cast<int>(action)];
    for (const Visit& earlier : {history.latest, history.latest_of_another, history.first}) {
      const FindingKey key{Flaw::race, earlier.place, now.place};
      if (!is_unordered(earlier, now) || findings_.count(key) != 0) continue;
      Finding finding{"no barrier lies between two accesses to " + where(), deed_text(earlier.thread, action),
                      deed_text(now.thread, access.action)};
      if (action != access.action) {
        findings_.emplace(key, std::move(finding));
      } else if (!double_store_) {
        const std::string before(static_cast<const char*>(access.address), access.bytes);
        double_store_ = {key, std::move(finding), access.address, before};
      }
    }
  }

  if (std::exchange(word.written_in, block_phase_) != block_phase_) word.written = 0;
  if (access.action != Action::store && (now.bytes & ~word.written) != 0) {
    // memcpy and memset write unseen, but they leave no poison.
    const unsigned char* bytes = variable.start + number * word_bytes;
    const FindingKey key{Flaw::unwritten, outside, now.place};
    if (std::count(bytes, bytes + word_bytes, emulator::poison) >= __builtin_popcount(15 & ~word.written) &&
        findings_.count(key) == 0) {
      findings_[key] = {"nobody has written " + where(), "", deed_text(now.thread, access.action)};
    }
  }
  if (access.action != Action::load) word.written |= now.bytes;

  History& history = word.by_action[static_cast<int>(access.action)];
  if (history.first.phase != now.phase) history.first = now;
  if (history.latest.thread != now.thread) history.latest_of_another = history.latest;
  history.latest = now;
}

}  // namespace explain
