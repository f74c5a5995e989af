#include "analyzer/vm/boot_image.h"

#include "analyzer/base/support/cache.h"
#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/fingerprint.h"
#include "analyzer/base/support/process.h"

#include <cstring>
#include <elf.h>

namespace lockgap {
namespace {

namespace fs = std::filesystem;

constexpr size_t imagesKept = 8;

/// The compressed vmlinux inside a bzImage, by Documentation/arch/x86/boot.rst.
std::string payloadOf(const std::string& image) {
  constexpr size_t setupSectors = 0x1f1;
  constexpr size_t magic = 0x202;
  constexpr size_t payloadOffset = 0x248;
  constexpr size_t payloadLength = 0x24c;
  constexpr size_t sectorSize = 512;
  if (image.size() < 2 * sectorSize || image.compare(magic, 4, "HdrS") != 0) {
    return "";
  }
  const auto word = [&](size_t at) {
    uint32_t value = 0;
    std::memcpy(&value, image.data() + at, sizeof value);
    return value;
  };
  const size_t begin =
      ((static_cast<unsigned char>(image[setupSectors]) + 1) * sectorSize) + word(payloadOffset);
  return begin < image.size() ? image.substr(begin, word(payloadLength)) : "";
}

/// Leaves the folder empty if the image is of a kind that we cannot unpack.
void unpackImage(const Kernel& kernel, const fs::path& folder) {
  std::string payload = payloadOf(readFile(kernel.image));
  const char* tool = kernel.has("CONFIG_KERNEL_XZ")     ? "xz"
                     : kernel.has("CONFIG_KERNEL_ZSTD") ? "zstd"
                                                        : "gzip";
  if (payload.size() < sizeof(uint32_t) || !findProgram(tool)) {
    return;
  }
  if (!kernel.has("CONFIG_KERNEL_GZIP")) {
    // The uncompressed size follows the stream. Only gzip counts it as its own.
    payload.resize(payload.size() - sizeof(uint32_t));
  }
  writeFile(folder / "payload", payload);
  const ProcessResult result = execute({{tool, "-dc", folder / "payload"}});
  fs::remove(folder / "payload");
  if (result.status == 0 && result.output.starts_with(ELFMAG)) {
    writeFile(folder / "vmlinux", result.output);
  }
}

} // namespace

fs::path bootImage(const Kernel& kernel) {
  if (access(kernel.image.c_str(), R_OK) != 0) {
    throw Error("cannot read the kernel image " + kernel.image.string() + ": " +
                    std::strerror(errno),
                "Build it or make it readable, or choose --kernel 6.1 or 6.12.");
  }
  if (!kernel.has("CONFIG_PVH")) {
    return kernel.image;
  }
  const fs::path name = fs::path("images") / Fingerprint().addIdentity(kernel.image).hex();
  const fs::path unpacked = cacheEntry(name, [&](const fs::path& folder) {
    pruneOldest(folder.parent_path(), imagesKept);
    unpackImage(kernel, folder);
  });
  return fs::exists(unpacked / "vmlinux") ? unpacked / "vmlinux" : kernel.image;
}

} // namespace lockgap
