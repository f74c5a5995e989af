#pragma once

#include "analyzer/vm/guest_image.h"
#include "analyzer/vm/run_options.h"

namespace lockgap {

/// The script that runs once the driver is loaded, and what it needs.
class Workload {
public:
  /// Reads the user's script at once, so that a mistake is found before anything is built.
  Workload(const RunOptions& options, const Target& target);

  [[nodiscard]] int duration(const Profile& profile) const;
  /// After how many seconds it is stopped.
  [[nodiscard]] int limit(const Profile& profile) const;
  /// A shipped workload ends by itself, and checks at its end that it moved data.
  [[nodiscard]] bool isShipped() const;
  /// Packages that it can do without.
  [[nodiscard]] const std::vector<std::string>& toolPackages() const { return tools_.packages; }

  void addTo(GuestImage& image, const Profile& profile) const;

private:
  std::optional<int> duration_;
  bool isUsers_;
  std::filesystem::path file_;
  std::string script_;
  /// For `fuzz` the script starts the agent, and the user's own runs once before.
  bool hasAgent_ = false;
  std::string preparation_;
  Profile tools_;
};

} // namespace lockgap
