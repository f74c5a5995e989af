#include "analyzer/engines/fuzz/driver.h"

#include <algorithm>

namespace lockgap::fuzz {

void Driver::add(const std::string& module, SiteTable table) {
  std::ranges::move(table.sites, std::back_inserter(sites));
  for (const std::string& listing : table.inputs)
    inputs.add(listing);
  summaries[module] = std::move(table.summaries);
}

} // namespace lockgap::fuzz
