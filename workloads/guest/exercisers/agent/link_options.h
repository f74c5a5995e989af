#pragma once

#include <filesystem>
#include <string>
#include <vector>

/// What `ip link set NAME type KIND ...` changes. Each number that the driver reports for a link is
/// given a path like that of an attribute: /sys/class/net/NAME/netlink/TYPE.
namespace lockgap::guest {

std::vector<std::filesystem::path> linkOptionsOf(const std::filesystem::path& interface);
bool isLinkOption(const std::filesystem::path& file);

std::string readLinkOption(const std::filesystem::path& file);
bool writeLinkOption(const std::filesystem::path& file, const std::string& text);

} // namespace lockgap::guest
