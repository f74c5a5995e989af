#pragma once

#include <nlohmann/json.hpp>

#include <string_view>

namespace lockgap {

/// Throws the library's exceptions, or std::invalid_argument for a text whose tree would take far
/// more memory than its size suggests.
nlohmann::json parseJson(std::string_view text);

} // namespace lockgap
