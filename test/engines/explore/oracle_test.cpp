// The search against brute force, on random litmus programs.

#include "analyzer/engines/explore/search/search.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

namespace lockgap::explore {
namespace {

constexpr unsigned variables = 3;
constexpr unsigned lockVariable = variables;

struct Instruction {
  enum Kind : std::uint8_t {
    Load,
    Store,
    Fence,
    Exchange,
    Increment,
    LoadAndSkipIfZero,
    Lock,
    Unlock
  };
  Kind kind = Load;
  unsigned variable = 0;
  unsigned value = 0;
};
using Code = std::vector<std::vector<Instruction>>;

/// What each thread has read and how far it has come, and the memory.
struct Outcome {
  std::vector<std::vector<unsigned>> reads;
  std::vector<size_t> positions;
  std::array<unsigned, variables + 1> memory{};

  explicit Outcome(size_t threads) : reads(threads), positions(threads) {}
  auto operator<=>(const Outcome&) const = default;
};

/// The textbook machine with store buffers, tried in every way. It shares no code with the search.
class BruteForce {
public:
  BruteForce(const Code& code, Model model) : code_(code), model_(model) {}

  std::set<Outcome> outcomes() {
    add({Outcome(code_.size()), std::vector<Buffer>(code_.size())});
    std::set<Outcome> ends;
    while (!waiting_.empty()) {
      const State state = std::move(waiting_.back());
      waiting_.pop_back();
      const size_t before = moves_;
      for (size_t thread = 0; thread < code_.size(); ++thread) {
        flush(state, thread);
        if (state.first.positions[thread] < code_[thread].size())
          run(state, thread);
      }
      if (moves_ == before)
        ends.insert(state.first);
    }
    return ends;
  }

private:
  using Buffer = std::vector<std::pair<unsigned, unsigned>>;
  using State = std::pair<Outcome, std::vector<Buffer>>;

  void add(const State& state) {
    ++moves_;
    if (seen_.insert(state).second)
      waiting_.push_back(state);
  }

  void flush(const State& state, size_t thread) {
    const Buffer& buffer = state.second[thread];
    std::set<unsigned> passed;
    for (int i = 0; i < std::ssize(buffer) && (i == 0 || model_ == Model::Pso); ++i) {
      if (!passed.insert(buffer[i].first).second)
        continue;
      State next = state;
      next.first.memory.at(buffer[i].first) = buffer[i].second;
      next.second[thread].erase(next.second[thread].begin() + i);
      add(next);
    }
  }

  void run(State state, size_t thread) {
    Outcome& outcome = state.first;
    Buffer& buffer = state.second[thread];
    const auto [kind, variable, value] = code_[thread][outcome.positions[thread]++];
    unsigned& cell = outcome.memory.at(variable);
    unsigned seen = cell;
    for (const auto& [buffered, bufferedValue] : buffer)
      seen = buffered == variable ? bufferedValue : seen;

    const bool isLocked = kind == Instruction::Exchange || kind >= Instruction::Lock;
    // Under SC too, others can come between the two halves of an increment.
    const bool drains = isLocked || kind == Instruction::Fence || model_ == Model::Sc;
    if ((drains && !buffer.empty()) || (kind == Instruction::Lock && cell != 0))
      return;
    if (kind != Instruction::Store && kind != Instruction::Fence && kind < Instruction::Lock)
      outcome.reads[thread].push_back(seen);
    if (kind == Instruction::LoadAndSkipIfZero && seen == 0)
      ++outcome.positions[thread];
    const unsigned stored = kind == Instruction::Increment ? seen + 1 : value;
    if (isLocked)
      cell = stored;
    else if (kind == Instruction::Store || kind == Instruction::Increment)
      buffer.emplace_back(variable, stored);
    add(state);
  }

  const Code& code_;
  Model model_;
  std::set<State> seen_;
  std::vector<State> waiting_;
  size_t moves_ = 0;
};

class Interpreter final : public Program, public SearchListener {
public:
  explicit Interpreter(const Code& code) : code_(code), now_(code.size()), next_(code.size()) {}

