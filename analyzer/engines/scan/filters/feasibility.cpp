#include "analyzer/engines/scan/filters/feasibility.h"

#include <z3++.h>

#include <algorithm>

namespace lockgap::scan {
namespace {

using summary::Value;

/// Callers further out than this are taken to be possible.
constexpr size_t framesChecked = 5;
/// In Z3's own units of work, so that a busy machine gives the same answers. About 50 ms.
constexpr unsigned workLimit = 200'000;
constexpr unsigned timeLimitMs = 10'000;

/// One call of a function, without its loops' later rounds.
class Invocation {
public:
  Invocation(z3::solver& solver, const Function& function, const Node& node, Text lock)
      : solver_(solver), z3_(solver.ctx()), function_(function), node_(node), lock_(lock),
        terms_(function.values.size()) {}

  z3::expr term(Index index) {
    if (index == 0)
      return fresh(64);
    if (!terms_[index])
      terms_[index] = build(function_.values[index]);
    return *terms_[index];
  }

  void bindParameters(Invocation& caller, const Step& call) {
    const auto arguments = argumentsOf(caller.function_, call);
    for (Index index = 0; index < function_.values.size(); ++index) {
      const Value& value = function_.values[index];
      if (value.kind != Value::Kind::Parameter || value.number >= arguments.size())
        continue;
      const Index passed = arguments[value.number].value;
      if (passed != 0 && caller.function_.values[passed].bits == value.bits)
        terms_[index] = caller.term(passed);
    }
  }

  void requireReaching(Index step, bool withoutLock) {
    const auto last = static_cast<Index>(
        std::ranges::upper_bound(function_.blocks, step, {}, &summary::Block::end) -
        function_.blocks.begin());
    const std::vector<bool> leadsThere = blocksLeadingTo(last);
    std::vector<z3::expr> reached(last + 1, z3_.bool_val(false));
    std::vector<z3::expr> held(last + 1, z3_.bool_val(false));
    reached[0] = z3_.bool_val(true);
    held[0] = isSet(fresh(1));

    for (Index from = 0; from < last; ++from) {
      if (!leadsThere[from])
        continue;
      const z3::expr heldAtEnd = heldAfter(from, function_.blocks[from].end, held[from]);
      for (const summary::Edge& edge : function_.blocks[from].edges) {
        if (edge.target <= from || edge.target > last || !leadsThere[edge.target])
          continue;
        // An edge without a condition must still be free not to be taken.
        const z3::expr taken =
            reached[from] && (edge.condition != 0 || function_.blocks[from].edges.size() > 1
                                  ? isSet(term(edge.condition))
                                  : z3_.bool_val(true));
        const z3::expr isFirst = reached[edge.target];
        held[edge.target] = isFirst.is_false() || z3::eq(held[edge.target], heldAtEnd)
                                ? heldAtEnd
                                : z3::ite(taken, heldAtEnd, held[edge.target]);
        if (!isLoopHead_[edge.target])
          assign(edge, taken && !isFirst);
        reached[edge.target] = isFirst.is_false() ? taken : isFirst || taken;
      }
    }
    solver_.add(reached[last]);
    if (withoutLock)
      solver_.add(!heldAfter(last, step, held[last]));
  }

private:
  z3::expr fresh(unsigned bits) { return {z3_, Z3_mk_fresh_const(z3_, "v", z3_.bv_sort(bits))}; }
  z3::expr asBit(const z3::expr& truth) {
    return z3::ite(truth, z3_.bv_val(1, 1), z3_.bv_val(0, 1));
  }
  static z3::expr isSet(const z3::expr& bits) { return bits != 0; }

