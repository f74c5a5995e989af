#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <string>

namespace lockgap::guest {

using AttributeVisitor = std::function<void(const std::filesystem::path&, mode_t)>;

/// Visits a file, or the files of a folder, but not those of the devices below it.
void forEachAttribute(const std::filesystem::path& root, const AttributeVisitor& visit);

/// Files of the driver core and of buses and classes that take a device away, or change it behind
/// its driver's back, even when they are given the value that they have.
bool upsetsDevice(const std::string& name);

/// What to write to a file that shows this text, to give it that value. Empty if it shows none.
std::string valueShownAs(const std::string& text);

/// Reads a file of sysfs, debugfs, configfs or /proc, or each one below a folder, and writes some
/// of those that are settings. Each is left as it was. Other devices below the folder are left out.
void useAttributes(const std::filesystem::path& root);

} // namespace lockgap::guest
