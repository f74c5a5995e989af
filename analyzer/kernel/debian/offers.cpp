#include "analyzer/kernel/debian/offers.h"

#include "analyzer/base/support/error.h"
#include "analyzer/base/support/progress.h"
#include "analyzer/base/support/text.h"

#include <algorithm>
#include <cstring>
#include <set>

namespace lockgap {
namespace {

constexpr std::string_view realTime = "-rt";
constexpr std::string_view headersPrefix = "linux-headers-";

bool dropEnding(std::string_view& text, std::string_view ending) {
  const bool hasIt = text.ends_with(ending);
  text.remove_suffix(hasIt ? ending.size() : 0);
  return hasIt;
}

/// A series has ended at about 20 releases, when the first number goes up.
int distance(KernelSeries from, KernelSeries to) {
  constexpr int releasesInSeries = 20;
  const auto count = [](KernelSeries series) {
    return static_cast<int>((series.version * releasesInSeries) + series.patchLevel);
  };
  return std::abs(count(to) - count(from));
}

} // namespace

std::string StockName::text() const {
  return (series ? series->text() : "latest") + std::string(isRealTime ? realTime : "");
}

std::optional<StockName> parseStockName(std::string_view text) {
  const bool isRealTime = dropEnding(text, realTime);
  const std::optional<KernelSeries> series = parseSeries(text);
  return series || text == "latest" ? std::optional(StockName{series, isRealTime}) : std::nullopt;
}

std::optional<Offer> offerOf(const std::string& package, const Architecture& architecture) {
  if (!package.starts_with(headersPrefix))
    return std::nullopt;
  const std::string release = package.substr(headersPrefix.size());
  std::string_view version = release;
  if (!dropEnding(version, "-" + architecture.debianName))
    return std::nullopt;
  const bool isRealTime = dropEnding(version, realTime);
  // A bare series is a metapackage, and a word at the end is another flavour, such as cloud.
  if (version.empty() || std::isdigit(version.front()) == 0 || std::isdigit(version.back()) == 0 ||
      parseSeries(version) || isTooOld(release))
    return std::nullopt;
  return Offer{seriesOf(release), isRealTime, release};
}

Offers::Offers(const Architecture& architecture)
    : architecture_(architecture), unread_{"unstable", "testing", "oldstable", "stable"} {
  if (std::string own = hostRelease(); !own.empty())
    unread_.push_back(std::move(own));
}

bool Offers::readAnother() {
  if (unread_.empty())
    return false;
  const std::string release = unread_.back();
  unread_.pop_back();
  try {
    archives_.try_emplace(archives_.size(), release, architecture_);
  } catch (const Error& error) {
    // A mirror need not carry every release.
    if (archives_.empty())
      throw;
    progress("leaving out Debian " + release, excerpt(error.what()));
    return readAnother();
  }
  const Archive& archive = archives_.rbegin()->second;
  for (const std::string& package : archive.namesBeginning(std::string(headersPrefix))) {
    if (std::optional<Offer> offer = offerOf(package, architecture_)) {
      offer->archive = &archive;
      offers_.push_back(*offer);
    }
  }
  return true;
}

const Offer* Offers::newest(const StockName& name) const {
  const Offer* best = nullptr;
  for (const Offer& offer : offers_) {
    if (offer.isRealTime == name.isRealTime && offer.series == name.series.value_or(offer.series) &&
        (best == nullptr || strverscmp(offer.release.c_str(), best->release.c_str()) > 0))
      best = &offer;
  }
  return best;
}

Offer Offers::choose(const StockName& name) {
  while ((!name.series || newest(name) == nullptr) && readAnother()) {
  }
  if (const Offer* offer = newest(name))
    return *offer;
  std::set<std::pair<KernelSeries, bool>> distinct;
  for (const Offer& offer : offers_)
    distinct.emplace(offer.series, offer.isRealTime);
  std::vector<std::string> names;
  names.reserve(distinct.size());
  for (const auto& [series, isRealTime] : distinct)
    names.push_back(StockName{series, isRealTime}.text());
  throw Error("Debian has no kernel " + name.text() + " for " + architecture_.name,
              "It has " + join(names, ", ") +
                  ". --kernel also takes latest, host, or the directory of a built kernel tree.");
}

KernelSeries Offers::nearestTo(KernelSeries series) {
  while (newest({series}) == nullptr && readAnother()) {
  }
  KernelSeries nearest = newest({series}) != nullptr ? series : choose({}).series;
  for (const Offer& offer : offers_) {
    if (std::pair(distance(series, offer.series), nearest) <
        std::pair(distance(series, nearest), offer.series))
      nearest = offer.series;
  }
  return nearest;
}

std::pair<const Archive*, DebianPackage> Offers::findPackage(const std::string& name,
                                                             const std::string& version) {
  for (size_t index = 0; index < archives_.size() || readAnother(); ++index) {
    const Archive& archive = archives_.at(index);
    if (std::optional<DebianPackage> package = archive.find(name + "=" + version))
      return {&archive, *package};
  }
  for (const auto& [index, archive] : archives_) {
    if (std::optional<DebianPackage> package = archive.find(name))
      return {&archive, *package};
  }
  throw Error("Debian no longer has " + name,
              "Give the kernel's source with --source, or choose another kernel.");
}

} // namespace lockgap
