#include "formats/line_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <utility>

#include "kinema/output.h"

namespace kinema {

bool is_stream(const std::filesystem::path& path) {
  std::error_code ignored_error;
  return is_standard_output(path) || is_other(path, ignored_error);
}

LineWriter::LineWriter(const std::filesystem::path& path, std::string header)
    : header_(std::move(header)) {
  if (!is_stream(path)) {
    file_.emplace(path);
  } else if (is_standard_output(path)) {
    stream_ = File::duplicate(STDOUT_FILENO, "standard output");
  } else {
    stream_ = File::open(path, O_WRONLY);
  }
}

void LineWriter::write(std::string_view lines) {
  File& file = stream_ ? *stream_ : file_->get_file();
  file.write(as_byte_span(std::exchange(header_, {}).append(lines)));
  if (stream_) file.flush();
}

void LineWriter::commit() {
  write("");
  if (file_) file_->commit();
}

}  // namespace kinema
