#pragma once

#include "analyzer/base/finding/exploration.h"
#include "analyzer/engines/explore/process/machine.h"

struct Dwfl;

namespace lockgap::explore {

/// Names addresses by the symbols and lines that the modules have, if any.
class Symbols {
public:
  explicit Symbols(const AddressSpace& space);
  ~Symbols();
  Symbols(const Symbols&) = delete;
  Symbols& operator=(const Symbols&) = delete;

  /// Of the inlined functions there, the innermost that is the program's own.
  [[nodiscard]] CodePlace placeOf(Address code) const { return describe(code).place; }
  /// That code if it is the program's own. Otherwise the call in the program that led to it.
  [[nodiscard]] Address ownCodeFor(Address code, const Moment& moment) const;
  [[nodiscard]] CodePlace ownPlaceOf(Address code, const Moment& moment) const {
    return placeOf(ownCodeFor(code, moment));
  }
  /// The code's module, offset and symbol, of which ids are made, with the line of that call.
  [[nodiscard]] CodePlace placeOf(Address code, Address ownCode) const;
  [[nodiscard]] std::string variableAt(Address address) const;

  /// To be called when the execution has changed.
  void forgetExecution() { changesByWord_.clear(); }

private:
  struct Described {
    CodePlace place;
    bool isOwn = false;
  };
  struct Unwinding;

  [[nodiscard]] static Address offsetIn(const Module& module, Address address);
  [[nodiscard]] const Described& describe(Address code) const;
  [[nodiscard]] std::optional<std::uint64_t> stackWordAt(Address address) const;

  const AddressSpace& space_;
  Dwfl* session_;
  mutable std::map<Address, Described> described_;
  /// Of the unwinding under way.
  mutable const Moment* moment_ = nullptr;
  /// For the stacks: where each word's changes are among Tracking's.
  mutable std::unordered_map<const std::uint64_t*, std::vector<size_t>> changesByWord_;
};

} // namespace lockgap::explore
