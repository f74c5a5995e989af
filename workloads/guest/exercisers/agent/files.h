#pragma once

#include "agent/protocol.h"
#include "common/descriptor.h"

#include <map>
#include <memory>
#include <mutex>

namespace lockgap::guest {

/// What one task passes to the kernel.
class Buffer {
public:
  Buffer();

  /// As the action wants it.
  char* prepare(const protocol::Action& action);
  /// So that nothing of one program reaches the next.
  void forget() { isForgotten_ = true; }

private:
  char* bytes_;
  bool isForgotten_ = true;
};

/// The nodes that a program has open. Its tasks share them.
class Files {
public:
  /// Opens the spare descriptors.
  Files();

  /// For the verbs on nodes. False, with errno set, if the kernel refused.
  bool call(const protocol::Action& action, const std::filesystem::path& path, Buffer& buffer);
  /// One that a task is using is closed when that call returns.
  void closeAll();

private:
  using Shared = std::shared_ptr<const Descriptor>;
  using Key = std::pair<std::string, unsigned>;

  Shared find(const Key& key);
  /// Returns the one that it had, which is then closed outside the lock.
  Shared replace(const Key& key, Shared file);
  bool callInterface(const protocol::Action& action, const std::string& name, Buffer& buffer) const;

  Descriptor socket_;
  std::mutex mutex_;
  std::map<Key, Shared> open_;
};

} // namespace lockgap::guest
