#pragma once

#include "analyzer/base/support/descriptor.h"
#include "analyzer/engines/trace/boot.h"
#include "analyzer/vm/guest_modules.h"
#include "analyzer/vm/supervisor.h"
#include "analyzer/vm/workload.h"

namespace lockgap {

/// Builds a driver once, and runs it in a virtual machine as often as asked.
class Runner {
public:
  explicit Runner(const RunOptions& options);
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;

  [[nodiscard]] const Target& target() const { return subject_.target; }
  [[nodiscard]] const Kernel& kernel() const { return subject_.kernel; }
  [[nodiscard]] const GuestModules& modules() const { return modules_; }
  [[nodiscard]] bool isPlain() const { return options_.build.plain; }
  /// Where the logs, the consoles and the modules are kept.
  [[nodiscard]] const std::filesystem::path& directory() const { return directory_; }

  /// Boots, loads, runs the workload and unloads. A confirmation plan is handed to the runtime
  /// before the driver loads. A guest that does not get as far as the driver is an Error.
  Boot boot(const std::string& confirmationPlan = "");

  // The parts of a boot, for a guest that is told what to do while it runs.
  /// The names of its log and its console begin with `prefix`, which may be a whole path.
  [[nodiscard]] Machine makeMachine(const std::filesystem::path& scratch,
                                    const std::filesystem::path& prefix) const;
  /// Writes its image and its disks.
  void equip(const Machine& machine, const std::string& plan) const;
  void announce(const Machine& machine) const;
  /// Whether the hypervisor or the emulator was at fault. It turns KVM off if need be.
  bool needsAnotherStart(const GuestOutcome& outcome, Machine& machine, int& retries);
  Boot conclude(const GuestOutcome& outcome, const Machine& machine, bool isQuiet);

private:
  Runner(const RunOptions& options, const Target& target);

  [[nodiscard]] const Profile& profile() const { return subject_.target.profile; }
  void saveProfile() const;
  void addShares();
  [[nodiscard]] std::string guestSettings(const Machine& machine) const;
  [[nodiscard]] GuestOutcome supervise(const Machine& machine, const std::string& plan) const;
  [[nodiscard]] std::vector<std::string> notesOnSubject() const;

  RunOptions options_;
  Workload workload_;
  std::vector<Share> shares_;
  Subject subject_;
  GuestModules modules_;
  std::filesystem::path bootImage_;
  UserSpace userSpace_;
  /// Where the packages of --package are unpacked.
  std::filesystem::path packageRoot_;
  std::filesystem::path directory_;
  Descriptor hold_;
  bool hasKvmFailed_ = false;
  bool hasNotedSubject_ = false;
};

} // namespace lockgap
