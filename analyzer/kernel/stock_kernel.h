#pragma once

#include <filesystem>
#include <string>

namespace lockgap {

/// One of Debian's kernels, unpacked in the cache and never installed.
struct StockKernel {
  /// Stands for / in the packages' paths.
  std::filesystem::path root;
  std::string release;
  std::string version;
};

bool isStockSeries(const std::string& name);

/// The newest kernel of the series at the time of first use. Later calls need no network.
StockKernel fetchStockKernel(const std::string& series);

std::filesystem::path fetchStockSource(const std::string& series, const std::string& version);

} // namespace lockgap
