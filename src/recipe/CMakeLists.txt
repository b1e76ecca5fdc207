# The built-in recipes are compiled in as text.
file(GLOB recipe_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/recipes/*.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${recipe_files})
set(entries "")
foreach(file ${recipe_files})
  cmake_path(GET file STEM name)
  file(READ ${file} toml)
  string(REGEX MATCH "^# ([^\n]*)" first_line "${toml}")
  string(APPEND entries "{\"${name}\", R\"toml(${CMAKE_MATCH_1})toml\", R\"toml(${toml})toml\"},\n")
endforeach()
file(CONFIGURE OUTPUT built_in_recipes.inc CONTENT "@entries@" @ONLY)

kinema_module(recipe USES core store features encode classify sources)
target_include_directories(kinema_recipe PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
