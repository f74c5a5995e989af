#pragma once

#include "analyzer/base/support/kernel_version.h"
#include "analyzer/kernel/debian/archive.h"

namespace lockgap {

/// One of Debian's kernels as the user names it: 6.12, 6.12-rt, latest or latest-rt.
struct StockName {
  /// Nothing for the latest.
  std::optional<KernelSeries> series;
  bool isRealTime = false;

  [[nodiscard]] std::string text() const;
  bool operator==(const StockName&) const = default;
};

std::optional<StockName> parseStockName(std::string_view text);

/// A kernel that the archive has.
struct Offer {
  KernelSeries series;
  bool isRealTime = false;
  /// What `uname -r` prints.
  std::string release;
  const Archive* archive = nullptr;
};

/// Nothing unless `package` has the headers of a general or a real-time kernel.
std::optional<Offer> offerOf(const std::string& package, const Architecture& architecture);

/// The kernels in all of Debian's current releases. A release's lists are fetched when needed.
class Offers {
public:
  explicit Offers(const Architecture& architecture);

  /// The newest of the series, from this machine's own release if that has any.
  Offer choose(const StockName& name);
  /// The series itself if it is offered. Of two as near, the later one.
  KernelSeries nearestTo(KernelSeries series);
  /// The newest version of a package if no release has the one that is wanted.
  std::pair<const Archive*, DebianPackage> findPackage(const std::string& name,
                                                       const std::string& version);

private:
  /// False once all releases have been read.
  bool readAnother();
  [[nodiscard]] const Offer* newest(const StockName& name) const;

  const Architecture& architecture_;
  std::vector<std::string> unread_;
  std::map<size_t, Archive> archives_;
  std::vector<Offer> offers_;
};

} // namespace lockgap
