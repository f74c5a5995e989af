#pragma once

#include "analyzer/engines/fuzz/guest.h"
#include "analyzer/engines/fuzz/input/arguments.h"

#include <deque>

namespace lockgap::fuzz {

/// All the sorts of action that this driver and this guest allow, and what has come of each.
class Repertoire {
public:
  Repertoire(const Inputs& inputs, const std::vector<Offer>& offers, Random& random);

  /// One sort that has not been tried on its own, the most promising first. Empty after the last.
  Program nextUntried();
  /// An action, after the one that fetches its argument if it has one. It is mostly on the same
  /// device as `near`, if that is given.
  Program draw(const Action* near = nullptr);
  void vary(Action& action);
  [[nodiscard]] bool knows(const Action& action) const { return find(action) != nullptr; }
  /// The parts of an ioctl's argument.
  [[nodiscard]] std::vector<Member> fieldsOf(const Action& action) const;

  /// Charges the actions their time, and credits them with `gain`.
  void charge(const Program& program, const Outcome& outcome, double gain);
  /// After a program of nextUntried(): one that does not reach the driver is seldom drawn.
  void judge(const Program& program, const Outcome& outcome, bool reachedDriver);

private:
  /// In the order in which they are first tried.
  enum class Family : std::uint8_t {
    OwnIoctls,
    Steps,
    OwnAttributes,
    Scripts,
    Calls,
    ClassIoctls,
    OtherAttributes,
    Idle,
  };

  struct Sort {
    Action action;
    Family family = Family::Idle;
    const Ioctl* ioctl = nullptr;
    const Ioctl* getter = nullptr;
    Account account;
  };

  struct Shelf {
    Account account;
    std::vector<Sort*> sorts;
  };

  /// An action without its arguments.
  using Key = std::tuple<Verb, std::string, std::string, std::uint64_t>;
  static Key keyOf(const Action& action);

  void add(Family family, Action action, const Ioctl* ioctl = nullptr,
           const Ioctl* getter = nullptr);
  void addIoctls(Family family, const std::string& node, const std::vector<const Ioctl*>& ioctls);
  void addNode(const Offer& node);
  void addAttribute(const Offer& attribute);
  void shelve(const std::vector<Offer>& offers);
  Shelf& shelfOf(Family family) { return shelves_.at(static_cast<size_t>(family)); }
  [[nodiscard]] const Sort* find(const Action& action) const;
  Arguments argumentsFor(const Action& action, const Ioctl* ioctl);
  Program make(const Sort& sort);

  const Inputs& inputs_;
  Random& random_;
  std::map<std::string, std::vector<Ioctl>> classIoctls_;
  std::deque<Sort> sorts_;
  std::map<Key, Sort*> byKey_;
  std::array<Shelf, static_cast<size_t>(Family::Idle) + 1> shelves_;
  std::deque<const Sort*> untried_;
  /// What each attribute shows.
  std::map<std::string, std::string> shown_;
};

} // namespace lockgap::fuzz
