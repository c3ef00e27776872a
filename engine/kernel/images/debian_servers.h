#pragma once

#include <string>

namespace bpftrim {

struct DebianServers {
  /// $BPFTRIM_DEBIAN_MIRROR, or else the one that this machine's apt uses, or else Debian's own.
  std::string mirror;
  /// $BPFTRIM_DEBIAN_ARCHIVE, or else Debian's own. Whoever names a mirror may not want any other server to be asked,
  /// so it is empty then.
  std::string archive;
};

/// Asks none of them. Throws EnvironmentError if no mirror is known.
DebianServers debian_servers();

}  // namespace bpftrim
