#include "kernel/file_server.h"

#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include "support/files.h"

namespace bpftrim {

FileServer::FileServer(std::filesystem::path folder)
    : folder_(std::move(folder)), listener_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (::bind(listener_.get(), generic, size) != 0 || ::listen(listener_.get(), SOMAXCONN) != 0 ||
      ::getsockname(listener_.get(), generic, &size) != 0)
    throw std::runtime_error("cannot listen on the loopback device");
  url_ = fmt::format("http://127.0.0.1:{}", ntohs(address.sin_port));
  thread_ = std::thread([this] {
    while (const Descriptor client{::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)}) answer(client);
  });
}

FileServer::~FileServer() {
  ::shutdown(listener_.get(), SHUT_RDWR);
  thread_.join();
}

void FileServer::answer(const Descriptor& client) {
  std::string request;
  for (char next = 0; !request.ends_with("\r\n\r\n"); request += next) {
    if (::read(client.get(), &next, 1) != 1) return;
  }
  ++requests_;
  const std::size_t start = request.find('/') + 1;
  const std::filesystem::path file = folder_ / request.substr(start, request.find(' ', start) - start);
  const bool is_found = is_regular_file(file);
  Bytes body = is_found ? read_file(file) : Bytes();
  const std::string header = fmt::format("HTTP/1.1 {}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
                                         is_found ? "200 OK" : "404 Not Found", body.size());
  if (cuts_packages_ && file.extension() == ".deb") body.resize(body.size() / 2);
  body.insert(body.begin(), header.begin(), header.end());
  ::send(client.get(), body.data(), body.size(), MSG_NOSIGNAL);
  // Closing over a pipelined request that is unread would reset the connection.
  ::shutdown(client.get(), SHUT_WR);
  for (char rest = 0; ::read(client.get(), &rest, 1) == 1;) continue;
}

}  // namespace bpftrim
