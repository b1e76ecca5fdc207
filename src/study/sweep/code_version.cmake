# Writes OUTPUT, which defines get_code_version() as a hash of COMPILER and of the files in LISTING.
file(STRINGS ${LISTING} sources ENCODING UTF-8)
set(hashes "${COMPILER}")
foreach(source ${sources})
  file(SHA256 ${source} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA256 version "${hashes}")
file(WRITE ${OUTPUT} "#include \"study/sweep/code_version.h\"
std::string_view kinema::get_code_version() { return \"${version}\"; }
")
