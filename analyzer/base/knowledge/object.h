#pragma once

#include "runtime-kmod/abi.h"

#include <cstdint>
#include <string>
#include <vector>

namespace lockgap::knowledge {

/// The way from a call's arguments to the thing that it acts on, such as
/// `arg(0).load("snd_pcm_substream.pcm").at("snd_pcm.open_mutex")`.
struct Object {
  enum class Root : std::uint8_t { None, Argument, Result, Key };

  struct Step {
    enum class Kind : std::uint8_t { Address, Load, Element, PointerCall, NumberCall };
    Kind kind;
    /// `struct.member`; for Element the struct; for a call the function.
    std::string name;
    /// For Element: the one object that gives the index.
    std::vector<Object> index;
  };

  Root root = Root::None;
  /// The argument's position, or the lockgap_key.
  unsigned number = 0;
  std::vector<Step> steps;
  /// Tells apart several things that one address or number stands for.
  std::string tag;

  [[nodiscard]] Object at(std::string member) const;
  [[nodiscard]] Object load(std::string member) const;
  [[nodiscard]] Object element(std::string type, Object index) const;
  [[nodiscard]] Object through(std::string function) const;
  [[nodiscard]] Object measuredBy(std::string function) const;
  [[nodiscard]] Object tagged(std::string name) const;

  /// What reports call it, or nothing if that depends on the argument.
  [[nodiscard]] std::string name() const;
  /// The same for `scan`, which ends in `[]` the name of a field that only points to the lock.
  [[nodiscard]] std::string lockName() const;
};

Object arg(unsigned position);
Object result();
Object key(lockgap_key wellKnown);
/// Something that exists once and has no address that a module could take, such as rtnl.
Object named(std::string name);

} // namespace lockgap::knowledge
