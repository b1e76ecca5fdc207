#include "store/npz_writer.h"

#include <cassert>

#include "store/npy.h"
#include "store/zip_file.h"

namespace kinema {

void NpzWriter::append(const std::string& name, MatrixView rows) {
  auto found = arrays_.find(name);
  if (found == arrays_.end()) {
    found = arrays_.emplace(name, SpooledArray{output_.create_scratch_file(), rows.cols}).first;
    found->second.file.write(as_byte_span(format_npy_header(0, rows.cols)));
  }
  SpooledArray& spool = found->second;
  assert(rows.cols == spool.column_count);
  for (std::size_t row = 0; row < rows.rows; ++row) spool.file.write(std::as_bytes(rows.row(row)));
  spool.row_count += rows.rows;
}

void NpzWriter::add_text(const std::string& name, std::string text) {
  texts_[name] = std::move(text);
}

void NpzWriter::commit() {
  assert(!arrays_.empty() || !texts_.empty());
  ZipWriter zip(output_.get_file());
  for (const auto& [name, text] : texts_) zip.add_member(name, {as_byte_span(text)});
  for (auto& [name, spool] : arrays_) {
    spool.file.seek(0);
    spool.file.write(as_byte_span(format_npy_header(spool.row_count, spool.column_count)));
    zip.add_member(name + ".npy", std::move(spool.file));
  }
  zip.finish();
  output_.commit();
}

}  // namespace kinema
