// The search against brute force, on random litmus programs.

#include "analyzer/engines/explore/search/search.h"
#include "test/engines/explore/brute_force.h"

#include <gtest/gtest.h>

#include <deque>

namespace lockgap::explore::litmus {
namespace {

class Interpreter final : public Program {
public:
  explicit Interpreter(const Code& code) : code_(code), now_(code.size()), next_(code.size()) {
    for (ThreadId thread = 0; thread < code.size(); ++thread)
      passStoreFences(thread);
  }

  [[nodiscard]] ThreadId threadCount() const override { return code_.size(); }
  [[nodiscard]] const Operation& next(ThreadId thread) const override {
    using Kind = Operation::Kind;
    static constexpr std::array kinds{Kind::Load,   Kind::Store,      Kind::Fence,  Kind::Atomic,
                                      Kind::Modify, Kind::Load,       Kind::Atomic, Kind::Choice,
                                      Kind::None,   Kind::Membarrier, Kind::Sync,   Kind::Sync,
                                      Kind::Sync,   Kind::Store,      Kind::Sync,   Kind::Sync};
    static constexpr std::array syncs{Sync::Lock,   Sync::TryLock, Sync::Unlock,
                                      Sync::Unlock, Sync::Add,     Sync::Take};
    const size_t position = now_.outcome.positions[thread];
    if (position >= code_[thread].size())
      return next_[thread] = {};
    const auto [kind, variable, value] = code_[thread][position];
    const bool compares = kind == Instruction::CompareExchange;
    const bool unlocks = kind == Instruction::UnlockByStore;
    return next_[thread] = {
               .kind = kinds.at(kind),
               .sync = syncs.at(kind < Instruction::Lock ? 0 : kind - Instruction::Lock),
               .writes = compares ? Operation::Writes::IfEqual : Operation::Writes::IfUnequal,
               .unlocks = unlocks,
               .size = static_cast<std::uint8_t>(kinds.at(kind) < Kind::Fence ? 4 : 0),
               .storeFences =
                   static_cast<std::uint16_t>(now_.storeFences[thread] + (unlocks ? 1 : 0)),
               .address = Address{variable} * 4,
               .argument = compares ? 0 : value,
               .code = position};
  }
  std::optional<ThreadId> perform(ThreadId thread, Data& data) override {
    past_.push_back(now_);
    const Instruction& instruction = code_[thread][now_.outcome.positions[thread]++];
    if (instruction.tellsWhatItRead())
      now_.outcome.reads[thread].push_back(data.word());
    now_.outcome.positions[thread] += instruction.skipsAfterReading(data.word()) ? 1 : 0;
    now_.storeFences[thread] += instruction.kind == Instruction::UnlockByStore ? 1 : 0;
    if (instruction.kind != Instruction::CompareExchange || data.word() == 0)
      data = Data::of(instruction.kind == Instruction::Increment ? data.word() + 1
                                                                 : instruction.value);
    passStoreFences(thread);
    return std::nullopt;
  }
  void timeOut(ThreadId /*thread*/) override { FAIL() << "nothing has a timeout"; }
  [[nodiscard]] bool isOver() const override { return false; }
  [[nodiscard]] Data read(Address address, unsigned /*size*/) const override {
    return Data::of(now_.outcome.memory.at(address / 4));
  }
  void write(Address address, unsigned /*size*/, const Data& data) override {
    past_.push_back(now_);
    now_.outcome.memory.at(address / 4) = data.word();
  }
  [[nodiscard]] Mark mark() const override { return {past_.size()}; }
  void rollBack(Mark mark) override {
    if (mark.steps < past_.size())
      now_ = past_[mark.steps];
    past_.resize(mark.steps, now_);
  }
  [[nodiscard]] const Outcome& outcome() const { return now_.outcome; }

private:
  struct State {
    Outcome outcome;
    std::array<unsigned, 4> storeFences{};

    explicit State(size_t threads) : outcome(threads) {}
  };

  void passStoreFences(ThreadId thread) {
    for (size_t& at = now_.outcome.positions[thread];
         at < code_[thread].size() && code_[thread][at].kind == Instruction::StoreFence; ++at)
      ++now_.storeFences[thread];
  }

