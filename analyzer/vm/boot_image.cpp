#include "analyzer/vm/boot_image.h"

#include "analyzer/base/support/cache.h"
#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/fingerprint.h"
#include "analyzer/base/support/process.h"

#include <cstring>

namespace lockgap {
namespace {

namespace fs = std::filesystem;

constexpr size_t imagesKept = 8;

uint32_t wordAt(const std::string& image, size_t offset) {
  uint32_t value = 0;
  std::memcpy(&value, image.data() + offset, sizeof value);
  return value;
}

/// The compressed kernel inside a bzImage, by Documentation/arch/x86/boot.rst, or inside an EFI
/// image, by drivers/firmware/efi/libstub/zboot-header.S.
std::string payloadOf(const std::string& image, bool isGzip) {
  constexpr size_t setupSectors = 0x1f1;
  constexpr size_t magic = 0x202;
  constexpr size_t payloadOffset = 0x248;
  constexpr size_t payloadLength = 0x24c;
  constexpr size_t sectorSize = 512;
  size_t begin = image.size();
  size_t length = 0;
  if (image.size() >= 2 * sectorSize && image.compare(4, 4, "zimg") == 0) {
    begin = wordAt(image, 8);
    length = wordAt(image, 12);
  } else if (image.size() >= 2 * sectorSize && image.compare(magic, 4, "HdrS") == 0) {
    begin = ((static_cast<unsigned char>(image[setupSectors]) + 1) * sectorSize) +
            wordAt(image, payloadOffset);
    // The uncompressed size follows the stream. Only gzip counts it as its own.
    length = wordAt(image, payloadLength) - (isGzip ? 0 : sizeof(uint32_t));
  }
  return begin < image.size() ? image.substr(begin, length) : "";
}

/// Leaves the folder empty if the image is of a kind that we cannot unpack.
void unpackImage(const Kernel& kernel, const fs::path& folder) {
  const std::string payload = payloadOf(readFile(kernel.image), kernel.has("CONFIG_KERNEL_GZIP"));
  const char* tool = kernel.has("CONFIG_KERNEL_XZ")     ? "xz"
                     : kernel.has("CONFIG_KERNEL_ZSTD") ? "zstd"
                                                        : "gzip";
  if (payload.empty() || !findProgram(tool)) {
    return;
  }
  writeFile(folder / "payload", payload);
  const ProcessResult result = execute({{tool, "-dc", folder / "payload"}});
  fs::remove(folder / "payload");
  if (result.status == 0) {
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
  // Unpacked, the first boots faster, and only then does an older QEMU boot the second.
  if (!kernel.has("CONFIG_PVH") && !kernel.has("CONFIG_EFI_ZBOOT")) {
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
