#pragma once

#include "analyzer/engines/scan/input/result_cache.h"

namespace lockgap::scan {

/// One report on all the components, which are analysed up to `threads` at a time.
Report analyseAll(const std::vector<Component>& components, const Options& options,
                  ResultCache& cache, unsigned threads);

} // namespace lockgap::scan
