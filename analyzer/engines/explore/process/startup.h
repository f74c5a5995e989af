#pragma once

#include "analyzer/engines/explore/process/address_space.h"
#include "analyzer/engines/explore/x86/gate.h"

namespace lockgap::explore {

/// Follows a program from the dynamic loader to main(), which a stripped binary does not name.
class Startup {
public:
  explicit Startup(Address entry = 0) : awaited_(entry) {}

  /// To be called at least for the first jump to each place.
  void noteJump(const Cpu& cpu, const AddressSpace& space) {
    if (stage_ == Stage::InStart) {
      // _start passes main() to __libc_start_main(). One of the program's own making has no main().
      awaited_ = cpu.registers[Rdi];
      stage_ = space.moduleAt(awaited_) != nullptr ? Stage::InConstructors : Stage::InMain;
    } else if (cpu.target == awaited_) {
      stage_ = stage_ == Stage::InLoader ? Stage::InStart : Stage::InMain;
    }
  }

  [[nodiscard]] bool wasLoaded() const { return stage_ != Stage::InLoader; }
  [[nodiscard]] bool reachedMain() const { return stage_ == Stage::InMain; }

private:
  enum class Stage : std::uint8_t { InLoader, InStart, InConstructors, InMain };

  Stage stage_ = Stage::InLoader;
  Address awaited_;
};

} // namespace lockgap::explore
