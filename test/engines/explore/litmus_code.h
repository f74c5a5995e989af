#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <vector>

/// Small random programs, for the search and for brute force.
namespace lockgap::explore::litmus {

inline constexpr unsigned variables = 3;
inline constexpr unsigned lockVariable = variables;
inline constexpr unsigned semaphoreVariable = variables + 1;
inline constexpr unsigned owner = 1U << 31U;

struct Instruction {
  enum Kind : std::uint8_t {
    Load,
    Store,
    Fence,
    Exchange,
    Increment,
    LoadAndSkipIfZero,
    /// From 0 to the value.
    CompareExchange,
    ChooseAndSkipIfZero,
    StoreFence,
    Membarrier,
    Lock,
    TryLockAndSkipIfTaken,
    Unlock,
    UnlockByStore,
    Post,
    Take,
  };
  Kind kind = Load;
  unsigned variable = 0;
  unsigned value = 0;

  [[nodiscard]] bool tellsWhatItRead() const {
    return kind == Load || (kind >= Exchange && kind <= ChooseAndSkipIfZero) ||
           kind == TryLockAndSkipIfTaken;
  }
  [[nodiscard]] bool skipsAfterReading(unsigned read) const {
    return kind == TryLockAndSkipIfTaken
               ? read != 0
               : (kind == LoadAndSkipIfZero || kind == ChooseAndSkipIfZero) && read == 0;
  }
};
using Code = std::vector<std::vector<Instruction>>;

/// What each thread has read and how far it has come, and the memory.
struct Outcome {
  std::vector<std::vector<unsigned>> reads;
  std::vector<size_t> positions;
  std::array<unsigned, variables + 2> memory{};

  explicit Outcome(size_t threads) : reads(threads), positions(threads) {}
  auto operator<=>(const Outcome&) const = default;
};

/// A skip may jump over a lock or an unlock, so some of them deadlock. The plain ones have only the
/// first six kinds of instruction, and a lock.
inline Code randomCode(unsigned seed, bool isPlain) {
  using Kind = Instruction::Kind;
  std::mt19937 random(seed);
  const auto below = [&](unsigned limit) { return static_cast<unsigned>(random() % limit); };
  Code code(2 + below(3));
  const unsigned used = isPlain ? 2 + below(variables - 1) : 1 + below(variables);
  const unsigned kinds = isPlain ? Kind::CompareExchange : Kind::Lock;
  const Kind unlock = isPlain || below(2) == 0 ? Kind::Unlock : Kind::UnlockByStore;
  for (std::vector<Instruction>& thread : code) {
    for (unsigned left = 1 + below(9 / code.size() + 1); left > 0; --left) {
      const unsigned kind = below(3) == 0 ? below(kinds) : below(2);
      thread.push_back({static_cast<Kind>(kind), below(used), below(4)});
    }
    if (below(3) == 0) {
      const unsigned first = below(thread.size());
      thread.insert(thread.begin() + first + 1 + below(thread.size() - first),
                    {unlock, lockVariable, 0});
      const Kind lock = isPlain || below(4) != 0 ? Kind::Lock : Kind::TryLockAndSkipIfTaken;
      thread.insert(thread.begin() + first, {lock, lockVariable, owner});
    }
  }
  // As a join: the first thread reads what the others have left.
  if (!isPlain && below(3) == 0) {
    for (size_t other = 1; other < code.size(); ++other) {
      code[other].insert(code[other].end() - below(2), {Kind::Post, semaphoreVariable, 1});
      code[0].push_back({Kind::Take, semaphoreVariable});
    }
    code[0].push_back({Kind::Load, below(used)});
  }
  return code;
}

} // namespace lockgap::explore::litmus
