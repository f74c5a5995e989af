#pragma once

#include "analyzer/base/finding/exploration.h"
#include "analyzer/engines/explore/process/address_space.h"

struct Dwfl;

namespace lockgap::explore {

/// Names addresses by the symbols and lines that the modules have, if any.
class Symbols {
public:
  explicit Symbols(const AddressSpace& space);
  ~Symbols();
  Symbols(const Symbols&) = delete;
  Symbols& operator=(const Symbols&) = delete;

  [[nodiscard]] CodePlace placeOf(Address code) const;
  [[nodiscard]] std::string variableAt(Address address) const;

private:
  [[nodiscard]] static Address offsetIn(const Module& module, Address address);

  const AddressSpace& space_;
  Dwfl* session_;
};

} // namespace lockgap::explore
