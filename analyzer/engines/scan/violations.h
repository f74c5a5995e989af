#pragma once

#include "analyzer/engines/scan/filters/feasibility.h"
#include "analyzer/engines/scan/filters/filters.h"
#include "analyzer/engines/scan/standings.h"

namespace lockgap::scan {

/// Finds the accesses that lack a rule's lock and can meet one that has it.
class ViolationFinder {
public:
  ViolationFinder(const Contexts& contexts, std::optional<double> threshold, bool wantsHidden)
      : contexts_(contexts), program_(contexts.program()), standings_(contexts, threshold),
        sides_(contexts), filters_(contexts, sides_), feasibility_(contexts),
        wantsHidden_(wantsHidden) {}

  /// One for each offending function and each name that it has for the field. Of one that is hidden
  /// and not wanted, only the id and the filter are filled in.
  std::vector<UntriagedRace> violationsOf(const std::vector<MinedRule>& rules,
                                          const std::vector<Use>& uses);

  [[nodiscard]] const Feasibility& feasibility() const { return feasibility_; }
  [[nodiscard]] unsigned infeasible() const { return infeasible_; }

private:
  /// An access without the lock, and those with it that it conflicts with.
  struct Suspect {
    const MinedRule* rule = nullptr;
    Use use;
    const std::vector<Use>* partners = nullptr;
    Standing standing = Standing::Weak;
  };
  /// By their function, and their name for the field.
  using Suspects = std::map<std::pair<FunctionId, Text>, std::vector<Suspect>>;
  struct Violation {
    const MinedRule* rule = nullptr;
    const Side* offender = nullptr;
    const Side* other = nullptr;
    Standing standing = Standing::Weak;
    Doubt doubt;
  };

  [[nodiscard]] bool conflict(const Use& offender, const Use& other, Text lock) const;
  [[nodiscard]] std::vector<Use> partnersOf(const Use& offender, const std::vector<Use>& obeying,
                                            Text lock) const;
  void addSuspects(const MinedRule& mined, bool isRival, Suspects& suspects);
  const std::vector<Side>& sidesOf(const Use& use);
  void addViolations(const Suspect& suspect, std::vector<Violation>& violations);
  bool isFeasible(const Side& side, Text lock);
  std::optional<UntriagedRace> bestOf(std::vector<Suspect> suspects);
  [[nodiscard]] RaceUsage usageIn(const Violation& violation) const;
  [[nodiscard]] UntriagedRace described(const Violation& violation) const;
  [[nodiscard]] UntriagedRace hiddenAs(Hidden filter, const Suspect& suspect) const;

  const Contexts& contexts_;
  const Program& program_;
  Standings standings_;
  Sides sides_;
  Filters filters_;
  Feasibility feasibility_;
  bool wantsHidden_;
  unsigned infeasible_ = 0;
  // Of the field in hand.
  FieldUsage<FunctionId> usage_;
  std::deque<std::vector<Use>> partners_;
  std::map<const Touch*, std::vector<Side>> sidesByTouch_;
};

} // namespace lockgap::scan
