#pragma once

namespace lockgap {

constexpr int exitClean = 0;
constexpr int exitFindings = 1;
constexpr int exitError = 2;
constexpr int exitIncomplete = 3;

} // namespace lockgap
