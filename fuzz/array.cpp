#include <algorithm>

#include "fuzz/target.h"
#include "store/file.h"
#include "store/npy.h"

namespace kinema::fuzz {
namespace {

void read_array(std::string_view input) {
  Bytes remaining = as_byte_span(input);
  const Matrix array = read_npy(remaining.size(), [&](std::span<std::byte> bytes) {
    check_invariant(bytes.size() <= remaining.size(), "reads stay within the input");
    std::ranges::copy(remaining.first(bytes.size()), bytes.begin());
    remaining = remaining.subspan(bytes.size());
  });
  check_invariant(remaining.empty(), "every byte is read");
  check_invariant(array.values().size() == array.rows() * array.cols(),
                  "the value count equals rows * cols");
}

std::vector<std::string> make_array_seeds() {
  std::string vector = format_npy_header(3, 1) + std::string(12, '?');
  vector.replace(vector.find("(3, 1)"), 6, "(3,)  ");
  return {format_npy_header(2, 3) + std::string(24, '?'), format_npy_header(0, 7), vector};
}

}  // namespace

const Target kArray{"array", read_array, make_array_seeds};

}  // namespace kinema::fuzz
