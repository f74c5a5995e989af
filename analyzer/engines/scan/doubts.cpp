#include "analyzer/engines/scan/doubts.h"

#include "analyzer/base/knowledge/knowledge.h"
#include "analyzer/base/support/text.h"

namespace lockgap::scan {
namespace {

/// Up to this many functions, a path is short enough for the life-cycle rows to tell all of it.
constexpr size_t shortPath = 2;

bool isNamedForSetUp(const Contexts& contexts, const Path& path, size_t innermost) {
  const auto isLifeCycleWord = [](const std::string& word) {
    return knowledge::matchesAny(knowledge::table().lifeCycleWords, word);
  };
  return path.size() > shortPath &&
         std::ranges::any_of(std::span(path).last(std::min(innermost, path.size())),
                             [&](const auto& hop) {
                               const std::string& name =
                                   contexts.program().text(contexts.functionOf(hop.first).name);
                               return std::ranges::any_of(split(name, "_"), isLifeCycleWord);
                             });
}

/// No more than a small object's accessors.
constexpr unsigned sitesOfSmallObject = 5;

class Doubts {
public:
  Doubts(const Contexts& contexts, const MinedRule& mined, const Use& offender)
      : contexts_(contexts), program_(contexts.program()), mined_(mined), offender_(offender),
        path_(pathsTo(contexts, offender, 1).front()) {}

  [[nodiscard]] std::string beside(const Use& other) const {
    const bool isNode =
        offender_.step->has(Step::ListLink) && mined_.rule.lockPlace != LockPlace::SameObject;
    if (isNode && (path_.size() > shortPath || takesLock(path_.back())))
      return "the node may be on another list than the one that the lock guards";
    if (isInBuffer(offender_) || isInBuffer(other))
      return "the field is in a buffer that has one owner at a time";
    if (offender_.touch->running != knowledge::activity::all &&
        contexts_.node(other.node).situation->caller >= Caller::Unknown)
      return "it runs while the device is going up or down";
    // Whoever takes a lock was not called with it, and knows that others may be about.
    if (takesLock(path_.back()))
      return {};
    if (callerMayHoldLock() || (path_.size() > 1 && isNeverCalled()))
      return "its callers were not scanned, and may hold the lock";
    if (offender_.touch->running != knowledge::activity::all &&
        (path_.size() > shortPath || (other.activity & knowledge::activity::background) == 0))
      return "it runs while the device is going up or down";
    if (isNamedForSetUp(contexts_, path_, path_.size()) ||
        isNamedForSetUp(contexts_, pathsTo(contexts_, other, 1).front(), 2))
      return "by their names, the functions on one side set the object up or take it down";
    if (mayBeOtherElement(other))
      return "the two may use different elements of the array";
    if (mined_.rule.lockPlace != LockPlace::SameObject &&
        mined_.rule.lockPlace != LockPlace::Global && isOnlyObeyedHere() &&
        path_.size() > shortPath)
      return "the function may own the object, and be called under the lock by chance";
    if (statesLock(offender_.function))
      return {};
    if (mayHaveOwner())
      return "the object has no lock of its own, and whoever writes it without one may own it";
    if (obeysElsewhere(offender_.function))
      return isLockedMostly() && hasCallerThatNeverLocks()
                 ? ""
                 : "its callers differ in ways that were not followed";
    if (!mined_.holdsAtMostSites && (mined_.rule.statedBy.empty() || path_.size() > shortPath))
      return "too many places that use the field lack the lock";
    return {};
  }

private:
  [[nodiscard]] bool takesLock(const Path::value_type& hop) const {
    return contexts_.node(hop.first).changes(mined_.lock);
  }