  z3::expr build(const Value& value) {
    if (value.kind == Value::Kind::Constant)
      return z3_.bv_val(value.number, value.bits);
    if (value.a == 0)
      return fresh(value.bits);
    const z3::expr a = term(value.a);
    const unsigned added = value.bits - a.get_sort().bv_size();
    switch (value.kind) {
    case Value::Kind::Equal:
      return asBit(a == term(value.b));
    case Value::Kind::UnsignedLess:
      return asBit(z3::ult(a, term(value.b)));
    case Value::Kind::SignedLess:
      return asBit(a < term(value.b));
    case Value::Kind::And:
      return a & term(value.b);
    case Value::Kind::Or:
      return a | term(value.b);
    case Value::Kind::Xor:
      return a ^ term(value.b);
    case Value::Kind::Add:
      return a + term(value.b);
    case Value::Kind::Subtract:
      return a - term(value.b);
    case Value::Kind::ZeroExtend:
      return z3::zext(a, added);
    case Value::Kind::SignExtend:
      return z3::sext(a, added);
    case Value::Kind::Truncate:
      return a.extract(value.bits - 1, 0);
    case Value::Kind::Select:
      return z3::ite(isSet(a), term(value.b), term(value.c));
    default:
      return fresh(value.bits);
    }
  }

  std::vector<bool> blocksLeadingTo(Index last) {
    std::vector<bool> leads(function_.blocks.size());
    isLoopHead_.assign(leads.size(), false);
    leads[last] = true;
    for (Index block = leads.size(); block-- > 0;) {
      for (const summary::Edge& edge : function_.blocks[block].edges) {
        if (edge.target <= block)
          isLoopHead_[edge.target] = true;
        else if (leads[edge.target])
          leads[block] = true;
      }
    }
    return leads;
  }

  void assign(const summary::Edge& edge, const z3::expr& taken) {
    for (const summary::Assignment& assignment : edge.assignments) {
      if (function_.values[assignment.phi].bits == function_.values[assignment.value].bits)
        solver_.add(z3::implies(taken, term(assignment.phi) == term(assignment.value)));
    }
  }

  z3::expr heldAfter(Index block, Index end, z3::expr held) {
    const Index first = block == 0 ? 0 : function_.blocks[block - 1].end;
    if (isLoopHead_[block] && !node_.lockChanges.empty())
      held = isSet(fresh(1));
    for (const auto& [index, lock] : node_.lockChanges) {
      if (lock != lock_ || index < first || index >= end)
        continue;
      const Step& step = function_.steps[index];
      if (step.kind == Step::Kind::Lock)
        held = held || isSet(term(step.value));
      else
        held = step.kind == Step::Kind::Unlock ? z3_.bool_val(false) : isSet(fresh(1));
    }
    return held;
  }

  z3::solver& solver_;
  z3::context& z3_;
  const Function& function_;
  const Node& node_;
  Text lock_;
  std::vector<std::optional<z3::expr>> terms_;
  std::vector<bool> isLoopHead_;
};

} // namespace

struct Feasibility::Solver {
  z3::context context;
  z3::solver solver{context, z3::solver::simple()};

  Solver() {
    solver.set("rlimit", workLimit);
    solver.set("timeout", timeLimitMs);
  }
};

Feasibility::Feasibility(const Contexts& contexts) : contexts_(contexts) {}
Feasibility::~Feasibility() = default;

bool Feasibility::mayHappen(const Path& path, Text lock) {
  if (!solver_)
    solver_ = std::make_unique<Solver>();
  z3::solver& solver = solver_->solver;
  solver.push();
  std::unique_ptr<Invocation> caller;
  const Step* call = nullptr;
  for (size_t at = path.size() - std::min(path.size(), framesChecked); at < path.size(); ++at) {
    const auto [node, step] = path[at];
    const Function& function = contexts_.functionOf(node);
    auto invocation = std::make_unique<Invocation>(solver, function, contexts_.node(node), lock);
    if (caller)
      invocation->bindParameters(*caller, *call);
    invocation->requireReaching(step, lock != 0);
    caller = std::move(invocation);
    call = &function.steps[step];
  }
  const z3::check_result result = solver.check();
  solver.pop();
  ++questions_;
  givenUp_ += result == z3::unknown ? 1 : 0;
  return result != z3::unsat;
}

} // namespace lockgap::scan
