#pragma once

// What identifies a scan's output after a copy has lost its extended attributes.

namespace kinema {

/// The author of an ELAN file, and the key of a BORIS project, that a scan wrote. Both programs
/// preserve it.
inline constexpr char kScanAuthor[] = "Kinema";

/// An XML comment, which ELAN drops on saving.
inline constexpr char kUneditedScanComment[] = " As written by kinema scan. ";

/// The start of a BORIS project. BORIS writes no space before a colon.
inline constexpr char kUneditedScanProjectPrefix[] = R"({"Kinema" : "As written by kinema scan.",)";

}  // namespace kinema
