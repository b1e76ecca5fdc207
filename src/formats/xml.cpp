#include "formats/xml.h"

#include <algorithm>
#include <sstream>

namespace kinema {
namespace {

std::string replace_control_characters(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char byte) { return byte < ' '; }, ' ');
  return text;
}

}  // namespace

pugi::xml_node add_element(pugi::xml_node parent, const char* name, XmlAttributes attributes,
                           std::string text) {
  pugi::xml_node element = parent.append_child(name);
  for (const auto& [key, value] : attributes)
    element.append_attribute(key) = replace_control_characters(value).c_str();
  if (!text.empty()) element.text() = replace_control_characters(std::move(text)).c_str();
  return element;
}

std::string serialize_xml(const pugi::xml_document& document) {
  std::ostringstream text;
  text << R"(<?xml version="1.0" encoding="UTF-8"?>)" << '\n';
  document.save(text, "  ", pugi::format_indent | pugi::format_no_declaration);
  return text.str();
}

}  // namespace kinema