  [[nodiscard]] bool callerMayHoldLock() const {
    const Node& node = contexts_.node(offender_.node);
    if (contexts_.isLeftHeld(mined_.lock) &&
        knowledge::matchesAny(knowledge::table().chainedCallbacks,
                              program_.text(contexts_.entries()[node.bestEntry].slot)))
      return true;
    return node.situation->caller != Caller::Known &&
           (program_.declarationOf(mined_.lock).empty() || contexts_.isLeftHeld(mined_.lock)) &&
           std::ranges::none_of(path_, [&](const auto& hop) { return takesLock(hop); });
  }

  [[nodiscard]] bool isNeverCalled() const {
    return contexts_.entries()[contexts_.node(path_.front().first).bestEntry].slot == 0 &&
           obeysElsewhere(offender_.function);
  }

  [[nodiscard]] bool isInBuffer(const Use& use) const {
    return use.touch->home != 0 && knowledge::kindOfType(program_.ownerOf(use.touch->home)) ==
                                       knowledge::TypeKind::Unshared;
  }

  /// Buffers, descriptors and requests are under a lock only while they are on somebody's list.
  [[nodiscard]] bool mayHaveOwner() const {
    const Text field = offender_.touch->field;
    return program_.ownerOf(field) != program_.ownerOf(mined_.lock) &&
           program_.ownerOf(field) != mined_.rule.variable &&
           (mined_.sites > sitesOfSmallObject || path_.size() > shortPath + 1) &&
           std::ranges::any_of(mined_.lacking, &Use::isWrite);
  }

  /// Then nothing but this one function speaks for the rule.
  [[nodiscard]] bool isOnlyObeyedHere() const {
    return mined_.obeying.front().function == offender_.function &&
           mined_.obeying.back().function == offender_.function;
  }

  /// A helper that takes the index is usually given different ones under different locks.
  [[nodiscard]] bool mayBeOtherElement(const Use& other) const {
    const auto isIndexedForCaller = [&](const Use& use) {
      return use.isAnyElement && contexts_.node(use.node).depth > 1 &&
             !contexts_.node(use.node).changes(mined_.lock);
    };
    return isIndexedForCaller(other) &&
           (isIndexedForCaller(offender_)
                ? path_.size() > shortPath || obeysElsewhere(offender_.function)
                : !offender_.isAnyElement);
  }

  [[nodiscard]] bool statesLock(FunctionId function) const {
    return std::ranges::any_of(program_.function(function).steps, [&](const Step& step) {
      return step.kind == Step::Kind::Require && step.name == mined_.lock;
    });
  }

  [[nodiscard]] bool obeysElsewhere(FunctionId function) const {
    return std::ranges::binary_search(mined_.obeying, function, {}, &Use::function);
  }

  /// By the places that call it, which a helper that many entries reach cannot outvote.
  [[nodiscard]] bool isLockedMostly() const {
    const auto countCallers = [&](const std::vector<Use>& uses) {
      std::set<std::pair<FunctionId, Index>> callers;
      for (const Use& use :
           std::ranges::equal_range(uses, offender_.function, {}, &Use::function)) {
        for (const auto& [caller, step] : contexts_.node(use.node).callers)
          callers.emplace(contexts_.node(caller).situation->function, step);
      }
      return callers.size();
    };
    return countCallers(mined_.obeying) >= countCallers(mined_.lacking);
  }

  /// Then that caller is the one to mend. Further out, the lack is too often an artefact.
  [[nodiscard]] bool hasCallerThatNeverLocks() const {
    if (path_.size() <= shortPath + 1)
      return true;
    const FunctionId caller = contexts_.node(path_[path_.size() - 2].first).situation->function;
    return !contexts_.isEverCalledWith(caller, mined_.lock);
  }

  const Contexts& contexts_;
  const Program& program_;
  const MinedRule& mined_;
  const Use& offender_;
  Path path_;
};

} // namespace

std::string doubtAbout(const Contexts& contexts, const MinedRule& mined, const Use& offender,
                       const Use& other) {
  return Doubts(contexts, mined, offender).beside(other);
}

} // namespace lockgap::scan
