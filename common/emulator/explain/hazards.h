// Finds races in shared memory, and reads of what nobody wrote. Two accesses race if they come from different
// threads, one changes the memory, and no __syncthreads or common __syncwarp lies between them. That holds
// whichever ran first, so the emulator's fixed order hides nothing.
#pragma once

#include <array>
#include <optional>

#include "emulator/explain/findings.h"

namespace explain {

class Hazards {
 public:
  explicit Hazards(Findings& findings) : findings_(findings) {}

  void begin_block();
  void add_variable(const emulator::SharedVariable& variable);
  // The variable that an address is in or has strayed from, if any.
  const emulator::SharedVariable* variable_near(const void* address) const;

  // To be called just before an access that is within its variable.
  void check(unsigned thread, const Access& access);
  // Also stands for the end of the block.
  void pass_barrier();
  void synchronise_warp(unsigned warp, unsigned lanes);

 private:
  struct Visit {
    uint32_t phase;  // a phase lasts from one barrier to the next; they count from 1
    uint32_t clock;  // how many __syncwarp the thread had passed
    Place place;
    uint16_t thread;
    uint8_t bytes;  // a bit for each byte of the word
  };

  // Of one kind of access in one phase. Warps run one after another, so if any other warp came, the first
  // visit shows it. Within a warp, the latest visit of another thread is the one to be ordered.
  struct History {
    Visit first, latest, latest_of_another;
  };

  struct Word {
    History by_action[3];
    uint32_t written_in;  // the first phase of the block that `written` speaks of
    uint8_t written;
  };

  struct Variable : emulator::SharedVariable {
    Word* words;
  };

  // Threads may store the same value side by side, as when several raise one flag. Whether they did shows
  // only after the store.
  struct DoubleStore {
    FindingKey key;
    Finding finding;
    const void* address;
    std::string before;
  };

  bool is_unordered(const Visit& earlier, const Visit& now) const;
  void check_word(const Variable& variable, size_t number, const Visit& now, const Access& access);
  void settle_double_store();

  Findings& findings_;
  uint32_t phase_ = 0, block_phase_ = 0;
  std::vector<Variable> variables_;
  std::map<const void*, std::vector<Word>> words_;  // kept from block to block; stale phases mean nothing
  std::optional<DoubleStore> double_store_;

  // clocks_[t][lane] is that lane's count of __syncwarp, as far as thread t of the same warp has heard.
  std::array<uint32_t, warpSize> clocks_[emulator::max_block_threads] = {};
};

}  // namespace explain
