#pragma once

#include "analyzer/kernel/debian/offers.h"

namespace lockgap {

/// One of Debian's kernels, unpacked in the cache and never installed.
struct StockKernel {
  /// Stands for / in the packages' paths.
  std::filesystem::path root;
  std::string release;
  std::string version;
};

/// The newest kernel of the series at the time of first use. Later calls need no network.
StockKernel fetchStockKernel(StockName name, const Architecture& architecture);

/// Asks Debian which series is the latest now, and keeps the answer for fetchStockKernel().
void updateLatest(const Architecture& architecture);

/// Of those that Debian packages. It needs no network if that very series is in the cache.
KernelSeries nearestStockSeries(KernelSeries series, const Architecture& architecture);

std::filesystem::path fetchStockSource(KernelSeries series, const std::string& version);

} // namespace lockgap
