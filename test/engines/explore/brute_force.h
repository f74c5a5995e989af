#pragma once

#include "analyzer/engines/explore/search/program.h"
#include "test/engines/explore/litmus_code.h"

#include <set>

namespace lockgap::explore::litmus {

/// The textbook machine with store buffers, tried in every way. It shares no code with the search.
class BruteForce {
public:
  BruteForce(const Code& code, Model model) : code_(code), model_(model) {}

  std::set<Outcome> outcomes() {
    add({Outcome(code_.size()), std::vector<Processor>(code_.size())});
    std::set<Outcome> ends;
    while (!waiting_.empty()) {
      const State state = std::move(waiting_.back());
      waiting_.pop_back();
      const size_t before = moves_;
      for (size_t thread = 0; thread < code_.size(); ++thread) {
        flush(state, thread);
        interrupt(state, thread);
        if (state.first.positions[thread] < code_[thread].size()) {
          run(state, thread, 0);
          run(state, thread, 1);
        }
      }
      if (moves_ == before)
        ends.insert(state.first);
    }
    return ends;
  }

private:
  struct Buffered {
    unsigned variable;
    unsigned value;
    unsigned storeFences;
    auto operator<=>(const Buffered&) const = default;
  };
  struct Processor {
    std::vector<Buffered> buffer;
    unsigned storeFences = 0;
    /// In a membarrier: a bit for each thread that has yet to pass a fence.
    unsigned unfenced = 0;
    auto operator<=>(const Processor&) const = default;
  };
  using State = std::pair<Outcome, std::vector<Processor>>;

  void add(const State& state) {
    ++moves_;
    if (seen_.insert(state).second)
      waiting_.push_back(state);
  }

  void flush(const State& state, size_t thread) {
    const std::vector<Buffered>& buffer = state.second[thread].buffer;
    std::set<unsigned> passed;
    for (int i = 0; i < std::ssize(buffer) && (i == 0 || model_ == Model::Pso); ++i) {
      if (!passed.insert(buffer[i].variable).second ||
          buffer[i].storeFences != buffer[0].storeFences)
        continue;
      State next = state;
      next.first.memory.at(buffer[i].variable) = buffer[i].value;
      next.second[thread].buffer.erase(next.second[thread].buffer.begin() + i);
      add(next);
    }
  }

  void interrupt(const State& state, size_t caller) {
    for (size_t thread = 0; thread < code_.size(); ++thread) {
      if ((state.second[caller].unfenced >> thread & 1U) == 0 ||
          !state.second[thread].buffer.empty())
        continue;
      State next = state;
      next.second[caller].unfenced &= ~(1U << thread);
      add(next);
    }
  }

  [[nodiscard]] bool drains(Instruction::Kind kind) const {
    // Under SC too, others can come between the two halves of an increment.
    return model_ == Model::Sc ||
           (kind != Instruction::Load && kind != Instruction::Store &&
            kind != Instruction::Increment && kind != Instruction::LoadAndSkipIfZero &&
            kind != Instruction::StoreFence && kind != Instruction::UnlockByStore);
  }

  void run(State state, size_t thread, unsigned choice) {
    Outcome& outcome = state.first;
    Processor& own = state.second[thread];
    const Instruction& instruction = code_[thread][outcome.positions[thread]++];
    const auto [kind, variable, value] = instruction;
    unsigned& cell = outcome.memory.at(variable);
    unsigned seen = cell;
    for (const Buffered& store : own.buffer)
      seen = store.variable == variable ? store.value : seen;
    if (kind == Instruction::ChooseAndSkipIfZero)
      seen = choice;
    else if (choice != 0)
      return;
    if ((drains(kind) && !own.buffer.empty()) || own.unfenced != 0 ||
        (kind == Instruction::Lock && cell != 0) || (kind == Instruction::Take && cell == 0))
      return;

    if (instruction.tellsWhatItRead())
      outcome.reads[thread].push_back(seen);
    outcome.positions[thread] += instruction.skipsAfterReading(seen) ? 1 : 0;
    own.storeFences +=
        kind == Instruction::StoreFence || kind == Instruction::UnlockByStore ? 1 : 0;
    if (kind == Instruction::Store || kind == Instruction::UnlockByStore ||
        kind == Instruction::Increment)
      own.buffer.push_back(
          {variable, kind == Instruction::Increment ? seen + 1 : value, own.storeFences});
    else if (kind == Instruction::Membarrier)
      own.unfenced = ((1U << code_.size()) - 1) & ~(1U << thread);
    else if (kind == Instruction::Post || kind == Instruction::Take)
      cell += kind == Instruction::Post ? 1 : -1;
    else if (kind == Instruction::CompareExchange || kind == Instruction::TryLockAndSkipIfTaken)
      cell = cell == 0 ? value : cell;
    else if (kind == Instruction::Exchange || kind >= Instruction::Lock)
      cell = value;
    add(state);
  }

  const Code& code_;
  Model model_;
  std::set<State> seen_;
  std::vector<State> waiting_;
  size_t moves_ = 0;
};

} // namespace lockgap::explore::litmus
