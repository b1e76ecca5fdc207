#pragma once

#include <string>
#include <string_view>

namespace kinema::report {

/// A compile-time string, which therefore cannot be user input.
struct Literal {
  consteval Literal(const char* literal) : text(literal) {}
  std::string_view text;
};

/// An HTML or SVG element. Only a `Literal` can become markup; all other text is escaped.
class Element {
 public:
  /// A fragment: content with no enclosing tag.
  Element() = default;
  explicit Element(Literal tag, Literal css_classes = "");
  /// Returns a <style> element, the only one whose content is not escaped.
  static Element make_style_sheet(Literal css);

  Element& set_attribute(Literal attribute, std::string_view value);
  Element& set_attribute(Literal attribute, double value);

  Element& add(const Element& child);
  Element& add(std::string_view text);
  /// Like `add`, but preserves newlines.
  Element& add_lines(std::string_view text);

  bool empty() const { return content_.empty(); }
  std::string to_html() const;

 private:
  std::string_view tag_;
  std::string attributes_;
  std::string content_;
};

}  // namespace kinema::report
