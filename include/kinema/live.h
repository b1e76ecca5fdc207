#pragma once

#include <atomic>
#include <limits>
#include <string>
#include <string_view>

namespace kinema {

/// A video stream that is read in real time.
struct LiveSource {
  /// `-` for standard input, a named pipe, a camera such as `/dev/video0`, or a network address.
  std::string address;
  /// Once this is true the video ends, even if nothing is arriving. A signal handler may set it.
  const std::atomic<bool>* stop = nullptr;
  /// How long to retry a lost camera or connection before reading fails with `ErrorCode::kIo`.
  double reconnect_timeout_seconds = std::numeric_limits<double>::infinity();
};

/// Whether this names a live source. A file that has the name of an address is still that file.
bool is_live(const std::string& address);

/// Returns a name that is safe to display. Of a URL it keeps only the scheme, host and port, since
/// cameras accept credentials in all other components.
std::string get_display_name(const std::string& address);

/// Returns `text` with every URL replaced by the result of `get_display_name`.
std::string redact_urls(std::string_view text);

}  // namespace kinema
