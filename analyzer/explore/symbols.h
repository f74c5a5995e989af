#pragma once

#include "analyzer/explore/process/address_space.h"
#include "analyzer/finding/exploration.h"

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
