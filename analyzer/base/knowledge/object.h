#pragma once

#include "runtime-kmod/abi.h"

#include <cstdint>
#include <string>
#include <vector>

namespace lockgap::knowledge {

/// The way from a call's arguments to the thing that it acts on, such as
/// `$0->snd_pcm_substream.pcm/snd_pcm.open_mutex`.
struct Object {
  /// None is for something that exists once and has no address that a module could take.
  enum class Root : std::uint8_t { None, Argument, Result, Key, Number, PointerCall, NumberCall };

  struct Step {
    enum class Kind : std::uint8_t { Address, Load, Element };
    Kind kind;
    /// `struct.member`, or for Element the struct.
    std::string name;
    /// For Element: the one object that gives the index.
    std::vector<Object> index;
  };

  Root root = Root::None;
  /// The argument's position, the lockgap_key, or the number itself.
  std::int64_t number = 0;
  /// The function to call, or the kernel's own symbol for a global.
  std::string symbol;
  std::vector<Object> arguments;
  std::vector<Step> steps;
  /// Tells apart several things that one address or number stands for.
  std::string tag;

  /// What reports call it, or nothing if that depends on the argument.
  [[nodiscard]] std::string name() const;
  /// The same for `scan`, which ends in `[]` the name of a field that only points to the lock.
  [[nodiscard]] std::string lockName() const;
  /// The text that goes into its key beside its address, or nothing.
  [[nodiscard]] const std::string& salt() const;
};

} // namespace lockgap::knowledge
