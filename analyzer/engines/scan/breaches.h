#pragma once

#include "analyzer/engines/scan/feasibility.h"
#include "analyzer/engines/scan/rules.h"

namespace lockgap::scan {

using Breach = UntriagedRace;

/// Finds the accesses that lack a rule's lock and can meet one that has it.
class BreachFinder {
public:
  BreachFinder(const Contexts& contexts, bool wantsHidden)
      : contexts_(contexts), program_(contexts.program()), feasibility_(contexts),
        wantsHidden_(wantsHidden) {}

  /// One for each offending function, under the first of the rules that it breaks.
  std::vector<Breach> breachesOf(const std::vector<MinedRule>& rules, const std::vector<Use>& uses);

  [[nodiscard]] const Feasibility& feasibility() const { return feasibility_; }
  [[nodiscard]] unsigned infeasible() const { return infeasible_; }

private:
  struct Candidate {
    const MinedRule* rule = nullptr;
    Use offender;
    Use other;
    Hidden hidden = Hidden::No;
    /// Why it is hidden although its rule is well supported.
    std::string doubt;
  };

  [[nodiscard]] std::vector<Use> distinctObeying(const MinedRule& mined) const;
  [[nodiscard]] bool mayRace(const Use& offender, const Use& other, Text lock) const;
  [[nodiscard]] Candidate judge(const MinedRule& mined, const Use& offender,
                                const std::vector<Use>& others) const;
  std::optional<Breach> firstFeasible(std::vector<Candidate>& candidates,
                                      const std::vector<Use>& uses);
  [[nodiscard]] Breach describeBreach(const Candidate& candidate, const Path& path,
                                      const std::vector<Use>& uses) const;

  const Contexts& contexts_;
  const Program& program_;
  Feasibility feasibility_;
  bool wantsHidden_;
  unsigned infeasible_ = 0;
};

} // namespace lockgap::scan
