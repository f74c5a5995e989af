// Both ends of a TCP stream of small writes, for benchmarks. TCP merges writes and acknowledgements
// differently at different speeds. Here each write is one segment and the ends take turns, so a
// slow driver moves the same packets as a fast one.
#include "common/descriptor.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <string>
#include <system_error>

namespace {

using lockgap::guest::Descriptor;

constexpr std::size_t writeSize = 128;
constexpr std::size_t writesPerTurn = 8;

void require(bool worked, const char* what) {
  if (!worked)
    throw std::system_error(errno, std::generic_category(), what);
}

Descriptor tcpSocket() {
  Descriptor socket(::socket(AF_INET, SOCK_STREAM, 0));
  const int on = 1;
  require(setsockopt(socket.number(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)) == 0, "socket");
  return socket;
}

void stream(const char* peerNamespace, const char* peerAddress, unsigned long writes) {
  const Descriptor sender = tcpSocket();
  require(setns(Descriptor(peerNamespace, O_RDONLY).number(), CLONE_NEWNET) == 0, peerNamespace);
  const Descriptor listener = tcpSocket();

  sockaddr_in address{.sin_family = AF_INET, .sin_port = 0, .sin_addr = {}, .sin_zero = {}};
  address.sin_addr.s_addr = inet_addr(peerAddress);
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t length = sizeof(address);
  require(bind(listener.number(), generic, length) == 0 && listen(listener.number(), 1) == 0 &&
              getsockname(listener.number(), generic, &length) == 0,
          "listen");
  require(connect(sender.number(), generic, length) == 0, "connect");
  const Descriptor receiver(accept(listener.number(), nullptr, nullptr));

  std::array<char, writeSize * writesPerTurn> bytes{};
  for (unsigned long sent = 0; sent < writes; sent += writesPerTurn) {
    for (std::size_t write = 0; write < writesPerTurn; ++write)
      require(send(sender.number(), bytes.data(), writeSize, MSG_EOR) == writeSize, "send");
    require(recv(receiver.number(), bytes.data(), bytes.size(), MSG_WAITALL) == std::ssize(bytes),
            "receive");
  }
}

} // namespace

int main(int argc, char** argv) {
  const std::span arguments(argv, static_cast<std::size_t>(argc));
  try {
    if (arguments.size() != 4)
      throw std::invalid_argument("expected PEER-NAMESPACE PEER-ADDRESS WRITES");
    stream(arguments[1], arguments[2], std::stoul(arguments[3]));
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "%s: %s\n", arguments[0], error.what()));
    return EXIT_FAILURE;
  }
}
