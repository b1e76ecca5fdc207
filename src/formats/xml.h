#pragma once

#include <initializer_list>
#include <pugixml.hpp>
#include <string>
#include <utility>

namespace kinema {

using XmlAttributes = std::initializer_list<std::pair<const char*, std::string>>;

/// Appends an element to `parent`. Control characters, which are invalid in XML, become spaces.
pugi::xml_node add_element(pugi::xml_node parent, const char* name, XmlAttributes attributes = {},
                           std::string text = "");

/// Serializes `document` as UTF-8 with an XML declaration.
std::string serialize_xml(const pugi::xml_document& document);

}  // namespace kinema
