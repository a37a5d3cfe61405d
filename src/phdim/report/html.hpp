#pragma once

#include <string>
#include <string_view>

namespace phdim {

// Users' text, safe in an element or a quoted attribute.
std::string escaped(std::string_view text);

// An image that carries its SVG in itself. As an image, it can run nothing.
std::string embedded_image(std::string_view svg, std::string_view description);

// A whole page, which loads nothing from elsewhere.
std::string html_page(std::string_view title, std::string_view body);

}  // namespace phdim
