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

  /// Boots, loads, runs the workload and unloads. A confirmation plan is handed to the runtime
  /// before the driver loads. A guest that does not get as far as the driver is an Error.
  Boot boot(const std::string& confirmationPlan = "");

private:
  Runner(const RunOptions& options, const Target& target);

  [[nodiscard]] const Profile& profile() const { return subject_.target.profile; }
  void saveProfile() const;
  void addShares();
  [[nodiscard]] std::string guestSettings(const Machine& machine) const;
  [[nodiscard]] Machine makeMachine(const std::filesystem::path& scratch,
                                    const std::string& prefix) const;
  [[nodiscard]] GuestOutcome supervise(const Machine& machine, const std::string& plan) const;
  /// Starts again if the hypervisor or the emulator was at fault, without KVM if need be.
  [[nodiscard]] GuestOutcome superviseWithRetries(Machine& machine, const std::string& plan) const;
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
};

} // namespace lockgap
