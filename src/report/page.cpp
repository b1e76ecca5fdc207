#include "report/page.h"

#include <fmt/format.h>

#include <span>

#include "kinema/output.h"
#include "kinema/text.h"
#include "report/components.h"
#include "report/privacy.h"

namespace kinema::report {
namespace {

constexpr Literal kStyleSheet =
#include "style.inc"
    ;

/// Makes the browser block all scripts and network requests.
constexpr std::string_view kContentSecurityPolicy =
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; "
    "form-action 'none'";

constexpr std::size_t kMaxListedSkippedClips = 100;

Element make_html_head(const Page& page) {
  const auto make_meta = [](std::string_view name, std::string_view content) {
    return Element("meta").set_attribute("name", name).set_attribute("content", content);
  };
  return Element("head")
      .add(Element("meta").set_attribute("charset", "utf-8"))
      .add(Element("meta")
               .set_attribute("http-equiv", "Content-Security-Policy")
               .set_attribute("content", kContentSecurityPolicy))
      .add(make_meta("viewport", "width=device-width, initial-scale=1"))
      .add(make_meta("generator", "Kinema " KINEMA_VERSION))
      .add(Element("title").add(fmt::format("{}: {}", page.kind, page.title)))
      // The empty icon prevents a favicon request when the page is served over HTTP.
      .add(Element("link").set_attribute("rel", "icon").set_attribute("href", "data:,"))
      .add(Element::make_style_sheet(kStyleSheet));
}

Element make_skipped_clips_section(std::span<const SkippedClip> skipped) {
  if (skipped.empty()) return {};
  const std::size_t listed_count = std::min(skipped.size(), kMaxListedSkippedClips);
  Element list("ul", "notes");
  for (const auto& [path, reason] : skipped.first(listed_count)) {
    const bool has_path = reason.find(path) != std::string::npos;
    list.add(
        Element("li").add(redact_text(has_path ? reason : fmt::format("{}: {}", path, reason))));
  }
  if (listed_count < skipped.size()) {
    list.add(Element("li").add(fmt::format("and {} more", skipped.size() - listed_count)));
  }
  return make_section(format_count(skipped.size(), "clip was left out", "clips were left out"),
                      "No figure on this page counts them.")
      .add(list);
}

Element make_provenance_section(const Page& page, const ReportOptions& options) {
  Element provenance = make_section("How this was made");
  if (!options.command.empty()) {
    provenance.add(Element("pre", "command").add(redact_command(options.command)));
  }
  provenance.add(DefinitionList()
                     .add("Program", "Kinema " KINEMA_VERSION)
                     .add("Recipe", page.recipe_name)
                     .element());
  if (page.recipe_toml.empty()) return provenance;
  return provenance.add(
      make_collapsible("Every key of the recipe", Element("pre").add_lines(page.recipe_toml)));
}

}  // namespace

std::string make_page_title(const ReportOptions& options, std::string_view default_title) {
  std::string name = redact_name(options.subject);
  if (name == "-") return "standard input";
  if (name.starts_with("…/")) name.erase(0, name.find('/') + 1);
  while (name.ends_with('/')) name.pop_back();
  return name.find_first_not_of('.') == std::string::npos ? std::string(default_title) : name;
}

void write_page(const std::filesystem::path& file, const Page& page, const ReportOptions& options) {
  Element main("main");
  main.add(Element("header")
               .add(Element("p", "kind").add("Kinema · " + page.kind))
               .add(Element("h1").add(page.title)))
      .add(page.content)
      .add(make_skipped_clips_section(page.skipped))
      .add(make_provenance_section(page, options));
  const std::string html = Element("html")
                               .set_attribute("lang", "en")
                               .add(make_html_head(page))
                               .add(Element("body").add(main))
                               .to_html();
  write_output(file, [&](std::ostream& out) { out << "<!DOCTYPE html>\n" << html << '\n'; });
}

}  // namespace kinema::report
