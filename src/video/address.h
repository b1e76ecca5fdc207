#pragma once

#include <string>
#include <string_view>

namespace kinema {

/// Returns the lower-case URL scheme: "rtsp" for `RTSP://camera/1`. Empty if `address` is not a
/// URL.
std::string parse_scheme(std::string_view address);

}  // namespace kinema
