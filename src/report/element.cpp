#include "report/element.h"

#include <fmt/format.h>

#include "kinema/text.h"

namespace kinema::report {
namespace {

std::string escape_html(std::string_view text) {
  std::string escaped;
  for (const char character : text) {
    switch (character) {
      case '&':
        escaped += "&amp;";
        break;
      case '<':
        escaped += "&lt;";
        break;
      case '>':
        escaped += "&gt;";
        break;
      case '"':
        escaped += "&quot;";
        break;
      default:
        escaped += character;
    }
  }
  return escaped;
}

bool is_void_element(std::string_view tag) {
  return tag == "img" || tag == "input" || tag == "meta" || tag == "link";
}

}  // namespace

Element::Element(Literal tag, Literal css_classes) : tag_(tag.text) {
  if (!css_classes.text.empty()) set_attribute("class", css_classes.text);
}

Element Element::make_style_sheet(Literal css) {
  Element style("style");
  style.content_ = css.text;
  return style;
}

Element& Element::set_attribute(Literal attribute, std::string_view value) {
  attributes_ += fmt::format(" {}=\"{}\"", attribute.text, escape_html(escape_text(value)));
  return *this;
}

Element& Element::set_attribute(Literal attribute, double value) {
  return set_attribute(attribute, fmt::format("{:g}", value));
}

Element& Element::add(const Element& child) {
  content_ += child.to_html();
  return *this;
}

Element& Element::add(std::string_view text) {
  content_ += escape_html(escape_text(text));
  return *this;
}

Element& Element::add_lines(std::string_view text) {
  content_ += escape_html(escape_multiline_text(text));
  return *this;
}

std::string Element::to_html() const {
  if (tag_.empty()) return content_;
  if (is_void_element(tag_)) return fmt::format("<{}{}>", tag_, attributes_);
  return fmt::format("<{0}{1}>{2}</{0}>", tag_, attributes_, content_);
}

}  // namespace kinema::report
