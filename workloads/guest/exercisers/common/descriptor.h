#pragma once

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <utility>

namespace lockgap::guest {

/// An owned file descriptor. Calls on an invalid one fail like any request that a driver refuses.
class Descriptor {
public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const std::filesystem::path& path, int flags)
      : number_(::open(path.c_str(), flags | O_CLOEXEC)) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(const Descriptor&) = delete;
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (valid())
      ::close(number_);
  }

  [[nodiscard]] bool valid() const { return number_ >= 0; }
  [[nodiscard]] int number() const { return number_; }

  /// An ioctl; true if the kernel accepted it.
  template <typename Argument = long>
  bool request(unsigned long code, Argument argument = 0) const {
    return ::ioctl(number_, code, argument) >= 0;
  }

  /// Waits until there is something to read, or until a signal comes.
  [[nodiscard]] bool becomesReadable(std::chrono::milliseconds patience) const {
    pollfd wanted{.fd = number_, .events = POLLIN, .revents = 0};
    return ::poll(&wanted, 1, static_cast<int>(patience.count())) > 0 &&
           (wanted.revents & POLLIN) != 0;
  }

  /// Each returns the bytes that it moved, which is none after an error.
  std::size_t read(void* bytes, std::size_t size) const {
    return moved(::read(number_, bytes, size));
  }
  std::size_t write(const void* bytes, std::size_t size) const {
    return moved(::write(number_, bytes, size));
  }

  static std::size_t moved(ssize_t result) {
    return result < 0 ? 0 : static_cast<std::size_t>(result);
  }

private:
  int number_ = -1;
};

} // namespace lockgap::guest