  const Code& code_;
  State now_;
  std::vector<State> past_;
  mutable std::vector<Operation> next_;
};

struct Worker {
  Interpreter program;
  MemoryModel memory;
  Search search;
  bool hasRun = false;

  Worker(const Code& code, Model model, WakeupTree& tree, Equivalence equivalence)
      : program(code), memory(program, model), search(program, memory, tree, {equivalence}) {}
};

struct Explored {
  std::set<Outcome> outcomes;
  unsigned executions = 0;
};

/// The workers take turns at random, each staying in the middle of an execution meanwhile.
Explored search(const Code& code, Model model, Equivalence equivalence, unsigned workerCount = 1) {
  WakeupTree tree;
  std::deque<Worker> workers;
  for (unsigned count = 0; count < workerCount; ++count)
    workers.emplace_back(code, model, tree, equivalence);
  Explored explored;
  for (std::mt19937 random(workerCount); !tree.isFinished();) {
    // The first is slow, so that the others get far ahead of it.
    Worker& worker = workers[std::max(random() % workerCount, random() % workerCount)];
    if (std::exchange(worker.hasRun, false))
      worker.search.planAlternatives();
    if (!worker.search.takeNext())
      continue;
    worker.hasRun = true;
    const Ending ending = worker.search.run();
    EXPECT_NE(ending, Ending::Diverged);
    if (ending == Ending::Diverged)
      break;
    if (ending == Ending::Whole)
      explored.outcomes.insert(worker.program.outcome());
    explored.executions += ending == Ending::Whole ? 1 : 0;
  }
  return explored;
}

/// What nobody reads is no part of an outcome, for an equivalence that goes by what is read.
std::set<Outcome> withoutMemory(const std::set<Outcome>& outcomes) {
  std::set<Outcome> seen;
  for (Outcome outcome : outcomes) {
    outcome.memory = {};
    seen.insert(outcome);
  }
  return seen;
}

void checkAgainstBruteForce(Model model, bool isPlain, unsigned seeds) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(seed);
    const Code code = randomCode(seed, isPlain);
    const std::set<Outcome> expected = BruteForce(code, model).outcomes();
    const Explored ordered = search(code, model, Equivalence::Conflicts, 1 + seed % 2 * 2);
    const Explored observed = search(code, model, Equivalence::Observed, 1 + seed / 2 % 2 * 2);
    ASSERT_TRUE(ordered.outcomes == expected)
        << ordered.outcomes.size() << " outcomes for " << expected.size();
    ASSERT_TRUE(withoutMemory(observed.outcomes) == withoutMemory(expected))
        << withoutMemory(observed.outcomes).size() << " for " << withoutMemory(expected).size();
    EXPECT_LE(observed.executions, ordered.executions);
  }
}

class Oracle : public testing::TestWithParam<Model> {};

TEST_P(Oracle, TheSearchReachesExactlyTheOutcomesOfBruteForce) {
  checkAgainstBruteForce(GetParam(), true, 1500);
}

TEST_P(Oracle, AlsoWithChoicesBarriersAndMoreWaysToWait) {
  checkAgainstBruteForce(GetParam(), false, 1000);
}

TEST_P(Oracle, OfStoresThatNobodyReadsOnlyTheLastCounts) {
  Code code{{{Instruction::Store, 0, 1}}};
  for (unsigned value = 2; value <= 4; ++value)
    code.push_back({{Instruction::Store, 0, value}, {Instruction::Store, 0, value + 4}});
  EXPECT_EQ(search(code, GetParam(), Equivalence::Conflicts).executions, 630U);
  EXPECT_EQ(search(code, GetParam(), Equivalence::Observed).executions, 1U);
  code[0].push_back({Instruction::Load, 0});
  EXPECT_EQ(withoutMemory(search(code, GetParam(), Equivalence::Observed).outcomes).size(), 7U);
}

INSTANTIATE_TEST_SUITE_P(Models, Oracle, testing::Values(Model::Sc, Model::Tso, Model::Pso));

} // namespace
} // namespace lockgap::explore::litmus
