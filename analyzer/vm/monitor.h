#pragma once

#include "analyzer/base/support/descriptor.h"
#include "analyzer/vm/qemu.h"

namespace lockgap {

/// The QMP commands that do what the guest asks for, given QEMU's arguments. A request is one of a
/// few fixed words, so the guest cannot make QEMU do anything else.
std::vector<std::string> commandsFor(const std::string& request,
                                     const std::vector<std::string>& qemuArguments);

/// QEMU's machine protocol, over two named pipes. It must be made before QEMU starts.
class Monitor {
public:
  explicit Monitor(const Machine& machine);

  /// Does not wait for an answer: the guest sees what comes of it.
  void serve(const std::string& request);
  /// QEMU stops reading commands while its answers lie unread.
  void discardAnswers() const;

private:
  void send(const std::string& command) const;

  const Machine& machine_;
  Descriptor commands_;
  Descriptor answers_;
  bool negotiated_ = false;
};

} // namespace lockgap
