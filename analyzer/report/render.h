#pragma once

#include "analyzer/finding/report.h"

#include <ostream>

namespace lockgap {

void writeText(std::ostream& out, const Report& report, bool colour);
void writeJson(std::ostream& out, const Report& report);

} // namespace lockgap
