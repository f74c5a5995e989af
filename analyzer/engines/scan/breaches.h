#pragma once

#include "analyzer/engines/scan/feasibility.h"
#include "analyzer/engines/scan/ownership/back_ends.h"
#include "analyzer/engines/scan/ownership/hand_overs.h"
#include "analyzer/engines/scan/rules.h"

namespace lockgap::scan {

using Breach = UntriagedRace;

/// Finds the accesses that lack a rule's lock and can meet one that has it.
class BreachFinder {
public:
  BreachFinder(const Contexts& contexts, bool wantsHidden)
      : contexts_(contexts), program_(contexts.program()), feasibility_(contexts),
        backEnds_(program_), handOvers_(contexts), wantsHidden_(wantsHidden) {}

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

  /// Uses that agree on this have the same partners: their kind, their module and their back end.
  using Class = std::tuple<decltype(Use().kind()), Text, std::optional<Index>>;

  [[nodiscard]] Class classOf(const Use& use) const;
  [[nodiscard]] std::vector<Use> distinctObeying(const MinedRule& mined) const;
  [[nodiscard]] bool mayRace(const Use& offender, const Use& other, Text lock) const;
  [[nodiscard]] Candidate judge(const MinedRule& mined, const Use& offender,
                                const std::vector<Use>& others) const;
  [[nodiscard]] Candidate paired(const MinedRule& mined, const Use& offender,
                                 const Use& other) const;
  std::optional<Breach> firstFeasible(std::vector<Candidate>& candidates);
  [[nodiscard]] RaceUsage usageIn(const Candidate& candidate) const;
  void chooseWorstPartner(Candidate& candidate) const;
  [[nodiscard]] Breach describeBreach(const Candidate& candidate, const Path& path) const;

  const Contexts& contexts_;
  const Program& program_;
  Feasibility feasibility_;
  BackEnds backEnds_;
  HandOvers handOvers_;
  bool wantsHidden_;
  /// Of the field in hand.
  FieldUsage<FunctionId> usage_;
  unsigned infeasible_ = 0;
};

} // namespace lockgap::scan
