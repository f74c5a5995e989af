#include "analyzer/vm/fuzz_guests.h"

#include "analyzer/base/support/cache.h"
#include "analyzer/base/support/fingerprint.h"
#include "analyzer/base/support/kernel_version.h"
#include "analyzer/vm/agent_guest.h"

#include <fmt/core.h>

namespace lockgap {

fuzz::Driver driverOf(const Runner& runner) {
  fuzz::Driver driver;
  for (const ModuleFile& module :
       runner.isPlain() ? std::vector<ModuleFile>() : runner.modules().builtDrivers())
    driver.add(module.name(), siteTableOfModule(module.bytes(), module.name()));
  return driver;
}

std::filesystem::path cachedCorpusOf(const Runner& runner) {
  constexpr std::uintmax_t bytesKept = std::uintmax_t{256} << 20U;
  const std::filesystem::path folder = cacheDirectory() / "corpora";
  create_directories(folder);
  pruneToSize(folder, bytesKept);
  // Two folders may build modules of one name.
  const std::string origin = Fingerprint().add(runner.target().directory.native()).hex().substr(8);
  return folder / fmt::format("{}-{}-{}-{}.toml", runner.modules().mainModule(),
                              seriesOf(runner.kernel().release).text(),
                              runner.kernel().architecture().name, origin);
}

std::unique_ptr<fuzz::Guest> FuzzGuests::operator()(fuzz::Purpose purpose) {
  if (purpose == fuzz::Purpose::Search) {
    const std::string prefix = ++searches_ == 1 ? "" : fmt::format("guest{}-", searches_);
    return std::make_unique<AgentGuest>(runner_, prefix, false);
  }
  if (purpose == fuzz::Purpose::Reproduce)
    return std::make_unique<AgentGuest>(runner_, scratch_.path() / "", true);
  if (!plain_) {
    options_.build.plain = true;
    options_.output = scratch_.path() / "plain";
    options_.newProfile.clear();
    plain_.emplace(options_);
  }
  return std::make_unique<AgentGuest>(*plain_, "", true);
}

} // namespace lockgap