  [[nodiscard]] ThreadId threadCount() const override { return code_.size(); }
  [[nodiscard]] const Operation& next(ThreadId thread) const override {
    using Kind = Operation::Kind;
    static constexpr std::array kinds{Kind::Load,   Kind::Store, Kind::Fence, Kind::Atomic,
                                      Kind::Modify, Kind::Load,  Kind::Sync,  Kind::Sync};
    if (now_.positions[thread] >= code_[thread].size())
      return next_[thread] = {};
    const auto [kind, variable, value] = code_[thread][now_.positions[thread]];
    return next_[thread] = {.kind = kinds.at(kind),
                            .sync = kind == Instruction::Lock ? Sync::Lock : Sync::Unlock,
                            .size = 4,
                            .address = Address{variable} * 4,
                            .argument = value};
  }
  std::optional<ThreadId> perform(ThreadId thread, Data& data) override {
    past_.push_back(now_);
    const auto [kind, variable, value] = code_[thread][now_.positions[thread]++];
    if (kind != Instruction::Store && kind != Instruction::Fence && kind < Instruction::Lock)
      now_.reads[thread].push_back(data.word());
    if (kind == Instruction::LoadAndSkipIfZero && data.word() == 0)
      ++now_.positions[thread];
    data = Data::of(kind == Instruction::Increment ? data.word() + 1 : value);
    return std::nullopt;
  }
  void timeOut(ThreadId /*thread*/) override { FAIL() << "nothing has a timeout"; }
  [[nodiscard]] bool isOver() const override { return false; }
  [[nodiscard]] Data read(Address address, unsigned /*size*/) const override {
    return Data::of(now_.memory.at(address / 4));
  }
  void write(Address address, unsigned /*size*/, const Data& data) override {
    past_.push_back(now_);
    now_.memory.at(address / 4) = data.word();
  }
  [[nodiscard]] Mark mark() const override { return {past_.size()}; }
  void rollBack(Mark mark) override {
    for (; past_.size() > mark.steps; past_.pop_back())
      now_ = past_.back();
  }
  bool executionEnded(Ending ending) override {
    if (ending == Ending::Whole)
      outcomes_.insert(now_);
    return true;
  }
  [[nodiscard]] const std::set<Outcome>& outcomes() const { return outcomes_; }

private:
  const Code& code_;
  Outcome now_;
  std::vector<Outcome> past_;
  std::set<Outcome> outcomes_;
  mutable std::vector<Operation> next_;
};

/// A skip may jump over a lock or an unlock, so some of them deadlock.
Code randomCode(unsigned seed) {
  std::mt19937 random(seed);
  const auto below = [&](unsigned limit) { return static_cast<unsigned>(random() % limit); };
  Code code(2 + below(3));
  const unsigned used = 2 + below(variables - 1);
  for (std::vector<Instruction>& thread : code) {
    for (unsigned left = 1 + below(9 / code.size() + 1); left > 0; --left) {
      const unsigned kind = below(3) == 0 ? below(Instruction::Lock) : below(2);
      thread.push_back({static_cast<Instruction::Kind>(kind), below(used), below(4)});
    }
    if (below(3) == 0) {
      const unsigned first = below(thread.size());
      thread.insert(thread.begin() + first + 1 + below(thread.size() - first),
                    {Instruction::Unlock, lockVariable, 0});
      thread.insert(thread.begin() + first, {Instruction::Lock, lockVariable, ownerMark});
    }
  }
  return code;
}

class Oracle : public testing::TestWithParam<Model> {};

TEST_P(Oracle, TheSearchReachesExactlyTheOutcomesOfBruteForce) {
  for (unsigned seed = 0; seed < 1500; ++seed) {
    const Code code = randomCode(seed);
    Interpreter program(code);
    MemoryModel memory(program, GetParam());
    ASSERT_TRUE(Search(program, memory, program).run());
    const std::set<Outcome> expected = BruteForce(code, GetParam()).outcomes();
    ASSERT_TRUE(program.outcomes() == expected)
        << "seed " << seed << ": " << program.outcomes().size() << " outcomes for "
        << expected.size();
  }
}

INSTANTIATE_TEST_SUITE_P(Models, Oracle, testing::Values(Model::Sc, Model::Tso, Model::Pso));

} // namespace
} // namespace lockgap::explore
